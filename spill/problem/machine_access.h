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

inline RegisterSet ToSet(const RegisterMask& mask) {
  RegisterSet set;
  for (int word = 0; word < RegisterSet::kWords; ++word) set.word(word) = mask.words[word];
  return set;
}

inline RegisterMask ToMask(const RegisterSet& set) {
  RegisterMask mask;
  for (int word = 0; word < RegisterSet::kWords; ++word) mask.words[word] = set.word(word);
  return mask;
}

}  // namespace spillway::host
