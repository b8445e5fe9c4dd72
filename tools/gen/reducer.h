// Shrinks a kernel while it still shows a failure, by delta debugging (Zeller and Hildebrandt, 2002): try to remove
// large runs of instructions, block boundaries and declares, then ever smaller ones.
#pragma once

#include <functional>

#include "visa/ir/kernel.h"

namespace spillway::gen {

// `still_fails` only sees valid kernels. The result is the last one that it accepted, or `kernel` itself.
visa::Kernel Reduce(const visa::Kernel& kernel, const std::function<bool(const visa::Kernel&)>& still_fails);

}  // namespace spillway::gen
