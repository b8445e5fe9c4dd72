#include "regalloc/driver/insight.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "spill/g4/settings.h"

namespace spillway::regalloc {
namespace {

class TraceReader {
 public:
  explicit TraceReader(const TraceSource& source)
      : input_(source.input), working_(source.working), source_(source), next_input_(working_.instructions.size() + 1) {
    next_input_.back() = input_.instructions.next_id();
    for (int index = working_.instructions.size() - 1; index >= 0; --index) {
      const visa::Instruction& inst = working_.instructions[visa::InstId(index)];
      next_input_[index] = inst.inserted() ? next_input_[index + 1] : inst.origin;
    }
  }

  Insight Read() const {
    const host::Trace& trace = source_.answer.trace;
    const int grfs = g4::NumberOf(input_, visa::File::kGrf);
    Insight insight;
    insight.pressure.Assign(input_.instructions.size());
    for (int index = 0; index < Count(trace.pressure[grfs]); ++index) {
      int& known = insight.pressure[InputNear(index)];
      known = std::max(known, trace.pressure[grfs][index]);
    }
    for (const host::Life& life : trace.lives) {
      const std::optional<Span> span = SpanOf(life);
      if (span && input_.variables[span->variable].file == visa::File::kGrf) insight.lives.push_back(*span);
    }
    for (const host::Location& location : trace.locations) {
      if (const std::optional<Span> span = SpanOf(location.life))
        insight.locations.push_back(LocationOf(*span, location.place));
    }
    AddReservedPlaces(insight.locations);
    for (const host::Decision& decision : trace.decisions) {
      if (decision.file == grfs) insight.events.push_back(EventOf(decision));
    }
    for (const host::Edit& edit : source_.answer.edits) AddScratchMoves(edit, insight.scratch_moves);
    return insight;
  }

 private:
  visa::InstId InputNear(int index) const {
    return std::min(next_input_[index], input_.instructions.next_id().previous());
  }

  // Invalid unless the input declares it.
  visa::VarId DeclaredAs(int variable) const {
    const visa::VarId id = source_.lowered.variables[variable];
    return input_.variables.ids().contains(id) ? id : visa::VarId();
  }

  std::optional<Span> SpanOf(const host::Life& life) const {
    const visa::VarId id = DeclaredAs(life.variable);
    if (!id.valid()) return std::nullopt;
    const Span span{id,
                    life.offset,
                    std::min(life.size, input_.variables[id].size_bytes - life.offset),
                    {next_input_[life.first_instruction], next_input_[life.end_instruction]}};
    return span.size_bytes > 0 && !span.instructions.empty() ? std::optional(span) : std::nullopt;
  }

  Location LocationOf(const Span& span, const host::Place& place) const {
    if (place.kind == host::PlaceKind::kNowhere)
      return {span, Location::Kind::kRecomputed, input_.variables[span.variable].file};
    if (place.kind == host::PlaceKind::kMemory) {
      const g4::ScratchAccess& scratch = source_.scratch;
      return {span, scratch.frame_relative ? Location::Kind::kFrame : Location::Kind::kScratch, visa::File::kGrf,
              scratch.base.count + place.byte};
    }
    const visa::File file = g4::FileNumbered(input_, place.file);
    return {span, Location::Kind::kRegister, file, place.number * g4::RowBytesOf(input_, file) + place.byte};
  }

  // Of the variables that were never allocated, such as the copy of r0.
  void AddReservedPlaces(std::vector<Location>& locations) const {
    for (const visa::VarId id : input_.variables.ids()) {
      const visa::Variable& variable = working_.variables[id];
      if (variable.file != visa::File::kGrf || !variable.placed() || variable.alias.valid() ||
          source_.tracked.Contains(variable.location / input_.grf_bytes()))
        continue;
      const int size = std::min(variable.size_bytes, input_.grf_bytes() - variable.location % input_.grf_bytes());
      locations.push_back(
          {{id, 0, size, input_.instructions.ids()}, Location::Kind::kRegister, visa::File::kGrf, variable.location});
    }
    std::ranges::stable_sort(locations, {}, [](const Location& each) {
      return std::pair(each.span.variable.index(), each.span.byte_offset);
    });
  }

  void AddScratchMoves(const host::Edit& edit, std::vector<ScratchMove>& moves) const {
    const bool fills = edit.kind == host::EditKind::kFill;
    const host::Place& slot = fills ? edit.from : edit.to;
    if (slot.kind != host::PlaceKind::kMemory) return;
    for (const host::Part& part : std::span(source_.answer.parts).subspan(edit.first_part, edit.part_count)) {
      if (const visa::VarId id = DeclaredAs(part.variable); id.valid())
        moves.push_back(
            {id, InputNear(edit.before), fills, source_.scratch.base.count + slot.byte + part.at, part.size});
    }
  }

  SpillEvent EventOf(const host::Decision& decision) const {
    const host::Edit& edit = decision.edit;
    SpillEvent event{.kind = edit.kind,
                     .before = InputNear(edit.before),
                     .block = visa::BlockId(edit.block),
                     .rows = edit.size_bytes / input_.grf_bytes(),
                     .weight = source_.loops.WeightOf(visa::BlockId(edit.block)),
                     .cause = decision.cause,
                     .idle_instructions = decision.idle_instructions,
                     .merge = decision.merge};
    for (const host::Part& part : std::span(source_.answer.parts).subspan(edit.first_part, edit.part_count)) {
      const visa::VarId id = DeclaredAs(part.variable);
      if (id.valid() && input_.variables[id].file == visa::File::kGrf) event.variables.push_back(id);
    }
    return event;
  }

  const visa::Kernel& input_;
  const visa::Kernel& working_;
  const TraceSource& source_;
  std::vector<visa::InstId> next_input_;  // for each instruction of the problem, the first of the input from there on
};

}  // namespace

Insight ReadTrace(const TraceSource& source) { return TraceReader(source).Read(); }

}  // namespace spillway::regalloc
