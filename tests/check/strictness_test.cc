// Outputs that change the input's code, add code that no machine has, or break a rule where the pairing is unsure.
#include <initializer_list>

#include "tests/check/listing.h"
#include "visa/support/strings.h"

namespace spillway::regalloc {
namespace {

struct Edit {
  std::string_view before;
  std::string_view after;
  std::string cause;
};

void ExpectEachWrong(const Listing& listing, std::initializer_list<Edit> edits) {
  ASSERT_EQ(listing.JudgeWithRuns(), "proved");
  for (const Edit& edit : edits)
    EXPECT_THAT(listing.WithOutput(edit.before, edit.after).JudgeWithRuns(), IsWrong(edit.cause)) << edit.after;
}

constexpr std::string_view kEveryField = R"(
    + .declare A size=32 type=d align=16 (r10.0)
    + .declare P rf=f16 size=2 type=uw (f0.0)
    add (8) A=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    cmp (8) (lt)P=f0.0 null<1>:d A=r10<1;1,0>:d 0x9:w
    (P=f0.0) math.inv (8) B=r11<1>:f A=r10<1;1,0>:f null:f
    sends.ugm (8) null:ud IN=r2 B=r11 0x40:ud 0x2000504:ud // ; flat[A+0x10]; dstLen=0, src0Len=1, src1Len=1
    EXIT)";

TEST(Strictness, ComparesEveryFieldWithOrWithoutOrigins) {
  for (const Listing& listing : {Listing(kEveryField), Listing(kEveryField).WithoutOrigins()}) {
    ExpectEachWrong(listing, {{"add (8)", "or (8)", "differs"},
                              {"add (8)", "add (4)", "differs"},
                              {"add (8)", "add (8|M8)", ""},
                              {"add (8) r10", "add (8) (sat)r10", "differs"},
                              {"r2<1;1,0>:d", "-r2<1;1,0>:d", "differs"},
                              {"r2<1;1,0>:d", "(abs)r2<1;1,0>:d", "differs"},
                              {"r2<1;1,0>:d", "r2<0;1,0>:d", "differs"},
                              {"r2<1;1,0>:d", "r2<1;1,0>:ud", "differs"},
                              {"0x1:w", "0x2:w", "differs"},
                              {"0x1:w", "0x1:w {NoCompact}", "differs"},
                              {"0x1:w", "0x1:w {Atomic}", "differs"},
                              {"0x1:w", "0x1:w {AccWrEn}", ""},
                              {"(lt)", "(le)", ""},
                              {"(f0.0) math", "(!f0.0) math", ""},
                              {"(f0.0) math", "(f0.0.any8h) math", ""},
                              {"math.inv", "math.log", ""},
                              {"sends.ugm", "sends.slm", "differs"},
                              {"sends.ugm", "(W) sends.ugm", "differs"},
                              {"0x2000504", "0x2020504", "differs"},
                              {"[A+0x10]", "[A+0x20]", "flat[A+0x10]"}});
  }
}

TEST(Strictness, KeepsTheInstructionsOnceAndInOrder) {
  const Listing listing(R"(
    add (8) A=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    add (8) B=r11<1>:d IN=r2<1;1,0>:d 0x2:w
    sends.ugm (8) null:ud IN=r2 A=r10 0x40:ud 0x2000504:ud
    sends.slm (8) null:ud IN=r2 B=r11 0x40:ud 0x2000504:ud
    EXIT)");
  const std::string first = "add (8) r10<1>:d r2<1;1,0>:d 0x1:w // &0:\n";
  const std::string second = "add (8) r11<1>:d r2<1;1,0>:d 0x2:w // &1:\n";
  ExpectEachWrong(listing, {{first, first + first, "runs twice"},
                            {first + second, second + first, "not before it"},
                            {first, "", "of A"},
                            {"sends.slm", "//", "is missing"}});
  const std::string send = "sends.ugm (8) null:ud r2 r10 0x40:ud 0x2000504:ud //\n";
  ExpectEachWrong(listing.WithoutOrigins(), {{send, send + send, "differs"}, {send, "", "is missing"}});
}

constexpr std::string_view kInsertedCode = R"(
    add (8) A=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    + (W) mov (8) r11.0<1>:ud r10.0<1;1,0>:ud
    + (W) add (1) r20.0<1>:ud r2.0<0;1,0>:ud 0x4:ud
    + (W) sends.dc0 (8) null:ud r0 r11 0x4a:ud 0x20f0001:ud // dstLen=0, src0Len=1, src1Len=1; spill
    + (W) send.dc0 (16) r12:ud r0 0x21c0001:ud // dstLen=1, src0Len=1, src1Len=0; fill
    sends.ugm (8) null:ud IN=r2 A=r12 0x40:ud 0x2000504:ud
    EXIT)";

TEST(Strictness, HoldsInsertedCodeToTheMachine) {
  const std::string_view move = "mov (8) r11.0<1>:ud r10.0<1;1,0>:ud";
  const std::string_view add = "add (1) r20.0<1>:ud r2.0<0;1,0>:ud 0x4:ud";
  for (const Listing& listing : {Listing(kInsertedCode), Listing(kInsertedCode).WithoutOrigins()}) {
    ExpectEachWrong(listing, {{move, "mov (4) r11.0<1>:df r10.0<1;1,0>:df", "the type :df"},
                              {move, "mov (8) r11.0<1>:ud r10.0<1;1,1>:ud", "region"},
                              {move, "mov (8) r11.0<1>:ud r10.0<4;8,1>:ud", "region"},
                              {move, "mov (8|M4) r11.0<1>:ud r10.0<1;1,0>:ud", "mask offset"},
                              {add, "mov (8) r20.0<1>:ud r2.4<8;8,1>:ud", "region"},
                              {add, "mov (2) r20.0<8>:ud 0x0:ud", "stride"},
                              {add, "mov (8) r20.0<1>:uw r2.0<1;1,0>:ud", "narrow results"},
                              {add, "mov (1) r20.0<1>:ub 0x0:ub", "one byte"},
                              {add, "add (1) r20.0<1>:ud 0x4:ud r2.0<0;1,0>:ud", "not its last source"},
                              {add, "mul (1) r20.0<1>:ud r2.0<0;1,0>:ud 0x4:ud", "accumulator"},
                              {add, "add3 (1) r20.0<1>:ud r2.0<0;0>:ud r2.0<0;0>:ud 0x4:uw", "nor spill code"},
                              {add, "mov (1) sr0.0<1>:ud 0x0:ud", "special register"},
                              {add, "mov (2) f0.0<1>:uw r2.0<1;1,0>:uw", "cannot be encoded"},
                              {"0x4a:ud", "0x8a:ud", "extended descriptor"},
                              {"0x21c0001", "0x21c8001", "bits of its descriptor"},
                              {"send.dc0 (16)", "send.dc0 (2)", "SIMD8 or SIMD16"},
                              {"send.dc0 (16)", "sendc.dc0 (16)", "option"},
                              {"send.dc0 (16)", "send.dc1 (16)", "nor a scratch message"}});
  }
}

TEST(Strictness, ChecksTheRulesWhereThereIsNoProof) {
  const Listing plain(R"(
    (W) mov (2) T=r9.2<1>:d 0x7:d
    add (8) A=r12<1>:d IN=r2<1;1,0>:d 0x1:w
    + extra:
    add (8) WIDE=r10<1>:q A=r12<1;1,0>:d T=r9.2<0;1,0>:d
    EXIT)");
  for (const Listing& listing : {plain, plain.WithoutOrigins()}) {
    EXPECT_THAT(listing.JudgeWithRuns(), IsNotProved("2 blocks"));
    EXPECT_THAT(listing.With("T=r9.2", "T=r9.1").Judge(), IsWrong("does not align T"));
    EXPECT_THAT(listing.With("A=r12", "A=r10").Judge(), IsWrong("second half"));
    EXPECT_THAT(listing.WithOutput("r120", "r20").Judge(), IsWrong("last 16 GRFs"));
    const std::string preempted = "DG2\n//.full_options \"-enablePreemption\"\n";
    EXPECT_THAT(listing.With("A=r12", "A=r1").WithInput("DG2\n", preempted).WithOutput("DG2\n", preempted).Judge(),
                IsWrong("r1, which is withheld"));
  }
}

TEST(Strictness, TakesEveryFactFromTheInput) {
  const Listing listing(R"(
    - .declare G size=32 type=d align=16 Input
    - .declare H size=32 type=d align=16 Input
    - .declare KEPT size=4 type=d (r30.0) NoSpill
    + .declare G size=32 type=d align=16 (r20.0) Input
    + .declare H size=32 type=d align=16 (r21.0) Input
    + .declare IN size=32 type=d align=16 (r2.0)
    add (8) A=r10<1>:d G=r20<1;1,0>:d H=r21<1;1,0>:d
    sends.ugm (8) null:ud IN=r2 A=r10 0x40:ud 0x2000504:ud
    EXIT)");
  ExpectEachWrong(listing, {{"DG2", "TGLLP", "it is for TGLLP"},
                            {"DG2\n", "DG2\n//.thread_config numGRF=256\n", "256 GRFs"},
                            {"DG2\n", "DG2\n//.full_options \"-preserver0\"\n", "-preserver0"},
                            {"G size=32", "G size=16", "another size"},
                            {"(r20.0) Input", "(r20.0)", "Input or Output"},
                            {"align=16 (r20.0)", "align=2 (r20.0)", "another alignment"},
                            {"(r20.0)", "(r20.1)", "does not align G"},
                            {"(r2.0)", "(r4.0)", "another register"},
                            {"r21", "r20", "of G"},
                            {"r10", "r30", "withheld"}});
}

TEST(Strictness, KeepsPrivateMemoryAndTheTagsOfBlocks) {
  const Listing listing = Listing("EXIT")
                              .WithInput("DG2\n", "DG2\n//.private_bytes 128\n")
                              .WithInput("(W) mov", "BB0 [NoMaskWA]\n(W) mov")
                              .WithOutput("DG2\n", "DG2\n//.private_bytes 128\nBB0 [NoMaskWA]\n");
  ExpectEachWrong(listing, {{"128", "64", "private memory"}, {"[NoMaskWA]", "", "lost its tag"}});
}

TEST(Strictness, KeepsVariablesWhereTheyBelong) {
  const Listing no_spill(R"(
    - .declare K size=32 type=d align=16 NoSpill
    add (8) K=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    + (W) mov (8) r11.0<1>:ud r10.0<1;1,0>:ud
    sends.ugm (8) null:ud IN=r2 K=r10 0x40:ud 0x2000504:ud
    EXIT)");
  ExpectEachWrong(no_spill, {{"r2 r10", "r2 r11", "NoSpill"}});
  const Listing function(R"(
    (W) mov (1) S=r5.2<1>:d 0x1:w
    - pseudo_fret (8)
    + pseudo_fret (8) r127.0<2;2,1>:ud // &1:
  )");
  ExpectEachWrong(function, {{"r5.2", "r126.2", "ABI reserves"}});
}

// The add runs as two halves, because its source straddles two GRFs, and the second half reads what the first wrote.
TEST(Strictness, LetsAnInputStraddleTwoGrfsWhereverItGoes) {
  const Listing listing(R"(
    - .declare G size=16 type=uw (r5.12)
    (W) mov (8) A=r10<1>:d IN=r2<1;1,0>:d
    + (W) mov (16) r20.0<1>:ud r5.0<1;1,0>:ud
    (W) add (8) A=r10<1>:d G=r20.12<1;1,0>:uw A=r10<0;1,0>:d
    sends.ugm (8) null:ud IN=r2 A=r10 0x40:ud 0x2000504:ud
    EXIT)");
  ExpectEachWrong(listing, {{"r20.12", "r20.10", "across a GRF boundary"}});
}

TEST(Strictness, KeepsTheWidthOfACallTarget) {
  const Listing listing(R"(
    - pseudo_fcall (8) r2.0<0;1,0>:uq
    + pseudo_fcall (8) r127.0<1>:ud r127.0<0;1,0>:ud // &0:
    EXIT)");
  EXPECT_THAT(listing.Judge(), IsWrong("differs"));
}

TEST(Strictness, HoldsAnOutputFlagToItsOwnBits) {
  const Listing listing(R"(
    - .declare F rf=f16 size=2 type=uw Input_Output
    + .declare F rf=f16 size=2 type=uw (f0.0) Input_Output
    cmp (8) (lt)F=f0.0 null<1>:d IN=r2<1;1,0>:d 0x1:w
    cmp (8) (lt)P=f0.1 null<1>:d IN=r2<1;1,0>:d 0x2:w
    EXIT)");
  EXPECT_EQ(listing.JudgeWithRuns(), "proved");
  EXPECT_THAT(listing.With("P=f0.1", "P=f0.0").JudgeWithRuns(), IsWrong("bit 0 of F"));
}

TEST(Strictness, LetsAPlainFlagOperandStayInAGrf) {
  const Listing listing(R"(
    - .declare Q rf=f16 size=2 type=uw
    cmp (8) (lt)P=f0.0 null<1>:d IN=r2<1;1,0>:d 0x9:w
    + (W) mov (1) r9.3<1>:uw f0.0<0;1,0>:uw
    (W) not (1) Q=r9.4<1>:uw P=r9.3<0;1,0>:uw
    - (W) mov (1) S=r9.4<1>:uw Q=r9.4<0;1,0>:uw
    + (W) mov (1) f1.1<1>:uw r9.4<0;1,0>:uw
    (Q=f1.1) add (8) A=r10<1>:d IN=r2<1;1,0>:d S=r9.8<0;1,0>:ub
    EXIT)");
  EXPECT_EQ(listing.JudgeWithRuns(), "proved");
  EXPECT_THAT(listing.With("S=r9.8", "S=r9.4").JudgeWithRuns(), IsWrong("of S"));
  EXPECT_THAT(listing.With("P=r9.3", "P=r9.2").JudgeWithRuns(), IsWrong("of P"));
}

TEST(Strictness, KnowsThatANarrowMadwLeavesBytesAlone) {
  const Listing listing(R"(
    (W) mov (16) WIDE=r10<1>:d 0x1:w
    (W) mov (8) A=r12<1>:d 0x2:w
    (W) madw (4) WIDE=r10<1>:d IN=r2<1;1,0>:d IN=r2<0;1,0>:d IN=r2<0;1,0>:d
    sends.ugm (8) null:ud IN=r2 WIDE=r10 0x40:ud 0x2000504:ud
    EXIT)");
  EXPECT_EQ(listing.JudgeWithRuns(), "proved");
  EXPECT_THAT(listing.With("A=r12", "A=r10").Judge(), IsNotProved("byte 16 of WIDE"));
}

// B is at r11 and dead, unless the address may point to it. C then takes its register.
std::string JudgeAddress(std::string_view code) {
  const Listing listing(Concat(R"(
    - .declare X rf=a size=2 type=uw
    + .declare A size=32 type=d align=16 (r10.0)
    + .declare B size=32 type=d align=16 (r11.0)
    (W) mov (8) A=r10<1>:d 0x1:w
    (W) mov (8) B=r11<1>:d 0x2:w
    (W) mov (1) S=r9.0<1>:uw &B+0
    (W) mov (8) C=r11<1>:d 0x3:w
    (W) cmp (1) (lt)P=f0.0 null<1>:d IN=r2<0;1,0>:d 0x9:w
  )",
                               code, R"(
    add (8) WIDE=r14<1>:d r[ADDRESS,0]<1;1,0>:d C=r11<1;1,0>:d
    EXIT)"));
  return listing.WithInput("ADDRESS", "X(0,0)")
      .WithOutput("ADDRESS", "a0.0")
      .WithOutput("&A+", "&A(r10.0:d)+")
      .WithOutput("&B+", "&B(r11.0:d)+")
      .Judge();
}

TEST(Strictness, FollowsAddressesThroughEveryFile) {
  EXPECT_EQ(JudgeAddress("(W) add (1) X=a0.0<1>:uw IN=r2<0;1,0>:uw &A+0"), "proved");
  const std::string in_grf = "(W) mov (1) T=r9.4<1>:uw &A+0\n";
  EXPECT_EQ(JudgeAddress(in_grf + "(W) add (1) X=a0.0<1>:uw T=r9.4<0;1,0>:uw IN=r2<0;1,0>:uw"), "proved");
  for (const std::string& code : {
           std::string("(W&P=f0.0) sel (1) X=a0.0<1>:uw S=r9.0<0;1,0>:uw &A+0"),
           std::string("(W&P=f0.0) sel (1) X=a0.0<1>:uw IN=r2<0;1,0>:uw &A+0"),
           std::string(
               "(W) mov (1) END=r120<1>:uw &B+0\n(W) sends.ugm (1) null:ud IN=r2 END=r120 0x40:ud 0x200c504:ud\n"
               "(W) sends.ugm (1) END=r120<1>:ud IN=r2 null 0x0:ud 0x210c500:ud\n"
               "(W) add (1) X=a0.0<1>:uw END=r120<0;1,0>:uw &A+0"),
           in_grf + "(W) xor (1) X=a0.0<1>:uw T=r9.4<0;1,0>:uw 0x20:uw",
           in_grf + "(W) add (1) T=r9.4<1>:uw S=r9.0<0;1,0>:uw -T=r9.4<0;1,0>:uw\n" +
               "(W) add (1) X=a0.0<1>:uw T=r9.4<0;1,0>:uw &A+0",
       }) {
    EXPECT_THAT(JudgeAddress(code), IsNotProved("of B")) << code;
  }
}

// An allocator that knows less about the address brings B in for the read, and puts it back.
TEST(Strictness, LetsASubroutineMoveWhatItCannotReach) {
  const Listing listing = Listing(R"(
    - .declare X rf=a size=2 type=uw
    + .declare A size=32 type=d align=16 (r10.0)
    + .declare B size=32 type=d align=16 (r11.0)
    (W) mov (8) B=r11<1>:d 0x2:w
    (W) mov (1) S=r9.0<1>:uw &B+0
    + (W) intrinsic.spill.1 (8) r11 Scratch[0x32] // ; spill
    - call (8) helper
    + call (2) r5.0<1>:ud helper // &2:
    + (W) intrinsic.fill.1 (8) r20 Scratch[0x32] // ; fill
    add (8) C=r12<1>:d B=r20<1;1,0>:d 0x1:w
    EXIT
  helper:
    (W) mov (1) X=a0.0<1>:uw &A+0
    + (W) intrinsic.fill.1 (8) r11 Scratch[0x32] // ; fill
    (W) mov (1) r[ADDRESS,0]<1>:d 0x1:w
    + (W) intrinsic.spill.1 (8) r11 Scratch[0x32] // ; spill
    - return (8)
    + return (2) null<1>:ud r5.0<0;2,1>:ud // &8:
  )")
                              .WithInput("ADDRESS", "X(0,0)")
                              .WithOutput("ADDRESS", "a0.0")
                              .WithOutput("&A+", "&A(r10.0:d)+")
                              .WithOutput("&B+", "&B(r11.0:d)+");
  ExpectEachWrong(listing, {{"(W) mov (1) a0.0",
                             "(W) intrinsic.spill.1 (8) r2 Scratch[0x32] // ; spill\n(W) mov (1) a0.0", "of B"}});
}

// One run in 4,096 would get there by chance, and the result of the read goes nowhere.
TEST(Strictness, SteersRunsToTheReadThatHasNoProof) {
  std::string code = "mov (8) A=r10<1>:d 0x1:w\ncmp (8) (lt)P=f0.0 null<1>:d IN=r2<1;1,0>:d 0x9:w\n";
  for (int i = 0; i < 12; ++i) code += "(W&P=f0.0) jmpi (1) done\n";
  const Listing listing(code + "add (8) B=r11<1>:d A=r10<1;1,0>:d 0x1:w\ndone:\nEXIT");
  ExpectEachWrong(listing, {{"r10<1;1,0>", "r2<1;1,0>", "byte 0 of A"}});
}

}  // namespace
}  // namespace spillway::regalloc
