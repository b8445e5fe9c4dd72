#include "regalloc/check/needs.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace spillway::regalloc::check {

class NeedSolver {
 public:
  NeedSolver(const Subject& subject, const Script& script, Needs& needs)
      : graph_(subject.graph), script_(script), needs_(needs), blocks_(graph_.size()) {}

  void Solve() {
    Summarise();
    for (const ValueId value : needs_.traits_.ids()) {
      needs_.first_changes_.push_back(Count(needs_.changes_));
      value_ = value;
      const auto reads = [](const Summary& summary) { return summary.read != 0; };
      if (!floors_[value].valid() || std::ranges::none_of(summaries_[value], reads)) continue;
      Propagate();
      Park();
      Record();
    }
    needs_.first_changes_.push_back(Count(needs_.changes_));
  }

 private:
  // What one block does with one value.
  struct Summary {
    BlockId block;
    uint64_t read = 0;  // before the block kills it
    uint64_t killed = 0;
  };
  struct Work {
    Need need;
    uint64_t killed = 0;
    bool touched = false;
  };

  void Summarise() {
    const int count = needs_.traits_.size();
    std::vector<std::pair<ValueId, Summary>> all;
    IdVector<ValueId, int> latest(count, -1);
    floors_.Assign(count);
    for (const Step& arrival : script_.arrivals) floors_[arrival.value] = BlockId(0);
    for (const BlockId block : graph_.ids()) {
      for (const StepId id : script_.blocks[block]) {
        const Step& step = script_.steps[id];
        if (step.action > Action::kForget) continue;
        int& index = latest[step.value];
        if (index < 0 || all[index].second.block != block) {
          index = Count(all);
          all.emplace_back(step.value, Summary{block});
        }
        Include(step, all[index].second);
      }
    }
    summaries_.Build(count, all);
  }

  void Include(const Step& step, Summary& summary) {
    if (step.action == Action::kRead) {
      summary.read |= step.mask & ~summary.killed;
      return;
    }
    if (!step.conditional && (!step.masked || needs_.traits_[step.value].masked_write_kills))
      summary.killed |= step.mask;
    BlockId& floor = floors_[step.value];
    const BlockId earliest = graph_[summary.block].earliest;
    if (step.action != Action::kForget && (!floor.valid() || earliest < floor)) floor = earliest;
  }

  Work& Touch(BlockId block) {
    Work& work = blocks_[block];
    if (!std::exchange(work.touched, true)) touched_.push_back(block);
    return work;
  }

  void NeedAtStart(BlockId block, uint64_t mask) {
    Need& need = Touch(block).need;
    if ((mask & ~need.in) != 0) pending_.push_back(block);
    need.in |= mask;
  }

  void NeedAtEnd(BlockId block, uint64_t mask) {
    if (block < floors_[value_]) return;
    Work& work = Touch(block);
    work.need.out |= mask;
    NeedAtStart(block, mask & ~work.killed);
  }

  // A value that the callee does not use goes around it, so one call site's values do not leak to another's.
  bool GoesThroughCallee(BlockId site) const {
    return graph_[site].callee.valid() && needs_.UseBy(graph_[site].callee, value_) != CalleeUse::kNone;
  }

  void Propagate() {
    for (const Summary& summary : summaries_[value_]) {
      Touch(summary.block).killed = summary.killed;
      NeedAtStart(summary.block, summary.read);
    }
    while (!pending_.empty()) {
      const BlockId block = pending_.back();
      pending_.pop_back();
      const uint64_t mask = blocks_[block].need.in;
      for (const BlockId before : graph_.predecessors(block)) {
        const bool through = GoesThroughCallee(before);
        if (!through || graph_[before].optional_call) NeedAtEnd(before, mask);
        if (!through) continue;
        for (const BlockId exit : graph_.routines()[graph_[before].callee].returns) NeedAtEnd(exit, mask);
      }
      const Routine& routine = graph_.routines()[graph_[block].routine];
      if (block != routine.blocks.first) continue;
      for (const BlockId site : routine.call_sites) NeedAtEnd(site, mask);
    }
  }

  void Park() {
    std::ranges::sort(touched_, std::greater());
    const int live_blocks = Count(touched_);
    // The blocks from `painted_from` up to the current one already have `painted`.
    BlockId painted_from(graph_.size());
    uint64_t painted = 0;
    for (int i = 0; i < live_blocks; ++i) {
      const BlockId block = touched_[i];
      const uint64_t mask = blocks_[block].need.in;
      if (mask == 0 || !graph_[block].waits_from.valid()) continue;
      const BlockId from = std::max(graph_[block].waits_from, floors_[value_]);
      const BlockId end = (mask & ~painted) == 0 ? std::min(block, painted_from) : block;
      if (from >= end) continue;
      for (const BlockId waiting : IdRange<BlockId>{from, end}) Touch(waiting).need.parked |= mask;
      painted_from = from;
      painted = mask;
    }
    if (graph_[summaries_[value_].back().block].routine != RoutineId(0)) ParkInCallees();
  }

  void ParkInCallees() {
    for (auto id = graph_.callees_first().rbegin(); id != graph_.callees_first().rend(); ++id) {
      if (needs_.UseBy(*id, value_) == CalleeUse::kNone) continue;
      uint64_t mask = 0;
      for (const BlockId site : graph_.routines()[*id].call_sites) {
        mask |= blocks_[site].need.parked | (graph_[site].optional_call ? blocks_[site.next()].need.in : 0);
      }
      if (mask == 0) continue;
      for (const BlockId block : graph_.routines()[*id].blocks) Touch(block).need.parked |= mask;
    }
  }

  void Record() {
    std::ranges::sort(touched_);
    Need current;
    const auto change = [&](BlockId from, const Need& need) {
      if (std::exchange(current, need) != need) needs_.changes_.push_back({from, need});
    };
    for (int i = 0; i < Count(touched_); ++i) {
      const BlockId block = touched_[i];
      change(block, std::exchange(blocks_[block], {}).need);
      if (i + 1 == Count(touched_) || touched_[i + 1] != block.next()) change(block.next(), {});
    }
    touched_.clear();
  }

  const FlowGraph& graph_;
  const Script& script_;
  Needs& needs_;
  Lists<ValueId, Summary> summaries_;
  IdVector<ValueId, BlockId> floors_;  // before this block the value cannot be defined
  ValueId value_;
  IdVector<BlockId, Work> blocks_;
  std::vector<BlockId> touched_;
  std::vector<BlockId> pending_;
};

Needs::Needs(const Subject& subject, const Script& script)
    : traits_(subject.rows.value_count()), uses_(subject.graph.routines().size()) {
  FindTraits(script);
  FindCalleeUses(subject.graph, script);
  NeedSolver(subject, script, *this).Solve();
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

void Needs::FindCalleeUses(const FlowGraph& graph, const Script& script) {
  for (const RoutineId routine : graph.callees_first()) {
    if (routine == RoutineId(0)) continue;
    const auto raise = [&](ValueId value, CalleeUse use) {
      CalleeUse& known = uses_[routine][value];
      known = std::max(known, use);
    };
    for (const BlockId block : graph.routines()[routine].blocks) {
      for (const StepId id : script.blocks[block]) {
        const Step& step = script.steps[id];
        if (step.action <= Action::kRecompute && step.value.valid()) {
          raise(step.value, step.changes_value() ? CalleeUse::kChanges : CalleeUse::kReads);
        }
      }
    }
    for (const RoutineId callee : graph.routines()[routine].callees) {
      for (const auto& [value, use] : uses_[callee]) raise(value, use);
    }
  }
}

Need Needs::At(ValueId value, BlockId block) const {
  const auto first = changes_.begin() + first_changes_[value.index()];
  const auto last = changes_.begin() + first_changes_[value.index() + 1];
  const auto after = std::ranges::upper_bound(first, last, block, {}, &Change::from);
  return after == first ? Need() : (after - 1)->need;
}

CalleeUse Needs::UseBy(RoutineId routine, ValueId value) const {
  const auto known = uses_[routine].find(value);
  return known == uses_[routine].end() ? CalleeUse::kNone : known->second;
}

}  // namespace spillway::regalloc::check
