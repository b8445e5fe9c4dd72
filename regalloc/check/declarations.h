// What an output says about itself. The input decides all of it, so the output may only agree.
#pragma once

#include "regalloc/check/finding.h"

namespace spillway::regalloc::check {

// The platform, the register mode, the finalizer options, the private memory and the tags of blocks.
Finding CheckMachine(const Kernel& input, const Kernel& output);

// The declares of the input's variables, and the registers that they give to inputs, outputs and the copy of r0.
Finding CheckDeclares(const Kernel& input, const Kernel& output);

// How many GRFs, from r0 on, the options keep from the allocator.
int WithheldGrfs(const Kernel& input);

// What is wrong with a variable that starts at that byte of its file, or an empty string.
std::string FaultInPlace(const Kernel& input, VarId id, int start, int least_alignment = 1);

}  // namespace spillway::regalloc::check
