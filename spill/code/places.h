// Where a plan puts operands and variables, and which instructions that makes needless.
#pragma once

#include <span>
#include <vector>

#include "spill/code/plan.h"

namespace spillway::spill {

// `piece` holds the first row of the access, which is the first of its operand.
host::Place PlaceOfOperand(const Plan& plan, const Access& access, PieceId piece);

// That of a short variable's first byte.
host::Place PlaceOfShort(const Values& values, VarId id);

// Sets the places of the file's operands, and appends an edit for each copy or definition that is not needed then.
void PlaceOperands(const Plan& plan, std::span<host::Place> places, std::vector<host::Edit>& drops);

// For pieces that have their registers. Sets the homes of the file's variables, and returns the registers in use.
RegisterSet FindHomes(const Plan& plan, std::span<host::Home> homes);

}  // namespace spillway::spill
