// `spillsim problem` and `spillsim replay` as a user runs them.
#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "tests/support/shell.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

class ProblemCommands : public ShellTest {
 protected:
  ProblemCommands() {
    dir().Write("loop.json", Slurp(SourcePath("tests/fuzz/seeds/problem/loop.json")));
    dir().Write("topk.g4", Slurp(SourcePath("tests/kernels/own/own-topk-dg2-simd16.g4")));
  }

  // The exit code and the error of replaying the loop with one change.
  std::string ReplayWith(const std::string& old_text, const std::string& new_text) {
    dir().Write("changed.json", absl::StrReplaceAll(File("loop.json"), {{old_text, new_text}}));
    const int code = Shell("spillsim replay changed.json");
    return Concat(code, " ", File("stderr"));
  }
};

TEST_F(ProblemCommands, AKernelsProblemSpillsAsTheKernelDoes) {
  for (const std::string mode : {"color", "linear"}) {
    ASSERT_EQ(Shell(Concat("spillsim problem topk.g4 --budget 24 | spillsim replay - --json replay.json --mode ", mode,
                           " && spillsim alloc topk.g4 --budget 24 --json alloc.json --mode ", mode)),
              0)
        << File("stderr");
    const auto replay = nlohmann::json::parse(File("replay.json"));
    const auto alloc = nlohmann::json::parse(File("alloc.json"));
    EXPECT_EQ(replay["proved"], true);
    EXPECT_GT(replay["spill_bytes"], 0);
    EXPECT_EQ(replay["spill_bytes"], alloc["scratch_bytes_per_thread"]);
    EXPECT_EQ(replay["files"][0]["peak_pressure"], alloc["peak_pressure_grfs"]);
  }
}

TEST_F(ProblemCommands, TheMachineFlagsReachTheProblem) {
  ASSERT_EQ(Shell("spillsim problem topk.g4 --grf 256 -o p.json && spillsim replay p.json --json -"), 0)
      << File("stderr");
  EXPECT_GT(nlohmann::json::parse(File("stdout"))["files"][0]["available"], 128);
  EXPECT_EQ(Shell("spillsim problem topk.g4 --mode linear"), 2);
  EXPECT_EQ(Shell("spillsim problem topk.g4 -o topk.g4"), 2);
}

TEST_F(ProblemCommands, ReplayShowsTheAnswer) {
  ASSERT_EQ(Shell("spillsim replay loop.json --list --json answer.json"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), ::testing::ContainsRegex(
                                  "block 0\n  0: writes %0 in r[01]\n    spill 4 bytes from r[01] to memory.0: %0\n"));
  EXPECT_THAT(File("stdout"),
              ::testing::EndsWith("loop: 6 instructions for TOY, proved\n"
                                  "  edits: 1 spill, 1 fill, 0 move, 0 repeat, 0 drop_copy, 0 drop_definition\n"
                                  "  memory: 4 bytes\n  gpr: 2 used, 2 available, peak pressure 3\n"));
  const auto answer = nlohmann::json::parse(File("answer.json"));
  EXPECT_EQ(answer["places"].size(), 8);
  EXPECT_EQ(answer["edits"][1]["from"], "memory+0");
  EXPECT_EQ(answer["edits"][1]["to"], answer["places"][7]);
  EXPECT_EQ(answer["edits"][1]["parts"][0]["size"], 4);
}

TEST_F(ProblemCommands, ReplayTellsBadInputFromASmallMachine) {
  EXPECT_THAT(ReplayWith("[[2, 3]]", "[[1, 3]]"), ::testing::StartsWith("1 changed.json: "));
  EXPECT_THAT(ReplayWith("\"variable\": 2", "\"variable\": 9"),
              ::testing::StartsWith("2 changed.json: instruction 2: "));
  EXPECT_THAT(ReplayWith("\"effect\"", "\"affect\""),
              ::testing::StartsWith("2 changed.json: unknown key 'operands[0]"));
  EXPECT_EQ(Shell("spillsim replay topk.g4"), 2);
  EXPECT_EQ(Shell("spillsim replay missing.json"), 2);
  EXPECT_EQ(Shell("spillsim replay loop.json --json loop.json"), 2);
  EXPECT_EQ(Shell("spillsim replay loop.json --list --json -"), 2);
}

}  // namespace
}  // namespace spillway::testing
