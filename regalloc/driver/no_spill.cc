#include "regalloc/driver/no_spill.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "visa/ir/abi.h"

namespace spillway::regalloc {
namespace {

using spill::RoutineId;

// With this many registers that survive calls, NoSpill is kept to the letter, and the kernel refused if need be.
constexpr int kAmpleSurvivingRows = 32;

IdVector<RoutineId, uint8_t> FindStackCallers(const spill::Program& program, const spill::CallSites& calls) {
  IdVector<RoutineId, uint8_t> makes_one(program.graph.routines().size());
  for (const spill::CallSites::Site& site : calls.all()) {
    if (!site.callee.valid()) makes_one[program.RoutineAtSlot(visa::ReadSlot(site.step))] = 1;
  }
  for (const RoutineId routine : program.graph.callees_first()) {
    for (const RoutineId callee : program.graph.routines()[routine].callees) makes_one[routine] |= makes_one[callee];
  }
  return makes_one;
}

}  // namespace

RegisterSet FindPinnedRows(const spill::Program& program, const visa::RowSpace& space) {
  RegisterSet rows;
  for (const visa::Variable& variable : program.kernel.variables) {
    if (variable.file != space.file || !variable.no_spill || !variable.placed() || variable.alias.valid()) continue;
    const int end = variable.location + variable.size_bytes;
    // Spill code in a subroutine may take a0.2 without saving it.
    const bool is_taken = space.file == visa::File::kAddress && program.graph.routines().size() > 1 &&
                          variable.location < visa::Abi::kExtendedDescriptorByte + 4 &&
                          end > visa::Abi::kExtendedDescriptorByte;
    if (!is_taken) rows |= RegisterSet::Range(variable.location / space.row_bytes, CeilDiv(end, space.row_bytes));
  }
  return rows.Any() && program.kernel.HasStackCalls() ? RegisterSet() : rows;
}

void UnpinWhatCallsDisplace(const spill::Program& program, const spill::CallSites& calls, int surviving_rows,
                            spill::Values& values) {
  if (std::ranges::none_of(values.table().roots, [](const visa::Root& root) { return root.pinned; })) return;
  const IdVector<RoutineId, uint8_t> makes_stack_call = FindStackCallers(program, calls);
  const bool is_function = program.kernel.IsFunction();
  std::vector<spill::RootId> crossing;
  absl::flat_hash_map<int, int> rows_at_step;
  int most_rows = 0;
  for (const spill::CellId cell : values.original_cells()) {
    const spill::VarId variable = values.RootOf(cell).variable;
    if (!values.RootOf(cell).pinned || HoldsGuardFlag(program.kernel, variable)) continue;
    for (const spill::Segment segment : values.liveness().SegmentsOf(cell)) {
      calls.ForEachCrossed(values, cell, segment, [&](const spill::CallSites::Site& site) {
        if (site.callee.valid() && makes_stack_call[site.callee] == 0) return;
        if (is_function && program.kernel.variables[variable].output) return values.Unpin(values.cell(cell).root);
        most_rows = std::max(most_rows, rows_at_step[site.step] += values.cell(cell).rows);
        if (crossing.empty() || crossing.back() != values.cell(cell).root) crossing.push_back(values.cell(cell).root);
      });
    }
  }
  if (most_rows <= surviving_rows || surviving_rows >= kAmpleSurvivingRows) return;
  for (const spill::RootId root : crossing) values.Unpin(root);
}

}  // namespace spillway::regalloc
