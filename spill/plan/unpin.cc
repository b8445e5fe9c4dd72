#include "spill/plan/unpin.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace spillway::spill {
namespace {

IdVector<RoutineId, uint8_t> FindStackCallers(const Program& program, const CallSites& calls) {
  IdVector<RoutineId, uint8_t> makes_one(program.graph.routines().size());
  for (const CallSites::Site& site : calls.all()) {
    if (!site.callee.valid()) makes_one[program.RoutineAtTick(ReadTick(site.step))] = 1;
  }
  for (const RoutineId routine : program.graph.callees_first()) {
    for (const RoutineId callee : program.graph.routines()[routine].callees) makes_one[routine] |= makes_one[callee];
  }
  return makes_one;
}

}  // namespace

bool UnpinWhatCallsDisplace(const Program& program, const CallSites& calls, int surviving_rows, Values& values) {
  if (std::ranges::none_of(values.table().roots, [](const Root& root) { return root.pinned; })) return false;
  const IdVector<RoutineId, uint8_t> makes_stack_call = FindStackCallers(program, calls);
  const RowSpace& space = values.space();
  const auto is_implied = [&](AccessId id) {
    const Access& access = values.access(id);
    return access.placement == Placement::kHome && access.operand.valid() && !access.indirect;
  };
  std::vector<RootId> crossing;
  absl::flat_hash_map<int, int> rows_at_step;
  int most_rows = 0;
  for (const CellId cell : values.original_cells()) {
    const VarId variable = values.RootOf(cell).variable;
    if (!values.RootOf(cell).pinned || program.code[variable].spilling == host::Spilling::kNever) continue;
    const bool must_leave = space.must_save.Any() && std::ranges::any_of(values.table().AccessesOf(cell), is_implied);
    for (const Segment segment : values.liveness().SegmentsOf(cell)) {
      calls.ForEachCrossed(values, cell, segment, [&](const CallSites::Site& site) {
        if (site.callee.valid() && makes_stack_call[site.callee] == 0) return;
        if (must_leave) return values.Unpin(values.cell(cell).root);
        most_rows = std::max(most_rows, rows_at_step[site.step] += values.cell(cell).rows);
        if (crossing.empty() || crossing.back() != values.cell(cell).root) crossing.push_back(values.cell(cell).root);
      });
    }
  }
  if (most_rows <= surviving_rows) return false;
  for (const RootId root : crossing) values.Unpin(root);
  return true;
}

}  // namespace spillway::spill
