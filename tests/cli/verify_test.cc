// `spillsim verify` as a user runs it.
#include <map>

#include "tests/support/kernels.h"
#include "tests/support/shell.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

class VerifyCommandLine : public ShellTest {
 protected:
  VerifyCommandLine() { dir().Write("in.g4", SmallKernelText("V", "not (8) V(0,0)<1>:d X(0,0)<1;1,0>:d\nout V\nend")); }

  // The exit code, and all that the line prints.
  std::string Outcome(std::string_view line) {
    const int code = Shell(line);
    return Concat(code, " ", File("stderr"), File("stdout"));
  }

  static auto Is(const std::string& start, const std::string& part = "") {
    return ::testing::AllOf(::testing::StartsWith(start), ::testing::HasSubstr(part));
  }
};

TEST_F(VerifyCommandLine, CallsEachFaultyPairWrong) {
  const std::map<std::string, std::string> causes = {
      {"addr_disp", "differs from the input's"},
      {"align2grf", "does not align W to 64 bytes"},
      {"align_small_noorigin", "does not align W to 16 bytes"},
      {"cond", "differs from the input's"},
      {"dpas_precision", "bf.bf"},
      {"eot_low_extra_block", "last 16 GRFs"},
      {"grf_mode", "it is for 256 GRFs"},
      {"hword_exdesc_bits", "extended descriptor"},
      {"hword_exdesc_reg", "extended descriptor"},
      {"ins_cr0", "writes a special register"},
      {"move_bad_region", "a region that the machine does not have"},
      {"move_q_on_dg2", "the type :uq"},
      {"r0copy_on_r1", "r1, which is withheld"},
      {"r1_preempt_optline", "-enablePreemption"},
  };
  const std::filesystem::path folder = SourcePath("tests/kernels/cases/verify");
  EXPECT_EQ(FilesIn(folder, ".g4").size(), 2 * causes.size());
  for (const auto& [name, cause] : causes) {
    const std::string stem = (folder / name).string();
    EXPECT_THAT(Outcome(Concat("spillsim verify '", stem, ".in.g4' '", stem, ".out.g4'")), Is("1 wrong: ", cause));
  }
}

TEST_F(VerifyCommandLine, TakesTheMachineFlagsThatAllocWasGiven) {
  for (const std::string flag : {"--grf 256", "--platform tgllp", "--options=-enablePreemption"}) {
    ASSERT_THAT(Outcome(Concat("spillsim alloc in.g4 -o out.g4 ", flag)), Is("0"));
    EXPECT_THAT(Outcome(Concat("spillsim verify in.g4 out.g4 ", flag)), Is("0 proved"));
    EXPECT_THAT(Outcome("spillsim verify in.g4 out.g4"), Is("1 wrong: ", "pass " + flag.substr(0, 5)));
  }
}

TEST_F(VerifyCommandLine, HoldsAnOutputWithNoFirstLinesToTheInputs) {
  ASSERT_THAT(Outcome("spillsim alloc in.g4 -o out.g4 && tail -n +4 out.g4 >bare.g4"), Is("0"));
  EXPECT_THAT(Outcome("spillsim verify in.g4 bare.g4"), Is("0 proved"));
  EXPECT_THAT(Outcome("spillsim verify in.g4 bare.g4 --options=-enablePreemption"), Is("1 wrong: ", "withheld"));
  EXPECT_THAT(Outcome("sed 's/simdSize = 8/simdSize = 16/' out.g4 | spillsim verify in.g4 -"),
              Is("1 wrong: ", "SIMD16"));
}

TEST_F(VerifyCommandLine, SaysSoWhenOnlyTheOutputNamesAPlatform) {
  ASSERT_THAT(Outcome("tail -n +2 in.g4 >bare.g4 && spillsim alloc bare.g4 --platform dg2 --grf 256 -o out.g4"),
              Is("0"));
  EXPECT_THAT(Outcome("spillsim verify bare.g4 out.g4"), Is("0 bare.g4: note: ", "\nproved"));
  EXPECT_THAT(Outcome("spillsim verify bare.g4 out.g4 --platform dg2"), Is("1 wrong: ", "256 GRFs"));
}

}  // namespace
}  // namespace spillway::testing
