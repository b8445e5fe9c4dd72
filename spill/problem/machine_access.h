// The way between the public Machine and RegisterMask, and the library's own types for them.
#pragma once

#include <memory>
#include <utility>

#include "spillway/machine.h"
#include "spillway/problem.h"
#include "visa/support/bit_set.h"
#include "visa/target/target.h"

namespace spillway::host {

struct Machine::Impl {
  std::shared_ptr<const visa::Target> target;
};

struct MachineAccess {
  static Machine Make(std::shared_ptr<const visa::Target> target) {
    return Machine(std::make_shared<const Machine::Impl>(Machine::Impl{std::move(target)}));
  }
  static const visa::Target& Of(const Machine& machine) { return *machine.impl_->target; }
};

inline RegisterSet ToSet(const RegisterMask& mask) { return RegisterSet::OfWords(mask.words); }
inline RegisterMask ToMask(const RegisterSet& set) { return {set.words()}; }

}  // namespace spillway::host
