#include <algorithm>
#include <bit>

#include "tools/gen/statements.h"

namespace spillway::gen {
namespace {

constexpr int kMaxIndirectRows = 8;
constexpr int kSystolicDepth = 8;

// The most dword lanes that one instruction can have.
int DwordLanes(const Draft& draft) { return std::min(draft.simd(), draft.grf_bytes() / 2); }

// `lanes` elements, `stride` apart, from anywhere in the vector that keeps them within two GRFs.
Operand AnyRun(Draft& draft, const Vector& vector, int lanes, int stride) {
  const int elements = vector.components * draft.simd();
  const int first = draft.random.Between(0, elements - 1 - (lanes - 1) * stride);
  return draft.Component(vector, 0)
      .Plus(first * SizeOf(vector.type))
      .AsSource(Region::Strided(stride))
      .As(BitsOf(vector.type));
}

// What one channel reads of another may be undefined, so it goes out at once and taints nothing else.
void SendOut(Draft& draft, Instruction inst) {
  const Vector result = draft.NewVector(Type::kUD, 1);
  inst.dst() = draft.Component(result, 0).AsDst().Plus(inst.mask_offset * SizeOf(Type::kUD));
  draft.EmitInPieces(inst);
  StoreVector(draft, result);
}

}  // namespace

void WriteWithNoMask(Draft& draft) {
  const Vector vector = draft.AnyWritable();
  const Operand dst = draft.AnyComponent(vector).As(BitsOf(vector.type));
  Instruction inst = draft.Make(Opcode::kAdd, dst, {draft.AnyScalar(), draft.AnyImmediate(dst.type)});
  inst.no_mask = true;
  draft.EmitInPieces(inst);
}

// A few elements that start anywhere, so that they may straddle two GRFs and belong to other channels.
void WriteOddRegion(Draft& draft) {
  Random& random = draft.random;
  const Vector vector = draft.AnyWritable();
  const int stride = random.OneOf({1, 1, 2});
  const int most = std::min(draft.simd(), draft.grf_bytes() / SizeOf(vector.type)) / stride;
  const int lanes = std::max(1, most >> random.Below(3));
  const Operand dst = AnyRun(draft, vector, lanes, stride);
  Instruction inst = draft.Make(Opcode::kXor, dst, {draft.AnyScalar(), draft.AnyImmediate(dst.type)});
  inst.exec_size = static_cast<uint8_t>(lanes);
  inst.no_mask = random.Percent(60);
  if (random.Percent(25)) inst = draft.UnderAnyFlag(inst);
  draft.Emit(inst);
}

void ReadAcrossChannels(Draft& draft) {
  Random& random = draft.random;
  const Vector vector = draft.AnyVector();
  Instruction inst = draft.Make(Opcode::kMov, Operand(), {AnyRun(draft, vector, 1, 0)});
  switch (random.Below(4)) {
    case 0:  // a broadcast
      break;
    case 1:
      inst.src(0) = draft.AnyComponent(vector).As(BitsOf(vector.type));
      inst.no_mask = true;
      break;
    case 2:  // each pair of channels reads one element
      inst.exec_size = static_cast<uint8_t>(draft.row_dwords());
      inst.src(0) = draft.AnyComponent(vector).As(BitsOf(vector.type)).AsSource({1, 2, 0});
      break;
    default:
      inst = draft.UnderAnyFlag(inst);
      inst.predicate = random.OneOf({Predicate::kAny, Predicate::kAll});
      inst.predicate_group = static_cast<uint8_t>(draft.simd() >> random.Below(2));
  }
  SendOut(draft, inst);
}

// dpas and madw, which came with the LSC messages.
void MultiplyMatrices(Draft& draft) {
  if (!draft.kernel().target->Has(Message::kLsc)) return;
  const int rows = draft.random.OneOf({2, 4});
  const Operand result = PerChannel(draft.Name(draft.Declare("M", File::kGrf, Type::kD, rows * draft.grf_bytes())));
  Instruction inst;
  if (rows == 2 && draft.random.Percent(50)) {
    const Operand factor = draft.AnyComponent(draft.AnyDwords()).As(Type::kD);
    inst = draft.Make(Opcode::kMadw, result,
                      {factor, draft.AnyScalar().As(Type::kUB), draft.AnyComponent(draft.AnyDwords()).As(Type::kD)});
  } else {
    const Vector weights = LoadVector(draft, kSystolicDepth);
    const Operand inputs = draft.Component(LoadVector(draft, rows), 0);
    inst = draft.Make(Opcode::kDpas, result, {Operand::Null(Type::kD), draft.Component(weights, 0), inputs});
    inst.function = kSystolicDepth;
    inst.repeat_count = static_cast<uint8_t>(rows);
    draft.vectors.push_back(weights);
  }
  inst.exec_size = static_cast<uint8_t>(draft.row_dwords());
  draft.Emit(inst);
  inst.src(0) = result;
  if (inst.opcode == Opcode::kDpas && draft.random.Percent(60)) draft.Emit(inst);
  StoreBlock(draft, result, rows);
}

int MostAddressWords(Draft& draft) {
  const int bytes = draft.kernel().target->FileBytes(File::kAddress, draft.kernel().grf_count);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(bytes / 2)));
}

void TakeAddress(Draft& draft) {
  const Vector target = draft.AnyDwords();
  if (target.constant || draft.RowsOf(target) > kMaxIndirectRows || draft.kernel().variables[target.id].placed())
    return;
  if (!draft.ClaimAddress(target.id)) return;
  const bool uniform = draft.random.Percent(60);
  const int words = uniform ? 1 : std::min(DwordLanes(draft), MostAddressWords(draft) >> draft.random.Below(2));
  // Keeps all that the pointer is used for inside the target.
  const int step = SizeOf(Type::kUD) * (uniform ? DwordLanes(draft) : 1);
  const int limit = static_cast<int>(std::bit_floor(static_cast<unsigned>(draft.BytesOf(target))));
  const Operand index = uniform ? draft.AnyScalar() : draft.AnyComponent(draft.AnyDwords()).As(Type::kUD);
  Operand offset = draft.Name(draft.Declare("I", File::kGrf, Type::kUW, 2 * words));
  const VarId address = draft.Declare("A", File::kAddress, Type::kUW, 2 * words);
  if (!uniform) offset = PerChannel(offset);
  const Operand base = AddressOf(target.id);
  for (Instruction inst : {draft.Make(Opcode::kAnd, offset, {index, Operand::Immediate(limit - step, Type::kUW)}),
                           draft.Make(Opcode::kAdd, draft.Name(address), {offset, base})}) {
    inst.exec_size = static_cast<uint8_t>(words);
    inst.no_mask = uniform;
    draft.Emit(inst);
  }
  draft.pointers.push_back({address, words, target.id, draft.depth});
  if (draft.random.Percent(50)) AccessIndirectly(draft);
}

void AccessIndirectly(Draft& draft) {
  if (draft.pointers.empty()) return;
  const Pointer pointer = draft.Pick(draft.pointers);
  const bool uniform = pointer.words == 1;
  const Operand element =
      Indirect(draft.Name(pointer.id), Type::kUD, uniform ? Region::Strided(1) : Region{Region::kPerAddress, 1, 0});
  Instruction inst = draft.Make(Opcode::kMov, Operand(), {element});
  inst.exec_size = static_cast<uint8_t>(uniform ? DwordLanes(draft) : pointer.words);
  if (!uniform || draft.random.Percent(50)) return SendOut(draft, inst);
  inst.dst() = element.AsDst();
  inst.src(0) = draft.AnyComponent(draft.AnyDwords(pointer.target)).As(Type::kUD);
  draft.Emit(draft.random.Percent(30) ? draft.UnderAnyFlag(inst) : inst);
}

}  // namespace spillway::gen
