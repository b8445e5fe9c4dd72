#include "tests/sweep/mutants.h"

#include "tools/emulate/launch.h"
#include "tools/emulate/machine/run.h"
#include "tools/emulate/spills.h"
#include "visa/support/random.h"

namespace spillway::tools::emulate {

namespace {

uint64_t OperandsOf(Thread& thread, const Instruction& inst) {
  const Mask enabled = EnabledLanes(thread, inst);
  const bool is_copy = inst.opcode == Opcode::kMov && (inst.copies_bits || inst.dst.kind == Operand::Kind::kNull);
  uint64_t hash = 0;
  for (int index = 0; index < inst.source_count && enabled != 0; ++index) {
    if (IsDpas(inst.opcode)) {
      const ByteRange range = SourceRange(thread.program, inst, index);
      for (int at = range.begin; at < range.end; at += 4) hash = Mix(hash, thread.Get<uint32_t>(at));
    } else if (IsArithmetic(inst.opcode) && !is_copy) {
      Lanes values;
      ReadLanes(thread, inst.src[index], inst.lanes, enabled, values);
      for (int lane = 0; lane < inst.lanes; ++lane) hash = HasLane(enabled, lane) ? Mix(hash, values[lane]) : hash;
    }
  }
  return hash;
}

// A hash of all that a run uses, and whether it gets to an instruction.
std::pair<uint64_t, bool> UsesOf(const Kernel& kernel, const Input& input, InstructionId at) {
  Thread thread(kernel.program);
  uint64_t hash = 0;
  const RunResult result =
      Run(thread, Launch(kernel, input, 1, thread), {.trips = input.trips, .repeats = 40, .work = 1'000'000},
          [&](const Instruction& inst) { hash = Mix(hash, OperandsOf(thread, inst)); });
  return {Mix(hash, thread.memory.Digest()), result.reached[at] != 0};
}

}  // namespace

bool IsIdle(const Kernel& kernel, Mutant mutant) {
  Kernel original = kernel;
  MarkSpills(original.program, kernel.interface.scratch[0].private_bytes);
  const Kernel mutated = Mutated(original, mutant);
  InputMaker maker(kernel, 77);
  Input input = maker.Fresh();
  int runs = 0;
  for (int attempt = 0; attempt < 400 && runs < 24; ++attempt) {
    Input next = runs == 0 || attempt % 2 == 0 ? maker.Fresh() : maker.Vary(input);
    if (attempt % 3 == 2) next.channels = 1 + attempt % (next.channels - 1);
    const auto [uses, reached] = UsesOf(original, next, mutant.at);
    if (!reached) continue;
    if (UsesOf(mutated, next, mutant.at).first != uses) return false;
    input = next;
    ++runs;
  }
  return runs > 0;
}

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
