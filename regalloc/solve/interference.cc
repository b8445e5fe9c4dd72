#include "regalloc/solve/interference.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "spill/ranges/calls.h"

namespace spillway::regalloc {
namespace {

class InterferenceFinder {
 public:
  InterferenceFinder(const spill::Program& program, const spill::Values& values)
      : program_(program),
        values_(values),
        space_(values.space()),
        calls_(program),
        demands_(values.table().roots.size(), {.allowed = space_.pool}) {}

  void AddTo(host::Analysis& analysis) {
    ListLives();
    PartOverlappingLives();
    PartAcrossCalls();
    ApplyOperands();
    // The file's own root is no node.
    const int before_first = Count(analysis.nodes) - 1;
    for (const spill::RootId id : IdRange<spill::RootId>{spill::kFileRoot.next(), demands_.next_id()}) {
      const spill::Root& root = values_.table().roots[id];
      const RegisterSet barred = RegisterSet::Range(0, space_.rows) & (~demands_[id].allowed | demands_[id].barred);
      analysis.nodes.push_back({root.variable.index(), space_.file, root.rows,
                                std::max(1, root.align_bytes / space_.row_bytes), host::ToMask(barred),
                                demands_[id].weight});
    }
    const auto first_edge = static_cast<std::ptrdiff_t>(analysis.edges.size());
    for (const auto& [a, b] : edges_) analysis.edges.emplace_back(before_first + a.index(), before_first + b.index());
    std::sort(analysis.edges.begin() + first_edge, analysis.edges.end());
  }

 private:
  struct Life {
    spill::CellId cell;
    spill::Segment ticks;
  };
  struct Demand {
    RegisterSet allowed;
    RegisterSet barred;
    bool has_range = false;
    double weight = 0;
  };

  RegisterSet RowsOf(spill::CellId id) const {
    return RegisterSet::Range(values_.cell(id).row, values_.cell(id).row + values_.cell(id).rows);
  }

  // Keeps the variables of two cells in different registers.
  void Part(spill::CellId a, spill::CellId b) {
    if (values_.cell(a).root > values_.cell(b).root) std::swap(a, b);
    const spill::RootId first = values_.cell(a).root;
    const spill::RootId second = values_.cell(b).root;
    if (first == spill::kFileRoot) {
      demands_[second].barred |= RowsOf(a);
    } else if (first != second) {
      edges_.emplace(first, second);
    }
  }

  void ListLives() {
    for (const spill::CellId cell : values_.cells()) {
      for (const spill::Segment segment : values_.liveness().SegmentsOf(cell)) lives_.push_back({cell, segment});
    }
    std::ranges::stable_sort(lives_, {}, [](const Life& life) { return life.ticks.begin; });
  }

  void PartOverlappingLives() {
    std::vector<Life> open;
    for (const Life& life : lives_) {
      std::erase_if(open, [&](const Life& other) { return other.ticks.end <= life.ticks.begin; });
      for (const Life& other : open) Part(life.cell, other.cell);
      open.push_back(life);
    }
  }

  // A value that crosses a call has no life inside the subroutine, so it is parted from all that has.
  void PartAcrossCalls() {
    absl::flat_hash_set<std::pair<spill::CellId, spill::RoutineId>> crossings;
    for (const Life& life : lives_) {
      calls_.ForEachCrossed(values_, life.cell, life.ticks, [&](const spill::CallSites::Site& site) {
        if (site.callee.valid() && crossings.emplace(life.cell, site.callee).second)
          PartFromRoutine(life.cell, site.callee);
        if (!site.callee.valid()) demands_[values_.cell(life.cell).root].barred |= ~space_.kept_by_calls;
      });
    }
  }

  void PartFromRoutine(spill::CellId cell, spill::RoutineId callee) {
    const visa::CallReach& reach = values_.liveness().reach;
    const auto runs = [&](int tick) {
      const int rank = reach.RankOf(program_.RoutineAtTick(tick));
      return reach.ReachesAny(callee, {&rank, 1});
    };
    RegisterSet& barred = demands_[values_.cell(cell).root].barred;
    barred |= space_.overwritten_by_subroutines;
    for (const spill::CallSites::Site& site : calls_.all()) {
      if (!site.callee.valid() && runs(spill::ReadTick(site.step))) barred |= ~space_.kept_by_calls;
    }
    for (auto life = lives_.rbegin(); life != lives_.rend(); ++life) {
      if (program_.RoutineAtTick(life->ticks.begin) == spill::RoutineId(0)) break;
      if (runs(life->ticks.begin)) Part(cell, life->cell);
    }
  }

  void ApplyOperands() {
    const IdVector<spill::AccessId, spill::Access>& accesses = values_.table().accesses;
    spill::AccessId first_of_step(0);
    for (const spill::AccessId id : accesses.ids()) {
      const spill::Access& access = accesses[id];
      if (accesses[first_of_step].step != access.step) first_of_step = id;
      if (access.effect == spill::Effect::kKill) continue;
      if (access.placement == spill::Placement::kHome && !access.indirect)
        demands_[access.root].barred |= space_.must_save;
      if (!access.operand.valid()) continue;
      if (!access.continues) ApplyOperand(access);
      if (!access.writes() || !values_.table().rules[access.step].any) continue;
      for (const spill::AccessId source : IdRange<spill::AccessId>{first_of_step, id})
        ApplyOverlap(access, accesses[source]);
    }
  }

  void ApplyOperand(const spill::Access& access) {
    const host::Operand& operand = program_.code[access.operand];
    Demand& demand = demands_[access.root];
    demand.weight += program_.WeightAt(access.step);
    if (operand.lowest_register == host::kNone) return;
    const int last_row = (operand.offset + UnitsOf(program_.code, space_, operand) - 1) / space_.row_units();
    const int rows_after = values_.table().roots[access.root].rows - 1 - last_row;
    if (!std::exchange(demand.has_range, true)) demand.allowed = space_.tracked;
    demand.allowed &=
        RegisterSet::Range(operand.lowest_register - access.row, operand.highest_register + 1 + rows_after);
  }

  // Any rule keeps them wholly apart, since a graph can say no more.
  void ApplyOverlap(const spill::Access& result, const spill::Access& source) {
    if (source.effect != spill::Effect::kRead) return;
    const auto has_rule = [this](const spill::Access& each) {
      return program_.code[each.operand].overlap != host::Overlap::kAny;
    };
    if (!has_rule(result) && !has_rule(source)) return;
    for (int row = result.row; row < result.row + result.rows; ++row) {
      for (int other = source.row; other < source.row + source.rows; ++other)
        Part(values_.table().CellAt(result.root, row), values_.table().CellAt(source.root, other));
    }
  }

  const spill::Program& program_;
  const spill::Values& values_;
  const spill::RowSpace& space_;
  spill::CallSites calls_;
  IdVector<spill::RootId, Demand> demands_;
  std::vector<Life> lives_;  // by their first ticks
  absl::flat_hash_set<std::pair<spill::RootId, spill::RootId>> edges_;
};

}  // namespace

void AddInterference(const spill::Program& program, const spill::Values& values, host::Analysis& analysis) {
  InterferenceFinder(program, values).AddTo(analysis);
}

}  // namespace spillway::regalloc
