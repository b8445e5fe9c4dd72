#include "visa/lower/states.h"

#include "visa/lower/operands.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr uint32_t kSharedLocalMemory = 0xFE;
constexpr uint32_t kStateless = 0xFF;

std::string_view WithoutStateIndex(std::string_view word) {
  if (word.starts_with('(') && Contains(word, ",")) return Trim(word.substr(1, word.rfind(',') - 1));
  return word.ends_with(']') ? word.substr(0, word.rfind('[')) : word;
}

}  // namespace

Operand ReadState(std::string_view word, Lowering& in) {
  if (word == "%slm" || word == "T0") return Operand::Immediate(kSharedLocalMemory, Type::kUD);
  if (word == "%scratch" || word == "TSS" || word == "T5") return Operand::Immediate(kStateless, Type::kUD);
  const Operand state = ReadRaw(WithoutStateIndex(word), in);
  if (!state.is_variable()) return state;
  const auto constant = in.constant_states.find({state.variable(), state.offset});
  return constant == in.constant_states.end() ? state : Operand::Immediate(constant->second, Type::kUD);
}

void NoteStateMove(const Instruction& move, Lowering& in) {
  const Operand& state = move.dst();
  // A general variable may change in other ways, and the bindless surface is an offset, not an index.
  if (!state.is_variable() || (!state.indirect && !in.states.contains(state.variable()))) return;
  if (move.src(0).is_immediate() && move.exec_size == 1 && !move.predicated() && !state.indirect) {
    in.constant_states[{state.variable(), state.offset}] = static_cast<uint32_t>(move.src(0).bits());
  } else {
    in.constant_states.clear();
  }
}

void DropFoldedStateMoves(Lowering& in) {
  absl::flat_hash_set<VarId> unread = in.states;
  const auto sets_unread = [&](const Instruction& inst) {
    return inst.opcode == Opcode::kMov && inst.dst().is_variable() && inst.src(0).is_immediate() &&
           unread.contains(inst.dst().variable());
  };
  const Kernel& kernel = in.kernel;
  if (std::none_of(kernel.instructions.begin(), kernel.instructions.end(), sets_unread)) return;
  absl::erase_if(unread, [&](VarId id) { return kernel.variables[id].output; });
  for (const Instruction& inst : kernel.instructions) {
    for (const Operand& source : inst.sources()) {
      if (source.is_variable() || source.kind == OperandKind::kAddressOf) unread.erase(source.variable());
    }
  }
  in.kernel = RewriteInstructions(kernel, 0, [&](BlockId, InstId id, Kernel& out) {
    if (!sets_unread(kernel.instructions[id])) out.instructions.Add(kernel.instructions[id]);
  });
}

}  // namespace spillway::visa
