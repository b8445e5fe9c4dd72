#include <algorithm>
#include <array>
#include <utility>

#include "visa/ir/footprint.h"
#include "visa/ir/forms.h"
#include "visa/lower/instructions.h"
#include "visa/lower/operands.h"
#include "visa/lower/split.h"
#include "visa/lower/states.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

// The instructions that have the same name and operands in vISA and in the IR.
constexpr std::array kSameOpcodes = {
    Opcode::kMov,  Opcode::kSel,  Opcode::kNot, Opcode::kAnd,  Opcode::kOr,  Opcode::kXor,  Opcode::kShr,
    Opcode::kShl,  Opcode::kAsr,  Opcode::kRol, Opcode::kRor,  Opcode::kAdd, Opcode::kAdd3, Opcode::kAvg,
    Opcode::kMul,  Opcode::kMulh, Opcode::kLrp, Opcode::kDp4a, Opcode::kFrc, Opcode::kRndu, Opcode::kRndd,
    Opcode::kRnde, Opcode::kRndz, Opcode::kLzd, Opcode::kFbh,  Opcode::kFbl, Opcode::kCbit, Opcode::kBfrev,
    Opcode::kBfe,  Opcode::kSrnd, Opcode::kFcvt};

struct MathName {
  std::string_view name;
  MathFunction function;
  int sources;
};

// divm and sqrtm are correctly rounded, which takes a macro of a dozen instructions; one stands for it here.
constexpr auto kMathNames = std::to_array<MathName>({
    {"inv", MathFunction::kInv, 1},
    {"log", MathFunction::kLog, 1},
    {"exp", MathFunction::kExp, 1},
    {"sqrt", MathFunction::kSqrt, 1},
    {"sqrtm", MathFunction::kSqrt, 1},
    {"rsqrt", MathFunction::kRsq, 1},
    {"sin", MathFunction::kSin, 1},
    {"cos", MathFunction::kCos, 1},
    {"pow", MathFunction::kPow, 2},
    {"div", MathFunction::kFdiv, 2},
    {"divm", MathFunction::kFdiv, 2},
    {"mod", MathFunction::kRem, 2},
    {"tanh", MathFunction::kTanh, 1},
    {"sigm", MathFunction::kSigm, 1},
});

// The hardware has many rules on types, regions and immediates, which IGC meets with extra moves. An instruction
// needs none of that if it works on packed dwords of one kind that start their GRFs.
bool NeedsNoLegalising(const Instruction& inst, const Lowering& in) {
  constexpr std::array kPlain = {Opcode::kMov, Opcode::kSel, Opcode::kNot, Opcode::kAnd, Opcode::kOr,  Opcode::kXor,
                                 Opcode::kShr, Opcode::kShl, Opcode::kAsr, Opcode::kCmp, Opcode::kAdd, Opcode::kMul};
  const bool integer = IsInteger(inst.src(0).type);
  if (std::ranges::count(kPlain, inst.opcode) == 0 || (inst.opcode == Opcode::kMul && integer)) return false;
  if (inst.src(1).present() && inst.src(0).is_immediate()) return false;
  const auto plain = [&](const Operand& operand, bool written) {
    if (SizeOf(operand.type) != 4 || IsVector(operand.type) || IsInteger(operand.type) != integer) return false;
    if (!operand.is_storage()) return operand.is_immediate() || written;
    if (!operand.is_direct(File::kGrf)) return false;
    if (inst.exec_size == 1 || (!written && operand.region == Region::Scalar())) return integer || inst.exec_size > 1;
    return operand.region == Region::Strided(1) && in.StartOf(operand) % in.grf_bytes() == 0 &&
           4 * inst.exec_size >= in.grf_bytes();
  };
  return plain(inst.dst(), true) &&
         std::ranges::all_of(inst.sources(), [&](const Operand& s) { return plain(s, false); });
}

void EmitArithmetic(const Instruction& inst, Lowering& in) {
  if (!NeedsNoLegalising(inst, in)) in.MarkInexact();
  EmitSplit(inst, in);
}

// A destination, `skipped` other words, then the sources.
Instruction ReadArithmetic(Opcode opcode, int sources, Lowering& in, int skipped = 0) {
  in.ExpectOperands(1 + skipped + sources);
  Instruction inst = in.Start(opcode);
  inst.saturate = in.statement.HasSuffix("sat");
  inst.dst() = ReadDst(in.Word(0), in);
  for (int i = 0; i < sources; ++i) inst.src(i) = ReadSource(in.Word(1 + skipped + i), in);
  return inst;
}

// The word or dword of a predicate that holds the statement's channels.
Operand FlagWord(const Operand& flag, const Lowering& in) {
  if (!flag.is_direct(File::kFlag)) return flag;
  return in.statement.exec_size > 16 ? flag.As(Type::kUD) : flag.Plus(in.statement.mask_offset / 16 * 2);
}

// Logic on predicates works on whole words of them at once.
void EmitOnFlagWords(const Instruction& inst, Lowering& in) {
  in.MarkInexact();
  const Operand dst = FlagWord(inst.dst(), in);
  Operand first = FlagWord(inst.src(0), in);
  if (first.is_immediate()) first = Operand::Immediate(first.bits() & LowBits(8 * SizeOf(dst.type)), dst.type);
  in.Emit(MakeNoMask(inst.opcode, 1, dst, first, FlagWord(inst.src(1), in)));
}

void LowerSameOpcode(Opcode opcode, Lowering& in) {
  Instruction inst = ReadArithmetic(opcode, InfoOf(opcode).max_sources, in);
  if (inst.dst().is_direct(File::kFlag)) return EmitOnFlagWords(inst, in);
  if (Operand& flag = inst.src(0); flag.is_direct(File::kFlag)) {
    flag.type = in.kernel.variables[flag.variable()].size_bytes == 4 ? Type::kUD : Type::kUW;
  }
  if (opcode == Opcode::kSel && !inst.predicated()) {
    inst.opcode = Opcode::kMov;
    inst.src(1) = Operand();
  }
  EmitArithmetic(inst, in);
}

void LowerMath(const MathName& math, Lowering& in) {
  Instruction inst = ReadArithmetic(Opcode::kMath, math.sources, in);
  const bool quotient = math.function == MathFunction::kFdiv && IsInteger(inst.dst().type);
  inst.function = static_cast<uint8_t>(quotient ? MathFunction::kQuot : math.function);
  EmitArithmetic(inst, in);
}

void SetFlag(const Operand& flag, Condition condition, Instruction& inst, Lowering& in) {
  if (inst.predicated()) in.Fail(in.statement.predicate, Concat(in.statement.name, " cannot be predicated"));
  if (!flag.is_direct(File::kFlag)) in.Fail(in.statement.mnemonic, Concat(in.statement.name, " writes a predicate"));
  inst.flag() = flag.AsSource(Region::Scalar());
  inst.condition = condition;
}

// The first step of a correctly rounded division or root, with the channels that need no more.
void LowerMacroStart(Lowering& in) {
  const bool divides = in.statement.name == "invm";
  Instruction inst = ReadArithmetic(Opcode::kMath, divides ? 2 : 1, in, 1);
  inst.function = static_cast<uint8_t>(divides ? MathFunction::kInvm : MathFunction::kRsqrtm);
  SetFlag(ReadDst(in.Word(1), in), Condition::kOv, inst, in);
  EmitArithmetic(inst, in);
}

void LowerCompare(Lowering& in) {
  Instruction inst = ReadArithmetic(Opcode::kCmp, 2, in);
  const Condition condition = ParseCondition(in.statement.suffix(0)).value_or(Condition::kNone);
  if (condition == Condition::kNone) in.Fail(in.statement.mnemonic, "cmp needs a relation, such as cmp.lt");
  if (inst.dst().is_direct(File::kFlag)) {
    SetFlag(std::exchange(inst.dst(), Operand::Null(inst.src(0).type).AsDst()), condition, inst, in);
  } else {
    SetFlag(in.Temporary(File::kFlag, Type::kUW, inst.mask_offset + inst.exec_size > 16 ? 4 : 2), condition, inst, in);
  }
  EmitArithmetic(inst, in);
}

// A scalar gives each channel one of its bits; a vector gives each its lowest.
void LowerSetPredicate(Lowering& in) {
  Instruction inst = ReadArithmetic(Opcode::kMov, 1, in);
  if (!inst.src(0).is_storage() || inst.src(0).region == Region::Scalar()) return EmitOnFlagWords(inst, in);
  inst.opcode = Opcode::kAnd;
  inst.src(1) = Operand::Immediate(1, Type::kUW);
  SetFlag(std::exchange(inst.dst(), Operand::Null(Type::kUW).AsDst()), Condition::kNz, inst, in);
  EmitArithmetic(inst, in);
}

void LowerMinMax(Lowering& in) {
  Instruction inst = ReadArithmetic(Opcode::kSel, 2, in);
  if (inst.predicated()) in.Fail(in.statement.predicate, Concat(in.statement.name, " cannot be predicated"));
  inst.condition = in.statement.name == "min" ? Condition::kLt : Condition::kGe;
  EmitArithmetic(inst, in);
}

// vISA puts the addend last, and the hardware puts it first.
void LowerMultiplyAdd(Lowering& in) {
  Instruction inst = ReadArithmetic(Opcode::kMad, 3, in);
  std::swap(inst.src(0), inst.src(2));
  EmitArithmetic(inst, in);
}

// The result is the low halves, then the high halves, so it cannot be cut by channel.
void LowerWideMultiplyAdd(Lowering& in) {
  Instruction inst = ReadArithmetic(Opcode::kMadw, 3, in);
  for (int i = 0; i < 3; ++i) {
    Operand& source = inst.src(i);
    if (!source.is_variable()) continue;
    const int end =
        in.StartOf(source) % in.grf_bytes() + FootprintOf(inst, SourcePort(i), in.grf_bytes()).end - source.offset;
    if (source.indirect || source.id == inst.dst().id || in.RowsFor(end) > in.kernel.target->intel().operand_grfs)
      source = CopyOfSource(source, in);
  }
  in.Align(inst.dst(), in.grf_bytes());
  in.MarkInexact();
  in.Emit(inst);
}

void LowerWithCarry(Lowering& in) {
  Instruction sum = ReadArithmetic(in.statement.name == "addc" ? Opcode::kAddc : Opcode::kSubb, 2, in, 1);
  sum.writes_accumulator = true;
  Instruction carry = in.Start(Opcode::kMov);
  carry.dst() = ReadDst(in.Word(1), in);
  carry.src(0) =
      Operand::Register(File::kAccumulator, 0, Type::kUD).AsSource(Region::Strided(sum.exec_size > 1 ? 1 : 0));
  in.MarkInexact();
  EmitSplitPair(sum, carry, in);
}

void LowerBooleanFunction(Lowering& in) {
  Instruction inst = ReadArithmetic(Opcode::kBfn, 3, in);
  const std::optional<int> table = ParseNumber(Concat("0", in.statement.suffix(0)), 0, 255);
  if (!table || !in.statement.suffix(0).starts_with('x'))
    in.Fail(in.statement.mnemonic, "bfn needs a table, such as bfn.xd8");
  inst.function = static_cast<uint8_t>(table.value_or(0));
  EmitArithmetic(inst, in);
}

// bfi1 makes the mask from a width and an offset, and bfi2 merges under it.
void LowerBitFieldInsert(Lowering& in) {
  Instruction merge = ReadArithmetic(Opcode::kBfi2, 4, in);
  const Operand field = in.Temporary(File::kGrf, Type::kUD, 4 * merge.exec_size);
  Instruction mask = in.StartUnpredicated(Opcode::kBfi1);
  mask.dst() = field.AsDst();
  mask.src(0) = std::exchange(merge.src(0), field.AsSource(Region::Strided(1)));
  mask.src(1) = std::exchange(merge.src(1), merge.src(2));
  merge.src(2) = std::exchange(merge.src(3), Operand());
  EmitArithmetic(mask, in);
  EmitArithmetic(merge, in);
}

void LowerAddressAdd(Lowering& in) { EmitArithmetic(ReadArithmetic(Opcode::kAdd, 2, in), in); }

void LowerStateMove(Lowering& in) {
  const Instruction inst = ReadArithmetic(Opcode::kMov, 1, in);
  NoteStateMove(inst, in);
  EmitArithmetic(inst, in);
}

// `lfsr.b32` and `dnscl.hftoe2m1.mode0.rne`
void LowerWithForm(Lowering& in) {
  const Statement& statement = in.statement;
  const Opcode opcode = statement.name == "lfsr" ? Opcode::kLfsr : Opcode::kDnscl;
  Instruction inst = ReadArithmetic(opcode, InfoOf(opcode).max_sources, in);
  const std::string_view suffixes =
      statement.mnemonic.substr(std::min(statement.name.size() + 1, statement.mnemonic.size()));
  const std::optional<uint8_t> form = ParseForm(opcode, absl::AsciiStrToLower(ToAbsl(suffixes)));
  if (!form)
    in.Fail(statement.mnemonic, Concat("expected a form, such as ", statement.name, ".", NameOfForm(opcode, 0)));
  inst.function = form.value_or(0);
  // Their operands are runs of GRFs, which state no region.
  for (int i = 0; i < Count(inst.sources()); ++i) {
    if (inst.src(i).is_storage() && !Contains(in.Word(i + 1), "<"))
      inst.src(i) = inst.src(i).AsSource(Region::Strided(1));
  }
  EmitArithmetic(inst, in);
}

// shfl_idx4 (M1, 16) result table indices
void LowerLookup(Lowering& in) {
  in.ExpectOperands(3);
  Instruction inst = in.Start(Opcode::kShflIdx4);
  inst.dst() = ReadRaw(in.Word(0), in).AsDst();
  inst.src(0) = ReadRaw(in.Word(1), in).AsSource(Region::Strided(1));
  inst.src(1) = ReadSource(in.Word(2), in);
  in.Align(inst.src(0), in.grf_bytes());
  in.MarkInexact();
  in.Emit(inst);
}

// The linker fills in the address.
void LowerFunctionAddress(Lowering& in) {
  in.ExpectOperands(2);
  in.MarkInexact();
  in.Emit(MakeNoMask(Opcode::kMov, 1, ReadDst(in.Word(1), in), Operand::Immediate(0, Type::kUD)));
}

// `dpas.bf.bf.8.8`: the precisions of src1 and src2, the systolic depth and the repeat count. A bdpas has two scales
// too.
void LowerSystolic(Lowering& in) {
  const Statement& statement = in.statement;
  const Opcode opcode = ParseOpcode(statement.name).value_or(Opcode::kDpas);
  const int sources = InfoOf(opcode).max_sources;
  in.ExpectOperands(1 + sources);
  const std::optional<int> depth = ParseNumber(statement.suffix(2), 1, 8);
  const std::optional<int> repeats = ParseNumber(statement.suffix(3), 1, 8);
  if (!depth || !repeats)
    in.Fail(statement.mnemonic, "expected precisions, a depth and a count, such as dpas.bf.bf.8.8");
  Instruction inst = in.Start(opcode);
  inst.function = static_cast<uint8_t>(depth.value_or(1));
  inst.repeat_count = static_cast<uint8_t>(repeats.value_or(1));
  in.kernel.SetPrecisions(Concat(statement.suffix(0), ".", statement.suffix(1)), inst);
  inst.dst() = ReadRaw(in.Word(0), in).AsPayload();
  for (int i = 0; i < sources; ++i) inst.src(i) = ReadRaw(in.Word(i + 1), in).AsPayload();
  if (inst.src(0).kind == OperandKind::kNull) inst.src(0).type = inst.dst().type;
  for (const Operand& operand : inst.operands) in.Align(operand, in.grf_bytes());
  in.Emit(inst);
}

// The end of a life is no use, and the start of an alias's life says nothing about the rest of its root.
void LowerLifetime(Lowering& in) {
  in.ExpectOperands(1);
  const Operand variable = in.Lookup(in.Word(0));
  if (in.statement.HasSuffix("start") && variable.is_variable() &&
      in.kernel.NameOf(variable.variable()) == in.Word(0)) {
    in.Emit(MakeNoMask(Opcode::kPseudoKill, 1, variable, Operand()));
  }
}

constexpr auto kOwnRules = std::to_array<Rule>({
    {"mad", LowerMultiplyAdd},
    {"cmp", LowerCompare},
    {"setp", LowerSetPredicate},
    {"min", LowerMinMax},
    {"max", LowerMinMax},
    {"addc", LowerWithCarry},
    {"subb", LowerWithCarry},
    {"madw", LowerWideMultiplyAdd},
    {"bfn", LowerBooleanFunction},
    {"bfi", LowerBitFieldInsert},
    {"addr_add", LowerAddressAdd},
    {"movs", LowerStateMove},
    {"faddr", LowerFunctionAddress},
    {"dpas", LowerSystolic},
    {"dpasw", LowerSystolic},
    {"bdpas", LowerSystolic},
    {"lfsr", LowerWithForm},
    {"dnscl", LowerWithForm},
    {"shfl_idx4", LowerLookup},
    {"invm", LowerMacroStart},
    {"rsqtm", LowerMacroStart},
    {"lifetime", LowerLifetime},
});

}  // namespace

std::optional<Opcode> OpcodeOfPlainStatement(std::string_view name) {
  const auto same = std::ranges::find(kSameOpcodes, name, [](Opcode opcode) { return InfoOf(opcode).name; });
  if (same != kSameOpcodes.end()) return *same;
  return std::ranges::count(kMathNames, name, &MathName::name) != 0 ? std::optional(Opcode::kMath) : std::nullopt;
}

bool LowerArithmetic(Lowering& in) {
  const std::string_view name = in.statement.name;
  const std::optional<Opcode> opcode = OpcodeOfPlainStatement(name);
  if (!opcode) return ApplyRule(kOwnRules, in);
  *opcode == Opcode::kMath ? LowerMath(*std::ranges::find(kMathNames, name, &MathName::name), in)
                           : LowerSameOpcode(*opcode, in);
  return true;
}

}  // namespace spillway::visa
