#include "tools/report/gaps.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "tools/igc/dump_files.h"
#include "tools/listing/header.h"
#include "tools/report/wording.h"
#include "visa/support/status.h"
#include "visa/target/platforms.h"

namespace spillway::tools {
namespace {

namespace fs = std::filesystem;

absl::Status CheckSearched(const fs::path& folder, std::span<const std::string> paths) {
  std::error_code error;
  const auto is_given = [&](const std::string& path) { return fs::equivalent(path, folder, error); };
  if (fs::is_symlink(folder, error) && std::ranges::none_of(paths, is_given))
    return BadInput(folder.string(), ": a link to a folder is not followed: give it too");
  const fs::directory_iterator first(folder, error);
  return error ? BadInput(folder.string(), ": cannot read: ", error.message()) : absl::OkStatus();
}

}  // namespace

std::vector<absl::Status> GapsInFolder(const std::string& folder, std::span<const std::string> paths,
                                       std::span<const Subject> subjects) {
  std::set<std::pair<fs::path, std::string>> read;
  for (const Subject& subject : subjects) {
    const DumpName name = DumpName::Parse(subject.igc ? subject.igc->listing.kernel.path : subject.kernel.path);
    read.emplace(name.folder / name.program, subject.kernel_name());
  }
  std::vector<absl::Status> gaps;
  std::set<fs::path> programs;
  std::error_code error;
  for (fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied, error);
       !error && each != end(each); each.increment(error)) {
    if (std::error_code ignored; each->is_directory(ignored)) gaps.push_back(CheckSearched(each->path(), paths));
    const DumpName name = DumpName::Parse(each->path());
    if (!name.program.empty() && (name.ending == ".zeinfo" || name.ending == ".progbin"))
      programs.insert(name.folder / name.program);
  }
  DumpFiles files;
  for (const fs::path& program : programs) {
    const absl::StatusOr<DumpFiles::MetadataByKernel>& metadata = files.MetadataOf(DumpName::Parse(program));
    gaps.push_back(metadata.status());
    for (const auto& [kernel, figures] : metadata.value_or(DumpFiles::MetadataByKernel())) {
      if (!visa::IsSymbolTable(kernel) && !read.contains({program, kernel}))
        gaps.push_back(BadInput(program.string(), ": its metadata has the kernel ", KernelText(kernel),
                                ", whose listing was not read"));
    }
  }
  std::erase(gaps, absl::OkStatus());
  return gaps;
}

absl::Status CheckMachine(const Subject& subject, const visa::ReadOptions& flags) {
  if (!subject.igc || visa::IsSymbolTable(subject.kernel_name())) return absl::OkStatus();
  const visa::Listing& listing = subject.igc->listing;
  const std::string wanted(visa::TargetNamed(flags.platform));
  const bool is_later_stepping = wanted == "PVC" && listing.header.platform == "PVCXT";
  if (!wanted.empty() && listing.header.platform != wanted && !is_later_stepping) {
    return BadInput(KernelText(subject.name), ": IGC built it for ", listing.header.platform, ", and not for ", wanted);
  }
  if (flags.grf_count == 0 || flags.grf_count == listing.kernel.grf_count) return absl::OkStatus();
  return BadInput(KernelText(subject.name), ": IGC built it with ", listing.kernel.grf_count, " GRFs, and not with ",
                  flags.grf_count);
}

}  // namespace spillway::tools
