#include "tools/report/timeline.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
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
        index_(input.variables.size(), kUnlisted) {}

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
    if (!held && location.kind != Location::Kind::kRecomputed) {
      for (int byte = 0; byte < span.size_bytes; byte += row_bytes)
        in_scratch_row_[(location.byte + byte) / row_bytes].push_back(&span);
    }
    const Stay stay{span.instructions.first.index(), span.instructions.last.index() - 1,
                    held ? location.byte / row_bytes : Stay::kInMemory, CeilDiv(span.size_bytes, row_bytes)};
    timeline_.variables[IndexOf(span.variable)].stays.push_back(stay);
  }

  // Variables take turns in a row of scratch. It belongs to those that are in it nearest to the instruction served.
  void AddOwnersOfRow(int row, visa::InstId served, std::vector<visa::VarId>& owners) {
    const auto distance = [&](const regalloc::Span* span) {
      return std::max(
          {0, span->instructions.first.index() - served.index(), served.index() - span->instructions.last.index()});
    };
    const std::vector<const regalloc::Span*>& tenants = in_scratch_row_[row];
    const auto nearest = std::ranges::min_element(tenants, {}, distance);
    for (const regalloc::Span* span : tenants) {
      if (distance(span) == distance(*nearest)) owners.push_back(span->variable);
    }
  }

  // Inserted code names only registers and scratch.
  std::vector<visa::VarId> ServedBy(const visa::Instruction& inst, visa::InstId next) {
    std::vector<visa::VarId> served;
    for (int row = 0; row < SpillRowsOf(inst); ++row) {
      AddOwnersOfRow(inst.scratch_offset / input_.grf_bytes() + row, inst.origin, served);
    }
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
  const Mentions mentions_;
  IdVector<visa::VarId, int> index_;
  absl::flat_hash_map<int, std::vector<const regalloc::Span*>> in_scratch_row_;
  absl::flat_hash_map<visa::InstId, std::vector<const SpillEvent*>> events_before_;
  Timeline timeline_;
};

}  // namespace

Timeline MakeTimeline(const visa::Kernel& input, const Explained& explained) {
  return TimelineBuilder(input, explained).Build();
}

}  // namespace spillway::tools
