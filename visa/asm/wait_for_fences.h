// Makes the thread wait for each fence.
//
// A dump leaves a fence's response unread, so no scoreboard would wait for it, and a barrier could be signalled or the
// thread could end before the fence is complete. Each fence is followed by a read:
//
//   (W) mov (8) null:ud RESPONSE:ud
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

void WaitForFences(Kernel& kernel);

}  // namespace spillway::visa
