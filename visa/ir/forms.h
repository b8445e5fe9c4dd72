// The forms of shfl, lfsr and dnscl: what follows the dot of the mnemonic. Instruction::function holds their number.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "visa/ir/opcodes.h"

namespace spillway::visa {

// 0 for any other opcode.
int FormCountOf(Opcode opcode);
// Such as `b16v2` or `hftoe2m1.mode0.rne`.
std::string NameOfForm(Opcode opcode, int form);
std::optional<uint8_t> ParseForm(Opcode opcode, std::string_view text);

}  // namespace spillway::visa
