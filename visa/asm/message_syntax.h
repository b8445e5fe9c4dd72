// How Intel's assembler spells the payloads and descriptors of a message.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

struct MessageSpelling {
  std::string mnemonic;
  std::vector<std::string> operands;
  bool exbso = false;  // the extended descriptor is a surface's offset and nothing else
};

absl::StatusOr<MessageSpelling> SpellMessage(const Kernel& kernel, const Instruction& send);

}  // namespace spillway::visa
