// The answer to an expanded problem, as an answer to the host's.
#pragma once

#include "spill/problem/expansion.h"

namespace spillway::spill {

enum class Copies : uint8_t { kOfShorthands, kOfDuplicates };

// The copies that did not vanish become moves.
host::Answer Contract(const Expansion& expansion, Copies copies, host::Answer answer);

}  // namespace spillway::spill
