// Runs spillsim as a user does, through a shell, in a folder of its own.
#pragma once

#include <string>
#include <string_view>

#include "tests/support/fixtures.h"

namespace spillway::testing {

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
