// The lines of vISA text that declare variables and inputs.
#pragma once

#include <span>
#include <string_view>

#include "visa/lower/lowering.h"

namespace spillway::visa {

// Each takes the words after the directive's own name.
void ReadDeclaration(std::span<const std::string_view> words, Lowering& in);
void ReadInput(std::span<const std::string_view> words, Lowering& in);

// The value of `key=value` among the words, or an empty string.
std::string_view FieldOf(std::span<const std::string_view> words, std::string_view key);

// What the `align` field of a declaration asks for.
int AlignmentBytes(std::string_view name, int grf_bytes);

}  // namespace spillway::visa
