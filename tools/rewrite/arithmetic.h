// Describes the statements that compute in registers.
#pragma once

#include "tools/rewrite/describer.h"

namespace spillway::rewrite {

// False if the statement is of another kind.
bool DescribeArithmetic(Describer& in);

}  // namespace spillway::rewrite
