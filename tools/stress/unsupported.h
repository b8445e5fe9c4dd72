// Recognises the input that docs/kernel-format.md lists as read but refused. It is written from that list, and shares
// no code with the allocator's own checks.
#pragma once

#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"

namespace spillway::stress {

// `withheld` are the GRFs that are reserved or pinned.
bool HasUnsupportedForm(const visa::Kernel& kernel, const RegisterSet& withheld);

// Whether the code may leave no register with the bytes of r0, which spill messages need.
bool SpoilsThreadHeader(const visa::Kernel& kernel);

}  // namespace spillway::stress
