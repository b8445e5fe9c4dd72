#include "regalloc/driver/recorder.h"

#include <algorithm>
#include <tuple>

namespace spillway::regalloc {
namespace {

using spill::CellId;
using spill::Piece;
using spill::PieceId;
using spill::Segment;
using visa::InstId;
using visa::VarId;

MergeCause WhyMerged(const spill::Values& values, const Piece& use) {
  if (!use.writes) return MergeCause::kNone;
  MergeCause cause = values.IsHost(use.cell) ? MergeCause::kSharedRow : MergeCause::kParkedChannels;
  const auto step_of = [&](spill::AccessId id) { return values.access(id).step; };
  const int step = visa::StepOfSlot(use.slots.begin);
  const std::span<const spill::AccessId> all = values.table().AccessesOf(use.cell);
  for (auto id = std::ranges::lower_bound(all, step, {}, step_of); id != all.end() && step_of(*id) == step; ++id) {
    const visa::Access& access = values.access(*id);
    if (access.effect == visa::Effect::kRead) return MergeCause::kNone;
    if (access.effect == visa::Effect::kMayWrite) cause = MergeCause::kConditional;
    if (cause == MergeCause::kParkedChannels && access.mask != LowBits(values.space().row_units()))
      cause = MergeCause::kPartial;
  }
  return cause;
}

// The steps for which a value is away before the link.
int IdleSteps(const spill::Pieces& pieces, const spill::Link& link) {
  const IdRange<PieceId> all = pieces.of_cell[pieces[link.from].cell];
  PieceId first = link.from;
  while (all.contains(first) && first > all.first && !pieces[first.previous()].resident()) first = first.previous();
  return pieces[first].resident() ? 0 : link.step - visa::StepOfSlot(pieces[first].slots.begin);
}

auto SortKey(const Location& location) {
  const Span& span = location.span;
  return std::tuple(span.variable.index(), span.byte_offset, span.instructions.first.index());
}

}  // namespace

void Recorder::Index(const spill::Program& program) {
  next_input_.assign(program.steps.count() + 1, InstId());
  for (const visa::BlockId block : program.graph.ids()) {
    for (const InstId id : program.kernel.blocks[block].instructions) {
      const visa::Instruction& inst = program.kernel.instructions[id];
      if (!inst.inserted()) next_input_[program.steps.StepOf(block, id)] = inst.origin;
    }
  }
  next_input_.back() = input_.instructions.next_id();
  for (int step = program.steps.count() - 1; step >= 0; --step) {
    if (!next_input_[step].valid()) next_input_[step] = next_input_[step + 1];
  }
}

IdRange<InstId> Recorder::InstructionsIn(Segment slots) const {
  return {next_input_[CeilDiv(slots.begin, 2)], next_input_[CeilDiv(slots.end, 2)]};
}

std::vector<Recorder::Part> Recorder::PartsOf(const spill::Program& program, const spill::Values& values,
                                              CellId id) const {
  const int first = values.cell(id).row * values.space().row_bytes;
  const int last = first + values.cell(id).rows * values.space().row_bytes;
  std::vector<Part> parts;
  const auto add = [&](VarId variable, int location) {
    const int begin = std::max(first, location);
    const int end = std::min(last, location + program.kernel.variables[variable].size_bytes);
    if (begin < end) parts.push_back({variable, begin - location, end - begin, begin - first});
  };
  if (const VarId variable = values.RootOf(id).variable; variable.valid()) {
    add(variable, 0);
    return parts;
  }
  for (const VarId each : input_.variables.ids()) {
    const visa::Variable& variable = input_.variables[each];
    if (variable.placed() && !variable.alias.valid() && variable.file == values.space().file)
      add(each, variable.location);
  }
  if (!values.IsGuest(id)) return parts;
  // The bytes that nothing reads have been given to other variables.
  uint64_t read = 0;
  for (const spill::AccessId each : values.table().AccessesOf(id).subspan(1)) read |= values.access(each).mask;
  std::erase_if(parts, [read](const Part& part) {
    return (BitRange(part.offset_in_cell, part.offset_in_cell + part.size_bytes) & ~read) != 0;
  });
  return parts;
}

void Recorder::NotePressure(const spill::Program& program, const spill::Values& values,
                            const spill::Pressure& pressure) {
  Index(program);
  insight_.pressure.Assign(input_.instructions.size());
  for (int step = 0; step < program.steps.count(); ++step) {
    const int rows = std::max(pressure.rows()[visa::ReadSlot(step)], pressure.rows()[visa::WriteSlot(step)]);
    int& known = insight_.pressure[std::min(next_input_[step], input_.instructions.next_id().previous())];
    known = std::max(known, rows);
  }
  for (const CellId cell : values.original_cells()) {
    if (values.liveness().SegmentsOf(cell).empty()) continue;
    for (const Part& part : PartsOf(program, values, cell)) {
      for (const Segment segment : values.liveness().SegmentsOf(cell)) {
        const IdRange<InstId> range = InstructionsIn(segment);
        if (!range.empty() && part.variable < input_.variables.next_id())
          insight_.lives.push_back({part.variable, part.byte_offset, part.size_bytes, range});
      }
    }
  }
}

void Recorder::NoteEvents(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                          const spill::Transfers& transfers) {
  Index(program);
  Lists<CellId, CellId> guests;
  guests.Build(values.cells().size(), [&](auto add) {
    for (const CellId cell : values.original_cells()) add(values.HostOf(cell), cell);
  });
  for (const spill::Transfer& transfer : transfers.list) {
    const spill::Link& link = pieces.links[transfer.link];
    const InstId before = std::min(next_input_[link.step], input_.instructions.next_id().previous());
    SpillEvent event{
        transfer.kind, before, program.steps.BlockAt(link.step), {}, transfer.rows, program.WeightAt(link.step)};
    for (const CellId guest : guests[pieces[link.to].cell]) {
      if (!values.liveness().Occupies(guest, visa::ReadSlot(link.step))) continue;
      for (const Part& part : PartsOf(program, values, guest)) {
        if (part.variable < input_.variables.next_id()) event.variables.push_back(part.variable);
      }
    }
    if (transfer.kind >= spill::TransferKind::kFill) {
      const Piece& from = pieces[link.from];
      event.cause = from.resident() ? spill::EvictionCause::kForced : from.evicted;
      event.idle_instructions = IdleSteps(pieces, link);
      event.merge = WhyMerged(values, pieces[link.to]);
    }
    insight_.events.push_back(std::move(event));
  }
}

void Recorder::NoteLocation(const spill::RewriteInput& plan, std::span<const spill::SpillVariable> spill_variables,
                            PieceId id, const Span& span, int offset) {
  const Piece& piece = plan.pieces[id];
  const visa::RowSpace& space = plan.values.space();
  const std::vector<bool>& in_memory = plan.transfers.in_memory;
  if (piece.resident()) {
    insight_.locations.push_back({span, Location::Kind::kRegister, space.file, piece.reg * space.row_bytes + offset});
  } else if (in_memory.empty() || !in_memory[piece.group.index()]) {
    insight_.locations.push_back({span, Location::Kind::kRecomputed, space.file, 0});
  } else if (space.file != visa::File::kGrf) {
    indirections_.push_back(
        {span, std::ranges::lower_bound(spill_variables, piece.cell, {}, &spill::SpillVariable::cell)->variable,
         offset});
  } else {
    const Bytes slot = plan.scratch.base + ToBytes({plan.transfers.StayOf(piece.cell).first_row}, space.row_bytes);
    insight_.locations.push_back({span, plan.scratch.frame_relative ? Location::Kind::kFrame : Location::Kind::kScratch,
                                  space.file, slot.count + offset});
  }
}

void Recorder::NoteLocations(const spill::RewriteInput& plan, std::span<const spill::SpillVariable> spill_variables) {
  Index(plan.program);
  const spill::Values& values = plan.values;
  for (const CellId cell : values.original_cells()) {
    // Where a cell is only parked, the bytes of the active channels may be another variable's.
    const std::span<const Segment> segments = values.liveness().LiveSegmentsOf(cell);
    const std::vector<Part> parts = segments.empty() ? std::vector<Part>() : PartsOf(plan.program, values, cell);
    for (const Segment segment : segments) {
      for (int slot = segment.begin; slot < segment.end;) {
        const PieceId piece = plan.pieces.Covering(values.HostOf(cell), slot);
        // Only the write slot of a call can be without a piece.
        if (!piece.valid()) {
          ++slot;
          continue;
        }
        const int end = std::min(segment.end, plan.pieces[piece].slots.end);
        const IdRange<InstId> range = InstructionsIn({std::exchange(slot, end), end});
        if (range.empty()) continue;
        for (const Part& part : parts) {
          NoteLocation(plan, spill_variables, piece, {part.variable, part.byte_offset, part.size_bytes, range},
                       values.OffsetInHost(cell) + part.offset_in_cell);
        }
      }
    }
  }
}

// A holder may itself be an address variable that was spilled, and those come later in the list.
void Recorder::ResolveIndirections() {
  std::vector<Location>& locations = insight_.locations;
  IdVector<VarId, std::vector<int>> by_variable;
  const auto index = [&](int i) {
    by_variable.Resize(std::max(by_variable.size(), locations[i].span.variable.index() + 1));
    by_variable[locations[i].span.variable].push_back(i);
  };
  for (int i = 0; i < Count(locations) && !indirections_.empty(); ++i) index(i);
  for (auto each = indirections_.rbegin(); each != indirections_.rend(); ++each) {
    if (each->holder >= by_variable.next_id()) continue;
    for (const int i : std::vector<int>(by_variable[each->holder])) {
      Location location = locations[i];
      const IdRange<InstId> range{std::max(location.span.instructions.first, each->span.instructions.first),
                                  std::min(location.span.instructions.last, each->span.instructions.last)};
      const int skipped = each->offset_in_holder - location.span.byte_offset;
      if (range.first >= range.last || skipped < 0 || skipped + each->span.size_bytes > location.span.size_bytes)
        continue;
      location.span = each->span;
      location.span.instructions = range;
      location.byte += skipped;
      locations.push_back(location);
      index(Count(locations) - 1);
    }
  }
}

Insight Recorder::Finish(const visa::Kernel& allocated, const RegisterSet& tracked) {
  ResolveIndirections();
  std::vector<Location>& locations = insight_.locations;
  std::erase_if(locations,
                [this](const Location& location) { return location.span.variable >= input_.variables.next_id(); });
  for (const VarId id : input_.variables.ids()) {
    const visa::Variable& variable = allocated.variables[id];
    if (variable.file != visa::File::kGrf || !variable.placed() || variable.alias.valid() ||
        tracked.Contains(variable.location / input_.grf_bytes()))
      continue;
    const int size = std::min(variable.size_bytes, input_.grf_bytes() - variable.location % input_.grf_bytes());
    locations.push_back(
        {{id, 0, size, input_.instructions.ids()}, Location::Kind::kRegister, visa::File::kGrf, variable.location});
  }
  std::ranges::stable_sort(locations, {}, SortKey);
  std::vector<Location> joined;
  for (const Location& next : locations) {
    const auto place = [](const Location& each) {
      return std::tuple(each.span.variable, each.span.byte_offset, each.span.size_bytes, each.kind, each.file,
                        each.byte);
    };
    if (!joined.empty() && place(joined.back()) == place(next) &&
        joined.back().span.instructions.last == next.span.instructions.first) {
      joined.back().span.instructions.last = next.span.instructions.last;
    } else {
      joined.push_back(next);
    }
  }
  locations = std::move(joined);
  return std::move(insight_);
}

}  // namespace spillway::regalloc
