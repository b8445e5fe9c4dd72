#include "tools/gen/draft.h"

#include <algorithm>

#include "visa/support/units.h"

namespace spillway::gen {
namespace {

constexpr int kPickAttempts = 4;

template <typename Accept>
Vector PickVector(Draft& draft, Accept accept) {
  for (int attempt = 0; attempt < kPickAttempts; ++attempt) {
    if (const Vector vector = draft.Pick(draft.vectors); accept(vector)) return vector;
  }
  return accept(draft.vectors[0]) ? draft.vectors[0] : draft.vectors[1];
}

}  // namespace

Type BitsOf(Type type) {
  const int size = SizeOf(type);
  return size == 1 ? Type::kUB : size == 2 ? Type::kUW : size == 4 ? Type::kUD : Type::kUQ;
}

Type Draft::AnyType() {
  if (random.Percent(55)) return random.OneOf({Type::kUD, Type::kD, Type::kF});
  if ((rules().has_int64 || rare.int64) && random.Percent(35)) return random.OneOf({Type::kUQ, Type::kQ, Type::kDF});
  return random.OneOf({Type::kUB, Type::kB, Type::kUW, Type::kW, Type::kHF, Type::kBF});
}

Operand Draft::AnyImmediate(Type type) {
  if (SizeOf(type) == 1) type = Type::kUW;
  // Odd, so that products keep their bits; positive, so that floats are ordinary numbers.
  return Operand::Immediate((random.Next() & LowBits(8 * SizeOf(type) - 2)) | 1, type);
}

Instruction Draft::UnderAnyFlag(const Instruction& inst) {
  const Operand flag = AnyFlag();
  return Predicated(inst, flag, random.Percent(30));
}

Vector Draft::AnyVector(VarId avoid) {
  return PickVector(*this, [avoid](const Vector& vector) { return vector.id != avoid; });
}

Vector Draft::AnyDwords(VarId avoid) {
  return PickVector(*this, [avoid](const Vector& vector) { return vector.id != avoid && SizeOf(vector.type) == 4; });
}

Vector Draft::AnyWritable() {
  return PickVector(*this, [](const Vector& vector) { return !vector.constant; });
}

Vector Draft::NewVector(Type type, int components) {
  Vector vector{{}, type, components, depth};
  vector.id = Declare("V", File::kGrf, type, BytesOf(vector));
  return vector;
}

Operand Draft::NewFlag() {
  const Type type = simd() > 16 ? Type::kUD : Type::kUW;
  return Name(Declare("P", File::kFlag, type, SizeOf(type)));
}

bool Draft::ClaimAddress(VarId id) {
  if (!rare.opaque_addresses || std::ranges::count(addressed, id) != 0) return true;
  const int rows = CeilDiv(kernel().variables[id].size_bytes, grf_bytes());
  if (rows > rare.addressed_rows) return false;
  rare.addressed_rows -= rows;
  addressed.push_back(id);
  return true;
}

int Draft::RowsOf(const Vector& vector) const { return CeilDiv(BytesOf(vector), grf_bytes()); }

int Draft::LiveRows() const {
  int rows = 0;
  for (const Vector& vector : vectors) rows += RowsOf(vector);
  return rows;
}

// Dumps name an input by its register as often as by its name.
Operand Draft::Component(const Vector& vector, int component) {
  const Variable& variable = kernel().variables[vector.id];
  const Operand start = variable.placed() && random.Percent(50)
                            ? Operand::Register(File::kGrf, variable.location, vector.type)
                            : Name(vector.id);
  return PerChannel(start.Plus(component * simd() * SizeOf(vector.type)));
}

}  // namespace spillway::gen
