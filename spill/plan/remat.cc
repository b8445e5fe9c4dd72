#include "spill/plan/remat.h"

#include <algorithm>

#include "visa/asm/guard_no_mask.h"
#include "visa/ir/abi.h"
#include "visa/legalize/needs.h"

namespace spillway::spill {
namespace {

using visa::Instruction;
using visa::Opcode;
using visa::Operand;

// One cheap operation whose result depends on nothing but its sources. A float operation also depends on the
// rounding mode.
bool IsPure(const Instruction& inst) {
  if (!IsRepeatable(inst.opcode) || inst.inserted()) return false;
  if (inst.predicated() || inst.condition != visa::Condition::kNone || inst.touches_accumulator()) return false;
  if (inst.opcode == Opcode::kMov && inst.src(0).type == inst.dst().type) return true;
  return IsInteger(inst.dst().type) && std::ranges::all_of(inst.sources(), [](const Operand& source) {
           return IsInteger(source.type) || source.type == visa::Type::kV || source.type == visa::Type::kUV;
         });
}

bool NamesR0(const visa::Kernel& kernel, const Operand& operand) {
  return operand.is_variable() && !operand.indirect &&
         kernel.variables[operand.variable()].builtin == visa::Builtin::kR0Copy;
}

bool MayWriteR0(const visa::Kernel& kernel, const Instruction& inst) {
  return NamesR0(kernel, inst.dst()) || std::ranges::any_of(inst.sources(), [&](const Operand& source) {
           return source.kind == visa::OperandKind::kAddressOf &&
                  kernel.variables[source.variable()].builtin == visa::Builtin::kR0Copy;
         });
}

}  // namespace

Remat::Remat(const Program& program, const Values& values)
    : program_(program), values_(values), runs_unguarded_(visa::CallsWhileEmpty(program.kernel)) {
  r0_is_written_ = std::any_of(program.kernel.instructions.begin(), program.kernel.instructions.end(),
                               [&](const Instruction& inst) { return MayWriteR0(program.kernel, inst); });
  settled_after_.Reserve(values.original_cells().size());
  definitions_.Reserve(values.original_cells().size());
  for (const CellId cell : values.original_cells()) {
    int settled = 0;
    for (const AccessId id : values.table().AccessesOf(cell)) {
      const visa::Access& access = values.access(id);
      if (access.effect == visa::Effect::kRead) continue;
      const bool repeats = program.graph[program.steps.BlockAt(access.step)].repeats;
      settled = std::max(settled, repeats ? program.steps.count() : access.step);
    }
    settled_after_.Add(settled);
    definitions_.Add(FindDefinition(cell));
  }
}

// A call leaves that area undefined, although an input that arrives there is saved.
bool Remat::IsInArgumentArea(CellId cell) const {
  if (!has_stack_calls_ || values_.cell(cell).root != RootId(0)) return false;
  const visa::Abi abi(program_.kernel);
  const visa::Cell& rows = values_.cell(cell);
  return rows.row + rows.rows > abi.first_argument && rows.row < abi.first_argument + abi.argument_rows;
}

AccessId Remat::FindDefinition(CellId cell) const {
  AccessId definition;
  for (const AccessId id : values_.table().AccessesOf(cell)) {
    if (!values_.access(id).writes()) continue;
    if (definition.valid()) return {};
    definition = id;
  }
  if (!definition.valid() || !values_.table().IsWholeOperand(definition, values_.cell(cell))) return {};
  const visa::Access& write = values_.access(definition);
  const Instruction& inst = program_.InstAt(write.step);
  if (write.port != visa::Port::kDst || !IsPure(inst)) return {};
  // The input may have what the machine lacks, but inserted code may not.
  if (!program_.kernel.target->intel().has_int64 && UsesInt64(inst)) return {};
  // It has to run when all other inserted code does.
  if (inst.exec_size > visa::kAlwaysRunsOffset && runs_unguarded_) return {};
  const bool general = values_.space().file == visa::File::kGrf;
  if (!general && (!inst.no_mask || values_.space().file == visa::File::kAddress)) return {};
  int reads = 0;
  for (const Operand& source : inst.sources()) {
    if (source.is_immediate() || (general && NamesR0(program_.kernel, source) && !r0_is_written_)) continue;
    if (!general || !source.is_direct(visa::File::kGrf)) return {};
    ++reads;
  }
  // Each source must be one cell, other than this one.
  for (AccessId id(definition.index() - reads); id < definition; id = id.next()) {
    if (!id.valid() || values_.access(id).step != write.step) return {};
    const CellId source = values_.access(id).cell;
    if (source == cell || IsInArgumentArea(source) || !values_.table().IsWholeOperand(id, values_.cell(source)))
      return {};
  }
  const AccessId before(definition.index() - reads - 1);
  return before.valid() && values_.access(before).step == write.step ? AccessId() : definition;
}

IdRange<AccessId> Remat::SourcesOf(CellId cell) const {
  const AccessId definition = definitions_[cell];
  AccessId first = definition;
  while (first > AccessId(0) && values_.access(first.previous()).step == values_.access(definition).step)
    first = first.previous();
  return {first, definition};
}

PieceId Remat::ResidentSource(const Pieces& pieces, AccessId read, int step) const {
  const PieceId piece = pieces.Covering(values_.HostOf(values_.access(read).cell), visa::ReadSlot(step));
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
    if (values_.SharesLanes(source) || (block.skips_to.valid() && !block.waits_from.valid())) return false;
    if (!values_.liveness().IsLive(source, visa::ReadSlot(step))) return false;
    if (!IsUnchanged(source, values_.access(id).step, step, cell)) return false;
  }
  return true;
}

bool Remat::IsUnchanged(CellId source, int defined, int step, CellId cell) const {
  // A subroutine comes late in the layout, but may run before any write of the kernel's own.
  const bool in_subroutine = program_.RoutineAtSlot(visa::ReadSlot(defined)) != RoutineId(0);
  if (settled_after_[source] < (in_subroutine ? 1 : defined)) return true;
  // Otherwise only just after the definition, and only if no channel keeps a value from an earlier pass.
  const BlockId block = program_.steps.BlockAt(step);
  if (block != program_.steps.BlockAt(defined) || step <= defined ||
      values_.liveness().Occupies(cell, visa::ReadSlot(defined)))
    return false;
  const std::span<const AccessId> accesses = values_.table().AccessesOf(source);
  auto access =
      std::ranges::lower_bound(accesses, defined, {}, [this](AccessId id) { return values_.access(id).step; });
  for (; access != accesses.end() && values_.access(*access).step < step; ++access) {
    if (values_.access(*access).effect != visa::Effect::kRead) return false;
  }
  return true;
}

}  // namespace spillway::spill
