// Lowering and printing, on small kernels that are already allocated.
#include "visa/asm/assembly.h"

#include "tests/asm/listing.h"
#include "tests/support/fixtures.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using testing::Must;
using ::testing::Not;

constexpr std::string_view kEnd = "\n(W) send.gtwy (1) null:ud r127 0x2000010:ud {EOT}\n";

Kernel Allocated(std::string_view platform, std::string_view code) {
  return testing::Parse(Concat(".kernel k\n// simdSize = 16\n", code, kEnd), platform);
}

absl::StatusOr<Assembly> Assemble(const Kernel& kernel, const AssemblyOptions& options = {}) {
  const absl::StatusOr<Kernel> lowered = LowerForAssembly(kernel);
  return lowered.ok() ? PrintAssembly(*lowered, options) : lowered.status();
}

// The instructions before those that end the thread.
std::vector<std::string> Code(const Kernel& kernel, const AssemblyOptions& options = {}) {
  std::vector<std::string> lines;
  for (const testing::ListedInstruction& inst : testing::InstructionsIn(Must(Assemble(kernel, options)).text)) {
    if (!Contains(inst.comment, "inserted: hardware")) lines.push_back(inst.code);
  }
  lines.pop_back();
  return lines;
}

TEST(Assembly, SpellsInstructionsForEachGeneration) {
  struct Case {
    std::string_view platform, dump, assembly;
  };
  const std::vector<Case> cases = {
      {"TGLLP", "sends.dc1 (16) null:w r58 r16 0x10c:ud 0x4025c02:ud",
       "send.dc1 (16|M0) null r58 r16 0x100 0x04025C02"},
      {"DG2", "sends.dc1 (16) null:w r58 r16 0x10c:ud 0x4025c02:ud", "send.dc1 (16|M0) null r58 r16:4 0x0 0x04025C02"},
      {"DG2", "mach (8) r2.0<1>:d r4.0<1;1,0>:d 0x3:d", "mach (8|M0) r2.0<1>:d r4.0<1;1,0>:d 0x3:d"},
      {"PVC", "mach (8) r2.0<1>:d r4.0<1;1,0>:d 0x3:d", "macl (8|M0) r2.0<1>:d r4.0<1;1,0>:d 0x3:d"},
      {"PVC", "mach (8) r2.0<1>:d r4.0<1;1,0>:d 0x3:d {AccWrEn}", "mach (8|M0) r2.0<1>:d r4.0<1;1,0>:d 0x3:d"},
      {"DG2", "(!f1.1) and (8|M8) r2.0<1>:d -r4.0<1;1,0>:d -2:b", "(~f1.1) and (8|M8) r2.0<1>:d ~r4.0<1;1,0>:d -2:w"},
      {"DG2", "mad (8) r2.0<1>:f r4.0<0;0>:f r6.0<2;0>:f r8.0<1;0>:f",
       "mad (8|M0) r2.0<1>:f r4.0<0;0>:f r6.0<4;2>:f r8.0<1>:f"},
      {"PVC", "math.rsqrtm (8) (ov)f0.0 r2.0.acc2:df r5.0<1>.noacc:df null:df",
       "math.rsqtm (8|M0) (eo)f0.0 r2.mme0:df r5.nomme:df"},
      {"PVC", "dpas.8x4 (16) r8.0<1>:d null:d r16.0<1;0>:d r30.8<1;0>:d // ; u8.s4",
       "dpas.8x4 (16|M0) r8:d null:d r16:ub r30.64:s4"},
      {"XE2",
       "(W) sends.ugm (1) null:ud r5 r10 a0.2<0;1,0>:ud 0x4200d504:ud // ; ss[..][A-0xFEC0]; dstLen=0, src0Len=1, "
       "src1Len=1; spill to offset[5*64]",
       "(W) send.ugm (1|M0) null r5 r10:1 0x80A00000:a0.2 0x4200D504"},
      {"XE2",
       "sends.ugm (16) r8:d r5 null a0.2<0;1,0>:ud 0x42100500:ud // ; ss[..][A+0x14]; dstLen=1, src0Len=1, src1Len=0",
       "send.ugm (16|M0) r8 r5 null:0 0x00084000:a0.2 0x42100500"},
      {"DG2", "//.declare V (40) rf=r size=64 type=f align=16 words (r10.0)\n(W) mov (1) a0.0<1>:uw &V(r10.0:f)+8",
       "(W) mov (1|M0) a0.0<1>:uw 0x148:uw"},
      {"TGLLP", "sends.dc1 (16) null:w r58 r16 0x0:ud 0x4025c02:ud // dstLen=0, src0Len=2, src1Len=4",
       "send.dc1 (16|M0) null r58 r16 0x100 0x04025C02"},
      {"DG2", "//.declare V (40) rf=r size=64 (r10.0)\nadd (8) a0.0<1>:uw &V(r10.0:ud)+8 r2.0<1;1,0>:uw",
       "add (8|M0) a0.0<1>:uw r2.0<1;1,0>:uw 0x148:uw"},
      {"DG2", "//.declare V (40) rf=r size=64 (r10.0)\n(W) add (1) a0.0<1>:uw &V(r10.0:ud)+8 -4:w",
       "(W) mov (1|M0) a0.0<1>:uw 0x144:uw"},
      {"DG2", "jmpi (1) next\nnext:", "(W) jmpi B1_next"},
      {"PVC", "fcvt (16) r2.0<1>:ub r4.0<1;1,0>:hf", "mov (16|M0) r2.0<1>:bf8 r4.0<1;1,0>:hf"},
      {"XE3", "fcvt (16) r2.0<1>:hf r4.0<1;1,0>:b", "mov (16|M0) r2.0<1>:hf r4.0<1;1,0>:hf8"},
      {"PVC", "fcvt (16) r2.0<1>:ud r4.0<1;1,0>:f", "mov (16|M0) r2.0<1>:tf32 r4.0<1;1,0>:f"},
      {"PVC", "(W) wait 0x3:ud", "(W) sync.bar 0x3"},
      {"DG2", "(W) wait 0x0:ud", "(W) sync.bar null"},
  };
  for (const Case& each : cases) EXPECT_THAT(Code(Allocated(each.platform, each.dump)), ElementsAre(each.assembly));
}

TEST(Assembly, GivesAnExtendedDescriptorInARegisterItsFormat) {
  const auto tail = [](std::string_view platform, std::string_view unit, std::string_view descriptor) {
    const std::string code = Code(Allocated(platform, Concat("sends.", unit, " (8) null r2 r4 a0.2<0;1,0>:ud ",
                                                             descriptor, ":ud // dstLen=0, src0Len=1, src1Len=1")))[0];
    return code.substr(code.find("r4"));
  };
  EXPECT_EQ(tail("TGLLP", "dc1", "0x2026efc"), "r4 a0.2 0x02026EFC");
  for (const std::string_view platform : {"DG2", "PVC", "XE2"}) {
    EXPECT_EQ(tail(platform, "smpl", "0x20000fc"), "r4:1 a0.2 0x020000FC {ExBSO}");
    EXPECT_EQ(tail(platform, "tgm", "0x22000506"), "r4:1 a0.2 0x22000506 {ExBSO}");
    EXPECT_EQ(tail(platform, "tgm", "0x62000506"), "r4 a0.2 0x62000506");
  }
  EXPECT_EQ(tail("PVC", "ugm", "0x42000504"), "r4:1 a0.2 0x42000504 {ExBSO}");
  EXPECT_EQ(tail("PVC", "ugm", "0x62000504"), "r4 a0.2 0x62000504");
  EXPECT_EQ(tail("XE2", "ugm", "0x42000504"), "r4:1 a0.2 0x42000504");
  EXPECT_EQ(tail("XE2", "ugm", "0x62000504"), "r4:1 a0.2 0x62000504");
}

TEST(Assembly, DropsMarkersAndCopiesR0InKernelsOnly) {
  const auto with_copy = [](std::string_view place, std::string_view code) {
    return Concat("//.declare R0_Copy0 (1) rf=r size=32 type=ud align=16 words (", place, ") IsBuiltin\n", code);
  };
  const std::string_view marker = "(W) intrinsic.pseudo_kill (1) r5.0<1>:ud 0x3:ud";
  EXPECT_THAT(Code(Allocated("DG2", with_copy("r7.0", marker))),
              ElementsAre("(W) mov (8|M0) r7.0<1>:ud r0.0<1;1,0>:ud"));
  EXPECT_THAT(Code(Allocated("DG2", with_copy("r0.0", marker))), ElementsAre());
  EXPECT_THAT(Code(testing::Parse(with_copy("r125.0", "pseudo_fret (16) r127.0<2;2,1>:ud"), "DG2")), ElementsAre());
}

std::string Tagged(std::string_view code) {
  return Concat("//.declare WAFlag (40) rf=r size=8 type=ud align=2 words (r48.0)\nBB0\nnop\nBB1 [NoMaskWA]\n", code);
}

TEST(NoMaskGuard, OneSetUpLastsUntilItsFlagIsNeeded) {
  const std::string code = Tagged(R"((W) mov (1) r2.0<1>:ud r3.0<0;1,0>:ud // ; move
                                     (W&f0.1) mov (1) r4.0<1>:ud 0x1:ud
                                     (W) mov (1) f0.0<1>:ud f1.0<0;1,0>:ud // ; move
                                     (f1.0) mov (16) r6.0<1>:ud 0x2:ud)");
  EXPECT_THAT(
      Code(Allocated("TGLLP", code)),
      ElementsAre("nop",                                        //
                  "(W) mov (1|M0) r48.0<1>:ud f1.0<0;1,0>:ud",  //
                  "(W) mov (1|M0) f1.0<1>:ud 0x0:ud", "cmp (16|M0) (eq)f1.0 null<1>:uw r48.0<0;1,0>:uw r48.0<0;1,0>:uw",
                  "(W&f1.0.any32h) mov (1|M0) r2.0<1>:ud r3.0<0;1,0>:ud", "(W&f0.1) mov (1|M0) r4.0<1>:ud 0x1:ud",
                  "(W&f1.0.any32h) mov (1|M0) f0.0<1>:ud r48.0<0;1,0>:ud",
                  "(W) mov (1|M0) f1.0<1>:ud r48.0<0;1,0>:ud",  //
                  "(f1.0) mov (16|M0) r6.0<1>:ud 0x2:ud"));
  EXPECT_THAT(Must(Assemble(Allocated("PVC", code))).text, Not(HasSubstr("guard")));
}

TEST(NoMaskGuard, LetsTheSavesOfAFusedIndirectCallRun) {
  Kernel kernel = Allocated("TGLLP", Tagged(R"((W) add (1) r126.2<1>:ud r127.3<0;1,0>:ud 0x4:ud // ; setup
                                              pseudo_fcall (16) r127.0<1>:ud r5.0<0;1,0>:ud)"));
  EXPECT_THAT(Code(kernel), ::testing::Contains(HasSubstr("any32h) add (1|M0) r126.2")));
  kernel.options.fused_call_wa = true;
  EXPECT_THAT(Code(kernel), ::testing::Contains(HasSubstr("(W) add (1|M16) r126.2")));
}

TEST(Assembly, ListsRelocations) {
  const Assembly assembly = Must(Assemble(Allocated("TGLLP", R"((W) mov (1) r2.0<1>:ud @R_SYM_ADDR_32("f",0x6E10CA2E):ud
                                                                (W) mov (1) r2.1<1>:ud @R_SYM_ADDR_32_HI("f",0x6E10CA2E):ud
                                                                pseudo_fcall (16) r127.0<1>:ud g
                                                                pseudo_fcall (16) r127.0<1>:ud r2.0<0;1,0>:ud)")));
  EXPECT_THAT(assembly.text, ::testing::StartsWith("// Assembly by Spillway"));
  using enum RelocationKind;
  EXPECT_THAT(assembly.relocations, ElementsAre(FieldsAre(kAddressLow, "f", 0, 4), FieldsAre(kAddressHigh, "f", 1, 5),
                                                FieldsAre(kCall, "g", 2, 6), FieldsAre(kDistance, "I3_ip-I3", 3, 10)));
  EXPECT_THAT(std::string(Split(assembly.text, "\n")[9]), HasSubstr("r127.0<0;1,0>:d  0x0:d {NoCompact}"));
}

TEST(Assembly, TheFusedCallWorkaroundsDummyConstantsBecomeRelocations) {
  const std::string_view distances = R"((W) add (1) r5.1<1>:d -ip<0;1,0>:d r5.1<0;1,0>:d
                                        (W) add (1) r5.1<1>:d r5.1<0;1,0>:d 0x33333333:d
                                        (W) add (1) r5.0<1>:d -ip<0;1,0>:d r5.0<0;1,0>:d
                                        (W) add (1) r5.0<1>:d r5.0<0;1,0>:d 0x33333333:d)";
  const Assembly assembly = Must(Assemble(Allocated("TGLLP", Concat(distances, R"(
      (!f0.1) goto (16) small small
      pseudo_fcall (16) r127.0<1>:ud r5.0<0;1,0>:ud
      small:
      join (16)
      pseudo_fcall (16) r127.0<1>:ud r5.1<0;1,0>:ud)"))));
  EXPECT_THAT(assembly.relocations, ElementsAre(FieldsAre(RelocationKind::kDistance, "I0-I8", 1, 6),
                                                FieldsAre(RelocationKind::kDistance, "I2-I6", 3, 9)));
  EXPECT_THAT(assembly.text, Not(HasSubstr("33333333")));
  EXPECT_THAT(ErrorOf(Assemble(Allocated("TGLLP", distances))), HasSubstr("the dump does not say which"));
}

TEST(Assembly, RefusesWhatItWouldHaveToGuess) {
  const auto refusal = [](std::string_view code, const AssemblyOptions& options = {}) {
    return ErrorOf(Assemble(Allocated("DG2", code), options));
  };
  const std::string_view dpas = "dpas.8x8 (8) r8.0<1>:f null:f r16.0<1;0>:d r30.0<1;0>:d";
  EXPECT_THAT(refusal(dpas), HasSubstr("test.g4:3: a dump does not say what precisions"));
  EXPECT_THAT(refusal(dpas, {"bf.f64"}), HasSubstr("not 'bf.f64'"));
  EXPECT_THAT(refusal(dpas, {"s8.s8"}), HasSubstr("cannot give a result of type :f"));
  EXPECT_THAT(Code(Allocated("DG2", dpas), {"hf.hf"}), ElementsAre("dpas.8x8 (8|M0) r8:f null:f r16:hf r30.0:hf"));
  EXPECT_THAT(refusal("mulh (8) r2.0<1>:d r4.0<1;1,0>:d 0x3:d"), HasSubstr("mulh is no machine instruction"));
  EXPECT_THAT(refusal("(W) mov (1) r2.0<1>:ud @R_OTHER(\"f\",0x0):ud"), HasSubstr("unknown relocation"));
  EXPECT_THAT(refusal("sends.ugm (8) r8:f r2 null a0.2<0;1,0>:ud a0.0<0;1,0>:ud // dstLen=1, src0Len=1, src1Len=0"),
              HasSubstr("depends on the descriptor"));
  EXPECT_THAT(refusal("sends.ugm (8) r8 r2 null a0.2<0;1,0>:ud 0x42100500:ud // ss[..][A+0x4]; dstLen=1, src0Len=1, "
                      "src1Len=0"),
              HasSubstr("no field for its immediate offset"));
  EXPECT_THAT(refusal("sends.rc (8) null r2 null 0x800:ud 0x2000000:ud"), HasSubstr("coarse pixel shading"));
  EXPECT_THAT(refusal("shl (8) r2.0<1>:d 0x1:d r4.0<1;1,0>:d"), HasSubstr("only the second can be an immediate"));
  EXPECT_THAT(refusal("fcvt (8) r2.0<1>:ub r4.0<1;1,0>:hf"), HasSubstr("DG2 has no fcvt"));
  EXPECT_THAT(refusal("break (16) last last\nlast:"), HasSubstr("a block that ends with while"));
  EXPECT_THAT(ErrorOf(Assemble(Allocated("PVC", "add (8) r2.0<1>:d r4.0<1;1,0>:d 0x3:d {AccWrEn}"))),
              HasSubstr("has no AccWrEn"));
  EXPECT_THAT(ErrorOf(Assemble(Allocated("PVC", "(W) wait r2.0<0;1,0>:ud"))), HasSubstr("in a flag register"));
  EXPECT_THAT(refusal("send.dc1 (8) r8:f r2 a0.2<0;1,0>:ud // ; dstLen=1, src0Len=1, src1Len=0"), HasSubstr("in a0.0"));
  EXPECT_THAT(refusal("(W) intrinsic.spill.1 (8) r2 Scratch[0x32]"), HasSubstr("must be expanded"));
  EXPECT_THAT(refusal("//.declare V (40) rf=r size=32 type=d\nmov (8) V(0,0)<1>:d 0x0:d"), HasSubstr("allocate it"));
  EXPECT_THAT(refusal("BB0\nnop\nBB1 [NoMaskWA]\n(W) mov (1) r2.0<1>:d 0x0:d // ; remat"), HasSubstr("WAFlag"));

  Kernel estimate = Allocated("DG2", "nop");
  estimate.inexact_lowering = "k.visaasm:7: sample_3d";
  EXPECT_THAT(ErrorOf(Assemble(estimate)), HasSubstr("k.visaasm:7: sample_3d"));
}

}  // namespace
}  // namespace spillway::visa
