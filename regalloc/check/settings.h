// Whether two sets of finalizer options ask the same of an allocator.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::regalloc::check {

bool SameSettings(const visa::FinalizerOptions& a, const visa::FinalizerOptions& b);

}  // namespace spillway::regalloc::check
