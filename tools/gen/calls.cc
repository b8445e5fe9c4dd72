// The calls and returns of BodyWriter.
#include <algorithm>

#include "tools/gen/body.h"
#include "tools/gen/rare.h"
#include "tools/gen/statements.h"
#include "visa/ir/abi.h"
#include "visa/support/strings.h"

namespace spillway::gen {
namespace {

// A slot of the argument area has a dword for each channel.
int SlotsIn(Draft& draft, Builtin area) {
  return draft.BytesIn(draft.kernel().RequireBuiltin(area)) / (draft.simd() * SizeOf(Type::kUD));
}

Operand SlotOf(Draft& draft, Builtin area, int index) {
  return PerChannel(draft.Name(draft.kernel().RequireBuiltin(area))).Plus(index * draft.simd() * SizeOf(Type::kUD));
}

// A few bytes anywhere in the area, under any mask.
void PassOddly(Draft& draft, Builtin area) {
  Instruction inst = AnyShape(draft, Opcode::kMov);
  const Type type = AnyElementType(draft);
  const std::optional<Operand> dst = AnyDestinationIn(draft, draft.kernel().RequireBuiltin(area), type, inst.exec_size);
  if (!dst) return;
  inst.dst() = *dst;
  inst.src(0) = AnyGrfSource(draft, inst.exec_size);
  draft.Emit(inst);
}

Operand AnyCallee(Draft& draft) {
  Random& random = draft.random;
  const bool has_qwords = Abi(draft.kernel()).version3;
  if (draft.Rarely(35) || (has_qwords && random.Percent(25))) {
    const Type type = draft.rare.unsupported != has_qwords ? random.OneOf({Type::kUQ, Type::kQ})
                                                           : random.OneOf({Type::kD, Type::kUD});
    const Operand target = draft.Name(draft.Declare("F", File::kGrf, type, SizeOf(type)));
    const Operand address = draft.Symbol("@sym(callee)", Type::kUD);
    draft.Emit(MakeNoMask(Opcode::kMov, SizeOf(type) / 4, target.As(Type::kUD), address));
    return target;
  }
  // The first scalar is a pinned dword.
  if (!has_qwords && !random.Percent(75)) return draft.scalars.front().operand;
  return draft.Symbol(Concat("callee", random.Below(3)), Type::kNone);
}

}  // namespace

void BodyWriter::EndMain() {
  for (const Small& blob : draft_.blobs) SendBytes(draft_, blob.operand.variable());
  for (const Small& scalar : draft_.scalars) Absorb(draft_, scalar.operand);
  for (const Vector& vector : draft_.vectors) StoreVector(draft_, vector);
  Leave();
}

void BodyWriter::Leave() {
  if (routine_ != 0) return draft_.Emit(draft_.Make(Opcode::kReturn, Operand(), {}));
  if (!style_.function) return EndThread(draft_);
  const Operand result = SlotOf(draft_, Builtin::kRetval, 0);
  draft_.EmitInPieces(draft_.Make(Opcode::kMov, result, {draft_.Component(draft_.vectors[0], 0)}));
  if (draft_.Rarely(30)) PassOddly(draft_, Builtin::kRetval);
  draft_.Emit(draft_.Make(Opcode::kStackReturn, Operand(), {}));
}

void BodyWriter::WriteSubroutines() {
  style_.max_depth = std::min(style_.max_depth, 2);
  for (routine_ = 1; routine_ <= Count(subroutines_); ++routine_) {
    NoteNesting();
    draft_.Place(subroutines_[routine_ - 1]);
    WriteRegion(draft_.random.Between(3, 15), 0);
    Leave();
  }
}

void BodyWriter::CallSubroutine() {
  const int callee = draft_.random.Between(routine_, std::min(Count(subroutines_), kMaxSubroutines - 1));
  if (callee == Count(subroutines_)) subroutines_.push_back(draft_.NewLabel());
  const Operand target = Builder::To(subroutines_[callee]);
  Instruction call = draft_.random.Percent(20) ? Conditional(Opcode::kCall, {target})
                                               : draft_.Make(Opcode::kCall, Operand(), {target});
  if (draft_.Rarely(10)) {
    call.no_mask = true;
    call.exec_size = 1;
  }
  EndBlock(call);
}

void BodyWriter::CallFunction() {
  Random& random = draft_.random;
  for (int i = 0, count = random.Below(4); i < count && i < SlotsIn(draft_, Builtin::kArg); ++i) {
    const Operand slot = SlotOf(draft_, Builtin::kArg, i);
    draft_.EmitInPieces(draft_.Make(Opcode::kMov, slot, {draft_.AnyComponent(draft_.AnyDwords()).As(Type::kUD)}));
  }
  if (draft_.Rarely(25)) PassOddly(draft_, Builtin::kArg);
  if (draft_.Rarely(25)) UpdateVector(draft_);
  Instruction call = draft_.Make(Opcode::kStackCall, Operand(), {});
  call.src(0) = AnyCallee(draft_);
  if (draft_.Rarely(15)) call = draft_.UnderAnyFlag(call);
  if (draft_.Rarely(10)) {
    call.no_mask = true;
    call.exec_size = 1;
  }
  EndBlock(call);
  if (random.Percent(20)) return;
  if (draft_.Rarely(25)) UpdateVector(draft_);
  const int results = random.Between(1, 2);
  const Vector result = draft_.NewVector(Type::kUD, std::min(results, SlotsIn(draft_, Builtin::kRetval)));
  for (int i = 0; i < result.components; ++i) {
    const Operand slot = SlotOf(draft_, Builtin::kRetval, i);
    draft_.EmitInPieces(draft_.Make(Opcode::kMov, draft_.Component(result, i), {slot}));
  }
  draft_.vectors.push_back(result);
}

}  // namespace spillway::gen
