#include "regalloc/color/constraints.h"

#include <algorithm>
#include <span>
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
  AccessId access;  // of its first row
  Port port = Port::kDst;
  bool direct = false;
};

// The bytes from one channel to the next, or -1 if that varies.
int PitchOf(const Operand& operand, int channels) {
  const int stride = operand.region.UniformStride(channels);
  return stride < 0 ? -1 : stride * SizeOf(operand.type);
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
    const AccessId end = accesses.next_id();
    found_.reserve(with_banks_ ? accesses.size() : accesses.size() / 2);
    for (const AccessId id : accesses.ids()) {
      const Access& access = accesses[id];
      if (access.effect != visa::Effect::kKill) Collect(id, access);
      if (extents_.empty() || (id.next() < end && accesses[id.next()].step == access.step)) continue;
      Constrain(program_.InstAt(access.step), access.step);
      extents_.clear();
    }
    return std::move(found_);
  }

 private:
  void Add(PieceId piece, Kind kind, PieceId other, int low, int high) {
    auto& [key, rule] = found_.emplace_back();
    key = piece;
    rule.other = other;
    rule.low = static_cast<int16_t>(low);
    rule.high = static_cast<int16_t>(high);
    rule.kind = kind;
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
    Extent& extent = extents_.emplace_back();
    extent.piece = piece;
    extent.rows = access.rows;
    extent.access = id;
    extent.port = access.port;
    extent.direct = access.direct;
  }

  // Where the operand starts in its first row.
  int ByteOf(const Instruction& inst, const Extent& extent) const {
    const Access& access = values_.access(extent.access);
    const Operand& operand = inst[extent.port];
    const bool placed = access.root == spill::RootId(0) && operand.is_variable();
    const int base = placed ? program_.kernel.variables[operand.variable()].location : 0;
    return (base + operand.offset + values_.OffsetInHost(access.cell)) & (row_bytes_ - 1);
  }

  // Pieces that are both occupied in one slot are kept apart anyway.
  bool SpansStep(const Extent& extent, int step) const {
    const spill::Piece& piece = pieces_[extent.piece];
    return piece.slots.begin <= visa::ReadSlot(step) && piece.slots.end > visa::WriteSlot(step) &&
           values_.cell(piece.cell).rows == extent.rows;
  }

  void Constrain(const Instruction& inst, int step) {
    if (IsSend(inst.opcode)) {
      for (const Extent& extent : extents_) ConstrainMessageOperand(inst, extent);
    }
    // Extents come in the order of their ports.
    const auto results = std::ranges::find_if(extents_, [](const Extent& each) { return each.port >= Port::kDst; });
    const std::span<const Extent> sources(extents_.begin(), results);
    for (auto dst = results; dst != extents_.end() && dst->port == Port::kDst; ++dst) {
      if (SpansStep(*dst, step)) continue;
      for (const Extent& source : sources) {
        if (source.piece != dst->piece && !SpansStep(source, step)) ConstrainResult(inst, *dst, source);
      }
    }
    if (with_banks_ && inst.opcode != visa::Opcode::kMath && !IsSend(inst.opcode)) RelateReads(inst, sources);
  }

  void RelateReads(const Instruction& inst, std::span<const Extent> sources) {
    const int three = inst.src(2).present() ? 1 : 0;
    for (size_t later = 1; later < sources.size(); ++later) {
      for (const Extent& earlier : sources.first(sources[later].direct ? later : 0)) {
        if (earlier.direct && earlier.piece != sources[later].piece)
          Relate(sources[later].piece, Kind::kReadTogether, earlier.piece, three, three);
      }
    }
  }

  void ConstrainMessageOperand(const Instruction& inst, const Extent& extent) {
    const int grfs = program_.kernel.grf_count;
    if (file_ == visa::File::kGrf && inst.end_of_thread && rules_.eot_grfs != 0 && extent.port != Port::kDst) {
      Add(extent.piece, Kind::kWithin, {}, grfs - rules_.eot_grfs, grfs - extent.rows);
    }
    if (file_ != visa::File::kAddress) return;
    const int word = &inst[extent.port] == &inst.descriptor() ? 0 : visa::Abi::kExtendedDescriptorByte / 2;
    // An LSC message takes its extended descriptor from any aligned words.
    if (word == 0 || !IsLsc(inst.shared_function())) Add(extent.piece, Kind::kWithin, {}, word, word);
  }

  bool RunsInHalves(const Instruction& inst) const {
    const auto is_wide = [&](const Operand& operand) {
      return (operand.is_storage() || operand.kind == visa::OperandKind::kNull) && !operand.indirect &&
             (operand.region.LastElement(inst.exec_size) + 1) * SizeOf(operand.type) > row_bytes_;
    };
    return std::ranges::any_of(extents_, [](const Extent& extent) { return extent.rows > 1; }) || is_wide(inst.dst()) ||
           is_wide(inst.src(0)) || is_wide(inst.src(1)) || is_wide(inst.src(2));
  }

  // Whether each half of the instruction keeps to one of the operand's two rows.
  bool SplitsEvenly(const Instruction& inst, const Extent& extent) const {
    const int pitch = PitchOf(inst[extent.port], inst.exec_size);
    return extent.rows == 1 || (pitch > 0 && ByteOf(inst, extent) < pitch && pitch * inst.exec_size == 2 * row_bytes_);
  }

  bool HaveSameBytes(const Instruction& inst, const Extent& dst, const Extent& source) const {
    const Operand& from = inst[source.port];
    return dst.direct && source.direct && dst.rows == source.rows && ByteOf(inst, dst) == ByteOf(inst, source) &&
           SizeOf(from.type) == SizeOf(inst.dst().type) &&
           (inst.exec_size == 1 || PitchOf(from, inst.exec_size) == PitchOf(inst.dst(), inst.exec_size));
  }

  void ConstrainResult(const Instruction& inst, const Extent& dst, const Extent& source) {
    if (inst.opcode == visa::Opcode::kMov && inst.is_copy() && HaveSameBytes(inst, dst, source))
      Relate(dst.piece, Kind::kCopy, source.piece);
    if (file_ != visa::File::kGrf) return;
    Overlap rule = OverlapRule(inst, source.port, rules_);
    if (rule == Overlap::kTwoHalves) {
      if (!RunsInHalves(inst) || (dst.rows == 1 && HaveSameBytes(inst, dst, source))) return;
      if (SplitsEvenly(inst, dst) && SplitsEvenly(inst, source))
        return Relate(dst.piece, Kind::kApart, source.piece, source.rows - 1, source.rows - 1);
      rule = HaveSameBytes(inst, dst, source) ? Overlap::kSameOrApart : Overlap::kApart;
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
  const std::vector<std::pair<PieceId, Constraint>> found =
      ConstraintFinder(program, values, pieces, with_banks).Find();
  constraints.of_piece.Build(pieces.pieces.size(), found);
  constraints.kinds.Assign(pieces.pieces.size());
  for (const auto& [piece, rule] : found) constraints.kinds[piece] |= BitOf(rule.kind);
}

}  // namespace spillway::regalloc
