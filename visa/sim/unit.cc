#include "visa/sim/unit.h"

#include <algorithm>
#include <limits>

#include "absl/container/flat_hash_map.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/ir/footprint.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::visa::sim {
namespace {

constexpr int kRealRegisters = -1;
constexpr int kUnreachable = std::numeric_limits<int>::max();

bool NamesFrameRegister(const Instruction& inst) {
  if (inst.opcode == Opcode::kStackCall) return inst.dst().is_storage();
  return inst.opcode == Opcode::kStackReturn && inst.src(0).is_storage();
}

}  // namespace

bool ArrivesInRegister(const Variable& variable) {
  return variable.placed() && variable.file == File::kGrf && !variable.alias.valid() &&
         variable.builtin == Builtin::kNone;
}

Unit::Unit(const Kernel& kernel)
    : kernel_(&kernel),
      abi_(kernel),
      is_function_(kernel.IsFunction()),
      follows_abi_(kernel.allocated ||
                   std::any_of(kernel.instructions.begin(), kernel.instructions.end(), NamesFrameRegister)),
      r0_copy_(kernel.FindBuiltin(Builtin::kR0Copy)) {
  for (const BlockId block : kernel.blocks.ids()) branches_.Add(BranchOf(kernel, block));
}

absl::StatusOr<Unit> Unit::OfInput(const Kernel& kernel) {
  Unit unit(kernel);
  SPILLWAY_ASSIGN_OR_RETURN(unit.graph_, BuildFlowGraph(kernel));
  unit.shapes_.emplace(kernel, unit.graph_, UnstatedSizes::kNothing);
  unit.MeasureDistances(unit.graph_);
  unit.FindSharedRows();
  for (const VarId id : kernel.variables.ids()) {
    const Variable& variable = kernel.variables[id];
    const bool has_storage = IsAllocated(variable.file) && !variable.alias.valid();
    if ((variable.input || variable.output) && has_storage && !kernel.NameOf(id).empty()) {
      unit.boundary_.push_back({id, id});
    }
  }
  return unit;
}

absl::StatusOr<Unit> Unit::OfOutput(const Kernel& kernel, const Unit& input) {
  const Kernel& source = input.kernel();
  if (kernel.grf_bytes() != source.grf_bytes() || kernel.grf_count != source.grf_count) {
    return BadInput(kernel.path, ": its registers are not those of ", source.path, ": ", kernel.grf_count, " GRFs on ",
                    kernel.target->name(), " against ", source.grf_count, " on ", source.target->name());
  }
  Unit unit(kernel);
  unit.input_ = &input;
  if (input.boundary_.empty()) return unit;
  absl::flat_hash_map<std::string_view, VarId> by_name;
  for (const VarId id : kernel.variables.ids()) by_name.try_emplace(kernel.NameOf(id), id);
  for (const BoundaryVariable& variable : input.boundary_) {
    const bool pinned = source.variables[variable.in_input].placed();
    const auto found = by_name.find(source.NameOf(variable.in_input));
    if (!pinned && found == by_name.end()) {
      return WrongResult(kernel.path, ": no declare says where '", source.NameOf(variable.in_input), "' is");
    }
    unit.boundary_.push_back({variable.in_input, pinned ? VarId() : found->second});
  }
  return unit;
}

Unit::Row Unit::RowOf(const Operand& operand, int offset) const {
  const int location = operand.is_variable() ? kernel_->variables[operand.variable()].location : 0;
  if (location == Variable::kUnplaced) return {operand.id, offset / kernel_->grf_bytes()};
  return {kRealRegisters - static_cast<int>(operand.file), (location + offset) / kernel_->grf_bytes()};
}

bool Unit::GoesStale(const Operand& operand, int offset) const {
  return is_input() && !kernel_->attributes.keeps_other_channels() && !operand.indirect && IsAllocated(operand.file) &&
         !shared_rows_.contains(RowOf(operand, offset));
}

void Unit::FindSharedRows() {
  const auto share = [this](const Operand& operand, int begin, int end) {
    if (begin >= end) return;
    const Row last = RowOf(operand, end - 1);
    for (Row row = RowOf(operand, begin); row <= last; ++row.second) shared_rows_.insert(row);
  };
  for (const VarId id : kernel_->variables.ids()) {
    const Variable& variable = kernel_->variables[id];
    if (!ArrivesInRegister(variable) && !variable.input && variable.builtin != Builtin::kR0Copy) continue;
    share(Operand::Variable(id, variable.file, 0, variable.type), 0, variable.size_bytes);
  }
  for (const Instruction& inst : kernel_->instructions) {
    for (const Port port : {Port::kDst, Port::kFlag}) {
      if (!inst.no_mask || !Writes(inst, port) || !IsAllocated(inst[port].file)) continue;
      const Footprint footprint = FootprintOf(inst, port, kernel_->grf_bytes());
      const int scale = port == Port::kFlag ? UnitsPerByte(File::kFlag) : UnitsPerByte(inst[port].file);
      share(inst[port], footprint.begin / scale, CeilDiv(footprint.end, scale));
    }
  }
}

void Unit::MeasureDistances(const FlowGraph& graph) {
  distance_.Assign(graph.size(), kUnreachable);
  std::vector<BlockId> found;
  for (const BlockId block : graph.ids()) {
    if (!graph.successors(block).empty()) continue;
    distance_[block] = 0;
    found.push_back(block);
  }
  for (size_t i = 0; i < found.size(); ++i) {
    for (const BlockId earlier : graph.predecessors(found[i])) {
      if (distance_[earlier] != kUnreachable) continue;
      distance_[earlier] = distance_[found[i]] + 1;
      found.push_back(earlier);
    }
  }
}

}  // namespace spillway::visa::sim
