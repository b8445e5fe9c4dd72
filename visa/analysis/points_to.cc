#include "visa/analysis/points_to.h"

#include <algorithm>
#include <utility>

namespace spillway::visa {
namespace {

// True if that added anything.
bool Merge(std::vector<VarId>& into, std::span<const VarId> more) {
  std::vector<VarId> merged;
  std::ranges::set_union(into, more, std::back_inserter(merged));
  return std::exchange(into, merged).size() != merged.size();
}

bool MayBeAddress(const Instruction& inst) {
  const bool zero = inst.opcode == Opcode::kMov && inst.src(0).is_immediate() && inst.src(0).bits() == 0;
  return !zero && SizeOf(inst.dst().type) < 4 && inst.opcode != Opcode::kPseudoKill;
}

}  // namespace

PointsTo::PointsTo(const Kernel& kernel) {
  std::vector<const Instruction*> definitions;
  for (const Instruction& inst : kernel.instructions) {
    for (const Operand& source : inst.sources()) {
      if (source.kind == OperandKind::kAddressOf) address_taken_.push_back(source.variable());
    }
    if (inst.dst().is_direct(File::kAddress)) definitions.push_back(&inst);
  }
  if (address_taken_.empty()) return;
  std::ranges::sort(address_taken_);
  address_taken_.erase(std::unique(address_taken_.begin(), address_taken_.end()), address_taken_.end());
  for (const VarId id : kernel.variables.ids()) {
    if (kernel.variables[id].file == File::kAddress && kernel.variables[id].placed()) placed_.push_back(id);
  }

  std::vector<std::pair<VarId, VarId>> copies;
  for (const Instruction* inst : definitions) {
    const VarId to = KeyOf(inst->dst());
    bool known = false;
    for (const Operand& source : inst->sources()) {
      if (source.kind == OperandKind::kAddressOf) Merge(sets_[to], std::array{source.variable()});
      if (source.is_direct(File::kAddress)) copies.emplace_back(KeyOf(source), to);
      known |= source.kind == OperandKind::kAddressOf || source.is_direct(File::kAddress);
    }
    if (!known && MayBeAddress(*inst)) sets_[to] = address_taken_;
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [from, to] : copies) {
      const std::vector<VarId> targets = sets_[from];
      changed |= Merge(sets_[to], targets);
    }
  }
}

VarId PointsTo::KeyOf(const Operand& address) const {
  return address.is_variable() && !std::ranges::binary_search(placed_, address.variable()) ? address.variable()
                                                                                           : VarId();
}

std::span<const VarId> PointsTo::TargetsOf(const Operand& indirect) const {
  const auto known = sets_.find(KeyOf(indirect));
  // An address that nothing above explains is of unknown origin too.
  return known == sets_.end() || known->second.empty() ? address_taken_ : known->second;
}

}  // namespace spillway::visa
