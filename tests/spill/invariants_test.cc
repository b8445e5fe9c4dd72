// The checks of the debug builds must notice what they are there for.
#include "spill/invariants.h"

#include "tests/spill/analyzed.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;

// The pieces of two values that live at once, each cell in a register of its own.
struct Placed {
  Placed() {
    MakePieces(program(), values, {}, pieces);
    int16_t next = 0;
    for (const spill::CellId cell : values.cells()) {
      for (const spill::PieceId id : pieces.of_cell[cell]) pieces[id].reg = next;
      next = static_cast<int16_t>(next + (pieces.of_cell[cell].empty() ? 0 : 1));
    }
  }

  spill::Program program() const { return code.program(); }
  spill::Piece& FirstPieceOf(std::string_view name) { return pieces[pieces.of_cell[code.CellOf(name)].first]; }

  AnalyzedKernel code{SmallKernel("A B", R"(
      lzd (8) A(0,0)<1>:d X(0,0)<1;1,0>:d
      cbit (8) B(0,0)<1>:d X(0,0)<1;1,0>:d
      out A
      out B
      end)")};
  const spill::Values& values = code.values();
  spill::Pieces pieces;
};

TEST(Invariants, HoldForASoundPlacement) {
  const Placed state;
  EXPECT_OK(CheckValues(state.program(), state.values));
  EXPECT_OK(CheckPieces(state.values, state.pieces));
  EXPECT_OK(CheckRegisters(state.values, state.pieces));
}

TEST(Invariants, NoticeAnEvictedUse) {
  Placed state;
  state.FirstPieceOf("A").evicted = spill::EvictionCause::kPressure;
  EXPECT_THAT(ErrorOf(CheckPieces(state.values, state.pieces)), HasSubstr("may not be evicted"));
}

TEST(Invariants, NoticeASharedOrMissingRegister) {
  Placed state;
  state.FirstPieceOf("B").reg = state.FirstPieceOf("A").reg;
  EXPECT_THAT(ErrorOf(CheckRegisters(state.values, state.pieces)), HasSubstr("has two values"));
  state.FirstPieceOf("B").reg = spill::Piece::kUnplaced;
  EXPECT_THAT(ErrorOf(CheckRegisters(state.values, state.pieces)), HasSubstr("has no register"));
}

TEST(Invariants, NoticeASharedRowOfScratch) {
  Placed state;
  for (const char* name : {"A", "B"})
    state.pieces.SetEvicted(state.FirstPieceOf(name).group.next(), spill::EvictionCause::kForced);
  spill::Transfers transfers = FindTransfers(
      state.program(), state.values, nullptr, [](const spill::Link&) { return RegisterSet(); }, state.pieces);
  ASSERT_EQ(transfers.stays.size(), 2U);
  EXPECT_THAT(ErrorOf(CheckSlots(state.values, state.pieces, transfers)), HasSubstr("scratch row 0 has two values"));
  transfers.stays[1].first_row = 1;
  EXPECT_OK(CheckSlots(state.values, state.pieces, transfers));
}

TEST(InvariantsDeathTest, ABadIndexStopsTheProgram) {
  RegisterSet set;
  EXPECT_FALSE(set.Contains(-1));
  EXPECT_DEATH(set.Set(RegisterSet::kSize), "");
}

}  // namespace
}  // namespace spillway::testing
