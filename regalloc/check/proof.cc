#include "regalloc/check/proof.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "regalloc/check/inserted_code.h"
#include "regalloc/check/linkage.h"
#include "regalloc/check/scratch.h"
#include "regalloc/check/worklist.h"

namespace spillway::regalloc::check {
namespace {

class Prover {
 public:
  Prover(const Subject& subject, const Script& script, const Needs& needs, Stores& stores, Watch* watch)
      : subject_(subject),
        graph_(subject.graph),
        rows_(subject.rows),
        script_(script),
        needs_(needs),
        stores_(stores),
        facts_(rows_, needs, stores),
        symbols_(rows_, facts_),
        code_(subject, facts_, symbols_),
        linkage_(subject, facts_, symbols_),
        scratch_(subject, facts_, symbols_, linkage_),
        worklist_(graph_),
        blocks_(graph_.size()),
        callees_(graph_.routines().size()) {
    facts_.SetWatch(watch);
    for (const BlockId block : graph_.ids()) {
      blocks_[block].remembers |= graph_.routines()[graph_[block].routine].blocks.first == block;
      for (const BlockId next : graph_.physical_successors(block)) blocks_[next].remembers |= next <= block;
    }
  }

  Finding Run() {
    Flow(EntryFacts(), BlockId(0));
    while (!worklist_.empty()) {
      const Worklist::Task task = worklist_.Pop();
      Callee& routine = callees_[graph_[task.block].routine];
      const Damage damage = routine.damage;
      if (task.after_call) {
        Resume(task.block);
      } else if (Finding finding = RunBlock(task.block)) {
        finding->suspicion.block = task.block;
        return finding;
      }
      if (routine.damage != damage) ResumeCallers(routine);
    }
    return std::nullopt;
  }

  // After a read has failed: the first unit that it missed.
  const Watch& miss() const { return miss_; }

 private:
  struct BlockState {
    std::optional<Snapshot> entry;
    std::optional<Snapshot> at_call;
    // Only a block that closes a cycle needs to remember what it has seen. The others free their facts at once.
    bool remembers = false;
  };
  struct Callee {
    std::optional<Snapshot> exit;
    Damage damage;
    std::vector<BlockId> reached_sites;
  };

  Snapshot EntryFacts() {
    facts_.Start(BlockId(0), {}, nullptr);
    for (const Step& arrival : script_.arrivals) facts_.Write(arrival);
    linkage_.Enter();
    if (script_.implicit_r0_copy != Variable::kUnplaced) {
      facts_.Copy(rows_.OfRegisters(File::kGrf, script_.implicit_r0_copy, rows_.grf_bytes()),
                  rows_.OfRegisters(File::kGrf, 0, rows_.grf_bytes()), false);
    }
    return facts_.Finish(BlockId(0));
  }

  // True if `known` has changed.
  bool MeetInto(std::optional<Snapshot>& known, const Snapshot& more) {
    Snapshot met = known ? stores_.snapshots.Meet(*known, more) : more;
    if (known == met) return false;
    known = std::move(met);
    return true;
  }

  void Flow(const Snapshot& snapshot, BlockId to) {
    if (MeetInto(blocks_[to].entry, snapshot)) worklist_.Push({to});
  }

  Damage* DamageOf(BlockId block) {
    return graph_[block].routine == RoutineId(0) ? nullptr : &callees_[graph_[block].routine].damage;
  }

  // Starts the block with the facts that it needs. A thread that skips it has no channel on.
  void Enter(BlockId block) {
    BlockState& state = blocks_[block];
    Snapshot entry = *state.entry;
    if (!state.remembers) state.entry.reset();
    std::erase_if(entry.symbols, [this](const Holding& holding) { return !symbols_.OutlivesBlock(holding.value); });
    const BlockNeeds& needs = needs_[block];
    facts_.Start(block, Part(entry, stores_.sets.Union(needs.in, needs.parked)), DamageOf(block));
    if (graph_[block].skips_to.valid()) Flow(Part(entry, needs.parked), graph_[block].skips_to);
  }

  Snapshot Part(const Snapshot& snapshot, UnitSet units) {
    return {stores_.snapshots.Keep(snapshot.values, units), snapshot.symbols};
  }

  // The thread takes an edge that no channel takes only when all of them are parked.
  Snapshot ParkedPart(const Snapshot& snapshot, BlockId from, BlockId to) {
    return Part(snapshot, stores_.sets.Union(needs_[from].parked, needs_[to].parked));
  }

  Finding RunBlock(BlockId block) {
    Enter(block);
    for (const StepId id : script_.blocks[block]) {
      facts_.MoveTo(id, script_.steps[id].inst);
      if (Finding finding = RunStep(script_.steps[id])) return finding;
    }
    const Snapshot exit = facts_.Finish();
    if (graph_[block].callee.valid()) Call(block, exit);
    if (!graph_[block].callee.valid() || graph_[block].optional_call) {
      for (const BlockId next : graph_.physical_successors(block)) {
        const bool has_channels = std::ranges::count(graph_.successors(block), next) != 0;
        has_channels ? Flow(exit, next) : Flow(ParkedPart(exit, block, next), next);
      }
    }
    const Instruction* last = subject_.input.TerminatorOf(block);
    Callee& routine = callees_[graph_[block].routine];
    if (last != nullptr && last->opcode == Opcode::kReturn && MeetInto(routine.exit, exit)) ResumeCallers(routine);
    return std::nullopt;
  }

  Finding RunStep(const Step& step) {
    switch (step.action) {
      case Action::kRead:
        return step.inst.valid() ? Read(step) : std::nullopt;
      case Action::kWrite:
        facts_.Write(step);
        break;
      case Action::kAlias:
        facts_.Alias(step);
        break;
      case Action::kForget:
        facts_.Forget(step.value, step.mask);
        break;
      case Action::kRecompute:
        facts_.Recompute(step);
        break;
      case Action::kClobber:
        facts_.Clobber(step);
        break;
      default:
        return RunInstruction(step.action, subject_.output.instructions[step.inst]);
    }
    return std::nullopt;
  }

  Finding RunInstruction(Action action, const Instruction& inst) {
    if (action == Action::kReturn) return linkage_.Return(inst);
    if (action == Action::kCall) {
      if (Finding finding = scratch_.LendToCallee(inst)) return finding;
      return linkage_.Call(inst);
    }
    if (action == Action::kExecute && IsArithmetic(inst.opcode)) {
      code_.Run(inst);
      return std::nullopt;
    }
    if (inst.predicated() && !code_.IsGuard(inst)) {
      return NotProved(subject_.output, inst, "has a predicate that may be false while some channel is on");
    }
    return action == Action::kExecute ? scratch_.Run(inst) : std::nullopt;
  }

  Finding Read(const Step& read) {
    const uint64_t missing = facts_.Missing(read);
    if (missing == 0) return std::nullopt;
    const int unit = std::countr_zero(missing);
    miss_ = {read.value, uint64_t{1} << unit, read.place, unit / (rows_.CountsBits(read.value) ? 8 : 1) + read.shift};
    Finding finding = NotProved(subject_.output, subject_.output.instructions[read.inst], "needs ",
                                rows_.Describe(read.value, unit), " in ", rows_.Describe(read.place, miss_.byte));
    finding->suspicion.read = read.inst;
    return finding;
  }

  void Call(BlockId site, const Snapshot& facts) {
    const RoutineId callee = graph_[site].callee;
    Snapshot passed = Part(facts, needs_.UsesOf(callee).carried);
    std::erase_if(passed.symbols, [this](const Holding& holding) { return symbols_.IsCallersContents(holding.value); });
    for (const PlaceId place : rows_.flags_and_address()) {
      const Holding contents = symbols_.CallersContents(callee, place);
      passed.symbols.insert(std::ranges::upper_bound(passed.symbols, contents, Precedes), contents);
    }
    Flow(passed, graph_.routines()[callee].blocks.first);
    if (!blocks_[site].at_call) callees_[callee].reached_sites.push_back(site);
    if (MeetInto(blocks_[site].at_call, facts)) worklist_.Push({site, true});
  }

  void ResumeCallers(const Callee& callee) {
    for (const BlockId site : callee.reached_sites) worklist_.Push({site, true});
  }

  // Inserted code borrows flags and a0.2, and puts back whatever they held.
  uint64_t RestoredBy(RoutineId subroutine, PlaceId place) {
    const Holding contents = symbols_.CallersContents(subroutine, place);
    const std::vector<Holding>& exit = callees_[subroutine].exit->symbols;
    const auto found = std::ranges::lower_bound(exit, contents, Precedes);
    if (found == exit.end() || Precedes(contents, *found)) return 0;
    return Translate(found->mask, false, 0, rows_.CountsBits(place));
  }

  // A unit that the callee does not change is still wherever the callee does not write. Any value is also
  // wherever the callee's own facts say.
  void Resume(BlockId site) {
    const RoutineId id = graph_[site].callee;
    const Callee& callee = callees_[id];
    if (!callee.exit) return;
    const UnitSet written = needs_.UsesOf(id).written;
    const Snapshot& at_call = *blocks_[site].at_call;
    facts_.Start(site, {stores_.snapshots.Drop(at_call.values, written), at_call.symbols}, nullptr);
    facts_.MoveTo(StepId(), subject_.output.blocks[site].instructions.last.previous());
    stores_.sets.ForEach(stores_.sets.Difference(needs_.UsesOf(id).forgotten, written),
                         [&](ValueId value, uint64_t mask) {
                           facts_.Forget(value, mask & ~stores_.snapshots.At(callee.exit->values, value).defined);
                         });
    Damage damage = callee.damage;
    for (const PlaceId place : rows_.flags_and_address())
      damage = stores_.damages.Without(damage, place, RestoredBy(id, place));
    facts_.Suffer(damage);
    if (Damage* own = DamageOf(site)) *own = stores_.damages.Union(*own, damage);
    stores_.snapshots.ForEachChange({}, callee.exit->values, [&](ValueId value, const Whereabouts& whereabouts) {
      // Whether the other units are defined depends on this call site alone.
      if (const uint64_t units = stores_.sets.At(written, value); units != 0)
        facts_.MarkDefined(value, whereabouts.defined & units);
      for (const Holding& holding : whereabouts.copies) facts_.Hold(holding, kNoLanes);
    });
    for (const Holding& holding : callee.exit->symbols) {
      if (!symbols_.IsCallersContents(holding.value)) facts_.Hold(holding, kNoLanes);
    }
    Flow(facts_.Finish(site.next()), site.next());
  }

  const Subject& subject_;
  const FlowGraph& graph_;
  const RowTable& rows_;
  const Script& script_;
  const Needs& needs_;
  Stores& stores_;
  Facts facts_;
  Symbols symbols_;
  InsertedCode code_;
  Linkage linkage_;
  Scratch scratch_;
  Worklist worklist_;
  IdVector<BlockId, BlockState> blocks_;
  IdVector<RoutineId, Callee> callees_;
  Watch miss_;
};

std::string Explain(const Subject& subject, const Watch& watch) {
  const auto name = [&](InstId id) {
    const Instruction& inst = subject.output.instructions[id];
    return Concat(Quote(subject.output, inst), " (line ", inst.line, ")");
  };
  if (watch.destroyer.valid() && watch.destroyed_place == watch.place)
    return Concat(", but ", name(watch.destroyer), " overwrote it");
  std::string text = ", but on some path or for some channel it is not there";
  if (watch.last_writer.valid()) Append(text, "; ", name(watch.last_writer), " last wrote that place");
  if (watch.destroyer.valid()) {
    Append(text, "; ", name(watch.destroyer), " overwrote it in ",
           subject.rows.Describe(watch.destroyed_place, watch.destroyed_byte));
  }
  return text;
}

// The blocks that write the watched unit, and those of the instructions that overwrote it.
std::vector<BlockId> CausesOf(const Subject& subject, const Script& script, const Watch& watch) {
  std::vector<BlockId> causes;
  for (const BlockId block : subject.graph.ids()) {
    const IdRange<InstId> code = subject.output.blocks[block].instructions;
    bool involved = code.contains(watch.destroyer) || code.contains(watch.last_writer);
    for (const StepId id : script.blocks[block]) {
      const Step& step = script.steps[id];
      involved |= step.changes_value() && step.value == watch.value && (step.mask & watch.mask) != 0;
    }
    if (involved) causes.push_back(block);
    if (code.contains(watch.destroyer)) std::swap(causes.front(), causes.back());
  }
  return causes;
}

}  // namespace

Finding Prove(const Subject& subject, const Script& script) {
  Stores stores(subject);
  const Needs needs(subject, script, stores.sets);
  Prover prover(subject, script, needs, stores, nullptr);
  Finding finding = prover.Run();
  if (!finding || !prover.miss().value.valid()) return finding;
  // A second run fails at the same read, and sees on the way what became of the unit.
  Watch watch = prover.miss();
  finding = Prover(subject, script, needs, stores, &watch).Run();
  if (!finding) return CheckResult{Verdict::kNotProved, "the proof does not repeat itself"};
  finding->reason += Explain(subject, watch);
  finding->suspicion.causes = CausesOf(subject, script, watch);
  return finding;
}

}  // namespace spillway::regalloc::check
