#include "regalloc/color/repair.h"

#include <algorithm>
#include <array>
#include <limits>

namespace spillway::regalloc {
namespace {

using spill::Piece;
using spill::ReadTick;
using spill::Segment;
using spill::StepOfTick;

constexpr int kBucketTicks = 128;
constexpr int kMostParts = 4;
constexpr double kNever = std::numeric_limits<double>::infinity();
// A pushed gap often finds another register, and the narrower it is the likelier.
constexpr double kPushedShare = 0.5;
constexpr double kNarrowerShare = 0.25;

}  // namespace

Repairer::Repairer(Board& board, Preferences& preferences, spill::EvictionCosts& costs)
    : board_(board),
      preferences_(preferences),
      costs_(costs),
      pieces_(board.pieces()),
      original_count_(pieces_.pieces.size()) {
  UniteInseparable(pieces_, atoms_);
  has_tie_.Assign(original_count_);
  for (const auto& [a, b] : pieces_.ties) has_tie_[a] = has_tie_[b] = 1;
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

std::vector<Repairer::Atom> Repairer::AtomsOf(const Node& node) {
  std::vector<PieceId> members(node.pieces.begin(), node.pieces.end());
  std::ranges::stable_sort(members, {}, [this](PieceId id) { return atoms_.Find(id.index()); });
  std::vector<std::pair<int, Atom>> timed;
  for (const PieceId id : members) {
    if (timed.empty() || atoms_.Find(id.index()) != atoms_.Find(timed.back().second.front().index()))
      timed.emplace_back(pieces_[id].ticks.begin, Atom());
    timed.back().first = std::min(timed.back().first, pieces_[id].ticks.begin);
    timed.back().second.push_back(id);
  }
  std::ranges::sort(timed, {}, [](const auto& each) { return std::pair(each.first, each.second.front().index()); });
  std::vector<Atom> atoms;
  atoms.reserve(timed.size());
  for (auto& each : timed) atoms.push_back(std::move(each.second));
  return atoms;
}

void Repairer::PlaceAt(const Node& node, RegisterSet starts, int wanted) {
  if (starts.Contains(wanted)) return board_.Place(node, wanted);
  const Direction direction = preferences_.Narrow(node, starts);
  board_.Place(node, PickStart(starts, direction));
}

// Takes the atoms in time order, and keeps them in one place for as long as there is one.
bool Repairer::Repair(const Node& node) {
  std::vector<Atom> atoms = AtomsOf(node);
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

// A use that no pin or home binds to the register of another instruction.
bool Repairer::IsFreeUse(PieceId id) const {
  if (!pieces_[id].is_use || pieces_[id].pinned) return false;
  return !board_.input().values.RootOf(pieces_[id].cell).homed || has_tie_[id] == 0;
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
  std::erase_if(atom, [this](PieceId id) { return !pieces_[id].resident(); });
  const auto step_of = [this](PieceId id) { return StepOfTick(pieces_[id].ticks.begin); };
  const auto is_loose_use = [this](PieceId id) { return pieces_[id].is_use && !pieces_[id].pinned; };
  if (pieces_.has_joined_uses || (atom.size() > 1 && !std::ranges::all_of(atom, is_loose_use)))
    return PlaceOperand(atom);
  // The operand of a call then need not survive the call.
  for (const PieceId id : atom) {
    Piece& use = pieces_[id];
    if (use.is_use && use.tied && !use.writes) use.ticks.end = spill::WriteTick(step_of(id));
  }
  const auto stands_alone = [this](PieceId id) { return IsFreeUse(id); };
  if (atom.size() > 1 && !std::ranges::all_of(atom, stands_alone)) return PlaceOperand(atom);
  // Nothing holds the operands of different branches together.
  std::ranges::stable_sort(atom, {}, step_of);
  Atom operand;
  for (size_t i = 0; i < atom.size(); ++i) {
    operand.push_back(atom[i]);
    const bool is_complete = i + 1 == atom.size() || step_of(atom[i + 1]) != step_of(atom[i]);
    if (is_complete && !PlaceOperand(std::exchange(operand, {}))) return false;
  }
  return true;
}

bool Repairer::PlaceOperand(const Atom& atom) {
  const Node node = board_.NodeOf(atom);
  if (MakeRoom(node, kNever) || RedoInstruction(atom)) return true;
  // What cannot be spilled matters more than the share of a subroutine, which can spill.
  if (pieces_[atom.front()].pinned && board_.WithdrawShares() && MakeRoom(node, kNever)) return true;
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
    if (fits == begin || Count(cuts) == kMostParts) return false;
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
      const double cost = CostOf(other) * (board_.RowsOf(other) < node.rows ? kNarrowerShare : kPushedShare);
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
      victims_.push_back({pieces_[other].group, reg});
      pieces_.ForEachInGroup(other, [this](PieceId member) { board_.Unplace(member); });
    });
  }
  board_.Place(node, push.start);
  Rehouse();
  return true;
}

void Repairer::Rehouse() {
  for (const Victim& victim : std::exchange(victims_, {})) {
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

// The other operands of the instruction are in the way. Takes them all up and packs them again, widest first.
bool Repairer::RedoInstruction(const Atom& atom) {
  const auto is_local = [this](const Atom& each) {
    const int step = StepOfTick(pieces_[each.front()].ticks.begin);
    return std::ranges::all_of(each, [&](PieceId id) {
      return pieces_[id].is_use && !pieces_[id].pinned && StepOfTick(pieces_[id].ticks.begin) == step;
    });
  };
  // A joined use may be tied to pieces of other instructions, which would stay behind.
  if (pieces_.has_joined_uses || !is_local(atom)) return false;
  const int step = StepOfTick(pieces_[atom.front()].ticks.begin);
  Atom uses;
  ForEachPlacedIn({ReadTick(step), ReadTick(step + 1)}, [&](PieceId id) {
    if (IsFreeUse(id) && !pieces_[id].tied) uses.push_back(id);
  });
  for (const PieceId id : uses) board_.Unplace(id);
  uses.insert(uses.end(), atom.begin(), atom.end());
  std::ranges::sort(uses);
  std::vector<Atom> operands = AtomsOf({uses});
  // Whatever has the fewest places to go to comes first.
  std::ranges::stable_sort(operands, {},
                           [this](const Atom& each) { return board_.LegalStarts(board_.NodeOf(each)).Count(); });
  Atom gaps;
  ForEachPlacedIn({ReadTick(step), ReadTick(step + 1)}, [&](PieceId id) {
    if (pieces_[id].evictable()) gaps.push_back(id);
  });
  for (const PieceId gap : gaps) {
    victims_.push_back({pieces_[gap].group, pieces_[gap].reg});
    pieces_.ForEachInGroup(gap, [this](PieceId member) { board_.Unplace(member); });
  }
  if (!Pack(operands) && !(EndSourcesEarly(uses) && Pack(operands))) return false;
  Rehouse();
  return true;
}

// Places all the operands, or none.
bool Repairer::Pack(std::span<const Atom> operands) {
  for (const Atom& operand : operands) {
    const Node node = board_.NodeOf(operand);
    if (const int start = board_.Starts(node).First(); start >= 0) {
      board_.Place(node, start);
      continue;
    }
    for (const Atom& placed : operands) {
      for (const PieceId id : placed) board_.Unplace(id);
    }
    return false;
  }
  return true;
}

// Sends the sources that live on through memory, so that `R = P & Q` fits in two flags. An instruction with rules
// about overlap is left alone, because those were only noted for sources that die.
bool Repairer::EndSourcesEarly(const Atom& uses) {
  if (board_.input().values.table().rules[StepOfTick(pieces_[uses.front()].ticks.begin)].any) return false;
  for (const PieceId id : uses) {
    Piece& use = pieces_[id];
    if (use.writes || !use.out.valid()) continue;
    spill::Link& onward = pieces_.links[use.out];
    if (pieces_[onward.to].pinned) continue;
    onward.via_memory = pieces_[onward.to].is_use;
    if (pieces_[onward.to].evictable()) Evict(onward.to);
    use.ticks.end = spill::WriteTick(StepOfTick(use.ticks.begin));
    use.ends_early = true;
  }
  return true;
}

}  // namespace spillway::regalloc
