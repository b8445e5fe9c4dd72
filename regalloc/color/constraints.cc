#include "regalloc/color/constraints.h"

#include <algorithm>
#include <span>
#include <vector>

#include "regalloc/color/overlap.h"
#include "spill/problem/shorthands.h"

namespace spillway::regalloc {
namespace {

using host::Overlap;
using spill::Access;
using spill::AccessId;
using Kind = Constraint::Kind;

// The rows of one operand.
struct OperandRows {
  PieceId piece;
  int rows = 0;
  const Access* access = nullptr;  // of its first row
  const host::Operand* operand = nullptr;
};

class ConstraintFinder {
 public:
  ConstraintFinder(const spill::Program& program, const spill::Values& values, const spill::Pieces& pieces,
                   bool with_banks)
      : program_(program),
        values_(values),
        pieces_(pieces),
        with_banks_(with_banks && values.space().reads.rule != visa::StallRule::kNone) {}

  std::vector<std::pair<PieceId, Constraint>> Find() {
    const IdVector<AccessId, Access>& accesses = values_.table().accesses;
    const IdVector<spill::RootId, spill::Root>& roots = values_.table().roots;
    const AccessId end = accesses.next_id();
    found_.reserve(with_banks_ ? accesses.size() : accesses.size() / 2);
    for (AccessId first(0), last(0); first < end; first = last) {
      const int step = accesses[first].step;
      bool has_places = false;
      for (; last < end && accesses[last].step == step; last = last.next())
        has_places |= accesses[last].placement != spill::Placement::kFree || roots[accesses[last].root].owns_rows;
      if (!has_places && !MayRelate(step, last.index() - first.index())) continue;
      extents_.clear();
      for (const AccessId id : IdRange<AccessId>{first, last}) {
        if (accesses[id].needs_register()) Collect(id, accesses[id]);
      }
      if (!extents_.empty()) Constrain(step);
    }
    for (const host::Preference& preference : program_.code.problem().preferences) AddPreference(preference);
    return std::move(found_);
  }

 private:
  void AddPreference(const host::Preference& preference) {
    const spill::RootId root = values_.table().root_of[spill::VarId(preference.variable)];
    for (int row = 0; root.valid() && row < values_.table().roots[root].rows; ++row) {
      const spill::CellId cell = values_.table().CellAt(root, row);
      if (values_.cell(cell).row != row) continue;
      for (const PieceId id : pieces_.of_cell[cell]) Add(id, Kind::kCopy, {}, preference.first_register + row, 0);
    }
  }

  // Whether an instruction with so many accesses can have a rule or a wish between two of them.
  bool MayRelate(int step, int accesses) const {
    if (accesses < 2) return false;
    const host::Instruction& inst = program_.InstAt(step);
    return values_.table().rules[step].any || inst.kind == host::InstructionKind::kCopy ||
           (with_banks_ && !inst.bypasses_read_ports);
  }

  Constraint& Add(PieceId piece, Kind kind, PieceId other, int low, int high) {
    auto& [key, rule] = found_.emplace_back();
    key = piece;
    rule.other = other;
    rule.low = static_cast<int16_t>(low);
    rule.high = static_cast<int16_t>(high);
    rule.kind = kind;
    return rule;
  }

  void Relate(PieceId a, Kind kind, PieceId b, int low = 0, int high = 0) {
    Add(a, kind, b, low, high);
    Add(b, kind, a, -high, -low);
  }

  void Collect(AccessId id, const Access& access) {
    const PieceId piece = pieces_.piece_of[id];
    if (access.placement == spill::Placement::kFixed) Add(piece, Kind::kWithin, {}, access.row, access.row);
    // An epilogue restores the registers that were saved, so a function cannot leave an output there.
    if (access.placement == spill::Placement::kHome && !access.indirect && values_.space().must_save.Any())
      Add(piece, Kind::kUnsaved, {}, 0, access.rows - 1);
    if (!access.operand.valid()) return;
    if (access.continues) {
      extents_.back().rows += access.rows;
    } else {
      extents_.push_back({piece, access.rows, &access, &program_.code[access.operand]});
    }
  }

  // Where the operand starts in its first row.
  int UnitOf(const OperandRows& extent) const {
    const spill::RowSpace& space = values_.space();
    return (FirstUnitOf(program_.code, space, *extent.operand) + values_.OffsetInShared(extent.access->cell)) &
           (space.row_units() - 1);
  }

  // Whether the operand has more rows, which are reserved.
  bool IsClipped(const OperandRows& extent) const {
    const spill::RowSpace& space = values_.space();
    return extent.access->placement == spill::Placement::kFixed &&
           UnitOf(extent) + UnitsOf(program_.code, space, *extent.operand) > extent.rows * space.row_units();
  }

  bool CanCoincide(const OperandRows& result, const OperandRows& source) const {
    return result.rows == source.rows && UnitOf(result) == UnitOf(source) && !IsClipped(result) && !IsClipped(source);
  }

  // Pieces that are both occupied in one tick are kept apart anyway. But a source that has a link may end early.
  bool SpansStep(const OperandRows& extent, int step) const {
    const spill::Piece& piece = pieces_[extent.piece];
    const bool may_end_early = piece.tied || (!piece.writes && !piece.pinned && piece.out.valid());
    return !may_end_early && piece.ticks.begin <= spill::ReadTick(step) && piece.ticks.end > spill::WriteTick(step) &&
           values_.cell(piece.cell).rows == extent.rows;
  }

  void Constrain(int step) {
    const host::Instruction& inst = program_.InstAt(step);
    size_t source_count = 0;
    for (const OperandRows& extent : extents_) {
      source_count += extent.access->writes() ? 0 : 1;
      if (extent.operand->lowest_register == host::kNone) continue;
      Add(extent.piece, Kind::kWithin, {}, extent.operand->lowest_register,
          extent.operand->highest_register + 1 - extent.rows);
    }
    const std::span<const OperandRows> sources = std::span(extents_).first(source_count);
    const bool is_copy = inst.kind == host::InstructionKind::kCopy;
    for (const OperandRows& result : std::span(extents_).subspan(source_count)) {
      if (!(is_copy || values_.table().rules[step].any) || SpansStep(result, step)) continue;
      for (const OperandRows& source : sources) {
        if (source.piece == result.piece || SpansStep(source, step)) continue;
        if (is_copy && source.access->operand.index() == inst.first_operand && CanCoincide(result, source))
          Relate(result.piece, Kind::kCopy, source.piece);
        ConstrainResult(result, source);
      }
    }
    if (with_banks_ && !inst.bypasses_read_ports) RelateReads(sources);
  }

  void ConstrainResult(const OperandRows& result, const OperandRows& source) {
    const Overlap rule = RuleBetween(*result.operand, *source.operand);
    if (rule == Overlap::kAny || spill::IsClobber(*result.operand)) return;
    const bool can_coincide = rule != Overlap::kHalves && CanCoincide(result, source);
    if (can_coincide && rule == Overlap::kInPlace) Relate(result.piece, Kind::kCopy, source.piece);
    const Distances barred = BarredDistances(rule, result.rows, source.rows, can_coincide);
    if (!barred.empty())
      Relate(result.piece, barred.but_zero ? Kind::kApartOrSame : Kind::kApart, source.piece, barred.low, barred.high);
  }

  void RelateReads(std::span<const OperandRows> sources) {
    const bool three = sources.size() > 2 || (!sources.empty() && sources.back().operand->read_port == 2);
    const std::span<const OperandRows> ported = sources.first(std::min<size_t>(sources.size(), kMostRelatedReads));
    const bool streams = std::ranges::any_of(
        ported, [this](const OperandRows& each) { return values_.space().reads.IsStream(each.rows); });
    const auto port_of = [&](const OperandRows& each) {
      return each.operand->read_port != host::kNone ? each.operand->read_port : static_cast<int>(&each - ported.data());
    };
    for (size_t later = 1; later < ported.size(); ++later) {
      for (const OperandRows& earlier : ported.first(ported[later].access->direct ? later : 0)) {
        if (!earlier.access->direct || earlier.piece == ported[later].piece) continue;
        const Kind kind = streams ? Kind::kStreamed : Kind::kReadTogether;
        Add(ported[later].piece, kind, earlier.piece, port_of(ported[later]), 0).with_third_read = three;
        Add(earlier.piece, kind, ported[later].piece, port_of(earlier), 0).with_third_read = three;
      }
    }
  }

  // No machine reads more at once, and the wishes grow with the square.
  static constexpr size_t kMostRelatedReads = 8;

  const spill::Program& program_;
  const spill::Values& values_;
  const spill::Pieces& pieces_;
  bool with_banks_;
  std::vector<OperandRows> extents_;  // of the current step, sources first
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
