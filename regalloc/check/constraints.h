// The rules of the hardware and the ABI that can be checked one instruction at a time.
#pragma once

#include "regalloc/check/script.h"

namespace spillway::regalloc::check {

// Reports the first definite breach or, if there is none, the first thing that may be one.
Finding CheckConstraints(const Subject& subject);

}  // namespace spillway::regalloc::check
