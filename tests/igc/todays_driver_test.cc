// The reports on what today's driver writes, where that differs from Debian 12's.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/reports.h"
#include "tools/listing/listing.h"
#include "visa/support/strings.h"
#include "visa/target/platforms.h"

namespace spillway::tools {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

using TodaysDumps = testing::ReportsTest;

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
    Dump("tiny.cl", visa::OclocDeviceOf(device), "");
    for (const char* input : {"d", "out/*.bin"})
      EXPECT_EQ(Explained(input).at(0)["platform"], std::string(visa::TargetNamed(device))) << device;
  }
}

TEST_F(TodaysDumps, ARetryShowsEvenIfTheFirstAttemptLeftNoVisa) {
  REQUIRE_TODAYS_DRIVER();
  ASSERT_THAT(Dump("addresses.cl", "bmg", "-DSTRIDE=n"), HasSubstr("Start recompilation"));
  EXPECT_THAT(Output("spillsim explain d"), HasSubstr("attempt 1 was given up; attempt 2 at SIMD32 shipped"));
}

TEST_F(TodaysDumps, ASourceThatTheDriverNumbersIsFoundInTheFolder) {
  REQUIRE_TODAYS_DRIVER();
  Dump("brace.cl", "bmg", "-gline-tables-only");
  EXPECT_THAT(Output("spillsim explain d"), ContainsRegex("OCL_asm[0-9a-f]+.cl:1[01] .* o.i. [*+]= s"));
}

TEST_F(TodaysDumps, ArraysInPrivateMemoryAreNamed) {
  REQUIRE_TODAYS_DRIVER();
  EXPECT_THAT(Output("spillsim explain both.cl --platform bmg"), HasSubstr("hist (300 x i32, line 6)"));
}

TEST_F(TodaysDumps, AZebinWithSpillsAndPrivateMemoryIsNotTakenForOneWithoutTraffic) {
  REQUIRE_TODAYS_DRIVER();
  Output("cat brace.cl both.cl >two.cl");
  Dump("two.cl", "bmg");
  const json listed = Explained("d --kernel both").at(0)["igc"];
  const json binary = Explained("out/*.bin --kernel both").at(0)["igc"];
  EXPECT_EQ(binary["knows_traffic"], false);
  EXPECT_EQ(binary["weighted_traffic_rows"], listed["weighted_traffic_rows"]);
  EXPECT_THAT(Output("spillsim explain out/*.bin --kernel both --max-igc-loop-traffic 999999", 2),
              HasSubstr("give its listing"));
}

TEST_F(TodaysDumps, AZebinsOwnLineTableIsUsed) {
  REQUIRE_TODAYS_DRIVER();
  Dump("q4.cl", "bmg", "-cl-std=CL3.0 -g");
  const json loop = Explained("d").at(0)["igc"]["loops"][0]["last"]["source_line"];
  const json binary = Explained("out/*.bin").at(0)["igc"];
  EXPECT_EQ(binary["loops"][0]["last"]["source_line"], loop);
  EXPECT_THAT(binary["spilled_by_line"][0]["source_file"].get<std::string>(), ::testing::EndsWith("q4.cl"));
  EXPECT_THAT(Output("spillsim explain out/*.bin"), Not(HasSubstr("no source lines")));
}

TEST_F(TodaysDumps, TheSymbolTableIsNoKernel) {
  REQUIRE_TODAYS_DRIVER();
  Dump("features.cl", "bmg", "-cl-std=CL3.0");
  for (const char* input : {"d", "out/*.bin"}) {
    std::set<std::string> kernels;
    for (const json& each : Explained(input)) kernels.insert(each["kernel"].get<std::string>());
    EXPECT_THAT(kernels, ::testing::ElementsAre("array", "barriers", "blocks", "image", "prints", "wide")) << input;
  }
}

TEST_F(TodaysDumps, FunctionsBehindPointersGetReports) {
  REQUIRE_TODAYS_DRIVER();
  Dump("pointer.cl", "ptl", "", "-internal_options -cl-ext=+__cl_clang_function_pointers");
  EXPECT_THAT(Output("spillsim explain d --json -"),
              AllOf(HasSubstr("\"kernel\":\"twice"), HasSubstr("\"kernel\":\"square")));
  Output("for f in d/*_f0.visaasm; do spillsim alloc $f --verify || exit 1; done");
}

TEST_F(TodaysDumps, VisaWithoutItsListingSaysThatTheModeIsNotKnown) {
  REQUIRE_TODAYS_DRIVER();
  Dump("spill.cl", "ptl", "-DN=150");
  EXPECT_THAT(Output("cp $(ls d/*_1_simd*.visaasm | head -1) alone.visaasm && spillsim explain alone.visaasm"),
              HasSubstr("The driver picks the register mode"));
}

TEST_F(TodaysDumps, AStackHasOneSizeAndIsNoSpill) {
  REQUIRE_TODAYS_DRIVER();
  Dump("call.cl", "cri");
  EXPECT_EQ(Explained("d").at(0)["igc_spill_bytes"], Explained("out/*.bin").at(0)["igc_spill_bytes"]);
  for (const char* line :
       {"spillsim explain d", "spillsim explain out/*.bin", "s=$(command -v spillsim) && PATH= $s explain out/*.bin"})
    EXPECT_THAT(Output(line),
                AllOf(HasSubstr("room for the stack"), Not(HasSubstr("IGC spills 1")), Not(HasSubstr("maller arrays"))))
        << line;
}

TEST_F(TodaysDumps, AReportNamesItsDriver) {
  REQUIRE_TODAYS_DRIVER();
  const std::string version = Output("ocloc query OCL_DRIVER_VERSION >log && tr -d '\\0' <OCL_DRIVER_VERSION");
  ASSERT_THAT(version, ContainsRegex("^[0-9]+[.][0-9]+"));
  EXPECT_THAT(Output("spillsim explain tiny.cl --platform bmg"), HasSubstr(Concat("Driver ", version, ".")));
  EXPECT_THAT(Output("spillsim sweep tiny.cl --platform bmg --simd 16"), HasSubstr(Concat("Driver ", version, ".")));
  EXPECT_THAT(Output("cp tiny.cl 'a\"b.cl' && spillsim explain 'a\"b.cl' --platform bmg", 2),
              HasSubstr("double quote"));
}

TEST_F(TodaysDumps, SpillsBehindPrivateMemoryKeepTheirValues) {
  REQUIRE_TODAYS_DRIVER();
  Dump("bvh_packet.cl", "bmg", "-cl-fast-relaxed-math -DRAYS=12 -g");
  const json igc = Explained("d").at(0)["igc"];
  ASSERT_GT(igc["private_bytes"], 0);
  ASSERT_FALSE(igc["messages"].empty());
  for (const json& message : igc["messages"]) EXPECT_FALSE(message["values"].empty()) << message;
  EXPECT_EQ(igc["spilled_by_line"][0]["source_line"], 8);
}

TEST_F(TodaysDumps, WhatAFunctionSavesCountsToACallOfIt) {
  REQUIRE_TODAYS_DRIVER();
  Dump("treewalk.cl", "bmg", "-cl-std=CL2.0 -g");
  const json lines = Explained("d").at(0)["igc"]["spilled_by_line"];
  ASSERT_FALSE(lines.empty());
  for (const json& line : lines) EXPECT_THAT(line["text"].get<std::string>(), ContainsRegex("(odd|even)[(]t, x"));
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
