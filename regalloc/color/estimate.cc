#include "regalloc/color/estimate.h"

#include "spill/problem/timetable.h"
#include "visa/target/scheduler.h"

namespace spillway::regalloc {
namespace {

// The units of the scheduler are the registers, and then one for each cell: its slot, or itself if it is packed.
class Estimator {
 public:
  Estimator(const Board& board, const spill::Transfers& transfers)
      : program_(board.input().program),
        values_(board.input().values),
        space_(values_.space()),
        pieces_(board.pieces()),
        transfers_(transfers.list),
        scheduler_(space_.rows + values_.cells().size(), spill::ThreadsOf(program_.code)),
        saved_(SavedRegisters(board)) {}

  double Run() {
    double cycles = 0;
    AddSaves(/*restores=*/false);
    for (const visa::BlockId block : program_.graph.ids()) {
      for (int step = program_.steps.HeadOf(block); step <= program_.steps.TailOf(block); ++step) {
        for (; !transfers_.empty() && transfers_.front().step == step; transfers_ = transfers_.subspan(1))
          AddTransfer(transfers_.front());
        if (!program_.steps.InstAt(step).valid()) continue;
        if (program_.graph[block].exit && program_.InstAt(step).kind == host::InstructionKind::kBranch)
          AddSaves(/*restores=*/true);
        AddInstruction(step);
      }
      cycles += program_.loops.WeightOf(block) * scheduler_.EndBlock();
    }
    return cycles;
  }

 private:
  void AddMessage(bool loads, int first, int rows) {
    scheduler_.Add(visa::TimingOfSpill(space_.bank.load_latency, spill::kTransferIssue, loads));
    scheduler_.Touch(first, rows, loads);
  }

  void AddSaves(bool restores) {
    for (int first = saved_.First(); first >= 0;) {
      int end = first + 1;
      while (saved_.Contains(end) && end - first < space_.settings->widest_spill) ++end;
      AddMessage(restores, first, end - first);
      first = saved_.First(end);
    }
  }

  void AddTransfer(const spill::Transfer& transfer) {
    const spill::Piece& piece = pieces_[PieceOf(pieces_, transfer)];
    if (transfer.uses_stay()) {
      const bool loads = transfer.kind == spill::TransferKind::kFill;
      AddMessage(loads, piece.reg, transfer.rows);
      return scheduler_.Touch(space_.rows + piece.cell.index(), 1, !loads);
    }
    scheduler_.Add({spill::kTransferIssue, spill::kTransferIssue});
    scheduler_.Touch(piece.reg, transfer.rows, true);
    if (transfer.kind == spill::TransferKind::kMove)
      scheduler_.Touch(pieces_[pieces_.links[transfer.link].from].reg, transfer.rows, false);
  }

  void AddInstruction(int step) {
    scheduler_.Add(spill::TimingOf(program_.InstAt(step)));
    for (; next_ < values_.table().accesses.next_id() && values_.access(next_).step == step; next_ = next_.next()) {
      const spill::Access& access = values_.access(next_);
      if (!access.needs_register()) continue;
      const spill::Piece& piece = pieces_[pieces_.piece_of[next_]];
      const bool is_packed = piece.cell != access.cell && !values_.SharesLanes(access.cell);
      if (is_packed) scheduler_.Touch(space_.rows + access.cell.index(), 1, access.writes());
      scheduler_.Touch(piece.reg, access.rows, access.writes() && !is_packed);
    }
  }

  const spill::Program& program_;
  const spill::Values& values_;
  const spill::RowSpace& space_;
  const spill::Pieces& pieces_;
  std::span<const spill::Transfer> transfers_;  // those still to come
  visa::Scheduler scheduler_;
  RegisterSet saved_;
  spill::AccessId next_{0};
};

}  // namespace

RegisterSet SavedRegisters(const Board& board) {
  RegisterSet used;
  for (const spill::Piece& piece : board.pieces().pieces) {
    if (piece.resident()) used.SetRun(piece.reg, board.input().values.cell(piece.cell).rows);
  }
  return used & board.input().registers.cost_a_save;
}

double EstimateCycles(const Board& board, const spill::Transfers& transfers) {
  return Estimator(board, transfers).Run();
}

}  // namespace spillway::regalloc
