// What today's vISA has, and the attributes that change what is legal.
#include "tests/support/kernels.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::Must;

absl::StatusOr<Kernel> Recent(std::string_view body, const std::string& platform, std::string_view head = "") {
  return ReadVisa(
      Concat(R"(.version 4.1
.kernel "k"
.decl A v_type=G type=ud num_elts=128 align=wordx32
.decl B v_type=G type=ud num_elts=128 align=wordx32
.decl C v_type=G type=ud num_elts=128 align=wordx32
.decl S v_type=G type=ub num_elts=64 align=wordx32
.decl Q v_type=G type=uq num_elts=32 align=wordx32
.decl T6 v_type=T num_elts=1
.decl P1 v_type=P num_elts=16
.input Q offset=128 size=256
)",
             head, "\n.function \"main\"\nmain:\n", body, "\nlsc_store.ugm (M1, 16) flat[Q]:a64 A:d32\nret (M1, 1)\n"),
      {.path = "k.visaasm", .platform = platform});
}

TEST(RecentVisa, ANameInBracesHidesTheOneOutside) {
  constexpr const char* kInner = "{\n.decl A v_type=G type=d num_elts=16\nmov (M1, 16) A(0,0)<1> 0x7:d\n}\n";
  const std::string text = PrintKernel(Must(Recent(Concat(kInner, kInner, "mov (M1, 16) A(0,0)<1> 0x9:d"), "bmg")));
  EXPECT_THAT(text, ::testing::ContainsRegex("A_at_[0-9]+.0,0.<1>:d +0x7"));
  EXPECT_THAT(text, ::testing::ContainsRegex(" A.0,0.<1>:[a-z]+ +0x9"));
  EXPECT_THAT(ErrorOf(ReadKernel(text, {})), "");
  EXPECT_THAT(ErrorOf(Recent("{", "bmg")), HasSubstr("has no }"));
  EXPECT_THAT(ErrorOf(Recent("}", "bmg")), HasSubstr("has no {"));
}

TEST(RecentVisa, IsLoweredAllocatedAndVerified) {
  struct Case {
    std::string platform, visa, lowered;
  };
  const std::vector<Case> cases = {
      {"cri", "tanh (M1, 16) A(0,0)<1> B(0,0)<1;1,0>", "math.tanh (16)"},
      {"cri", "sigm (M1, 16) A(0,0)<1> B(0,0)<1;1,0>", "math.sigm (16)"},
      {"cri", "lfsr.b16v2 (M1, 16) A(0,0)<1> B(0,0)<1;1,0> C(0,0)<1;1,0>", "lfsr.b16v2 (16)"},
      {"cri", "dnscl.hftoe2m1.mode2.rne (M1, 16) A.0 B.0 B.64 %null.0", "B(0,0)<1;1,0>:ud  B(1,0)<1;1,0>:ud"},
      {"cri", "shfl_idx4 (M1, 16) A.0 B(0,0)<1;1,0> S(0,0)<1;1,0>", "intrinsic.shfl_idx4 (16)"},
      {"cri", "bdpas.e2m1.e2m1.8.8 (M1, 16) A.0 A.0 B.0 C.0 S(0,0)<1;1,0> %null(0,0)<1;1,0>", "bdpas.8x8 (16)"},
      {"cri", "mov (M1, 32) Q(0,0)<1> A(0,0)<1;1,0>", "mov (32)"},
      {"cri", "raw_sendg.0xF (M1, 16) A.0/64 Q.0/128 %null.0/0 Q(0,0)<0;1,0> %null(0,0)<0;1,0> 0x100000009000",
       "s0.0:uq 0x100000009000"},
      {"cri", "lsc_load.ugm (M1, 16) A:d32x2 flat[Q]:a64", "null 0x9080"},
      {"cri", "lsc_load.ugm (M1, 16) A:d32 surf(Q(0,0)<0;1,0>,0x2)[B]:a32", "s0.0:uq"},
      {"cri", "lsc_extended_cache_ctrl.ugm.reset.64B (M1, 16) flat[Q]:a64", "dstLen=0, src0Len=2"},
      {"cri", "mov (M1_NM, 1) Q(0,0)<1> %scratchloc(0,0)<0;1,0>", "s0.7"},
      {"cri", "ifcall (M1, 16) Q(0,0)<0;1,0> 0 0", "Q(0,0)<0;1,0>:uq"},
      {"bmg", "lsc_load_block2d.ugm (M1, 1) A:d32.16x8nn flat[Q,0x3FF,0x3FF,0x3FF,B+16,C]", "B(0,0)<0;1,0>:ud  0x10:d"},
      {"bmg", "lsc_load_block2d.tgm A:64x2 bti(0x4)[B,C]", "dstLen=2"},
      {"bmg", "lsc_read_state_info.tgm A bti(0x4)[B]", "sends.tgm"},
      {"bmg", "lsc_atomic_bfadd.ugm (M1, 16) A:d16u32 flat[Q]:a64 B %null", "src1Len=1"},
      {"bmg", "lsc_apndctr_atomic_add.ugm (M1, 16) A:d32 bti(0xA0) B:d32", "dstLen=1, src0Len=1"},
      {"bmg", "load_l.R (M1, 16) 0x0:uw T6 A.0 B.0 C.0", "sends.smpl"},
      {"bmg", "gather.4 (M1, 16) T6 0x0:ud B.0 A.0", "sends.dc0"},
      {"bmg", "mov (M1_NM, 1) A(0,0)<1> %thread_x(0,0)<0;1,0>", "0xfff:uw"},
      {"bmg", "dpas.s4.s8.8.8 (M1, 16) A.0 A.0 B.256 C(0,0)", "s4.s8"},
      {"bmg", "fence_sw", "intrinsic.mem_fence"},
      {"bmg", "breakpoint", "intrinsic.breakpoint"},
      {"bmg", "yield", "{Switch}"}};
  for (const Case& each : cases) {
    SCOPED_TRACE(each.visa);
    const absl::StatusOr<Kernel> kernel = Recent(each.visa, each.platform);
    EXPECT_OK(kernel);
    if (!kernel.ok()) continue;
    EXPECT_THAT(PrintKernel(*kernel), HasSubstr(each.lowered));
    testing::AllocateVerified(*kernel, {.force_spill_all = true});
  }
}

TEST(RecentVisa, SaysWhatIsMissing) {
  EXPECT_THAT(ErrorOf(Recent("plane (M1, 16) A(0,0)<1> B(0,0)<0;1,0> C(0,0)<1;1,0>", "bmg")),
              HasSubstr("'plane' is graphics-only"));
  EXPECT_THAT(ErrorOf(Recent("mov (M1, 1) A(0,0)<1> %color(0,0)<0;1,0>", "bmg")),
              HasSubstr("'%color' is graphics-only"));
  EXPECT_THAT(ErrorOf(Recent("raw_sendg.0xF (M1, 1) A.0/64 Q.0/8 V0.0/0 V0 V0 0x0", "bmg")),
              HasSubstr("an Xe3P platform"));
}

TEST(RecentVisa, HasTheOptionsOfTheDriver) {
  EXPECT_EQ(Must(Recent("", "lnl")).options_text, "-enablePreemptionR0Only");
  EXPECT_TRUE(Must(Recent("", "ptl")).options.withholds_r1);
  EXPECT_TRUE(Must(Recent("", "nvl")).options.efficient_64b);
}

TEST(RecentVisa, ObeysOrRefusesItsAttributes) {
  EXPECT_EQ(Must(Recent("", "bmg", ".kernel_attr NumGRF=256")).grf_count, 256);
  EXPECT_THAT(ErrorOf(Recent("", "bmg", ".kernel_attr NumGRF=192")), HasSubstr("192"));
  EXPECT_TRUE(Must(Recent("", "bmg", ".kernel_attr SepSpillPvtSS")).attributes.separate_spill_surface);
  EXPECT_THAT(ErrorOf(Recent("", "bmg", ".kernel_attr Callable")), HasSubstr("composite kernel"));
  const Kernel kept = Must(Recent("", "bmg", ".decl K v_type=G type=d num_elts=1 attrs={DoNotSpill}"));
  EXPECT_TRUE(kept.variables[kept.FindVariable("K").value()].no_spill);
}

TEST(RecentVisa, InCmAGotoMayBeNarrowerThanTheKernel) {
  const Kernel kernel = Must(Recent(R"(
      cmp.lt (M1, 8) P1 A(0,0)<1;1,0> 0x4:ud
      (P1) goto (M1, 8) done
      add (M1, 8) A(0,0)<1> A(0,0)<1;1,0> 0x1:ud
      done:
      mov (M1, 32) B(0,0)<1> A(0,0)<1;1,0>)",
                                    "bmg", ".kernel_attr Target=\"cm\""));
  EXPECT_TRUE(kernel.attributes.cm);
  EXPECT_THAT(PrintKernel(kernel), HasSubstr("goto.fwd (32)"));
  testing::AllocateVerified(kernel, {.force_spill_all = true});
}

}  // namespace
}  // namespace spillway::visa
