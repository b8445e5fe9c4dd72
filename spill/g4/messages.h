// The instructions of each scratch message form.
#pragma once

#include <vector>

#include "visa/ir/kernel.h"
#include "visa/ir/message.h"

namespace spillway::g4 {

visa::Operand GrfAt(int byte_offset, visa::Type type = visa::Type::kUD);
visa::Operand ExtendedDescriptorRegister();

// A NoMask spill or fill of so many GRFs from `data` on, at that byte of scratch.
visa::Instruction MakeIntrinsic(visa::Opcode opcode, const visa::Operand& data, int rows, int offset);

// A NoMask send that moves `data`, with the header or the address in GRF `address`.
visa::Instruction MakeScratchSend(const visa::ScratchMessage& message, int address, const visa::Operand& data,
                                  int grf_bytes);

// Code that leaves `base + 4 * i` in dword i of the rows from byte `rows_at`, for `channels` channels. It uses the
// row after them too.
std::vector<visa::Instruction> MakeLaneAddresses(int rows_at, int channels, int base);

}  // namespace spillway::g4
