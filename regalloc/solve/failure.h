// Why a file could not be allocated, in words that name the instruction or the variable.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "spill/ranges/pieces.h"

namespace spillway::regalloc {

// In the plural.
std::string RegisterNameOf(const spill::Program& program, const spill::RowSpace& space);

// No register of the `available` ones was found for the piece.
absl::Status CannotPlace(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                         const spill::Piece& piece, int available);
// The operands of the step, with what cannot be evicted there, are more than the `available` registers can take.
absl::Status CannotFit(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                       int step, int available);

}  // namespace spillway::regalloc
