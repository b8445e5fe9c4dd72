#include "visa/legalize/emitter.h"

#include <algorithm>
#include <bit>

#include "visa/ir/validate.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

// The bank that holds the variables of a file. Target::Create has checked that the allocated files have one.
std::string_view BankNameOf(const Target& target, File file) {
  if (!IsAllocated(file)) return NameOf(file);
  const IntelRules& rules = target.intel();
  const std::string& name = file == File::kGrf    ? rules.general_class
                            : file == File::kFlag ? rules.flag_class
                                                  : rules.address_class;
  const BankLookup found = target.banks().Resolve(ClassId(IndexOfName(target.description().classes, name)), 0);
  return target.description().banks[found.bank.index()].name;
}

}  // namespace

Operand Emitter::Temp(std::string_view stem, File file, Type type, int elements) {
  const int bytes = elements * SizeOf(type);
  // A vector is aligned to its size, up to a GRF.
  const int align_bytes = elements > 1 ? std::min(bytes, out_.grf_bytes()) : SizeOf(type);
  const VarId id =
      out_.AddVariable(Concat("%", stem, out_.variables.size()), file, type, bytes,
                       static_cast<int>(std::bit_ceil(std::max(1U, static_cast<unsigned>(align_bytes) / 2))));
  return Operand::Variable(id, file, 0, type);
}

Operand Emitter::FlagTemp(std::string_view stem, int channels) {
  return Temp(stem, File::kFlag, FlagTypeFor(channels));
}

Instruction Emitter::OnChannels(Opcode opcode, const Operand& dst, const Operand& src0, const Operand& src1) const {
  Instruction inst;
  inst.opcode = opcode;
  inst.exec_size = served_.exec_size;
  inst.mask_offset = served_.mask_offset;
  inst.no_mask = served_.no_mask;
  inst.dst() = dst.style == RegionStyle::kStride ? dst : dst.AsDst();
  inst.src(0) = src0;
  inst.src(1) = src1;
  return inst;
}

Instruction Emitter::Compare(Condition condition, const Operand& flag, const Operand& a, const Operand& b) const {
  Instruction inst = OnChannels(Opcode::kCmp, Operand::Null(a.type), a, b);
  inst.condition = condition;
  inst.flag() = flag.As(Type::kUW).AsSource(Region::Scalar());
  return inst;
}

void Emitter::Add(const Instruction& inst) { out_.instructions.Add(Serving(served_, served_.role, inst)); }

bool Emitter::CanMove(File from, File to) const {
  const Target& target = *out_.target;
  return target.TransferBetween(BankNameOf(target, from), BankNameOf(target, to)).method == TransferMethod::kMove;
}

void Emitter::Move(const Instruction& move) {
  const File from = move.src(0).file;
  const File to = move.dst().file;
  if (CanMove(from, to)) return Add(move);
  if (!CanMove(from, File::kGrf) || !CanMove(File::kGrf, to)) {
    return Refuse(Concat(out_.target->name(), " has no move from bank ", BankNameOf(*out_.target, from), " to bank ",
                         BankNameOf(*out_.target, to)));
  }
  const Operand via = Temp("via", File::kGrf, move.dst().type, move.exec_size);
  Instruction in = move;
  Instruction onward = move;
  in.dst() = via.AsDst();
  onward.src(0) = move.exec_size == 1 ? via : Lanes(via);
  Add(in);
  Add(onward);
}

void Emitter::Refuse(std::string_view cause) { status_.Update(BadInput(Where(out_, served_), ": ", cause)); }

Operand Unmodified(Operand operand) {
  operand.negate = operand.absolute = false;
  return operand;
}

Operand WithModifiersOf(const Operand& original, Operand replacement) {
  replacement.negate = original.negate;
  replacement.absolute = original.absolute;
  return replacement;
}

}  // namespace spillway::visa
