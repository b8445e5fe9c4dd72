#include "spill/ranges/pieces.h"

#include <algorithm>

#include "spill/ranges/exits.h"
#include "visa/support/disjoint_sets.h"

namespace spillway::spill {
namespace {

// What both kinds of pieces need: the map from accesses, and the ties.
class AccessBinder {
 public:
  AccessBinder(const Values& values, Pieces& pieces)
      : values_(values), pieces_(pieces), anchors_(values.table().roots.size()) {
    pieces.pieces.Clear();
    pieces.links.Clear();
    pieces.ties.clear();
    pieces.has_joined_uses = false;
    pieces.piece_of.Assign(values.table().accesses.size());
    pieces.of_cell.Assign(values.cells().size());
  }

  // Cells come in row order, so the first row of an operand is bound before its others.
  void Bind(AccessId id, PieceId piece) {
    const Access& access = values_.access(id);
    if (access.writes()) pieces_[piece].writes = true;
    PieceId& first = pieces_.piece_of[id];
    if (first.valid()) {
      Tie(first, piece);
    } else {
      first = piece;
      if (access.continues) Tie(pieces_.piece_of[id.previous()], piece);
    }
    if (access.placement == Placement::kHome) TieToRoot(piece);
  }

  void TieToRoot(PieceId piece) {
    PieceId& anchor = anchors_[values_.cell(pieces_[piece].cell).root];
    if (!anchor.valid()) anchor = piece;
    Tie(anchor, piece);
  }

 private:
  void Tie(PieceId a, PieceId b) {
    if (a != b && (pieces_.ties.empty() || pieces_.ties.back() != std::pair(a, b))) pieces_.ties.emplace_back(a, b);
  }

  const Values& values_;
  Pieces& pieces_;
  IdVector<RootId, PieceId> anchors_;
};

// For each loop, the blocks outside it that a physical edge joins to it.
Lists<visa::LoopId, BlockId> FindLoopBorders(const Program& program) {
  const visa::LoopForest& forest = program.loops;
  std::vector<std::pair<visa::LoopId, BlockId>> borders;
  const auto add = [&](BlockId inside, BlockId outside) {
    for (visa::LoopId loop = forest.LoopOf(inside); loop.valid() && !forest.Contains(loop, outside);
         loop = forest.loops()[loop].parent) {
      borders.emplace_back(loop, outside);
    }
  };
  for (const BlockId from : program.graph.ids()) {
    for (const BlockId to : program.graph.physical_successors(from)) {
      add(from, to);
      add(to, from);
    }
  }
  Lists<visa::LoopId, BlockId> lists;
  lists.Build(forest.loops().size(), borders);
  return lists;
}

class PieceCutter {
 public:
  PieceCutter(const Program& program, const Values& values, const CutOptions& options, Pieces& pieces)
      : program_(program),
        steps_(program.steps),
        values_(values),
        pieces_(pieces),
        binder_(values, pieces),
        options_(options),
        borders_(FindLoopBorders(program)),
        exits_(program.graph),
        loop_seen_(program.loops.loops().size()),
        callee_seen_(program.graph.routines().size()) {
    pieces.pieces.Reserve(2 * Count(values.table().accesses_by_cell));
    pieces.links.Reserve(2 * Count(values.table().accesses_by_cell));
  }

  void Cut(CellId cell) {
    cell_ = cell;
    first_ = pieces_.pieces.next_id();
    pinned_ = values_.RootOf(cell).pinned;
    accesses_ = values_.table().AccessesOf(cell);
    const std::span<const Segment> segments = values_.liveness().SegmentsOf(cell);
    const bool crosses_blocks = std::ranges::any_of(segments, [this](Segment segment) {
      return segment.end >= steps_.TicksOf(program_.BlockAtTick(segment.begin)).end ||
             IsHead(StepOfTick(segment.begin));
    });
    cuts_.clear();
    if (crosses_blocks) FindCuts();
    next_cut_ = 0;
    outer_.clear();
    FindNextUse();
    for (const Segment segment : segments) CutSegment(segment);
    pieces_.of_cell[cell] = {first_, pieces_.pieces.next_id()};
    if (crosses_blocks) JoinAcrossEdges();
    if (!pinned_) return;
    for (const PieceId id : pieces_.of_cell[cell]) binder_.TieToRoot(id);
  }

 private:
  bool IsHead(int step) const { return step == steps_.HeadOf(steps_.BlockAt(step)); }
  bool IsTail(int step) const { return step == steps_.TailOf(steps_.BlockAt(step)); }

  // Cuts go at both ends of a block that names the value, and of the blocks round a loop that does, so that its
  // spill code can stay outside that loop.
  void FindCuts() {
    blocks_.clear();
    bool is_held_widely = false;
    for (const AccessId id : accesses_) {
      const Access& access = values_.access(id);
      const BlockId block = steps_.BlockAt(access.step);
      if (!access.needs_register()) continue;
      if (access.writes() && IsTail(access.step)) is_held_widely |= CutAfterResult(block);
      if (!blocks_.empty() && blocks_.back() == block) continue;
      for (visa::LoopId loop = program_.loops.LoopOf(block);
           loop.valid() && std::exchange(loop_seen_[loop], cell_) != cell_;
           loop = program_.loops.loops()[loop].parent) {
        blocks_.insert(blocks_.end(), borders_[loop].begin(), borders_[loop].end());
      }
      blocks_.push_back(block);
    }
    if (is_held_widely) CutAtAllBlocks();
    std::ranges::sort(blocks_);
    for (const BlockId block : blocks_) {
      if (!cuts_.empty() && cuts_.back() == ReadTick(steps_.TailOf(block))) continue;
      cuts_.push_back(ReadTick(steps_.HeadOf(block) + 1));
      cuts_.push_back(ReadTick(steps_.TailOf(block)));
    }
  }

  // The result of a branch or a call is held in its register on all the edges that meet its own. Returns whether any
  // do.
  bool CutAfterResult(BlockId block) {
    bool meets_others = false;
    ForEachSuccessor(block, [&](BlockId next) {
      blocks_.push_back(next);
      if (!values_.liveness().Occupies(cell_, steps_.TicksOf(next).begin)) return;
      meets_others |= next != block.next()
                          ? IsCalledWithoutResult(program_.graph[block].callee)
                          : program_.graph.predecessors(next).size() != 1 || program_.graph[next].waits_from.valid() ||
                                values_.liveness().cells[cell_].routine_count != 0;
    });
    return meets_others;
  }

  // The first time that it is asked about a subroutine for this cell. A branch has none.
  bool IsCalledWithoutResult(RoutineId callee) {
    if (!callee.valid()) return true;
    if (std::exchange(callee_seen_[callee], cell_) == cell_) return false;
    return !std::ranges::all_of(program_.graph.routines()[callee].call_sites, [this](BlockId site) {
      return std::ranges::binary_search(accesses_, steps_.TailOf(site), {},
                                        [this](AccessId id) { return values_.access(id).step; });
    });
  }

  // Then no gap passes through a block, and so none that is held reaches another call.
  void CutAtAllBlocks() {
    for (const Segment segment : values_.liveness().SegmentsOf(cell_)) {
      for (const BlockId block :
           IdRange<BlockId>{program_.BlockAtTick(segment.begin), program_.BlockAtTick(segment.end - 1).next()})
        blocks_.push_back(block);
    }
  }

  void FindNextUse() {
    while (!accesses_.empty() && !values_.access(accesses_.front()).needs_register()) accesses_ = accesses_.subspan(1);
    next_use_ = accesses_.empty() ? steps_.count() : values_.access(accesses_.front()).step;
  }

  void CutSegment(Segment segment) {
    PieceId id = pieces_.pieces.next_id();
    for (int tick = segment.begin; tick < segment.end; id = id.next()) {
      const int step = StepOfTick(tick);
      const bool at_head = !cuts_.empty() && IsHead(step);
      if (tick != segment.begin && !at_head) {
        pieces_[id.previous()].out = pieces_.links.next_id();
        Link& link = pieces_.links.AddDefault();
        link.from = id.previous();
        link.to = id;
        link.step = step;
      }
      Piece& piece = pieces_.pieces.AddDefault();
      piece.cell = cell_;
      piece.group = id;
      piece.ticks = {tick, segment.end};
      next_use_ == step ? MakeUse(piece) : MakeGap(piece);
      if (piece.on_edge || at_head || (piece.is_use && !cuts_.empty() && IsTail(step))) outer_.push_back(id);
      tick = piece.ticks.end;
    }
  }

  void MakeUse(Piece& piece) {
    piece.is_use = true;
    piece.pinned = pinned_;
    int step = 0;
    do {
      step = next_use_;
      binder_.Bind(accesses_.front(), piece.group);
      accesses_ = accesses_.subspan(1);
      FindNextUse();
    } while (next_use_ == step || JoinsNextUse(step, piece.ticks.end));
    piece.ticks.end = std::min(piece.ticks.end, ReadTick(step + 1));
  }

  bool JoinsNextUse(int step, int end) const {
    return next_use_ - step <= options_.joined_steps && ReadTick(next_use_) < end && !IsHead(step) &&
           next_use_ < steps_.TailOf(steps_.BlockAt(step));
  }

  void MakeGap(Piece& piece) {
    while (next_cut_ < Count(cuts_) && cuts_[next_cut_] <= piece.ticks.begin) ++next_cut_;
    piece.ticks.end = std::min(piece.ticks.end, ReadTick(next_use_));
    if (next_cut_ < Count(cuts_)) piece.ticks.end = std::min(piece.ticks.end, cuts_[next_cut_]);
    piece.pinned = !options_.may_spill || pinned_;
    piece.on_edge = !cuts_.empty() && NextCutFollowsAHead();
  }

  // Each block has two cuts: one after its head, and one before its tail.
  bool NextCutFollowsAHead() const { return next_cut_ % 2 == 0; }

  template <typename Visit>
  void ForEachSuccessor(BlockId block, Visit visit) const {
    const visa::FlowBlock& flow = program_.graph[block];
    const bool enters = flow.callee.valid() && values_.liveness().IsUsedBy(cell_, flow.callee);
    if (enters) visit(program_.graph.routines()[flow.callee].blocks.first);
    if (enters && !flow.optional_call) return;
    for (const BlockId next : program_.graph.physical_successors(block)) visit(next);
    if (!program_.graph.physical_successors(block).empty() || flow.exit) return;
    for (const BlockId site : program_.graph.routines()[flow.routine].call_sites) visit(site.next());
  }

  // The blocks whose first tick the piece covers, or whose last tick.
  IdRange<BlockId> BlocksOf(PieceId id, bool heads) const {
    const Segment ticks = pieces_[id].ticks;
    const BlockId first = program_.BlockAtTick(ticks.begin);
    const BlockId last = program_.BlockAtTick(ticks.end - 1);
    if (heads) return {steps_.TicksOf(first).begin == ticks.begin ? first : first.next(), last.next()};
    return {first, steps_.TicksOf(last).end == ticks.end ? last.next() : last};
  }

  PieceId PieceAtHead(BlockId block) const {
    const int tick = steps_.TicksOf(block).begin;
    const auto found = std::ranges::upper_bound(outer_, tick, {}, [this](PieceId id) { return pieces_[id].ticks.end; });
    return found != outer_.end() && pieces_[*found].ticks.Covers(tick) ? *found : PieceId();
  }

  void Join(PieceId from, BlockId block) {
    const PieceId to = PieceAtHead(block);
    if (!to.valid() || to == from) return;
    if (!pieces_[from].is_use) return sets_.Unite(from.index() - first_.index(), to.index() - first_.index());
    pieces_.links.Add({from, to, StepOfTick(pieces_[from].ticks.begin), /*tied=*/true});
    pieces_[from].tied = pieces_[to].tied = true;
    pieces_[to].pinned |= pieces_[from].writes;
  }

  // An edge carries the value if it is occupied at both ends. On any other edge it is dead or undefined.
  void JoinAcrossEdges() {
    sets_.Reset(pieces_.of_cell[cell_].size());
    const bool with_calls = values_.liveness().cells[cell_].routine_count != 0;
    for (const PieceId id : outer_) {
      const IdRange<BlockId> heads = BlocksOf(id, /*heads=*/true);
      const IdRange<BlockId> tails = BlocksOf(id, /*heads=*/false);
      exits_.ForEachExit({tails.first, heads.last}, heads, with_calls, [&](BlockId block) {
        const BlockId skips_to = program_.graph[block].skips_to;
        if (heads.contains(block) && skips_to >= heads.last) Join(id, skips_to);
        if (tails.contains(block)) ForEachSuccessor(block, [&](BlockId next) { Join(id, next); });
      });
    }
    FormGroups();
  }

  void FormGroups() {
    for (auto each = outer_.rbegin(); each != outer_.rend(); ++each) {
      const PieceId id = *each;
      const PieceId group(first_.index() + sets_.Find(id.index() - first_.index()));
      if (group == id) continue;
      pieces_[id].group = group;
      pieces_[id].next = std::exchange(pieces_[group].next, id);
      pieces_[group].pinned |= pieces_[id].pinned;
      pieces_[group].tied |= pieces_[id].tied;
    }
    for (const PieceId id : outer_) {
      pieces_[id].pinned = pieces_[pieces_[id].group].pinned;
      pieces_[id].tied = pieces_[pieces_[id].group].tied;
    }
  }

  const Program& program_;
  const Steps& steps_;
  const Values& values_;
  Pieces& pieces_;
  AccessBinder binder_;
  CutOptions options_;
  Lists<visa::LoopId, BlockId> borders_;
  ExitFinder exits_;
  IdVector<visa::LoopId, CellId> loop_seen_;
  IdVector<RoutineId, CellId> callee_seen_;
  DisjointSets sets_;

  CellId cell_;
  PieceId first_;
  bool pinned_ = false;
  std::span<const AccessId> accesses_;  // those not yet bound
  int next_use_ = 0;                    // the step of the first of them
  std::vector<PieceId> outer_;          // the pieces that cover a head or a tail
  std::vector<BlockId> blocks_;
  std::vector<int> cuts_;
  int next_cut_ = 0;
};

}  // namespace

void Pieces::SetEvicted(PieceId member, EvictionCause cause) {
  ForEachInGroup(member, [&](PieceId id) { pieces[id].evicted = cause; });
}

PieceId Pieces::Split(PieceId gap, int step) {
  Piece second = pieces[gap];
  const PieceId id = second.group = pieces.next_id();
  second.ticks.begin = pieces[gap].ticks.end = ReadTick(step);
  second.reg = Piece::kUnplaced;
  if (second.out.valid()) links[second.out].from = id;
  pieces[gap].out = links.Add({gap, id, step});
  return pieces.Add(second);
}

PieceId Pieces::Covering(CellId cell, int tick) const {
  const auto first = pieces.begin() + of_cell[cell].first.index();
  const auto after = std::upper_bound(first, first + of_cell[cell].size(), tick,
                                      [](int at, const Piece& piece) { return at < piece.ticks.begin; });
  if (after == first) return {};
  PieceId id(static_cast<int>(after - pieces.begin()) - 1);
  while (pieces[id].ticks.end <= tick && pieces[id].out.valid()) id = links[pieces[id].out].to;
  return pieces[id].ticks.Covers(tick) ? id : PieceId();
}

void LinkIndex::Build(const Pieces& pieces) {
  in.Reset(pieces.pieces.size(), pieces.links.size());
  out.Reset(pieces.pieces.size(), pieces.links.size());
  for (LinkId id = pieces.links.next_id().previous(); id.valid(); id = id.previous()) {
    in.Prepend(pieces[pieces.links[id].to].group, id);
    out.Prepend(pieces[pieces.links[id].from].group, id);
  }
}

void UniteInseparable(const Pieces& pieces, DisjointSets& sets, bool with_evictable) {
  sets.Reset(pieces.pieces.size());
  for (const PieceId id : pieces.pieces.ids()) {
    if (pieces[id].group != id) sets.Unite(id.index(), pieces[id].group.index());
  }
  for (const auto& [a, b] : pieces.ties) sets.Unite(a.index(), b.index());
  for (const Link& link : pieces.links) {
    if (link.tied && (with_evictable ? pieces[link.to].resident() : pieces[link.to].pinned))
      sets.Unite(link.from.index(), link.to.index());
  }
}

void MakeWholePieces(const Values& values, Pieces& pieces) {
  AccessBinder binder(values, pieces);
  pieces.pieces.Reserve(Count(values.liveness().segments));
  for (const CellId cell : values.cells()) {
    const std::span<const Segment> segments = values.liveness().SegmentsOf(cell);
    if (values.IsGuest(cell) || segments.empty()) continue;
    const PieceId first = pieces.pieces.next_id();
    const bool pinned = values.RootOf(cell).pinned;
    for (const Segment segment : segments) {
      Piece& piece = pieces.pieces.AddDefault();
      piece.cell = cell;
      piece.ticks = segment;
      piece.group = first;
      piece.next = pieces.pieces.next_id();
      piece.is_use = true;
      piece.pinned = pinned;
    }
    pieces.pieces.back().next = PieceId();
    pieces.of_cell[cell] = {first, pieces.pieces.next_id()};
    PieceId piece = first;
    for (const AccessId id : values.table().AccessesOf(cell)) {
      if (!values.access(id).needs_register()) continue;
      while (pieces[piece].ticks.end <= ReadTick(values.access(id).step)) piece = piece.next();
      binder.Bind(id, piece);
    }
    if (pinned) binder.TieToRoot(first);
  }
}

void MakePieces(const Program& program, const Values& values, const CutOptions& options, Pieces& pieces) {
  PieceCutter cutter(program, values, options, pieces);
  pieces.has_joined_uses = options.joined_steps != 0;
  for (const CellId cell : values.cells()) {
    if (!values.IsGuest(cell)) cutter.Cut(cell);
  }
}

}  // namespace spillway::spill
