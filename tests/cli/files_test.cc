// What spillsim does to the files around it.
#include <csignal>

#include "tests/support/kernels.h"
#include "tests/support/shell.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class CliFiles : public ShellTest {
 protected:
  CliFiles() { dir().Write("k.g4", SmallKernelText("V", "not (8) V(0,0)<1>:d X(0,0)<1;1,0>:d\nout V\nend")); }
};

TEST_F(CliFiles, NoOutputOverwritesAnInput) {
  ASSERT_EQ(
      Shell("spillsim target dg2 -o t.json && spillsim alloc k.g4 -o done.g4 && spillsim graph k.g4 -o g.col && "
            "ln -s t.json soft && ln t.json hard && mkdir d && cp t.json d/k.g4 && cat t.json *.g4 g.col >before"),
      0);
  for (const std::string_view line : {"alloc k.g4 --target t.json --json t.json",
                                      "alloc k.g4 --target t.json --debug-info ./t.json",
                                      "alloc k.g4 --target t.json -o soft",
                                      "alloc k.g4 --target hard --json t.json",
                                      "alloc k.g4 --target d/k.g4 --out-dir d",
                                      "alloc k.g4 --out-dir .",
                                      "alloc - -o k.g4 <k.g4",
                                      "alloc k.g4 --json /dev/stdout >>k.g4",
                                      "stats done.g4 --json done.g4",
                                      "stats done.g4 --input k.g4 --json k.g4",
                                      "stats done.g4 --target t.json --json t.json",
                                      "explain k.g4 --target t.json --json t.json",
                                      "explain k.g4 --target t.json --html t.json",
                                      "sweep k.g4 --target t.json --json t.json",
                                      "diff k.g4 k.g4 --target t.json --json t.json",
                                      "graph k.g4 --target t.json -o t.json",
                                      "color g.col --json g.col",
                                      "target t.json -o t.json",
                                      "reduce k.g4 --budget 2 -o k.g4",
                                      "reduce k.g4 --budget 2 --target t.json -o t.json",
                                      "gen --edit k.g4 -o k.g4"}) {
    EXPECT_EQ(Shell(Concat("spillsim ", line)), 2) << line;
    EXPECT_THAT(File("stderr"), HasSubstr("would overwrite this input")) << line;
  }
  EXPECT_EQ(Shell("cat t.json *.g4 g.col | cmp - before"), 0);
}

TEST_F(CliFiles, TwoOutputsShareNoFileUnderAnyName) {
  EXPECT_EQ(Shell("spillsim alloc k.g4 -o new --json ./new"), 2);
  EXPECT_THAT(File("stderr"), HasSubstr("would both be written"));
  EXPECT_EQ(Shell("spillsim alloc k.g4 -o /dev/null --json /dev/null"), 0);
}

TEST_F(CliFiles, AnOutputKeepsItsModeAndItsLinks) {
  EXPECT_EQ(Shell("umask 022 && touch old && chmod 664 old && spillsim alloc k.g4 -o old >log && stat -c %a old"), 0);
  EXPECT_EQ(File("stdout"), "664\n");
  ASSERT_EQ(Shell("mkdir d && ln -s new d/link && ln -s round round"), 0);
  EXPECT_EQ(Shell("spillsim alloc k.g4 -o d/link --json d/new"), 2);
  EXPECT_EQ(Shell("spillsim alloc k.g4 -o d/link && test -L d/link && cmp old d/new"), 0);
  EXPECT_EQ(Shell("spillsim alloc k.g4 -o round"), 2);
}

TEST_F(CliFiles, AnOpenDescriptorKeepsWhatItHolds) {
  ASSERT_EQ(Shell("ln -s /dev/stdout link"), 0);
  for (const std::string_view output : {"/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/7 7>>log",
                                        "/proc/self/fd/1 >>log", "link >>log", "/dev/stdout | cat >>log"}) {
    ASSERT_EQ(Shell(Concat("echo old >log; spillsim alloc k.g4 --json ", output)), 0) << output;
    EXPECT_THAT(File("log"), ::testing::MatchesRegex("old\n\\{[^\n]*\\}\n")) << output;
  }
  ASSERT_EQ(Shell("{ echo old; spillsim alloc k.g4 -o /dev/stdout; echo new; } >log"), 0);
  EXPECT_THAT(File("log"), ::testing::AllOf(StartsWith("old\n//.platform"), ::testing::EndsWith("\nnew\n")));
  EXPECT_EQ(Shell("spillsim alloc k.g4 --json /dev/fd/9 9>&-"), 2);
}

TEST_F(CliFiles, ANamedPipeIsWrittenToAndStays) {
  ASSERT_EQ(Shell("mkfifo pipe; cat pipe >log & spillsim alloc k.g4 --json pipe; wait; test -p pipe"), 0);
  EXPECT_THAT(File("log"), StartsWith("{\"name\":\"k\""));
}

// The stand-in for ocloc leaves files about, interrupts spillsim, and would then run for ten minutes.
TEST_F(CliFiles, AnInterruptStopsTheCompilerAndRemovesItsFolder) {
  dir().Write("k.cl", "kernel void k() {}\n");
  dir().Write("ocloc",
              "#!/bin/sh\ntouch dump \"$TMPDIR/own\"\necho $$ >\"$HERE/pid\"\nkill -$SIGNAL $PPID\nexec sleep 600\n");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    EXPECT_EQ(Shell(Concat("chmod +x ocloc; mkdir -p tmp; SIGNAL=", signal,
                           " HERE=$PWD TMPDIR=$PWD/tmp PATH=$PWD:$PATH env --default-signal spillsim explain k.cl "
                           "--platform dg2; exit $?")),
              128 + signal);
    EXPECT_TRUE(std::filesystem::is_empty(dir().path() / "tmp"));
    EXPECT_NE(Shell("kill -0 $(cat pid)"), 0);
  }
}

TEST_F(CliFiles, GenRepeatsAnEditAndCountsOutcomes) {
  ASSERT_EQ(Shell("spillsim gen --edit k.g4 --seed 3 -o one.g4 && spillsim gen --seed 3 --edit k.g4 >two.g4"), 0);
  EXPECT_EQ(File("one.g4"), File("two.g4"));
  ASSERT_EQ(Shell("spillsim gen --check 5 --edit k.g4"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), ::testing::ContainsRegex("of 5 kernels verified; .* rightly refused; 0 failed"));
  EXPECT_EQ(Shell("spillsim gen --edit k.g4 --platform pvc"), 2);
}

TEST_F(CliFiles, ReservedGrfsStayUnused) {
  ASSERT_EQ(Shell("spillsim alloc k.g4 --reserve 1,4-99 --verify -o -"), 0) << File("stderr");
  EXPECT_THAT(File("stdout"), ::testing::Not(::testing::ContainsRegex(" r([14-9]|[1-9][0-9])[.: ]")));
  EXPECT_EQ(Shell("spillsim alloc k.g4 --reserve 9-4"), 2);
}

}  // namespace
}  // namespace spillway::testing
