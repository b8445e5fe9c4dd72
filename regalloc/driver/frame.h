// The stack frame: a kernel's first SP and FP, and a function's prologue and epilogue.
//
// From FP up, a frame holds the descriptor (functions only), the spills, and the callee-save registers that the
// function uses. There is no caller-save area: a value that crosses a call is either in a callee-save register, or
// was evicted like any other.
#pragma once

#include "regalloc/driver/prepare.h"
#include "visa/ir/kernel.h"

namespace spillway::regalloc {

struct FrameNeeds {
  RegisterSet used_grfs;
  Bytes spill_end;  // from FP
  bool skip_leaf_descriptor = false;
};

// Adds the code, with spill and fill intrinsics, and returns the size of the frame.
absl::StatusOr<Bytes> AddFrame(const Layout& layout, const FrameNeeds& needs, visa::Kernel& kernel);

}  // namespace spillway::regalloc
