// Names a basic block, by its position in the layout.
#pragma once

#include "visa/support/id.h"

namespace spillway::visa {

using BlockId = Id<struct BlockIdTag>;

}  // namespace spillway::visa
