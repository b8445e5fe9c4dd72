// What a dump leaves out, or has with a slip, gives a right result or an error.
#include "tests/support/shell.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string CaseText(std::string_view name) { return Slurp(SourcePath(Concat("tests/kernels/cases/allocate/", name))); }

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

class Defaults : public ShellTest {
 protected:
  // The exit code, then all that the line prints.
  std::string Run(std::string_view line) {
    const int code = Shell(line);
    return Concat(code, " ", File("stderr"), File("stdout"));
  }
  std::string Allocate(std::string_view text, std::string_view flags = "") {
    dir().Write("in.g4", text);
    return Run(Concat("spillsim alloc in.g4 --verify -o out.g4 ", flags));
  }
  std::string Verify(std::string_view output, std::string_view flags = "") {
    dir().Write("changed.g4", output);
    return Run(Concat("spillsim verify in.g4 changed.g4 ", flags));
  }
  std::string AllocateWithHeader(std::string_view line) {
    return Allocate(Replaced(CaseText("header_a.g4"), "//.private_bytes 4,096", line), "--force-spill A");
  }

  static auto Exits(int code, const std::string& part = "") {
    return ::testing::AllOf(::testing::StartsWith(Concat(code, " ")), HasSubstr(part));
  }
};

TEST_F(Defaults, ScratchOfNoStatedSizeTakesNoSpills) {
  const std::string text = CaseText("private_scratch.g4");
  EXPECT_THAT(Allocate(text), Exits(0));
  EXPECT_THAT(Allocate(text, "--force-spill A"), Exits(2, "SpillMemOffset"));
  EXPECT_THAT(Run("spillsim spill in.g4 --variables A"), Exits(2, "SpillMemOffset"));
  EXPECT_THAT(Allocate(text, "--force-spill A --spill-offset 64"), Exits(0));
  EXPECT_THAT(Verify(File("out.g4")), Exits(0, "proved"));

  ASSERT_THAT(Allocate("//.private_bytes 0\n" + text, "--force-spill A"), Exits(0));
  dir().Write("in.g4", text);
  EXPECT_THAT(Verify(File("out.g4")), Exits(1, "scratch of no stated size"));
}

TEST_F(Defaults, ScratchIsFoundHoweverItIsReached) {
  const std::string text = CaseText("private_scratch.g4");
  const std::string_view base = "(W) and (1) P(0,0)<1>:d R0_Copy0(0,5)<0;1,0>:d 0xfc00:w";
  for (const std::string_view way :
       {"(W) and (1) P(0,0)<1>:d r0.5<0;1,0>:d 0xfc00:w", "(W) mov (1) P(0,0)<1>:d R0_Copy0(0,11)<0;1,0>:uw",
        "(W) mov (1) P(0,0)<1>:ud R0_Copy0(0,5)<0;1,0>:ud",
        "(W) mov (8) B(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud\n(W) shr (1) P(0,0)<1>:d B(0,5)<0;1,0>:d 4:w",
        "(W) mov (8) P(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud\n(W) send.dc0 (8) B(0,0)<1>:ud P(0,0) 0x21c0000:ud"})
    EXPECT_THAT(Allocate(Replaced(text, base, way), "--force-spill A"), Exits(2, "uses scratch itself")) << way;
  EXPECT_THAT(Allocate(Replaced(text, "0xfc00:w", "0x3ff:w"), "--force-spill A"), Exits(0));
  // IGC copies all of r0 a byte at a time, to get at the number of the sub-group.
  const std::string_view harmless =
      "(W) mov (1) B(0,8)<1>:b R0_Copy0(0,8)<0;1,0>:b\n(W) mov (1) B(0,21)<1>:b R0_Copy0(0,21)<0;1,0>:b\n"
      "(W) mov (1) P(0,0)<1>:d B(0,8)<0;1,0>:ub";
  EXPECT_THAT(Allocate(Replaced(text, base, harmless), "--force-spill A"), Exits(0));
}

TEST_F(Defaults, AHeaderLineWithASlipIsObeyed) {
  EXPECT_THAT(Allocate(CaseText("header_c.g4"), "--force-spill A"), Exits(0));
  EXPECT_THAT(File("out.g4"), HasSubstr("//.private_bytes 4096"));
  for (const std::string_view line :
       {"//.private-bytes 4096", "//.Private_Bytes: 4096", "//private_bytes=4096", "//. private bytes 4096",
        "///.privat_bytes 4096", "//.private_bytes 4096 bytes", "//.kernel_attr spillmemoffset=4096",
        "//.kernel_attr SpillMemOffset=4096\n//.private_bytes 64", "//.full_options '-spilloffset 4096'"}) {
    EXPECT_THAT(AllocateWithHeader(line), Exits(0)) << line;
    EXPECT_THAT(File("out.g4"), HasSubstr("//.private_bytes 4096")) << line;
  }
  for (const std::string_view line : {"//.kernel_attr target=\"cm\"", "// .kernel_attrs Target:cm"}) {
    EXPECT_THAT(AllocateWithHeader(line), Exits(0)) << line;
    EXPECT_THAT(File("out.g4"), HasSubstr("Target=\"cm\"")) << line;
  }
}

TEST_F(Defaults, AnOptionWithASlipIsObeyed) {
  for (const std::string_view options : {"'-enablePreemption'", "“-enablePreemption”", "\"–enablePreemption\"",
                                         "--enablepreemption", "\"-noMaskWA,-enablePreemption\" // as the driver has"})
    EXPECT_TRUE(Parse(Replaced(CaseText("header_b.g4"), "'-enablePreemption'", options)).options.preemption) << options;
}

TEST_F(Defaults, AHeaderLineThatCannotBeObeyedIsAnError) {
  for (const std::string_view line :
       {"//.private_bytes 4,096", "//.private_bytes 4K", "// .private_bytes 4 KB", "//.private_bytes 4 096",
        "//.full_options \"-enablePremption\"", "//.full_options \"-fusedCallWA=1\"", "//.platform PVC",
        "//.full_options \"-noMaskWA-enablePreemption\"", "//.thread_config numGRF=128 //.private_bytes 64"})
    EXPECT_THAT(AllocateWithHeader(line), Exits(2)) << line;
}

TEST_F(Defaults, ProseIsNoHeaderLine) {
  for (const std::string_view line :
       {"// platform PVC has wider GRFs", "// .private_bytes is not needed here", "// private memory size 64"}) {
    EXPECT_THAT(AllocateWithHeader(line), Exits(0)) << line;
    EXPECT_THAT(File("out.g4"), Not(HasSubstr("private_bytes"))) << line;
  }
}

// An allocation for sizes of 0 uses the area for temporaries, and is no allocation of the function with no sizes.
TEST_F(Defaults, WhatMayBePassedOnIsKept) {
  const std::string forwards = CaseText("forward_arg.g4");
  const std::string_view call = "    pseudo_fcall (8) g\nback:\n";
  const std::string leaf = Replaced(forwards, call, "");
  const std::string returns_result = Replaced(leaf, "L_f0_f_0:\n", call);
  for (const std::string& text : {forwards, leaf, returns_result}) {
    const std::string stated = Replaced(text, ".kernel f\n", ".kernel f\n//.kernel_attr ArgSize=0 RetValSize=0\n");
    ASSERT_THAT(Allocate(stated, "--budget 60"), Exits(0));
    const std::string careless = File("out.g4");
    EXPECT_THAT(Allocate(text, "--budget 60"), Exits(0));
    EXPECT_THAT(Verify(careless), Exits(1, "overwrote it"));
  }
}

TEST_F(Defaults, ACallStatesItsSizes) {
  const std::string text = CaseText("forward_arg.g4");
  ASSERT_THAT(Allocate(Replaced(text, "(8) g", "(8) g // ArgSize=0"), "--budget 60"), Exits(0));
  const std::string careless = File("out.g4");
  ASSERT_THAT(Allocate(Replaced(text, "(8) g", "(8) g // ArgSize=32"), "--budget 60"), Exits(0));
  EXPECT_THAT(Verify(careless), Exits(1, "overwrote it"));
}

TEST_F(Defaults, AResultThatIsNotProvedFails) {
  ASSERT_THAT(Allocate(CaseText("private_scratch.g4")), Exits(0));
  const std::string split = Replaced(File("out.g4"), "    lzd", "more:\n    lzd");
  EXPECT_THAT(Verify(split), Exits(1, "not proved"));
  EXPECT_THAT(Verify(split, "--allow-unproved"), Exits(0, "not proved"));
}

TEST_F(Defaults, ASpillAfterItsCallIsWrong) {
  dir().Write("in.g4", Slurp(SourcePath("tests/kernels/current/own-subcalls-cri-simd32.g4")));
  EXPECT_THAT(Verify(CaseText("not_proved.out.g4")), Exits(1, "wrong: "));
}

TEST_F(Defaults, AFrameDescriptorThatNothingReadsIsChecked) {
  ASSERT_THAT(Allocate("//.platform DG2\n.kernel f\npseudo_fret (8)\n"), Exits(0));
  const std::string output = File("out.g4");
  EXPECT_THAT(Verify(output), Exits(0, "proved"));
  EXPECT_THAT(Verify(Replaced(output, "r126 r127", "r126 r125")), Exits(1, "writes the frame descriptor"));
  EXPECT_THAT(Verify(Replaced(output, "r127.2<0;1,0>:ud  0x0:ud", "r127.2<0;1,0>:ud  0x20:ud")),
              Exits(1, "not at its start"));
}

TEST_F(Defaults, ARealFunctionWithAWrongDescriptorIsWrong) {
  REQUIRE_SHARED();
  dir().Write("in.g4", Slurp(SharedPath("corpus/kernels/clblast-xgemmdirectnt_stack-tgllp-simd16_f0.g4")));
  EXPECT_THAT(Verify(Slurp(SharedPath("cases/allocate/frame-descriptor.out.g4"))),
              Exits(1, "writes the frame descriptor"));
}

TEST_F(Defaults, AnOperandThatEndsAboveR255NeedsSendgx) {
  dir().Write("in.g4", CaseText("straddle.g4"));
  const std::string listing = Run("spillsim alloc in.g4 --reserve 3-251,260-509 --emit asm -o -");
  EXPECT_THAT(listing, Exits(0, "r252:8"));
  EXPECT_THAT(listing, Not(HasSubstr("sendg.ugm")));
}

}  // namespace
}  // namespace spillway::testing
