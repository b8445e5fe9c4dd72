// The reports on what today's driver writes, where that differs from Debian 12's.
#include <nlohmann/json.hpp>

#include "tests/support/driver.h"
#include "tests/support/shell.h"
#include "tools/listing/listing.h"
#include "visa/support/strings.h"
#include "visa/target/platforms.h"

namespace spillway::tools {
namespace {

class TodaysDumps : public testing::ShellTest {
 protected:
  void SetUp() override { std::filesystem::copy(testing::SourcePath("tests/kernels/authors"), dir().path()); }

  // Leaves the dumps in `d`, and the binary in `out`.
  void Dump(std::string_view source, std::string_view device, std::string_view options) const {
    EXPECT_EQ(Shell(Concat("IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=$PWD/d ocloc compile -file ", source,
                           " -device ", device, " -options '", options, "' -out_dir out")),
              0)
        << File("stdout");
  }

  std::vector<nlohmann::json> Explained(std::string_view input) const {
    EXPECT_EQ(Shell(Concat("spillsim explain ", input, " --json -")), 0) << File("stderr");
    const std::string text = File("stdout");
    std::vector<nlohmann::json> reports;
    for (const std::string_view line : Split(text, "\n")) reports.push_back(nlohmann::json::parse(line));
    return reports;
  }
};

TEST_F(TodaysDumps, TheVisaOfAKernelWithStackCallsIsRead) {
  REQUIRE_TODAYS_DRIVER();
  Dump("recurse.cl", "bmg", "-g");
  EXPECT_EQ(Shell("spillsim explain d"), 0);
  EXPECT_THAT(File("stdout"), ::testing::Not(::testing::HasSubstr("cannot be read")));
  EXPECT_EQ(Shell("spillsim alloc d/*0001.isaasm"), 0) << File("stderr");
  EXPECT_EQ(Shell("spillsim sweep call.cl --platform bmg"), 0) << File("stderr");
}

TEST_F(TodaysDumps, AnArchiveHasAReportForEachDevice) {
  REQUIRE_TODAYS_DRIVER();
  Dump("brace.cl", "bmg,ptl", "");
  std::map<std::string, bool> spills;
  for (const nlohmann::json& each : Explained("out/*.ar")) spills[each["name"]] = each["igc_spill_bytes"] != 0;
  EXPECT_EQ(spills, (std::map<std::string, bool>{{"64.bmg/brace", true}, {"64.ptl/brace", false}}));
  EXPECT_EQ(Shell("spillsim explain out/*.ar --max-igc-spill 0"), 1);
  EXPECT_EQ(Shell("head -c -100 out/*.ar >cut.ar && spillsim explain cut.ar"), 2);
  EXPECT_THAT(File("stderr"), ::testing::HasSubstr("cut short"));
}

TEST_F(TodaysDumps, AZebinForXe3pHasTheMessagesOfItsListing) {
  REQUIRE_TODAYS_DRIVER();
  Dump("brace.cl", "cri", "-cl-intel-128-GRF-per-thread");
  const auto rows_of = [&](std::string_view input) {
    std::vector<int> rows;
    const nlohmann::json report = Explained(input).at(0);
    for (const nlohmann::json& message : report["igc"]["messages"]) rows.push_back(message["rows"]);
    return rows;
  };
  const std::vector<int> rows = rows_of("d");
  EXPECT_THAT(rows, ::testing::Contains(::testing::Gt(1)));
  EXPECT_EQ(rows_of("out/*.bin"), rows);
}

TEST_F(TodaysDumps, AListingWith512GrfsIsRead) {
  REQUIRE_TODAYS_DRIVER();
  Dump("tiny.cl", "cri", "-cl-intel-512-GRF-per-thread");
  EXPECT_EQ(Explained("d").at(0)["mode_grfs"], 512);
  EXPECT_EQ(Explained("brace.cl --platform cri --cl-options=-cl-intel-512-GRF-per-thread").at(0)["igc_spill_bytes"], 0);
}

TEST_F(TodaysDumps, DevicesAreWhatTheDriverTakesThemFor) {
  REQUIRE_TODAYS_DRIVER();
  for (const char* device : {"nvl-s", "nvl-p-b0", "pvc-vg", "pvc-xl-a0"}) {
    ASSERT_EQ(Shell("rm -rf d out"), 0);
    Dump("tiny.cl", visa::OclocDeviceOf(device), "");
    for (const char* input : {"d", "out/*.bin"})
      EXPECT_EQ(Explained(input).at(0)["platform"], std::string(visa::TargetNamed(device))) << device;
  }
}

TEST(TodaysListing, AScalarMayBeSpilledWithNoSlot) {
  const std::string text =
      testing::Slurp(testing::SourcePath("tests/kernels/listings/OCL_asm00000000000000aa_simd16_entry_0001.asm"));
  for (const char* slot : {"[67108863x64]", "[134217727x32]"}) {
    const visa::Listing listing = testing::Must(visa::ReadListing(
        Concat(text, "//.declare V9 (999)  rf=r size=4 type=f align=2 words (spilled -> Scratch", slot, ")\n"), "k"));
    EXPECT_EQ(listing.kernel.NameOf(listing.spilled.back().variable), "V9");
    EXPECT_EQ(listing.spilled.back().scratch_offset, visa::SpilledDeclare::kNoSlot);
  }
}

}  // namespace
}  // namespace spillway::tools
