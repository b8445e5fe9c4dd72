#include "regalloc/solve/sharing.h"

#include <algorithm>

#include "spill/plan/planner.h"
#include "spill/ranges/coalescing.h"
#include "spill/ranges/lane_sharing.h"
#include "spill/ranges/packing.h"

namespace spillway::regalloc {
namespace {

using spill::CellId;

enum class Packing : uint8_t {
  kPlain,
  kConstantsApart,  // so that they can be repeated
  kAmongInputs,     // which saves a row or two, but makes those inputs dearer to evict
};

class Sharer {
 public:
  Sharer(const spill::CallSites& calls, const Effort& effort, const spill::Remat& remat, int capacity,
         Workspace& workspace)
      : program_(workspace.manager.program()),
        calls_(calls),
        effort_(effort),
        remat_(remat),
        values_(workspace.values),
        pressure_(workspace.pressure.rows()),
        capacity_(capacity) {}

  // Returns how many cells share rows with parked ones.
  int Share(Packing packing) {
    const auto is_forced = [this](CellId cell) { return spill::IsForced(program_, values_, cell); };
    const auto stays_apart = [&](CellId cell) {
      return is_forced(cell) || (packing == Packing::kConstantsApart && IsWorthRepeating(cell));
    };
    values_.Unshare();
    int guests = 0;
    if (effort_.shares_cells) {
      CoalesceCopies(program_, is_forced, values_);
      guests = spill::ShareLanes(program_, pressure_, capacity_, is_forced, values_);
    }
    if (values_.space().packs)
      spill::PackSmallVariables(program_, stays_apart, packing == Packing::kAmongInputs, values_);
    return guests;
  }

 private:
  // A constant can only be repeated if it has a row of its own. That pays if it is used once, or crosses a stack call.
  bool IsWorthRepeating(CellId cell) const {
    const spill::AccessId definition = remat_.DefinitionOf(cell);
    if (!definition.valid() || !remat_.SourcesOf(cell).empty()) return false;
    bool crosses = false;
    calls_.ForEachCrossed(values_, cell, values_.HullOf(cell),
                          [&](const spill::CallSites::Site& site) { crosses |= !site.callee.valid(); });
    double uses = 0;
    for (const spill::AccessId id : values_.table().AccessesOf(cell))
      uses += id == definition ? 0 : program_.WeightAt(values_.access(id).step);
    const double defined = program_.WeightAt(values_.access(definition).step);
    return uses <= (crosses ? 2 : 1) * defined;
  }

  spill::Program program_;
  const spill::CallSites& calls_;
  const Effort& effort_;
  const spill::Remat& remat_;
  spill::Values& values_;
  std::vector<int> pressure_;  // before any of this
  int capacity_;
};

}  // namespace

int MeasurePeak(const spill::CallSites& calls, spill::Capacity capacity, Workspace& workspace) {
  workspace.pressure.Measure(workspace.manager.program(), workspace.values, calls);
  workspace.pressure.FollowCalls(workspace.manager.program(), calls, capacity);
  return workspace.pressure.peak();
}

void ShareWhatIsFree(const spill::CallSites& calls, const Effort& effort, Workspace& workspace) {
  const spill::Program program = workspace.manager.program();
  spill::Values& values = workspace.values;
  const auto is_forced = [&](CellId cell) { return spill::IsForced(program, values, cell); };
  const auto never = [](CellId) { return false; };
  if (effort.shares_cells) CoalesceCopies(program, is_forced, values);
  if (values.space().packs) spill::PackSmallVariables(program, never, /*join_inputs=*/false, values);
  const int rows = values.space().pool.Count();
  MeasurePeak(calls, {rows, rows}, workspace);
}

int ShareToFit(const spill::CallSites& calls, const Request& request, const Registers& registers,
               const spill::Remat& remat, Workspace& workspace) {
  const spill::RowSpace& space = workspace.values.space();
  const spill::Capacity capacity = registers.capacity();
  const bool forces = workspace.manager.program().code.Forces(space.file);
  int peak = workspace.pressure.peak();
  if (!(space.packs || space.bank.spills_to_memory) || !(request.effort.shares_cells || forces)) return peak;

  Sharer sharer(calls, request.effort, remat, capacity.rows, workspace);
  const bool saves = registers.cost_a_save.Any();
  const int guests = sharer.Share(peak > capacity.rows || saves ? Packing::kConstantsApart : Packing::kPlain);
  request.log.Decision(guests, " cells share rows with parked ones");
  if (forces || saves) return peak;
  if (guests != 0) peak = MeasurePeak(calls, capacity, workspace);

  // An input's register may be outside the pool, or one that calls overwrite.
  const bool inputs_may_share = space.pool == space.tracked && calls.all().empty();
  if (!inputs_may_share || peak <= capacity.rows) return peak;
  sharer.Share(Packing::kAmongInputs);
  const int packed_peak = MeasurePeak(calls, capacity, workspace);
  if (packed_peak >= peak) sharer.Share(Packing::kConstantsApart);
  return std::min(peak, packed_peak);
}

}  // namespace spillway::regalloc
