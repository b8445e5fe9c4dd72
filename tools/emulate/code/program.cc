#include "tools/emulate/code/program.h"

#include <algorithm>

#include "visa/support/strings.h"

namespace spillway::tools::emulate {
namespace {

ByteRange RegionRange(const Operand& operand, int lanes) {
  if (operand.kind != Operand::Kind::kDirect) return {};
  return {operand.byte, operand.ByteOf(lanes - 1) + SizeOf(operand.type)};
}

ByteRange PackedRange(const Operand& operand, int elements) {
  if (operand.kind != Operand::Kind::kDirect) return {};
  return {operand.byte, operand.byte + elements * BitsOf(operand.type) / 8};
}

ByteRange RunRange(GrfRun run, int grf_bytes) { return {run.first * grf_bytes, run.end() * grf_bytes}; }

}  // namespace

InstructionId Program::InstructionAt(int64_t address) const {
  const auto found = std::partition_point(instructions.begin(), instructions.end(),
                                          [&](const Instruction& inst) { return inst.address < address; });
  if (found == instructions.end() || found->address != address) return {};
  return InstructionId(static_cast<int>(found - instructions.begin()));
}

int DpasDepth(const Instruction& inst) {
  return 8 * std::min(8, 32 / std::max(BitsOf(inst.src[1].type), BitsOf(inst.src[2].type)));
}

ByteRange ResultRange(const Program& program, const Instruction& inst) {
  if (inst.message.valid()) return RunRange(program.messages[inst.message].dst, program.grf_bytes());
  if (IsDpas(inst.opcode)) return PackedRange(inst.dst, inst.function * inst.lanes);
  if (inst.opcode == Opcode::kCall) return PackedRange(inst.dst, 2);
  ByteRange range = RegionRange(inst.dst, inst.lanes);
  if (inst.opcode == Opcode::kMullh) range.end += RoundUp(range.end - range.begin, program.grf_bytes());
  return range;
}

ByteRange SourceRange(const Program& program, const Instruction& inst, int source) {
  if (inst.message.valid()) {
    const Message& message = program.messages[inst.message];
    if (source == 2 || message.gather_list >= 0) return {};
    return RunRange(source == 0 ? message.src0 : message.src1, program.grf_bytes());
  }
  const Operand& operand = inst.src[source];
  if (inst.opcode == Opcode::kRet) return PackedRange(operand, 2);
  if (!IsDpas(inst.opcode)) return RegionRange(operand, inst.lanes);
  if (source == 0) return PackedRange(operand, inst.function * inst.lanes);
  if (source == 1) return PackedRange(operand, DpasDepth(inst) * inst.lanes);
  return PackedRange(operand,
                     DpasDepth(inst) * (inst.opcode == Opcode::kDpasw ? CeilDiv(inst.function, 2) : inst.function));
}

std::string Describe(const Instruction& inst) { return Concat("the instruction at 0x", absl::Hex(inst.address)); }

}  // namespace spillway::tools::emulate
