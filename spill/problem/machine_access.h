// The way between a public Machine and the description that it holds.
#pragma once

#include <memory>
#include <utility>

#include "spillway/machine.h"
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

}  // namespace spillway::host
