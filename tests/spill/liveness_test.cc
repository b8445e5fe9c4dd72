#include "tests/spill/analyzed.h"

namespace spillway::testing {
namespace {

// What a row of a variable is at the start of the block.
std::string StateOf(const AnalyzedKernel& code, std::string_view name, int row, int block) {
  const spill::CellId cell = code.CellOf(name, row);
  const int tick = spill::ReadTick(code.program().steps.HeadOf(visa::BlockId(block)) + 1);
  const spill::Liveness& liveness = code.values().liveness();
  return liveness.IsLive(cell, tick) ? "live" : liveness.Occupies(cell, tick) ? "parked" : "free";
}

constexpr std::string_view kDiamond = R"(
    mov (8) ELSE(0,0)<1>:d X(0,0)<1;1,0>:d
    cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (P.0) goto (8) other other
    mov (8) BOTH(0,0)<1>:d 0x1:d
    goto (8) other done
  other:
    join (8) done
    not (8) BOTH(0,0)<1>:d ELSE(0,0)<1;1,0>:d
  done:
    join (8)
    out BOTH
    end)";

TEST(Liveness, AValueOfTheOtherSideIsParked) {
  const AnalyzedKernel code(SmallKernel("ELSE BOTH", kDiamond));
  EXPECT_EQ(StateOf(code, "ELSE", 0, 1), "parked");
  EXPECT_EQ(StateOf(code, "ELSE", 0, 2), "live");
  EXPECT_EQ(StateOf(code, "BOTH", 0, 1), "free");
  EXPECT_EQ(StateOf(code, "BOTH", 0, 2), "parked");
}

TEST(Liveness, RowsLiveAndDieByThemselves) {
  const AnalyzedKernel code(SmallKernel(
      "W:96", "mov (16) W(0,0)<1>:d 0x1:d\nout W(0,0)\nnext:\nmov (8) W(2,0)<1>:d 0x2:d\nout W(1,0)\nout W(2,0)\nend"));
  EXPECT_EQ(StateOf(code, "W", 0, 1), "free");
  EXPECT_EQ(StateOf(code, "W", 1, 1), "live");
  EXPECT_EQ(StateOf(code, "W", 2, 1), "free");
}

TEST(Liveness, ChannelsThatLeftALoopKeepTheirValue) {
  const AnalyzedKernel code(SmallKernel("V", R"(
      nop
    loop:
      cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
      not (8) V(0,0)<1>:d X(0,0)<1;1,0>:d
      (P.0) goto (8) after loop
    after:
      join (8)
      out V
      end)"));
  EXPECT_EQ(StateOf(code, "V", 0, 1), "parked");
  EXPECT_EQ(StateOf(code, "V", 0, 0), "free");
}

}  // namespace
}  // namespace spillway::testing
