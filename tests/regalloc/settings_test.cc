// Finalizer options, kernel attributes and the rules of recent machines. Each is obeyed or refused, and the checker
// objects to code that was made without it.
#include "absl/strings/str_replace.h"
#include "regalloc/check/checker.h"
#include "regalloc/driver/verify.h"
#include "tests/support/kernels.h"
#include "visa/ir/abi.h"
#include "visa/ir/footprint.h"
#include "visa/ir/message.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using visa::Instruction;
using visa::Kernel;

std::string HardwareCase(std::string_view name) {
  return Slurp(SourcePath(Concat("tests/kernels/hardware/", name, ".g4")));
}

Kernel WithOptions(std::string_view text, const std::string& options, const std::string& platform = "") {
  return Must(visa::ReadKernel(text, {.platform = platform, .finalizer_options = options}));
}

std::string CurrentText(std::string_view name) {
  return Slurp(SourcePath(Concat("tests/kernels/current/own-", name, ".g4")));
}

std::string Allocated(const Kernel& kernel, const Options& options = {}) {
  return PrintKernel(AllocateVerified(kernel, options).kernel);
}

std::string RefusalOf(const Kernel& kernel, const Options& options = {}) {
  return ErrorOf(regalloc::Allocator().Allocate(kernel, options));
}

// What the checker says to the allocation of `loose`, if it is offered for `strict`.
std::string ObjectionTo(const Kernel& loose, const Kernel& strict, const Options& options = {}) {
  Kernel output = AllocateVerified(loose, options).kernel;
  output.target = strict.target;
  output.options = strict.options;
  output.attributes = strict.attributes;
  return regalloc::Check(strict, output, {}).reason;
}

RegisterSet GrfsWritten(const Kernel& allocated) {
  RegisterSet written;
  const int row = allocated.grf_bytes();
  for (const Instruction& inst : allocated.instructions) {
    if (!inst.dst().is_direct(visa::File::kGrf) || IsMarker(inst.opcode)) continue;
    const visa::Footprint bytes = FootprintOf(inst, visa::Port::kDst, row);
    written |= RegisterSet::Range(bytes.begin / row, CeilDiv(bytes.end, row));
  }
  return written;
}

TEST(Settings, APredicateMayTakeAllItsChannels) {
  EXPECT_THAT(Allocated(Parse(HardwareCase("any")), {.force_spill_all = true}),
              ::testing::ContainsRegex("f[0-3].[01].any\\)"));
}

TEST(Settings, ACallKeepsTheChannelsOfSuchAPredicate) {
  const Kernel kernel = SmallKernel(
      "", "cmp (8) (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0:w\n(P.0.any) call (8) S\nend\nS:\nout X\nreturn (8)");
  EXPECT_THAT(Allocated(kernel), HasSubstr(".any8h) call (2)"));
}

TEST(Settings, NarrowPrecisionsAndDpaswReadLess) {
  for (const auto& [name, port] : {std::pair{"i4", visa::Port::kSrc1}, std::pair{"dw", visa::Port::kSrc2}}) {
    const Kernel output = AllocateVerified(Parse(HardwareCase(name)), {.force_spill_all = true}).kernel;
    const Instruction& dpas =
        *std::ranges::find_if(output.instructions, [](const Instruction& inst) { return IsDpas(inst.opcode); });
    const visa::Footprint read = FootprintOf(dpas, port, 32);
    EXPECT_EQ(read.end - read.begin, 128) << name;
    // A dump does not state the precisions.
    std::string text = HardwareCase(name);
    text.erase(text.find("// ; s"), std::string_view("// ; s8.s8").size());
    EXPECT_OK(regalloc::Allocator().Allocate(Parse(text), {}));
  }
}

TEST(Settings, ASendStaysClearOfItsSourcesWhereItMust) {
  const std::string text = HardwareCase("dov");
  const Kernel loose = WithOptions(text, "");
  for (const Kernel& strict : {Parse(text), WithOptions(text, "", "mtl"), WithOptions(text, "", "arl")}) {
    const Kernel output = AllocateVerified(strict).kernel;
    const Instruction& load = *std::ranges::find_if(output.instructions, &Instruction::dst_rows);
    EXPECT_GE(std::abs(load.dst().offset - load.src(0).offset), 64);
    EXPECT_THAT(ObjectionTo(loose, strict), HasSubstr("overlaps src0"));
  }
}

TEST(Settings, AnInputThatMovesKeepsAnAlignmentOfTwoGrfs) {
  const Kernel input = Parse(HardwareCase("dov"));
  const Options options{.force_spill = {testing::HandleOf(input, "X")}};
  EXPECT_OK(Verify(input, Must(regalloc::Allocator().Allocate(input, options)), options));
}

TEST(Settings, KernelArgumentsLeaveTheSurfaceUnshifted) {
  const Kernel strict = Parse(HardwareCase("ka"));
  const Kernel loose = WithOptions(HardwareCase("ka"), "");
  EXPECT_THAT(Allocated(strict, {.force_spill_all = true}), Not(HasSubstr("shr")));
  EXPECT_THAT(ObjectionTo(loose, strict, {.force_spill_all = true}), HasSubstr("scratch surface"));
  EXPECT_THAT(RefusalOf(WithOptions(HardwareCase("ka"), "-enableKernelArguments", "xe2")),
              HasSubstr("XE2 has no mode"));
}

TEST(Settings, PreemptionOfR0AloneLeavesR1Free) {
  const Kernel kernel = Parse(HardwareCase("r0only"));
  const Kernel output = AllocateVerified(kernel, {.stage = Stage::kAssembly, .force_spill_all = true}).kernel;
  const auto reads_r0 = [](const Instruction& inst) {
    return std::ranges::any_of(inst.sources(), [](const visa::Operand& source) {
      return source.is_direct(visa::File::kGrf) && source.offset < 64;
    });
  };
  EXPECT_EQ(std::ranges::count_if(output.instructions, reads_r0), 1);
  EXPECT_TRUE(reads_r0(*output.instructions.begin()));
  const std::string crowded = CurrentText("topk-bmg-simd32");
  EXPECT_TRUE(GrfsWritten(AllocateVerified(Parse(crowded), {.tier = Tier::kLinear}).kernel).Test(1));
}

TEST(Settings, SpillCodePutsBackAnAddressThatNoChannelUses) {
  const Kernel input = Parse(HardwareCase("vxh2"));
  const Options options{.force_spill = {testing::HandleOf(input, "ADDR")}};
  std::string text = Allocated(input, options);
  const size_t restore = text.rfind('\n', text.rfind("mov (1)              a0.2"));
  text.erase(restore, text.find('\n', restore + 1) - restore);
  EXPECT_THAT(regalloc::Check(input, Parse(text), {}).reason, HasSubstr("while a0.2 holds the scratch surface"));
}

TEST(Settings, WithheldRegistersStayUntouched) {
  const std::string text = CurrentText("topk-bmg-simd32");
  const Options quick{.tier = Tier::kLinear};
  const Kernel loose = WithOptions(text, "-preserver0");
  const Kernel strict = WithOptions(text, "-preserver0 -reservedGRFNum 5");
  EXPECT_TRUE((GrfsWritten(AllocateVerified(strict, quick).kernel) & RegisterSet::Range(107, 112)).None());
  EXPECT_THAT(ObjectionTo(loose, strict, quick), HasSubstr("which is withheld"));
  EXPECT_FALSE(GrfsWritten(AllocateVerified(WithOptions(text, "-avoidR0R1"), quick).kernel).Test(1));
}

TEST(Settings, SpillsTakeTheirOwnSurfaceOrLscIfTold) {
  const std::string text = SmallKernelText("V", "add (8) V(0,0)<1>:d X(0,0)<1;1,0>:d 1:w\nout V\nend");
  const Options all{.force_spill_all = true};
  const Kernel lsc = WithOptions(text, "-lscNonStackSpill");
  const Kernel separate = WithOptions("//.kernel_attr SepSpillPvtSS\n" + text, "-lscNonStackSpill");
  EXPECT_THAT(Allocated(lsc, all), Not(HasSubstr("dc0")));
  EXPECT_THAT(ObjectionTo(Parse(text), lsc, all), HasSubstr("rule out"));
  EXPECT_THAT(Allocated(separate, all), HasSubstr("0x400:ud"));
  EXPECT_THAT(ObjectionTo(lsc, separate, all), HasSubstr("scratch surface"));
  EXPECT_THAT(RefusalOf(lsc, {.message = SpillMessage::kHword}), HasSubstr("only the lsc"));
}

TEST(Settings, TheBoundaryOfTheAbiMoves) {
  const std::string text = Slurp(SourcePath("tests/kernels/own/own-treewalk-pvc-simd32_f0.g4"));
  const Kernel moved = WithOptions(text, "-preserver0 -lastCallerSavedGRF 100");
  EXPECT_EQ(visa::Abi(moved).first_callee_save, 101);
  EXPECT_EQ(regalloc::Check(moved, AllocateVerified(moved).kernel, {}).reason, "");
  // Unlike -preserver0, this leaves the copy of r0 to be made.
  EXPECT_EQ(visa::Abi(WithOptions(text, "-reserveR0")).r0_copy, 125);
}

TEST(Settings, ThatCannotBeHonouredAreRefused) {
  const std::string text = SmallKernelText("", "out X\nend");
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"-enableEfficient64b", "DG2 has no sendg"},
      {"-TotalGRFNum 192", "no mode for -TotalGRFNum 192"},
      {"-reservedGRFNum 200", "too many"},
      {"-reservedGRFNum many", "needs a number"},
      {"-reservedFromFrontGRFNum 2", "not supported"}};
  for (const auto& [options, cause] : refusals) EXPECT_THAT(RefusalOf(WithOptions(text, options)), HasSubstr(cause));
  EXPECT_THAT(RefusalOf(WithOptions(CurrentText("dpas_gemm_8x8_grf512-cri-simd16"), "")),
              HasSubstr("needs -enableEfficient64b"));
  EXPECT_EQ(WithOptions(text, "-TotalGRFNum 256").grf_count, 256);
}

// V and W belong to different branches. Their channels differ, so as a rule they may share a register.
std::string Branches(std::string_view second) {
  return SmallKernelText("V W", Concat(R"(
      cmp (8) (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0:w
      add (8) V(0,0)<1>:d X(0,0)<1;1,0>:d 1:w
      (P.0) goto (8) other other
      )",
                                       second, R"(
      out W
      goto (8) other done
      other:
      join (8) done
      out V
      done:
      join (8)
      out X
      end)"));
}

TEST(Settings, OnXeLpgAResponseIgnoresTheMask) {
  const std::string text = Branches("sends.ugm (8) W(0,0):d OUT(0,0) null 0x0:ud 0x2100500:ud");
  const Kernel strict = WithOptions(text, "", "mtl");
  const auto place = [](const Kernel& output, std::string_view name) {
    return output.variables[output.FindVariable(name).value()].location;
  };
  const Kernel output = AllocateVerified(strict, {.budget = 7}).kernel;
  EXPECT_NE(place(output, "V"), place(output, "W"));
  Kernel shared = output;
  for (Instruction& inst : shared.instructions) {
    for (visa::Operand& operand : inst.operands) {
      if (operand.is_direct(visa::File::kGrf) && operand.offset == place(output, "W"))
        operand.offset = place(output, "V");
    }
  }
  shared.variables[shared.FindVariable("W").value()].location = place(output, "V");
  EXPECT_NE(regalloc::Check(strict, shared, {}).verdict, regalloc::Verdict::kProved);
  const Kernel loose = WithOptions(text, "", "dg2");
  shared.target = loose.target;
  EXPECT_EQ(regalloc::Check(loose, shared, {}).reason, "");
}

// In CM, the channels that a masked write leaves out keep their old value for any later reader.
TEST(Settings, InCmAMaskedWriteEndsNoLife) {
  const std::string text = SmallKernelText("V W", R"(
      (W) mov (8) V(0,0)<1>:d 7:w
      cmp (8) (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0:w
      (P.0) goto (8) done done
      mov (8) V(0,0)<1>:d 1:w
      (W) mov (8) W(0,0)<1>:d V(0,7)<0;1,0>:d
      out W
      done:
      join (8)
      end)");
  const Kernel cm = Parse("//.kernel_attr Target=\"cm\"\n" + text);
  EXPECT_TRUE(Parse(PrintKernel(cm)).attributes.cm);
  const regalloc::Allocation result = AllocateVerified(cm, {.force_spill_all = true});
  EXPECT_THAT(PrintKernel(result.kernel), HasSubstr("0x7:w"));
  Kernel lost = result.kernel;
  const auto seven = std::ranges::find_if(
      lost.instructions, [](const Instruction& inst) { return inst.src(0).is_immediate() && inst.src(0).bits() == 7; });
  seven->dst().offset = 100 * 32;
  EXPECT_NE(regalloc::Judge(cm, lost, {}).verdict, regalloc::Verdict::kProved);
}

TEST(Settings, ADumpWithTheNamesOfCmKeepsWhatAMaskedWriteLeaves) {
  const auto text = [](const std::string& name) {
    return SmallKernelText(name + " W", absl::StrReplaceAll(R"(
      mov (8) NAME(0,0)<1>:d 7:w
      cmp (8) (lt)P.0 null<1>:d X(0,0)<1;1,0>:d 0:w
      (P.0) goto (8) done done
      mov (8) NAME(0,0)<1>:d 1:w
      (W) mov (8) W(0,0)<1>:d NAME(0,7)<0;1,0>:d
      out W
      done:
      join (8)
      end)",
                                                            {{"NAME", name}}));
  };
  const Kernel dump = Parse(text("V32"));
  EXPECT_TRUE(dump.attributes.keeps_other_channels());
  EXPECT_FALSE(dump.attributes.cm);
  Kernel lost = AllocateVerified(dump, {}).kernel;
  const auto seven = std::ranges::find_if(
      lost.instructions, [](const Instruction& inst) { return inst.src(0).is_immediate() && inst.src(0).bits() == 7; });
  ASSERT_NE(seven, lost.instructions.end());
  seven->dst().offset = 100 * 32;
  EXPECT_NE(regalloc::Judge(dump, lost, {}).verdict, regalloc::Verdict::kProved);

  EXPECT_FALSE(Parse(text("V0032")).attributes.keeps_other_channels());
  const Kernel stated = Parse("//.kernel_attr Target=\"3d\"\n" + text("V32"));
  EXPECT_FALSE(Parse(PrintKernel(stated)).attributes.keeps_other_channels());
}

TEST(Xe3p, SpillsWithImmediateOffsetsFromS0) {
  const Kernel input = Parse(CurrentText("subcalls-cri-simd32"));
  for (const int offset : {0, 262'144, 15 << 20}) {
    const Options options{.force_spill_all = true, .spill_offset_bytes = offset};
    regalloc::Allocation result = AllocateVerified(input, options);
    const auto spill = std::ranges::find_if(result.kernel.instructions, [](const Instruction& inst) {
      return inst.inserted() && inst.src1_rows != 0 && inst.message_offset != 0;
    });
    ASSERT_NE(spill, result.kernel.instructions.end());
    EXPECT_THAT(PrintInstruction(result.kernel, *spill), ::testing::MatchesRegex(".*sendg.ugm \\(1\\).* s0.7:uq .*"));
    spill->src(2).offset -= 8;
    EXPECT_THAT(ErrorOf(Verify(input, result, options)), HasSubstr("s0.7"));
  }
}

TEST(Xe3p, UsesTheLargestModeButNotItsLastRegister) {
  const Kernel input = Parse(CurrentText("dpas_gemm_8x8_grf512-cri-simd16"));
  const RegisterSet written = GrfsWritten(AllocateVerified(input).kernel);
  EXPECT_GT(written.Last(), 256);
  EXPECT_FALSE(written.Test(511));
}

TEST(Xe3p, OnlyItHasOperandsOfFourGrfs) {
  const std::string text =
      ".declare Q size=256 type=q align=32\nmov (32) Q(0,0)<1>:q 1:w\n(W) send.gtwy (1) null:ud r0 0x2000010:ud "
      "{EOT}\n";
  EXPECT_OK(visa::ReadKernel(text, {.platform = "cri"}));
  EXPECT_THAT(ErrorOf(visa::ReadKernel(text, {.platform = "ptl"})), HasSubstr("at most two GRFs"));
}

TEST(Settings, WordsThatAreNotForComputeAreRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"pln (8) X(0,0)<1>:f X(0,0)<0;1,0>:f X(0,0)<1;1,0>:f", "'pln' is only for graphics"},
      {"send.urb (8) null:ud X(0,0) 0x2000000:ud", "'urb' is only for graphics"},
      {"sad2 (8) X(0,0)<1>:w X(0,0)<1;1,0>:b 1:w", "from before Xe"},
      {"(P.0.anyv) mov (8) X(0,0)<1>:d 1:w", "two flag registers"},
      {"mov (8) X(0,0)<1>:bool 1:w", "is replaced before register allocation"}};
  for (const auto& [line, cause] : refusals)
    EXPECT_THAT(ErrorOf(visa::ReadKernel(SmallKernelText("", line + "\nend"), {})), HasSubstr(cause));
}

TEST(Attributes, KernelTextObeysOrRefusesEachOnALine) {
  const auto read = [](std::string_view attributes) {
    return visa::ReadKernel(Concat("//.kernel_attr ", attributes, "\n", testing::SmallKernelText("V", "end")), {});
  };
  const Kernel kernel = Must(read("SimdSize=16 Target=0 NumGRF=\"256\" SpillMemOffset=4096 SepSpillPvtSS"));
  EXPECT_TRUE(kernel.attributes.cm && kernel.attributes.separate_spill_surface);
  EXPECT_EQ(kernel.grf_count, 256);
  EXPECT_EQ(kernel.private_bytes, 4096);
  EXPECT_THAT(testing::ErrorOf(read("Target=\"cmm\"")), HasSubstr("Target is"));
  EXPECT_THAT(testing::ErrorOf(read("Callable")), HasSubstr("composite"));
}

}  // namespace
}  // namespace spillway::testing
