// An operand in the syntax of Intel's assembler.
#pragma once

#include <optional>
#include <string_view>

#include "visa/ir/kernel.h"

namespace spillway::visa {

struct ListedOperand {
  Operand operand;
  std::string_view after_colon;  // a type, a dpas precision or the length of a payload
  int subregister = 0;
};

// Reads such as `-(abs)r12.3<1;1,0>:f`, `r[a0.2,32]<1>:d`, `r9:4` or `f0.1`. Whatever names no GRF, flag, address or
// accumulator is null or an immediate. Nothing if a number is out of range.
std::optional<ListedOperand> ParseListedOperand(std::string_view word, bool is_destination, const Kernel& kernel);

}  // namespace spillway::visa
