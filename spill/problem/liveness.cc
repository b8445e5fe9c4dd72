#include "spill/problem/liveness.h"

#include <algorithm>
#include <optional>

namespace spillway::spill {
namespace {

// What one step does to the cell.
struct Touch {
  int step = 0;
  uint64_t reads = 0;
  uint64_t kills = 0;
  bool is_read = false;
  bool is_written = false;
  bool replaces = false;  // it writes every byte for every channel
  bool wanted_after = false;
};

// The state of a block for the cell that is being solved. It is stale if `cell` is another one.
struct BlockState {
  CellId cell;
  int first_touch = 0;
  int touch_count = 0;
  uint64_t kills = 0;
  uint64_t live_in = 0;
  uint64_t live_out = 0;
  // A section that is crossed in one step has a state for its first block only. These link that and the block after.
  BlockId section_from;
  BlockId section_to;
  bool parked = false;
  bool defined_in = false;
  bool defined_out = false;
};

class LivenessSolver {
 public:
  LivenessSolver(const Program& program, const CellTable& table, Liveness& out)
      : graph_(program.graph),
        steps_(program.steps),
        table_(table),
        out_(out),
        blocks_(graph_.size()),
        parked_in_(graph_.routines().size()),
        sections_(program.sections) {
    const visa::FlowGraph& graph = graph_;
    touches_.reserve(table.accesses.size() / 4 + 16);
    for (std::vector<BlockId>* list : {&touched_, &pending_, &visited_}) list->reserve(graph.size());
    if (graph.routines().size() > 1) out.reach.Find(graph);
    if (std::ranges::none_of(table.roots, &Root::follows_thread)) return;
    thread_edges_.Build(graph.size(), [&graph](auto add) {
      for (const visa::FlowEdge& edge : graph.edges()) {
        if (edge.passage >= visa::Passage::kThread) add(edge.to, edge);
      }
    });
  }

  void Solve(CellId cell) {
    cell_ = cell;
    CellLife& life = out_.cells[cell];
    life.first_segment = Count(out_.segments);
    if (table_.AccessesOf(cell).empty() || SolveTemporary(life)) return;
    FindTouches(life);
    if (graph_.routines().size() > 1) FindRoutines(life);
    parked_anywhere_ = false;
    live_means_defined_ = false;
    if (!LeavesItsBlocks()) {
      emitted_to_ = -1;
      for (const BlockId block : touched_) EmitTouchedBlock(block, /*parked=*/false);
      life.segment_count = Count(out_.segments) - life.first_segment;
      return;
    }
    live_means_defined_ = !is_ever_killed_ && life.routine_count == 0;
    PropagateLive();
    MarkParked();
    if (!live_means_defined_) PropagateDefined();
    EmitAllBlocks(/*with_parked=*/true);
    life.first_live_segment = Count(out_.segments);
    life.segment_count = life.first_live_segment - life.first_segment;
    if (parked_anywhere_) EmitAllBlocks(/*with_parked=*/false);
    life.live_segment_count = Count(out_.segments) - life.first_live_segment;
  }

 private:
  BlockState& State(BlockId block) {
    BlockState& state = blocks_[block];
    if (state.cell != cell_) {
      state = {cell_};
      visited_.push_back(block);
    }
    return state;
  }

  std::span<Touch> TouchesOf(const BlockState& state) {
    return {touches_.data() + state.first_touch, static_cast<size_t>(state.touch_count)};
  }

  // Most cells are written once and then only read, all in one block of the kernel's own code.
  bool SolveTemporary(CellLife& life) {
    std::span<const AccessId> accesses = table_.AccessesOf(cell_);
    const BlockId block = steps_.BlockAt(table_.accesses[accesses.front()].step);
    if (accesses.size() > 1 && table_.accesses[accesses.front()].effect == Effect::kKill)
      accesses = accesses.subspan(1);
    const Access& write = table_.accesses[accesses.front()];
    const int last = table_.accesses[accesses.back()].step;
    if (write.effect != Effect::kWrite || steps_.BlockAt(last) != block || graph_[block].routine != RoutineId(0))
      return false;
    const Cell& cell = table_.cells[cell_];
    if (!write.unmasked && table_.roots[cell.root].written_unmasked) return false;
    Lanes lanes = table_.LanesOf(write, cell);
    for (const AccessId id : accesses.subspan(1)) {
      const Access& read = table_.accesses[id];
      if (read.effect != Effect::kRead || read.step == write.step || (read.mask & write.mask) == 0) return false;
      if (read.indirect || table_.LanesOf(read, cell) != lanes) lanes = {};
    }
    life.lanes = lanes;
    life.segment_count = 1;
    out_.segments.emplace_back() = {WriteTick(write.step), WriteTick(last) + (last == write.step ? 1 : 0)};
    return true;
  }

  // A masked write ends the life of what it covers, unless channels that are off may have had something written
  // for all channels, and someone else may read that. Small rows are parts of one value, which a reader of another
  // part counts as reading.
  void FindTouches(CellLife& life) {
    const Cell& cell = table_.cells[cell_];
    uint64_t written = 0;
    bool unmasked = table_.roots[cell.root].written_unmasked;
    std::optional<Lanes> lanes;
    is_ever_killed_ = false;
    for (const AccessId id : table_.AccessesOf(cell_)) {
      const Access& access = table_.accesses[id];
      is_ever_killed_ |= access.effect == Effect::kKill;
      if (access.effect == Effect::kKill) continue;
      if (access.writes()) written |= access.mask;
      if (access.indirect) lanes = Lanes();
      if (access.writes() && access.unmasked) {
        unmasked = true;
      } else if (lanes != Lanes()) {
        const Lanes these = table_.LanesOf(access, cell);
        lanes = lanes.value_or(these) == these ? these : Lanes();
      }
    }
    life.lanes = unmasked ? Lanes() : lanes.value_or(Lanes());
    const Root& root = table_.roots[cell.root];
    const bool shares_value = root.written_unmasked && cell.rows != root.rows;
    const bool masked_writes_kill = !unmasked || !lanes || (lanes->known() && !shares_value);
    touches_.clear();
    for (const AccessId id : table_.AccessesOf(cell_)) {
      const Access& access = table_.accesses[id];
      if (touches_.empty() || touches_.back().step != access.step) touches_.emplace_back().step = access.step;
      Touch& touch = touches_.back();
      touch.is_read |= access.effect == Effect::kRead;
      touch.is_written |= access.writes();
      if (access.effect == Effect::kRead) touch.reads |= access.mask & written;
      const bool implicit = !access.direct && !access.indirect;
      const bool kills = access.effect == Effect::kWrite && (access.unmasked || implicit || masked_writes_kill);
      if (kills || access.effect == Effect::kKill) touch.kills |= access.mask;
      touch.replaces |= kills && access.unmasked && access.mask == written;
    }
    GroupByBlock();
  }

  void GroupByBlock() {
    touched_.clear();
    visited_.clear();
    earliest_write_ = graph_.ids().last;
    for (int i = 0; i < Count(touches_); ++i) {
      const Touch& touch = touches_[i];
      const BlockId block = steps_.BlockAt(touch.step);
      BlockState& state = State(block);
      if (state.touch_count++ == 0) {
        state.first_touch = i;
        touched_.push_back(block);
      }
      state.live_in |= touch.reads & ~state.kills;
      state.kills |= touch.kills;
      if (touch.is_written) earliest_write_ = std::min(earliest_write_, graph_[block].earliest);
    }
  }

  bool LeavesItsBlocks() const {
    return std::ranges::any_of(touched_, [this](BlockId block) { return blocks_[block].live_in != 0; });
  }

  void FindRoutines(CellLife& life) {
    std::vector<int>& ranks = out_.routines;
    life.first_routine = Count(ranks);
    RoutineId previous(0);
    for (const BlockId block : touched_) {
      const RoutineId routine = graph_[block].routine;
      if (std::exchange(previous, routine) != routine) ranks.push_back(out_.reach.RankOf(routine));
    }
    life.routine_count = Count(ranks) - life.first_routine;
    std::sort(ranks.begin() + life.first_routine, ranks.end());
  }

  // The subroutine that the block calls, if the cell has to be followed through it.
  const visa::Routine* EnteredFrom(BlockId block) const {
    const RoutineId callee = graph_[block].callee;
    return callee.valid() && out_.IsUsedBy(cell_, callee) ? &graph_.routines()[callee] : nullptr;
  }

  // Crosses the longest section between `limit` and the block, if there is one, and returns its first block.
  // A call hides what its subroutine does, so a cell that one names is followed block by block.
  BlockId CrossSection(BlockId block, BlockId limit) {
    if (!sections_ || out_.cells[cell_].routine_count != 0) return {};
    const BlockId first = sections_->LongestBefore(block, std::max(limit, earliest_write_.previous()));
    if (!first.valid()) return first;
    State(first).section_to = block;
    return State(block).section_from = first;
  }

  BlockId TouchedBefore(BlockId block) const {
    const auto after = std::ranges::lower_bound(touched_, block);
    return after == touched_.begin() ? BlockId() : after[-1];
  }

  // A sparse list is sorted, and a dense one read off the states.
  void SortVisited() {
    constexpr int kSparse = 8;
    const auto [lowest, highest] = std::ranges::minmax(visited_);
    if (highest.index() - lowest.index() > kSparse * Count(visited_))
      return std::sort(visited_.begin(), visited_.end());
    visited_.clear();
    for (const BlockId block : IdRange<BlockId>{lowest, highest.next()}) {
      if (blocks_[block].cell == cell_) visited_.push_back(block);
    }
  }

  void AddLiveOut(BlockId block, uint64_t bytes) {
    if (block < earliest_write_) {
      live_means_defined_ = false;
      return;
    }
    BlockState& state = State(block);
    state.live_out |= bytes;
    const uint64_t added = bytes & ~state.kills & ~state.live_in;
    state.live_in |= added;
    if (added != 0) pending_.emplace_back() = block;
  }

  // A thread that skips a block passes its head, whatever the block would write. Parking the cell there says so.
  void FollowThreadEdges(BlockId block, bool crossed_section, uint64_t bytes) {
    for (const visa::FlowEdge& edge : thread_edges_[block]) {
      if (edge.from < block ? crossed_section : edge.from < blocks_[block].section_to) continue;
      live_means_defined_ = false;
      if (edge.passage == visa::Passage::kThread || edge.from < earliest_write_) {
        AddLiveOut(edge.from, bytes);
        continue;
      }
      BlockState& state = State(edge.from);
      if ((bytes & ~state.live_in) != 0) pending_.push_back(edge.from);
      state.live_in |= bytes;
      Park(edge.from);
    }
  }

  void PropagateLive() {
    const bool has_calls = graph_.routines().size() > 1;
    const bool follows_thread = table_.roots[table_.cells[cell_].root].follows_thread && thread_edges_.total() != 0;
    pending_ = touched_;
    while (!pending_.empty()) {
      const BlockId block = pending_.back();
      pending_.pop_back();
      const uint64_t bytes = blocks_[block].live_in;
      if (bytes == 0) continue;
      live_means_defined_ &= !graph_.predecessors(block).empty();
      const BlockId first = sections_ ? CrossSection(block, TouchedBefore(block)) : BlockId();
      if (first.valid()) AddLiveOut(first, bytes);
      for (const BlockId from : graph_.predecessors(block)) {
        if (from < block ? first.valid() : from < blocks_[block].section_to) continue;
        const visa::Routine* callee = has_calls ? EnteredFrom(from) : nullptr;
        if (callee == nullptr || graph_[from].optional_call) AddLiveOut(from, bytes);
        if (callee == nullptr) continue;
        for (const BlockId exit : callee->returns) AddLiveOut(exit, bytes);
      }
      if (follows_thread) FollowThreadEdges(block, first.valid(), bytes);
      if (!has_calls) continue;
      const visa::Routine& routine = graph_.routines()[graph_[block].routine];
      if (block != routine.blocks.first) continue;
      for (const BlockId site : routine.call_sites) AddLiveOut(site, bytes);
    }
  }

  bool IsLiveInto(BlockId block) const { return blocks_[block].cell == cell_ && blocks_[block].live_in != 0; }
  bool IsParkedIn(BlockId block) const { return blocks_[block].cell == cell_ && blocks_[block].parked; }

  void Park(BlockId block) {
    BlockState& state = State(block);
    state.parked = true;
    parked_anywhere_ |= state.live_out == 0 || state.kills != 0;
    live_means_defined_ &= state.live_in != 0;
  }

  // Goes down the layout, through the blocks that have a state and those in which channels wait for them.
  void MarkParked() {
    SortVisited();
    const int known = Count(visited_);
    int next = known - 1;
    BlockId parked_from = graph_.ids().last;
    for (BlockId block = visited_.back(); block.valid();) {
      if (block >= parked_from) Park(block);
      if (graph_[block].waits_from.valid() && IsLiveInto(block))
        parked_from = std::min(parked_from, graph_[block].waits_from);
      while (next >= 0 && visited_[next] >= block) --next;
      const BlockId below = next >= 0 ? visited_[next] : BlockId();
      const bool in_gap = block.previous() >= std::max(parked_from, earliest_write_) && block.previous() > below;
      if (!in_gap || blocks_[block].section_from.valid()) {
        block = below;
        continue;
      }
      const BlockId first = CrossSection(block, std::max(below, parked_from.previous()));
      block = first.valid() ? first : block.previous();
    }
    if (out_.cells[cell_].routine_count != 0) ParkSubroutines();
    if (Count(visited_) != known) SortVisited();
  }

  // Channels that are parked at a call, or sit it out, are parked in all of the subroutine.
  void ParkSubroutines() {
    const auto park_callee = [this](BlockId site) {
      if (EnteredFrom(site) == nullptr || std::exchange(parked_in_[graph_[site].callee], cell_) == cell_) return;
      for (const BlockId block : EnteredFrom(site)->blocks) {
        Park(block);
        pending_.push_back(block);
      }
    };
    for (pending_ = visited_; !pending_.empty();) {
      const BlockId block = pending_.back();
      pending_.pop_back();
      if (IsParkedIn(block)) park_callee(block);
      if (block != BlockId(0) && graph_[block.previous()].optional_call && IsLiveInto(block))
        park_callee(block.previous());
    }
  }

  // A kill leaves the bytes of parked channels alone.
  bool DefinedAfter(const Touch& touch, const BlockState& state, bool defined) const {
    return touch.is_written || (defined && (touch.is_read || state.parked));
  }

  void UpdateDefinedOut(BlockId block) {
    BlockState& state = blocks_[block];
    bool defined = state.defined_in;
    for (const Touch& touch : TouchesOf(state)) defined = DefinedAfter(touch, state, defined);
    if (defined && (state.parked || state.live_out != 0) && !std::exchange(state.defined_out, true))
      pending_.push_back(block);
  }

  void MarkDefinedIn(BlockId block) {
    for (; block.valid() && (IsLiveInto(block) || IsParkedIn(block)); block = graph_[block].skips_to) {
      if (std::exchange(blocks_[block].defined_in, true)) return;
      UpdateDefinedOut(block);
    }
  }

  void PropagateDefined() {
    for (const BlockId block : touched_) UpdateDefinedOut(block);
    while (!pending_.empty()) {
      const BlockId block = pending_.back();
      pending_.pop_back();
      if (const BlockId after = blocks_[block].section_to; after.valid()) {
        MarkDefinedIn(after);
        continue;
      }
      const visa::Routine* callee = EnteredFrom(block);
      if (callee != nullptr) MarkDefinedIn(callee->blocks.first);
      if (callee != nullptr && !graph_[block].optional_call) continue;
      for (const BlockId next : graph_.physical_successors(block)) MarkDefinedIn(next);
      if (!graph_.physical_successors(block).empty() || graph_[block].exit) continue;
      for (const BlockId site : graph_.routines()[graph_[block].routine].call_sites) MarkDefinedIn(site.next());
    }
  }

  bool IsDefinedInto(const BlockState& state) const {
    return live_means_defined_ ? state.live_in != 0 : state.defined_in;
  }

  void EmitAllBlocks(bool with_parked) {
    emitted_to_ = -1;
    for (const BlockId block : visited_) {
      const BlockState& state = blocks_[block];
      const bool parked = with_parked && state.parked;
      if (state.touch_count != 0) {
        EmitTouchedBlock(block, parked);
      } else if (IsDefinedInto(state) && (state.live_out != 0 || parked)) {
        const BlockId last = state.section_to.valid() ? state.section_to.previous() : block;
        AddSegment({steps_.TicksOf(block).begin, steps_.TicksOf(last).end}, block);
      }
    }
  }

  void EmitTouchedBlock(BlockId block, bool parked) {
    const BlockState& state = blocks_[block];
    const std::span<Touch> touches = TouchesOf(state);
    uint64_t live = state.live_out;
    bool waited_for = parked;
    for (auto touch = touches.rbegin(); touch != touches.rend(); ++touch) {
      touch->wanted_after = live != 0 || waited_for;
      live = (live & ~touch->kills) | touch->reads;
      waited_for &= !touch->replaces;
    }
    bool defined = IsDefinedInto(state);
    int open = defined && (waited_for || live != 0) ? steps_.TicksOf(block).begin : -1;
    // The thread may pass the head on its way to a later block, without running this one.
    if (defined && parked && open < 0)
      AddSegment({steps_.TicksOf(block).begin, ReadTick(steps_.HeadOf(block) + 1)}, block);
    for (const Touch& touch : touches) {
      defined = DefinedAfter(touch, state, defined);
      const bool kept = defined && touch.wanted_after;
      if (open < 0 && !touch.is_read && !touch.is_written && !kept) continue;
      if (open < 0) open = touch.is_read ? ReadTick(touch.step) : WriteTick(touch.step);
      if (!kept) AddSegment({std::exchange(open, -1), WriteTick(touch.step) + (touch.is_written ? 1 : 0)}, block);
    }
    if (open >= 0) AddSegment({open, steps_.TicksOf(block).end}, block);
  }

  void AddSegment(Segment segment, BlockId block) {
    std::vector<Segment>& segments = out_.segments;
    const RoutineId routine = graph_[block].routine;
    if (segment.begin == emitted_to_ && routine == emitted_in_) {
      segments.back().end = segment.end;
    } else {
      segments.emplace_back() = segment;
    }
    emitted_to_ = segment.end;
    emitted_in_ = routine;
  }

  const visa::FlowGraph& graph_;
  const Steps& steps_;
  const CellTable& table_;
  Liveness& out_;
  IdVector<BlockId, BlockState> blocks_;
  IdVector<RoutineId, CellId> parked_in_;
  const std::optional<visa::Sections>& sections_;
  Lists<BlockId, visa::FlowEdge> thread_edges_;  // into each block, if any variable follows them

  CellId cell_;
  std::vector<Touch> touches_;
  std::vector<BlockId> touched_;
  std::vector<BlockId> pending_;
  std::vector<BlockId> visited_;  // the blocks that have a state
  BlockId earliest_write_;        // no write reaches a block before this one
  bool is_ever_killed_ = false;
  bool parked_anywhere_ = false;  // where it is not live throughout
  // Every path back from a read ends at a write, and no block is only parked. The forward pass then has nothing to add.
  bool live_means_defined_ = false;
  int emitted_to_ = 0;  // the end of the cell's last segment
  RoutineId emitted_in_;
};

bool AnyCovers(std::span<const Segment> segments, int tick) {
  const auto after = std::ranges::upper_bound(segments, tick, {}, &Segment::end);
  return after != segments.end() && after->Covers(tick);
}

}  // namespace

std::span<const Segment> Liveness::LiveSegmentsOf(CellId cell) const {
  const CellLife& life = cells[cell];
  if (life.live_segment_count == 0) return SegmentsOf(cell);
  return {segments.data() + life.first_live_segment, static_cast<size_t>(life.live_segment_count)};
}

bool Liveness::Occupies(CellId cell, int tick) const { return AnyCovers(SegmentsOf(cell), tick); }
bool Liveness::IsLive(CellId cell, int tick) const { return AnyCovers(LiveSegmentsOf(cell), tick); }

bool Liveness::IsUsedBy(CellId cell, RoutineId subroutine) const {
  const CellLife& life = cells[cell];
  return life.routine_count != 0 &&
         reach.ReachesAny(subroutine, std::span(routines).subspan(life.first_routine, life.routine_count));
}

void FindLiveness(const Program& program, const CellTable& table, Liveness& liveness) {
  const IdRange<CellId> added{liveness.cells.next_id(), table.cells.next_id()};
  liveness.cells.Resize(table.cells.size());
  liveness.segments.reserve(2 * static_cast<size_t>(table.cells.size()));
  LivenessSolver solver(program, table, liveness);
  for (const CellId cell : added) solver.Solve(cell);
}

}  // namespace spillway::spill
