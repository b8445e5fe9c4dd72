#include "visa/sim/execute.h"

namespace spillway::visa::sim {

void RunStraightLine(Machine& machine, const Instruction& inst) {
  if (inst.role == Role::kHardware) return;  // the checker holds it to forms that change nothing
  if (IsDpas(inst.opcode)) return RunDpas(machine, inst);
  if (IsArithmetic(inst.opcode)) return RunArithmetic(machine, inst);
  if (IsScratchIntrinsic(inst.opcode)) return RunScratchIntrinsic(machine, inst);
  if (IsSync(inst.opcode)) return RunSync(machine, inst);
  if (IsSend(inst.opcode)) inst.inserted() ? RunScratchMessage(machine, inst) : RunMessage(machine, inst);
}

}  // namespace spillway::visa::sim
