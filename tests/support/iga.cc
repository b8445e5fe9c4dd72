#include "tests/support/iga.h"

#include "tests/support/shell.h"
#include "visa/support/strings.h"

namespace spillway::testing {

std::vector<std::string> Iga::Assemble(const std::string& text) const {
  std::vector<std::string> complaints;
  const std::string source = folder_.Write("k.asm", text);
  const bool assembled = Run(Concat("-a -Xauto-deps -Wregions -Wtypes '", source, "' -o '", Path("k.krn"), "'"));
  const std::string log = Slurp(Path("log"));
  if (!assembled) return {log};
  std::string_view warning;
  for (const std::string_view line : Split(log, "\n")) {
    if (Contains(line, "warning")) warning = line;
    if (Contains(line, "inserted:")) complaints.push_back(Concat(warning, "\n", line));
  }
  return complaints;
}

std::vector<std::string> Iga::Lines(std::string_view part) const {
  EXPECT_TRUE(Run(Concat("-d '", Path("k.krn"), "'")));
  const std::string listing = Slurp(Path("log"));
  std::vector<std::string> lines;
  for (const std::string_view line : Split(listing, "\n")) {
    if (Contains(line, part)) lines.emplace_back(line);
  }
  return lines;
}

bool Iga::Run(const std::string& arguments) const {
  return RunShell(Concat("iga64 -p ", platform_, " ", arguments, " > '", Path("log"), "' 2>&1")) == 0;
}

}  // namespace spillway::testing
