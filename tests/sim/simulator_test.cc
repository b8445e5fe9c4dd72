// Each test gives the simulator a right allocation of a small kernel, and the same with one fault.
#include <set>
#include <string>

#include "absl/strings/str_replace.h"
#include "tests/support/fixtures.h"
#include "visa/sim/compare.h"
#include "visa/sim/run.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

using ::testing::AllOf;
using testing::ErrorOf;
using ::testing::HasSubstr;

constexpr std::string_view kDeclares = R"(
.declare In rf=r size=32 type=ud align=16 words (r1.0)
.declare A rf=r size=32 type=ud align=16 words
.declare B rf=r size=32 type=ud align=16 words
.declare Wide rf=r size=64 type=ud align=16 words
.declare P rf=f16 size=2 type=uw align=1 words
.declare X rf=a size=2 type=uw align=1 words
)";

// Expands a shorthand: `OUT v;` stores a GRF under the mask, `SPILL`, `MASKED_SPILL` and `FILL` use the first GRF of
// scratch, and `*` is the region and type of eight dwords.
Kernel Build(std::string_view body, std::string_view platform = "TGLLP") {
  const std::string text = absl::StrReplaceAll(
      Concat(kDeclares, body), {{"OUT ", "sends.dc1 (8) null:ud r1 "},
                                {";\n", " 0x4c:ud 0x2026e00:ud\n"},
                                {"MASKED_SPILL ", "sends.dc0 (8) null:ud r0 "},
                                {"SPILL ", "(W) sends.dc0 (8) null:ud r0 "},
                                {" TO_SLOT", " 0x4a:ud 0x20f0000:ud // dstLen=0, src0Len=1, src1Len=1; spill"},
                                {"FILL ", "(W) send.dc0 (16) "},
                                {" FROM_SLOT", ":ud r0 0x21c0000:ud // dstLen=1, src0Len=1, src1Len=0; fill"},
                                {"*", "<1;1,0>:ud"},
                                {"END", "(W) send.ts (1) null:ud r0 0x2000010:ud {EOT}"}});
  return testing::Parse(text, platform);
}

// `body` with its one occurrence of `from` replaced.
std::string With(std::string_view body, std::string_view from, std::string_view to) {
  std::string text(body);
  EXPECT_EQ(absl::StrReplaceAll({{ToAbsl(from), ToAbsl(to)}}, &text), 1) << from;
  return text;
}

std::string Verdict(std::string_view input, std::string_view output, const SimOptions& options = {},
                    std::string_view platform = "TGLLP") {
  return ErrorOf(CompareRuns(Build(input, platform), Build(output, platform), options));
}

constexpr std::string_view kTwoValues = R"(
add (8) A(0,0)<1>:ud r1.0* 0x1:ud
add (8) B(0,0)<1>:ud r1.0* 0x2:ud
OUT B(0,0);
OUT A(0,0);
END)";

constexpr std::string_view kOneRegister = R"(
add (8) r2.0<1>:ud r1.0* 0x1:ud
SPILL r2 TO_SLOT
add (8) r2.0<1>:ud r1.0* 0x2:ud
OUT r2;
FILL r2 FROM_SLOT
OUT r2;
END)";

TEST(Simulator, RejectsADroppedFill) {
  EXPECT_EQ(Verdict(kTwoValues, kOneRegister), "");
  EXPECT_THAT(Verdict(kTwoValues, With(kOneRegister, "FILL r2 FROM_SLOT", "")),
              AllOf(HasSubstr("test.g4:14: `sends.dc1"), HasSubstr("byte 0 of src1 (byte 0 of A)")));
}

TEST(Simulator, RejectsTwoLiveVariablesInOneRegister) {
  const auto placed = [](const char* a, const char* b) {
    return absl::StrReplaceAll(ToAbsl(kTwoValues), {{"A(0,0)", a}, {"B(0,0)", b}});
  };
  EXPECT_EQ(Verdict(kTwoValues, placed("r2.0", "r3.0")), "");
  EXPECT_THAT(Verdict(kTwoValues, placed("r2.0", "r2.0")), HasSubstr("of A"));
}

TEST(Simulator, RejectsADroppedReadModifyWrite) {
  constexpr std::string_view kInput = R"(
add (8) A(0,0)<1>:ud r1.0* 0x1:ud
mov (4) A(0,0)<1>:ud 0x7:ud
OUT A(0,0);
END)";
  constexpr std::string_view kOutput = R"(
add (8) r2.0<1>:ud r1.0* 0x1:ud
SPILL r2 TO_SLOT
FILL r3 FROM_SLOT
mov (4) r3.0<1>:ud 0x7:ud
SPILL r3 TO_SLOT
FILL r4 FROM_SLOT
OUT r4;
END)";
  EXPECT_EQ(Verdict(kInput, kOutput), "");
  EXPECT_THAT(Verdict(kInput, With(kOutput, "FILL r3 FROM_SLOT", "")), HasSubstr("(byte 16 of A) is undefined"));
}

constexpr std::string_view kBranch = R"(
add (8) A(0,0)<1>:ud r1.0* 0x1:ud
cmp (8) (lt)P.0 null<1>:ud r1.0* 0x9:ud
(P.0) goto (8) after after
BB1 [NoMaskWA]
add (8) A(0,0)<1>:ud r1.0* 0x2:ud
after:
join (8)
OUT A(0,0);
END)";

constexpr std::string_view kSpilledBranch = R"(
add (8) r2.0<1>:ud r1.0* 0x1:ud
SPILL r2 TO_SLOT
cmp (8) (lt)f0.0 null<1>:ud r1.0* 0x9:ud
(f0.0) goto (8) after after
BB1 [NoMaskWA]
add (8) r3.0<1>:ud r1.0* 0x2:ud
MASKED_SPILL r3 TO_SLOT
after:
join (8)
FILL r4 FROM_SLOT
OUT r4;
END)";

TEST(Simulator, RejectsANoMaskStoreOverParkedChannels) {
  EXPECT_EQ(Verdict(kBranch, kSpilledBranch), "");
  EXPECT_THAT(Verdict(kBranch, With(kSpilledBranch, "MASKED_SPILL", "SPILL")), HasSubstr("of A) is undefined"));
}

TEST(Simulator, KnowsThatOwordStoresIgnoreTheMask) {
  const std::string oword = With(kSpilledBranch, "MASKED_SPILL r3 TO_SLOT", R"(
(W) mov (8) r5.0<1>:ud r0.0*
(W) mov (1) r5.2<1>:ud 0x0:ud
sends.dc0 (8) null:ud r5 r3 0x4a:ud 0x20a02ff:ud // dstLen=0, src0Len=1, src1Len=1; spill)");
  EXPECT_THAT(Verdict(kBranch, oword), HasSubstr("of A) is undefined"));
  EXPECT_EQ(Verdict(kBranch, With(oword, "BB1 [NoMaskWA]", "BB1\nFILL r3 FROM_SLOT")), "");
}

TEST(Simulator, RunsInsertedNoMaskCodeWithNoChannelOnFusedEus) {
  // The block's own code is masked, so only the store runs, and r3 holds nothing.
  const std::string unguarded = With(kSpilledBranch, "add (8) r3.0<1>:ud r1.0* 0x2:ud\nMASKED_SPILL r3 TO_SLOT", R"(
(W) mov (8) r3.0<1>:ud r2.0*
add (8) r3.0<1>:ud r1.0* 0x2:ud
SPILL r3 TO_SLOT)");
  const std::string guarded = With(unguarded, "SPILL r3", R"(
(W) mov (1) f1.0<1>:uw 0x0:uw // ; guard
cmp (8) (eq)f1.0 null<1>:uw r9.0<0;1,0>:uw r9.0<0;1,0>:uw // ; guard
(W&f1.0.any8h) sends.dc0 (8) null:ud r0 r3)");
  EXPECT_EQ(Verdict(kBranch, unguarded, {.runs = 40}), "");
  EXPECT_THAT(Verdict(kBranch, unguarded, {.runs = 40, .fused_eus = true}), HasSubstr("of A) is undefined"));
  EXPECT_EQ(Verdict(kBranch, guarded, {.runs = 40, .fused_eus = true}), "");
}

TEST(Simulator, ProtectsParkedChannelsFromOtherChannelsReads) {
  constexpr std::string_view kInput = R"(
add (8) A(0,0)<1>:ud r1.0* 0x1:ud
cmp (8) (lt)f0.0 null<1>:ud r1.0* 0x9:ud
(f0.0) goto (8) else else
add (8) B(0,0)<1>:ud r1.0* 0x2:ud
OUT B(0,0);
goto (8) else after
else:
join (8) after
(W) OUT A(0,0);
after:
join (8)
END)";
  const std::string shared = absl::StrReplaceAll(ToAbsl(kInput), {{"A(0,0)", "r2.0"}, {"B(0,0)", "r2.0"}});
  EXPECT_THAT(Verdict(kInput, shared), HasSubstr("of A"));
  EXPECT_EQ(Verdict(kInput, shared, {.ignore_parked_reads = true}), "");
  // A masked write in the branch ends the life of the parked channels' bytes.
  const auto rewritten = [](std::string_view body, std::string_view dst) {
    return With(body, "(W) OUT", Concat("mov (8) ", dst, "<1>:ud 0x5:ud\n(W) OUT"));
  };
  EXPECT_EQ(Verdict(rewritten(kInput, "A(0,0)"), rewritten(shared, "r2.0")), "");
}

TEST(Simulator, RunsWideInstructionsAsTwoHalves) {
  const auto widening = [](std::string_view narrow, std::string_view wide, std::string_view high) {
    return Concat("(W) add (16) ", narrow, "<1>:uw r1.0<1;1,0>:uw 0x1:uw\n(W) mov (16) ", wide, "<1>:ud ", narrow,
                  "<1;1,0>:uw\nOUT ", high, ";\nEND");
  };
  const std::string input = widening("A(0,0)", "Wide(0,0)", "Wide(1,0)");
  EXPECT_EQ(Verdict(input, widening("r3.0", "r2.0", "r3")), "");
  EXPECT_THAT(Verdict(input, widening("r2.0", "r2.0", "r3")), HasSubstr("byte 32 of Wide"));
}

TEST(Simulator, FollowsAddressesToWhereverTheVariableIs) {
  constexpr std::string_view kInput = R"(
(W) add (8) A(0,0)<1>:ud r1.0* 0x1:ud
(W) add (1) X(0,0)<1>:uw r1.0<0;1,0>:uw &A+0
mov (8) B(0,0)<1>:ud r[X(0,0), 0]<0;1,0>:ud
OUT B(0,0);
END)";
  constexpr std::string_view kOutput = R"(
(W) add (8) r7.0<1>:ud r1.0* 0x1:ud
(W) add (1) a0.3<1>:uw r1.0<0;1,0>:uw &A(r7.0:ud)+0
mov (8) r2.0<1>:ud r[a0.3, 0]<0;1,0>:ud
OUT r2;
END)";
  EXPECT_EQ(Verdict(kInput, kOutput), "");
  EXPECT_THAT(Verdict(kInput, With(kOutput, "&A(r7", "&A(r8")), HasSubstr("of B) is undefined"));
}

TEST(Simulator, KeepsTwoAddressesApartInOneDword) {
  constexpr std::string_view kInput = R"(
(W) add (8) A(0,0)<1>:ud r1.0* 0x1:ud
(W) add (8) B(0,0)<1>:ud r1.0* 0x2:ud
(W) mov (1) a0.4<1>:uw &A+0
(W) mov (1) a0.5<1>:uw &B+0
add (8) Wide(0,0)<1>:ud r[a0.4, 0]* r[a0.5, 0]*
OUT Wide(0,0);
END)";
  constexpr std::string_view kSaveAndRestore = R"((W) mov (1) r9.0<1>:ud a0.2<0;1,0>:ud
(W) mov (1) a0.2<1>:ud r9.0<0;1,0>:ud
add (8) Wide)";
  EXPECT_EQ(Verdict(kInput, With(kInput, "add (8) Wide", kSaveAndRestore)), "");
}

TEST(Simulator, ChecksTheHeaderAndTheReachOfSpillMessages) {
  EXPECT_THAT(Verdict(kTwoValues, With(kOneRegister, "SPILL r2", "(W) sends.dc0 (8) null:ud r1 r2")),
              HasSubstr("not a copy of r0"));
  EXPECT_EQ(Verdict(kTwoValues, kOneRegister, {.scratch_bytes = 32}), "");
  EXPECT_THAT(Verdict(kTwoValues, kOneRegister, {.scratch_bytes = 0}), HasSubstr("outside the spill area"));
  EXPECT_THAT(Verdict(kTwoValues, kOneRegister, {.spill_offset_bytes = 64}), HasSubstr("outside the spill area"));
}

TEST(Simulator, ChecksTheSurfaceOfLscMessages) {
  const std::string lsc = With(kOneRegister, "SPILL r2 TO_SLOT", R"(
(W) and (1) r9.1<1>:ud r0.5<0;1,0>:ud 0xfffffc00:ud
(W) shr (1) a0.2<1>:ud r9.1<0;1,0>:ud 0x4:ud
(W) mov (1) r9.0<1>:ud 0x0:ud
(W) sends.ugm (1) null:ud r9 r2 a0.2<0;1,0>:ud 0x4200c504:ud // dstLen=0, src0Len=1, src1Len=1; spill)");
  EXPECT_EQ(Verdict(kTwoValues, lsc, {}, "DG2"), "");
  EXPECT_THAT(Verdict(kTwoValues, With(lsc, "0x4:ud", "0x3:ud"), {}, "DG2"), HasSubstr("scratch surface"));
  EXPECT_THAT(Verdict(kTwoValues, With(lsc, "0x4200c504", "0x4200d504"), {}, "DG2"), HasSubstr("lengths"));
  EXPECT_THAT(Verdict(kTwoValues, lsc), HasSubstr("does not have this scratch message"));
}

TEST(Simulator, RunsSpillIntrinsicsOnVariables) {
  constexpr std::string_view kOutput = R"(
add (8) A(0,0)<1>:ud r1.0* 0x1:ud
(W) intrinsic.spill.1 (8) A(0,0) Scratch[2x32]
add (8) A(0,0)<1>:ud r1.0* 0x2:ud
OUT A(0,0);
(W) intrinsic.fill.1 (8) B(0,0) Scratch[2x32]
OUT B(0,0);
END)";
  EXPECT_EQ(Verdict(kTwoValues, kOutput), "");
  EXPECT_THAT(Verdict(kTwoValues, With(kOutput, "B(0,0) Scratch[2", "B(0,0) Scratch[1")), HasSubstr("is undefined"));
}

TEST(Simulator, FollowsTheFlagsWhenExact) {
  constexpr std::string_view kInput = "mov (8) A(0,0)<1>:ud 0x3:ud\nOUT A(0,0);\nEND";
  constexpr std::string_view kCountingLoop = R"(
mov (8) r2.0<1>:ud 0x0:ud
again:
add (8) r2.0<1>:ud r2.0* 0x1:ud
cmp (8) (lt)f0.0 null<1>:ud r2.0* 0x3:ud
(f0.0) goto (8) after again
after:
join (8)
OUT r2;
END)";
  EXPECT_EQ(Verdict(kInput, kCountingLoop, {.exact = true}), "");
  EXPECT_THAT(Verdict(kInput, With(kCountingLoop, "0x3:ud", "0x4:ud"), {.exact = true}),
              HasSubstr("is 0x04, but 0x03"));
  EXPECT_THAT(Verdict(kInput, With(kCountingLoop, "0x1:ud", "0x0:ud"), {.exact = true}), HasSubstr("runs on"));
}

constexpr std::string_view kCaller = R"(
add (8) A(0,0)<1>:ud r1.0* 0x1:ud
mov (8) %arg(0,0)<1>:ud r1.0*
pseudo_fcall (8) callee
sends.dc1 (8) null:ud A(0,0) %retval(0,0);
END)";

constexpr std::string_view kAllocatedCaller = R"(
.declare R0_Copy0 rf=r size=32 type=ud align=16 words (r125.0)
(W) mov (8) r126.0<1>:ud r125.0*
(W) mov (1) r127.3<1>:ud 0x0:ud
(W) mov (1) r127.2<1>:ud 0x4:ud
add (8) r60.0<1>:ud r1.0* 0x1:ud
mov (8) r26.0<1>:ud r1.0*
pseudo_fcall (8) r127.0<1>:ud callee
sends.dc1 (8) null:ud r60 r26;
END)";

constexpr std::string_view kCallee = R"(
.kernel callee
add (8) A(0,0)<1>:ud %arg(0,0)* 0x1:ud
add (8) %retval(0,0)<1>:ud A(0,0)* 0x2:ud
pseudo_fret (8))";

constexpr std::string_view kAllocatedCallee = R"(
.kernel callee
(W) mov (1) r126.2<1>:ud r127.2<0;1,0>:ud
(W) sends.dc0 (8) null:ud r126 r60 0x4a:ud 0x20a02ff:ud // dstLen=0, src0Len=1, src1Len=1; spill
add (8) r60.0<1>:ud r26.0* 0x1:ud
add (8) r26.0<1>:ud r60.0* 0x2:ud
(W) send.dc0 (8) r60:ud r126 0x21802ff:ud // dstLen=1, src0Len=1, src1Len=0; fill
pseudo_fret (8) r127.0<2;2,1>:ud)";

TEST(Simulator, CalleeClobbersCallerSaveRegisters) {
  EXPECT_EQ(Verdict(kCaller, kAllocatedCaller), "");
  EXPECT_THAT(Verdict(kCaller, absl::StrReplaceAll(ToAbsl(kAllocatedCaller), {{"r60", "r59"}})),
              HasSubstr("of A) is undefined"));
  EXPECT_THAT(Verdict(kCaller, With(kAllocatedCaller, "r26.0<1>", "r27.0<1>")), HasSubstr("of the arguments"));
}

TEST(Simulator, CallerChecksWhatItWasPromised) {
  const auto verdict = [](std::string_view from, std::string_view to) {
    return Verdict(kCallee, With(kAllocatedCallee, from, to));
  };
  EXPECT_EQ(Verdict(kCallee, kAllocatedCallee), "");
  EXPECT_THAT(verdict("r60:ud r126", "r59:ud r126"), HasSubstr("callee-save r60"));
  EXPECT_THAT(verdict("r127.2<0", "r127.3<0"), HasSubstr("outside the spill area"));
  EXPECT_THAT(verdict("pseudo_fret", "(W) mov (1) r127.3<1>:ud 0x1:ud\npseudo_fret"), HasSubstr("frame register"));
  EXPECT_THAT(verdict("pseudo_fret", "(W) mov (1) r127.0<1>:ud 0x1:ud\npseudo_fret"), HasSubstr("return address"));
}

TEST(Simulator, LinksCallsByName) {
  const Kernel caller = Build(kCaller);
  const Kernel callee = Build(kCallee);
  const Kernel allocated_caller = Build(kAllocatedCaller);
  const auto linked = [&](std::string_view body) {
    const Kernel allocated_callee = Build(body);
    return ErrorOf(
        CompareLinkedRuns(std::array<LinkedUnit, 2>{{{&caller, &allocated_caller}, {&callee, &allocated_callee}}}, {}));
  };
  EXPECT_EQ(linked(kAllocatedCallee), "");
  EXPECT_THAT(linked(With(kAllocatedCallee, "0x2:ud", "0x3:ud")), HasSubstr("of the results"));
}

TEST(Simulator, ShowsObserversTheStateBeforeEachInstruction) {
  const Kernel input = Build(kTwoValues);
  const Kernel output = Build(kOneRegister);
  std::vector<SimByte> in_variable;
  std::vector<SimByte> in_slot;
  EXPECT_OK(ObserveRun(
      input, output, {},
      [&](InstId, const ThreadView& view) { in_variable.push_back(view.VariableByte(*input.FindVariable("A"), 3)); },
      [&](InstId, const ThreadView& view) { in_slot.push_back(view.ScratchByte(3)); }));
  ASSERT_EQ(Count(in_variable), input.instructions.size());
  ASSERT_EQ(Count(in_slot), output.instructions.size());
  EXPECT_EQ(in_variable[0].defined, 0);
  EXPECT_EQ(in_variable[1].defined, 0xFF);
  EXPECT_FALSE(in_slot[1].Matches(in_variable[1]));
  EXPECT_TRUE(in_slot[2].Matches(in_variable[1]));
}

}  // namespace
}  // namespace spillway::visa
