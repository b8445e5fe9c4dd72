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
  bool has_repeats = false;
  absl::StatusOr<std::optional<rewrite::Program>> reordered = std::nullopt;
};

absl::StatusOr<rewrite::Program> ShippedProgram(const ShippedKernel& kernel, const StockDriver& driver) {
  if (kernel.scoped_visa.empty()) return rewrite::ReadProgram(kernel.visa, kernel.target);
  SPILLWAY_ASSIGN_OR_RETURN(const std::string text,
                            Reprint(kernel, rewrite::WithoutScopes(kernel.scoped_visa), driver));
  return rewrite::ReadProgram(text, kernel.target);
}

void AddDrafts(Version given, int grf_count, std::vector<Draft>& drafts) {
  std::optional<rewrite::Program> repeated = rewrite::WithRepeatedChains(given.program, grf_count);
  const bool is_of_other_attempt = given.is_of_other_attempt;
  drafts.push_back({std::move(given)});
  if (repeated) drafts.push_back({{*std::move(repeated), is_of_other_attempt}, /*has_repeats=*/true});
}

}  // namespace

absl::StatusOr<std::vector<Version>> VersionsOf(const ShippedKernel& kernel, const StockDriver& driver, int threads) {
  const int grf_count = kernel.metadata.grf_count;
  std::vector<Draft> drafts;
  SPILLWAY_ASSIGN_OR_RETURN(rewrite::Program shipped, ShippedProgram(kernel, driver));
  AddDrafts({std::move(shipped)}, grf_count, drafts);
  // The other attempt may have what the reader refuses, such as a jump table.
  if (absl::StatusOr<rewrite::Program> other = rewrite::ReadProgram(kernel.other_visa, kernel.target); other.ok())
    AddDrafts({*std::move(other), /*is_of_other_attempt=*/true}, grf_count, drafts);
  RunInParallel(Count(drafts), ThreadsFor(threads, Count(drafts)), {},
                [&](int index, int) { drafts[index].reordered = Reordered(drafts[index].version.program, grf_count); });

  std::vector<Version> versions;
  for (Draft& draft : drafts) {
    SPILLWAY_ASSIGN_OR_RETURN(std::optional<rewrite::Program> reordered, std::move(draft.reordered));
    const bool is_of_other_attempt = draft.version.is_of_other_attempt;
    if (!reordered || !draft.has_repeats) versions.push_back(std::move(draft.version));
    if (reordered) versions.push_back({*std::move(reordered), is_of_other_attempt});
  }
  return versions;
}

}  // namespace spillway::tools
