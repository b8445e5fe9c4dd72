#include "spill/code/recorder.h"

#include <algorithm>
#include <tuple>

#include "spill/code/edits.h"
#include "spill/code/places.h"

namespace spillway::spill {
namespace {

using host::Life;
using host::Location;
using host::Merge;

Merge WhyMerged(const Values& values, const Piece& use) {
  if (!use.writes) return Merge::kNotNeeded;
  Merge cause = values.IsShared(use.cell) ? Merge::kSharedRegister : Merge::kWaitingChannels;
  const auto step_of = [&](AccessId id) { return values.access(id).step; };
  const int step = StepOfTick(use.ticks.begin);
  const std::span<const AccessId> all = values.table().AccessesOf(use.cell);
  for (auto id = std::ranges::lower_bound(all, step, {}, step_of); id != all.end() && step_of(*id) == step; ++id) {
    const Access& access = values.access(*id);
    if (access.effect == Effect::kRead) return Merge::kNotNeeded;
    if (access.effect == Effect::kMayWrite) cause = Merge::kConditional;
    if (cause == Merge::kWaitingChannels && access.mask != LowBits(values.space().row_units())) cause = Merge::kPartial;
  }
  return cause;
}

// The steps for which a value is away before the link.
int IdleSteps(const Pieces& pieces, const Link& link) {
  const IdRange<PieceId> all = pieces.of_cell[pieces[link.from].cell];
  PieceId first = link.from;
  while (all.contains(first) && first > all.first && !pieces[first.previous()].resident()) first = first.previous();
  return pieces[first].resident() ? 0 : link.step - StepOfTick(pieces[first].ticks.begin);
}

// It is empty if the ticks hold the start of no instruction of the host's.
Life LifeOf(const Program& program, const host::Part& part, Segment ticks) {
  return {part.variable, part.offset, part.size, program.steps.NextHostInstruction(CeilDiv(ticks.begin, 2)),
          program.steps.NextHostInstruction(CeilDiv(ticks.end, 2))};
}

bool IsEmpty(const Life& life) { return life.first_instruction >= life.end_instruction; }

// Calls `visit(life)` for each run of a short variable's rows that have the same ticks.
template <typename Visit>
void ForEachShortLife(const Program& program, const Values& values, Visit visit) {
  const int row_bytes = values.space().row_bytes;
  for (const VarId id : values.shorts().variables()) {
    const std::span<const Shorts::Row> rows = values.shorts().RowsOf(program.code.RowsOf(id));
    for (int first = 0, end = 1; first < Count(rows); first = end++) {
      while (end < Count(rows) && rows[end].ticks == rows[first].ticks) ++end;
      const int size = std::min(end * row_bytes, program.code.FactsOf(id).size_bytes) - first * row_bytes;
      const Life life = LifeOf(program, {id.index(), first * row_bytes, size}, rows[first].ticks);
      if (!IsEmpty(life)) visit(life);
    }
  }
}

host::Place PlaceOfPiece(const Plan& plan, PieceId id) {
  const Piece& piece = plan.pieces[id];
  if (piece.resident()) return plan.PlaceOf(id);
  const std::vector<bool>& in_memory = plan.transfers.in_memory;
  return in_memory.empty() || !in_memory[piece.group.index()] ? host::Place() : plan.PlaceOfStay(piece.cell);
}

// A holder is allocated after what it holds, and may itself be in another, so the last locations are resolved first.
void LookThroughHolders(const Code& code, std::span<const RowSpace> spaces, std::vector<Location>& locations) {
  const int first_added = Count(code.problem().variables);
  std::vector<std::vector<Location>> of_holder(code.added_variables().size());
  std::vector<Location> resolved;
  const auto add = [&](const Location& location) {
    const int variable = location.life.variable;
    (variable < first_added ? resolved : of_holder[variable - first_added]).push_back(location);
  };
  for (auto each = locations.rbegin(); each != locations.rend(); ++each) {
    if (each->place.kind != host::PlaceKind::kVariable) {
      add(*each);
      continue;
    }
    for (const Location& outer : of_holder[each->place.number - first_added]) {
      Life life = each->life;
      life.first_instruction = std::max(life.first_instruction, outer.life.first_instruction);
      life.end_instruction = std::min(life.end_instruction, outer.life.end_instruction);
      const int skipped = each->place.byte - outer.life.offset;
      if (IsEmpty(life) || skipped < 0 || skipped + life.size > outer.life.size) continue;
      const auto space = std::ranges::find(spaces, outer.place.file, &RowSpace::file);
      add({life, Advance(outer.place, skipped, space == spaces.end() ? 1 : space->row_bytes)});
    }
  }
  locations = std::move(resolved);
}

}  // namespace

std::vector<int> PressureByInstruction(const Program& program, const Pressure& pressure) {
  std::vector<int> rows(program.code.problem().instructions.size());
  for (int step = 0; step < program.steps.count() && !rows.empty(); ++step) {
    int& known = rows[program.HostInstructionNear(step)];
    known = std::max({known, pressure.rows()[ReadTick(step)], pressure.rows()[WriteTick(step)]});
  }
  return rows;
}

void AddLives(const Program& program, const Values& values, std::vector<Life>& lives) {
  ForEachShortLife(program, values, [&](const Life& life) { lives.push_back(life); });
  std::vector<host::Part> parts;
  for (const CellId cell : values.original_cells()) {
    parts.clear();
    if (!values.liveness().SegmentsOf(cell).empty()) AddOwnParts(program, values, cell, 0, parts);
    for (const host::Part& part : parts) {
      for (const Segment segment : values.liveness().SegmentsOf(cell)) {
        const Life life = LifeOf(program, part, segment);
        if (!IsEmpty(life) && !program.code.IsAdded(VarId(part.variable))) lives.push_back(life);
      }
    }
  }
}

void AddDecisions(const Plan& plan, PartFinder& parts, host::Answer& answer) {
  // Each is told where it is needed, and not where it has been moved to.
  Transfers needed{plan.transfers.list};
  for (Transfer& transfer : needed.list) transfer.step = plan.pieces.links[transfer.link].step;
  needed.Sort();
  for (const Transfer& transfer : needed.list) {
    const Link& link = plan.pieces.links[transfer.link];
    host::Decision decision{EditOf(plan, transfer, answer), plan.values.space().file};
    decision.edit.first_part = Count(answer.parts);
    parts.Add(plan.pieces[link.to].cell, link.step, 0, answer.parts);
    decision.edit.part_count = Count(answer.parts) - decision.edit.first_part;
    if (transfer.kind >= TransferKind::kFill) {
      const Piece& from = plan.pieces[link.from];
      decision.cause = from.resident() ? EvictionCause::kForced : from.evicted;
      decision.idle_instructions = IdleSteps(plan.pieces, link);
      decision.merge = WhyMerged(plan.values, plan.pieces[link.to]);
    }
    answer.trace.decisions.push_back(decision);
  }
}

void AddLocations(const Plan& plan, std::vector<Location>& locations) {
  const Values& values = plan.values;
  ForEachShortLife(plan.program, values, [&](const Life& life) {
    locations.push_back(
        {life, Advance(PlaceOfShort(values, VarId(life.variable)), life.offset, values.space().row_bytes)});
  });
  std::vector<host::Part> parts;
  for (const CellId cell : values.original_cells()) {
    // Where a cell is only parked, the bytes of the active channels may be another variable's.
    const std::span<const Segment> segments = values.liveness().LiveSegmentsOf(cell);
    parts.clear();
    if (!segments.empty()) AddOwnParts(plan.program, values, cell, values.OffsetInShared(cell), parts);
    for (const Segment segment : segments) {
      for (int tick = segment.begin; tick < segment.end;) {
        const PieceId piece = plan.pieces.Covering(values.SharedCellOf(cell), tick);
        // Only the write tick of a call can be without a piece.
        const int end = piece.valid() ? std::min(segment.end, plan.pieces[piece].ticks.end) : tick + 1;
        const Segment ticks{std::exchange(tick, end), end};
        for (const host::Part& part : parts) {
          const Life life = LifeOf(plan.program, part, ticks);
          if (piece.valid() && !IsEmpty(life))
            locations.push_back({life, Advance(PlaceOfPiece(plan, piece), part.at, values.space().row_bytes)});
        }
      }
    }
  }
}

void FinishLocations(const Code& code, std::span<const RowSpace> spaces, std::vector<Location>& locations) {
  if (!code.added_variables().empty()) LookThroughHolders(code, spaces, locations);
  for (Location& location : locations) {
    if (location.place.kind == host::PlaceKind::kNowhere) location.place = {};
  }
  std::ranges::stable_sort(locations, {}, [](const Location& each) {
    return std::tuple(each.life.variable, each.life.offset, each.life.first_instruction);
  });
  const auto what_and_where = [](const Location& each) {
    const auto& [kind, file, number, byte] = each.place;
    return std::tuple(each.life.variable, each.life.offset, each.life.size, kind, file, number, byte);
  };
  size_t kept = 0;
  for (const Location& next : locations) {
    Location* const last = kept == 0 ? nullptr : &locations[kept - 1];
    if (last != nullptr && what_and_where(*last) == what_and_where(next) &&
        last->life.end_instruction == next.life.first_instruction) {
      last->life.end_instruction = next.life.end_instruction;
    } else {
      locations[kept++] = next;
    }
  }
  locations.resize(kept);
}

}  // namespace spillway::spill
