#include "regalloc/check/likeness.h"

#include <algorithm>
#include <tuple>

#include "regalloc/check/rows.h"
#include "visa/support/random.h"

namespace spillway::regalloc::check {
namespace {

// These two name every field, so that a new one does not compile until it is compared or left out on purpose.

// Left out: the masks, the operands and the note, which have rules of their own, and what only describes the code.
auto OperationOf(const Instruction& inst) {
  const auto& [opcode, role, exec_size, mask_offset, predicate, predicate_group, condition, function, repeat_count,
               precisions, hints, dst_rows, src0_rows, src1_rows, no_mask, predicate_inverted, saturate, end_of_thread,
               writes_accumulator, no_compact, atomic, frame_relative, operands, source_id, line, origin, note,
               scratch_offset, message_offset] = inst;
  return std::tuple(opcode, predicate, predicate_group, condition, function, repeat_count, precisions.src1,
                    precisions.src2, hints, dst_rows, src0_rows, src1_rows, bool{predicate_inverted}, bool{saturate},
                    bool{end_of_thread}, bool{writes_accumulator}, bool{no_compact}, bool{atomic}, bool{frame_relative},
                    scratch_offset, message_offset);
}

// Left out: what the operand names, its type and its region, which have rules of their own, and its spelling.
auto ModifiersOf(const Operand& operand) {
  const auto& [kind, file, type, style, negate, absolute, indirect, located, macro_acc, region, displacement, id,
               offset] = operand;
  return std::tuple(bool{negate}, bool{absolute}, bool{indirect}, int{macro_acc}, displacement);
}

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
  return IsCallOrReturn(opcode) && (port == Port::kDst || (port == Port::kSrc0 && IsReturn(opcode)));
}

// The address of an LSC message, as in `flat[A+0x40]`. A dump has its immediate offset nowhere else.
std::string_view AddressInNote(std::string_view note) {
  const size_t start = note.rfind("[A");
  if (start == std::string_view::npos) return {};
  note.remove_prefix(start + 2);
  return note.substr(0, note.find(']'));
}

}  // namespace

bool IsPure(const Instruction& inst) {
  if (!IsArithmetic(inst.opcode) || inst.touches_accumulator() || inst.hints != 0) return false;
  return std::ranges::none_of(inst.operands, [](const Operand& operand) {
    return operand.is_storage() && (operand.indirect || !IsAllocated(operand));
  });
}

bool IsParallelCopy(const Instruction& inst) {
  return inst.is_copy() && SameElements(inst.src(0).region, inst.dst().region, inst.exec_size);
}

uint64_t ShapeOf(const Instruction& inst) {
  uint64_t hash = 0;
  const auto include = [&hash](auto... parts) { ((hash = Mix(hash, static_cast<uint64_t>(parts))), ...); };
  std::apply(include, OperationOf(inst));
  if (!IsArithmetic(inst.opcode)) return hash;
  include(inst.exec_size);
  for (const Port port : kPorts) {
    const Operand& operand = inst[port];
    if (port == Port::kFlag || !operand.present()) continue;
    std::apply(include, ModifiersOf(operand));
    include(operand.is_immediate() ? operand.bits() : 0, operand.type);
    if (operand.is_storage()) include(operand.region.ElementOf(inst.exec_size - 1));
  }
  return hash;
}

bool Likeness::SameOperand(const Instruction& original, const Instruction& inst, Port port) const {
  const Operand& before = original[port];
  const Operand& after = inst[port];
  // The constraints hold these to the flag registers and to the ABI.
  if (port == Port::kFlag || IsLinkage(inst.opcode, port)) return true;
  if (ModifiersOf(before) != ModifiersOf(after)) return false;
  const bool call_target = inst.opcode == Opcode::kStackCall && before.is_storage();
  if (call_target ? SizeOf(before.type) != SizeOf(after.type) : before.type != after.type) return false;
  // A message takes its extent from its lengths, and a branch reads one element.
  const bool has_region = !IsSend(inst.opcode) && !IsBranch(inst.opcode);
  if (before.is_storage() && has_region && !SameElements(before.region, after.region, inst.exec_size)) return false;
  if (IsAllocated(before)) return IsAllocated(after);
  if (before.kind != after.kind) return false;
  switch (before.kind) {
    case OperandKind::kSymbol:
      return input_.text[before.symbol()] == output_.text[after.symbol()];
    case OperandKind::kAddressOf:
      return after.located;
    case OperandKind::kLabel:
      return !same_blocks_ || before.label() == after.label();
    default:
      return before.file == after.file && before.bits() == after.bits();
  }
}

bool Likeness::SameNote(const Instruction& original, const Instruction& inst) const {
  if (IsDpas(inst.opcode)) return input_.text[original.note] == output_.text[inst.note];
  return !IsSend(inst.opcode) || AddressInNote(input_.text[original.note]) == AddressInNote(output_.text[inst.note]);
}

bool Likeness::Is(const Instruction& original, const Instruction& inst) const {
  if (OperationOf(original) != OperationOf(inst)) return false;
  if (original.mask_offset != inst.mask_offset || original.no_mask != inst.no_mask) return false;
  // A call or return gets one channel for each dword of the return address.
  const bool resized = IsCallOrReturn(inst.opcode) && inst.exec_size == 2;
  if (original.exec_size != inst.exec_size && !resized) return false;
  return SameNote(original, inst) &&
         std::ranges::all_of(kPorts, [&](Port port) { return SameOperand(original, inst, port); });
}

bool Likeness::Repeats(const Instruction& original, const Instruction& inst) const {
  if (!IsPure(original) || original.predicated() || IsDpas(original.opcode)) return false;
  Instruction expected = original;
  if (inst.no_mask) {
    expected.no_mask = true;
    if (!original.writes_flag()) expected.mask_offset = inst.mask_offset;
  }
  // The guard of the fused-EU workaround is checked when the instruction runs.
  if (inst.predicate == Predicate::kAny && !PredicatePicksSource(original.opcode) && !original.writes_flag()) {
    expected.predicate = inst.predicate;
    expected.predicate_group = inst.predicate_group;
  }
  return Is(expected, inst);
}

}  // namespace spillway::regalloc::check
