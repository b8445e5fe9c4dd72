#include "regalloc/color/constraints.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "visa/ir/abi.h"
#include "visa/ir/footprint.h"

namespace spillway::regalloc {
namespace {

using spill::AccessId;
using visa::Access;
using visa::Instruction;
using visa::Operand;
using visa::Overlap;
using visa::Port;
using Kind = Constraint::Kind;

// The rows that one operand names, or one variable that it may reach.
struct Extent {
  PieceId piece;
  int rows = 0;
  int byte_offset = 0;  // in its first row
  Port port = Port::kDst;
  bool direct = false;
};

// The bytes from one channel to the next, or -1 if that varies.
int PitchOf(const Operand& operand, int channels) {
  const visa::Region region = operand.region;
  const bool regular =
      region.width == 1 || region.width >= channels || region.vertical == region.width * region.horizontal;
  return regular ? region.ElementOf(1) * SizeOf(operand.type) : -1;
}

class ConstraintFinder {
 public:
  ConstraintFinder(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                   bool with_banks)
      : program_(program),
        values_(values),
        pieces_(pieces),
        with_banks_(with_banks),
        rules_(program.kernel.target->intel()),
        file_(values.space().file),
        row_bytes_(values.space().row_bytes) {}

  std::vector<std::pair<PieceId, Constraint>> Find() {
    const IdVector<AccessId, Access>& accesses = values_.table().accesses;
    found_.reserve(2 * static_cast<size_t>(accesses.size()));
    for (const AccessId id : accesses.ids()) {
      const Access& access = accesses[id];
      if (access.effect != visa::Effect::kKill) Collect(id, access);
      if (extents_.empty() || (id.next() < accesses.next_id() && accesses[id.next()].step == access.step)) continue;
      Constrain(program_.InstAt(access.step), access.step);
      extents_.clear();
    }
    return std::move(found_);
  }

 private:
  void Add(PieceId piece, Kind kind, PieceId other, int low, int high) {
    found_.emplace_back(piece, Constraint{other, static_cast<int16_t>(low), static_cast<int16_t>(high), kind});
  }
  void Relate(PieceId a, Kind kind, PieceId b, int low = 0, int high = 0) {
    Add(a, kind, b, low, high);
    Add(b, kind, a, -high, -low);
  }

  void Collect(AccessId id, const Access& access) {
    const PieceId piece = pieces_.piece_of[id];
    if (access.placement == visa::Placement::kFixed) Add(piece, Kind::kWithin, {}, access.row, access.row);
    // An epilogue restores the callee-save registers, so a function cannot leave an output there.
    if (access.placement == visa::Placement::kHome && !access.indirect && is_function_ && file_ == visa::File::kGrf) {
      Add(piece, Kind::kWithinPool, {}, 0, visa::Abi(program_.kernel).first_callee_save - access.rows);
    }
    if (!access.direct && !access.indirect) return;
    if (access.continues) {
      extents_.back().rows += access.rows;
      return;
    }
    const Operand& operand = program_.InstAt(access.step)[access.port];
    const int placed = access.root == spill::RootId(0) && operand.is_variable()
                           ? program_.kernel.variables[operand.variable()].location
                           : 0;
    const int byte = placed + operand.offset + values_.OffsetInHost(values_.table().FirstCellOf(access));
    extents_.push_back({piece, access.rows, byte & (row_bytes_ - 1), access.port, access.direct});
  }

  void Constrain(const Instruction& inst, int step) {
    if (IsSend(inst.opcode)) {
      for (const Extent& extent : extents_) ConstrainMessageOperand(inst, extent);
    }
    const bool halves = file_ == visa::File::kGrf && RunsInHalves(inst);
    for (const Extent& source : extents_) {
      if (source.port >= Port::kDst) continue;
      for (const Extent& other : extents_) {
        if (other.piece == source.piece) continue;
        if (other.port == Port::kDst) ConstrainResult(inst, step, halves, other, source);
        const bool read_together = with_banks_ && other.port < source.port && other.direct && source.direct;
        if (read_together && inst.opcode != visa::Opcode::kMath && !IsSend(inst.opcode))
          Relate(source.piece, Kind::kReadTogether, other.piece, inst.src(2).present() ? 1 : 0,
                 inst.src(2).present() ? 1 : 0);
      }
    }
  }

  void ConstrainMessageOperand(const Instruction& inst, const Extent& extent) {
    const int grfs = program_.kernel.grf_count;
    if (file_ == visa::File::kGrf && inst.end_of_thread && rules_.eot_grfs != 0 && extent.port != Port::kDst) {
      Add(extent.piece, Kind::kWithin, {}, grfs - rules_.eot_grfs, grfs - extent.rows);
    }
    if (file_ != visa::File::kAddress) return;
    const visa::SharedFunction unit = inst.shared_function();
    const bool lsc = unit >= visa::SharedFunction::kUgm && unit <= visa::SharedFunction::kTgm;
    const int word = &inst[extent.port] == &inst.descriptor() ? 0 : visa::Abi::kExtendedDescriptorByte / 2;
    // An LSC message takes its extended descriptor from any aligned words.
    if (word == 0 || !lsc) Add(extent.piece, Kind::kWithin, {}, word, word);
  }

  bool RunsInHalves(const Instruction& inst) const {
    const auto is_wide = [&](const Operand& operand) {
      return (operand.is_storage() || operand.kind == visa::OperandKind::kNull) && !operand.indirect &&
             (operand.region.ElementOf(inst.exec_size - 1) + 1) * SizeOf(operand.type) > row_bytes_;
    };
    return std::ranges::any_of(extents_, [](const Extent& extent) { return extent.rows > 1; }) || is_wide(inst.dst()) ||
           is_wide(inst.src(0)) || is_wide(inst.src(1)) || is_wide(inst.src(2));
  }

  // Whether each half of the instruction keeps to one of the operand's two rows.
  bool SplitsEvenly(const Instruction& inst, const Extent& extent) const {
    const int pitch = PitchOf(inst[extent.port], inst.exec_size);
    return extent.rows == 1 || (pitch > 0 && extent.byte_offset < pitch && pitch * inst.exec_size == 2 * row_bytes_);
  }

  bool HaveSameBytes(const Instruction& inst, const Extent& dst, const Extent& source) const {
    const Operand& from = inst[source.port];
    return dst.direct && source.direct && dst.rows == source.rows && dst.byte_offset == source.byte_offset &&
           SizeOf(from.type) == SizeOf(inst.dst().type) &&
           (inst.exec_size == 1 || PitchOf(from, inst.exec_size) == PitchOf(inst.dst(), inst.exec_size));
  }

  void ConstrainResult(const Instruction& inst, int step, bool halves, const Extent& dst, const Extent& source) {
    // Pieces that are both occupied in one slot are kept apart anyway.
    const auto spans_step = [&](const Extent& extent) {
      const spill::Piece& piece = pieces_[extent.piece];
      return values_.cell(piece.cell).rows == extent.rows && piece.slots.Covers(visa::ReadSlot(step)) &&
             piece.slots.Covers(visa::WriteSlot(step));
    };
    if (spans_step(source) || spans_step(dst)) return;
    const bool same_bytes = HaveSameBytes(inst, dst, source);
    if (inst.is_copy() && same_bytes) Relate(dst.piece, Kind::kCopy, source.piece);
    if (file_ != visa::File::kGrf) return;
    Overlap rule = OverlapRule(inst, source.port, rules_);
    if (rule == Overlap::kTwoHalves) {
      if (!halves || (same_bytes && dst.rows == 1)) return;
      if (SplitsEvenly(inst, dst) && SplitsEvenly(inst, source))
        return Relate(dst.piece, Kind::kApart, source.piece, source.rows - 1, source.rows - 1);
      rule = same_bytes ? Overlap::kSameOrApart : Overlap::kApart;
    }
    if (rule == Overlap::kAny) return;
    const bool may_coincide = rule == Overlap::kSameOrApart && dst.rows == source.rows;
    Relate(dst.piece, may_coincide ? Kind::kApartOrSame : Kind::kApart, source.piece, 1 - dst.rows, source.rows - 1);
    if (may_coincide && IsDpas(inst.opcode)) Relate(dst.piece, Kind::kCopy, source.piece);
  }

  const spill::Program& program_;
  const spill::Values& values_;
  const spill::Pieces& pieces_;
  bool with_banks_;
  const visa::IntelRules& rules_;
  visa::File file_;
  int row_bytes_;
  bool is_function_ = program_.kernel.IsFunction();
  std::vector<Extent> extents_;  // of the current step
  std::vector<std::pair<PieceId, Constraint>> found_;
};

}  // namespace

void FindConstraints(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                     bool with_banks, Constraints& constraints) {
  constraints.Build(pieces.pieces.size(), ConstraintFinder(program, values, pieces, with_banks).Find());
}

}  // namespace spillway::regalloc
