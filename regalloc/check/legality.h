// Whether the machine has an instruction that an allocator inserted. The input's own code is not held to this.
#pragma once

#include <string>

#include "regalloc/check/finding.h"
#include "visa/ir/message.h"

namespace spillway::regalloc::check {

// Each returns what is wrong with the instruction, or an empty string.

// The execution size and the channels. This also applies to a repeat of the input's code.
std::string FaultInChannels(const Instruction& inst);
// `inst` is arithmetic that the input does not have.
std::string FaultInArithmetic(const Kernel& input, const Instruction& inst);
std::string FaultInScratchSend(const Kernel& input, const Instruction& send, const ScratchMessage& message);

}  // namespace spillway::regalloc::check
