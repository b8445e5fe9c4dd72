#include "visa/legalize/uniformity.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "visa/ir/footprint.h"
#include "visa/support/lists.h"

namespace spillway::visa {
namespace {

constexpr std::array kResultPorts = {Port::kDst, Port::kFlag};

bool HasStride(const Instruction& inst, Region region, int stride) {
  for (int channel = 0; channel < inst.exec_size; ++channel) {
    if (region.ElementOf(channel) != channel * stride) return false;
  }
  return true;
}

// Whether channel c has element c of the variable, or bit c of a flag.
bool IsLaneByLane(const Instruction& inst, Port port) {
  const Operand& operand = inst[port];
  if (!operand.is_variable() || operand.indirect) return false;
  if (port == Port::kFlag) return operand.offset == 0;
  return operand.file == File::kGrf && operand.offset == inst.mask_offset * SizeOf(operand.type) &&
         HasStride(inst, operand.region, 1);
}

// Whether each channel's result depends on that channel's sources alone.
bool IsElementwise(const Instruction& inst) {
  return IsArithmetic(inst.opcode) && !IsDpas(inst.opcode) && inst.opcode != Opcode::kMovi &&
         !inst.touches_accumulator() && !inst.writes_conditionally();
}

}  // namespace

Uniformity::Uniformity(const Kernel& kernel, const FlowGraph& graph) : facts_(kernel.variables.size()) {
  for (const BlockId block : kernel.blocks.ids()) {
    for (const InstId id : kernel.blocks[block].instructions) {
      const Instruction& inst = kernel.instructions[id];
      if (IsIntrinsic(inst.opcode)) continue;
      NoteReads(inst, block);
      for (const Port port : kResultPorts) NoteWrite(kernel, inst, port, block, graph[block].divergent);
    }
  }
  for (const VarId id : kernel.variables.ids()) {
    const Variable& variable = kernel.variables[id];
    Facts& facts = facts_[id];
    const bool from_outside = variable.input || variable.placed() || variable.builtin != Builtin::kNone;
    facts.divergent |= from_outside || (facts.written_in_divergence && facts.crosses_blocks);
  }
  Spread(kernel);
}

void Uniformity::NoteReads(const Instruction& inst, BlockId block) {
  for (const Port port : kPorts) {
    const Operand& operand = inst[port];
    if (operand.kind == OperandKind::kAddressOf) facts_[operand.variable()].divergent = true;
    if (!operand.is_variable() || !Reads(inst, port)) continue;
    Facts& facts = facts_[operand.variable()];
    facts.crosses_blocks |= facts.last_written != block;
  }
}

void Uniformity::NoteWrite(const Kernel& kernel, const Instruction& inst, Port port, BlockId block,
                           bool in_divergence) {
  if (!inst[port].is_variable() || !Writes(inst, port)) return;
  Facts& facts = facts_[inst[port].variable()];
  const auto bytes = static_cast<uint8_t>(SizeOf(inst[port].type));
  const bool whole = inst.exec_size >= kernel.simd_size && inst.mask_offset == 0 && IsLaneByLane(inst, port);
  facts.divergent |= !whole || !IsElementwise(inst) || (facts.element_bytes != 0 && facts.element_bytes != bytes);
  facts.written_in_divergence |= in_divergence;
  facts.element_bytes = bytes;
  facts.last_written = block;
}

// A result is divergent if an operand is so now, or if a variable that it reads lane by lane turns out to be.
void Uniformity::Spread(const Kernel& kernel) {
  std::vector<std::pair<VarId, VarId>> feeds;
  for (const Instruction& inst : kernel.instructions) {
    for (const Port result : kResultPorts) {
      if (!inst[result].is_variable() || !Writes(inst, result) || !IsElementwise(inst)) continue;
      for (const Port port : kPorts) {
        if (!inst[port].present() || !Reads(inst, port)) continue;
        facts_[inst[result].variable()].divergent |= !IsUniform(inst, port);
        if (IsLaneByLane(inst, port)) feeds.emplace_back(inst[port].variable(), inst[result].variable());
      }
    }
  }
  Lists<VarId, VarId> results;
  results.Build(facts_.size(), feeds);
  std::vector<VarId> pending;
  for (const VarId id : facts_.ids()) {
    if (facts_[id].divergent) pending.push_back(id);
  }
  while (!pending.empty()) {
    const VarId source = pending.back();
    pending.pop_back();
    for (const VarId result : results[source]) {
      if (!std::exchange(facts_[result].divergent, true)) pending.push_back(result);
    }
  }
}

bool Uniformity::IsUniform(const Instruction& inst, Port port) const {
  const Operand& operand = inst[port];
  if (!operand.is_storage()) return !IsVector(operand.type);
  if (port == Port::kFlag && inst.predicate != Predicate::kPerChannel) return false;
  if (port != Port::kFlag && HasStride(inst, operand.region, 0)) return true;
  if (!IsLaneByLane(inst, port)) return false;
  const Facts& facts = facts_[operand.variable()];
  return !facts.divergent && facts.element_bytes == SizeOf(operand.type);
}

}  // namespace spillway::visa
