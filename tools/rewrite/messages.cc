#include "tools/rewrite/messages.h"

namespace spillway::rewrite {

void FinishMessage(Describer& in, visa::SharedFunction unit, host::Memory memory, int temporary_grfs) {
  in.SetTiming({.opcode = visa::Opcode::kSend, .function = static_cast<uint8_t>(unit)});
  Statement& statement = in.statement();
  statement.instruction.memory = memory;
  statement.temporary_bytes = temporary_grfs * in.program().grf_bytes();
  statement.is_message = true;
}

}  // namespace spillway::rewrite
