// A kernel in the making, and the values that later statements may use.
//
// A value is offered only inside the region of control flow that defines it, so most reads are of defined bytes.
// Two arguments of one call must never both draw random numbers: compilers evaluate them in different orders.
#pragma once

#include <vector>

#include "tools/gen/builder.h"
#include "visa/support/bit_set.h"
#include "visa/support/random.h"

namespace spillway::gen {

// The depth of a value that stays on offer to the end, also in subroutines.
inline constexpr int kPinned = -1;

// Components that each give every channel one element.
struct Vector {
  VarId id;
  Type type;
  int components = 1;
  int depth = 0;          // of the region that defines it
  bool constant = false;  // has one definition, so that it can be rematerialised
};

// A scalar, a flag, or the start of a blob.
struct Small {
  Operand operand;
  int depth = 0;
};

// An address variable with one word, or one for each of the first channels.
struct Pointer {
  VarId id;
  int words;
  VarId target;
  int depth = 0;
};

// Which rare forms a kernel may have, and how much of each scarce thing is left.
struct Rarities {
  bool enabled = false;
  bool wrong_banks = false;
  bool unsupported = false;       // forms that the readers accept and the allocator refuses
  bool int64 = false;             // whether or not the machine has it
  bool opaque_addresses = false;  // they pass through GRFs and memory
  bool has_stack = false;
  int no_spill_rows = 0;
  int addressed_rows = 0;  // with opaque addresses, one instruction may need every target at once
  RegisterSet free_grfs;   // that a variable can be placed in
};

struct Draft : Builder {
  Draft(Kernel& kernel, const Random& source) : Builder(kernel), random(source) {}

  template <typename T>
  T Pick(const std::vector<T>& items) {
    return items[random.Below(Count(items))];
  }
  // Never true for a kernel of common forms, and then draws no number.
  bool Rarely(int percent) { return rare.enabled && random.Percent(percent); }
  Type AnyType();
  Operand AnyImmediate(Type type);
  Operand AnyScalar() { return Pick(scalars).operand; }
  Operand AnyFlag() { return Pick(flags).operand; }
  Instruction UnderAnyFlag(const Instruction& inst);
  // A vector other than `avoid`. The second has dword elements, and the third may be written.
  Vector AnyVector(VarId avoid = {});
  Vector AnyDwords(VarId avoid = {});
  Vector AnyWritable();

  // These declare a variable, but do not offer it.
  Vector NewVector(Type type, int components);
  Operand NewFlag();
  // Whether the address of the variable may be taken. If so, that is noted.
  bool ClaimAddress(VarId id);

  int BytesOf(const Vector& vector) const { return vector.components * simd() * SizeOf(vector.type); }
  int RowsOf(const Vector& vector) const;
  int LiveRows() const;
  Operand Component(const Vector& vector, int component);
  Operand AnyComponent(const Vector& vector) { return Component(vector, random.Below(vector.components)); }

  Random random;
  int depth = 0;
  // The first two vectors are pinned, writable and have dword elements. So is one scalar and one flag.
  std::vector<Vector> vectors;
  std::vector<Small> scalars;
  std::vector<Small> flags;
  std::vector<Pointer> pointers;
  std::vector<Small> blobs;  // GRF variables of any size, whose bytes belong to no channel
  std::vector<VarId> addressed;
  Rarities rare;
};

// The unsigned type of the same size.
Type BitsOf(Type type);

}  // namespace spillway::gen
