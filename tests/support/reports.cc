#include "tests/support/reports.h"

#include "tools/igc/dump_loader.h"
#include "visa/support/strings.h"

namespace spillway::testing {

std::vector<tools::Subject> SubjectsAt(const std::filesystem::path& path) {
  tools::DumpFiles files;
  return Must(tools::LoadDumpFile(path.string(), {}, files));
}

ReportsTest::ReportsTest() {
  for (const char* folder : {"authors", "today", "own", "listings"}) {
    for (const auto& file : std::filesystem::directory_iterator(SourcePath("tests/kernels") / folder)) {
      if (!file.path().filename().string().starts_with("own-") && file.path().extension() != ".tsv")
        std::filesystem::copy(file, dir().path());
    }
  }
}

std::string ReportsTest::Dump(std::string_view source, std::string_view device, std::string_view options,
                              std::string_view more, int exit) const {
  return Output(
      Concat("rm -rf d out && IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=$PWD/d ocloc compile -file ", source,
             " -device ", device, " -options '", options, "' -out_dir out ", more, exit == 0 ? "" : " || exit 1"),
      exit);
}

std::string ReportsTest::Output(std::string_view line, int exit) const {
  EXPECT_EQ(Shell(line), exit) << line << "\n" << File("stderr");
  return File("stdout") + File("stderr");
}

std::vector<nlohmann::json> ReportsTest::JsonLines(std::string_view line, int exit) const {
  Output(Concat(line, " --json -"), exit);
  const std::string text = File("stdout");
  std::vector<nlohmann::json> all;
  for (const std::string_view each : Split(text, "\n")) all.push_back(nlohmann::json::parse(each));
  return all;
}

std::vector<nlohmann::json> ReportsTest::Explained(std::string_view input) const {
  return JsonLines(Concat("spillsim explain ", input));
}

}  // namespace spillway::testing
