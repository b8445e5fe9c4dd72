// Makes the copy of the thread header that an allocated kernel takes for granted.
//
// Code reads r0 through `R0_Copy0`. If that has another register, a kernel must fill it first of all.
// A function finds the copy where its caller left it.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

Kernel CopyR0(Kernel kernel);

}  // namespace spillway::visa
