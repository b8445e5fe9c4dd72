#include "tools/cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "absl/strings/numbers.h"
#include "tools/cli/interrupts.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr size_t kReadChunk = 1 << 16;
constexpr int kMostLinks = 40;

absl::Status SystemError(const std::string& path, std::string_view action) {
  return BadInput(path, ": cannot ", action, ": ", std::generic_category().message(errno));
}

absl::StatusOr<std::string> ReadAll(int descriptor, const std::string& path) {
  struct stat info = {};
  const size_t expected = fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) ? info.st_size : 0;
  std::string contents;
  for (size_t size = 0; std::max(size, expected) <= visa::kMaxFileBytes;) {
    if (size == contents.size()) contents.resize(size == 0 && expected != 0 ? expected + 1 : 2 * size + kReadChunk);
    const ssize_t count = read(descriptor, &contents[size], contents.size() - size);
    if (count < 0 && errno != EINTR) return SystemError(path, "read");
    if (count > 0) size += count;
    if (count != 0) continue;
    contents.resize(size);
    return contents;
  }
  return BadInput(path, ": the file is larger than the limit of ", visa::kMaxFileBytes >> 20, " MB");
}

bool WriteAll(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t count = write(descriptor, contents.data(), contents.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) contents.remove_prefix(count);
  }
  return true;
}

// The file gets the mode of the one that it `replaces`, if any, whatever the umask.
bool WriteTo(const std::string& path, int flags, const struct stat* replaces, std::string_view contents) {
  const mode_t mode = replaces != nullptr ? replaces->st_mode & 0777 : 0666;
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, mode);
  if (descriptor < 0) return false;
  if (replaces != nullptr) fchmod(descriptor, mode);
  const bool written = WriteAll(descriptor, contents);
  return close(descriptor) == 0 && written;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  if (path == "-") return ReadAll(STDIN_FILENO, "<stdin>");
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemError(path, "open");
  absl::StatusOr<std::string> contents = ReadAll(descriptor, path);
  close(descriptor);
  return contents;
}

std::optional<int> DescriptorNamedBy(const std::string& path) {
  namespace fs = std::filesystem;
  if (path == "-") return STDOUT_FILENO;
  std::error_code error;
  fs::path name = path;
  for (int links = 0; links < kMostLinks && !error; ++links) {
    if (int number = 0; absl::SimpleAtoi(name.filename().string(), &number)) {
      for (const char* folder : {"/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"}) {
        if (fs::equivalent(name.parent_path(), folder, error)) return number;
      }
    }
    name = name.parent_path() / fs::read_symlink(name, error);
  }
  return std::nullopt;
}

std::optional<std::string> EndOfLinks(std::filesystem::path path) {
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code error;
    const std::filesystem::path next = std::filesystem::read_symlink(path, error);
    if (error) return path.string();
    path = path.parent_path() / next;
  }
  return std::nullopt;
}

bool IsStandardOutput(const std::string& path) { return DescriptorNamedBy(path) == STDOUT_FILENO; }

absl::Status WriteFile(const std::string& path, std::string_view contents) {
  // Opening its file again would lose the place to write at, and replacing it would lose what it holds.
  if (const std::optional<int> descriptor = DescriptorNamedBy(path))
    return WriteAll(*descriptor, contents) ? absl::OkStatus() : SystemError(path == "-" ? "<stdout>" : path, "write");
  struct stat info = {};
  const bool exists = stat(path.c_str(), &info) == 0;
  // A device or a pipe cannot be replaced.
  if (exists && !S_ISREG(info.st_mode))
    return WriteTo(path, 0, nullptr, contents) ? absl::OkStatus() : SystemError(path, "write");
  if (exists && access(path.c_str(), W_OK) != 0) return SystemError(path, "write");
  const std::string target = EndOfLinks(path).value_or("");
  if (target.empty()) return BadInput(path, ": cannot write: it leads to no file");
  const std::string temporary = Concat(target, ".", gettid(), ".tmp");
  const InterruptDelay delay;
  if (WriteTo(temporary, O_CREAT | O_TRUNC | O_NOFOLLOW, exists ? &info : nullptr, contents) &&
      rename(temporary.c_str(), target.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status failure = SystemError(path, "write");
  unlink(temporary.c_str());
  return failure;
}

}  // namespace spillway::tools
