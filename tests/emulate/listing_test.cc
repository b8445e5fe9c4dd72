// The reader, the rules and the comparison, on short listings.
#include "tests/support/fixtures.h"
#include "tools/emulate/code/reader.h"
#include "tools/emulate/rules.h"
#include "tools/emulate/search.h"
#include "tools/emulate/spills.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"

namespace spillway::tools::emulate {
namespace {

using testing::ErrorOf;
using ::testing::HasSubstr;

absl::StatusOr<Program> ReadListing(std::string_view text, std::string_view target = "XE2", int grfs = 128) {
  return ReadProgram(text, testing::Must(visa::BuiltinTarget(target)), grfs);
}

std::string BrokenRule(std::string_view text, std::string_view target = "XE2", int grfs = 128) {
  Program program = testing::Must(ReadListing(text, target, grfs));
  MarkSpills(program, {});
  return ErrorOf(CheckRules(program, {1024}));
}

TEST(ReaderTest, RefusesWhatItDoesNotKnow) {
  ASSERT_OK(ReadListing("(W&~f1.0) add (16|M0) (sat)r2.0<1>:f -(abs)r3.0<1;1,0>:f 0x0:f {Compacted,$1.dst} // sum"));
  for (const char* line : {
           "lfsr.b32 (16|M0) r2.0<1>:ud r3.0<1;1,0>:ud r4.0<1;1,0>:ud",
           "mov (16|M0) r2.0<1>:bf8 r3.0<1;1,0>:hf",
           "mov (16|M0) r2.0<1>:f 1.5:f",
           "mov (16|M0) r2.0<1>:f r3.0<1;1,0>:f {Breakpoint}",
           "mov (16|M0) r2.0<1>:f r3.0<1;1,0>:f r4.0<1;1,0>:f",
           "mov (16|M24) r2.0<1>:f r3.0<1;1,0>:f",
           "mov (1|M0) r2.0<1>:ud dbg0.0<0;1,0>:ud",
           "mov (32|M0) r511.0<1>:f r3.0<1;1,0>:f",
           "mov (1|M0) sr0.0<1>:ud 0x0:ud",
           "mov (16|M0) r2.0<1>:f r3.0<1;0,0>:f",
           "add (16|M0) r2.0<1>:f r3.0<1;1,0>:f",
           "add (16|M0) r2.0<1>:f r3.0<1;1,0>:f r4.0<1;1,0>:d",
           "add (16|M0) (ov)f0.0 r2.0<1>:d r3.0<1;1,0>:d r4.0<1;1,0>:d",
           "(f0.0.anyv) mov (16|M0) r2.0<1>:f r3.0<1;1,0>:f",
           "bfn.(s0&s3) (16|M0) r2.0<1>:ud r3.0<1;0>:ud r4.0<1;0>:ud r5.0<1>:ud",
           "dpas.4x8 (16|M0) r8:f r8:f r20:hf r30.0:hf",
           "calla (16|M0) r2.0 r3.0",
           "(W) jmpi Nowhere",
           "send.btd (16|M0) null r2 null:0 0x0 0x02000000",
           "send.ugm (16|M0) r4 r2 null:0 0x0 a0.0",
           "send.ugm (16|M0) r4 r2 null:0 0x0 0x04103580",      // four elements in one register
           "send.gtwy (1|M0) null r127 null:0 0x0 0x02000010",  // with no EOT
       }) {
    EXPECT_TRUE(absl::IsUnimplemented(ReadListing(line).status())) << line;
  }
}

TEST(RulesTest, KeepAResultOffTheSecondHalfOfASource) {
  EXPECT_EQ(BrokenRule("add (32|M0) r2.0<1>:d r2.0<1;1,0>:d r4.0<1;1,0>:d"), "");
  EXPECT_EQ(BrokenRule("mov (32|M0) r2.0<1>:w r2.0<2;1,0>:w"), "");
  for (const char* line : {"mov (32|M0) r3.0<1>:d r2.0<1;1,0>:d", "mov (32|M0) r3.0<1>:w r2.0<1;1,0>:d",
                           "mov (32|M0) r2.0<1>:d r2.0<1;1,0>:w", "mov (32|M0) r2.0<1>:d r2.3<0;1,0>:d"})
    EXPECT_THAT(BrokenRule(line), HasSubstr("second half")) << line;
  EXPECT_THAT(BrokenRule("mov (32|M0) r4.0<1>:q r3.0<1;1,0>:q", "cri"), HasSubstr("second half"));
  EXPECT_THAT(BrokenRule("mov (32|M0) r2.1<1>:d r8.0<1;1,0>:d"), HasSubstr("too many registers"));
}

TEST(RulesTest, KeepADpasResultOffItsSources) {
  EXPECT_EQ(BrokenRule("dpas.8x8 (16|M0) r8:f r8:f r16:hf r30.0:hf"), "");
  EXPECT_THAT(BrokenRule("dpas.8x8 (16|M0) r8:f r8:f r15:hf r30.0:hf"), HasSubstr("src1"));
  EXPECT_THAT(BrokenRule("dpas.8x8 (16|M0) r8:f r7:f r16:hf r30.0:hf"), HasSubstr("src0"));
}

TEST(RulesTest, CountThePaddingOfAMessage) {
  // A SIMD1 atomic with two registers of addresses.
  const auto atomic = [](int dst, int address, int data) {
    return Concat("(W) send.ugm (1|M0) r", dst, " r", address, " r", data, ":1 0x0 0x0410058C");
  };
  EXPECT_EQ(BrokenRule(atomic(5, 2, 4), "PVC"), "");
  EXPECT_EQ(BrokenRule(atomic(3, 2, 4), "XE2"), "");
  for (const char* target : {"PVC", "MTL", "ARL"})
    EXPECT_THAT(BrokenRule(atomic(3, 2, 4), target), HasSubstr("result overlaps"));
  EXPECT_THAT(BrokenRule(atomic(5, 2, 3)), HasSubstr("sources overlap"));
  EXPECT_THAT(BrokenRule(atomic(5, 127, 4)), HasSubstr("last register"));
}

TEST(RulesTest, KnowTheEndOfTheRegisters) {
  EXPECT_THAT(BrokenRule("mov (32|M0) r127.0<1>:d 0:w"), HasSubstr("last register"));
  const char* const end = "(W) send.gtwy (1|M0) null r112 null:0 0x0 0x02000010 {EOT}";
  EXPECT_EQ(BrokenRule(end), "");
  EXPECT_EQ(BrokenRule(end, "XE3", 256), "");
  EXPECT_THAT(BrokenRule(end, "XE2", 256), HasSubstr("ends the thread"));
  EXPECT_THAT(BrokenRule("sendg.slm (16|M0) null r511:1 r2:1 0x1004", "cri", 512), HasSubstr("null"));
}

TEST(RulesTest, KeepSpillsWithinScratch) {
  const auto spill_at = [](int offset) {
    return Concat("(W) mov (1|M0) r9.0<1>:ud ", offset, ":ud\n(W&f0.0) jmpi L1\nnop\nL1:\n",
                  "(W) send.ugm (1|M0) null r9 r2:1 a0.2 0x4200D504");
  };
  EXPECT_EQ(BrokenRule(spill_at(960)), "");
  EXPECT_THAT(BrokenRule(spill_at(2)), HasSubstr("not aligned"));
  EXPECT_THAT(BrokenRule(spill_at(964)), HasSubstr("byte 1028 of 1024"));
  EXPECT_THAT(BrokenRule("(W) send.dc0 (8|M0) null r0 r2:1 0x0 0x020F0020", "DG2"), HasSubstr("byte 1056 of 1024"));
}

// A SIMD16 kernel whose one argument is a buffer. It starts with the channels' numbers in r2, their addresses in r4,
// what those hold in r6, and all that a spill needs.
Kernel KernelWith(std::string_view body) {
  Kernel kernel;
  kernel.interface = {.contract = {.simd = 16,
                                   .inline_data = {32},
                                   .fields = {{.type = "arg_bypointer", .size = 8, .argument = 0}},
                                   .arguments = {{.type_name = "uint*;8"}}},
                      .grf_count = 128,
                      .scratch = {{{.size = {128}}}}};
  kernel.program =
      testing::Must(ReadListing(Concat(R"(
      (W) mov (8|M0) r2.0<1>:w 0x76543210:v
      (W) add (8|M0) r2.8<1>:w r2.0<1;1,0>:w 8:w
      shl (16|M0) r3.0<1>:d r2.0<1;1,0>:w 2:w
      add (16|M0) r4.0<1>:q r1.0<0;1,0>:q r3.0<1;1,0>:d
      send.ugm (16|M0) r6 r4 null:0 0x0 0x04100580
      (W) shr (1|M0) a0.2<1>:ud r0.5<0;1,0>:ud 0x4:ud
      (W) mov (1|M0) r9.0<1>:ud 0x0:ud
      )",
                                       body, "\n(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}")));
  return kernel;
}

absl::Status CompareBodies(std::string_view before, std::string_view after) {
  return CompareLoaded(KernelWith(before), KernelWith(after), {.effort = 0.05}).status();
}

constexpr std::string_view kStore = "\nsend.ugm (16|M0) null r4 r6:1 0x0 0x04000584\n";
constexpr std::string_view kSpill = "\n(W) send.ugm (1|M0) null r9 r6:1 a0.2 0x4200D504\n";
constexpr std::string_view kFill = "\n(W) send.ugm (1|M0) r6 r9 null:0 a0.2 0x4210D500\n";

TEST(ComparisonTest, PoisonsScratchAndRegisters) {
  EXPECT_OK(CompareBodies(kStore, Concat(kSpill, kFill, kStore)));
  EXPECT_THAT(ErrorOf(CompareBodies(kStore, Concat(kFill, kStore))), HasSubstr("byte 0 of argument 0"));
  EXPECT_TRUE(
      absl::IsDataLoss(CompareBodies(kStore, Concat("or (16|M0) r6.0<1>:d r6.0<1;1,0>:d r20.0<1;1,0>:d", kStore))));
}

TEST(ComparisonTest, WatchesTheScratchSurfaceAndItsSize) {
  EXPECT_THAT(ErrorOf(CompareBodies(kStore, Concat("(W) mov (1|M0) a0.2<1>:ud 0x0:ud", kSpill, kStore))),
              HasSubstr("lost the scratch surface"));
  EXPECT_THAT(ErrorOf(CompareBodies(kStore, Concat("(W) add (1|M0) r9.0<1>:ud r9.0<0;1,0>:ud 128:w", kSpill, kStore))),
              HasSubstr("byte 192 of 128"));
}

TEST(ComparisonTest, SeesAnotherFloatMode) {
  EXPECT_THAT(ErrorOf(CompareBodies(kStore, Concat("(W) or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x80:uw", kStore))),
              HasSubstr("floating-point mode"));
}

TEST(ComparisonTest, KnowsAVectorOfFloats) {
  EXPECT_OK(CompareBodies(Concat("(W) mov (4|M0) r6.0<1>:f 0x48403000:vf", kStore),
                          Concat("(W) mov (4|M0) r6.0<1>:f r2.0<1;1,0>:w", kStore)));
}

TEST(ComparisonTest, UsesPartialMasks) {
  const auto with_constant = [](std::string_view mask) {
    return Concat(mask, "mov (16|M0) r7.0<1>:d 5:w\nmov (16|M0) r6.0<1>:d r7.15<0;1,0>:d", kStore);
  };
  EXPECT_TRUE(absl::IsDataLoss(CompareBodies(with_constant("(W) "), with_constant(""))));
}

TEST(ComparisonTest, ExcusesALaneThatIsOffInTheOldCode) {
  const std::string broadcast = Concat("mov (16|M0) r7.0<1>:d 5:w\nmov (16|M0) r6.0<1>:d r7.15<0;1,0>:d", kStore);
  EXPECT_OK(CompareBodies("(W) add (16|M0) r7.0<1>:d r2.0<1;1,0>:w 1:w\n" + broadcast, broadcast));
}

TEST(ComparisonTest, DoesNotPassCodeThatIsUndefined) {
  const std::string body = Concat("mov (16|M0) r6.0<1>:d r20.0<1;1,0>:d", kStore);
  EXPECT_THAT(ErrorOf(CompareBodies(body, body)), HasSubstr("reads registers that it has not set"));
}

TEST(ComparisonTest, DoesNotPassSpillsThatNeverRun) {
  const absl::Status status = CompareBodies(kStore, Concat("(W) jmpi L1", kSpill, kFill, "L1:", kStore));
  EXPECT_TRUE(absl::IsFailedPrecondition(status));
  EXPECT_THAT(ErrorOf(status), HasSubstr("0 of 2 spills"));
}

TEST(ComparisonTest, InvertsABranchThatNoInputTakes) {
  const auto rarely = [](std::string_view code) {
    return Concat("cmp (16|M0) (ne)f0.0 null<1>:d r6.0<1;1,0>:d 0x12345678:d\n(f0.0) goto (16|M0) L1 L1", code,
                  "add (16|M0) r6.0<1>:d r6.0<1;1,0>:d 1:w\nL1:\njoin (16|M0) L2\nL2:", kStore);
  };
  EXPECT_OK(CompareBodies(rarely("\n"), rarely(Concat(kSpill, kFill))));
  EXPECT_THAT(ErrorOf(CompareBodies(rarely("\n"), rarely(kFill))), HasSubstr("with a branch inverted"));
}

// Nearly all has run without the rare store, which is still not taken on trust.
TEST(ComparisonTest, RunsEveryStore) {
  std::string sums;
  for (int i = 0; i < 300; ++i) sums += "add (16|M0) r7.0<1>:d r6.0<1;1,0>:d 1:w\n";
  const std::string test = Concat(sums, "cmp (16|M0) (eq)f0.0 null<1>:d r6.0<1;1,0>:d 0x12345678:d\n");
  const auto behind_branch = [&](std::string_view data) {
    return Concat(test, "(~f0.0) goto (16|M0) L1 L1\nsend.ugm (16|M0) null r4 ", data,
                  ":1 0x0 0x04000584\nL1:\njoin (16|M0) L2\nL2:", kStore);
  };
  EXPECT_TRUE(absl::IsDataLoss(CompareBodies(behind_branch("r6"), behind_branch("r7"))));
  const std::string predicated = Concat(test, "(f0.0) ", kStore.substr(1), kStore);
  EXPECT_THAT(ErrorOf(CompareBodies(predicated, predicated)), HasSubstr("do not reach 1 of the stores"));
}

TEST(ComparisonTest, KeepsAShuffleInsideTheSubGroup) {
  const auto shuffle = [](int grf) {
    return Concat("mov (16|M0) r", grf, ".0<1>:d r6.0<1;1,0>:d\nand (16|M0) r7.0<1>:w r6.0<2;1,0>:w 0xFC:w\n",
                  "(W) add (16|M0) a0.0<1>:uw r7.0<1;1,0>:uw ", 64 * grf, ":uw\n",
                  "mov (16|M0) r6.0<1>:d r[a0.0]<1,0>:d", kStore);
  };
  // The next registers after r8 hold values that are defined, and those after r20 do not.
  const std::string_view defined = "(W) mov (32|M0) r10.0<1>:d 1:w\n(W) mov (16|M0) r9.0<1>:d 1:w\n";
  EXPECT_OK(CompareBodies(Concat(defined, shuffle(8)), shuffle(20)));
}

TEST(ComparisonTest, LeavesAnEndlessLoopAtTheSameTrip) {
  const auto loop = [](std::string_view extra, std::string_view end) {
    return Concat("L1:", extra, "\nadd (16|M0) r6.0<1>:d r6.0<1;1,0>:d 1:w\n",
                  "cmp (16|M0) (ge)f0.0 null<1>:d r3.0<1;1,0>:d 0:w\n", end, "\nL2:\njoin (16|M0) L3\nL3:", kStore);
  };
  const std::string before = loop("", "(f0.0) goto.b (16|M0) L2 L1");
  EXPECT_OK(CompareBodies(before, loop(Concat(kSpill, kFill), "(~f0.0) goto (16|M0) L2 L2\ngoto.b (16|M0) L2 L1")));
  EXPECT_TRUE(absl::IsDataLoss(CompareBodies(before, Concat(kSpill, loop(kFill, "(f0.0) goto.b (16|M0) L2 L1")))));
}

TEST(ComparisonTest, ComparesValuesWhereNothingIsStored) {
  constexpr std::string_view kUse = "xor (16|M0) r7.0<1>:d r6.0<1;1,0>:d 1:w";
  EXPECT_OK(CompareBodies(kUse, Concat(kSpill, kFill, kUse)));
  EXPECT_THAT(ErrorOf(CompareBodies(kUse, Concat(kFill, kUse))), HasSubstr("other values"));
}

TEST(ComparisonTest, SeesAStoreThatIsOverwritten) {
  EXPECT_THAT(ErrorOf(CompareBodies(kStore, Concat("send.ugm (16|M0) null r4 r3:1 0x0 0x04000584", kStore))),
              HasSubstr("other stores"));
}

}  // namespace
}  // namespace spillway::tools::emulate
