#include "tests/support/shell.h"

#include <sys/wait.h>

#include <cstdlib>

#include "visa/support/strings.h"

namespace spillway::testing {

int ShellTest::Shell(std::string_view line) const {
  const std::string script = Concat("cd '", dir_.path().string(), "' && PATH='", SPILLWAY_PROGRAM_DIR,
                                    "':\"$PATH\" && { ", line, "\n} >stdout 2>stderr");
  const int status = std::system(script.c_str());
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace spillway::testing
