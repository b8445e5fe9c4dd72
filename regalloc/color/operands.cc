#include "regalloc/color/operands.h"

#include <algorithm>

namespace spillway::regalloc {
namespace {

// Packing is NP-hard. Operands that fit seldom take ten tries, so this only ends a search that is hopeless.
constexpr int kMostPackingTries = 5000;

}  // namespace

std::vector<Atom> SortIntoAtoms(const spill::Pieces& pieces, std::span<const PieceId> members, DisjointSets& sets) {
  std::vector<PieceId> sorted(members.begin(), members.end());
  std::ranges::stable_sort(sorted, {}, [&](PieceId id) { return sets.Find(id.index()); });
  std::vector<std::pair<int, Atom>> timed;
  for (const PieceId id : sorted) {
    if (timed.empty() || sets.Find(id.index()) != sets.Find(timed.back().second.front().index()))
      timed.emplace_back(pieces[id].ticks.begin, Atom());
    timed.back().first = std::min(timed.back().first, pieces[id].ticks.begin);
    timed.back().second.push_back(id);
  }
  std::ranges::sort(timed, {}, [](const auto& each) { return std::pair(each.first, each.second.front().index()); });
  std::vector<Atom> atoms;
  atoms.reserve(timed.size());
  for (auto& each : timed) atoms.push_back(std::move(each.second));
  return atoms;
}

OperandPacker::OperandPacker(Board& board) : board_(board), pieces_(board.pieces()) {
  UniteInseparable(pieces_, sets_, /*with_evictable=*/false);
  for (const spill::LinkId id : pieces_.links.ids()) {
    if (pieces_.links[id].tied) tied_links_.emplace_back(pieces_.links[id].from, id);
  }
  std::ranges::stable_sort(tied_links_, {}, [](const auto& each) { return each.first.index(); });
}

std::vector<spill::LinkId> OperandPacker::OnwardFrom(PieceId use) const {
  if (pieces_[use].out.valid()) return {pieces_[use].out};
  std::vector<spill::LinkId> links;
  auto each = std::ranges::lower_bound(tied_links_, use.index(), {}, [](const auto& at) { return at.first.index(); });
  for (; each != tied_links_.end() && each->first == use; ++each) links.push_back(each->second);
  return links;
}

bool OperandPacker::MayEndEarly(PieceId use) const {
  const spill::Piece& piece = pieces_[use];
  return piece.is_use && !piece.writes && !piece.pinned && piece.ticks.length() == 2 &&
         std::ranges::none_of(OnwardFrom(use),
                              [this](spill::LinkId id) { return pieces_[pieces_.links[id].to].pinned; });
}

void OperandPacker::EndEarly(PieceId use, absl::FunctionRef<void(PieceId)> evict) {
  for (const spill::LinkId id : OnwardFrom(use)) {
    spill::Link& onward = pieces_.links[id];
    onward.via_memory = pieces_[onward.to].is_use;
    if (pieces_[onward.to].evictable()) evict(onward.to);
  }
  pieces_[use].ticks.end = pieces_[use].ticks.begin + 1;
  pieces_[use].ends_early = true;
}

// Counting spares the search most of what it cannot do.
bool OperandPacker::HasRowsFor(std::span<const Node> nodes) const {
  const int step = spill::StepOfTick(nodes.front().hull.begin);
  for (const int tick : {spill::ReadTick(step), spill::WriteTick(step)}) {
    RegisterSet reachable;
    int rows = 0;
    for (const Node& node : nodes) {
      const RegisterSet starts = board_.Starts(node);
      for (const PieceId id : node.pieces) {
        for (int row = 0; pieces_[id].ticks.Covers(tick) && row < board_.RowsOf(id); ++row, ++rows)
          reachable |= starts.ShiftedDown(-board_.OffsetIn(node, id) - row);
      }
    }
    if (rows > reachable.Count()) return false;
  }
  return true;
}

bool OperandPacker::Pack(std::span<const Atom> operands) {
  std::vector<Node> nodes;
  nodes.reserve(operands.size());
  for (const Atom& operand : operands) nodes.push_back(board_.NodeOf(operand));
  tries_left_ = kMostPackingTries;
  return nodes.empty() || (HasRowsFor(nodes) && Search(nodes));
}

// Whatever has the fewest places to go to comes first. It recurses once for each operand, and they fit in the file.
bool OperandPacker::Search(std::span<Node> nodes) {
  if (nodes.empty()) return true;
  RegisterSet starts = board_.Starts(nodes.front());
  for (size_t i = 1; i < nodes.size() && starts.Count() > 1; ++i) {
    const RegisterSet other = board_.Starts(nodes[i]);
    if (other.Count() >= starts.Count()) continue;
    starts = other;
    std::swap(nodes.front(), nodes[i]);
  }
  const Node node = nodes.front();
  const RegisterSet cheap = board_.CheapFor(node.pieces.front()).RunStarts(node.rows);
  while (starts.Any() && tries_left_-- > 0) {
    RegisterSet best = starts;
    best.Prefer(cheap);
    starts.Reset(best.First());
    const Board::Checkpoint checkpoint = board_.MakeCheckpoint();
    board_.Place(node, best.First());
    if (Search(nodes.subspan(1))) return true;
    for (const PieceId id : node.pieces) board_.Unplace(id);
    board_.Restore(checkpoint);
  }
  return false;
}

}  // namespace spillway::regalloc
