#include "spill/code/transfers.h"

#include <algorithm>
#include <tuple>

#include "spill/code/stores.h"

namespace spillway::spill {
namespace {

class TransferFinder {
 public:
  TransferFinder(const Program& program, const Values& values, const Remat* remat, FreeRows free_at, Pieces& pieces)
      : program_(program), values_(values), remat_(remat), free_at_(free_at), pieces_(pieces) {}

  Transfers Find() {
    AddMoves();
    std::vector<LinkId> fills;
    for (const LinkId id : pieces_.links.ids()) {
      const Link& link = pieces_.links[id];
      if (!pieces_.Reloads(link)) continue;
      const CellId cell = pieces_[link.to].cell;
      const bool repeats = remat_ != nullptr && remat_->CanRepeat(pieces_, cell, link.step);
      // A definition comes after those of its sources.
      Add(repeats ? TransferKind::kRemat : TransferKind::kFill, id, repeats ? remat_->DefinitionOf(cell).index() : 0);
      if (!repeats) fills.push_back(id);
    }
    if (!fills.empty()) AddStores(fills);
    DropDefinitions();
    out_.Sort();
    return std::move(out_);
  }

 private:
  int RowsOf(LinkId id) const { return values_.cell(pieces_[pieces_.links[id].to].cell).rows; }

  void Add(TransferKind kind, LinkId id, int order) {
    out_.list.push_back({.step = pieces_.links[id].step,
                         .kind = kind,
                         .rows = static_cast<int16_t>(RowsOf(id)),
                         .link = id,
                         .order = order});
  }

  void AddMoves() {
    std::vector<LinkId> moves;
    for (const LinkId id : pieces_.links.ids()) {
      if (!pieces_.Moves(pieces_.links[id])) continue;
      const bool can_move = values_.BankOf(pieces_[pieces_.links[id].to].cell).copy_cost >= 0;
      pieces_.links[id].via_memory = !can_move;
      if (can_move) moves.push_back(id);
    }
    std::ranges::stable_sort(moves, {}, [this](LinkId id) { return pieces_.links[id].step; });
    std::vector<LinkId> parallel;
    for (size_t i = 0; i < moves.size(); ++i) {
      parallel.push_back(moves[i]);
      if (i + 1 == moves.size() || pieces_.links[moves[i + 1]].step != pieces_.links[moves[i]].step)
        Sequence(std::exchange(parallel, {}));
    }
  }

  struct Move {
    LinkId link;
    RegisterSet from;
    RegisterSet to;
    int16_t parked_in = Piece::kUnplaced;
  };

  RegisterSet RowsFrom(int reg, LinkId id) const { return RegisterSet::Range(reg, reg + RowsOf(id)); }

  // The moves of one step are a parallel copy. Each goes when no other still needs its destination.
  void Sequence(std::span<const LinkId> links) {
    std::vector<Move> moves;
    RegisterSet destinations;
    for (const LinkId id : links) {
      const Link& link = pieces_.links[id];
      moves.push_back({id, RowsFrom(pieces_[link.from].reg, id), RowsFrom(pieces_[link.to].reg, id)});
      destinations |= moves.back().to;
    }
    const auto is_ready = [&](const Move& move) {
      return std::ranges::none_of(moves,
                                  [&](const Move& other) { return &other != &move && (other.from & move.to).Any(); });
    };
    while (!moves.empty()) {
      const auto next = std::ranges::find_if(moves, is_ready);
      if (next == moves.end()) {
        BreakCycle(destinations, moves);
        continue;
      }
      Add(TransferKind::kMove, next->link, Count(out_.list));
      out_.list.back().parked_in = next->parked_in;
      moves.erase(next);
    }
  }

  // The narrowest value makes way, for free rows or else for memory.
  void BreakCycle(RegisterSet busy, std::vector<Move>& moves) {
    for (const Move& move : moves) busy |= move.from;
    const auto move = std::ranges::min_element(
        moves, {}, [this](const Move& each) { return std::pair(each.parked_in >= 0, RowsOf(each.link)); });
    const int start = (free_at_(pieces_.links[move->link]) & ~busy).RunStarts(RowsOf(move->link)).First();
    if (start < 0) {
      pieces_.links[move->link].via_memory = true;
      moves.erase(move);
      return;
    }
    Add(TransferKind::kMove, move->link, Count(out_.list));
    out_.list.back().parks_in = move->parked_in = static_cast<int16_t>(start);
    move->from = RowsFrom(start, move->link);
  }

  void AddStores(std::span<const LinkId> fills) {
    StorePlan plan = PlanStores(program_, pieces_, fills);
    for (const LinkId id : plan.stores) Add(TransferKind::kStore, id, 0);
    out_.in_memory = std::move(plan.in_memory);
    IdVector<CellId, Segment> hulls(values_.cells().size(), {program_.steps.tick_count(), 0});
    for (const Piece& piece : pieces_.pieces) {
      if (!out_.in_memory[piece.group.index()]) continue;
      Segment& hull = hulls[piece.cell];
      hull = {std::min(hull.begin, piece.ticks.begin), std::max(hull.end, piece.ticks.end)};
    }
    // A source that gives its register to the result ends a tick before the fill that follows.
    for (const LinkId id : fills) {
      int& end = hulls[pieces_[pieces_.links[id].to].cell].end;
      end = std::max(end, ReadTick(pieces_.links[id].step));
    }
    for (const CellId cell : values_.cells()) {
      if (hulls[cell].end != 0) out_.stays.push_back({cell, hulls[cell]});
    }
  }

  void DropDefinitions() {
    CellId previous;
    for (const Transfer& transfer : out_.list) {
      const CellId cell = pieces_[pieces_.links[transfer.link].to].cell;
      if (transfer.kind != TransferKind::kRemat || std::exchange(previous, cell) == cell) continue;
      const PieceId defined = pieces_.piece_of[remat_->DefinitionOf(cell)];
      const LinkId onward = pieces_[defined].out;
      if (!onward.valid() || !pieces_[defined].is_one_step() ||
          (!out_.in_memory.empty() && out_.in_memory[defined.index()]))
        continue;
      if (pieces_[pieces_.links[onward].to].resident() && !pieces_.links[onward].via_memory) continue;
      out_.dropped_steps.push_back(values_.access(remat_->DefinitionOf(cell)).step);
    }
  }

  const Program& program_;
  const Values& values_;
  const Remat* remat_;
  FreeRows free_at_;
  Pieces& pieces_;
  Transfers out_;
};

}  // namespace

const Stay& Transfers::StayOf(CellId cell) const { return *std::ranges::lower_bound(stays, cell, {}, &Stay::cell); }

void Transfers::Sort() {
  std::ranges::sort(
      list, {}, [](const Transfer& each) { return std::tuple(each.step, each.kind, each.order, each.link.index()); });
}

Transfers FindTransfers(const Program& program, const Values& values, const Remat* remat, FreeRows free_at,
                        Pieces& pieces) {
  return TransferFinder(program, values, remat, free_at, pieces).Find();
}

}  // namespace spillway::spill
