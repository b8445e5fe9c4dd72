// Removes the pseudo instructions that only inform liveness: kills, lifetime ends and artificial uses.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::visa {

Kernel DropMarkers(const Kernel& kernel);

}  // namespace spillway::visa
