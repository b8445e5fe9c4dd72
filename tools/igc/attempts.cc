#include "tools/igc/attempts.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "tools/cli/files.h"
#include "tools/igc/private_memory.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr int kMostDumpFiles = 200'000;

// What the other files of a program say about the attempt that shipped.
class Evidence {
 public:
  Evidence(const DumpName& kernel, const std::vector<DumpName>& neighbours) : folder_(kernel.folder) {
    for (const DumpName& each : neighbours) {
      const std::string path = each.WithEnding(each.ending).string();
      if (each.ending == ".progbin" || (each.ending == ".kernbin" && each.SameKernel(kernel)))
        binary_ += ReadFile(path).value_or("");
    }
    if (!neighbours.empty()) metadata_ = MetadataBeside(kernel);
  }

  // The machine code is in the binary; only this attempt has its state dumped; the metadata describes it.
  std::tuple<bool, bool, bool> For(const Attempt& attempt) const {
    const std::string code = ReadFile((folder_ / (attempt.stem + ".dat")).string()).value_or("");
    return {!code.empty() && Contains(binary_, code), IsFile(folder_ / (attempt.stem + ".cos")),
            std::ranges::any_of(metadata_, [&](const KernelMetadata& each) { return Describes(each, attempt); })};
  }

 private:
  static bool Describes(const KernelMetadata& metadata, const Attempt& attempt) {
    const visa::ListingHeader header = attempt.header.value_or(visa::ListingHeader());
    return metadata.name == header.kernel && metadata.simd_width == attempt.simd_width &&
           metadata.grf_count == header.grf_count &&
           (metadata.shared_scratch_bytes != 0 || (metadata.spill_bytes == 0) == (header.spill_bytes == 0));
  }

  std::filesystem::path folder_;
  std::string binary_;
  std::vector<KernelMetadata> metadata_;
};

// Without evidence: IGC keeps what spills least, and of those the latest and the widest.
void MarkShipped(const DumpName& kernel, const std::vector<DumpName>& neighbours, Attempts& attempts) {
  using Rank = std::tuple<std::tuple<bool, bool, bool>, int, int, int, Attempt*>;
  const bool has_choice =
      std::ranges::count_if(attempts.all, [](const Attempt& a) { return a.header.has_value(); }) > 1;
  const Evidence evidence(kernel, has_choice ? neighbours : std::vector<DumpName>());
  std::vector<Rank> ranks;
  for (Attempt& each : attempts.all) {
    if (each.header)
      ranks.emplace_back(evidence.For(each), -each.header->spill_bytes, each.number, each.simd_width, &each);
  }
  if (ranks.empty()) return;
  std::ranges::sort(ranks, std::greater());
  std::get<Attempt*>(ranks[0])->shipped = true;
  attempts.guessed =
      has_choice && std::get<0>(ranks[0]) == std::get<0>(ranks[1]) && !std::get<0>(std::get<0>(ranks[0]));
}

}  // namespace

absl::StatusOr<Attempts> FindAttempts(const DumpName& name) {
  const std::vector<DumpName> neighbours = NeighboursOf(name);
  std::map<std::pair<int, int>, Attempt> in_order;
  for (const DumpName& each : neighbours) {
    if (!each.SameKernel(name) || each.function || !(each.is_listing() || each.is_visa())) continue;
    Attempt& attempt =
        in_order.try_emplace({each.attempt, -each.simd_width}, Attempt{each.stem, each.attempt, each.simd_width})
            .first->second;
    if (!each.is_listing()) continue;
    const std::string path = each.WithEnding(each.ending).string();
    SPILLWAY_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
    // Our own assembly may lie beside vISA text under the same name.
    if (name.program.empty() && !visa::LooksLikeListing(text)) continue;
    SPILLWAY_ASSIGN_OR_RETURN(attempt.header, visa::ReadListingHeader(text, path));
  }
  Attempts attempts;
  for (auto& [order, attempt] : in_order) attempts.all.push_back(std::move(attempt));
  MarkShipped(name, neighbours, attempts);
  return attempts;
}

absl::StatusOr<std::vector<DumpName>> FindDumps(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<fs::path> paths;
  std::error_code error;
  int seen = 0;
  for (fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied, error);
       !error && each != end(each); each.increment(error)) {
    if (++seen > kMostDumpFiles) return BadInput(folder, ": more than ", kMostDumpFiles, " files; give a folder in it");
    const DumpName name = DumpName::Parse(each->path());
    if ((name.is_listing() || name.is_visa()) && IsFile(each->path())) paths.push_back(each->path());
  }
  if (error) return BadInput(folder, ": cannot read: ", error.message());
  std::ranges::sort(paths);
  std::vector<DumpName> names(paths.size());
  std::ranges::transform(paths, names.begin(), DumpName::Parse);
  return names;
}

absl::Status PointToNeighbour(const DumpName& name) {
  const std::string path = name.WithEnding(name.ending).string();
  const std::string folder = name.folder.empty() ? "." : name.folder.string();
  std::vector<DumpName> usable = NeighboursOf(name);
  std::erase_if(usable, [](const DumpName& each) { return !each.is_listing() && !each.is_visa(); });
  if (usable.empty()) {
    return BadInput(path, ": this file does not hold an allocation; give the .asm listing that IGC writes beside it, ",
                    "or the whole dump folder");
  }
  DumpName best = *std::ranges::min_element(usable, {}, [&](const DumpName& each) {
    return std::tuple(each.stem != name.stem, !each.SameKernel(name), !each.is_listing());
  });
  const Attempts attempts = best.stem == name.stem ? Attempts() : FindAttempts(best).value_or(Attempts());
  if (const auto shipped = std::ranges::find_if(attempts.all, &Attempt::shipped); shipped != attempts.all.end())
    best.stem = shipped->stem;
  return BadInput(path, ": this file does not hold an allocation; give ", best.WithEnding(best.ending).string(),
                  ", or the whole folder ", folder);
}

}  // namespace spillway::tools
