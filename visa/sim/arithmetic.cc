#include <algorithm>
#include <array>
#include <vector>

#include "visa/ir/footprint.h"
#include "visa/sim/alu.h"
#include "visa/sim/execute.h"
#include "visa/sim/region_access.h"

namespace spillway::visa::sim {
namespace {

int MacroAccumulatorByte(const Operand& operand, int lane) {
  return Machine::kMacroAccumulatorByte + (operand.macro_acc * kChannelCount + lane) * kDwordBytes;
}

// A hash of `count` dwords of the operand, `stride` bytes apart.
Value DigestDwords(Machine& machine, const Operand& operand, int offset, int count, int stride) {
  const Extent extent = machine.ExtentOf(operand);
  Value hash = Value::Known(machine.seed());
  for (int i = 0; i < count; ++i) {
    hash = Digest(hash, machine.Load(extent, operand.offset + offset + i * stride, kDwordBytes));
  }
  return hash;
}

class ArithmeticStep {
 public:
  ArithmeticStep(Machine& machine, const Instruction& inst)
      : machine_(machine),
        inst_(inst),
        function_(inst, machine.seed(), machine.options().exact),
        sources_{{{machine, inst.src(0)}, {machine, inst.src(1)}, {machine, inst.src(2)}, {machine, inst.src(3)}}},
        source_count_(Count(inst.sources())),
        destination_(IsWideProduct(inst.opcode) ? inst.dst().As(Type::kUD).AsDst() : inst.dst()),
        dst_(machine, destination_),
        dst_size_(SizeOf(inst.dst().type)),
        flag_(machine.ExtentOf(inst.flag())),
        accumulator_(machine.FileExtent(File::kAccumulator)),
        enables_(machine.EnablesOf(inst)),
        predicate_(machine.PredicateOf(inst, inst.exec_size)) {}

  void Run() {
    const int width = std::max(1, inst_.exec_size / (SpansMoreThan(2) && !IsWideProduct(inst_.opcode) ? 4
                                                     : SpansMoreThan(1)                               ? 2
                                                                                                      : 1));
    for (int first = 0; first < inst_.exec_size; first += width) {
      for (int lane = first; lane < first + width; ++lane) {
        if (HasBit(enables_.on, lane)) outputs_[lane] = function_(InputsOf(lane));
      }
      for (int lane = first; lane < first + width; ++lane) {
        if (HasBit(enables_.touched(), lane)) WriteLane(lane);
      }
    }
    for (int lane = 0; lane < inst_.exec_size; ++lane) {
      if (HasBit(enables_.passed_over, lane)) PassOverLane(lane);
    }
  }

 private:
  bool Spans(const Operand& operand, int grfs) const {
    if (!operand.is_storage() || operand.region.vertical == Region::kPerAddress) return false;
    if (!operand.indirect && operand.file != File::kGrf) return false;
    const int base = operand.is_variable() ? std::max(0, machine_.kernel().variables[operand.variable()].location) : 0;
    const int start = operand.indirect ? 0 : (base + operand.offset) % machine_.grf_bytes();
    return start + (operand.region.LastElement(inst_.exec_size) + 1) * SizeOf(operand.type) >
           grfs * machine_.grf_bytes();
  }

  // An instruction runs in as many parts as its longest operand may have GRFs.
  bool SpansMoreThan(int grfs) const {
    return grfs < machine_.kernel().target->intel().operand_grfs && inst_.opcode != Opcode::kMadm &&
           std::ranges::any_of(inst_.operands, [&](const Operand& operand) {
             return &operand != &inst_.flag() && Spans(operand, grfs);
           });
  }

  Value TableRead() const {
    const Footprint table = FootprintOf(inst_, Port::kSrc0, machine_.grf_bytes());
    return DigestDwords(machine_, inst_.src(0), 0, (table.end - table.begin) / kDwordBytes, kDwordBytes);
  }

  LaneInputs InputsOf(int lane) const {
    LaneInputs inputs;
    inputs.predicate = predicate_.Bit(lane);
    if (ReadsAccumulator(inst_.opcode)) inputs.accumulator = machine_.Load(accumulator_, lane * dst_size_, dst_size_);
    for (int i = 0; i < source_count_; ++i) {
      inputs.sources[i] = i == 0 && IsLookup(inst_.opcode) ? TableRead() : sources_[i].Read(lane);
      if (inst_.src(i).macro_acc < 0) continue;
      const Value extra = machine_.Load(accumulator_, MacroAccumulatorByte(inst_.src(i), lane), kDwordBytes);
      inputs.accumulator = Digest(inputs.accumulator, extra);
    }
    return inputs;
  }

  // A lane whose predicate is undefined has computed nothing, so it writes undefined bits.
  void WriteLane(int lane) {
    const LaneOutputs& out = outputs_[lane];
    Memory& memory = machine_.memory();
    dst_.Write(lane, out.result);
    if (IsWideProduct(inst_.opcode)) dst_.Write(HighHalfOf(lane), out.second);
    if (inst_.writes_flag()) memory.StoreBit(flag_, FlagBitOf(lane), out.flag);
    if (inst_.writes_accumulator || WritesAccumulator(inst_.opcode))
      memory.Store(accumulator_, lane * dst_size_, dst_size_, out.second);
    if (inst_.dst().macro_acc >= 0) {
      memory.Store(accumulator_, MacroAccumulatorByte(inst_.dst(), lane), kDwordBytes, out.second);
    }
  }

  void PassOverLane(int lane) {
    const int channel = inst_.mask_offset + lane;
    dst_.PassOver(lane, channel);
    if (IsWideProduct(inst_.opcode)) dst_.PassOver(HighHalfOf(lane), channel);
    if (inst_.writes_flag() && machine_.unit().GoesStale(inst_.flag(), inst_.flag().offset)) {
      machine_.memory().PassOverBit(flag_, FlagBitOf(lane), channel);
    }
  }

  int FlagBitOf(int lane) const { return 8 * inst_.flag().offset + inst_.mask_offset + lane; }
  int HighHalfOf(int lane) const { return RoundUp(inst_.exec_size, machine_.grf_bytes() / kDwordBytes) + lane; }

  Machine& machine_;
  const Instruction& inst_;
  const LaneFunction function_;
  const std::array<RegionAccess, 4> sources_;
  const int source_count_;
  const Operand destination_;  // the halves of a wide product are packed dwords, whatever the operand says
  const RegionAccess dst_;
  const int dst_size_;
  const Extent flag_;
  const Extent accumulator_;
  const Enables enables_;
  const Value predicate_;
  std::array<LaneOutputs, kChannelCount> outputs_;
};

// The bytes of src1 and of src2. If the precisions are not known, the size of the input's variable says where each
// ends.
std::pair<int, int> MatrixBytes(Machine& machine, const Instruction& inst) {
  const auto bytes_of = [&](Port port) {
    const Footprint footprint = FootprintOf(inst, port, machine.grf_bytes());
    const int end =
        MayBeShorter(inst, port) ? std::min(footprint.end, machine.ExtentOf(inst[port]).size) : footprint.end;
    return static_cast<uint32_t>(std::max(0, end - footprint.begin));
  };
  uint32_t both = bytes_of(Port::kSrc1) << 16 | bytes_of(Port::kSrc2);
  if (!inst.precisions.known()) {
    machine.Open(EventKind::kRead);
    if (machine.running()) both = machine.trace().Decide(both);
  }
  return {both >> 16, both & 0xFFFF};
}

// Of a bdpas: the scale of a lane or of a row.
Value ScaleOf(Machine& machine, const Instruction& inst, Port port, int index) {
  const Operand& scale = inst[port];
  if (!scale.is_storage()) return Value::Known(0);
  const auto load = [&](int byte) { return machine.Load(machine.ExtentOf(scale), scale.offset + byte + index, 1); };
  const bool has_two = inst.precisions.known() && inst.precisions.MayHaveTwoScales();
  return has_two ? Digest(load(0), load(kSecondScaleByte)) : load(0);
}

}  // namespace

void RunArithmetic(Machine& machine, const Instruction& inst) { ArithmeticStep(machine, inst).Run(); }

// An element of the result depends on the same element of src0, its lane's column of src1, and its row of src2.
void RunDpas(Machine& machine, const Instruction& inst) {
  const Enables enables = machine.EnablesOf(inst);
  const int lanes = inst.exec_size;
  const auto [src1_bytes, src2_bytes] = MatrixBytes(machine, inst);
  std::array<Value, kChannelCount> columns;
  for (int lane = 0; lane < lanes; ++lane) {
    if (!HasBit(enables.on, lane)) continue;
    columns[lane] =
        DigestDwords(machine, inst.src(1), lane * kDwordBytes, src1_bytes / (lanes * kDwordBytes), lanes * kDwordBytes);
    columns[lane] = Digest(columns[lane], ScaleOf(machine, inst, Port::kSrc3, lane));
  }
  const Operand dst = inst.dst().AsDst();
  const Operand addend = inst.src(0).AsPayload();
  const RegionAccess results(machine, dst);
  const RegionAccess addends(machine, addend);
  const int rows = std::max(DpasSrc2Rows(inst), 1);
  const int row_bytes = src2_bytes / rows;
  std::vector<Value> sums;
  for (int row = 0; row < inst.repeat_count; ++row) {
    const Value shared =
        Digest(DigestDwords(machine, inst.src(2), row % rows * row_bytes, row_bytes / kDwordBytes, kDwordBytes),
               ScaleOf(machine, inst, Port::kSrc4, row));
    for (int lane = 0; lane < lanes; ++lane)
      sums.push_back(Digest(Digest(columns[lane], shared), addends.Read(Count(sums))));
  }
  for (int element = 0; element < Count(sums); ++element) {
    const int lane = element % lanes;
    if (HasBit(enables.touched(), lane)) results.Write(element, sums[element]);
    if (HasBit(enables.passed_over, lane)) results.PassOver(element, inst.mask_offset + lane);
  }
}

}  // namespace spillway::visa::sim
