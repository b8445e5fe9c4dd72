#include "visa/lower/lowering.h"

#include <algorithm>
#include <bit>

#include "visa/lower/predefined.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {

Operand Lowering::Fail(std::string_view where, std::string_view cause) {
  if (!failed()) error = lines.Error(where, cause);
  return Operand::Null();
}

void Lowering::MarkInexact(std::string_view cause) {
  if (kernel.inexact_lowering.empty()) kernel.inexact_lowering = Concat("'", cause, "' on line ", lines.number());
}

void Lowering::NeedWideDescriptors(std::string_view user) {
  if (has_wide_descriptors()) return;
  Fail(user, Concat("'", user, "' needs 64-bit descriptors: an Xe3P platform with -enableEfficient64b"));
}

int Lowering::RowsFor(int bytes) const { return CeilDiv(bytes, grf_bytes()); }

std::string_view Lowering::Word(int index) {
  if (index < Count(statement.operands)) return statement.operands[index];
  Fail(statement.mnemonic, Concat(statement.name, " has too few operands"));
  return {};
}

void Lowering::ExpectOperands(int count) {
  if (Count(statement.operands) != count)
    Fail(statement.mnemonic, Concat(statement.name, " takes ", count, " operands"));
}

Operand Lowering::Lookup(std::string_view name) {
  if (const auto known = names.find(name); known != names.end()) return known->second;
  const std::optional<Operand> predefined = Predefined(name, *this);
  if (!predefined) return Fail(name, name.empty() ? "expected a variable" : Concat("'", name, "' is not declared"));
  return names[name] = *predefined;
}

bool Lowering::Names(std::string_view name, const Operand& operand) const {
  const auto known = names.find(name);
  return known != names.end() && known->second.is_variable() && operand.is_variable() && known->second.id == operand.id;
}

int Lowering::StartOf(const Operand& operand) const {
  return operand.offset + (operand.is_variable() ? std::max(0, kernel.variables[operand.variable()].location) : 0);
}

void Lowering::Align(const Operand& operand, int bytes) {
  if (!operand.is_variable()) return;
  Variable& variable = kernel.variables[operand.variable()];
  if (!variable.placed()) variable.align_words = std::max(variable.align_words, static_cast<uint8_t>(bytes / 2));
}

Operand Lowering::Temporary(File file, Type type, int bytes) {
  const int alignment = std::clamp(static_cast<int>(std::bit_ceil(static_cast<unsigned>(bytes))), 2, grf_bytes());
  const std::string name = Concat("lowered", kernel.variables.size());
  const VarId id = kernel.AddVariable(name, file, type, std::max(bytes, 2), alignment / 2);
  const Operand operand = Operand::Variable(id, file, 0, type);
  // Parts of it may stay unwritten, and must not seem to carry a value round a loop.
  Emit(MakeNoMask(Opcode::kPseudoKill, 1, operand, Operand()));
  return operand;
}

Instruction Lowering::StartUnpredicated(Opcode opcode) const {
  Instruction inst;
  inst.opcode = opcode;
  inst.exec_size = static_cast<uint8_t>(statement.exec_size);
  inst.mask_offset = static_cast<uint8_t>(statement.mask_offset);
  inst.no_mask = statement.no_mask;
  return inst;
}

Instruction Lowering::Start(Opcode opcode) {
  Instruction inst = StartUnpredicated(opcode);
  if (statement.predicate.empty()) return inst;
  Cursor text(statement.predicate);
  inst.predicate_inverted = text.Take('!');
  inst.flag() = Lookup(text.TakeName());
  inst.predicate = text.Take(".any") ? Predicate::kAny : text.Take(".all") ? Predicate::kAll : Predicate::kPerChannel;
  if (!inst.flag().is_direct(File::kFlag) || !text.done()) {
    Fail(statement.predicate, "expected a predicate, such as (P1), (!P1) or (P1.any)");
  } else if (inst.predicate != Predicate::kPerChannel) {
    const unsigned bits = kernel.variables[inst.flag().variable()].flag_bits;
    inst.predicate_group = static_cast<uint8_t>(std::max(2U, std::bit_ceil(bits)));
    MarkInexact();
  }
  return inst;
}

bool Lowering::InOpenBlock() const {
  return !kernel.blocks.empty() && kernel.TerminatorOf(kernel.blocks.next_id().previous()) == nullptr;
}

void Lowering::Emit(Instruction inst) {
  if (kernel.instructions.size() >= kMaxInstructions) Fail({}, Concat("more than ", kMaxInstructions, " instructions"));
  if (inst.flag().is_variable() && !IsBranch(inst.opcode) &&
      inst.mask_offset + inst.exec_size > 8 * kernel.variables[inst.flag().variable()].size_bytes) {
    Fail(statement.mnemonic, "the predicate has fewer bits than the instruction has channels");
  }
  if (failed()) return;
  inst.source_id = source_id;
  inst.line = lines.number();
  if (!InOpenBlock()) kernel.StartBlock({});
  kernel.Append(inst);
}

}  // namespace spillway::visa
