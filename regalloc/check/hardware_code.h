// The rules for what the hardware needs beyond a kernel's meaning: waits for fences, addresses for disabled channels,
// and the target's workarounds. An allocator's output is held to them only once it has been lowered.
#pragma once

#include "regalloc/check/finding.h"

namespace spillway::regalloc::check {

// The output counts as lowered if the options say so, or if it has code with Role::kHardware. Unless there is a
// finding, such code changes nothing that anything reads, so the other checks and the proof pass over it.
Finding CheckHardwareCode(const Kernel& input, const Kernel& output, const CheckOptions& options);

}  // namespace spillway::regalloc::check
