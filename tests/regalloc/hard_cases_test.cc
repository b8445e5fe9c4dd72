// Small, legal kernels that invite a wrong allocation or a needless refusal.
#include "absl/strings/str_replace.h"
#include "regalloc/driver/verify.h"
#include "tests/support/kernels.h"
#include "visa/ir/validate.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway::testing {
namespace {

using regalloc::Allocation;
using ::testing::HasSubstr;

std::string HardCaseText(std::string_view name) {
  return Slurp(SourcePath(Concat("tests/kernels/cases/allocate/", name, ".g4")));
}
visa::Kernel Case(std::string_view name) { return Parse(HardCaseText(name)); }

std::string CauseOfRefusal(const visa::Kernel& kernel, const Options& options = {}) {
  return ErrorOf(regalloc::Allocator().Allocate(kernel, options));
}

// The GRF of an operand of the first instruction with that opcode, and its role.
int GrfOf(const Allocation& result, visa::Opcode opcode, visa::Port port = visa::Port::kDst) {
  const auto found = std::ranges::find(result.kernel.instructions, opcode, &visa::Instruction::opcode);
  if (found == result.kernel.instructions.end()) throw std::runtime_error("no such instruction");
  return (*found)[port].offset / result.kernel.grf_bytes();
}

const visa::Variable& Named(const Allocation& result, std::string_view name) {
  return result.kernel.variables[result.kernel.FindVariable(name).value()];
}

visa::Kernel OnChangedTarget(std::string_view text, std::string_view platform, void (*change)(visa::IntelRules&)) {
  visa::TargetDescription description = Must(visa::BuiltinDescription(platform));
  change(description.intel.value());
  return Must(visa::ReadKernel(text, {.path = "test.g4", .target = Must(visa::Target::Create(description))}));
}

TEST(HardCase, AnAddressThatPassesThroughAGrfKeepsItsVariableAlive) {
  for (const char* choice : {"(W&P.0) sel (1) A(0,0)<1>:uw G(0,0)<0;1,0>:uw &V+0",
                             "(W) mov (1) A(0,0)<1>:uw &V+0\n(W&P.0) mov (1) A(0,0)<1>:uw G(0,0)<0;1,0>:uw",
                             "(W) mov (1) A(0,0)<1>:uw &V+0\n(W) mov (1) A(0,0)<1>:uw 0x0:uw\n"
                             "(W) add (1) A(0,0)<1>:uw A(0,0)<0;1,0>:uw G(0,0)<0;1,0>:uw"}) {
    const std::string text = absl::StrReplaceAll(HardCaseText("address_from_select"),
                                                 {{"(W&P.0) sel (1) A(0,0)<1>:uw G(0,0)<0;1,0>:uw &V+0", choice}});
    const Allocation result = AllocateVerified(Parse(text), {.tier = Tier::kLinear});
    EXPECT_NE(GrfOf(result, visa::Opcode::kCbit), GrfOf(result, visa::Opcode::kLzd)) << choice;
  }
}

TEST(HardCase, AnIndirectOperandNeedsAVariableToReach) {
  const visa::Kernel kernel = SmallKernel("V", R"(
      (W) mov (1) a0.0<1>:uw 0x40:uw
      mov (8) V(0,0)<1>:d r[a0.0, 0]<1;1,0>:d
      out V
      end)");
  EXPECT_THAT(CauseOfRefusal(kernel), HasSubstr("&VARIABLE"));
  const visa::Kernel beside_an_address = SmallKernel("V", R"(
      .declare A rf=a size=2 type=uw
      .declare B rf=a size=2 type=uw
      (W) mov (1) A(0,0)<1>:uw 0x40:uw
      (W) mov (1) B(0,0)<1>:uw &V+0
      mov (8) V(0,0)<1>:d r[A(0,0), 0]<1;1,0>:d
      end)");
  EXPECT_THAT(CauseOfRefusal(beside_an_address), HasSubstr("&VARIABLE"));
}

TEST(HardCase, ArgumentsAndResultsMustBeNamedSoThatTheirSizesShow) {
  const auto refusal = [](std::string_view before, std::string_view after) {
    return CauseOfRefusal(SmallKernel(
        "V", Concat(".declare A rf=a size=2 type=uw\n", before, "\npseudo_fcall (8) f\n", after, "\nout V\nend")));
  };
  const std::string_view read = "mov (8) V(0,0)<1>:d r[A(0,0), 0]<1;1,0>:d";
  EXPECT_THAT(refusal("(W) mov (1) A(0,0)<1>:uw &%arg+0\nmov (8) r[A(0,0), 0]<1>:d 0x1:w", ""),
              HasSubstr("may reach '%arg'"));
  EXPECT_THAT(refusal("(W) mov (1) A(0,0)<1>:uw &%retval+0", read), HasSubstr("may reach '%retval'"));
  EXPECT_THAT(refusal("mov (8) r26.0<1>:d 0x1:w", ""), HasSubstr("not by register"));
  EXPECT_THAT(refusal("", "mov (8) V(0,0)<1>:d r26.0<1;1,0>:d"), HasSubstr("not by register"));
  EXPECT_EQ(refusal("(W) mov (1) A(0,0)<1>:uw &R0_Copy0+0", read), "");
}

TEST(HardCase, AnInputInTheArgumentAreaIsSavedAndNothingIsRecomputedFromIt) {
  const visa::Kernel kernel = SmallKernel("V", R"(
      .declare HIGH size=32 type=d align=16 (r30.0)
      add (8) V(0,0)<1>:d HIGH(0,0)<1;1,0>:d 0x1:w
      pseudo_fcall (8) f
      out V
      out HIGH
      end)");
  EXPECT_GE(AllocateVerified(kernel, {.budget = 40}).stats.weighted_rows, 4);
}

TEST(HardCase, ANarrowMadwLeavesTheRestOfItsGrfsAlive) {
  // The two inputs, the two rows of V, and the row of W that is sent out again.
  EXPECT_EQ(AllocateVerified(Case("madw_narrow"), {.budget = 6}).stats.peak_pressure_grfs, 5);
  const std::string strided = absl::StrReplaceAll(HardCaseText("madw_narrow"), {{"(8) W(0,0)<1>", "(8) W(0,0)<2>"}});
  EXPECT_THAT(CauseOfRefusal(Parse(strided)), HasSubstr("stride of 1"));
}

TEST(HardCase, R0AndItsCopyPartWhenOneIsWritten) {
  const std::string text = HardCaseText("r0copy_written");
  for (const char* written : {"R0_Copy0(0,3)<1>", "r0.3<1>"}) {
    for (const Stage stage : {Stage::kIntrinsics, Stage::kG4, Stage::kAssembly}) {
      const visa::Kernel kernel = Parse(absl::StrReplaceAll(text, {{"R0_Copy0(0,3)<1>", written}}));
      const Allocation result = AllocateVerified(kernel, {.stage = stage, .force_spill = {HandleOf(kernel, "V")}});
      EXPECT_GT(Named(result, "R0_Copy0").location, 0) << written;
    }
  }
  const visa::Kernel preemptible = Parse(Concat("//.full_options \"-enablePreemption\"\n", text));
  EXPECT_EQ(AllocateVerified(preemptible).scratch_bytes, 0);
  EXPECT_THAT(CauseOfRefusal(preemptible, {.force_spill_all = true}), HasSubstr("may write the copy of r0"));
  const std::string calling = absl::StrReplaceAll(text, {{"sends.ugm", "pseudo_fcall (8) f\nsends.ugm"}});
  EXPECT_THAT(CauseOfRefusal(Parse(calling)), HasSubstr("may write r0 or its copy"));
}

TEST(HardCase, TheTargetOfACallIsNeverCutOrWidened) {
  const std::string text = HardCaseText("fcall_qword");
  EXPECT_THAT(CauseOfRefusal(Parse(text)), HasSubstr("32 bits for the target"));
  EXPECT_THAT(CauseOfRefusal(Parse(absl::StrReplaceAll(text, {{">:uq", ">:uw"}}))), HasSubstr("32 bits"));
  EXPECT_EQ(AllocateVerified(Parse(absl::StrReplaceAll(text, {{">:uq", ">:ud"}}))).stats.fills, 0);
}

TEST(HardCase, FrameAddressesAreScaledFromTheUnitOfTheStack) {
  const auto function = [](std::string_view name) { return Slurp(SourcePath(Concat("tests/kernels/own/own-", name))); };
  const visa::Kernel in_owords = OnChangedTarget(function("treewalk-pvc-simd32_f1.g4"), "PVC",
                                                 [](visa::IntelRules& rules) { rules.stack_unit_bytes = 16; });
  EXPECT_THAT(PrintKernel(AllocateVerified(in_owords).kernel), ::testing::ContainsRegex("shl \\(1\\) +r126.0"));
  const visa::Kernel in_bytes = OnChangedTarget(function("funcptr-tgllp-simd16_symtab_f0.g4"), "TGLLP",
                                                [](visa::IntelRules& rules) { rules.stack_unit_bytes = 1; });
  EXPECT_THAT(PrintKernel(AllocateVerified(in_bytes, {.force_spill_all = true}).kernel),
              ::testing::ContainsRegex("shr \\(1\\) +r126.2"));
}

// N is NoSpill, and lives beside a hundred values. It crosses the call if that comes `late`.
visa::Kernel NoSpillInACrowd(bool late) {
  std::string names;
  std::string defined = "lzd (8) N(0,0)<1>:d X(0,0)<1;1,0>:d\n";
  std::string sent;
  for (int i = 0; i < 100; ++i) {
    Append(names, " A", i);
    Append(defined, "mul (8) A", i, "(0,0)<1>:f X(0,0)<1;1,0>:f ", i, ".5:f\n");
    Append(sent, "out A", i, "\n");
  }
  const std::string_view call = "pseudo_fcall (8) f\n";
  return SmallKernel(names, Concat(".declare N size=32 type=d align=16 NoSpill\n", late ? "" : call, defined,
                                   late ? call : "", sent, "out N\nend"));
}

TEST(HardCase, NoSpillOnlyGivesWayToACallThatLeavesItNoRegister) {
  EXPECT_TRUE(Named(AllocateVerified(NoSpillInACrowd(false), {.budget = 88}), "N").placed());
  EXPECT_TRUE(Named(AllocateVerified(NoSpillInACrowd(false), {.budget = 40}), "N").placed());
  EXPECT_TRUE(Named(AllocateVerified(NoSpillInACrowd(true), {.budget = 88}), "N").placed());
  EXPECT_TRUE(Named(AllocateVerified(NoSpillInACrowd(true), {.budget = 40}), "N").spilled);
}

TEST(HardCase, ANoSpillVariableMakesWayForALongOperand) {
  // The inputs arrive in r2 and r3, and the load needs all but two of r1 to r10.
  const visa::Kernel kernel = SmallKernel("W:256", R"(
      .declare N size=64 type=d align=16 NoSpill Input
      (W) sends.ugm (1) W(0,0):d OUT(0,0) null 0x0:ud 0x280f500:ud
      (W) sends.ugm (1) null:ud N(0,0) W(0,0) 0x200:ud 0x200f504:ud
      (W) sends.ugm (1) null:ud N(1,0) W(0,0) 0x200:ud 0x200f504:ud
      end)");
  EXPECT_TRUE(Named(AllocateVerified(kernel, {.budget = 11}), "N").placed());
}

TEST(HardCase, APreAssignedNoSpillFlagKeepsItsRegister) {
  const visa::Kernel kernel = SmallKernel("V", R"(
      .declare KEPT rf=f16 size=2 type=uw (f0.0) NoSpill
      .declare Q rf=f32 size=4 type=uw
      .declare R rf=f32 size=4 type=uw
      cmp (8) (gt)KEPT.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
      (W) not (1) Q(0,0)<1>:ud X(0,0)<0;1,0>:ud
      (W) not (1) R(0,0)<1>:ud X(0,1)<0;1,0>:ud
      (Q.0) mov (8) V(0,0)<1>:d 0x1:w
      (R.0) mov (8) V(0,0)<1>:d 0x2:w
      (KEPT.0) mov (8) V(0,0)<1>:d 0x3:w
      out V
      end)");
  const Allocation result = AllocateVerified(kernel);
  const auto names_it = [](const visa::Instruction& inst) {
    const auto is_it = [](const visa::Operand& each) { return each.is_direct(visa::File::kFlag) && each.offset < 2; };
    return std::ranges::any_of(inst.operands, is_it);
  };
  EXPECT_EQ(std::ranges::count_if(result.kernel.instructions, names_it), 2);
}

TEST(HardCase, AnAliasGivesItsAttributesToItsRoot) {
  const visa::Kernel kernel = SmallKernel("V:64", R"(
      .declare HALF size=32 type=d alias=V+32 Output NoSpill
      lzd (8) HALF(0,0)<1>:d X(0,0)<1;1,0>:d
      end)");
  const Allocation result = AllocateVerified(kernel, {.force_spill_all = true});
  EXPECT_TRUE(Named(result, "V").output && Named(result, "V").placed());
  EXPECT_EQ(result.stats.spills, 0);
}

TEST(HardCase, AResponseMayNotOverwriteTheNeighboursOfAnInput) {
  EXPECT_THAT(CauseOfRefusal(Case("response_past_input"), {.tier = Tier::kLinear}), HasSubstr("runs past 'X'"));
}

TEST(HardCase, AVariableIsNotReservedSpaceByItsNameAlone) {
  const visa::Kernel kernel = SmallKernel("V", R"(
      .declare WAFlag2 size=8 type=ud align=2 NoSpill Input_Output
      (W) mov (2) WAFlag2(0,0)<1>:ud X(0,0)<1;1,0>:ud
      pseudo_fcall (8) f
      mov (8) V(0,0)<1>:ud WAFlag2(0,1)<0;1,0>:ud
      out V
      end)");
  EXPECT_GE(Named(AllocateVerified(kernel), "WAFlag2").location / kernel.grf_bytes(), 60);
}

TEST(HardCase, ReservedSpaceKeepsItsAlignment) {
  const visa::Kernel kernel =
      SmallKernel("", ".declare WAFlag size=8 type=ud align=32 NoSpill Input_Output\npseudo_fcall (8) f\nend");
  EXPECT_EQ(Named(AllocateVerified(kernel), "WAFlag").location % 64, 0);
}

TEST(HardCase, OnlyThePayloadThatEndsTheThreadLeavesTheBudget) {
  EXPECT_EQ(AllocateVerified(Case("eot_past_budget"), {.budget = 10}).stats.moves, 1);
}

TEST(HardCase, TheRefusalNamesTheEotRule) {
  Options options;
  for (int reg = 112; reg < 128; ++reg) options.reserved_grfs.push_back(reg);
  EXPECT_THAT(CauseOfRefusal(SmallKernel("", "end"), options), HasSubstr("an EOT send must lie in r112 to r127"));
}

TEST(HardCase, AnInputInAReservedGrfSurvivesACall) {
  const Allocation result = AllocateVerified(SmallKernel("", "pseudo_fcall (8) f\nout X\nend"), {.reserved_grfs = {3}});
  for (const visa::Instruction& inst : result.kernel.instructions)
    EXPECT_FALSE(inst.dst().is_direct(visa::File::kGrf) && inst.dst().offset / 32 == 3) << PrintKernel(result.kernel);
}

TEST(HardCase, RegistersThatTheAbiKeepsAreNotTheInputsToUse) {
  const auto refusal = [](std::string_view body) { return CauseOfRefusal(SmallKernel("", body)); };
  EXPECT_THAT(refusal("(W) mov (1) r126.1<1>:d 0x1:w\npseudo_fcall (8) f\nend"), HasSubstr("stack-call ABI keeps"));
  EXPECT_THAT(
      refusal(".declare O size=32 align=16 (r70.0) Output\nnot (8) O(0,0)<1>:d X(0,0)<1;1,0>:d\npseudo_fret (8)"),
      HasSubstr("keeps or restores"));
  EXPECT_EQ(refusal("(W) mov (1) r126.1<1>:d 0x1:w\nend"), "");
}

TEST(HardCase, AnOptionThatCannotBeHonouredIsRefused) {
  const visa::Kernel kernel = SmallKernel("", R"(
      .declare LONG size=96 align=16 (r4.0)
      (W) sends.ugm (1) null:ud OUT(0,0) LONG(0,0) 0xc0:ud 0x200d504:ud
      end)");
  EXPECT_THAT(CauseOfRefusal(kernel, {.reserved_grfs = {5}}), HasSubstr("r5 is reserved or pinned"));
  EXPECT_THAT(CauseOfRefusal(kernel, {.force_spill = {HandleOf(kernel, "R0_Copy0")}}), HasSubstr("never spilled"));
}

TEST(HardCase, PlainFlagAndAddressOperandsCanComeFromGrfs) {
  EXPECT_GT(AllocateVerified(Case("three_flag_halves")).stats.flag_and_address_spills, 0);
  const visa::Kernel addresses = SmallKernel("V", R"(
      .declare A rf=a size=32 type=uw
      .declare B rf=a size=32 type=uw
      (W) mov (16) A(0,0)<1>:uw X(0,0)<1;1,0>:uw
      (W) not (16) B(0,0)<1>:uw X(0,0)<1;1,0>:uw
      (W) add (16) V(0,0)<1>:uw A(0,0)<1;1,0>:uw -B(0,0)<1;1,0>:uw
      out V
      end)");
  EXPECT_GT(AllocateVerified(addresses).stats.flag_and_address_spills, 0);
}

TEST(HardCase, OnlyAssemblyRefusesAnInstructionThatTheMachineLacks) {
  const visa::Kernel kernel = Case("int64_on_tgllp");
  const Allocation result = AllocateVerified(kernel, {.force_spill_all = true});
  EXPECT_EQ(std::ranges::count(result.kernel.instructions, visa::Opcode::kShl, &visa::Instruction::opcode), 1);
  EXPECT_THAT(CauseOfRefusal(kernel, {.stage = Stage::kAssembly}), HasSubstr("TGLLP has no 64-bit integers"));
}

TEST(HardCase, EveryUnaryOpcodeCostsTheSameSpillCode) {
  const auto fills_with = [](std::string_view name) {
    const visa::Kernel kernel =
        Parse(absl::StrReplaceAll(HardCaseText("needless_fill"), {{"lzd (8)", Concat(name, " (8)")}}));
    return AllocateVerified(kernel, {.force_spill = {HandleOf(kernel, "V")}}).stats.fills;
  };
  for (const visa::OpcodeInfo& info : visa::kOpcodes) {
    if (!HasPlainRegions(info.opcode) || info.max_sources != 1) continue;
    EXPECT_EQ(fills_with(info.name), 1) << info.name;
  }
}

}  // namespace
}  // namespace spillway::testing
