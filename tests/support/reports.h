// Runs the report commands in a folder that has the project's sources, as a kernel's author does.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/driver.h"
#include "tests/support/shell.h"
#include "tools/igc/subject.h"

namespace spillway::testing {

std::vector<tools::Subject> SubjectsAt(const std::filesystem::path& path);

class ReportsTest : public ShellTest {
 protected:
  ReportsTest();

  // Leaves the dumps in `d`, and the binary in `out`. Gives what ocloc prints.
  std::string Dump(std::string_view source, std::string_view device, std::string_view options = "",
                   std::string_view more = "", int exit = 0) const;
  // Standard output, and then standard error.
  std::string Output(std::string_view line, int exit = 0) const;
  std::vector<nlohmann::json> JsonLines(std::string_view line, int exit = 0) const;
  std::vector<nlohmann::json> Explained(std::string_view input) const;
};

}  // namespace spillway::testing
