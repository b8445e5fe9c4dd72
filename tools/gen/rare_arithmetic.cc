#include <algorithm>

#include "tools/gen/choices.h"
#include "tools/gen/rare.h"
#include "tools/gen/statements.h"
#include "visa/ir/footprint.h"
#include "visa/support/units.h"

namespace spillway::gen {
namespace {

// Those whose operands are blocks have statements of their own.
Opcode AnyPlainOpcode(Random& random) {
  for (;;) {
    const Opcode opcode = AnyArithmetic(random);
    if (HasPlainRegions(opcode)) return opcode;
  }
}

// `source(simple)` makes each operand.
template <typename MakeSource>
void AddSources(Draft& draft, Instruction& inst, MakeSource source) {
  ChooseFunction(inst, draft.random);
  const int count = draft.random.Between(InfoOf(inst.opcode).min_sources, InfoOf(inst.opcode).max_sources);
  for (int i = 0; i < count; ++i) inst.src(i) = source(count < 3 && inst.opcode != Opcode::kMath);
  if (inst.opcode == Opcode::kMath && count == 1 && draft.random.Percent(50)) inst.src(1) = Operand::Null(Type::kF);
}

void AddModifiers(Draft& draft, Instruction& inst) {
  Random& random = draft.random;
  const Operand flag = draft.AnyFlag().As(Type::kUW);
  if (random.Percent(30)) PredicateAnyhow(draft, flag, inst);
  const bool flag_fits = inst.mask_offset + inst.exec_size <= 8 * draft.BytesIn(flag.variable());
  if ((IsCompare(inst.opcode) || random.Percent(15)) && flag_fits) inst.condition = AnyCondition(random);
  if (inst.writes_flag()) inst.flag() = flag;
  inst.saturate = random.Percent(8);
  inst.writes_accumulator = random.Percent(8);
}

// So that an instruction that reads the accumulator has a defined result.
void DefineAccumulator(Draft& draft) {
  const Operand accumulator = Operand::Register(File::kAccumulator, 0, Type::kUD);
  draft.Emit(MakeNoMask(Opcode::kMov, 2 * draft.row_dwords(), accumulator, draft.AnyImmediate(Type::kUD)));
}

// A destination in a variable that is on offer, or else in a new blob, which is returned.
VarId ChooseDestination(Draft& draft, Instruction& inst) {
  Random& random = draft.random;
  Type type = AnyElementType(draft);
  if (inst.exec_size * SizeOf(type) > draft.operand_bytes()) type = Type::kUW;
  if (random.Percent(35)) {
    if (const std::optional<Operand> dst = AnyDestinationIn(draft, AnyVariable(draft), type, inst.exec_size)) {
      inst.dst() = *dst;
      return {};
    }
  }
  const int spare = random.OneOf({0, 0, random.Below(8), random.Below(2 * draft.grf_bytes())});
  const VarId blob = NewBlob(draft, inst.exec_size * SizeOf(type) + spare);
  inst.dst() = AnyDestinationIn(draft, blob, type, inst.exec_size).value_or(draft.Name(blob).As(type).AsDst());
  return blob;
}

// The start of a GRF, with at least that many bytes after it.
Operand AnyBlockOf(Draft& draft, int bytes, Type type) {
  const int spare_rows = draft.random.Below(2);
  const int offset = draft.random.Between(0, spare_rows) * draft.grf_bytes();
  const int rows = CeilDiv(bytes, draft.grf_bytes()) + spare_rows;
  const VarId id = rows > 2 ? LoadVector(draft, rows).id : NewBlob(draft, rows * draft.grf_bytes());
  return PerChannel(draft.Name(id).As(type).Plus(offset));
}

// An intrinsic that stands for code which needs a few dwords of its own.
void LendWorkspace(Draft& draft) {
  constexpr int kWorkspaceBytes = 12;
  const Opcode opcode = draft.random.OneOf({Opcode::kBarrierWa, Opcode::kNamedBarrierWa, Opcode::kIeeeExceptionTrap});
  const Operand space = draft.Name(draft.Declare("Space", File::kGrf, Type::kUD, kWorkspaceBytes));
  draft.Emit(MakeNoMask(opcode, 1, space, opcode == Opcode::kNamedBarrierWa ? draft.AnyScalar() : Operand()));
}

}  // namespace

void ComputeAnyhow(Draft& draft) {
  Random& random = draft.random;
  Instruction inst = AnyShape(draft, AnyPlainOpcode(random));
  VarId blob;
  if (random.Percent(8)) {
    inst.dst() = Operand::Null(AnyElementType(draft)).AsDst();
  } else if (random.Percent(5)) {
    inst.dst() = Operand::Register(File::kAccumulator, 0, Type::kUW).AsDst();
  } else if (inst.exec_size == 1 && random.Percent(10)) {
    inst.dst() = Operand::SpecialRegister(Special::kCr0, 0, Type::kUD).AsDst();
  } else {
    blob = ChooseDestination(draft, inst);
  }
  // Within one GRF, an instruction reads all before it writes, so a source may overlap the destination anyhow.
  const VarId written = inst.dst().is_variable() ? inst.dst().variable() : VarId();
  const VarId avoid = written.valid() && draft.BytesIn(written) <= draft.grf_bytes() ? VarId() : written;
  AddSources(draft, inst, [&](bool simple) { return AnySource(draft, inst.exec_size, simple, avoid); });
  AddModifiers(draft, inst);
  if (inst.touches_accumulator()) DefineAccumulator(draft);
  draft.Emit(inst);
  if (blob.valid()) KeepOrSend(draft, blob);
}

// Any opcode where values of different branches may share a register.
void ComputeByChannel(Draft& draft) {
  const bool fresh = draft.random.Percent(50);
  const Vector vector = fresh ? draft.NewVector(draft.AnyType(), 1) : draft.AnyWritable();
  const Operand dst = draft.AnyComponent(vector);
  Instruction inst = draft.Make(AnyPlainOpcode(draft.random), dst, {});
  AddSources(draft, inst, [&](bool) {
    if (!fresh && draft.random.Percent(25)) return dst;
    return draft.random.Percent(20) ? draft.AnyScalar() : draft.AnyComponent(draft.AnyVector(vector.id));
  });
  if (draft.random.Percent(40)) AddModifiers(draft, inst);
  if (inst.touches_accumulator()) DefineAccumulator(draft);
  draft.EmitInPieces(inst);
  if (fresh) draft.vectors.push_back(vector);
}

// A single definition that looks as if it could be repeated anywhere. Some can, and some read what changes.
void ComputeConstant(Draft& draft) {
  Random& random = draft.random;
  const Type type = BitsOf(draft.AnyType());
  const Operand scalar = draft.Name(draft.Declare("K", File::kGrf, type, SizeOf(type)));
  const Opcode opcode = random.Percent(40) ? random.OneOf({Opcode::kMov, Opcode::kAdd}) : AnyPlainOpcode(random);
  Instruction inst = MakeNoMask(opcode, 1, scalar, Operand());
  AddSources(draft, inst, [&](bool simple) {
    if (random.Percent(40)) return draft.AnyImmediate(Type::kUD);
    if (random.Percent(25)) return AnySpecialRegister(random);
    if (random.Percent(30))
      return draft.Name(draft.kernel().RequireBuiltin(Builtin::kR0Copy)).Plus(4 * random.Below(8));
    return random.Percent(50) ? draft.AnyScalar() : AnySource(draft, 1, simple);
  });
  if (random.Percent(25)) AddModifiers(draft, inst);
  if (inst.touches_accumulator()) DefineAccumulator(draft);
  draft.Emit(inst);
  draft.scalars.push_back({scalar, draft.depth});
}

void DefineBlob(Draft& draft) {
  const int most = draft.random.OneOf({8, draft.grf_bytes(), 3 * draft.grf_bytes()});
  const VarId id = NewBlob(draft, draft.random.Between(1, most));
  draft.blobs.push_back({draft.Name(id), draft.depth});
}

// A copy that is not of a whole variable, or that only looks like one.
void CopyBytes(Draft& draft) {
  Instruction inst = AnyShape(draft, Opcode::kMov);
  const VarId blob = ChooseDestination(draft, inst);
  const VarId from = AnyVariable(draft);
  const std::optional<Operand> source = AnySourceIn(draft, from, inst.dst().type, inst.exec_size);
  inst.src(0) = source && from != inst.dst().variable() ? *source : inst.dst().AsSource(inst.dst().region);
  if (draft.random.Percent(25)) AddModifiers(draft, inst);
  draft.Emit(inst);
  if (blob.valid()) KeepOrSend(draft, blob);
}

void MultiplyWide(Draft& draft) {
  Instruction inst = AnyShape(draft, draft.random.OneOf({Opcode::kMadw, Opcode::kMullh}), 2 * draft.row_dwords());
  const Type type = draft.random.OneOf({Type::kD, Type::kUD});
  inst.dst() = AnyBlockOf(draft, 2 * RoundUp(4 * inst.exec_size, draft.grf_bytes()), type).AsDst();
  for (int i = 0; i < InfoOf(inst.opcode).max_sources; ++i) inst.src(i) = AnyGrfSource(draft, inst.exec_size);
  if (draft.random.Percent(25)) PredicateAnyhow(draft, draft.AnyFlag(), inst);
  draft.Emit(inst);
  KeepOrSend(draft, inst.dst().variable());
}

void MultiplyAnyMatrices(Draft& draft) {
  Random& random = draft.random;
  Instruction inst = AnyShape(draft, random.OneOf({Opcode::kDpas, Opcode::kDpasw, Opcode::kBdpas}), draft.row_dwords());
  if (random.Percent(70)) {
    inst.exec_size = static_cast<uint8_t>(draft.row_dwords());
    inst.mask_offset = 0;
  }
  const int most = draft.kernel().grf_count < 64 ? 2 : 8;
  inst.function = static_cast<uint8_t>(std::min(most, random.OneOf({1, 2, 4, 8, 8})));
  inst.repeat_count = static_cast<uint8_t>(random.Between(1, most));
  const auto any_sums = [&] {
    const Type type = random.OneOf({Type::kD, Type::kUD, Type::kF, Type::kHF, Type::kBF});
    return AnyBlockOf(draft, inst.repeat_count * inst.exec_size * SizeOf(type), type);
  };
  const Operand result = any_sums();
  inst.dst() = result.AsDst();
  inst.src(0) = random.Percent(30) ? Operand::Null(result.type) : random.Percent(50) ? result : any_sums();
  if (random.Percent(50)) inst.precisions = AnyPrecisions(random);
  for (int i = 1; i < InfoOf(inst.opcode).max_sources; ++i) {
    const Port port = SourcePort(i);
    const int lead = port == Port::kSrc1 ? 0 : 8 * random.OneOf({0, 0, 1, 4});
    inst[port] = Operand::Register(File::kGrf, 0, Type::kD);
    const int most_bytes = FootprintOf(inst, port, draft.grf_bytes()).end;
    const int bytes = MayBeShorter(inst, port) && port <= Port::kSrc2 ? most_bytes >> random.Below(3) : most_bytes;
    const bool absent = port > Port::kSrc2 && random.Percent(20);
    inst[port] = absent ? Operand::Null(Type::kUB) : AnyBlockOf(draft, lead + bytes, Type::kD).Plus(lead);
  }
  if (random.Percent(15)) PredicateAnyhow(draft, draft.AnyFlag(), inst);
  draft.Emit(inst);
  SendBytes(draft, result.variable());
}

void LookUp(Draft& draft) {
  constexpr int kTableBytes = 64;
  Instruction inst = AnyShape(draft, draft.random.OneOf({Opcode::kShfl, Opcode::kShflIdx4}), draft.row_dwords());
  const VarId result = NewBlob(draft, 4 * inst.exec_size);
  inst.dst() = draft.Name(result).As(Type::kUD).AsDst();
  inst.src(0) = AnyBlockOf(draft, kTableBytes, Type::kUD);
  inst.src(1) = AnyGrfSource(draft, inst.exec_size);
  if (draft.random.Percent(25)) PredicateAnyhow(draft, draft.AnyFlag(), inst);
  draft.Emit(inst);
  KeepOrSend(draft, result);
}

// The steps of a correctly rounded division, which pass extra bits in numbered accumulators.
void UseMacroAccumulators(Draft& draft) {
  const auto with = [](const Operand& operand, int number) {
    Operand marked = operand.As(Type::kF).AsPayload();
    marked.macro_acc = static_cast<int8_t>(number & 15);
    if (number == Operand::kNoAcc) marked.macro_acc = Operand::kNoAcc;
    return marked;
  };
  const Operand input = with(draft.AnyComponent(draft.AnyDwords()), Operand::kNoAcc);
  const Vector estimate = draft.NewVector(Type::kF, 1);
  const Vector result = draft.NewVector(Type::kF, 1);
  const Operand first = with(draft.Component(estimate, 0), draft.random.Between(2, 9));
  const Operand second = with(draft.Component(result, 0), draft.random.Between(2, 9));
  Instruction invert = draft.Make(Opcode::kMath, first, {input, input});
  invert.function = static_cast<uint8_t>(MathFunction::kInvm);
  invert.condition = Condition::kOv;
  invert.flag() = draft.AnyFlag().As(Type::kUW);
  const Instruction refine = draft.Make(Opcode::kMadm, second, {input, input, first});
  for (int lane = 0; lane < draft.simd(); lane += draft.row_dwords()) {
    draft.Emit(Builder::PieceOf(invert, lane, draft.row_dwords()));
    draft.Emit(Builder::PieceOf(refine, lane, draft.row_dwords()));
  }
  draft.vectors.push_back(result);
}

// The instructions that compute nothing.
void EmitMarker(Draft& draft) {
  Random& random = draft.random;
  if (random.Percent(10)) return LendWorkspace(draft);
  Instruction inst;
  inst.opcode = random.OneOf({Opcode::kNop, Opcode::kWait, Opcode::kSyncNop, Opcode::kUse, Opcode::kFlagSpill,
                              Opcode::kLifetimeEnd, Opcode::kPseudoKill});
  if (random.Percent(20)) {
    inst.opcode = random.OneOf({Opcode::kSyncAllrd, Opcode::kSyncAllwr, Opcode::kSyncFence, Opcode::kMemFence,
                                Opcode::kBreakpoint, Opcode::kThreadWait});
  }
  inst.no_mask = random.Percent(50);
  const Operand any = random.Percent(25) ? draft.AnyFlag() : draft.Name(AnyVariable(draft));
  if (inst.opcode == Opcode::kPseudoKill) {
    // The pinned values carry what everything else is checked by.
    const bool pinned = any.variable() == draft.vectors[0].id || any.variable() == draft.vectors[1].id ||
                        any.variable() == draft.scalars[0].operand.variable() || any == draft.flags[0].operand;
    if (pinned) return;
    inst.dst() = any.AsDst();
  } else if (IsIntrinsic(inst.opcode)) {
    inst.src(0) = any;
  } else if (InfoOf(inst.opcode).max_sources != 0 && random.Percent(70)) {
    inst.src(0) = random.OneOf(
        {Operand::Immediate(0, Type::kUD), Operand::SpecialRegister(Special::kN0, 0, Type::kUD), draft.AnyScalar()});
  }
  draft.Emit(inst);
}

}  // namespace spillway::gen
