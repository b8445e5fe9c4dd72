#include "regalloc/color/repair.h"

#include <algorithm>
#include <array>
#include <limits>

#include "spill/problem/tuning.h"

namespace spillway::regalloc {
namespace {

using spill::Piece;
using spill::ReadTick;
using spill::Segment;
using spill::StepOfTick;

constexpr int kBucketTicks = 128;
constexpr double kNever = std::numeric_limits<double>::infinity();

}  // namespace

Repairer::Repairer(Board& board, Preferences& preferences, spill::EvictionCosts& costs)
    : board_(board),
      preferences_(preferences),
      costs_(costs),
      pieces_(board.pieces()),
      original_count_(pieces_.pieces.size()),
      packer_(board) {
  UniteInseparable(pieces_, atoms_);
  by_time_.Build(CeilDiv(board.input().program.steps.tick_count(), kBucketTicks), [this](auto add) {
    for (const PieceId id : pieces_.pieces.ids()) {
      const Piece& piece = pieces_[id];
      for (int bucket = piece.ticks.begin / kBucketTicks; piece.resident() && bucket * kBucketTicks < piece.ticks.end;
           ++bucket)
        add(bucket, id);
    }
  });
}

template <typename Visit>
void Repairer::ForEachPlacedIn(Segment ticks, Visit visit) const {
  for (int bucket = ticks.begin / kBucketTicks; bucket * kBucketTicks < ticks.end; ++bucket) {
    for (PieceId id : by_time_[bucket]) {
      // A piece is visited in the first bucket that it shares with the ticks. Parts that were cut off follow it.
      do {
        const Piece& piece = pieces_[id];
        if (piece.reg >= 0 && piece.ticks.Overlaps(ticks) &&
            std::max(piece.ticks.begin, ticks.begin) / kBucketTicks == bucket)
          visit(id);
        id =
            !piece.is_use && piece.out.valid() && Count(origin_of_part_) != 0 ? pieces_.links[piece.out].to : PieceId();
      } while (id.index() >= original_count_);
    }
  }
}

double Repairer::CostOf(PieceId gap) const {
  const PieceId group =
      gap.index() < original_count_ ? pieces_[gap].group : origin_of_part_[gap.index() - original_count_];
  return std::max(costs_.RecentCost(group), 1.0) * board_.RowsOf(gap);
}

void Repairer::PlaceAt(const Node& node, RegisterSet starts, int wanted) {
  if (starts.Contains(wanted)) return board_.Place(node, wanted);
  const Direction direction = preferences_.Narrow(node, starts);
  board_.Place(node, PickStart(starts, direction));
}

// Takes the atoms in time order, and keeps them in one place for as long as there is one.
bool Repairer::Repair(const Node& node) {
  std::vector<Atom> atoms = SortIntoAtoms(pieces_, node.pieces, atoms_);
  std::optional<int> first_base;
  for (size_t next = 0; next < atoms.size();) {
    Atom run;
    RegisterSet starts = ~RegisterSet();
    const int first_row = board_.NodeOf(atoms[next]).first_row;
    for (; next < atoms.size(); ++next) {
      // Placing a use may have evicted the gap after it.
      std::erase_if(atoms[next], [this](PieceId id) { return !pieces_[id].resident(); });
      if (atoms[next].empty()) continue;
      const Node atom = board_.NodeOf(atoms[next]);
      const RegisterSet both = starts & board_.Starts(atom).ShiftedDown(atom.first_row - first_row);
      if (both.None()) break;
      starts = both;
      run.insert(run.end(), atoms[next].begin(), atoms[next].end());
    }
    if (run.empty()) {
      if (next < atoms.size() && !PlaceAlone(atoms[next])) return false;
      ++next;
      continue;
    }
    std::ranges::sort(run);
    const Node part = board_.NodeOf(run);
    // Going back to the first register saves the move that a loop would need.
    PlaceAt(part, starts.ShiftedDown(first_row - part.first_row), first_base ? *first_base + part.first_row : -1);
    if (!first_base) first_base = pieces_[run.front()].reg - board_.OffsetIn(part, run.front()) - part.first_row;
  }
  return true;
}

bool Repairer::PlaceAlone(Atom atom) {
  const auto is_evictable = [this](PieceId id) { return pieces_[id].evictable(); };
  if (std::ranges::all_of(atom, is_evictable)) {
    if (!PlaceInParts(atom.front(), -1) && !MakeRoom(board_.NodeOf(atom), CostOf(atom.front()))) Evict(atom.front());
    return true;
  }
  // Gaps that a branch ties to its operand give way.
  for (const PieceId id : atom) {
    if (is_evictable(id)) Evict(id);
  }
  std::erase_if(atom, [this](PieceId id) { return !pieces_[id].resident() || pieces_[id].anchored; });
  // The operand of a call then need not survive the call.
  for (const PieceId id : atom) {
    if (pieces_[id].tied && packer_.MayEndEarly(id)) packer_.EndEarly(id, [this](PieceId gap) { Evict(gap); });
  }
  return std::ranges::all_of(packer_.AtomsOf(atom), [this](const Atom& operand) { return PlaceOperand(operand); });
}

bool Repairer::PlaceOperand(const Atom& atom) {
  if (MakeRoom(board_.NodeOf(atom), kNever) || RedoInstruction(atom)) return true;
  const auto use =
      std::ranges::find_if(atom, [this](PieceId id) { return pieces_[id].is_use && pieces_[id].ticks.begin > 1; });
  failed_piece_ = use == atom.end() ? atom.front() : *use;
  return false;
}

// Cuts a gap inside a block into a few parts that each have a free register.
bool Repairer::PlaceInParts(PieceId gap, int wanted_reg) {
  if (pieces_[gap].on_edge || board_.input().values.BankOf(pieces_[gap].cell).copy_cost < 0) return false;
  const Segment whole = pieces_[gap].ticks;
  const auto starts_in = [&](int begin, int end) {
    pieces_[gap].ticks = {ReadTick(begin), ReadTick(end)};
    const RegisterSet starts = board_.Starts(board_.NodeOf({&gap, 1}));
    pieces_[gap].ticks = whole;
    return starts;
  };
  std::vector<int> cuts;
  for (int begin = StepOfTick(whole.begin); begin < StepOfTick(whole.end); begin = cuts.back()) {
    int fits = begin;
    for (int fails = StepOfTick(whole.end) + 1; fits + 1 < fails;) {
      const int middle = (fits + fails) / 2;
      (starts_in(begin, middle).Any() ? fits : fails) = middle;
    }
    if (fits == begin || Count(cuts) == kTuning.most_parts) return false;
    cuts.push_back(fits);
  }
  const PieceId origin = gap.index() < original_count_ ? gap : origin_of_part_[gap.index() - original_count_];
  for (const int cut : cuts) {
    const PieceId rest = cut == cuts.back() ? PieceId() : pieces_.Split(gap, cut);
    if (rest.valid()) origin_of_part_.push_back(origin);
    const Node node = board_.NodeOf({&gap, 1});
    PlaceAt(node, board_.Starts(node), wanted_reg);
    gap = rest;
  }
  return true;
}

Repairer::Push Repairer::CheapestPush(const Node& node) const {
  // What it costs to clear the rows of each start, as differences.
  std::array<double, RegisterSet::kSize + 1> costs{};
  RegisterSet starts = board_.LegalStarts(node);
  for (const PieceId id : node.pieces) {
    ForEachPlacedIn(pieces_[id].ticks, [&](PieceId other) {
      const int low = std::max(0, pieces_[other].reg - board_.OffsetIn(node, id) - board_.RowsOf(id) + 1);
      const int high = std::max(0, pieces_[other].reg - board_.OffsetIn(node, id) + board_.RowsOf(other));
      if (!pieces_[other].evictable()) {
        starts &= ~RegisterSet::Range(low, high);
        return;
      }
      const double cost = CostOf(other) * kTuning.push_cost;
      costs[low] += cost;
      costs[high] -= cost;
    });
  }
  Push best;
  double cost = 0;
  for (int start = 0; start <= starts.Last(); ++start) {
    cost += costs[start];
    if (starts.Test(start) && (best.start < 0 || cost < best.cost)) best = {start, cost};
  }
  return best;
}

bool Repairer::MakeRoom(const Node& node, double limit) {
  const Push push = CheapestPush(node);
  if (push.start < 0 || push.cost >= limit) return false;
  for (const PieceId id : node.pieces) {
    const int first = push.start + board_.OffsetIn(node, id);
    ForEachPlacedIn(pieces_[id].ticks, [&](PieceId other) {
      const int reg = pieces_[other].reg;
      if (reg >= first + board_.RowsOf(id) || first >= reg + board_.RowsOf(other)) return;
      TakeUp(other);
    });
  }
  board_.Place(node, push.start);
  Rehouse();
  return true;
}

void Repairer::Rehouse() {
  for (const Victim& victim : std::exchange(victims_, {})) {
    if (!pieces_[victim.piece].resident()) continue;
    Atom group;
    pieces_.ForEachInGroup(victim.piece, [&](PieceId id) { group.push_back(id); });
    const Node node = board_.NodeOf(group);
    const RegisterSet starts = pieces_[victim.piece].tied ? RegisterSet() : board_.Starts(node);
    if (starts.Any()) {
      PlaceAt(node, starts, victim.old_reg);
    } else if (!PlaceInParts(victim.piece, victim.old_reg)) {
      Evict(victim.piece);
    }
  }
}

void Repairer::Evict(PieceId gap) {
  pieces_.ForEachInGroup(gap, [this](PieceId id) { board_.Unplace(id); });
  pieces_.SetEvicted(gap, spill::EvictionCause::kFragmentation);
  costs_.NoteChange(pieces_[gap].cell);
}

void Repairer::TakeUp(PieceId gap) {
  if (pieces_[gap].reg < 0) return;
  victims_.push_back({pieces_[gap].group, pieces_[gap].reg});
  pieces_.ForEachInGroup(gap, [this](PieceId member) { board_.Unplace(member); });
}

// The other operands of the instruction are in the way. Takes up all but the anchors, and packs them again. Failing
// that, the sources that live on go through memory, so that `R = P & Q` fits in two flags.
bool Repairer::RedoInstruction(const Atom& atom) {
  const int step = StepOfTick(pieces_[atom.front()].ticks.begin);
  const auto is_operand = [&](PieceId id) {
    const Piece& piece = pieces_[id];
    return piece.is_use && !piece.anchored && StepOfTick(piece.ticks.begin) == step &&
           std::ranges::none_of(packer_.OnwardFrom(id), [this](spill::LinkId link) {
             return pieces_.links[link].tied && pieces_[pieces_.links[link].to].pinned;
           });
  };
  // A joined use may be tied to pieces of other instructions, which would stay behind.
  if (pieces_.has_joined_uses || !std::ranges::all_of(atom, is_operand)) return false;
  Atom uses = atom;
  Atom gaps;
  ForEachPlacedIn({ReadTick(step), ReadTick(step + 1)}, [&](PieceId id) {
    if (is_operand(id)) uses.push_back(id);
    if (pieces_[id].evictable()) gaps.push_back(id);
  });
  for (const PieceId gap : gaps) TakeUp(gap);
  std::ranges::sort(uses);
  const auto end_early = [&](bool only_tied) {
    for (const PieceId id : uses) {
      board_.Unplace(id);
      if ((pieces_[id].tied || !only_tied) && packer_.MayEndEarly(id))
        packer_.EndEarly(id, [this](PieceId gap) { Evict(gap); });
    }
  };
  const std::vector<Atom> operands = packer_.AtomsOf(uses);
  for (const bool only_tied : {true, false}) {
    end_early(only_tied);
    if (!packer_.Pack(operands)) continue;
    board_.DropCheckpoints();
    Rehouse();
    return true;
  }
  return false;
}

}  // namespace spillway::regalloc
