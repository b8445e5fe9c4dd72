// The forward dataflow over the thread's edges, which runs every step until the facts settle.
//
// Facts only ever shrink, so a read that fails on the way would fail at the end too, and the first failure is
// reported at once. A subroutine is analysed once for all its callers, but only on the values that it uses.
#pragma once

#include "regalloc/check/script.h"

namespace spillway::regalloc::check {

Finding Prove(const Subject& subject, const Script& script);

}  // namespace spillway::regalloc::check
