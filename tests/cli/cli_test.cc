// spillsim as a user runs it, through a shell.
#include <nlohmann/json.hpp>

#include "tests/support/kernels.h"
#include "tests/support/shell.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;

class Cli : public ShellTest {
 protected:
  Cli() {
    dir().Write("a.g4", Slurp(SourcePath("tests/kernels/own/own-interp-tgllp-simd16.g4")));
    dir().Write("b.g4", SmallKernelText("V", "not (8) V(0,0)<1>:d X(0,0)<1;1,0>:d\nout V\nend"));
    dir().Write("bad.g4", SmallKernelText("", "frob (8)\nend"));
  }
};

TEST_F(Cli, AllocatesPrintsATableAndVerifiesItsOwnText) {
  ASSERT_EQ(Shell("spillsim alloc a.g4 -o out.g4 --verify"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"),
              ::testing::ContainsRegex("peak/GRFs +spills +fills +traffic rows +scratch bytes +time\na .* verified"));
  ASSERT_EQ(Shell("spillsim verify a.g4 out.g4"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), ::testing::StartsWith("proved"));
  EXPECT_EQ(Shell("grep -v 'fill from' out.g4 >broken.g4; spillsim verify a.g4 broken.g4"), 1);
  EXPECT_THAT(File("stderr"), ::testing::StartsWith("wrong: "));
}

TEST_F(Cli, NamesAMistakeInTheCommandLine) {
  EXPECT_EQ(Shell("spillsim aloc a.g4"), 2);
  EXPECT_THAT(File("stderr"), HasSubstr("no command 'aloc'"));
  EXPECT_EQ(Shell("spillsim alloc a.g4 --grf 100"), 2);
  EXPECT_THAT(File("stderr"), HasSubstr("a.g4: TGLLP has no mode with 100 GRFs"));
  EXPECT_EQ(Shell("spillsim alloc a.g4 -o same --json same"), 2);
  EXPECT_EQ(Shell("spillsim alloc a.g4 --debug-info same --json same"), 2);
  EXPECT_FALSE(Exists("same"));
  EXPECT_EQ(Shell("spillsim explain b.g4 --simd 16"), 0);
  EXPECT_THAT(File("stderr"), HasSubstr("only apply to a .cl file"));
  EXPECT_EQ(Shell("sed '/declare V/s/ size/\\xC2\\xA0size/' b.g4 | spillsim alloc -"), 2);
  EXPECT_THAT(File("stderr"), HasSubstr("no-break spaces"));
}

TEST_F(Cli, JsonOnStandardOutputIsAlone) {
  ASSERT_EQ(Shell("spillsim alloc a.g4 b.g4 --json - -v"), 0);
  const std::string output = File("stdout");
  const std::vector<std::string_view> lines = Split(output, "\n");
  ASSERT_EQ(lines.size(), 2U);
  const nlohmann::json first = nlohmann::json::parse(lines[0]);
  EXPECT_EQ(first["name"], "a");
  EXPECT_GT(first["scratch_bytes_per_thread"], 0);
  EXPECT_GT(first["alloc_microseconds"], 0);
  EXPECT_THAT(File("stderr"), HasSubstr("peak pressure"));
  ASSERT_EQ(Shell("spillsim alloc a.g4 -o - | spillsim stats - --json -"), 0);
  const nlohmann::json stats = nlohmann::json::parse(File("stdout"));
  EXPECT_EQ(stats["weighted_traffic_rows"], first["weighted_traffic_rows"]);
  EXPECT_EQ(stats["estimated_cycles"], first["estimated_cycles"]);
  EXPECT_GT(stats["estimated_cycles"], stats["output_instructions"]);
  EXPECT_TRUE(stats["weighted_bank_conflicts"].is_number());
}

TEST_F(Cli, JsonListsTheReservedRegisters) {
  ASSERT_EQ(Shell("spillsim alloc b.g4 --reserve 9-10 --json -"), 0);
  const nlohmann::json fits = nlohmann::json::parse(File("stdout"));
  EXPECT_THAT(fits["reserved_grfs"].get<std::vector<int>>(), ::testing::IsSupersetOf({0, 9, 10}));
  EXPECT_TRUE(fits.at("spill_header_grf").is_null());
  ASSERT_EQ(Shell("spillsim alloc a.g4 --message oword --json -"), 0);
  const nlohmann::json spills = nlohmann::json::parse(File("stdout"));
  EXPECT_THAT(spills["reserved_grfs"].get<std::vector<int>>(),
              ::testing::Contains(spills["spill_header_grf"].get<int>()));
}

TEST_F(Cli, ASecondVLogsDecisions) {
  ASSERT_EQ(Shell("spillsim alloc a.g4 -v"), 0);
  EXPECT_THAT(File("stderr"), ::testing::Not(HasSubstr("before instruction")));
  ASSERT_EQ(Shell("spillsim alloc a.g4 -vv"), 0);
  EXPECT_THAT(File("stderr"), ::testing::AllOf(HasSubstr("peak pressure"), HasSubstr("before instruction")));
}

TEST_F(Cli, SpillPrintsAKernelWithItsRanges) {
  dir().Write("c.g4", SmallKernelText("V:64 W",
                                      "lzd (16) V(0,0)<1>:d X(0,0)<0;1,0>:d\nfbl (8) W(0,0)<1>:d X(0,0)<1;1,0>:d\n"
                                      "not (16) V(0,0)<1>:d V(0,0)<1;1,0>:d\nout V\nout V(1,0)\nout W\nend"));
  ASSERT_EQ(Shell("spillsim spill c.g4 --variables V"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), ::testing::AllOf(HasSubstr("intrinsic.spill"), HasSubstr("intrinsic.fill"),
                                               HasSubstr("SP_V"), ::testing::Not(HasSubstr("SP_W"))));
  ASSERT_EQ(Shell("spillsim spill - --variables V,W --spill-offset 4096 -o out.g4 <c.g4"), 0);
  EXPECT_THAT(File("out.g4"), ::testing::AllOf(HasSubstr("SP_W"), HasSubstr("Scratch[128x32]")));
}

TEST_F(Cli, SpillRefusesWhatItCannotDo) {
  for (const auto& [flags, cause] :
       {std::pair("", "--variables is required"), std::pair("--variables V,Z", "there is no variable 'Z'"),
        std::pair("--variables R0_Copy0", "R0_Copy0"), std::pair("--variables V --spill-sizes 2", "size"),
        std::pair("--variables V --legalize", "--legalize"), std::pair("--variables V -o b.g4", "overwrite")}) {
    EXPECT_EQ(Shell(Concat("spillsim spill b.g4 ", flags)), 2) << flags;
    EXPECT_THAT(File("stderr"), HasSubstr(cause));
    EXPECT_EQ(File("stdout"), "");
  }
}

TEST_F(Cli, OneBadFileDoesNotStopTheRest) {
  EXPECT_EQ(Shell("spillsim alloc a.g4 bad.g4 b.g4 --out-dir out"), 2);
  EXPECT_THAT(File("stderr"), HasSubstr("bad.g4:7:1: unknown instruction 'frob'"));
  EXPECT_TRUE(Exists("out/a.g4") && Exists("out/b.g4") && !Exists("out/bad.g4"));
}

TEST_F(Cli, ThreadCountAndStandardInputChangeNothing) {
  ASSERT_EQ(Shell("spillsim alloc a.g4 b.g4 --out-dir one && spillsim alloc a.g4 b.g4 --out-dir two -j 2 && spillsim "
                  "alloc - -o piped.g4 <a.g4"),
            0);
  EXPECT_EQ(File("one/a.g4"), File("two/a.g4"));
  EXPECT_EQ(File("one/a.g4"), File("piped.g4"));
}

TEST_F(Cli, ExitCodesTellFailureFromBadInput) {
  EXPECT_EQ(Shell("spillsim alloc a.g4 --budget 6"), 1);
  EXPECT_EQ(Shell("spillsim alloc a.g4 --max-traffic 1"), 1);
  for (const std::string_view usage : {"", "alloc", "alloc missing.g4", "alloc b.g4 --budget x", "alloc b.g4 --grf 100",
                                       "alloc b.g4 --force-spill Q", "alloc b.g4 -o b.g4", "alloc a.g4 b.g4 -o x.g4",
                                       "alloc b.g4 --message oword", "stats b.g4", "alloc b.g4 --grf-threshold 5"}) {
    EXPECT_EQ(Shell(Concat("spillsim ", usage)), 2) << usage;
  }
  EXPECT_EQ(Shell("spillsim alloc b.g4 -o done.g4 && spillsim alloc done.g4"), 2);
  EXPECT_THAT(File("stderr"), HasSubstr("allocated already"));
}

TEST_F(Cli, FlagsStandInForTheFirstLines) {
  EXPECT_EQ(Shell("grep -v '^//.platform' b.g4 >bare.g4; spillsim alloc bare.g4 --platform dg2 --grf 256 "
                  "--options=-enablePreemption -o -"),
            0);
  EXPECT_THAT(
      File("stdout"),
      ::testing::StartsWith("//.platform DG2\n//.thread_config numGRF=256\n//.full_options \"-enablePreemption\""));
  EXPECT_EQ(Shell("spillsim target dg2 -o t.json && spillsim alloc bare.g4 --target t.json --verify"), 0)
      << File("stderr");
}

TEST_F(Cli, AFailedWriteLeavesTheOldFile) {
  EXPECT_EQ(Shell("echo old >out.g4; ulimit -f 8; spillsim alloc a.g4 -o out.g4"), 2);
  EXPECT_THAT(File("stderr"), HasSubstr("out.g4: cannot write"));
  EXPECT_EQ(File("out.g4"), "old\n");
  EXPECT_EQ(Shell("ls *.tmp"), 2);
  EXPECT_EQ(Shell("spillsim alloc b.g4 -o no/such/folder.g4"), 2);
}

TEST_F(Cli, DebugInfoListsVariablesAndInsertedCode) {
  ASSERT_EQ(Shell("spillsim alloc b.g4 --force-spill V,X --debug-info -"), 0);
  const nlohmann::json info = nlohmann::json::parse(File("stdout"));
  EXPECT_EQ(info["variables"][0]["name"], "X");
  EXPECT_EQ(info["inserted"][0]["role"], "spill");
}

TEST_F(Cli, ReduceShrinksAGeneratedFailure) {
  ASSERT_EQ(Shell("spillsim gen --seed 5 --platform dg2 --instructions 40 --shape one-block -o g.g4 && spillsim reduce "
                  "g.g4 --budget 3 -o small.g4"),
            0)
      << File("stderr");
  EXPECT_LT(4 * File("small.g4").size(), File("g.g4").size());
  EXPECT_EQ(Shell("spillsim alloc small.g4 --budget 3"), 1);
}

TEST_F(Cli, EveryCommandsHelpHasAnExample) {
  for (const std::string_view command :
       {"alloc", "verify", "explain", "sweep", "diff", "stats", "banks", "target", "gen", "reduce", "color", "graph"}) {
    ASSERT_EQ(Shell(Concat("spillsim ", command, " --help")), 0);
    EXPECT_THAT(File("stdout"), HasSubstr(Concat("Example:\n  spillsim ", command)));
  }
}

}  // namespace
}  // namespace spillway::testing
