#include "tools/optimize/binary_folder.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "tools/cli/files.h"
#include "tools/cli/interrupts.h"
#include "tools/igc/archive.h"
#include "tools/igc/zebin.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

namespace fs = std::filesystem;

// Relative, with each folder before what it holds. Links are not followed.
absl::StatusOr<std::vector<fs::path>> EntriesBelow(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::recursive_directory_iterator each(folder, error); !error && each != end(each); each.increment(error))
    entries.push_back(each->path().lexically_relative(folder));
  if (error) return BadInput(folder.string(), ": cannot read: ", error.message());
  std::ranges::sort(entries);
  return entries;
}

// Other files may be of any size, so only their start is read.
bool MayBeGpuBinary(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(fs::symlink_status(path, ignored))) return false;
  std::array<char, 64> start = {};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  const std::string_view bytes(start.data(), start.size());
  return LooksLikeArchive(bytes) || IsGpuBinary(bytes);
}

fs::path ResolvedPath(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) return path;
  return whole.has_filename() ? whole : whole.parent_path();
}

absl::Status CopyFolderEntry(const fs::path& from, const std::string* changed, const fs::path& to) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(from, error);
  if (changed != nullptr) {
    SPILLWAY_RETURN_IF_ERROR(WriteFile(to, *changed));
    fs::permissions(to, status.permissions(), error);
  } else if (fs::is_directory(status)) {
    if (fs::create_directory(to, error)) fs::permissions(to, status.permissions() | fs::perms::owner_all, error);
  } else if (!error) {
    fs::copy(from, to, fs::copy_options::copy_symlinks, error);
  }
  return error ? BadInput(from.string(), ": cannot copy: ", error.message()) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<ChangedFiles> OptimizeFolder(const fs::path& folder, const OptimizeOptions& options,
                                            OptimizeReport& report) {
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<fs::path> entries, EntriesBelow(folder));
  std::erase_if(entries, [&](const fs::path& entry) { return !MayBeGpuBinary(folder / entry); });
  ChangedFiles changes;
  int binaries = 0;
  for (const fs::path& entry : entries) {
    SPILLWAY_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(folder / entry));
    if (!IsGpuBinary(bytes)) continue;
    options.progress(Concat(++binaries, " of ", entries.size(), " files"));
    SPILLWAY_ASSIGN_OR_RETURN(std::string result, OptimizeBinary(bytes, folder / entry, entry, options, report));
    if (result != bytes) changes.emplace(entry, std::move(result));
  }
  if (binaries == 0) return BadInput(folder.string(), ": this folder holds no zebin");
  return changes;
}

absl::Status CheckFolderIsFree(const fs::path& folder) {
  std::error_code error;
  if (!fs::exists(folder, error) || (fs::is_directory(folder, error) && fs::is_empty(folder, error)))
    return absl::OkStatus();
  return BadInput(folder.string(), ": this exists already. The output for a folder is a new or empty folder");
}

absl::Status CopyFolderWithChanges(const fs::path& from, const ChangedFiles& changes, const fs::path& to) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<fs::path> entries, EntriesBelow(from));
  const fs::path target = ResolvedPath(to);
  const fs::path staged = Concat(target.string(), ".", getpid(), ".tmp");
  const InterruptDelay delay;
  std::error_code error;
  if (!fs::create_directory(staged, error))
    return BadInput(to.string(), ": cannot write: ", error ? error.message() : staged.string() + " is in the way");
  const absl::Cleanup tidy = [&] {
    std::error_code ignored;
    fs::remove_all(staged, ignored);
  };
  fs::permissions(staged, fs::status(from, error).permissions() | fs::perms::owner_all, error);
  for (const fs::path& entry : entries) {
    if (IsInterrupted()) return absl::CancelledError("interrupted");
    const auto changed = changes.find(entry);
    SPILLWAY_RETURN_IF_ERROR(
        CopyFolderEntry(from / entry, changed == changes.end() ? nullptr : &changed->second, staged / entry));
  }
  fs::rename(staged, target, error);
  return error ? BadInput(to.string(), ": cannot write: ", error.message()) : absl::OkStatus();
}

bool LiesWithin(const fs::path& path, const fs::path& folder) {
  const fs::path inner = ResolvedPath(path);
  const fs::path outer = ResolvedPath(folder);
  return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

}  // namespace spillway::tools
