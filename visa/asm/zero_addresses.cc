#include "visa/asm/lowering_steps.h"

#include <vector>

#include "visa/analysis/branches.h"
#include "visa/ir/edits.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kAddressesAtOnce = 16;

// A bit for each word of a0.
uint64_t AddressInputsOf(const Kernel& kernel) {
  uint64_t words = 0;
  for (const Variable& variable : kernel.variables) {
    if (variable.file != File::kAddress || !variable.input || !variable.placed()) continue;
    words |=
        BitRange(variable.location / kAddressBytes, CeilDiv(variable.location + variable.size_bytes, kAddressBytes));
  }
  return words;
}

void ZeroAtStart(const Kernel& kernel, BlockId block, uint64_t spared_words, Edits& edits) {
  const IdRange<InstId> body = kernel.blocks[block].instructions;
  const Instruction& first = kernel.instructions[body.first];
  const InstId before = !body.empty() && IsJoin(first.opcode) ? body.first.next() : body.first;
  const int words = kernel.target->FileBytes(File::kAddress, kernel.grf_count) / kAddressBytes;
  const int step = spared_words == 0 && words % kAddressesAtOnce == 0 ? kAddressesAtOnce : 1;
  for (int word = 0; word < words; word += step) {
    if (step == 1 && (spared_words & BitRange(word, word + 1)) != 0) continue;
    const Operand addresses = Operand::Register(File::kAddress, word * kAddressBytes, Type::kUW);
    const Instruction zero = MakeNoMask(Opcode::kMov, step, addresses, Operand::Immediate(0, Type::kUW));
    edits.Insert(block, before, Serving(first, Role::kSetup, zero));
  }
}

}  // namespace

void ZeroAddresses(Kernel& kernel) {
  if (!kernel.HasAddressVectors()) return;
  // Where a branch meets the return from a call, a0 may hold a value that only the branch brings.
  std::vector<bool> is_target(kernel.blocks.size() + 1);
  for (const BlockId block : kernel.blocks.ids()) {
    if (const BlockId target = BranchOf(kernel, block).target; target.valid()) is_target[target.index()] = true;
  }
  Edits edits;
  ZeroAtStart(kernel, BlockId(0), AddressInputsOf(kernel), edits);
  for (const BlockId block : kernel.blocks.ids()) {
    const Instruction* last = kernel.TerminatorOf(block);
    if (last != nullptr && last->opcode == Opcode::kStackCall && !is_target[block.next().index()])
      ZeroAtStart(kernel, block.next(), 0, edits);
  }
  edits.Apply(kernel);
}

}  // namespace spillway::visa
