// Lets an instruction read flags or address variables from GRFs, for a file too small to hold all its operands.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::regalloc {

// Whether the target can move a value of the file to a GRF.
bool CanStage(const visa::Target& target, visa::File file);

// In each instruction with several operands in the file, copies the plain sources to new GRF variables just before
// it. What is left in the file is what has to be there: a predicate, an address that is followed, and the result.
// False if that changed nothing.
bool StageSourcesInGrfs(visa::File file, visa::Kernel& kernel);

}  // namespace spillway::regalloc
