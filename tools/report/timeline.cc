#include "tools/report/timeline.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "tools/report/origins.h"
#include "tools/report/wording.h"
#include "visa/support/units.h"
#include "visa/text/printer.h"

namespace spillway::tools {
namespace {

using regalloc::Location;
using regalloc::ScratchMove;
using regalloc::SpillEvent;

class TimelineBuilder {
 public:
  TimelineBuilder(const Subject& subject, const Explained& explained)
      : input_(subject.kernel),
        explained_(explained),
        insight_(explained.allocation.insight),
        origins_(subject, explained.loops),
        index_(input_.variables.size(), kUnlisted) {}

  Timeline Build() {
    timeline_.pressure = explained_.pressure;
    for (const int grfs : timeline_.pressure)
      timeline_.excess.push_back(std::max(0, grfs - explained_.facts.available_grfs));
    for (const visa::InstId id : input_.instructions.ids()) timeline_.places.push_back(origins_.mentions().PlaceOf(id));
    for (const visa::RoutineId id : explained_.heaviest_calls.ids()) AddSubroutine(id);
    for (const Location& location : insight_.locations) AddStay(location);
    for (const regalloc::Span& life : insight_.lives) AddParkedStays(life);
    for (const SpilledValue& value : explained_.facts.spilled) {
      VariableLife& life = timeline_.variables[IndexOf(value.id)];
      life.traffic_rows = value.traffic_rows;
      life.reason = value.reason;
    }
    AddListing();
    return std::move(timeline_);
  }

 private:
  static constexpr int kUnlisted = -1;

  void AddSubroutine(visa::RoutineId id) {
    const visa::InstId heaviest = explained_.heaviest_calls[id];
    if (!heaviest.valid()) return;
    const visa::Routine& routine = explained_.graph.routines()[id];
    const IdRange<visa::InstId> range = InstructionsOf(input_, routine);
    timeline_.subroutines.push_back({range.first.index(), range.last.index() - 1, heaviest.index()});
    const auto pressure = timeline_.pressure.begin();
    const auto peak = std::max_element(pressure + range.first.index(), pressure + range.last.index()) - pressure;
    for (const visa::BlockId site : routine.call_sites)
      timeline_.calls.push_back({input_.blocks[site].instructions.last.index() - 1, static_cast<int>(peak)});
  }

  int IndexOf(visa::VarId id) {
    if (index_[id] == kUnlisted) {
      index_[id] = Count(timeline_.variables);
      timeline_.variables.push_back({ValueText(std::string(input_.NameOf(id)), origins_.SourceNameOf(id)),
                                     input_.variables[id].size_bytes, origins_.ComputationOf(id)});
    }
    return index_[id];
  }

  void AddStay(const Location& location) {
    if (location.file != visa::File::kGrf) return;
    const regalloc::Span& span = location.span;
    const int row_bytes = input_.grf_bytes();
    const bool held = location.kind == Location::Kind::kRegister;
    const Stay stay{span.instructions.first.index(), span.instructions.last.index() - 1,
                    held ? location.byte / row_bytes : Stay::kInMemory, CeilDiv(span.size_bytes, row_bytes),
                    span.size_bytes};
    timeline_.variables[IndexOf(span.variable)].stays.push_back(stay);
    stays_of_part_[{span.variable, span.byte_offset}].push_back(stay);
  }

  // Where bytes are live and have no location, only parked channels want them.
  void AddParkedStays(const regalloc::Span& life) {
    const std::vector<Stay>& located = stays_of_part_[{life.variable, life.byte_offset}];
    const int end = life.instructions.last.index();
    auto next = std::ranges::lower_bound(located, life.instructions.first.index(), {}, &Stay::last);
    for (int at = life.instructions.first.index(); at < end && !located.empty(); at = next++->last + 1) {
      Stay parked = next == located.begin() ? *next : *(next - 1);
      parked.first = at;
      parked.last = std::min(end, next == located.end() ? end : next->first) - 1;
      parked.parked = true;
      if (parked.first <= parked.last) timeline_.variables[IndexOf(life.variable)].stays.push_back(parked);
      if (next == located.end()) break;
    }
  }

  // Variables take turns in a row of scratch, and scheduling moves a message a little from where it was planned.
  void AddOwnersOfRow(int row, bool fills, visa::InstId next, std::vector<visa::VarId>& owners) {
    const auto distance = [&](const ScratchMove* move) { return std::abs(move->before.index() - next.index()); };
    const std::vector<const ScratchMove*>& moves = moves_of_row_[{row, fills}];
    const auto nearest = std::ranges::min_element(moves, {}, distance);
    for (const ScratchMove* move : moves) {
      if (move->before == (*nearest)->before) owners.push_back(move->variable);
    }
  }

  // Inserted code names only registers and scratch.
  std::vector<visa::VarId> ServedBy(const visa::Instruction& inst, visa::InstId next) {
    std::vector<visa::VarId> served;
    for (int row = 0; row < SpillRowsOf(inst); ++row)
      AddOwnersOfRow(inst.scratch_offset / input_.grf_bytes() + row, inst.dst_rows != 0, next, served);
    if (inst.role == visa::Role::kMove || inst.role == visa::Role::kRemat) {
      const auto kind = inst.role == visa::Role::kMove ? host::EditKind::kMove : host::EditKind::kRepeat;
      for (const SpillEvent* event : events_before_[next]) {
        if (event->kind == kind) served.insert(served.end(), event->variables.begin(), event->variables.end());
      }
    }
    std::ranges::sort(served);
    served.erase(std::unique(served.begin(), served.end()), served.end());
    return served;
  }

  void AddListing() {
    const auto& output = explained_.allocation.kernel.instructions;
    for (const SpillEvent& event : insight_.events) events_before_[event.before].push_back(&event);
    for (const ScratchMove& move : insight_.scratch_moves) {
      for (int row = move.byte / input_.grf_bytes(); row * input_.grf_bytes() < move.byte + move.size_bytes; ++row)
        moves_of_row_[{row, move.fills}].push_back(&move);
    }
    for (auto inst = output.begin(); inst != output.end();) {
      const auto own = std::find_if(inst, output.end(), [](const visa::Instruction& each) { return !each.inserted(); });
      const visa::InstId next = own == output.end() ? input_.instructions.next_id().previous() : own->origin;
      for (; inst != own; ++inst) AddLine(*inst, next, ServedBy(*inst, next));
      if (own != output.end()) AddLine(*inst++, next, VariablesOf(input_.instructions[next]));
    }
  }

  void AddLine(const visa::Instruction& inst, visa::InstId at, const std::vector<visa::VarId>& variables) {
    ListingLine line{at.index(), inst.role, PrintInstruction(explained_.allocation.kernel, inst)};
    for (const visa::VarId id : variables) line.variables.push_back(IndexOf(id));
    timeline_.listing.push_back(std::move(line));
  }

  const visa::Kernel& input_;
  const Explained& explained_;
  const regalloc::Insight& insight_;
  const Origins origins_;
  IdVector<visa::VarId, int> index_;
  absl::flat_hash_map<std::pair<visa::VarId, int>, std::vector<Stay>> stays_of_part_;  // by its first byte
  absl::flat_hash_map<std::pair<int, bool>, std::vector<const ScratchMove*>> moves_of_row_;
  absl::flat_hash_map<visa::InstId, std::vector<const SpillEvent*>> events_before_;
  Timeline timeline_;
};

}  // namespace

Timeline MakeTimeline(const Subject& subject, const Explained& explained) {
  return TimelineBuilder(subject, explained).Build();
}

}  // namespace spillway::tools
