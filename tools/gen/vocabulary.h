// The generator is written in the words of the IR. Only its own files include this.
#pragma once

#include "visa/ir/kernel.h"

namespace spillway::gen {

using namespace visa;  // NOLINT(google-build-using-namespace)

}  // namespace spillway::gen
