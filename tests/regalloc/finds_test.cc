// Faults that generated and edited kernels found, each in its smallest form.
#include "regalloc/driver/verify.h"
#include "tests/support/kernels.h"
#include "visa/analysis/points_to.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

TEST(Finds, ADpasThatWidensItsSumsGetsAnotherRegister) {
  const visa::Kernel kernel = SmallKernel("S D B:256", R"(
    not (8) S(0,0)<1>:d X(0,0)<1;1,0>:d
    (W) dpas.8x1 (8) D(0,0)<1>:f S(0,0)<1;1,0>:hf B(0,0)<1;1,0>:d X(0,0)<1;1,0>:d
    out D
    end)");
  const visa::Kernel output = AllocateVerified(kernel).kernel;
  const auto dpas = std::ranges::find(output.instructions, visa::Opcode::kDpas, &visa::Instruction::opcode);
  EXPECT_NE(dpas->dst().offset, dpas->src(0).offset);
}

TEST(Finds, ANoMaskWriteToOneHalfOfAFlagKeepsTheOtherAlive) {
  const visa::Kernel kernel = SmallKernel("V", R"(
    .declare Q rf=f32 size=4 type=uw
    again:
    (W) mov (1) Q(0,1)<1>:uw 0x1:uw
    cmp (8) (eq)Q.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (W&Q.0) mov (8) V(0,0)<1>:d 0x1:w
    out V
    cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (P.0) goto (8) done again
    done:
    join (8)
    end)");
  const visa::Kernel output = AllocateVerified(kernel).kernel;
  EXPECT_NE(output.variables[*output.FindVariable("Q")].location, output.variables[*output.FindVariable("P")].location);
}

TEST(Finds, SpillCodeKeepsAnOutputInTheDescriptorRegister) {
  // Whether or not an instruction names it.
  for (const std::string_view write : {"(W) mov (1) A(0,0)<1>:uw X(0,0)<0;1,0>:uw", ""}) {
    const visa::Kernel kernel = SmallKernel("V", Concat(".declare A rf=a size=2 type=uw (a0.5) Input_Output\n", write,
                                                        "\nlzd (8) V(0,0)<1>:d X(0,0)<1;1,0>:d\nout V\nend"));
    const Options options{.force_spill = {HandleOf(kernel, "V")}, .message = SpillMessage::kLsc};
    EXPECT_GT(AllocateVerified(kernel, options).stats.fills, 0);
  }
}

TEST(Finds, TheFirstHalfOfACompareLeavesAFlagSourceForTheSecond) {
  const visa::Kernel kernel = SmallKernel("W:64 V", R"(
    .declare Q rf=f16 size=2 type=uw
    (W) cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (W) mov (16) W(0,0)<1>:d X(0,0)<0;1,0>:d
    cmp (8) (lt)Q.0 V(0,0)<1>:d P(0,0)<0;1,0>:uw W(0,0)<2;1,0>:d
    out V
    end)");
  regalloc::Allocation result = AllocateVerified(kernel, {.tier = Tier::kLinear});
  visa::Instruction& compare = *std::ranges::find_if(result.kernel.instructions, [](const visa::Instruction& inst) {
    return inst.src(0).is_direct(visa::File::kFlag);
  });
  ASSERT_NE(compare.flag().offset, compare.src(0).offset);
  compare.flag().offset = compare.src(0).offset;
  EXPECT_THAT(ErrorOf(Verify(kernel, result, {})), ::testing::HasSubstr("before its second half reads it"));
}

TEST(Finds, ThePaddingOfANarrowResponseSparesParkedChannels) {
  const visa::Kernel kernel = Parse(R"(
    .declare X size=64 align=32 (r1.0)
    .declare PARKED size=64 align=32
    .declare NARROW size=64 align=32
    .declare END size=64 align=32
    .declare P rf=f16 size=2 type=uw
    lzd (16) PARKED(0,0)<1>:ud X(0,0)<1;1,0>:ud
    cmp (16) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (P.0) goto (16) other other
    send.ugm (8) NARROW(0,0)<1>:ud X(0,0) 0x2100500:ud
    goto (16) other done
    other:
    join (16) done
    sends.ugm (16) null:ud X(0,0) PARKED(0,0) 0x40:ud 0x2000504:ud
    done:
    join (16)
    (W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT})",
                                    "PVC");
  EXPECT_GT(AllocateVerified(kernel, {.budget = 3}).stats.fills, 0);

  visa::Kernel output = AllocateVerified(kernel).kernel;
  const auto first = [&](visa::Opcode opcode) {
    return std::ranges::find(output.instructions, opcode, &visa::Instruction::opcode);
  };
  first(visa::Opcode::kSend)->dst().offset = first(visa::Opcode::kLzd)->dst().offset;
  EXPECT_NE(regalloc::Check(kernel, output, {}).verdict, regalloc::Verdict::kProved);
}

TEST(Finds, KillingAnInputDoesNotChangeItsNeighbour) {
  const visa::Kernel kernel = SmallKernel("V", R"(
    .declare KEPT size=4 type=d (r5.1)
    .declare KILLED size=4 type=d (r5.2)
    (W) not (8) V(0,0)<1>:d KEPT(0,0)<0;1,0>:d
    (W) intrinsic.pseudo_kill (1) KILLED(0,0)<1>:d
    out V
    (W) not (8) X(0,0)<1>:d KEPT(0,0)<0;1,0>:d
    end)");
  EXPECT_GT(AllocateVerified(kernel, {.force_spill_all = true}).stats.rematerializations, 0);
}

TEST(Finds, ASmallNoSpillVariableIsNotPackedWithOneThatCrossesACall) {
  const visa::Kernel kernel = SmallKernel("S:4 V", R"(
    .declare N size=4 type=d NoSpill
    (W) lzd (1) S(0,0)<1>:d X(0,0)<0;1,0>:d
    (W) lzd (1) N(0,0)<1>:d S(0,0)<0;1,0>:d
    pseudo_fcall (8) f
    mov (8) V(0,0)<1>:d S(0,0)<0;1,0>:d
    out V
    end)");
  EXPECT_GT(AllocateVerified(kernel, {.budget = 40}).stats.fills, 0);
}

TEST(Finds, ASubroutineMayMoveAValueThatOnlyItsMarkerNames) {
  const visa::Kernel kernel = Load(SourcePath("tests/kernels/reduced/marker_in_subroutine.g4"));
  EXPECT_GT(AllocateVerified(kernel, {.budget = 9, .spill_offset_bytes = 131072}).stats.moves, 0);
}

// Each kernel's first line says what went wrong.
TEST(Finds, TheReducedKernelsAreAllocatedAndProved) {
  const auto reduced = [](std::string_view name) {
    return Load(SourcePath(Concat("tests/kernels/reduced/", name, ".g4")));
  };
  for (const char* name :
       {"fixed_flag_in_subroutine", "flag_defined_at_one_site", "guard_space_of_odd_size", "halves_of_one_flag"})
    EXPECT_NO_THROW(AllocateVerified(reduced(name))) << name;
  const Options tight{.budget = 15, .message = SpillMessage::kLsc};
  EXPECT_GT(AllocateVerified(reduced("spare_in_the_middle"), tight).stats.fills, 0);
  EXPECT_GT(AllocateVerified(reduced("input_back_in_r1"), {.budget = 17}).stats.fills, 0);
  EXPECT_GT(AllocateVerified(reduced("forgotten_on_one_path"), {.tier = Tier::kLinear}).stats.moves, 0);
}

TEST(Finds, ThePredicateOfACallKeepsAllItsChannels) {
  const visa::Kernel kernel = SmallKernel("", R"(
    .declare Q rf=f16 size=2 type=uw
    cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    cmp (8) (lt)Q.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (W) cmp (2) (eq)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (P.0) call (8) routine
    end
    routine:
    return (8))");
  const visa::Kernel output = AllocateVerified(kernel).kernel;
  EXPECT_NE(output.variables[*output.FindVariable("Q")].location, output.variables[*output.FindVariable("P")].location);
}

TEST(Finds, TheCopyOfAnEotPayloadKeepsItsAlignment) {
  const visa::Kernel kernel = Parse(R"(
    .declare V size=64 align=32
    (W) sends.ugm (8) null:ud V(0,0) V(0,0) 0xc0:ud 0x2000504:ud
    (W) send.gtwy (1) null<1>:ud V(1,0) 0x2000010:ud {EOT})",
                                    "DG2");
  EXPECT_EQ(AllocateVerified(kernel, {.budget = 20}).kernel.instructions.back().src(0).offset % 64, 32);
}

TEST(Finds, ReservedSpaceThatFillsItsSpareGrfTakesAnother) {
  const visa::Kernel function = Parse(R"(
    .declare WATemp size=12 type=ud NoSpill Input_Output
    .declare WAFlag size=8 type=ud NoSpill Input_Output
    .declare WATemp2 size=24 type=ud NoSpill Input_Output
    pseudo_fcall (16) callee
    pseudo_fret (16))",
                                      "DG2");
  const visa::Kernel output = AllocateVerified(function).kernel;
  const auto grf_of = [&](const char* name) { return output.variables[*output.FindVariable(name)].location / 32; };
  EXPECT_NE(grf_of("WAFlag"), grf_of("WATemp2"));
}

TEST(Finds, AnOutputWithARegisterIsCopiedToEndTheThread) {
  const visa::Kernel kernel = Parse(R"(
    .declare O size=64 align=16 (r40.0) Output
    (W) mov (16) O(0,0)<1>:ud 0x1:ud
    (W) sends.ugm (8) null:ud O(0,0) O(1,0) 0x40:ud 0x2000504:ud {EOT})",
                                    "DG2");
  EXPECT_EQ(CountRole(AllocateVerified(kernel).kernel, visa::Role::kMove), 2);
}

TEST(Finds, AnOutputAmongTheLastGrfsDoesNotDisplaceTheEotPayload) {
  const visa::Kernel kernel = Load(SourcePath("tests/kernels/reduced/output_beside_eot.g4"));
  const visa::Kernel output = AllocateVerified(kernel, {.tier = Tier::kLinear, .budget = 24}).kernel;
  const auto rol = std::ranges::find(output.instructions, visa::Opcode::kRol, &visa::Instruction::opcode);
  EXPECT_LT(rol->dst().offset, 126 * output.grf_bytes());
}

TEST(Finds, AnAddressAlsoReachesTheAccumulator) {
  const visa::Kernel kernel = SmallKernel("V W T D", R"(
    .declare A rf=a size=2 type=uw
    .declare B rf=a size=2 type=uw
    (W) add (1) A(0,0)<1>:uw X(0,0)<0;1,0>:uw &V+0 {AccWrEn}
    (W) mov (1) T(0,0)<1>:uw acc0.0<0;1,0>:uw
    (W) add (1) B(0,0)<1>:uw T(0,0)<0;1,0>:uw &W+0
    (W) mov (1) D(0,0)<1>:ud r[B(0,0), 0]<0;1,0>:ud
    end)");
  const visa::Operand& indirect = kernel.instructions[visa::InstId(3)].src(0);
  ASSERT_TRUE(indirect.indirect);
  EXPECT_THAT(visa::PointsTo(kernel).TargetsOf(indirect), ::testing::Contains(*kernel.FindVariable("V")));
}

TEST(Finds, AnOutputFlagCanSteerABranchAndACall) {
  const visa::Kernel kernel = Parse(R"(
    .declare END size=64 align=32
    .declare P rf=f16 size=2 type=uw Input_Output
    (!P.0) goto (16) done done
    (!P.0) pseudo_fcall (16) callee
    nop
    done:
    join (16)
    (W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT})",
                                    "PVC");
  EXPECT_GT(AllocateVerified(kernel).stats.flag_and_address_spills, 0);
}

TEST(Finds, AFunctionSavesARegisterThatItNamesBeyondTheBudget) {
  std::string text = ".declare V size=1024 align=32\n";
  for (int row = 0; row < 16; ++row) text += Concat("mul (16) V(", row, ",0)<1>:f %arg(0,0)<1;1,0>:f 3.0:f\n");
  for (int row = 0; row < 16; ++row)
    text += Concat("add (16) %retval(0,0)<1>:f %retval(0,0)<1;1,0>:f V(", row, ",0)<1;1,0>:f\n");
  const visa::Kernel function = Parse(text + "mov (16) %retval(1,0)<1>:f r85.0<1;1,0>:f\npseudo_fret (16)", "PVC");
  EXPECT_GT(AllocateVerified(function, {.budget = 8}).stats.spills, 1);
}

TEST(Finds, TheSpaceForTheGuardDoesNotSplitASmallBudget) {
  visa::Kernel function = Parse(R"(
    .declare V size=832 align=16
    .declare A size=32 align=16
    (W) send.ugm (8) V(0,0)<1>:ud A(0,0) 0x3a00500:ud
    pseudo_fret (8))",
                                "DG2");
  function.blocks[visa::BlockId(0)].Tag(visa::BlockTag::kNoMaskWa);
  function.attributes.sizes.results = 0;
  EXPECT_EQ(AllocateVerified(function, {.budget = 32}).stats.fills, 0);
}

TEST(Finds, AnAddressedInputReturnsToR1AfterACall) {
  const visa::Kernel kernel = Parse(R"(//.full_options "-enablePreemption"
    .declare IDS size=32 align=16 (r1.0)
    .declare A rf=a size=2 type=uw
    .declare END size=32 align=16
    pseudo_fcall (8) callee
    (W) mov (1) A(0,0)<1>:uw &IDS+0
    (W) mov (8) END(0,0)<1>:ud r[A(0,0), 0]<1;1,0>:ud
    (W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT})",
                                    "DG2");
  EXPECT_GT(CountRole(AllocateVerified(kernel).kernel, visa::Role::kMove), 1);
}

}  // namespace
}  // namespace spillway::testing
