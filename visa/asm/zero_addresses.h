// Gives every word of a0 a harmless address, in a kernel that has a source with an address for each channel.
//
// The machine checks the addresses of disabled channels too, and a masked write leaves those as they were. So a0 is
// zeroed wherever its contents are unknown: at entry, and after a stack call.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

void ZeroAddresses(Kernel& kernel);

}  // namespace spillway::visa
