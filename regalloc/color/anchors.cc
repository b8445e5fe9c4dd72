#include "regalloc/color/anchors.h"

#include <algorithm>

#include "regalloc/color/operands.h"

namespace spillway::regalloc {
namespace {

using spill::ReadTick;
using spill::StepOfTick;

// The search goes back on its choices so often, and then starts again with the anchors that failed most.
constexpr int kRetreatsPerRound = 400;
constexpr int kRounds = 12;

class AnchorPlacer {
 public:
  AnchorPlacer(Board& board, Webs& webs)
      : board_(board),
        webs_(webs),
        program_(board.input().program),
        values_(board.input().values),
        pieces_(board.pieces()),
        packer_(board) {}

  std::optional<PieceId> Run(Order order, spill::EvictionCosts& costs) {
    FindAnchors();
    FindWishes();
    Board::Allotments allotments = board_.TakeAllotments();
    ShortenSources();
    if (!Search()) return culprit_;
    board_.GiveAllotments(std::move(allotments));
    const bool has_evicted = LengthenSources(costs);
    if (!ClaimRoomInSubroutines()) return culprit_;
    for (const Anchor& anchor : anchors_) board_.Anchor(anchor.pieces);
    board_.DropCheckpoints();
    if (has_evicted) webs_.Find(board_, order);
    return std::nullopt;
  }

 private:
  struct Anchor {
    Atom pieces;
    int wish = -1;  // the start that suits its whole web
    int failures = 0;
  };
  // The state of the search at one anchor.
  struct Choice {
    RegisterSet untried;
    Board::Checkpoint checkpoint;
  };

  bool CallsSubroutine(int step) const {
    const spill::BlockId block = program_.steps.BlockAt(step);
    return step == program_.steps.TailOf(block) && program_.graph[block].callee.valid();
  }
  int FirstStepOfSubroutines() const { return StepOfTick(TicksOf(program_, spill::RoutineId(0)).end); }

  // Whether the piece makes its atom an anchor, if that has another in the step. In a bank that never spills all gaps
  // are pinned, but they can still move.
  bool Anchors(const spill::Piece& piece, int step) const {
    if (piece.pinned) return values_.space().bank.spills() || values_.RootOf(piece.cell).pinned;
    return StepOfTick(piece.ticks.begin) != step || (piece.writes && CallsSubroutine(step));
  }

  void FindAnchors() {
    const auto for_each_kept = [this](auto visit) {
      for (const PieceId id : pieces_.pieces.ids()) {
        if (pieces_[id].is_use || pieces_[id].pinned) visit(id, packer_.FirstOfAtom(id));
      }
    };
    IdVector<PieceId, int> step_of_atom(pieces_.pieces.size(), -1);
    IdVector<PieceId, uint8_t> is_anchor(pieces_.pieces.size());
    for_each_kept([&](PieceId id, PieceId atom) {
      if (step_of_atom[atom] < 0) step_of_atom[atom] = StepOfTick(pieces_[id].ticks.begin);
      if (Anchors(pieces_[id], step_of_atom[atom])) is_anchor[atom] = 1;
    });
    std::vector<PieceId> anchored;
    std::vector<std::pair<int, PieceId>> operands;
    for_each_kept([&](PieceId id, PieceId atom) {
      if (is_anchor[atom] != 0) {
        anchored.push_back(id);
      } else if (pieces_[id].is_use) {
        operands.emplace_back(StepOfTick(pieces_[id].ticks.begin), id);
      }
    });
    for (Atom& atom : packer_.AtomsOf(anchored)) anchors_.push_back({std::move(atom)});
    operands_.Build(program_.steps.count(), operands);
  }

  // Colours the webs of the anchors for a trial, so that an anchor goes where its value need not move.
  void FindWishes() {
    const Board::Checkpoint checkpoint = board_.MakeCheckpoint();
    const Preferences preferences(board_);
    const int count = webs_.bound_count();
    for (int rank = 0; rank < count; ++rank) {
      const Node& node = webs_[webs_.AtRank(rank)];
      RegisterSet starts = board_.Starts(node);
      if (starts.None()) continue;
      const Direction direction = preferences.Narrow(node, starts);
      board_.Place(node, PickStart(starts, direction));
    }
    for (Anchor& anchor : anchors_) {
      if (pieces_[anchor.pieces.front()].reg >= 0) anchor.wish = board_.StartOf(board_.NodeOf(anchor.pieces));
    }
    for (int rank = 0; rank < count; ++rank) Unplace(webs_[webs_.AtRank(rank)].pieces);
    board_.Restore(checkpoint);
  }

  void Unplace(std::span<const PieceId> members) {
    for (const PieceId id : members) board_.Unplace(id);
  }

  void ShortenSources() {
    for (const Anchor& anchor : anchors_) {
      for (const PieceId id : anchor.pieces) {
        if (!packer_.MayEndEarly(id)) continue;
        --pieces_[id].ticks.end;
        shortened_.push_back(id);
      }
    }
  }

  // Gives each source its write tick back, unless something needs the register. Returns whether one went without.
  bool LengthenSources(spill::EvictionCosts& costs) {
    bool has_evicted = false;
    for (const PieceId id : shortened_) {
      if (Lengthen(id)) continue;
      has_evicted = true;
      packer_.EndEarly(id, [&](PieceId gap) {
        pieces_.SetEvicted(gap, spill::EvictionCause::kFragmentation);
        costs.NoteChange(pieces_[gap].cell);
      });
    }
    return has_evicted;
  }

  bool Lengthen(PieceId id) {
    spill::Piece& use = pieces_[id];
    const int step = StepOfTick(use.ticks.begin);
    const int reg = use.reg;
    const auto end_at = [&](int end) {
      board_.Unplace(id);
      use.ticks.end = end;
      board_.Place(board_.NodeOf({&id, 1}), reg);
    };
    const RegisterSet rows = RegisterSet::Range(reg, reg + board_.RowsOf(id));
    if (CallsSubroutine(step) || (rows & board_.Barred(use.cell, {use.ticks.end, use.ticks.end + 1})).Any())
      return false;
    end_at(ReadTick(step + 1));
    if (OperandsFit(step)) return true;
    end_at(spill::WriteTick(step));
    return false;
  }

  // Whether the operands have no rule about their places, and would fit side by side in one run of the `room`.
  bool FitEasily(int step, const RegisterSet& room) const {
    constexpr ConstraintKinds kPlacing = BitOf(Constraint::Kind::kWithin) | BitOf(Constraint::Kind::kUnsaved);
    int rows = 0;
    for (const PieceId id : operands_[step]) {
      const spill::Root& root = values_.RootOf(pieces_[id].cell);
      const bool strides =
          values_.cell(pieces_[id].cell).root == spill::kFileRoot && !values_.table().fixed_strides.empty();
      if ((board_.input().constraints.kinds[id] & kPlacing) != 0 || root.partly_homed || strides) return false;
      rows += board_.RowsOf(id) + std::max(1, root.align_bytes / values_.space().row_bytes) - 1;
    }
    return (room & board_.FreeIn({ReadTick(step), ReadTick(step + 1)})).RunStarts(rows).Any();
  }

  // Places the operands and takes them up again. The board remembers where a subroutine has had one.
  bool TryOperands(int step) {
    std::vector<PieceId> shortened;
    for (const PieceId id : operands_[step]) {
      if (packer_.MayEndEarly(id)) shortened.push_back(id);
    }
    for (const PieceId id : shortened) --pieces_[id].ticks.end;
    const bool fits = packer_.Pack(packer_.AtomsOf(operands_[step]));
    Unplace(operands_[step]);
    for (const PieceId id : shortened) ++pieces_[id].ticks.end;
    if (!fits) culprit_ = operands_[step].front();
    return fits;
  }

  bool OperandsFit(int step) {
    if (operands_[step].empty() || FitEasily(step, ~RegisterSet())) return true;
    const Board::Checkpoint checkpoint = board_.MakeCheckpoint();
    const bool fits = TryOperands(step);
    board_.Restore(checkpoint);
    return fits;
  }

  bool OperandsFitIn(spill::Segment ticks) {
    int step = StepOfTick(ticks.begin);
    while (ReadTick(step) < ticks.end && OperandsFit(step)) ++step;
    return ReadTick(step) >= ticks.end;
  }

  bool LeavesRoom(const Anchor& anchor, const Board::Checkpoint& before) {
    return std::ranges::all_of(anchor.pieces, [this](PieceId id) { return OperandsFitIn(pieces_[id].ticks); }) &&
           std::ranges::all_of(board_.NarrowedSince(before),
                               [this](spill::RoutineId routine) { return OperandsFitIn(TicksOf(program_, routine)); });
  }

  // No value may then cross a call in a register that the operands of the subroutine need.
  bool ClaimRoomInSubroutines() {
    for (int step = FirstStepOfSubroutines(); step < program_.steps.count(); ++step) {
      if (operands_[step].empty() || FitEasily(step, board_.ClaimedBy(program_.RoutineAtTick(ReadTick(step)))))
        continue;
      if (!TryOperands(step)) return false;
    }
    return true;
  }

  bool Search() {
    for (int round = 0; round < kRounds; ++round) {
      int retreats = round == 0 ? 0 : kRetreatsPerRound;
      if (Descend(round, retreats)) return true;
      if (round == 0 && !OperandsFitIn({0, program_.steps.tick_count()})) return false;
      std::ranges::stable_sort(anchors_, std::greater(), &Anchor::failures);
      // With retreats to spare, it has tried everything.
      if (retreats >= 0) break;
    }
    const Atom& worst = anchors_.front().pieces;
    const auto use =
        std::ranges::find_if(worst, [this](PieceId id) { return pieces_[id].is_use && pieces_[id].ticks.begin > 1; });
    culprit_ = use == worst.end() ? worst.front() : *use;
    return false;
  }

  // Anchors keep to an end of the file, which leaves the rest in one run.
  static int NextStart(const Anchor& anchor, const RegisterSet& untried, int round) {
    if (round < 2 && untried.Contains(anchor.wish)) return anchor.wish;
    return round % 3 == 2 ? untried.First() : untried.Last();
  }

  // Depth first. On failure it leaves the board empty.
  bool Descend(int round, int& retreats) {
    std::vector<Choice> path;
    for (size_t level = 0; level < anchors_.size();) {
      Anchor& anchor = anchors_[level];
      const Node node = board_.NodeOf(anchor.pieces);
      if (level == path.size()) path.push_back({board_.Starts(node), board_.MakeCheckpoint()});
      Choice& choice = path.back();
      Unplace(anchor.pieces);
      board_.Restore(choice.checkpoint);
      if (choice.untried.Any() && retreats >= 0) {
        const int start = NextStart(anchor, choice.untried, round);
        choice.untried.Reset(start);
        board_.Place(node, start);
        level += LeavesRoom(anchor, choice.checkpoint) ? 1 : 0;
        continue;
      }
      if (retreats-- >= 0) ++anchor.failures;
      path.pop_back();
      if (level-- == 0) return false;
    }
    return true;
  }

  Board& board_;
  Webs& webs_;
  const spill::Program& program_;
  const spill::Values& values_;
  spill::Pieces& pieces_;
  OperandPacker packer_;
  std::vector<Anchor> anchors_;
  Lists<int, PieceId> operands_;    // by step: the uses that are in no anchor
  std::vector<PieceId> shortened_;  // sources in anchors, which the search lets end early
  PieceId culprit_;
};

}  // namespace

std::optional<PieceId> PlaceAnchors(Board& board, Webs& webs, Order order, spill::EvictionCosts& costs) {
  const auto is_bound = [](const spill::Root& root) { return root.pinned || root.homed; };
  if (board.input().calls.all().empty() && std::ranges::none_of(board.input().values.table().roots, is_bound))
    return std::nullopt;
  return AnchorPlacer(board, webs).Run(order, costs);
}

}  // namespace spillway::regalloc
