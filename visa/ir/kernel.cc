#include "visa/ir/kernel.h"

#include <algorithm>
#include <array>

#include "visa/ir/abi.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr std::array<std::string_view, 8> kBuiltinNames = {"",     "R0_Copy0", "samplerHeader", "hw_tid",
                                                           "%arg", "%retval",  "%fp",           "%sp"};

Variable DescribeBuiltin(Builtin builtin, const Kernel& kernel) {
  const int row = kernel.grf_bytes();
  const Abi abi(kernel);
  Variable variable;
  variable.builtin = builtin;
  variable.size_bytes = row;
  variable.align_words = static_cast<uint8_t>(row / 2);
  if (builtin == Builtin::kThreadId) {
    variable.size_bytes = 4;
    variable.align_words = 2;
  } else if (builtin == Builtin::kArg || builtin == Builtin::kRetval) {
    variable.size_bytes = row * (builtin == Builtin::kArg ? abi.argument_rows : abi.result_rows);
    variable.location = row * abi.first_argument;
  } else if (builtin == Builtin::kFp || builtin == Builtin::kSp) {
    variable.type = Type::kUQ;
    variable.size_bytes = 8;
    variable.align_words = 4;
    variable.location =
        row * abi.frame_register + abi.front_end_byte() + (builtin == Builtin::kFp ? 0 : variable.size_bytes);
  }
  return variable;
}

bool EndsAnyBlock(const Kernel& kernel, Opcode opcode) {
  return std::any_of(kernel.blocks.begin(), kernel.blocks.end(), [&](const Block& block) {
    return !block.instructions.empty() && kernel.instructions[block.instructions.last.previous()].opcode == opcode;
  });
}

}  // namespace

TextId TextPool::Add(std::string_view text) {
  buffer_.append(text);
  ends_.push_back(static_cast<uint32_t>(buffer_.size()));
  return TextId(Count(ends_) - 1);
}

std::string_view TextPool::operator[](TextId id) const {
  if (!id.valid()) return {};
  const uint32_t begin = id.index() == 0 ? 0 : ends_[id.index() - 1];
  return std::string_view(buffer_).substr(begin, ends_[id.index()] - begin);
}

std::string Kernel::NameOf(BlockId id) const {
  const Block& block = blocks[id];
  return block.label.valid() ? std::string(text[block.label]) : Concat("BB", block.number);
}

const Instruction* Kernel::TerminatorOf(BlockId id) const {
  const IdRange<InstId> range = blocks[id].instructions;
  if (range.empty()) return nullptr;
  const Instruction& last = instructions[range.last.previous()];
  return last.ends_block() ? &last : nullptr;
}

VarId Kernel::AddVariable(std::string_view variable_name, File file, Type type, int size_bytes, int align_words) {
  Variable variable;
  variable.name = text.Add(variable_name);
  variable.file = file;
  variable.type = type;
  variable.size_bytes = size_bytes;
  variable.align_words = static_cast<uint8_t>(align_words);
  if (file == File::kFlag) variable.flag_bits = static_cast<uint8_t>(8 * size_bytes);
  return variables.Add(variable);
}

std::optional<VarId> Kernel::FindVariable(std::string_view variable_name) const {
  for (const VarId id : variables.ids()) {
    if (NameOf(id) == variable_name) return id;
  }
  return std::nullopt;
}

std::optional<VarId> Kernel::FindBuiltin(Builtin builtin) const {
  for (const VarId id : variables.ids()) {
    if (variables[id].builtin == builtin) return id;
  }
  return std::nullopt;
}

VarId Kernel::RequireBuiltin(Builtin builtin) {
  if (const std::optional<VarId> known = FindBuiltin(builtin)) return *known;
  Variable variable = DescribeBuiltin(builtin, *this);
  variable.name = text.Add(visa::NameOf(builtin));
  return variables.Add(variable);
}

VarId Kernel::RootOf(VarId id) const {
  while (variables[id].alias.valid()) id = variables[id].alias;
  return id;
}

void Kernel::SetPrecisions(std::string_view words, Instruction& dpas) {
  dpas.precisions = ParsePrecisions(words).value_or(Precisions());
  dpas.note = dpas.precisions.known() ? TextId() : text.Add(words);
}

std::string Kernel::PrecisionsOf(const Instruction& dpas) const {
  return dpas.precisions.known() ? visa::NameOf(dpas.precisions) : std::string(text[dpas.note]);
}

BlockId Kernel::StartBlock(std::string_view label) {
  Block block;
  if (!label.empty()) block.label = text.Add(label);
  block.number = blocks.size();
  block.instructions = {instructions.next_id(), instructions.next_id()};
  return blocks.Add(block);
}

InstId Kernel::Append(const Instruction& inst) {
  const InstId id = instructions.Add(inst);
  blocks.back().instructions.last = id.next();
  return id;
}

Kernel Kernel::WithoutInstructions() const {
  return {name,      path,       target,    grf_count,        simd_size, options_text,
          options,   attributes, allocated, inexact_lowering, from_visa, private_bytes,
          variables, blocks,     {},        source_lines,     text,      order};
}

bool Kernel::IsFunction() const { return EndsAnyBlock(*this, Opcode::kStackReturn); }
bool Kernel::HasStackCalls() const { return EndsAnyBlock(*this, Opcode::kStackCall); }

bool Kernel::HasAddressVectors() const {
  return std::ranges::any_of(instructions, [](const Instruction& inst) {
    return std::ranges::any_of(inst.operands,
                               [](const Operand& each) { return each.region.vertical == Region::kPerAddress; });
  });
}

std::string_view NameOf(Builtin builtin) { return kBuiltinNames[static_cast<int>(builtin)]; }

std::optional<Builtin> ParseBuiltin(std::string_view name) {
  for (int i = 1; i < Count(kBuiltinNames); ++i) {
    if (kBuiltinNames[i] == name) return static_cast<Builtin>(i);
  }
  return std::nullopt;
}

}  // namespace spillway::visa
