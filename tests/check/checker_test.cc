// Each test writes an input and its allocation as one listing, has it proved, and then breaks it.
#include "regalloc/check/checker.h"

#include "tests/check/listing.h"

namespace spillway::regalloc {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Checker, NamesTheReadTheByteAndWhatOverwroteIt) {
  const Listing listing(R"(
    add (8) A=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    (W) mov (1) S=r11.3<1>:d 0x7:d
    add (8) B=r12<1>:d A=r10<1;1,0>:d S=r11.3<0;1,0>:d
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("r11.3", "r10.3").Judge(),
              AllOf(IsNotProved("`add (8) r12.0<1>:d"), HasSubstr("byte 12 of A in byte 12 of r10"),
                    HasSubstr("`(W) mov (1) r10.3<1>:d 0x7:d` (line 3) overwrote it")));
  EXPECT_THAT(listing.With("add (8) B", "-mach (8) B").Judge(), IsWrong("is missing from the output"));
}

TEST(Checker, LetsUndefinedBytesBeAnywhere) {
  const Listing listing(R"(
    mov (4) A=r10<1>:d 0x1:w
    (W) mov (1) S=r10.4<1>:d 0x7:d
    add (8) B=r12<1>:d A=r10<1;1,0>:d S=r10.4<0;1,0>:d
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("mov (4)", "mov (8)").Judge(), IsNotProved("byte 16 of A"));
}

TEST(Checker, FollowsAValueRoundALoop) {
  const Listing listing(R"(
    mov (8) A=r10<1>:d 0x1:w
  top:
    add (8) B=r11<1>:d A=r10<1;1,0>:d 0x1:w
    cmp (8) (lt)P=f0.0 null<1>:d B=r11<1;1,0>:d 0x9:w
    mov (8) C=r12<1>:d 0x2:w
    (W&P=f0.0) jmpi (1) top
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("C=r12", "C=r10").Judge(), IsNotProved("of A"));
}

TEST(Checker, LetsAMaskedWriteShareWithParkedChannelsOnlyLaneOnLane) {
  const Listing listing(R"(
    add (8) A=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    cmp (8) (lt)P=f0.0 null<1>:d IN=r2<1;1,0>:d 0x9:w
    (P=f0.0) goto.fwd (8) other other
    mov (8) B=r10<1>:d 0x2:w
    add (8) C=r12<1>:d B=r10<1;1,0>:d 0x2:w
    goto.fwd (8) other done
  other:
    join (8) done
    add (8) C=r12<1>:d A=r10<1;1,0>:d 0x3:w
  done:
    join (8) done
    add (8) C=r12<1>:d C=r12<1;1,0>:d 0x4:w
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("mov (8) B", "(W) mov (8) B").Judge(), IsNotProved("of A"));
  EXPECT_THAT(listing.With("B=r10<1>:d", "B=r10<1>:w").Judge(), IsNotProved("of A"));
  EXPECT_THAT(listing.With("A=r10<1;1,0>", "A=r10<0;1,0>").Judge(), IsNotProved("of A"));
}

TEST(Checker, TakesAMaskedStoreInPlaceOfReadModifyWrite) {
  const Listing listing(R"(
    add (8) A=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    + (W) sends.dc0 (8) null:ud r0 r10 0x4a:ud 0x20f0001:ud // dstLen=0, src0Len=1, src1Len=1; spill
    cmp (8) (lt)P=f0.0 null<1>:d IN=r2<1;1,0>:d 0x9:w
    (P=f0.0) goto.fwd (8) done done
    mov (8) A=r11<1>:d 0x2:w
    + sends.dc0 (8) null:ud r0 r11 0x4a:ud 0x20f0001:ud // dstLen=0, src0Len=1, src1Len=1; spill
  done:
    join (8) done
    + (W) send.dc0 (8) r12:ud r0 0x21c0001:ud // dstLen=1, src0Len=1, src1Len=0; fill
    add (8) B=r13<1>:d A=r12<1;1,0>:d 0x4:w
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("+ sends", "+ (W) sends").Judge(), IsNotProved("overwrote it in scratch byte 32"));
  EXPECT_THAT(listing.With("0x21c0001", "0x21c0002").Judge(), IsNotProved("of A"));
  EXPECT_THAT(listing.With("r12:ud r0", "r12:ud r2").Judge(), IsNotProved("of r0 in its header"));
  EXPECT_EQ(listing.Judge({.scratch_bytes = 64}), "proved");
  EXPECT_THAT(listing.Judge({.scratch_bytes = 32}), IsWrong("scratch bytes 32 to 63"));
  EXPECT_THAT(listing.Judge({.spill_offset_bytes = 64}), IsWrong("scratch bytes 32 to 63"));
}

TEST(Checker, WorksOutTheAddressOfAnLscMessage) {
  const Listing listing(R"(
    + (W) and (1) r3.7<1>:ud r0.5<0;1,0>:ud 0xfffffc00:ud
    + (W) shr (1) a0.2<1>:ud r3.7<0;1,0>:ud 0x4:ud
    add (8) A=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    + (W) mov (8) r4.0<1>:uw 0x76543210:v
    + (W) shl (8) r5.0<1>:ud r4.0<1;1,0>:uw 0x2:uw
    + add (8) r5.0<1>:ud r5.0<1;1,0>:ud 0x40:ud
    + sends.ugm (8) null:ud r5 r10 a0.2<0;1,0>:ud 0x42000504:ud // dstLen=0, src0Len=1, src1Len=1; spill
    + (W) mov (1) r3.0<1>:ud 0x40:uw
    + (W) sends.ugm (1) r11:ud r3 null a0.2<0;1,0>:ud 0x4210c500:ud // dstLen=1, src0Len=1, src1Len=0; fill
    add (8) B=r13<1>:d A=r11<1;1,0>:d 0x4:w
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("0x40:uw", "0x60:uw").Judge(), IsNotProved("of A"));
  EXPECT_THAT(listing.With("0x76543210", "0x76543201").Judge(), IsNotProved("unknown scratch address"));
  EXPECT_THAT(listing.With("0x4:ud", "0x3:ud").Judge(), IsNotProved("scratch surface"));
  EXPECT_THAT(listing.With("0x4210c500", "0x4210d500").Judge(), IsWrong("disagree with its descriptor"));
}

TEST(Checker, FollowsAFlagThroughAGrf) {
  const Listing listing(R"(
    cmp (8) (lt)P=f0.0 null<1>:d IN=r2<1;1,0>:d 0x9:w
    + (W) mov (1) r9.3<1>:uw f0.0<0;1,0>:uw
    (W) mov (1) S=r9.2<1>:d 0x7:d
    + (W) mov (1) f1.1<1>:uw r9.3<0;1,0>:uw
    (P=f1.1) mov (8) A=r10<1>:d 0x1:w
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("S=r9.2", "S=r9.1").Judge(), IsNotProved("bit 0 of P"));
}

TEST(Checker, LetsACopyVanishOnlyWhereItsSourceIs) {
  const Listing listing(R"(
    add (8) A=r10<1>:d IN=r2<1;1,0>:d 0x1:w
    - mov (8) B=r10<1>:d A=r10<1;1,0>:d
    add (8) C=r11<1>:d A=r10<1;1,0>:d B=r10<1;1,0>:d
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("B=r10", "B=r12").Judge(), IsNotProved("of B"));
  EXPECT_THAT(listing.With("B=r10<1>:d A=r10<1;1,0>", "B=r10<1>:d A=r10<0;1,0>").Judge(), IsNotProved("of B"));
}

TEST(Checker, AcceptsARematOnlyFromUnchangedSources) {
  const Listing listing(R"(
    (W) mov (1) S=r9.0<1>:d 0x7:d
    - add (8) A=r10<1>:d IN=r2<1;1,0>:d S=r9.0<0;1,0>:d
  next:
    (W) mov (1) T=r9.2<1>:d 0x8:d
    + (W) add (8) r11.0<1>:d r2.0<1;1,0>:d r9.0<0;1,0>:d // &1:; remat
    add (8) B=r12<1>:d A=r11<1;1,0>:d 0x4:w
    EXIT)");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("T=r9.2", "S=r9.0").Judge(), IsNotProved("of A"));
  EXPECT_THAT(listing.With("T=r9.2", "T=r9.0").Judge(), IsNotProved("of S"));
  EXPECT_THAT(listing.With("T=r9.2", "A=r10.0").Judge(), IsNotProved("of A"));
}

TEST(Checker, KeepsEachCallSitesValuesApart) {
  const Listing listing(R"(
    mov (8) A=r10<1>:d 0x1:w
    - call (8) helper
    + call (2) r5.0<1>:ud helper // &1:
    add (8) B=r11<1>:d A=r10<1;1,0>:d C=r12<1;1,0>:d
    + (W) mov (8) r10.0<1>:d r11.0<1;1,0>:d
    - call (8) helper
    + call (2) r5.0<1>:ud helper // &3:
    add (8) B=r11<1>:d B=r10<1;1,0>:d C=r12<1;1,0>:d
    EXIT
  helper:
    mov (8) C=r12<1>:d 0x2:w
    - return (8)
    + return (2) null<1>:ud r5.0<0;2,1>:ud // &8:
  )");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("C=r12", "C=r10").Judge(), IsNotProved("of A"));
  EXPECT_THAT(listing.With("C=r12", "C=r5").Judge(), IsNotProved("of the return address"));
}

TEST(Checker, SeesThatASubroutinePutsABorrowedFlagBack) {
  const Listing listing(R"(
    cmp (8) (lt)P=f0.0 null<1>:d IN=r2<1;1,0>:d 0x9:w
    - call (8) helper
    + call (2) r5.0<1>:ud helper // &1:
    (P=f0.0) mov (8) A=r10<1>:d 0x1:w
    EXIT
  helper:
    + (W) mov (1) r9.0<1>:ud f0.0<0;1,0>:ud
    + (W) mov (1) f0.0<1>:ud 0x0:ud
    + (W) mov (1) f0.0<1>:ud r9.0<0;1,0>:ud
    - return (8)
    + return (2) null<1>:ud r5.0<0;2,1>:ud // &5:
  )");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("r9.0<0;1,0>", "r9.1<0;1,0>").Judge(), IsNotProved("bit 0 of P"));
}

TEST(Checker, HoldsAFunctionToTheAbi) {
  const Listing listing(R"(
    + (W) mov (4) r59.4<1>:ud r127.0<1;1,0>:ud
    + (W) mov (1) r127.3<1>:ud r127.2<0;1,0>:ud
    + (W) add (1) r127.2<1>:ud r127.2<0;1,0>:ud 0x40:ud
    + (W) intrinsic.spill.1 (8) r60 FP[1x32] // ; spill
    add (8) A=r60<1>:d %arg=r26<1;1,0>:d 0x1:w
    add (8) %retval=r26<1>:d A=r60<1;1,0>:d 0x1:w
    + (W) intrinsic.fill.1 (8) r60 FP[1x32] // ; fill
    + (W) mov (4) r127.0<1>:ud r59.4<1;1,0>:ud
    - pseudo_fret (8)
    + pseudo_fret (8) r127.0<2;2,1>:ud // &2:
  )");
  EXPECT_EQ(listing.Judge(), "proved");
  EXPECT_THAT(listing.With("A=r60", "A=r61").Judge(), IsNotProved("of r61"));
  EXPECT_THAT(listing.With("mov (4) r127.0", "mov (2) r127.0").Judge(), IsNotProved("bytes 8 to 11 of r127"));
  EXPECT_THAT(listing.With("%retval=r26", "%retval=r27").Judge(), IsNotProved("of r26"));
}

TEST(Checker, CallsABreachOfTheHardwareRulesWrong) {
  const Listing listing(R"(
    (W) mov (2) T=r9.2<1>:d 0x7:d
    add (8) A=r12<1>:d IN=r2<1;1,0>:d 0x1:w
    + (W) mov (1) r8.0<1>:d 0x0:d
    add (8) WIDE=r10<1>:q A=r12<1;1,0>:d 0x1:w
    (W) send.ts (1) null<1>:ud END=r112 0x2000010:ud {EOT}
  )");
  EXPECT_EQ(listing.Judge({.budget = 13}), "proved");
  EXPECT_THAT(listing.Judge({.budget = 12}), IsWrong("r12, which is beyond the budget"));
  EXPECT_THAT(listing.With("T=r9.2", "T=r9.1").Judge(), IsWrong("does not align T to 8 bytes"));
  EXPECT_THAT(listing.With("A=r12", "A=r10").Judge(), IsWrong("second half"));
  EXPECT_EQ(listing.With("A=r12", "A=r11").Judge(), "proved");
  EXPECT_THAT(listing.With("END=r112", "END=r111").Judge(), IsWrong("last 16 GRFs"));
  EXPECT_THAT(listing.With("r8.0", "acc0.0").Judge(), IsWrong("accumulator"));
}

}  // namespace
}  // namespace spillway::regalloc
