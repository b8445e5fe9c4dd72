#include "visa/analysis/points_to.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "visa/ir/footprint.h"
#include "visa/ir/port_set.h"
#include "visa/support/lists.h"

namespace spillway::visa {
namespace {

void SortUnique(std::vector<VarId>& variables) {
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
}

// The bytes of the address register that the operand names, or 0 if it is still to be allocated.
uint64_t PreAssignedBytes(const Kernel& kernel, const Instruction& inst, Port port) {
  const int base = inst[port].is_variable() ? kernel.variables[inst[port].variable()].location : 0;
  if (base == Variable::kUnplaced) return 0;
  const Footprint footprint = FootprintOf(inst, port, kernel.grf_bytes());
  return BitRange(base + footprint.begin, base + footprint.end);
}

bool IsSum(const Instruction& inst) { return inst.opcode == Opcode::kAdd || inst.opcode == Opcode::kAdd3; }

bool IsAddress(const Operand& operand) {
  return operand.kind == OperandKind::kAddressOf || operand.is_direct(File::kAddress);
}

// Whether every address that the instruction can give is one of its sources', plus an offset.
bool KeepsOrigin(const Instruction& inst) {
  if (IsSum(inst)) return std::ranges::any_of(inst.sources(), IsAddress);
  if (inst.opcode != Opcode::kMov && inst.opcode != Opcode::kSel) return false;
  return std::ranges::all_of(inst.sources(), [](const Operand& source) {
    return IsAddress(source) || (source.is_immediate() && source.bits() == 0);
  });
}

}  // namespace

PointsTo::PointsTo(const Kernel& kernel) : holders_(kPreAssigned + 1) {
  std::vector<const Instruction*> handlers;
  for (const Instruction& inst : kernel.instructions) {
    if (!IsArithmetic(inst.opcode)) continue;
    for (const Port port : PortsWhere(inst, [](const Operand& each) { return each.indirect; })) {
      const uint64_t bytes = PreAssignedBytes(kernel, inst, port);
      dereferenced_bytes_ |= bytes;
      if (bytes != 0) holder_of_[inst[port].is_variable() ? inst[port].variable() : VarId()] = kPreAssigned;
    }
    if (std::ranges::none_of(inst.operands, IsAddress)) continue;
    handlers.push_back(&inst);
    for (const Operand& source : inst.sources()) {
      if (source.kind == OperandKind::kAddressOf) address_taken_.push_back(source.variable());
    }
  }
  SortUnique(address_taken_);
  FindCarriers(kernel);
  for (const Instruction* inst : handlers) AddFlows(kernel, *inst);
  for (const auto& [variable, holder] : holder_of_) {
    if (variable.valid() && kernel.variables[variable].input)
      holders_[holder].unknown = holders_[holder].from_variable = true;
  }
  Propagate();
}

// Memory, pre-assigned registers and all that an indirect operand may reach count as one carrier.
int PointsTo::CarrierOf(const Kernel& kernel, const Operand& operand) const {
  const bool is_private = operand.is_variable() && !operand.indirect &&
                          !kernel.variables[operand.variable()].placed() &&
                          !std::ranges::binary_search(address_taken_, operand.variable());
  return is_private ? operand.id : kernel.variables.size();
}

void PointsTo::FindCarriers(const Kernel& kernel) {
  const int elsewhere = kernel.variables.size();
  carries_address_.resize(elsewhere + 1);
  std::vector<int> pending;
  for (const Instruction& inst : kernel.instructions) {
    if (!IsArithmetic(inst.opcode) || std::ranges::none_of(inst.sources(), IsAddress)) continue;
    if (inst.dst().is_storage() && !IsAddress(inst.dst())) pending.push_back(CarrierOf(kernel, inst.dst()));
    if (inst.touches_accumulator()) pending.push_back(elsewhere);
  }
  if (pending.empty()) return;
  Lists<int, int> flows;
  flows.Build(elsewhere + 1, [&](auto add) {
    for (const Instruction& inst : kernel.instructions) {
      const bool through_elsewhere = IsSend(inst.opcode) || inst.touches_accumulator();
      if (!inst.dst().is_storage() && !through_elsewhere) continue;
      const int to = through_elsewhere ? elsewhere : CarrierOf(kernel, inst.dst());
      for (const Operand& source : inst.sources()) {
        if (source.is_storage()) add(CarrierOf(kernel, source), to);
      }
      if (through_elsewhere) add(elsewhere, CarrierOf(kernel, inst.dst()));
    }
  });
  while (!pending.empty()) {
    const int carrier = pending.back();
    pending.pop_back();
    if (carries_address_[carrier]) continue;
    carries_address_[carrier] = true;
    pending.insert(pending.end(), flows[carrier].begin(), flows[carrier].end());
  }
}

int PointsTo::HolderOf(const Kernel& kernel, const Instruction& inst, Port port) {
  if (const uint64_t bytes = PreAssignedBytes(kernel, inst, port); bytes != 0)
    return (bytes & dereferenced_bytes_) != 0 ? kPreAssigned : -1;
  const auto [entry, added] = holder_of_.try_emplace(inst[port].variable(), Count(holders_));
  if (added) holders_.emplace_back();
  return entry->second;
}

void PointsTo::AddFlows(const Kernel& kernel, const Instruction& inst) {
  int to = inst.dst().is_direct(File::kAddress) ? HolderOf(kernel, inst, Port::kDst) : kOutside;
  if (to < 0) to = kOutside;
  if (to != kOutside && !KeepsOrigin(inst)) holders_[to].unknown = true;
  // The accumulator may get a copy of the result.
  if (to != kOutside && inst.touches_accumulator()) holders_[to].flows_to.push_back(kOutside);
  for (int i = 0; i < Count(inst.sources()); ++i) {
    const Operand& source = inst.src(i);
    if (source.kind == OperandKind::kAddressOf) {
      holders_[to].targets.push_back(source.variable());
      holders_[to].from_variable = true;
    } else if (source.is_direct(File::kAddress)) {
      const int from = HolderOf(kernel, inst, SourcePort(i));
      // Nothing is known of the words that hold descriptors.
      if (from < 0 && to != kOutside) holders_[to].unknown = true;
      holders_[from < 0 ? kOutside : from].flows_to.push_back(to);
    } else if (source.is_storage() && to != kOutside && carries_address_[CarrierOf(kernel, source)]) {
      holders_[kOutside].flows_to.push_back(to);
    }
  }
}

void PointsTo::Propagate() {
  for (Holder& holder : holders_) SortUnique(holder.targets);
  std::vector<int> pending(holders_.size());
  std::iota(pending.rbegin(), pending.rend(), 0);
  std::vector<VarId> merged;
  while (!pending.empty()) {
    const Holder& from = holders_[pending.back()];
    pending.pop_back();
    for (const int index : from.flows_to) {
      Holder& to = holders_[index];
      if (from.from_variable && !std::exchange(to.from_variable, true)) pending.push_back(index);
      if (to.unknown || (!from.unknown && std::ranges::includes(to.targets, from.targets))) continue;
      to.unknown = from.unknown;
      merged.clear();
      std::ranges::set_union(to.targets, from.targets, std::back_inserter(merged));
      to.targets.swap(merged);
      pending.push_back(index);
    }
  }
}

bool PointsTo::IsAbsolute(const Operand& indirect) const {
  const auto known = holder_of_.find(indirect.is_variable() ? indirect.variable() : VarId());
  return address_taken_.empty() || (known != holder_of_.end() && !holders_[known->second].from_variable);
}

std::span<const VarId> PointsTo::TargetsOf(const Operand& indirect) const {
  const auto known = holder_of_.find(indirect.is_variable() ? indirect.variable() : VarId());
  if (known == holder_of_.end()) return address_taken_;
  const Holder& holder = holders_[known->second];
  // An address that nothing explains is of unknown origin too.
  return holder.unknown || holder.targets.empty() ? address_taken_ : holder.targets;
}

}  // namespace spillway::visa
