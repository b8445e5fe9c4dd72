#include "tools/report/timeline.h"

#include <algorithm>

#include "tools/report/mentions.h"
#include "visa/support/units.h"
#include "visa/text/printer.h"

namespace spillway::tools {
namespace {

using regalloc::Location;
using regalloc::SpillEvent;

class TimelineBuilder {
 public:
  TimelineBuilder(const visa::Kernel& input, const Explained& explained)
      : input_(input),
        explained_(explained),
        insight_(explained.allocation.insight),
        mentions_(input),
        index_(input.variables.size(), kUnlisted),
        slots_(input.variables.size()) {}

  Timeline Build() {
    timeline_.pressure.assign(insight_.pressure.begin(), insight_.pressure.end());
    for (const visa::InstId id : input_.instructions.ids()) timeline_.places.push_back(mentions_.PlaceOf(id));
    for (const Location& location : insight_.locations) AddStay(location);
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

  int IndexOf(visa::VarId id) {
    if (index_[id] == kUnlisted) {
      index_[id] = Count(timeline_.variables);
      timeline_.variables.push_back(
          {std::string(input_.NameOf(id)), input_.variables[id].size_bytes, mentions_.DefinitionOf(id)});
    }
    return index_[id];
  }

  void AddStay(const Location& location) {
    if (location.file != visa::File::kGrf) return;
    const regalloc::Span& span = location.span;
    const int row_bytes = input_.grf_bytes();
    const bool held = location.kind == Location::Kind::kRegister;
    if (!held && location.kind != Location::Kind::kRecomputed) slots_[span.variable].push_back(&location);
    const Stay stay{span.instructions.first.index(), span.instructions.last.index() - 1,
                    held ? location.byte / row_bytes : Stay::kInMemory, CeilDiv(span.size_bytes, row_bytes)};
    timeline_.variables[IndexOf(span.variable)].stays.push_back(stay);
  }

  bool AddressesSlotOf(const visa::Instruction& message, visa::VarId variable) const {
    const int end = message.scratch_offset + regalloc::SpillRowsOf(message) * input_.grf_bytes();
    return std::ranges::any_of(slots_[variable], [&](const Location* slot) {
      return slot->byte < end && message.scratch_offset < slot->byte + slot->span.size_bytes;
    });
  }

  // Inserted code names registers only. Its variables are those of the events between the same two instructions.
  std::vector<visa::VarId> ServedBy(const visa::Instruction& inst, std::span<const SpillEvent* const> events) const {
    using spill::TransferKind;
    std::vector<visa::VarId> served;
    for (const SpillEvent* event : events) {
      const visa::Role role = event->kind == TransferKind::kStore  ? visa::Role::kSpill
                              : event->kind == TransferKind::kFill ? visa::Role::kFill
                              : event->kind == TransferKind::kMove ? visa::Role::kMove
                                                                   : visa::Role::kRemat;
      if (role != inst.role) continue;
      const bool message = role == visa::Role::kSpill || role == visa::Role::kFill;
      for (const visa::VarId id : event->variables) {
        if ((!message || AddressesSlotOf(inst, id)) && std::ranges::count(served, id) == 0) served.push_back(id);
      }
    }
    return served;
  }

  void AddListing() {
    const visa::Kernel& output = explained_.allocation.kernel;
    std::vector<const SpillEvent*> events;
    for (const SpillEvent& event : insight_.events) events.push_back(&event);
    std::ranges::stable_sort(events, {}, &SpillEvent::before);
    const auto after = [&](visa::InstId id) { return std::ranges::upper_bound(events, id, {}, &SpillEvent::before); };
    visa::InstId previous;
    for (auto inst = output.instructions.begin(); inst != output.instructions.end();) {
      const auto own =
          std::find_if(inst, output.instructions.end(), [](const visa::Instruction& each) { return !each.inserted(); });
      const visa::InstId next =
          own == output.instructions.end() ? input_.instructions.next_id().previous() : own->origin;
      for (; inst != own; ++inst) AddLine(*inst, next, ServedBy(*inst, {after(previous), after(next)}));
      if (own != output.instructions.end()) AddLine(*inst++, next, VariablesOf(input_.instructions[next]));
      previous = next;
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
  const Mentions mentions_;
  IdVector<visa::VarId, int> index_;
  IdVector<visa::VarId, std::vector<const Location*>> slots_;
  Timeline timeline_;
};

}  // namespace

Timeline MakeTimeline(const visa::Kernel& input, const Explained& explained) {
  return TimelineBuilder(input, explained).Build();
}

}  // namespace spillway::tools
