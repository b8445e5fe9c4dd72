#include "tools/igc/attempts.h"

#include <algorithm>
#include <compare>
#include <map>
#include <tuple>

#include "tools/cli/files.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr int kMostDumpFiles = 200'000;

// What the other files of a program say about whether an attempt shipped, from the strongest on.
struct Evidence {
  bool code_is_in_binary = false;
  bool has_state = false;  // only that attempt has a `.cos` file
  bool suits_metadata = false;

  auto operator<=>(const Evidence&) const = default;
};

Evidence EvidenceFor(const DumpName& kernel, const Attempt& attempt, DumpFiles& files) {
  const auto read = [&](const char* ending) {
    return ReadFile((kernel.folder / (attempt.stem + ending)).string()).value_or("");
  };
  const auto in_binary = [&](const std::string& code) {
    return !code.empty() && (Contains(files.BinaryOf(kernel), code) || Contains(read(".kernbin"), code));
  };
  const visa::ListingHeader header = attempt.header.value_or(visa::ListingHeader());
  const KernelMetadata* const metadata = files.MetadataOf(kernel, header.kernel);
  return {in_binary(read(".dat")), IsFile(kernel.folder / (attempt.stem + ".cos")),
          metadata != nullptr && metadata->simd_width == attempt.simd_width &&
              metadata->grf_count == header.grf_count &&
              (metadata->shared_scratch_bytes != 0 || (metadata->spill_bytes == 0) == (header.spill_bytes == 0))};
}

// Without evidence: IGC keeps what spills least, and of those the latest and the widest.
void MarkShipped(const DumpName& kernel, DumpFiles& files, Attempts& attempts) {
  using Rank = std::tuple<Evidence, int, int, int, Attempt*>;
  const bool has_choice =
      std::ranges::count_if(attempts.all, [](const Attempt& a) { return a.header.has_value(); }) > 1;
  const bool needs_evidence = has_choice || !attempts.other_devices.empty();
  std::vector<Rank> ranks;
  for (Attempt& each : attempts.all) {
    if (!each.header) continue;
    ranks.emplace_back(needs_evidence ? EvidenceFor(kernel, each, files) : Evidence(), -each.header->spill_bytes,
                       each.number, each.simd_width, &each);
  }
  if (ranks.empty()) return;
  std::ranges::sort(ranks, std::greater());
  std::get<Attempt*>(ranks[0])->shipped = true;
  const Evidence best = std::get<Evidence>(ranks[0]);
  attempts.guessed = has_choice && best == std::get<Evidence>(ranks[1]) && !best.code_is_in_binary;
  attempts.overwritten = !attempts.other_devices.empty() && !best.code_is_in_binary;
}

// The device is that of the file's own listing, or else of the first.
void KeepOneDevice(const DumpName& name, Attempts& attempts) {
  std::string platform;
  for (const Attempt& each : attempts.all) {
    if (each.header && (platform.empty() || each.stem == name.stem)) platform = each.header->platform;
  }
  std::map<std::string, DumpName> others;
  std::erase_if(attempts.all, [&](const Attempt& each) {
    if (!each.header || each.header->platform == platform) return false;
    others.try_emplace(each.header->platform, DumpName::Parse(name.folder / (each.stem + ".asm")));
    return true;
  });
  for (auto& [other, listing] : others) attempts.other_devices.push_back(std::move(listing));
}

}  // namespace

absl::StatusOr<Attempts> FindAttempts(const DumpName& name, DumpFiles& files) {
  std::map<std::pair<int, int>, Attempt> in_order;
  for (const DumpName& each : files.OfKernel(name)) {
    if (each.function || !(each.is_listing() || each.is_visa())) continue;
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
  KeepOneDevice(name, attempts);
  // Today's IGC may start again before it has written any vISA.
  if (!attempts.all.empty() && attempts.all[0].number > 0) attempts.all.insert(attempts.all.begin(), Attempt());
  MarkShipped(name, files, attempts);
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
  DumpFiles files;
  const Attempts attempts = best.stem == name.stem ? Attempts() : FindAttempts(best, files).value_or(Attempts());
  if (const auto shipped = std::ranges::find_if(attempts.all, &Attempt::shipped); shipped != attempts.all.end())
    best.stem = shipped->stem;
  return BadInput(path, ": this file does not hold an allocation; give ", best.WithEnding(best.ending).string(),
                  ", or the whole folder ", folder);
}

}  // namespace spillway::tools
