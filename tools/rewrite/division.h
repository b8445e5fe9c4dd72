// Divides the variables and the registers between IGC and us.
//
// Our registers become one large variable, within which IGC folds nothing and uses no accumulator. So it keeps the
// variables with short lives. It also needs registers for its temporaries, but only at some statements, and the short
// lives fill that room at the others.
#pragma once

#include "tools/rewrite/lives.h"
#include "tools/rewrite/plan.h"

namespace spillway::rewrite {

struct Division {
  IdVector<VariableId, uint8_t> ours;
  int our_grfs = 0;
};

Division Divide(const Program& program, const IdVector<VariableId, Life>& lives, const Plan& plan);

}  // namespace spillway::rewrite
