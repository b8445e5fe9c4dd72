// What the public classes hold, and the way between their vocabulary and the IR's.
#pragma once

#include <memory>
#include <utility>

#include "regalloc/driver/allocation.h"
#include "regalloc/driver/debug_info.h"
#include "spillway/allocator.h"
#include "visa/ir/kernel.h"

namespace spillway {

struct Target::Impl {
  std::shared_ptr<const visa::Target> target;
};

struct Kernel::Impl {
  visa::Kernel kernel;
  uint32_t owner;  // of its handles
};

struct Result::Impl {
  Kernel input;
  Kernel output;
  Stage stage;
  int budget;
  Statistics statistics;
  int scratch_bytes;
  int frame_bytes;
  // Sorted by variable, with the instruction ranges of the input.
  std::vector<regalloc::Location> locations;
  regalloc::OutputIndex output_index;  // empty if there are no locations
  RegisterSet reserved_grfs;
  std::optional<int> header_grf;
  std::vector<g4::MovedBytes> moved_bytes;  // in the order of their notes
};

namespace api {

struct Access {
  template <typename Public, typename... Parts>
  static Public Make(Parts&&... parts) {
    using Impl = typename Public::Impl;
    return Public(std::make_shared<const Impl>(Impl{std::forward<Parts>(parts)...}));
  }

  static const std::shared_ptr<const visa::Target>& Of(const Target& target) { return target.impl_->target; }
  static const visa::Kernel& Of(const Kernel& kernel) { return kernel.impl_->kernel; }
  static uint32_t OwnerOf(const Kernel& kernel) { return kernel.impl_->owner; }
  // A kernel that is made from `original`, and takes the same handles.
  static Kernel Derive(const Kernel& original, visa::Kernel changed) {
    return Make<Kernel>(std::move(changed), OwnerOf(original));
  }
};

// An owner from a hash. It is never 0.
inline uint32_t ToOwner(size_t hash) { return static_cast<uint32_t>(hash) | 1; }

inline bool Has(const visa::Kernel& kernel, uint32_t owner, Variable variable) {
  return (variable.owner == 0 || variable.owner == owner) && kernel.variables.ids().contains(visa::VarId(variable.id));
}
inline bool Has(const Kernel& kernel, Variable variable) {
  return Has(Access::Of(kernel), Access::OwnerOf(kernel), variable);
}

// Each public enumeration has the values of its twin, so a cast converts. The public values must never change.
template <typename A, typename B>
constexpr bool Twins(A a, B b) {
  return static_cast<int>(a) == static_cast<int>(b);
}
static_assert(Twins(Type::kE2M1, visa::Type::kE2M1) && Twins(File::kSpecial, visa::File::kSpecial));
static_assert(Twins(Special::kS0, visa::Special::kS0) && Twins(Condition::kUn, visa::Condition::kUn));
static_assert(Twins(Predicate::kAll, visa::Predicate::kAll) && Twins(Role::kHardware, visa::Role::kHardware));
static_assert(Twins(SharedFunction::kCre, visa::SharedFunction::kCre));
static_assert(Twins(MathFunction::kSigm, visa::MathFunction::kSigm));
static_assert(Twins(Opcode::kMath, visa::Opcode::kMath) && Twins(Opcode::kSplit, visa::Opcode::kSplit));
static_assert(Twins(Region::kPerAddress, visa::Region::kPerAddress) && Twins(Hint::kFwd, visa::Hint::kFwd));
static_assert(Twins(Location::Kind::kRecomputed, regalloc::Location::Kind::kRecomputed));

}  // namespace api
}  // namespace spillway
