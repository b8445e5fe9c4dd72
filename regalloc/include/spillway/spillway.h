// All that a JIT needs to build kernels, as docs/kernel-builder.md shows. One with an IR of its own wants host.h.
//
// Failures are values: kInvalidArgument for a wrong kernel or option, kResourceExhausted if the machine is too small,
// kAborted for giving up, kDataLoss for an allocation that fails a check, and kUnknown for one that the checker can
// neither prove nor convict. Nothing throws, prints or aborts.
#pragma once

#include "spillway/allocator.h"
#include "spillway/builder.h"
#include "spillway/kernel.h"
#include "spillway/result.h"
#include "spillway/spill_manager.h"
