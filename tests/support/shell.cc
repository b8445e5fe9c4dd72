#include "tests/support/shell.h"

#include <sys/wait.h>

#include <cstdlib>

#include "visa/support/strings.h"

namespace spillway::testing {

int RunShell(const std::string& line) {
  const int status = std::system(line.c_str());
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool HasProgram(std::string_view name) { return RunShell(Concat("command -v ", name, " > /dev/null")) == 0; }

int ShellTest::Shell(std::string_view line) const {
  const std::string script = Concat("cd '", dir_.path().string(), "' && PATH='", SPILLWAY_PROGRAM_DIR,
                                    "':\"$PATH\" && { ", line, "\n} >stdout 2>stderr");
  return RunShell(script);
}

}  // namespace spillway::testing
