#include "regalloc/check/pairing.h"

#include <algorithm>
#include <tuple>

#include "regalloc/check/rows.h"

namespace spillway::regalloc::check {
namespace {

// How far a guess looks, so that a hostile file cannot make it quadratic.
constexpr int kGuessWindow = 256;

bool SameElements(Region a, Region b, int channels) {
  if (a == b) return true;
  if (a.vertical == Region::kPerAddress || b.vertical == Region::kPerAddress) return false;
  for (int channel = 1; channel < channels; ++channel) {
    if (a.ElementOf(channel) != b.ElementOf(channel)) return false;
  }
  return true;
}

// Calls and returns gain an operand for the return address.
bool IsLinkage(Opcode opcode, Port port) {
  if (!IsCallOrReturn(opcode)) return false;
  return port == Port::kDst || (port == Port::kSrc0 && (opcode == Opcode::kReturn || opcode == Opcode::kStackReturn));
}

auto OperationOf(const Instruction& inst) {
  return std::tuple(inst.opcode, inst.condition, inst.function, inst.repeat_count, inst.dst_rows, inst.src0_rows,
                    inst.src1_rows, bool{inst.saturate}, bool{inst.end_of_thread}, bool{inst.writes_accumulator},
                    inst.predicate, inst.predicate_group, bool{inst.predicate_inverted}, inst.message_offset);
}

auto ModifiersOf(const Operand& operand) {
  return std::tuple(bool{operand.negate}, bool{operand.absolute}, bool{operand.indirect}, int{operand.macro_acc},
                    operand.displacement);
}

}  // namespace

bool IsPure(const Instruction& inst) {
  if (!IsArithmetic(inst.opcode) || inst.touches_accumulator()) return false;
  return std::ranges::none_of(inst.operands, [](const Operand& operand) {
    return operand.is_storage() && (operand.indirect || !IsAllocated(operand));
  });
}

bool IsMarker(const Instruction& inst) { return inst.opcode >= Opcode::kPseudoKill && inst.opcode < Opcode::kSpill; }

bool IsParallelCopy(const Instruction& inst) {
  return inst.is_copy() && SameElements(inst.src(0).region, inst.dst().region, inst.exec_size);
}

Pairing::Pairing(const Kernel& input, const Kernel& output)
    : input_(input), output_(output), partners_(output.instructions.size()) {}

int Pairing::DeclaredPlaceOf(VarId variable) const {
  const auto known = declared_places_.find(input_.NameOf(variable));
  return known == declared_places_.end() ? Variable::kUnplaced : known->second;
}

Finding Pairing::Build() {
  if (input_.blocks.size() != output_.blocks.size()) {
    return CheckResult{Verdict::kNotProved, Concat(output_.path, ": the output has ", output_.blocks.size(),
                                                   " blocks, and the input has ", input_.blocks.size())};
  }
  declared_places_.reserve(output_.variables.size());
  for (const VarId id : output_.variables.ids()) {
    if (output_.variables[id].placed()) declared_places_.emplace(output_.NameOf(id), output_.variables[id].location);
  }
  guessed_ = !OriginsAreIndices();
  if (!guessed_) return FollowOrigins();

  absl::flat_hash_map<int, IdRange<InstId>> by_source_id;
  for (const InstId id : input_.instructions.ids()) {
    by_source_id.try_emplace(input_.instructions[id].source_id, IdRange<InstId>{id, id}).first->second.last = id.next();
  }
  for (const BlockId block : output_.blocks.ids()) Guess(block, by_source_id);
  return std::nullopt;
}

bool Pairing::OriginsAreIndices() const {
  for (const BlockId block : output_.blocks.ids()) {
    IdRange<InstId> ahead = input_.blocks[block].instructions;
    for (const InstId id : output_.blocks[block].instructions) {
      const Instruction& inst = output_.instructions[id];
      if (inst.inserted() || IsMarker(inst)) continue;
      if (!ahead.contains(inst.origin) || input_.instructions[inst.origin].source_id != inst.source_id) return false;
      ahead.first = inst.origin.next();
    }
  }
  return true;
}

Finding Pairing::FollowOrigins() {
  for (const InstId id : output_.instructions.ids()) {
    const Instruction& inst = output_.instructions[id];
    if (IsMarker(inst) || !input_.instructions.ids().contains(inst.origin)) continue;
    const Instruction& original = input_.instructions[inst.origin];
    if (inst.role == Role::kRemat && Repeats(original, inst)) partners_[id].repeated = inst.origin;
    if (inst.inserted()) continue;
    if (!Is(original, inst)) return NotProved(output_, inst, "differs from the input's ", Quote(input_, original));
    partners_[id].same = inst.origin;
  }
  return std::nullopt;
}

void Pairing::Guess(BlockId block, const absl::flat_hash_map<int, IdRange<InstId>>& by_source_id) {
  IdRange<InstId> ahead = input_.blocks[block].instructions;
  const auto find_ahead = [&](const Instruction& inst) {
    for (const InstId id : ahead) {
      const Instruction& original = input_.instructions[id];
      if (original.source_id == inst.source_id && Is(original, inst) && Resembles(original, inst)) return id;
      if (!(IsPure(original) || IsMarker(original)) || id.index() - ahead.first.index() > kGuessWindow) break;
    }
    return InstId();
  };
  const auto find_repeated = [&](const Instruction& inst) {
    const auto known = by_source_id.find(inst.source_id);
    if (known == by_source_id.end() || known->second.size() > kGuessWindow) return InstId();
    for (const InstId id : known->second) {
      if (Repeats(input_.instructions[id], inst) && !inst.is_copy()) return id;
    }
    return InstId();
  };
  for (const InstId id : output_.blocks[block].instructions) {
    const Instruction& inst = output_.instructions[id];
    if (IsMarker(inst) || (inst.inserted() && inst.role != Role::kRemat)) continue;
    Partner& partner = partners_[id];
    if (!inst.inserted()) partner.same = find_ahead(inst);
    if (partner.same.valid()) {
      ahead.first = partner.same.next();
    } else {
      partner.repeated = find_repeated(inst);
    }
  }
}

// An inserted mov looks like any other, so a mov is also held to the registers of the declares.
bool Pairing::Resembles(const Instruction& original, const Instruction& inst) const {
  if (inst.opcode != Opcode::kMov || !original.dst().is_variable() || original.dst().indirect) return true;
  const int declared = DeclaredPlaceOf(original.dst().variable());
  return declared == Variable::kUnplaced || declared + original.dst().offset == inst.dst().offset;
}

bool Pairing::SameOperands(const Instruction& original, const Instruction& inst) const {
  const auto same = [&](Port port) {
    const Operand& before = original[port];
    const Operand& after = inst[port];
    if (port == Port::kFlag || IsLinkage(inst.opcode, port)) return true;
    if (ModifiersOf(before) != ModifiersOf(after)) return false;
    if (IsAllocated(before)) {
      if (!IsAllocated(after)) return false;
      if (IsSend(inst.opcode) || IsBranch(inst.opcode)) return true;
      return before.type == after.type && SameElements(before.region, after.region, inst.exec_size);
    }
    if (before.kind != after.kind) return false;
    if (before.kind == OperandKind::kSymbol) return input_.text[before.symbol()] == output_.text[after.symbol()];
    if (before.kind == OperandKind::kAddressOf) return after.located;
    if (before.kind == OperandKind::kNull) return IsSend(inst.opcode) || before.type == after.type;
    return before.file == after.file && before.type == after.type && before.bits() == after.bits() &&
           SameElements(before.region, after.region, inst.exec_size);
  };
  return std::ranges::all_of(kPorts, same);
}

bool Pairing::Is(const Instruction& original, const Instruction& inst) const {
  if (OperationOf(original) != OperationOf(inst) || original.mask_offset != inst.mask_offset) return false;
  const bool same_size = original.exec_size == inst.exec_size || IsCallOrReturn(inst.opcode);
  return same_size && original.no_mask == inst.no_mask && SameOperands(original, inst);
}

bool Pairing::Repeats(const Instruction& original, const Instruction& inst) const {
  if (!IsPure(original) || original.predicated() || IsDpas(original.opcode)) return false;
  Instruction expected = original;
  if (inst.no_mask) {
    expected.no_mask = true;
    if (!original.writes_flag()) expected.mask_offset = inst.mask_offset;
  }
  // The guard of the fused-EU workaround is checked when the instruction runs.
  if (inst.predicate == Predicate::kAny && original.opcode != Opcode::kSel && !original.writes_flag()) {
    expected.predicate = inst.predicate;
    expected.predicate_group = inst.predicate_group;
  }
  return Is(expected, inst);
}

}  // namespace spillway::regalloc::check
