// The variables that vISA text names without declaring them, such as %r0 and %thread_x.
#pragma once

#include <optional>
#include <string_view>

#include "visa/lower/lowering.h"

namespace spillway::visa {

// Nothing if no such variable exists. May add one to the kernel, so it is called once for a name.
std::optional<Operand> Predefined(std::string_view name, Lowering& in);

// Some of them have no register of their own, and are fields of r0. If the operand is one, emits its definition.
void DefineBeforeRead(const Operand& operand, Lowering& in);

}  // namespace spillway::visa
