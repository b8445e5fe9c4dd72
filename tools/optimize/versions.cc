#include "tools/optimize/versions.h"

#include "tools/cli/parallel.h"
#include "tools/optimize/finalize.h"
#include "tools/rewrite/chains.h"
#include "tools/rewrite/reader.h"
#include "tools/rewrite/reorder.h"
#include "tools/rewrite/scopes.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

struct Draft {
  Version version;
  absl::StatusOr<std::optional<rewrite::Program>> reordered = std::nullopt;
};

absl::StatusOr<rewrite::Program> ShippedProgram(const ShippedKernel& kernel, const StockDriver& driver) {
  if (kernel.scoped_visa.empty()) return rewrite::ReadProgram(kernel.visa, kernel.target);
  SPILLWAY_ASSIGN_OR_RETURN(const std::string text,
                            Reprint(kernel, rewrite::WithoutScopes(kernel.scoped_visa), driver));
  return rewrite::ReadProgram(text, kernel.target);
}

void AddDrafts(Version given, int roomy_grfs, std::vector<Draft>& drafts) {
  std::optional<rewrite::Program> repeated = rewrite::WithRepeatedChains(given.program, roomy_grfs);
  const Origin with_repeats{.other_attempt = given.origin.other_attempt, .repeated_chains = true};
  drafts.push_back({std::move(given)});
  if (repeated) drafts.push_back({{*std::move(repeated), with_repeats}});
}

}  // namespace

absl::StatusOr<std::vector<Version>> VersionsOf(const ShippedKernel& kernel, const SearchOptions& options) {
  const int grf_count = kernel.metadata.grf_count;
  const int roomy_grfs = options.fewest_registers ? 0 : grf_count;
  std::vector<Draft> drafts;
  SPILLWAY_ASSIGN_OR_RETURN(rewrite::Program shipped, ShippedProgram(kernel, StockDriver(options.time_limit)));
  AddDrafts({std::move(shipped)}, roomy_grfs, drafts);
  // The other attempt may have what the reader refuses, such as a jump table.
  absl::StatusOr<rewrite::Program> other = rewrite::ReadProgram(kernel.other_visa, kernel.target);
  if (other.ok() && !options.fewest_registers)
    AddDrafts({*std::move(other), {.other_attempt = true}}, roomy_grfs, drafts);
  RunInParallel(Count(drafts), ThreadsFor(options.threads, Count(drafts)), {},
                [&](int index, int) { drafts[index].reordered = Reordered(drafts[index].version.program, grf_count); });

  std::vector<Version> versions;
  for (Draft& draft : drafts) {
    SPILLWAY_ASSIGN_OR_RETURN(std::optional<rewrite::Program> reordered, std::move(draft.reordered));
    const Origin origin = draft.version.origin;
    if (!reordered || !origin.repeated_chains) versions.push_back(std::move(draft.version));
    if (reordered) versions.push_back({*std::move(reordered), {origin.other_attempt, origin.repeated_chains, true}});
  }
  return versions;
}

}  // namespace spillway::tools
