#include "visa/analysis/cycles.h"

#include <algorithm>
#include <bit>

#include "visa/ir/footprint.h"
#include "visa/ir/port_set.h"
#include "visa/ir/timing.h"
#include "visa/target/stalls.h"

namespace spillway::visa {
namespace {

// The scheduler's units. Small variables of one GRF do not wait for each other, so each dword has a unit. To spare
// whole GRFs those, each has two more: one that every write writes, and one that only a whole write does.
class CycleCounter {
 public:
  explicit CycleCounter(const Kernel& kernel)
      : kernel_(kernel),
        grf_bytes_(kernel.grf_bytes()),
        whole_writes_(kAnyWrites + kernel.grf_count),
        dwords_(whole_writes_ + kernel.grf_count),
        scheduler_(dwords_ + kernel.grf_count * grf_bytes_ / 4, ThreadsPerEu(*kernel.target, kernel.grf_count)) {}

  int CyclesOf(BlockId block) {
    for (const InstId id : kernel_.blocks[block].instructions) {
      if (const Instruction& inst = kernel_.instructions[id]; !IsMarker(inst.opcode)) Add(inst);
    }
    return scheduler_.EndBlock();
  }

 private:
  static constexpr int kSmallFileWords = 64;
  // Slots that are this many rows apart count as one.
  static constexpr int kSlotRows = 1024;
  static constexpr int kAccumulator = 0;
  static constexpr int kFlags = kAccumulator + 1;
  static constexpr int kAddresses = kFlags + kSmallFileWords;
  static constexpr int kSlots = kAddresses + kSmallFileWords;
  static constexpr int kAnyWrites = kSlots + kSlotRows;

  void Add(const Instruction& inst) {
    Timing timing = TimingOf(inst, kernel_.target->intel().latencies);
    if (IsDpas(inst.opcode)) timing.issue += StallOfStream(inst);
    const int spilled_rows = SpillRowsOf(inst);
    scheduler_.Add(spilled_rows == 0 ? timing : TimingOfSpill(timing.latency, timing.issue, inst.dst_rows != 0));
    for (int row = 0; row < spilled_rows; ++row)
      scheduler_.Touch(kSlots + ((inst.scratch_offset / grf_bytes_ + row) & (kSlotRows - 1)), 1, inst.dst_rows == 0);
    if (ReadsAccumulator(inst.opcode)) scheduler_.Touch(kAccumulator, 1, false);
    if (inst.writes_accumulator || WritesAccumulator(inst.opcode)) scheduler_.Touch(kAccumulator, 1, true);
    for (const Port port : PortsWhere(inst, [](const Operand& each) { return each.kind == OperandKind::kRegister; })) {
      if (Reads(inst, port)) AddOperand(inst, port, false);
      if (Writes(inst, port)) AddOperand(inst, port, true);
    }
  }

  uint8_t StallOfStream(const Instruction& dpas) const {
    const ReadGeometry& geometry = kernel_.target->FileOf(File::kGrf).reads;
    std::vector<RegisterRead> reads;
    for (const Operand& source : std::span(dpas.operands).first(3)) {
      if (source.kind == OperandKind::kRegister) reads.push_back({source.offset / grf_bytes_});
    }
    return static_cast<uint8_t>(StallsOf(geometry, reads) != 0 ? geometry.stream_stall : 0);
  }

  void AddOperand(const Instruction& inst, Port port, bool writes) {
    const File file = inst[port].file;
    if (file == File::kAccumulator) return scheduler_.Touch(kAccumulator, 1, writes);
    if (file == File::kSpecial) return;
    const Footprint footprint = FootprintOf(inst, port, grf_bytes_);
    if (footprint.empty()) return;
    if (file != File::kGrf)
      return Touch(file == File::kFlag ? kFlags : kAddresses, kSmallFileWords, footprint, 2 * UnitsPerByte(file),
                   writes);
    const bool is_whole = footprint.end - footprint.begin >= grf_bytes_;
    if (is_whole || writes) Touch(kAnyWrites, kernel_.grf_count, footprint, grf_bytes_, writes);
    if (is_whole == writes) Touch(whole_writes_, kernel_.grf_count, footprint, grf_bytes_, writes);
    if (!is_whole) Touch(dwords_, kernel_.grf_count * grf_bytes_ / 4, footprint, 4, writes);
  }

  // Of the `count` units from `base`, which stand for `size` each, those that the footprint reaches.
  void Touch(int base, int count, const Footprint& footprint, int size, bool writes) {
    const int shift = std::countr_zero(static_cast<unsigned>(size));
    const int first = std::max(0, footprint.begin >> shift);
    const int end = std::min(count, ((footprint.end - 1) >> shift) + 1);
    if (first < end) scheduler_.Touch(base + first, end - first, writes);
  }

  const Kernel& kernel_;
  int grf_bytes_;
  int whole_writes_;
  int dwords_;
  Scheduler scheduler_;
};

}  // namespace

double EstimateCycles(const Kernel& kernel, const LoopForest& loops) {
  CycleCounter counter(kernel);
  double cycles = 0;
  for (const BlockId block : kernel.blocks.ids()) cycles += loops.WeightOf(block) * counter.CyclesOf(block);
  return cycles;
}

}  // namespace spillway::visa
