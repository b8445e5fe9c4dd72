// Intel's latest driver, which `tools/dev driver` gets. The system's older one stays on the PATH for other tests.
#pragma once

#include <filesystem>
#include <string>

#include "tests/support/fixtures.h"

// Puts that driver's ocloc and iga64 first on the PATH for the rest of the scope, or skips the test.
#define REQUIRE_TODAYS_DRIVER()                                                                      \
  if (!::spillway::testing::HasTodaysDriver()) GTEST_SKIP() << "`tools/dev driver` gets the driver"; \
  const ::spillway::testing::FirstOnPath todays_driver(::spillway::testing::TodaysDriver())

namespace spillway::testing {

// The folder with its programs.
std::filesystem::path TodaysDriver();
bool HasTodaysDriver();

// Changes the PATH of this process while it exists, so make it before any thread.
class FirstOnPath {
 public:
  explicit FirstOnPath(const std::filesystem::path& folder);
  ~FirstOnPath();
  FirstOnPath(const FirstOnPath&) = delete;
  FirstOnPath& operator=(const FirstOnPath&) = delete;

 private:
  std::string before_;
};

}  // namespace spillway::testing
