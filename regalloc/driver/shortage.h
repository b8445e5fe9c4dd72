// Where an allocation has run out of registers, carried by its error for code that must not depend on the words.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "visa/ir/instruction.h"

namespace spillway::regalloc {

struct Shortage {
  visa::File file = visa::File::kGrf;
  visa::InstId instruction;  // of the input; invalid if it is a variable that has no room
};

absl::Status WithShortage(absl::Status error, const Shortage& shortage);
std::optional<Shortage> ShortageOf(const absl::Status& error);

}  // namespace spillway::regalloc
