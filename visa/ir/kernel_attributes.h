// The attributes of a kernel, which vISA and kernel text spell alike. One that changes what is legal is obeyed or
// refused.
#pragma once

#include <string>
#include <string_view>

#include "visa/ir/kernel.h"

namespace spillway::visa {

struct Attribute {
  std::string_view name;
  std::string_view value;

  // Takes `NAME`, `NAME=VALUE` or `NAME="VALUE"`.
  static Attribute Parse(std::string_view word);

  // The mode that it asks for, or 0. A reader needs it before the first declaration, so applying it does nothing.
  int GrfCount() const;
};

struct AttributeEffect {
  bool known = true;
  std::string refusal;
  std::string_view blamed;  // the part of the attribute that is refused
};

AttributeEffect ApplyKernelAttribute(const Attribute& attribute, Kernel& kernel);

// A dump does not state its target. This is whether the rules of CM could matter to the kernel, since it has a branch
// that channels may take apart, and whether its variables are named as Intel's compiler of CM and ESIMD names them.
bool LooksLikeCm(const Kernel& kernel);

// `ArgSize=2 RetValSize=1`, as a function's attributes and the note of a stack call have them.
CallSizes ParseCallSizes(std::string_view words);
std::string NameOf(const CallSizes& sizes);

}  // namespace spillway::visa
