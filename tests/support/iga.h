// Intel's assembler: the iga64 that is first on the PATH.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/fixtures.h"

namespace spillway::testing {

class Iga {
 public:
  explicit Iga(const visa::Kernel& kernel) : platform_(kernel.target->intel().assembler_platform) {}

  // Errors, and warnings about inserted code. IGC's own instructions draw some type warnings.
  std::vector<std::string> Assemble(const std::string& text) const;
  // The lines of what was assembled last that have `part` in them. A message has the disassembler's description.
  std::vector<std::string> Lines(std::string_view part) const;

 private:
  std::string Path(std::string_view name) const { return (folder_.path() / name).string(); }
  bool Run(const std::string& arguments) const;

  std::string platform_;
  TempDir folder_;
};

}  // namespace spillway::testing
