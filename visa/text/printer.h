// Prints kernels as IGC's G4 dump text, which ReadKernel reads back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "visa/ir/kernel.h"

namespace spillway::visa {

std::string PrintKernel(const Kernel& kernel);

// One line, without the comment and with single blanks: the form that messages quote.
std::string PrintInstruction(const Kernel& kernel, const Instruction& inst);

// `r5.3`, `f1.0` or `a0.2`. The number after the dot counts elements of `type`.
std::string PrintRegister(File file, int byte_offset, Type type, int grf_bytes);

// `mov`, `math.inv`, `sends.ugm` or `dpas.8x8`.
std::string MnemonicOf(const Instruction& inst);

std::string_view NameOf(Role role);
std::optional<Role> ParseRole(std::string_view name);
std::optional<BlockTag> ParseBlockTag(std::string_view name);

}  // namespace spillway::visa
