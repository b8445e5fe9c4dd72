#include "spill/plan/remat.h"

#include <algorithm>

namespace spillway::spill {

Remat::Remat(const Program& program, const Values& values) : program_(program), values_(values) {
  settled_after_.Reserve(values.original_cells().size());
  definitions_.Reserve(values.original_cells().size());
  for (const CellId cell : values.original_cells()) {
    int settled = 0;
    for (const AccessId id : values.table().AccessesOf(cell)) {
      const Access& access = values.access(id);
      if (access.effect == Effect::kRead) continue;
      const bool repeats = program.graph[program.steps.BlockAt(access.step)].repeats;
      settled = std::max(settled, repeats ? program.steps.count() : access.step);
    }
    settled_after_.Add(settled);
    definitions_.Add(FindDefinition(cell));
  }
}

AccessId Remat::FindDefinition(CellId cell) const {
  AccessId definition;
  for (const AccessId id : values_.table().AccessesOf(cell)) {
    if (!values_.access(id).writes()) continue;
    if (definition.valid()) return {};
    definition = id;
  }
  if (!definition.valid() || !values_.table().IsWholeOperand(definition, values_.cell(cell))) return {};
  const Access& write = values_.access(definition);
  const host::Instruction& inst = program_.InstAt(write.step);
  if (!inst.repeatable || inst.latency > std::max(1, values_.BankOf(cell).load_latency)) return {};
  // Each source must be one cell of this file, other than this one. A repeat is placed by no constraint.
  const IdRange<OperandId> operands = program_.code.OperandsOf(program_.steps.InstAt(write.step));
  for (AccessId id(definition.index() + 1 - operands.size()); id <= definition; id = id.next()) {
    if (!id.valid() || values_.access(id).step != write.step) return {};
    const Access& access = values_.access(id);
    if (program_.code[access.operand].lowest_register != host::kNone) return {};
    if (id != definition && (access.cell == cell || !values_.table().IsWholeOperand(id, values_.cell(access.cell))))
      return {};
  }
  const AccessId before(definition.index() - operands.size());
  return before.valid() && values_.access(before).step == write.step ? AccessId() : definition;
}

bool Remat::MayRunEmpty(const visa::FlowBlock& block) const {
  return program_.code.problem().skips_empty_blocks ? block.skips_to.valid() && !block.waits_from.valid()
                                                    : block.divergent;
}

IdRange<AccessId> Remat::SourcesOf(CellId cell) const {
  const AccessId definition = definitions_[cell];
  AccessId first = definition;
  while (first > AccessId(0) && values_.access(first.previous()).step == values_.access(definition).step)
    first = first.previous();
  return {first, definition};
}

PieceId Remat::ResidentSource(const Pieces& pieces, AccessId read, int step) const {
  const PieceId piece = pieces.Covering(values_.SharedCellOf(values_.access(read).cell), ReadTick(step));
  return piece.valid() && pieces[piece].resident() ? piece : PieceId();
}

bool Remat::CanRepeat(const Pieces& pieces, CellId cell, int step) const {
  if (!IsPossibleAt(cell, step)) return false;
  for (const AccessId read : SourcesOf(cell)) {
    if (!ResidentSource(pieces, read, step).valid()) return false;
  }
  return true;
}

bool Remat::HasSourcesAt(CellId cell, int step) const {
  for (const AccessId id : SourcesOf(cell)) {
    const CellId source = values_.access(id).cell;
    // Being live proves that the source has been kept all the way here, but only if some channel is active.
    const visa::FlowBlock& block = program_.graph[program_.steps.BlockAt(step)];
    if (values_.SharesLanes(source) || (MayRunEmpty(block) && !values_.RootOf(source).follows_thread)) return false;
    if (!values_.liveness().IsLive(source, ReadTick(step))) return false;
    if (!IsUnchanged(source, values_.access(id).step, step, cell)) return false;
  }
  return true;
}

bool Remat::IsUnchanged(CellId source, int defined, int step, CellId cell) const {
  // A subroutine comes late in the layout, but may run before any write of the main code.
  const bool in_subroutine = program_.RoutineAtTick(ReadTick(defined)) != RoutineId(0);
  if (settled_after_[source] < (in_subroutine ? 1 : defined)) return true;
  // Otherwise only just after the definition, and only if no channel keeps a value from an earlier pass.
  const BlockId block = program_.steps.BlockAt(step);
  if (block != program_.steps.BlockAt(defined) || step <= defined ||
      values_.liveness().Occupies(cell, ReadTick(defined)))
    return false;
  const std::span<const AccessId> accesses = values_.table().AccessesOf(source);
  auto access =
      std::ranges::lower_bound(accesses, defined, {}, [this](AccessId id) { return values_.access(id).step; });
  for (; access != accesses.end() && values_.access(*access).step < step; ++access) {
    if (values_.access(*access).effect != Effect::kRead) return false;
  }
  return true;
}

}  // namespace spillway::spill
