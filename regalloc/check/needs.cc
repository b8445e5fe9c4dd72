#include "regalloc/check/needs.h"

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

namespace spillway::regalloc::check {
namespace {

UnitSet SetOf(std::vector<UnitSets::Edit> parts, UnitSets& sets) {
  std::ranges::sort(parts, {}, &UnitSets::Edit::value);
  std::vector<UnitSets::Edit> edits;
  for (const UnitSets::Edit& part : parts) {
    if (edits.empty() || edits.back().value != part.value) edits.push_back(part);
    edits.back().added |= part.added;
  }
  return sets.Edited({}, edits);
}

UnitSet WholeValues(const std::vector<ValueId>& values, UnitSets& sets) {
  std::vector<UnitSets::Edit> parts;
  parts.reserve(values.size());
  for (const ValueId value : values) parts.push_back({value, kWholeRow});
  return SetOf(std::move(parts), sets);
}

// A marker, and a message with no response, name values that they neither read nor write.
void AddOnlyNamed(const RowTable& rows, const Instruction& inst, std::vector<ValueId>& named) {
  const bool no_response = IsSend(inst.opcode) && inst.dst_rows == 0;
  if (!no_response && !IsMarker(inst.opcode)) return;
  const Port port = no_response ? Port::kDst : Port::kSrc0;
  if (!IsAllocated(inst[port])) return;
  const Extent values = inst[port].is_variable() ? rows.OfVariable(inst[port].variable()) : rows.OfInput(inst, port);
  values.ForEachRow([&](const Slice& slice) { named.emplace_back(slice.row); });
}

}  // namespace

class NeedSolver {
 public:
  NeedSolver(const FlowGraph& graph, const Script& script, UnitSets& sets, Needs& needs)
      : graph_(graph),
        script_(script),
        sets_(sets),
        needs_(needs),
        blocks_(needs.blocks_),
        after_calls_(graph.routines().size()),
        queued_(graph.size(), true) {}

  void Solve() {
    Summarise();
    for (const BlockId block : graph_.ids()) this_sweep_.push(block);
    for (; !this_sweep_.empty(); std::swap(this_sweep_, next_sweep_)) {
      while (!this_sweep_.empty()) {
        current_ = this_sweep_.top();
        this_sweep_.pop();
        queued_[current_.index()] = false;
        Visit(current_);
      }
    }
    Park();
    ParkInCallees();
  }

 private:
  // For each block and value, what it reads before it kills it, and what it kills. Most values are never read that
  // way, and are left out.
  void Summarise() {
    std::vector<std::pair<BlockId, UnitSets::Edit>> all;
    IdVector<ValueId, int> latest(needs_.traits_.size(), -1);
    std::vector<bool> crosses_blocks(needs_.traits_.size());
    for (const BlockId block : graph_.ids()) {
      for (const StepId id : script_.blocks[block]) {
        const Step& step = script_.steps[id];
        if (step.action != Action::kRead && !step.changes_value()) continue;
        int& index = latest[step.value];
        if (index < 0 || all[index].first != block) {
          index = Count(all);
          all.emplace_back(block, UnitSets::Edit{step.value});
        }
        Include(step, all[index].second);
        if (all[index].second.added != 0) crosses_blocks[step.value.index()] = true;
      }
    }
    std::erase_if(all, [&](const auto& summary) { return !crosses_blocks[summary.second.key()]; });
    std::ranges::sort(all, {},
                      [](const auto& summary) { return std::pair(summary.first.index(), summary.second.key()); });
    summaries_.Build(graph_.size(), all);
  }

  void Include(const Step& step, UnitSets::Edit& summary) const {
    if (step.action == Action::kRead) {
      summary.added |= step.mask & ~summary.removed;
    } else if (!step.conditional && (!step.masked || needs_.traits_[step.value].masked_write_kills)) {
      summary.removed |= step.mask;
    }
  }

  bool Grow(UnitSet& set, UnitSet more) {
    const UnitSet old = std::exchange(set, sets_.Union(set, more));
    return old != set;
  }

  void NeedAtEnd(BlockId block, UnitSet units) {
    if (!Grow(blocks_[block].out, units) || queued_[block.index()]) return;
    queued_[block.index()] = true;
    (block < current_ ? this_sweep_ : next_sweep_).push(block);
  }

  // A value that the callee does not use goes around it, so one call site's values do not leak to another's.
  void NeedAfterCall(BlockId site, UnitSet units) {
    const RoutineId callee = graph_[site].callee;
    const CalleeUses& uses = needs_.uses_[callee];
    NeedAtEnd(site, graph_[site].optional_call ? units : sets_.Difference(units, uses.used));
    if (!Grow(after_calls_[callee], sets_.Intersection(units, uses.carried))) return;
    for (const BlockId exit : graph_.routines()[callee].returns) NeedAtEnd(exit, after_calls_[callee]);
  }

  void Visit(BlockId block) {
    const UnitSet in = sets_.Edited(blocks_[block].out, summaries_[block]);
    if (std::exchange(blocks_[block].in, in) == in) return;
    for (const BlockId before : graph_.predecessors(block))
      graph_[before].callee.valid() ? NeedAfterCall(before, in) : NeedAtEnd(before, in);
    const Routine& routine = graph_.routines()[graph_[block].routine];
    if (block != routine.blocks.first) return;
    const UnitSet used = sets_.Intersection(in, needs_.uses_[graph_[block].routine].used);
    for (const BlockId site : routine.call_sites) NeedAtEnd(site, used);
  }

  // What a block needs is parked in the range of blocks that may run while channels wait there. Ranges overlap freely,
  // so they go into a segment tree, whose leaves are the blocks.
  void Park() {
    const int count = graph_.size();
    std::vector<UnitSet> tree(2 * static_cast<size_t>(count));
    for (const BlockId block : graph_.ids()) {
      if (!graph_[block].waits_from.valid()) continue;
      for (int first = count + graph_[block].waits_from.index(), last = count + block.index(); first < last;
           first /= 2, last /= 2) {
        if (first % 2 != 0) Grow(tree[first++], blocks_[block].in);
        if (last % 2 != 0) Grow(tree[--last], blocks_[block].in);
      }
    }
    for (int node = 2; node < 2 * count; ++node) Grow(tree[node], tree[node / 2]);
    for (const BlockId block : graph_.ids()) blocks_[block].parked = tree[count + block.index()];
  }

  void ParkInCallees() {
    for (auto id = graph_.callees_first().rbegin(); id != graph_.callees_first().rend(); ++id) {
      UnitSet parked;
      for (const BlockId site : graph_.routines()[*id].call_sites) {
        Grow(parked, blocks_[site].parked);
        if (graph_[site].optional_call) Grow(parked, blocks_[site.next()].in);
      }
      parked = sets_.Intersection(parked, needs_.uses_[*id].carried);
      for (const BlockId block : graph_.routines()[*id].blocks) Grow(blocks_[block].parked, parked);
    }
  }

  const FlowGraph& graph_;
  const Script& script_;
  UnitSets& sets_;
  Needs& needs_;
  IdVector<BlockId, BlockNeeds>& blocks_;
  Lists<BlockId, UnitSets::Edit> summaries_;
  IdVector<RoutineId, UnitSet> after_calls_;
  std::vector<bool> queued_;
  std::priority_queue<BlockId> this_sweep_;
  std::priority_queue<BlockId> next_sweep_;
  BlockId current_;
};

Needs::Needs(const Subject& subject, const Script& script, UnitSets& sets)
    : traits_(subject.rows.value_count()), uses_(subject.graph.routines().size()), blocks_(subject.graph.size()) {
  for (Traits& traits : traits_) traits.masked_write_kills = !subject.input.attributes.keeps_other_channels();
  FindTraits(script);
  FindCalleeUses(subject, script, sets);
  NeedSolver(subject.graph, script, sets, *this).Solve();
}

void Needs::FindTraits(const Script& script) {
  constexpr int kNotSeen = -1;
  for (Traits& traits : traits_) traits.owners = kNotSeen;
  for (const Step& arrival : script.arrivals) traits_[arrival.value].masked_write_kills &= arrival.by_callee;
  for (const StepId id : script.steps.ids()) {
    const Step& step = script.steps[id];
    if (step.action > Action::kAlias) continue;
    Traits& traits = traits_[step.value];
    traits.last_step = id;
    if (step.action == Action::kAlias) traits_[step.source].last_step = id;
    if (step.action != Action::kRead && !step.masked) {
      traits.masked_write_kills &= step.by_callee;
    } else if (!step.conditional) {
      traits.owners = traits.owners == kNotSeen || traits.owners == step.lanes ? step.lanes : kNoLanes;
    }
  }
  for (Traits& traits : traits_) {
    if (traits.owners == kNotSeen) traits.owners = kNoLanes;
    traits.masked_write_kills |= traits.owners != kNoLanes;
  }
  for (const Step& step : script.steps) {
    if (step.for_all) traits_[step.value].owners = kNoLanes;
  }
}

void Needs::FindCalleeUses(const Subject& subject, const Script& script, UnitSets& sets) {
  const FlowGraph& graph = subject.graph;
  const UnitSet addressed = WholeValues(script.addressed, sets);
  for (const RoutineId routine : graph.callees_first()) {
    if (routine == RoutineId(0)) continue;
    std::vector<ValueId> used;
    std::vector<ValueId> named;
    std::vector<UnitSets::Edit> written;
    std::vector<UnitSets::Edit> forgotten;
    bool has_indirect = false;
    for (const BlockId block : graph.routines()[routine].blocks) {
      for (const InstId id : subject.input.blocks[block].instructions) {
        const Instruction& inst = subject.input.instructions[id];
        has_indirect |= std::ranges::any_of(inst.operands, [](const Operand& each) { return each.indirect; });
        AddOnlyNamed(subject.rows, inst, named);
      }
      for (const StepId id : script.blocks[block]) {
        const Step& step = script.steps[id];
        if (step.value.valid()) used.push_back(step.value);
        if (step.changes_value())
          (step.action == Action::kForget ? forgotten : written).push_back({step.value, step.mask});
      }
    }
    CalleeUses uses{WholeValues(used, sets), {}, SetOf(std::move(written), sets), SetOf(std::move(forgotten), sets)};
    uses.carried = sets.Union(uses.used, WholeValues(named, sets));
    if (has_indirect) uses.carried = sets.Union(uses.carried, addressed);
    for (const RoutineId callee : graph.routines()[routine].callees) {
      const CalleeUses& more = uses_[callee];
      uses = {sets.Union(uses.used, more.used), sets.Union(uses.carried, more.carried),
              sets.Union(uses.written, more.written), sets.Union(uses.forgotten, more.forgotten)};
    }
    uses_[routine] = uses;
  }
}

}  // namespace spillway::regalloc::check
