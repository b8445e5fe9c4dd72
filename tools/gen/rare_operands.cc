#include <algorithm>
#include <bit>

#include "tools/gen/choices.h"
#include "tools/gen/rare.h"
#include "tools/gen/statements.h"
#include "visa/support/units.h"

namespace spillway::gen {
namespace {

constexpr int kFitAttempts = 4;

bool IsAllowed(const Draft& draft, Type type) {
  return draft.rules().has_int64 || draft.rare.int64 || (type != Type::kQ && type != Type::kUQ);
}

// Moves the operand to an offset at which it stays inside its variable, and within the GRFs that a region may span.
std::optional<Operand> Somewhere(Draft& draft, const Operand& operand, int lanes) {
  const Variable& variable = draft.kernel().variables[operand.variable()];
  const int element = SizeOf(operand.type);
  const int span = (operand.region.ElementOf(lanes - 1) + 1) * element;
  if (span > variable.size_bytes) return std::nullopt;
  int offset = element * draft.random.Below((variable.size_bytes - span) / element + 1);
  if (draft.random.Percent(50)) offset -= offset % draft.grf_bytes();
  const int start = offset + std::max(0, variable.location);
  if (start % element != 0 || start % draft.grf_bytes() + span > draft.operand_bytes()) return std::nullopt;
  return operand.Plus(offset);
}

// Calls `visit(offset, lanes)` for runs of bytes that one instruction can move, wherever they start.
template <typename Visit>
void ForEachByteRun(int size_bytes, Visit visit) {
  constexpr int kMostLanes = 32;
  for (int done = 0; done < size_bytes;) {
    const auto lanes = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(size_bytes - done, kMostLanes))));
    visit(done, lanes);
    done += lanes;
  }
}

}  // namespace

Type AnyElementType(Draft& draft) {
  const Type type = AnyStoredType(draft.random);
  return IsAllowed(draft, type) ? type : Type::kUD;
}

Instruction AnyShape(Draft& draft, Opcode opcode, int most_lanes) {
  Random& random = draft.random;
  Instruction inst;
  inst.opcode = opcode;
  inst.no_mask = random.Percent(35);
  const int channels = inst.no_mask ? 32 : draft.simd();
  const int lanes = std::min({channels, most_lanes, 1 << random.Below(6)});
  inst.exec_size = static_cast<uint8_t>(lanes);
  const int step = random.Percent(10) ? 1 : std::max(lanes, 4);
  if (random.Percent(40)) inst.mask_offset = static_cast<uint8_t>(step * random.Below((channels - lanes) / step + 1));
  inst.no_compact = random.Percent(3);
  inst.atomic = random.Percent(3);
  if (random.Percent(4)) inst.Add(kHints[random.Below(Count(kHints))]);
  return inst;
}

void PredicateAnyhow(Draft& draft, const Operand& flag, Instruction& inst) {
  Random& random = draft.random;
  const int bits = flag.is_variable() ? 8 * (draft.BytesIn(flag.variable()) - flag.offset) : 32 - 8 * (flag.offset % 4);
  const int end = inst.mask_offset + inst.exec_size;
  if (end > bits) return;
  inst = Predicated(inst, flag, random.Percent(30));
  const int group = 2 << random.Below(5);
  if (!random.Percent(35) || RoundUp(end, group) > bits) return;
  inst.predicate = random.OneOf({Predicate::kAny, Predicate::kAll});
  inst.predicate_group = static_cast<uint8_t>(random.Percent(25) ? 0 : group);
}

std::optional<Operand> AnySourceIn(Draft& draft, VarId id, Type type, int lanes) {
  return Somewhere(draft, WithAnyRegion(draft.Name(id).As(type), lanes, draft.random), lanes);
}

std::optional<Operand> AnyDestinationIn(Draft& draft, VarId id, Type type, int lanes) {
  return Somewhere(draft, draft.Name(id).As(type).AsDst(draft.random.OneOf({1, 1, 1, 2, 4})), lanes);
}

VarId AnyVariable(Draft& draft) {
  if (!draft.blobs.empty() && draft.random.Percent(35)) return draft.Pick(draft.blobs).operand.variable();
  return draft.random.Percent(15) ? draft.AnyScalar().variable() : draft.AnyVector().id;
}

Operand AnyGrfSource(Draft& draft, int lanes, VarId avoid) {
  for (int attempt = 0; attempt < kFitAttempts; ++attempt) {
    const VarId id = AnyVariable(draft);
    const Type type = draft.random.Percent(50) ? draft.kernel().variables[id].type : AnyElementType(draft);
    const std::optional<Operand> source = AnySourceIn(draft, id, type, lanes);
    if (source && id != avoid) return *source;
  }
  return draft.AnyImmediate(Type::kUD);
}

Operand AnySource(Draft& draft, int lanes, bool simple, VarId avoid) {
  Random& random = draft.random;
  Operand source;
  switch (random.Below(24)) {
    case 0:
    case 1:
    case 2:
      source = AnyConstant(random);
      return IsAllowed(draft, source.type) ? source : draft.AnyImmediate(Type::kD);
    case 3:
      return draft.Symbol("@sym(table)", Type::kUD);
    case 4:
      return AnySpecialRegister(random);
    case 5:
      return PerChannel(Operand::Register(File::kAccumulator, random.Below(2) * draft.grf_bytes(), Type::kUW));
    case 6:
      source = simple ? draft.AnyFlag() : draft.AnyScalar();
      break;
    default:
      source = AnyGrfSource(draft, lanes, avoid);
  }
  source.negate = source.is_storage() && random.Percent(8);
  source.absolute = source.is_storage() && random.Percent(5);
  return source;
}

VarId NewBlob(Draft& draft, int size_bytes) {
  const Type type = AnyElementType(draft);
  const VarId id = draft.Declare("B", File::kGrf, size_bytes % SizeOf(type) == 0 ? type : Type::kUB, size_bytes);
  if (draft.random.Percent(75)) FillBytes(draft, draft.Name(id), size_bytes);
  return id;
}

void FillBytes(Draft& draft, const Operand& start, int size_bytes) {
  const Operand seed = draft.AnyScalar();
  const bool dwords = size_bytes % 4 == 0 && start.offset % 4 == 0 && size_bytes > draft.grf_bytes();
  const Type type = dwords ? Type::kUD : Type::kUB;
  ForEachByteRun(size_bytes / SizeOf(type), [&](int first, int lanes) {
    Instruction inst = draft.Make(Opcode::kAdd, PerChannel(start.As(type).Plus(first * SizeOf(type))),
                                  {seed, draft.AnyImmediate(Type::kUD)});
    inst.exec_size = static_cast<uint8_t>(lanes);
    inst.no_mask = true;
    draft.EmitInPieces(inst);
  });
}

void SendBytes(Draft& draft, VarId id) {
  const int size = draft.BytesIn(id);
  const int rows = CeilDiv(size, draft.grf_bytes());
  if (size % draft.grf_bytes() == 0 && std::max(0, draft.kernel().variables[id].location) % draft.grf_bytes() == 0)
    return StoreBlock(draft, draft.Name(id), rows);
  const Operand copy = draft.Name(draft.Declare("C", File::kGrf, Type::kUB, rows * draft.grf_bytes()));
  ForEachByteRun(size, [&](int first, int lanes) {
    draft.Emit(MakeNoMask(Opcode::kMov, lanes, copy.Plus(first), draft.Name(id).As(Type::kUB).Plus(first)));
  });
  StoreBlock(draft, copy, rows);
}

void KeepOrSend(Draft& draft, VarId id) {
  draft.random.Percent(50) ? SendBytes(draft, id) : draft.blobs.push_back({draft.Name(id), draft.depth});
}

}  // namespace spillway::gen
