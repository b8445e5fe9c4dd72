// What the hardware needs beyond a kernel's meaning: lowering adds it, and the checker misses it when it is gone.
#include <algorithm>
#include <utility>

#include "regalloc/check/checker.h"
#include "regalloc/driver/verify.h"
#include "tests/asm/listing.h"
#include "tests/support/kernels.h"
#include "visa/asm/assembly.h"
#include "visa/ir/edits.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

using regalloc::Verdict;
using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using testing::Must;
using ::testing::Not;

std::string CaseText(std::string_view name) {
  return testing::Slurp(testing::SourcePath(Concat("tests/kernels/hardware/", name, ".g4")));
}

std::string With(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

// A kernel with its allocation, lowered and verified.
struct Lowering {
  explicit Lowering(std::string_view text, Options options = {}) : input(testing::Parse(text)) {
    options.stage = Stage::kAssembly;
    output = testing::AllocateVerified(input, options).kernel;
  }

  absl::StatusOr<Assembly> Print() const { return PrintAssembly(output, {}); }

  std::vector<std::string> Code() const {
    std::vector<std::string> code;
    for (const testing::ListedInstruction& inst : testing::InstructionsIn(Must(Print()).text))
      code.push_back(inst.code);
    return code;
  }

  // The instructions that follow the first one with `part` in its text.
  std::vector<std::string> After(std::string_view part) const {
    const std::vector<std::string> code = Code();
    const auto found = std::ranges::find_if(code, [&](const auto& each) { return Contains(each, part); });
    return {found == code.end() ? found : found + 1, code.end()};
  }

  // Of the inserted instructions with `part` in their dump text.
  InstId Find(std::string_view part, int skipped = 0) const {
    for (const InstId id : output.instructions.ids()) {
      const Instruction& inst = output.instructions[id];
      if (inst.inserted() && Contains(PrintInstruction(output, inst), part) && skipped-- == 0) return id;
    }
    throw std::runtime_error(Concat("nothing inserted has ", part));
  }

  std::string Objection(const Kernel& changed) const {
    const regalloc::CheckResult result = regalloc::Check(input, changed, {.lowered = true});
    return result.verdict == Verdict::kWrong ? result.reason : "";
  }

  std::string ObjectionWithout(std::string_view part, int skipped = 0) const {
    Kernel changed = output;
    Edits edits;
    edits.Delete(Find(part, skipped));
    edits.Apply(changed);
    return Objection(changed);
  }

  Kernel input;
  Kernel output;
};

std::string WithFence(std::string_view platform, std::string_view fence) {
  return testing::SmallKernelText("F", Concat(fence, R"(
      (W) send.gtwy (1) null:ud R0_Copy0(0,0) 0x2000004:ud
      (W) wait
      out X
      end)"),
                                  platform);
}

constexpr std::string_view kLscFence = "(W) sends.slm (1) F(0,0):ud R0_Copy0(0,0) null 0x0:ud 0x210001f:ud";

TEST(Fences, CannotStartAnAtomicChain) {
  EXPECT_THAT(ErrorOf(Lowering(WithFence("DG2", Concat(kLscFence, " {Atomic}"))).Print()),
              HasSubstr("{Atomic} forbids"));
}

TEST(Assembly, RefusesWhatThePlatformLacksByName) {
  const auto error = [](std::string_view platform, std::string_view code) {
    return ErrorOf(Lowering(testing::SmallKernelText("V", Concat(code, "\nout V\nend"), platform)).Print());
  };
  constexpr std::string_view kDpas = "dpas.1x1 (8) V(0,0):d null:d X(0,0):d X(0,0):d // ; s8.s8";
  EXPECT_THAT(error("MTL", kDpas), HasSubstr("MTL has no dpas"));
  EXPECT_THAT(error("TGLLP", kDpas), HasSubstr("TGLLP has no dpas"));
  EXPECT_THAT(error("DG2", "mov (8) V(0,0)<1>:d 1:w {Fwd}"), HasSubstr("DG2 has no mov with {Fwd}"));
  EXPECT_THAT(error("TGLLP", "mov (8) V(0,0)<1>:f X(0,0)<1;1,0>:bf"), HasSubstr("with the type :bf"));
}

TEST(Fences, EachKindIsWaitedFor) {
  const std::vector<std::pair<std::string_view, std::string_view>> fences = {
      {"DG2", kLscFence},
      {"DG2", "(W) sends.ugm (1) F(0,0):ud R0_Copy0(0,0) null 0x0:ud 0x214021f:ud"},
      {"DG2", "(W) sends.tgm (1) F(0,0):ud R0_Copy0(0,0) null 0x0:ud 0x210021f:ud"},
      {"DG2", "(W) send.smpl (8) F(0,0):ud R0_Copy0(0,0) 0x219f000:ud"},
      {"TGLLP", "(W) send.dc0 (8) F(0,0):ud R0_Copy0(0,0) 0x219e0fe:ud"},
      {"TGLLP",
       "(W) mov (1) a0.0<1>:ud X(0,0)<0;1,0>:ud\n"
       "(W) send.dc0 (8) F(0,0):ud R0_Copy0(0,0) a0.0<0;1,0>:ud // dstLen=1, src0Len=1, src1Len=0"}};
  for (const auto& [platform, fence] : fences) {
    const Lowering lowering(WithFence(platform, fence));
    const int response = lowering.output.instructions[lowering.Find("null").previous()].dst().offset / 32;
    EXPECT_EQ(lowering.After("send.").front(), Concat("(W) mov (8|M0) null<1>:ud r", response, ".0<1;1,0>:ud"));
    EXPECT_THAT(lowering.ObjectionWithout("mov (8) null"), HasSubstr("nothing waits for its response")) << fence;
    EXPECT_THAT(Lowering(WithFence(platform, fence), {.force_spill_all = true}).Code(),
                ::testing::Contains(HasSubstr("mov (8|M0) null")));
  }
}

TEST(Fences, OtherMessagesAreNot) {
  for (const std::string_view other : {"(W) sends.slm (1) F(0,0):ud R0_Copy0(0,0) null 0x0:ud 0x2108500:ud",
                                       "(W) send.dc0 (8) null:ud R0_Copy0(0,0) 0x209c000:ud"}) {
    EXPECT_THAT(Lowering(WithFence("DG2", other)).Code(), Not(::testing::Contains(HasSubstr("mov (8|M0) null"))));
  }
}

TEST(Fences, TheWaitMustReadTheResponseBeforeTheNextMessage) {
  const Lowering lowering(WithFence("DG2", kLscFence));
  const InstId wait = lowering.Find("null");
  Kernel late = lowering.output;
  std::swap(late.instructions[wait], late.instructions[wait.next()]);
  EXPECT_THAT(lowering.Objection(late), HasSubstr("nothing waits"));
  Kernel elsewhere = lowering.output;
  elsewhere.instructions[wait].src(0).offset += 32;
  EXPECT_THAT(lowering.Objection(elsewhere), HasSubstr("nothing waits"));
}

TEST(HardwareCode, IsOnlyAskedOfALoweredKernel) {
  const Kernel input = testing::Parse(WithFence("DG2", kLscFence));
  const regalloc::Allocation plain = testing::AllocateVerified(input);
  EXPECT_EQ(regalloc::Judge(input, plain.kernel, {}).reason, "");
  EXPECT_THAT(ErrorOf(regalloc::Verify(input, plain, {.stage = Stage::kAssembly})), HasSubstr("is a fence"));
}

TEST(HardwareCode, MarksItsListingAsLowered) {
  const Lowering lowering(WithFence("DG2", Concat(kLscFence, "\n", kLscFence)));
  const std::string text = PrintKernel(lowering.output);
  EXPECT_EQ(regalloc::Judge(lowering.input, testing::Parse(text), {}).reason, "");
  const size_t first_wait = text.rfind('\n', text.find("; hardware"));
  const std::string without = text.substr(0, first_wait) + text.substr(text.find('\n', first_wait + 1));
  EXPECT_THAT(regalloc::Judge(lowering.input, testing::Parse(without), {}).reason, HasSubstr("is a fence"));
}

TEST(HardwareCode, MayNotChangeAValue) {
  const Lowering lowering(WithFence("DG2", kLscFence));
  Kernel changed = lowering.output;
  changed.instructions[lowering.Find("null")].dst() = Operand::Register(File::kGrf, 64, Type::kUD).AsDst();
  EXPECT_THAT(lowering.Objection(changed), HasSubstr("is neither a wait for a fence nor a workaround"));
}

constexpr std::string_view kZero = "(W) mov (16|M0) a0.0<1>:uw 0x0:uw";

TEST(Addresses, AreZeroedAtEntryForASourceWithOneForEachChannel) {
  for (const bool spill : {false, true}) {
    // Without the input's own initialisation.
    const Lowering lowering(With(CaseText("vxh2"), "(W) mov (16) A16(0,0)<1>:uw 0:uw\n", ""),
                            {.force_spill_all = spill});
    const std::vector<std::string> code = lowering.Code();
    EXPECT_EQ(*std::ranges::find_if(code, [](const auto& each) { return Contains(each, "a0."); }), kZero);
    EXPECT_THAT(lowering.ObjectionWithout("mov (16) a0.0<1>:uw 0x0"), HasSubstr("a0 is not zeroed at entry"));
  }
  EXPECT_EQ(std::ranges::count(Lowering(CaseText("vxh2")).Code(), kZero), 2);
  EXPECT_EQ(std::ranges::count(Lowering(With(CaseText("vxh2"), "<1,0>", "<1;1,0>")).Code(), kZero), 1);
}

TEST(Addresses, AreZeroedAgainAfterAStackCall) {
  const Lowering lowering(With(CaseText("vxh2"), "(W) mov (16) A16(0,0)<1>:uw 0:uw", "pseudo_fcall (16) f"));
  EXPECT_EQ(lowering.After("call").front(), kZero);
  EXPECT_THAT(lowering.ObjectionWithout("mov (16) a0.0<1>:uw 0x0", 1), HasSubstr("may leave anything in a0"));
}

TEST(Addresses, ThatArriveAsInputsAreKept) {
  const Lowering lowering(testing::SmallKernelText("V", R"(
      .declare A rf=a size=16 type=uw align=8
      .declare B rf=a size=2 type=uw (a0.15) Input
      add (8) V(0,0)<1>:d X(0,0)<1;1,0>:d B(0,0)<0;1,0>:uw
      (W) mov (8) A(0,0)<1>:uw &X+0
      add (8) V(0,0)<1>:d r[A(0,0), 0]<1,0>:d V(0,0)<1;1,0>:d
      out V
      end)"));
  EXPECT_THAT(lowering.Code(), ::testing::Contains("(W) mov (1|M0) a0.14<1>:uw 0x0:uw"));
  EXPECT_THAT(lowering.Code(), Not(::testing::Contains("(W) mov (1|M0) a0.15<1>:uw 0x0:uw")));
}

TEST(EndOfThread, ClearsTheAccumulatorAndIsFollowedByANop) {
  const Lowering lowering(CaseText("brk"));
  EXPECT_THAT(lowering.After("(W) mov (16|M0) acc0.0<1>:f 0x0:f"), ElementsAre(HasSubstr("{EOT}"), "nop"));
  EXPECT_THAT(lowering.ObjectionWithout("acc0"), HasSubstr("without clearing acc0, as TGLLP requires"));
  Kernel early = lowering.output;
  const InstId clear = lowering.Find("acc0");
  std::swap(early.instructions[clear], early.instructions[clear.previous()]);
  EXPECT_THAT(lowering.Objection(early), HasSubstr("nor a workaround in its place"));
  EXPECT_THAT(Lowering(CaseText("vxh2")).After("send.ugm"), ElementsAre(HasSubstr("mov"), HasSubstr("{EOT}")));
}

TEST(EndOfThread, HasTwoIdleSelectsInTheLargeMode) {
  const std::string text = testing::SmallKernelText("", R"(
      .declare KEPT size=32 type=d align=16 (r1.0) Input_Output
      out X
      end)");
  EXPECT_THAT(Lowering(text).Code(), Not(::testing::Contains(HasSubstr("csel"))));
  const Lowering large("//.thread_config numGRF=256\n" + text);
  EXPECT_THAT(
      large.After("(W) csel (4|M0) (eq)f0.0 r1.0<1>:w r1.0<1;0>:w r1.0<1;0>:w r1.0<1>:w"),
      ElementsAre("(W) csel (4|M0) (eq)f0.0 r1.4<1>:f r1.4<1;0>:f r1.4<1;0>:f r1.4<1>:f", HasSubstr("{EOT}"), "nop"));
  EXPECT_THAT(large.ObjectionWithout("csel"), HasSubstr("without the integer csel"));
  EXPECT_THAT(large.ObjectionWithout("csel", 1), HasSubstr("without the float csel"));
  Kernel changed = large.output;
  changed.instructions[large.Find("csel")].src(1).offset += 32;
  EXPECT_THAT(large.Objection(changed), HasSubstr("nor a workaround"));
}

TEST(Divergence, FollowsAnIdleSelect) {
  const std::string_view select = "(W) csel (4|M0) (eq)f0.0 r1.0<1>:w r1.0<1;0>:w r1.0<1;0>:w r1.0<1>:w";
  const std::string text =
      With(CaseText("brk"), "last:\n", "(P.0) send.dc1 (8) X(0,0):d ADDR(0,0) 0x2106e00:ud\nlast:\n");
  const Lowering lowering(text);
  const std::vector<std::string> code = lowering.Code();
  std::vector<std::string> served;
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i] == select) served.push_back(code[i + 1]);
  }
  EXPECT_THAT(served, ElementsAre(HasSubstr("break"), HasSubstr("send.dc1"), HasSubstr("while")));
  for (int i = 0; i < 3; ++i) EXPECT_THAT(lowering.ObjectionWithout("csel", i), HasSubstr("lacks the csel"));
  EXPECT_THAT(Lowering(With(text, "TGLLP", "DG2")).Code(), Not(::testing::Contains(select)));
}

TEST(HardwareCase, ABindingTableIndexIsNoSurfaceOffset) {
  EXPECT_THAT(Lowering(CaseText("bti")).Code(),
              ::testing::Contains(MatchesRegex("send.ugm .* r4 r[0-9]+ a0.[02] 0x64000504")));
  EXPECT_THAT(Lowering(With(CaseText("bti"), "0x64000504", "0x44000504")).Code(),
              ::testing::Contains(MatchesRegex("send.ugm .* r4 r[0-9]+:2 a0.[02] 0x44000504 .ExBSO.")));
}

TEST(HardwareCase, ANamedBarrierKeepsItsId) {
  for (const bool spill : {false, true}) {
    const Lowering lowering(CaseText("nbar"), {.force_spill_all = spill});
    const std::vector<std::string> code = lowering.Code();
    const auto wait = std::ranges::find_if(code, [](const auto& each) { return Contains(each, "sync.bar"); });
    ASSERT_NE(wait, code.end());
    ASSERT_THAT(*wait, MatchesRegex("\\(W\\) sync.bar f[0-3].[01]:uw"));
    EXPECT_THAT(wait[-1], HasSubstr(Concat("mov (1|M0) ", wait->substr(13, 4), "<1>:uw")));
  }
  EXPECT_THAT(ErrorOf(Lowering(With(CaseText("nbar"), "PVC", "DG2")).Print()), HasSubstr("DG2 has no named barriers"));
}

TEST(HardwareCase, ABreakNamesTheWhileItself) {
  for (const std::string_view branch : {"break", "cont"}) {
    const std::string text = With(CaseText("brk"), "break", branch);
    const Lowering lowering(text, {.force_spill = {testing::HandleOf(testing::Parse(text), "Q")}});
    EXPECT_THAT(Must(lowering.Print()).text,
                ::testing::ContainsRegex(
                    Concat(branch,
                           " \\(8.M0\\) +B3_last  W3 .*\nB3_last:\n[^\n]*inserted: fill\n[^\n]*csel[^\n]*\n"
                           "W3:\n\\(f[01].[01]\\) +while")));
  }
}

TEST(HardwareCase, AContMayNotSkipCodeBeforeTheWhile) {
  const std::string text = With(CaseText("brk"), "last:\n", "last:\nadd (8) X(0,0)<1>:d X(0,0)<1;1,0>:d 2:w\n");
  EXPECT_THAT(Lowering(text).Code(), ::testing::Contains(HasSubstr("B3_last W3")));
  EXPECT_THAT(ErrorOf(Lowering(With(text, "break", "cont")).Print()), HasSubstr("the machine wakes them at the while"));
}

TEST(HardwareCase, StochasticRoundingGivesAnEightBitFloat) {
  EXPECT_THAT(Lowering(CaseText("srnd")).Code(),
              ::testing::Contains(MatchesRegex("srnd .*<1>:bf8 r2.0<1;1,0>:hf r4.0<1;1,0>:hf")));
  EXPECT_THAT(Lowering(With(With(CaseText("srnd"), "<1>:ub", "<1>:b"), "PVCXT", "XE3")).Code(),
              ::testing::Contains(HasSubstr("<1>:hf8 r2")));
}

TEST(HardwareCase, MoviHasASecondSource) {
  EXPECT_THAT(Lowering(CaseText("movi")).Code(), ::testing::Contains(MatchesRegex("movi .* r.a0.0,0.<1,0>:d null:d")));
}

TEST(Spelling, OfXe3p) {
  const auto spelled = [](std::string_view line, std::string_view platform = "cri") {
    const Kernel kernel = testing::Parse(Concat("//.thread_config numGRF=", platform == "cri" ? 512 : 128, "\n", line,
                                                "\n(W) send.gtwy (1) null:ud r127 0x2000010:ud {EOT}\n"),
                                         platform);
    const absl::StatusOr<Assembly> assembly = PrintAssembly(kernel, {});
    return assembly.ok() ? testing::InstructionsIn(assembly->text).front().code : ErrorOf(assembly);
  };
  const std::string lengths = " // dstLen=2, src0Len=4, src1Len=0";
  EXPECT_EQ(spelled("sendg.ugm (32) r10 r4 null s0.2:uq 0x100000009180" + lengths),
            "sendg.ugm (32|M0) r10 r4:4 null:0 s0.16 0x100000009180");
  EXPECT_EQ(spelled("sendg.ugm (32) r300 r4 null 0x9180" + lengths), "sendgx.ugm (32|M0) r300 r4:4 null:0 0x9180");
  const std::string_view tanh = "math.tanh (16) r2.0<1>:f r3.0<1;1,0>:f";
  EXPECT_EQ(spelled(tanh), "math.tanh (16|M0) r2.0<1>:f r3.0<1;1,0>:f");
  EXPECT_THAT(spelled(tanh, "ptl"), HasSubstr("XE3 has no math.tanh"));
  EXPECT_THAT(spelled("lfsr.b32 (16) r2.0<1>:ud r3.0<1;1,0>:ud 1:uw", "ptl"), HasSubstr("XE3 has no lfsr.b32"));
  EXPECT_EQ(spelled("(W&f0.0.any) mov (8) r2.0<1>:d 1:w", "dg2"), "(W&f0.0.any8h) mov (8|M0) r2.0<1>:d 0x1:w");
  EXPECT_EQ(spelled("(W) sync_allwr"), "(W) sync.allwr null");
  EXPECT_EQ(spelled("(W) intrinsic.breakpoint"), "(W) sync.nop null {Breakpoint}");
}

}  // namespace
}  // namespace spillway::visa
