// Writes an answer into the kernel that its problem was made of: operands get their places, and edits become
// instructions.
#pragma once

#include <vector>

#include "spill/g4/lowering.h"
#include "spill/g4/scratch.h"
#include "spillway/answer.h"

namespace spillway::g4 {

// Bytes of a variable that an inserted instruction moves or recomputes.
struct MovedBytes {
  visa::TextId note;  // of that instruction, which has one of its own
  visa::VarId variable;
  int offset = 0;
  int size = 0;
  int at = 0;  // among the bytes that the instruction moves
};

// GRFs are stored and filled by intrinsics. If `moved` is given, inserted code gets notes that name its variables, and
// their bytes are appended there. The answer's temporaries become variables, and are appended to those of `lowered`.
void Apply(const host::Answer& answer, Lowered& lowered, ScratchAccess& scratch, visa::Kernel& kernel,
           std::vector<MovedBytes>* moved);

}  // namespace spillway::g4
