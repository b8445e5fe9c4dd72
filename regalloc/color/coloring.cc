#include "regalloc/color/coloring.h"

#include <algorithm>

#include "regalloc/color/repair.h"

namespace spillway::regalloc {
namespace {

class WebColorer {
 public:
  WebColorer(Board& board, const Webs& webs, spill::EvictionCosts* repair_costs)
      : board_(board), webs_(webs), repair_costs_(repair_costs), preferences_(board) {}

  const Node* Next() { return next_ < webs_.size() ? &webs_[webs_.AtRank(next_++)] : nullptr; }
  RegisterSet Starts(const Node& node) const { return board_.Starts(node); }
  Direction Narrow(const Node& node, RegisterSet& starts) const { return preferences_.Narrow(node, starts); }
  void Assign(const Node& node, int start) { board_.Place(node, start); }

  bool Repair(const Node& node) {
    if (repair_costs_ == nullptr) return false;
    if (!repairer_) repairer_.emplace(board_, preferences_, *repair_costs_);
    return repairer_->Repair(node);
  }

  PieceId failed_piece() const { return repairer_ ? repairer_->failed_piece() : PieceId(); }

 private:
  Board& board_;
  const Webs& webs_;
  spill::EvictionCosts* repair_costs_;
  Preferences preferences_;
  std::optional<Repairer> repairer_;
  int next_ = 0;
};

}  // namespace

Webs::Rank::Rank(Tier tier, bool waits, int rows, bool local, int time) : bits_(static_cast<int>(tier)) {
  const auto append = [this](int64_t values, int64_t value) { bits_ = bits_ * values + value; };
  append(2, waits ? 1 : 0);
  append(UINT8_MAX + 1, UINT8_MAX - std::min<int>(rows, UINT8_MAX));
  append(2, local ? 1 : 0);
  append(int64_t{1} << 32, int64_t{time} - INT32_MIN);
}

Webs::Rank Webs::RankOf(const Board& board, const Node& node, Order order) {
  const spill::Program& program = board.input().program;
  const spill::Pieces& pieces = board.pieces();
  const spill::Segment hull = node.hull;
  bool placed_by_rule = false;
  const spill::Root& root = board.input().values.RootOf(pieces[node.pieces.front()].cell);
  bool pinned = root.homed;
  for (const PieceId id : node.pieces) {
    pinned |= pieces[id].pinned;
    if (!node.Has(Constraint::Kind::kWithin)) continue;
    for (const Constraint& rule : board.ConstraintsOf(id))
      placed_by_rule |= rule.kind == Constraint::Kind::kWithin && rule.low == rule.high;
  }
  if (placed_by_rule || pinned)
    return {placed_by_rule ? Tier::kFixed
            : root.pinned  ? Tier::kPinned
                           : Tier::kHomed,
            false, node.rows, false, hull.begin};
  // A subroutine's own values settle before those that only pass through it.
  const Tier tier = program.RoutineAtTick(hull.end - 1) == spill::RoutineId(0) ? Tier::kMain : Tier::kSubroutine;
  if (order == Order::kByStart) return {tier, false, 0, false, hull.begin};
  const bool local = program.BlockAtTick(hull.begin) == program.BlockAtTick(hull.end - 1);
  const bool comes_first = order == Order::kGlobalsFirst && !local;
  return {tier, !comes_first, node.rows, local, local ? hull.begin : -hull.length()};
}

int Webs::bound_count() const {
  const Rank first_free(Tier::kSubroutine, false, UINT8_MAX, false, INT32_MIN);
  return static_cast<int>(std::ranges::count_if(order_, [&](const Ranked& each) { return each.rank < first_free; }));
}

void Webs::Connect(const spill::Pieces& pieces) {
  DisjointSets sets;
  UniteInseparable(pieces, sets);
  for (const spill::Link& link : pieces.links) {
    if (pieces[link.from].resident() && pieces[link.to].resident() && !link.via_memory)
      sets.Unite(link.from.index(), link.to.index());
  }
  // Each set is named by its first piece, which comes before the rest.
  web_of_.Resize(pieces.pieces.size());
  int count = 0;
  for (const PieceId id : pieces.pieces.ids()) {
    const PieceId first(sets.Find(id.index()));
    web_of_[id] = !pieces[id].resident() ? -1 : first == id ? count++ : web_of_[first];
  }
  members_.Build(count, [this](auto add) {
    for (const PieceId id : web_of_.ids()) {
      if (web_of_[id] >= 0) add(web_of_[id], id);
    }
  });
  nodes_.resize(count);
}

void Webs::Find(const Board& board, Order order) {
  Connect(board.pieces());
  const spill::Program& program = board.input().program;
  locals_.clear();
  order_.clear();
  order_.reserve(nodes_.size());
  is_local_.resize(nodes_.size());
  for (int web = 0; web < size(); ++web) {
    const Node& node = nodes_[web] = board.NodeOf(members_[web]);
    const spill::Root& root = board.input().values.RootOf(board.pieces()[node.pieces.front()].cell);
    is_local_[web] = !node.Has(Constraint::Kind::kWithin) && !root.pinned && !root.homed &&
                     program.BlockAtTick(node.hull.begin) == program.BlockAtTick(node.hull.end - 1);
    if (IsLocal(web)) locals_.push_back(web);
    order_.push_back({RankOf(board, node, order), web});
  }
  std::ranges::stable_sort(locals_, {}, [this](int web) { return nodes_[web].hull.begin; });
  std::stable_sort(order_.begin(), order_.end(), [](const Ranked& a, const Ranked& b) { return a.rank < b.rank; });
}

bool Webs::IsInOnePlace(const Board& board, int web) const {
  const Node& node = nodes_[web];
  const int start = board.StartOf(node);
  return std::ranges::all_of(node.pieces, [&](PieceId id) {
    const spill::Piece& piece = board.pieces()[id];
    const bool was_cut = piece.out.valid() && board.pieces().links[piece.out].to.index() >= piece_count();
    return piece.resident() && !was_cut && piece.reg == start + board.OffsetIn(node, id);
  });
}

std::optional<PieceId> ColorPieces(Board& board, const Webs& webs, spill::EvictionCosts* repair_costs) {
  WebColorer problem(board, webs, repair_costs);
  const bool fits = ColorAll(problem);
  board.ReleaseAnchors();
  if (fits) return std::nullopt;
  return problem.failed_piece();
}

}  // namespace spillway::regalloc
