#include "spill/code/rewriter.h"

#include <algorithm>
#include <bit>

#include "visa/ir/edits.h"
#include "visa/support/strings.h"

namespace spillway::spill {
namespace {

using visa::File;
using visa::Instruction;
using visa::Opcode;
using visa::Operand;
using visa::Role;
using visa::Type;

bool IsIdentityCopy(const Instruction& inst) {
  if (!inst.is_copy()) return false;
  const Operand& to = inst.dst();
  const Operand& from = inst.src(0);
  if (to.kind != from.kind || to.file != from.file || to.id != from.id || to.offset != from.offset) return false;
  for (int channel = 1; channel < inst.exec_size; ++channel) {
    if (to.region.ElementOf(channel) != from.region.ElementOf(channel)) return false;
  }
  return true;
}

class Rewriter {
 public:
  Rewriter(const RewriteInput& input, std::span<const SpillVariable> spill_variables, Locator locate,
           visa::Kernel& kernel)
      : in_(input),
        steps_(input.program.steps),
        values_(input.values),
        spill_variables_(spill_variables),
        locate_(locate),
        kernel_(kernel),
        file_(values_.space().file),
        row_bytes_(values_.space().row_bytes) {}

  void Run() {
    for (const Transfer& transfer : in_.transfers.list) Emit(transfer);
    for (const int step : in_.transfers.dropped_steps) edits_.Delete(steps_.InstAt(step));
    PlaceOperands();
    edits_.Apply(kernel_);
  }

 private:
  Operand OperandOf(PieceId piece) const {
    const Spot spot = locate_(piece);
    return spot.variable.valid() ? Operand::Variable(spot.variable, file_, spot.offset, Type::kUD)
                                 : Operand::Register(file_, spot.offset, Type::kUD);
  }

  // Moves an operand of the access to the piece that holds its first row.
  void Place(const visa::Access& access, PieceId piece, Operand& operand) const {
    const Spot base = locate_(piece);
    if (base.offset < 0) return;
    const int preassigned =
        operand.is_variable() && access.root == RootId(0) ? kernel_.variables[operand.variable()].location : 0;
    operand.offset += preassigned + base.offset + values_.OffsetInHost(access.cell) - access.row * row_bytes_;
    operand.kind = base.variable.valid() ? visa::OperandKind::kVariable : visa::OperandKind::kRegister;
    operand.id = std::max(0, base.variable.index());
  }

  void PlaceOperands() {
    const IdVector<AccessId, visa::Access>& accesses = values_.table().accesses;
    const AccessId end = accesses.next_id();
    for (AccessId id(0); id < end;) {
      const int step = accesses[id].step;
      if (!accesses[id].direct) {
        id = id.next();
        continue;
      }
      Instruction& inst = kernel_.instructions[steps_.InstAt(step)];
      // A copy onto itself in the input is there for a reason of its own, such as a hardware workaround.
      const bool may_vanish = inst.opcode == Opcode::kMov && !inst.inserted() && !IsIdentityCopy(inst);
      for (unsigned done = 0; id < end && accesses[id].step == step; id = id.next()) {
        const unsigned port = 1U << static_cast<int>(accesses[id].port);
        if (accesses[id].direct && (done & port) == 0)
          Place(accesses[id], in_.pieces.piece_of[id], inst[accesses[id].port]);
        if (accesses[id].direct) done |= port;
      }
      if (may_vanish && IsIdentityCopy(inst)) edits_.Delete(steps_.InstAt(step));
    }
  }

  // A store serves the instruction before it, and everything else the one after it.
  const Instruction& Served(const Transfer& transfer) const {
    const int step = in_.pieces.links[transfer.link].step - (transfer.kind == TransferKind::kStore ? 1 : 0);
    return kernel_.instructions[std::min(steps_.InstAt(step), kernel_.instructions.next_id().previous())];
  }

  void Insert(const Transfer& transfer, const Instruction& inst) {
    edits_.Insert(steps_.BlockAt(transfer.step), steps_.InstAt(transfer.step), inst);
  }

  void Emit(const Transfer& transfer) {
    const PieceId piece = PieceOf(in_.pieces, transfer);
    const bool store = transfer.kind == TransferKind::kStore;
    if (transfer.kind == TransferKind::kRemat) return EmitRemat(transfer, piece);
    if (transfer.kind == TransferKind::kMove)
      return EmitCopy(transfer, Role::kMove, OperandOf(piece), OperandOf(in_.pieces.links[transfer.link].from));
    if (file_ == File::kGrf) return EmitIntrinsic(transfer, piece);
    const SpillVariable& home =
        *std::ranges::lower_bound(spill_variables_, in_.pieces[piece].cell, {}, &SpillVariable::cell);
    const Operand memory = Operand::Variable(home.variable, kernel_.variables[home.variable].file, 0, Type::kUW);
    EmitCopy(transfer, store ? Role::kSpill : Role::kFill, store ? memory : OperandOf(piece),
             store ? OperandOf(piece) : memory);
  }

  // Copies in the largest parts that a mov allows, in the order that is safe if the two sides overlap.
  void EmitCopy(const Transfer& transfer, Role role, const Operand& to, const Operand& from) {
    const int bytes = transfer.rows * row_bytes_;
    const bool same_file = to.file == from.file;
    const bool overlap = same_file && std::abs(to.offset - from.offset) < bytes;
    for (int done = 0; done < bytes;) {
      int part = static_cast<int>(std::bit_floor(static_cast<unsigned>(bytes - done)));
      part = std::min(part, file_ == File::kGrf    ? (overlap ? 1 : 2) * row_bytes_
                            : file_ == File::kFlag ? row_bytes_
                                                   : kernel_.grf_bytes());
      const int at = overlap && to.offset > from.offset ? bytes - done - part : done;
      const Type type = file_ == File::kGrf || (file_ == File::kFlag && part == 4) ? Type::kUD : Type::kUW;
      const Instruction copy =
          MakeNoMask(Opcode::kMov, part / SizeOf(type), to.Plus(at).As(type), from.Plus(at).As(type));
      Insert(transfer, Serving(Served(transfer), role, copy));
      done += part;
    }
  }

  void EmitIntrinsic(const Transfer& transfer, PieceId piece) {
    const bool store = transfer.kind == TransferKind::kStore;
    Instruction inst;
    inst.opcode = store ? Opcode::kSpill : Opcode::kFill;
    inst.no_mask = !transfer.masked;
    (store ? inst.src(0) : inst.dst()) = OperandOf(piece).AsPayload().As(Type::kUD);
    (store ? inst.src0_rows : inst.dst_rows) = static_cast<uint8_t>(transfer.rows);
    inst.frame_relative = in_.scratch.frame_relative;
    inst.scratch_offset =
        (in_.scratch.base + ToBytes({in_.transfers.StayOf(in_.pieces[piece].cell).first_row}, row_bytes_)).count;
    if (transfer.masked) {
      inst.exec_size = Served(transfer).exec_size;
      inst.mask_offset = Served(transfer).mask_offset;
      // Expansion finds the rows for a scattered store's addresses here.
      inst.message_offset = std::max(0, transfer.address_reg * row_bytes_);
    }
    Insert(transfer, Serving(Served(transfer), store ? Role::kSpill : Role::kFill, inst));
  }

  void EmitRemat(const Transfer& transfer, PieceId piece) {
    const CellId cell = in_.pieces[piece].cell;
    const visa::Access& write = values_.access(in_.remat->DefinitionOf(cell));
    Instruction inst = in_.program.InstAt(write.step);
    inst.role = Role::kRemat;
    inst.no_mask = true;
    if (file_ == File::kGrf) inst.mask_offset = 0;
    Place(write, piece, inst.dst());
    for (const AccessId id : in_.remat->SourcesOf(cell)) {
      const visa::Access& read = values_.access(id);
      Place(read, in_.remat->ResidentSource(in_.pieces, id, transfer.step), inst[read.port]);
    }
    Insert(transfer, inst);
  }

  const RewriteInput& in_;
  const visa::Steps& steps_;
  const Values& values_;
  std::span<const SpillVariable> spill_variables_;
  Locator locate_;
  visa::Kernel& kernel_;
  File file_;
  int row_bytes_;
  visa::Edits edits_;
};

}  // namespace

std::vector<SpillVariable> AddSpillVariables(const Values& values, const Transfers& transfers, visa::Kernel& kernel) {
  std::vector<SpillVariable> homes;
  if (values.space().file == File::kGrf) return homes;
  const File file = kernel.target->StorageOf(values.space().file).spill_file;
  const int row_bytes = values.space().row_bytes;
  for (const Stay& stay : transfers.stays) {
    const visa::Cell& cell = values.cell(stay.cell);
    const visa::Root& root = values.RootOf(stay.cell);
    const int bytes = cell.rows * row_bytes;
    const std::string name = Concat(
        "SP_", root.variable.valid() ? kernel.NameOf(root.variable) : NameOf(values.space().file), "_r", cell.row);
    const int align_words = static_cast<int>(std::bit_ceil(static_cast<unsigned>(bytes / 2)));
    homes.push_back({stay.cell, kernel.AddVariable(name, file, Type::kUW, bytes, align_words)});
  }
  return homes;
}

void Rewrite(const RewriteInput& input, std::span<const SpillVariable> spill_variables, Locator locate,
             visa::Kernel& kernel) {
  Rewriter(input, spill_variables, locate, kernel).Run();
}

}  // namespace spillway::spill
