#include "tools/report/bound.h"

#include <algorithm>
#include <vector>

#include "absl/container/btree_map.h"
#include "visa/ir/footprint.h"
#include "visa/sim/run.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::tools {
namespace {

using visa::Footprint;
using visa::Instruction;
using visa::Port;

constexpr int kUnitBytes = 4;
constexpr int kFree = -1;

// A value is wanted in a register strictly between two times.
struct Wait {
  int begin;
  int end;
};

// The fewest waits to give up so that at most `capacity` overlap: always the one that ends last.
int FewestDropped(std::vector<Wait> waits, int capacity) {
  std::ranges::sort(waits, {}, &Wait::begin);
  absl::btree_map<int, int> ending;
  int active = 0;
  int dropped = 0;
  for (const Wait wait : waits) {
    for (; !ending.empty() && ending.begin()->first <= wait.begin; ending.erase(ending.begin()))
      active -= ending.begin()->second;
    ++ending[wait.end];
    if (++active <= capacity) continue;
    const auto last = std::prev(ending.end());
    if (--last->second == 0) ending.erase(last);
    --active;
    ++dropped;
  }
  return dropped;
}

class ValueTrace {
 public:
  explicit ValueTrace(const visa::Kernel& kernel) : kernel_(kernel), values_(kernel.variables.size()) {}

  void Note(const Instruction& inst, uint32_t active_channels) {
    ++time_;
    if (inst.opcode == visa::Opcode::kPseudoKill && inst.dst().is_variable()) values_[inst.dst().variable()].clear();
    if (IsIntrinsic(inst.opcode)) return;
    const bool all_channels =
        inst.no_mask || (~active_channels & BitRange(inst.mask_offset, inst.mask_offset + inst.exec_size)) == 0;
    // A copy may vanish, and so may anything that a later instruction can repeat.
    const bool is_copy = inst.is_copy();
    bool repeatable = IsArithmetic(inst.opcode) && !inst.touches_accumulator();
    std::vector<int> copied;
    for (int i = 0; i < Count(inst.sources()); ++i) {
      ForEachUnit(inst, visa::SourcePort(i), [&](int& value, bool whole) {
        if (is_copy) copied.push_back(whole ? value : kFree);
        if (value == kFree) return;
        repeatable = false;
        if (!is_copy && all_channels && whole) Read(value);
      });
    }
    size_t next = 0;
    ForEachUnit(inst, Port::kDst, [&](int& value, bool whole) {
      const bool certain = whole && all_channels && !inst.writes_conditionally();
      if (!certain || repeatable) {
        value = kFree;
      } else if (is_copy) {
        value = SizeOf(inst.dst().type) >= kUnitBytes && inst.src(0).region == inst.dst().region && next < copied.size()
                    ? copied[next++]
                    : kFree;
      } else {
        value = Count(lives_);
        lives_.push_back({time_, time_});
      }
    });
  }

  double BoundRows() const {
    const int capacity = kernel_.grf_count * kernel_.grf_bytes() / kUnitBytes;
    std::vector<Wait> lives = lives_;
    std::erase_if(lives, [](Wait life) { return life.begin == life.end; });
    return static_cast<double>(FewestDropped(gaps_, capacity) + FewestDropped(lives, capacity)) * kUnitBytes /
           kernel_.grf_bytes();
  }

 private:
  void Read(int value) {
    if (lives_[value].end != time_) gaps_.push_back({std::exchange(lives_[value].end, time_), time_});
  }

  template <typename Visit>
  void ForEachUnit(const Instruction& inst, Port port, Visit visit) {
    const visa::Operand& operand = inst[port];
    if (!operand.is_variable() || !operand.is_direct(visa::File::kGrf)) return;
    const Footprint footprint = FootprintOf(inst, port, kernel_.grf_bytes());
    const int units = CeilDiv(kernel_.variables[operand.variable()].size_bytes, kUnitBytes);
    std::vector<int>& values = values_[operand.variable()];
    values.resize(units, kFree);
    for (int unit = footprint.begin / kUnitBytes; unit < units && unit * kUnitBytes < footprint.end; ++unit) {
      const uint64_t bytes = footprint.MaskAt(unit * kUnitBytes, kUnitBytes) & LowBits(kUnitBytes);
      if (bytes != 0) visit(values[unit], bytes == LowBits(kUnitBytes));
    }
  }

  const visa::Kernel& kernel_;
  IdVector<visa::VarId, std::vector<int>> values_;  // of each unit, or kFree if it is not counted
  std::vector<Wait> lives_;                         // of each value, from its write to its last read
  std::vector<Wait> gaps_;
  int time_ = 0;
};

}  // namespace

absl::StatusOr<RunTraffic> MeasureRun(const visa::Kernel& input, const visa::Kernel& allocated, uint64_t seed) {
  ValueTrace trace(input);
  RunTraffic traffic;
  SPILLWAY_RETURN_IF_ERROR(ObserveRun(
      input, allocated, {.seed = seed, .spill_offset_bytes = allocated.private_bytes},
      [&](visa::InstId id, const visa::ThreadView& thread) {
        trace.Note(input.instructions[id], thread.active_channels());
      },
      [&](visa::InstId id, const visa::ThreadView&) {
        traffic.moved_rows += SpillRowsOf(allocated.instructions[id]);
      }));
  traffic.bound_rows = trace.BoundRows();
  return traffic;
}

}  // namespace spillway::tools
