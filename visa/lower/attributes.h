// The attributes of a kernel and of its variables. One that changes what is legal is obeyed or refused.
#pragma once

#include <span>
#include <string_view>

#include "visa/lower/lowering.h"

namespace spillway::visa {

// Takes the words after `.kernel_attr`.
void ReadKernelAttributes(std::span<const std::string_view> words, Lowering& in);

// Takes the words of a `.decl`, and applies any `attrs={...}` among them to the variable that it declares.
void ReadVariableAttributes(std::span<const std::string_view> words, const Operand& declared, Lowering& in);

}  // namespace spillway::visa
