#include <filesystem>

#include "tests/support/fixtures.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/message.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Must;

constexpr std::string_view kHead = R"(.version 4.1
.kernel "k"
.decl A v_type=G type=d num_elts=512 align=hword
.decl B v_type=G type=d num_elts=512 align=hword
.decl Q v_type=G type=uq num_elts=32 align=hword
.decl H v_type=G type=d num_elts=8 align=hword alias=<A, 64>
.decl P1 v_type=P num_elts=32
.decl P2 v_type=P num_elts=1
.decl A0 v_type=A num_elts=16
.decl T6 v_type=T num_elts=1
.decl S0 v_type=S num_elts=1
.kernel_attr SimdSize=32
.function "main"
main:
)";

absl::StatusOr<Kernel> Lower(std::string_view body, const std::string& platform = "dg2") {
  return ReadVisa(Concat(kHead, body, "\nret (M1, 1)\n"), {.path = "k.visaasm", .platform = platform});
}

// The printed instructions of the kernel that `keep` accepts, without those that end the thread.
template <typename Keep>
std::vector<std::string> Lines(const Kernel& kernel, Keep keep) {
  constexpr int kEndOfThreadInstructions = 3;
  std::vector<std::string> lines;
  for (const InstId id : IdRange<InstId>{InstId(0), InstId(kernel.instructions.size() - kEndOfThreadInstructions)}) {
    if (keep(kernel.instructions[id].opcode)) lines.push_back(PrintInstruction(kernel, kernel.instructions[id]));
  }
  return lines;
}

std::vector<std::string> Code(std::string_view body) {
  return Lines(Must(Lower(body)), [](Opcode opcode) { return opcode != Opcode::kPseudoKill; });
}

std::vector<std::string> Branches(std::string_view body) {
  const Kernel kernel = Must(Lower(body));
  EXPECT_OK(BuildFlowGraph(kernel));
  return Lines(kernel, [](Opcode opcode) { return IsBranch(opcode) || IsJoin(opcode); });
}

Instruction FirstSend(std::string_view body, const std::string& platform) {
  const Kernel kernel = Must(Lower(body, platform));
  return *std::ranges::find_if(kernel.instructions, [](const Instruction& inst) { return IsSend(inst.opcode); });
}

TEST(LowerTest, SplitsWideInstructions) {
  EXPECT_THAT(Code("(P1) add (M1, 32) A(0,0)<1> B(0,0)<1;1,0> H(0,1)<0;1,0>").size(), 3);
  EXPECT_THAT(Code("(P1) add (M1, 32) B(0,0)<1> B(0,0)<1;1,0> H(0,1)<0;1,0>"),
              ElementsAre("(P1.0) add (16) B(0,0)<1>:d B(0,0)<1;1,0>:d A(2,1)<0;1,0>:d",
                          "(P1.0) add (16|M16) B(2,0)<1>:d B(2,0)<1;1,0>:d A(2,1)<0;1,0>:d"));
}

TEST(LowerTest, CopiesASourceThatAnEarlierPieceWouldOverwrite) {
  EXPECT_THAT(
      Code("mov (M1, 32) A(2,0)<1> A(0,0)<1;1,0>"),
      ElementsAre("mov (16) lowered8(0,0)<1>:d A(0,0)<1;1,0>:d", "mov (16|M16) lowered8(2,0)<1>:d A(2,0)<1;1,0>:d",
                  "mov (16) A(2,0)<1>:d lowered8(0,0)<1;1,0>:d", "mov (16|M16) A(4,0)<1>:d lowered8(2,0)<1;1,0>:d"));
}

TEST(LowerTest, ReadsEachCarryBeforeTheNextSum) {
  EXPECT_THAT(Code("addc (M1, 16) A(0,0)<1> B(0,0)<1> A(0,0)<1;1,0> 0x1:ud"),
              ElementsAre(HasSubstr("addc (8) A(0,0)"), HasSubstr("mov (8) B(0,0)<1>:d acc0"),
                          HasSubstr("addc (8|M8) A(1,0)"), HasSubstr("mov (8|M8) B(1,0)<1>:d acc0")));
}

TEST(LowerTest, PutsTheAddendFirstAndPredicatesInTheirHalf) {
  EXPECT_THAT(Code("mad (M1, 8) A(0,0)<1> B(0,0)<1;1,0> B(1,0)<1;1,0> B(2,0)<1;1,0>"),
              ElementsAre(HasSubstr("<1>:d B(2,0)")));
  EXPECT_THAT(Code("setp (M5_NM, 16) P1 0x2:ud"), ElementsAre("(W) mov (1) P1(0,1)<1>:uw 0x2:uw"));
}

TEST(LowerTest, GivesMessagesTheirExtents) {
  struct Case {
    std::string platform;
    std::string_view text;
    std::array<int, 3> rows;  // response, first payload, second payload
    int data_lane_bytes;
  };
  const std::vector<Case> cases = {
      {"pvc", "lsc_load.ugm (M1, 32) A:d32x4 flat[Q]:a64", {8, 4, 0}, 4},
      {"pvc", "lsc_store.slm (M1, 16) flat[B+0x10]:a32 A.64:d64x2", {0, 1, 4}, 8},
      {"pvc", "lsc_load.ugm.ca.ca (M1_NM, 1) A:d64x64t ss(B)[B]:a32", {8, 1, 0}, 0},
      {"pvc", "lsc_atomic_icas.ugm (M1, 16) A:d32 flat[Q]:a64 B A.256", {1, 2, 2}, 4},
      {"pvc", "lsc_load_quad.tgm (M1, 16) A:d32.xzw bti(0x2)[B,A]:a32", {3, 2, 0}, 4},
      {"pvc", "lsc_load_block2d.ugm (M1_NM, 1) A:d16.2x16x32nn flat[Q,B,B,B,0x0,B]", {32, 1, 0}, 0},
      {"pvc", "lsc_store_block2d.ugm (M1_NM, 1) flat[B] A:d32.12x8nn", {0, 1, 8}, 0},
      {"pvc", "raw_sends.15.1.0.8 (M1, 1) 0x0:ud 0x2800403:ud B.0 %null.0 A.0", {8, 1, 0}, 0},
      {"dg2", "movs (M1_NM, 1) T6(0) 0x1:ud\ngather4_scaled.RGB (M1, 16) T6 0x0:ud B.0 A.0", {6, 2, 0}, 4},
      {"dg2", "scatter_scaled.1 (M1, 16) %slm 0x4:ud B.0 A.0", {0, 2, 2}, 4},
      {"dg2", "svm_gather.8.2 (M1, 16) Q.0 A.0", {8, 4, 0}, 8},
      {"dg2", "svm_block_st (8) Q(0,0)<0;1,0> A.0", {0, 1, 4}, 0},
      {"dg2", "movs (M1_NM, 1) T6(0) 0x1:ud\nsample_l.RG (M1, 16) 0x0:uw S0 T6 A.0 B.0 B.256 B.64", {4, 1, 6}, 4},
      {"dg2",
       "movs (M1_NM, 1) T6(0) 0x1:ud\nsample_l.divS.RG (M1, 16) 0x0:uw S0 T6 A.0 %null.0 B.0 B.256",
       {4, 1, 4},
       4},
      {"dg2",
       "movs (M1_NM, 1) T6(0) 0x1:ud\nsample_3d.pixel_null_mask.R (M1, 16) 0x0:uw S0 T6 A.0 %null.0 B.0",
       {3, 1, 2},
       4},
      {"dg2", "scatter4_typed.RGBA (M1, 8) T6 B.0 B.64 %null.0 %null.0 A.0", {0, 2, 4}, 0},
      {"dg2", "media_ld.nomod (24,4) T6 0 B(0,0)<0;1,0> 0x0:d A.0", {4, 1, 0}, 0},
  };
  for (const Case& c : cases) {
    const Instruction send = FirstSend(c.text, c.platform);
    EXPECT_THAT(c.rows, ElementsAre(send.dst_rows, send.src0_rows, send.src1_rows)) << c.text;
    EXPECT_EQ(LayoutOf(send, send.dst_rows != 0 ? Port::kDst : Port::kSrc1, 32).lane_bytes, c.data_lane_bytes)
        << c.text;
  }
  // As IGC encodes it.
  EXPECT_EQ(FirstSend(cases[0].text, "pvc").descriptor().bits(), 0x8803580);
}

TEST(LowerTest, AUniformBranchStaysAJumpUnlessItPassesWaitingChannels) {
  EXPECT_THAT(Branches("(P1) goto (M1, 1) end\nmov (M1, 8) A(0,0)<1> 0x0:d\nend:"),
              ElementsAre("(W&P1.0) jmpi (1) end"));
  EXPECT_THAT(Branches("(P1) goto (M1, 32) other\nthen:\ngoto (M1, 1) end\nother:\nmov (M1, 8) A(0,0)<1> 0x0:d\nend:"),
              ElementsAre("(P1.0) goto (32) other other", "goto (32) other end", "join (32) end", "join (32)"));
}

TEST(LowerTest, ChannelsThatLeftALoopWaitThroughAllOfIt) {
  EXPECT_THAT(Branches("top:\n(P2) goto (M1, 1) end\n(P1) goto (M1, 32) out\ngoto (M1, 1) top\nout:\nbarrier\nend:"),
              ElementsAre(HasSubstr("goto (32) out end"), "(P1.0) goto (32) out out", "(W) jmpi (1) top",
                          "join (32) end", "join (32)"));
}

TEST(LowerTest, AnEarlyReturnWaitsForTheOtherChannels) {
  const Kernel kernel = Must(Lower("call (M1, 32) f\nret (M1, 1)\n.function \"f\"\nf:\n(P1) ret (M1, 32)\nbarrier"));
  EXPECT_EQ(Must(BuildFlowGraph(kernel)).routines().size(), 2);
  EXPECT_EQ(std::ranges::count(kernel.instructions, Opcode::kReturn, &Instruction::opcode), 1);
  EXPECT_EQ(std::ranges::count(kernel.instructions, Opcode::kJoin, &Instruction::opcode), 1);
}

TEST(LowerTest, KeepsSourceLinesPrivateMemoryAndPrecisions) {
  const Kernel kernel =
      Must(Lower(".kernel_attr SpillMemOffset=512\nFILE \"a b//c.cl\"\nLOC 7\n"
                 "dpas.bf.hf.8.8 (M1, 8) A.0 %null.0 B.0 B(8,0)"));
  const Instruction& dpas = kernel.instructions[InstId(0)];
  EXPECT_EQ(kernel.PrecisionsOf(dpas), "bf.hf");
  EXPECT_EQ(kernel.text[kernel.source_lines[dpas.source_id].file], "a b//c.cl");
  EXPECT_EQ(kernel.source_lines[dpas.source_id].line, 7);
  EXPECT_EQ(kernel.private_bytes, 512);
}

TEST(LowerTest, NamesTheFirstInexactInstruction) {
  constexpr std::string_view kExact = "add (M1, 16) A(0,0)<1> B(0,0)<1;1,0> 0x1:d\n";
  EXPECT_THAT(Must(Lower(kExact)).inexact_lowering, IsEmpty());
  EXPECT_EQ(Must(Lower(Concat(kExact, "divm (M1, 8) A(0,0)<1> B(0,0)<1;1,0> B(1,0)<1;1,0>\nbarrier"))).inexact_lowering,
            "'divm' on line 16");
}

TEST(LowerTest, SaysWhatIsWrong) {
  EXPECT_THAT(ErrorOf(Lower("frobnicate.x (M1, 8) A")),
              HasSubstr("k.visaasm:15:1: unknown vISA instruction 'frobnicate'"));
  EXPECT_THAT(ErrorOf(Lower("mov (M1, 8) Z(0,0)<1> 0x0:d")), HasSubstr("'Z' is not declared"));
  EXPECT_THAT(ErrorOf(Lower("add (M1, 8) A(0,0)<1> 0x0:d")), HasSubstr("add takes 3 operands"));
  EXPECT_THAT(ErrorOf(Lower("mov (M1, 8) Q(8,0)<1> 0x0:d")), HasSubstr("runs past the 256 bytes of 'Q'"));
  EXPECT_THAT(ErrorOf(Lower("goto (M1, 1) nowhere")), HasSubstr("label 'nowhere' is not defined"));
  EXPECT_THAT(ErrorOf(Lower("", "")), HasSubstr("pass --platform"));
  EXPECT_THAT(ErrorOf(Lower(".input B offset=32 size=32", "pvc")), HasSubstr("for GRFs of 32 bytes"));
  EXPECT_THAT(ErrorOf(ReadVisa(Concat(kHead, "barrier"), {.platform = "dg2"})), HasSubstr("truncated"));
}

TEST(LowerTest, TakesThePlatformFromACommentOrElseInfersIt) {
  const std::string text =
      Concat(kHead, ".decl R v_type=G type=d num_elts=8 align=wordx32 alias=<%r0, 0>\nret (M1, 1)");
  EXPECT_TRUE(LooksLikeVisa(text));
  EXPECT_FALSE(LooksLikeVisa("//.platform DG2\n.kernel k\n"));
  EXPECT_EQ(AssumedPlatform(text, {}), "PVCXT");
  const std::string stated = "//.platform XE2\n//.thread_config numGRF=256\n" + text;
  EXPECT_EQ(AssumedPlatform(stated, {}), "");
  EXPECT_EQ(Must(ReadVisa(stated, {})).grf_count, 256);
}

TEST(LowerTest, DamagedTextIsRefusedOrLowersToAValidKernel) {
  const std::string text = Concat(kHead, R"(addr_add (M1, 16) A0(0)<1> &A[64] B(0,0)<1;1,0>
top:
(!P1) mov (M1, 16) B(0,0)<1> (-)r[A0(0),4]<1,0>:d
cmp.lt (M1, 32) P1 A(0,0)<8;4,1> 1.5:f
bfi (M1, 16) A(0,0)<1> 0x3:d 0x2:d B(0,0)<1;1,0> A(1,0)<1;1,0>
madw (M1, 16) A(0,0)<1> A(0,0)<1;1,0> 0x3:ud 0x0:ud
subb (M1, 16) A(0,0)<1> B(0,0)<1> A(0,0)<1;1,0> %hw_id(0,0)<0;1,0>
lsc_load_block2d.ugm (M1_NM, 1) A:d16.2x16x8tn flat[Q,B,B,B,0x0,B]
lsc_store.ugm (M1, 16) bti(B)[0x4*B-0x10]:a32 H.4:d32x2
svm_atomic.cmpxchg (M1, 8) Q.0 A.0 B.0 B.64
lifetime.start B
switchjmp (M1, 1) B(0,0)<0;1,0> (top, end)
(P1.any) goto (M1, 32) top
end:
fcall (M1, 32) g 1 1
ret (M1, 1)
)");
  ASSERT_OK(ReadVisa(text, {.platform = "dg2"}));
  Random random(8);
  int refused = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string damaged = text;
    damaged.replace(random.Below(Count(text)), random.Below(4), text, random.Below(Count(text)), random.Below(4));
    const absl::StatusOr<Kernel> kernel = ReadVisa(damaged, {.path = "k", .platform = "dg2"});
    if (kernel.ok()) continue;
    ++refused;
    ASSERT_THAT(ErrorOf(kernel), ::testing::StartsWith("k:")) << damaged;
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace spillway::visa
