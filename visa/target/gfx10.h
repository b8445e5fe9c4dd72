// A compact description of AMD's GFX10. It exercises the bank layer; Spillway generates no AMDGPU code.
#pragma once

#include "visa/target/description.h"

namespace spillway::visa {

TargetDescription Gfx10Description();

}  // namespace spillway::visa
