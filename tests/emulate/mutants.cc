#include "tests/emulate/mutants.h"

#include "tools/emulate/spills.h"
#include "visa/support/random.h"

namespace spillway::tools::emulate {

std::vector<Mutant> MutantsOf(Kernel kernel, int count, uint64_t seed) {
  Program& program = kernel.program;
  MarkSpills(program, kernel.interface.scratch[0].private_bytes);
  std::vector<InstructionId> spills;
  for (const InstructionId id : program.instructions.ids()) {
    const MessageId message = program.instructions[id].message;
    if (message.valid() && program.messages[message].is_spill) spills.push_back(id);
  }
  Random random(Mix(seed, spills.size()));
  std::vector<Mutant> mutants;
  while (Count(mutants) < count && !spills.empty()) {
    std::swap(spills[random.Below(Count(spills))], spills.back());
    mutants.push_back({spills.back(), mutants.size() % 2 == 0 ? Mutant::Kind::kDrop : Mutant::Kind::kNextSlot});
    spills.pop_back();
  }
  return mutants;
}

Kernel Mutated(Kernel kernel, Mutant mutant) {
  Instruction& inst = kernel.program.instructions[mutant.at];
  if (mutant.kind == Mutant::Kind::kDrop) {
    inst = {.address = inst.address};
  } else {
    kernel.program.messages[inst.message].offset += kernel.program.grf_bytes();
  }
  return kernel;
}

}  // namespace spillway::tools::emulate
