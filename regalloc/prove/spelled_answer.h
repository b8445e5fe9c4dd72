// An answer to a problem with shorthands, as one to the problem that spells them out.
#pragma once

#include "absl/status/statusor.h"
#include "regalloc/prove/layout.h"
#include "spill/problem/expansion.h"

namespace spillway::regalloc::prove {

// A move with `is_copy` gives its copy the places. A copy with no such move is dropped, and has none. The answer must
// have passed CheckForm, and the layout is that of the expansion.
absl::StatusOr<host::Answer> SpellOutAnswer(const spill::Expansion& expansion, const Layout& layout,
                                            const host::Answer& answer);

}  // namespace spillway::regalloc::prove
