// The reports on the reference binaries of today's driver, and on the dump folders of the same modules.
#include <set>

#include "absl/strings/str_split.h"
#include "tests/support/reports.h"
#include "tools/igc/zebin.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using TableRow = std::vector<std::string>;

std::vector<TableRow> RowsOfTable(const std::filesystem::path& path) {
  std::vector<TableRow> rows;
  const std::string text = testing::Slurp(path);
  for (const std::string_view line : Split(text, "\n")) rows.push_back(absl::StrSplit(ToAbsl(line), '\t'));
  rows.erase(rows.begin());
  return rows;
}

class TodaysModules : public testing::ReportsTest, public ::testing::WithParamInterface<int> {
 public:
  static constexpr int kParts = 2;

 protected:
  enum Column : uint8_t { kModule, kKernel, kDevice, kSimd = 5, kGrfs, kSpillBytes, kPrivateBytes };

  void ExpectAgreement(const std::string& input, const std::vector<TableRow>& rows) const {
    const std::vector<nlohmann::json> reports = Explained(input);
    for (const TableRow& row : rows) {
      const auto report =
          std::ranges::find_if(reports, [&](const nlohmann::json& each) { return each["kernel"] == row[kKernel]; });
      ASSERT_NE(report, reports.end()) << row[kModule] << ": " << row[kKernel] << " in " << input;
      TableRow figures;
      for (const char* key : {"simd_channels", "mode_grfs", "spill_bytes", "private_bytes"})
        figures.push_back((*report)["igc"][key].dump());
      EXPECT_EQ(figures, TableRow(&row[kSimd], &row[kPrivateBytes] + 1))
          << row[kModule] << ": " << row[kKernel] << " in " << input;
    }
  }
};

TEST_P(TodaysModules, AreReadWithNoFlagsAndAgreeWithTheIndex) {
  REQUIRE_SHARED();
  REQUIRE_TODAYS_DRIVER();
  std::map<std::string, std::vector<TableRow>> modules;
  for (const TableRow& row : RowsOfTable(testing::SharedPath("today/index.tsv"))) modules[row[kModule]].push_back(row);
  ASSERT_EQ(modules.size(), 60);
  int number = 0;
  for (const auto& [module, rows] : modules) {
    if (number++ % kParts != GetParam()) continue;
    const std::string path = (testing::UnpackedCorpus("binaries", "today") / (module + ".bin")).string();
    ExpectAgreement(path, rows);
    const Zebin zebin = testing::Must(ReadZebin(testing::Slurp(path), path));
    dir().Write("m.spv", zebin.file.BytesOf(".spv"));
    const std::string options(zebin.file.BytesOf(".misc.buildOptions"));
    Dump("m.spv", rows[0][kDevice], options.substr(0, options.find('\0')), "-spirv_input");
    ExpectAgreement("d", rows);
  }
}

INSTANTIATE_TEST_SUITE_P(Part, TodaysModules, ::testing::Range(0, TodaysModules::kParts));

using TodaysSources = testing::ReportsTest;

// A kernel with a stack spills no value of its own.
TEST_F(TodaysSources, HaveAFirstLineThatComputesWhatIgcSpills) {
  REQUIRE_SHARED();
  REQUIRE_TODAYS_DRIVER();
  Output(Concat("cp -f ", testing::SharedPath("today/own").string(), "/* ."));
  int spilling = 0;
  for (const TableRow& row : RowsOfTable(testing::SharedPath("today/own/commands.tsv"))) {
    SCOPED_TRACE(row[0]);
    const std::vector<std::string_view> words = Split(row[1], " ");
    Dump(words[3], words[5], Concat(Split(row[1], "\"")[1], " -g"));
    const nlohmann::json igc = Explained("d").at(0)["igc"];
    if (igc["spill_bytes"] == 0 || igc["has_stack"] == true) continue;
    ++spilling;
    const nlohmann::json& line = igc["spilled_by_line"].at(0);
    double rows = 0;
    for (const nlohmann::json& value : igc["spilled"])
      rows +=
          value["computed"]["source_line"] == line["source_line"] ? value["weighted_traffic_rows"].get<double>() : 0;
    EXPECT_GT(rows, line["weighted_traffic_rows"].get<double>() / 2);
    EXPECT_THAT(line["source_file"].get<std::string>(), ::testing::EndsWith(std::string(words[3])));
    EXPECT_THAT(line["text"].get<std::string>(), ::testing::ContainsRegex("=|_read_|bfly"));
    EXPECT_FALSE(line["kind"].is_null());
  }
  EXPECT_GE(spilling, 30);
}

}  // namespace
}  // namespace spillway::tools
