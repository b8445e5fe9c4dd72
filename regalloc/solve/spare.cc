#include "regalloc/solve/spare.h"

#include <algorithm>
#include <tuple>

namespace spillway::regalloc {
namespace {

// A range with so many registers more than its operand needs can well do without one.
constexpr int kAmpleChoice = 4;
// Among so few, alignment may leave the only gap in the middle of a run.
constexpr int kFewRegisters = 32;

RegisterSet EndsOfRuns(const RegisterSet& rows) {
  const RegisterSet changes = (rows & ~rows.ShiftedDown(1)) | (~rows & rows.ShiftedDown(1));
  return changes | changes.ShiftedDown(-1) | RegisterSet::Range(0, 1);
}

}  // namespace

std::vector<int> ChoicesOfSpare(const spill::Program& program, const spill::Values& values) {
  const spill::RowSpace& space = values.space();
  RegisterSet free = space.pool;
  for (const spill::VarId id : values.table().fixed_variables) {
    const int first = program.code[id].fixed_byte;
    free &= ~RegisterSet::Range(first / space.row_bytes,
                                CeilDiv(first + program.code.FactsOf(id).size_bytes, space.row_bytes));
  }
  RegisterSet ends = EndsOfRuns(free) | EndsOfRuns(space.kept_by_calls) | EndsOfRuns(space.must_save) |
                     EndsOfRuns(space.overwritten_by_subroutines);
  RegisterSet wanted;
  for (const spill::Access& access : values.table().accesses) {
    if (!access.operand.valid() || program.code[access.operand].lowest_register == host::kNone) continue;
    const host::Operand& operand = program.code[access.operand];
    const RegisterSet range = spill::RangeOf(operand);
    if (range.Count() >= CeilDiv(UnitsOf(program.code, space, operand), space.row_units()) + kAmpleChoice) continue;
    wanted |= range;
    ends |= EndsOfRuns(range);
  }
  std::vector<int> choices;
  (free.Count() <= kFewRegisters ? free : free & ends).ForEach([&](int reg) { choices.push_back(reg); });
  std::ranges::sort(choices, {}, [&](int reg) { return std::tuple(!ends.Test(reg), wanted.Test(reg), -reg); });
  return choices;
}

}  // namespace spillway::regalloc
