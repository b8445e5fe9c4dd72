// Recognises the input that docs/kernel-format.md lists as read but refused. It is written from that list, and shares
// no code with the allocator's own checks.
#pragma once

#include <cstdint>

#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"

namespace spillway::stress {

enum class Form : uint8_t {
  kSendg,
  kCallTarget,
  kWideProduct,
  kReturnOperand,
  kAbsoluteAddress,
  kPastR0Copy,
  kWritesR0,
  kLostOutput,
  kAreaByRegister,
  kAreaByAddress,
  kLongResponse,
  kInAbiGrfs,
  kWithheldMiddle,
  kSpoiltHeader,  // the code may leave no register with the bytes of r0, which spill messages need
  kSpoiltSurface,
};

// `withheld` are the GRFs that are reserved or pinned.
bool HasForm(const visa::Kernel& kernel, const RegisterSet& withheld, Form form);

}  // namespace spillway::stress
