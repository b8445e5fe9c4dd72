#include "tests/support/driver.h"

#include <cstdlib>

namespace spillway::testing {

std::filesystem::path TodaysDriver() { return SourcePath("build/driver/bin"); }

bool HasTodaysDriver() { return std::filesystem::exists(TodaysDriver() / "ocloc"); }

FirstOnPath::FirstOnPath(const std::filesystem::path& folder) {
  if (const char* path = std::getenv("PATH")) before_ = path;
  setenv("PATH", (folder.string() + ":" + before_).c_str(), 1);
}

FirstOnPath::~FirstOnPath() { setenv("PATH", before_.c_str(), 1); }

}  // namespace spillway::testing
