// What most tests need: files, kernels from text, and assertions on statuses.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

// Skips a test that needs the reference material, which only some checkouts have beside them.
#define REQUIRE_SHARED() \
  if (!std::filesystem::exists(::spillway::testing::SharedPath("corpus"))) GTEST_SKIP() << "../shared is absent"

#define EXPECT_OK(status) EXPECT_EQ(::spillway::testing::ErrorOf(status), "")
#define ASSERT_OK(status) ASSERT_EQ(::spillway::testing::ErrorOf(status), "")

namespace spillway::testing {

// The message of a failure; empty for success.
inline std::string ErrorOf(const absl::Status& status) {
  return status.ok() || !status.message().empty() ? std::string(status.message()) : "an error with no message";
}
template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  return ErrorOf(result.status());
}

// The value of a result. A failure ends the test with its message.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(ErrorOf(result));
  return *std::move(result);
}

std::filesystem::path SourcePath(std::string_view relative);
std::filesystem::path SharedPath(std::string_view relative);
// The folder into which an archive of the reference material, such as `igc`, is unpacked for this process.
std::filesystem::path UnpackedCorpus(std::string_view archive, std::string_view collection = "corpus");

std::string Slurp(const std::filesystem::path& path);
// The files of a folder with that extension, sorted.
std::vector<std::filesystem::path> FilesIn(const std::filesystem::path& folder, std::string_view extension);

// A kernel from dump text. `platform` stands in for a missing `//.platform` line.
visa::Kernel Parse(std::string_view text, std::string_view platform = "");
visa::Kernel Load(const std::filesystem::path& path);

// A new folder that goes away with the object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // Writes a file in the folder and returns its path.
  std::string Write(std::string_view name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace spillway::testing
