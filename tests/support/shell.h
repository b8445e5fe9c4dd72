// Runs spillsim as a user does, through a shell, in a folder of its own.
#pragma once

#include <string>
#include <string_view>

#include "tests/support/fixtures.h"

#define REQUIRE_PROGRAM(name) \
  if (!::spillway::testing::HasProgram(name)) GTEST_SKIP() << (name) << " is absent"

namespace spillway::testing {

// Returns the exit code.
int RunShell(const std::string& line);
bool HasProgram(std::string_view name);

class ShellTest : public ::testing::Test {
 protected:
  // Returns the exit code. The program under test is first on the PATH. The line's output goes to the files `stdout`
  // and `stderr`.
  int Shell(std::string_view line) const;
  std::string File(std::string_view name) const { return Slurp(dir_.path() / name); }
  bool Exists(std::string_view name) const { return std::filesystem::exists(dir_.path() / name); }
  const TempDir& dir() const { return dir_; }

 private:
  TempDir dir_;
};

}  // namespace spillway::testing
