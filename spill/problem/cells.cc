#include "spill/problem/cells.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "spill/problem/shorthands.h"

namespace spillway::spill {
namespace {

using host::Overlap;

// Rows of up to this size are parts of one value, such as the halves of a flag, to the rule about masked writes.
constexpr int kSmallRowBytes = 4;

// The units that an operand touches, counted from the start of its root.
struct Span {
  int begin = 0;
  int end = 0;
  const host::Operand& operand;

  // Of a row that it reaches into.
  uint64_t MaskAt(int start, int width) const {
    const uint64_t range = ~uint64_t{0} >> (64 - std::min(end - start, width)) & ~uint64_t{0}
                                                                                     << std::max(0, begin - start);
    return operand.pattern == 0 ? range : range & std::rotl(operand.pattern, begin - start);
  }

  Lanes LanesAt(int start) const {
    const int pitch = operand.pitch;
    if (pitch == 0 || (operand.header != 0 && start < begin + operand.header)) return {};
    int distance = start - (begin & -pitch) - operand.header;
    if (operand.period != 0) {
      if (distance < 0) return {};
      distance %= operand.period;
    }
    const int shift = distance + operand.first_channel * pitch;
    return shift <= INT16_MAX ? Lanes{static_cast<int16_t>(pitch), static_cast<int16_t>(shift)} : Lanes();
  }
};

class CellFinder {
 public:
  CellFinder(const Program& program, const RowSpace& space, const Shorts& shorts, CellTable& table)
      : code_(program.code),
        steps_(program.steps),
        shorts_(shorts),
        table_(table),
        file_(space.file),
        row_units_(space.row_units()),
        row_shift_(std::countr_zero(static_cast<unsigned>(row_units_))),
        has_small_rows_(space.row_bytes <= kSmallRowBytes) {
    table_.space = space;
  }

  void Run(int kept_roots) {
    Restart(kept_roots);
    SurveyVariables();
    for (int step = 0; step < steps_.count(); ++step) {
      if (const InstId inst = steps_.InstAt(step); inst.valid() && code_.MayName(inst, file_))
        AddInstruction(inst, step);
    }
    const AccessId first_at_entry = table_.accesses.next_id();
    AddEntry();
    for (const host::Preference& preference : code_.problem().preferences) {
      if (const RootId root = table_.root_of[VarId(preference.variable)]; root.valid())
        table_.roots[root].owns_rows = true;
    }
    CutCells();
    ListAccesses(first_at_entry);
  }

 private:
  // What the operands of one instruction ask, as far as they have been seen.
  struct Demands {
    bool has_source = false;
    bool has_free_source = false;  // which a result may overlap
    bool wants_same_byte = false;
    bool starts_inside_row = false;
    bool has_rule = false;
    bool writes_early = false;
    bool parts_lanes = false;
  };

  void Restart(int kept_roots) {
    table_.roots.Resize(std::max(1, kept_roots));
    table_.root_of.Assign(code_.variables().size());
    table_.roots[kFileRoot] = {};
    for (const RootId id : IdRange<RootId>{kFileRoot.next(), table_.roots.next_id()}) {
      table_.roots[id] = DescribeRoot(table_.roots[id].variable);
      table_.root_of[table_.roots[id].variable] = id;
    }
    table_.fixed_variables.clear();
    table_.fixed_strides.clear();
    table_.accesses.Clear();
    table_.untracked.clear();
    table_.copies.clear();
    table_.rules.assign(steps_.count(), {});
  }

  void SurveyVariables() {
    int count = 0;
    for (const VarId id : code_.VariablesIn(file_)) {
      if (shorts_.Has(id)) continue;
      const VariableFacts& facts = code_.FactsOf(id);
      ++count;
      Root& whole = table_.roots[kFileRoot];
      if (!whole.bank.valid()) whole.bank = facts.bank;
      const host::Variable& variable = code_[id];
      if (variable.fixed_byte == host::kNone) {
        if (variable.input != host::Input::kNo) inputs_.push_back(id);
        continue;
      }
      table_.root_of[id] = kFileRoot;
      table_.fixed_variables.push_back(id);
      whole.follows_thread |= facts.follows_thread;
      const int row_bytes = table_.space.row_bytes;
      const int first = variable.fixed_byte / row_bytes;
      const int rows = CeilDiv(variable.fixed_byte + facts.size_bytes, row_bytes) - first;
      whole.rows = std::max(whole.rows, first + rows);
      whole.size_bytes = whole.rows * row_bytes;
      if (variable.input != host::Input::kNo) arriving_rows_.SetRun(first, rows);
      if (variable.input == host::Input::kForAll) arriving_for_all_.SetRun(first, rows);
      if (facts.align_bytes > row_bytes && variable.fixed_byte % facts.align_bytes == 0)
        NoteStride(first, rows, facts.align_bytes / row_bytes);
    }
    table_.roots.Reserve(count + 1);
    table_.accesses.Reserve(std::min(8 * count, code_.operand_count()) + 64);
  }

  void NoteStride(int first, int rows, int stride) {
    table_.fixed_strides.resize(table_.space.rows, 1);
    for (int row = first; row < first + rows; ++row)
      table_.fixed_strides[row] = std::min(RegisterSet::kSize, std::lcm(table_.fixed_strides[row], stride));
  }

  Root DescribeRoot(VarId id) const {
    const VariableFacts& facts = code_.FactsOf(id);
    const host::Spilling spilling = code_[id].spilling;
    return {.variable = id,
            .bank = facts.bank,
            .rows = code_.RowsOf(id).count(),
            .size_bytes = facts.size_bytes,
            .align_bytes = facts.align_bytes,
            .pinned = spilling == host::Spilling::kNever || spilling == host::Spilling::kOnlyAtCalls,
            .follows_thread = facts.follows_thread};
  }

  RootId RootFor(VarId id) {
    RootId& known = table_.root_of[id];
    return known.valid() ? known : known = table_.roots.Add(DescribeRoot(id));
  }

  void AddInstruction(InstId inst, int step) {
    const IdRange<OperandId> operands = code_.OperandsOf(inst);
    const host::InstructionKind kind = code_[inst].kind;
    if (kind == host::InstructionKind::kCopy && code_.UseOf(operands.first).file == file_)
      table_.copies.push_back(step);
    const auto is_long = [this](const RowUse& use) { return use.file == file_ && !shorts_.Has(use.variable); };
    Demands demands;
    bool has_result = false;
    for (const OperandId id : operands) {
      if (!is_long(code_.UseOf(id))) continue;
      has_result |= code_.UseOf(id).effect != Effect::kRead;
      if (code_.UseOf(id).effect == Effect::kRead) AddOperand(id, step, demands);
    }
    if (!has_result) return;
    for (const OperandId id : operands) {
      if (code_.UseOf(id).effect != Effect::kRead && is_long(code_.UseOf(id)))
        AddOperand(id, step, demands).owns_rows |= kind == host::InstructionKind::kCall;
    }
    StepRules& rules = table_.rules[step];
    rules.any = demands.has_rule;
    rules.writes_early = demands.writes_early || (demands.has_source && !demands.has_free_source);
    rules.parts_lanes = demands.parts_lanes || (demands.wants_same_byte && demands.starts_inside_row);
  }

  void NoteOverlap(const Span& span, Demands& demands) const {
    const host::Operand& operand = span.operand;
    const bool is_source = operand.effect == Effect::kRead;
    const bool apart = operand.overlap == Overlap::kApart;
    demands.has_source |= is_source;
    demands.has_free_source |= is_source && !apart;
    demands.starts_inside_row |= operand.pitch != 0 && (span.begin & (row_units_ - 1)) != 0;
    if (operand.overlap == Overlap::kAny || IsClobber(operand)) return;
    demands.has_rule = true;
    demands.writes_early |= !is_source;
    if (is_source && operand.pitch == 0) return;
    const bool has_one_row = span.begin >> row_shift_ == (span.end - 1) >> row_shift_;
    demands.parts_lanes |= apart || (operand.overlap == Overlap::kHalves && has_one_row);
    demands.wants_same_byte |= operand.overlap != Overlap::kHalves;
  }

  // Returns its root. The access is filled in where it lies, since a copy would wait for all the narrow stores.
  Root& AddOperand(OperandId id, int step, Demands& demands) {
    const host::Operand& operand = code_[id];
    const VariableRows& rows = code_.RowsOf(VarId(operand.variable));
    const RootId root_id = RootFor(VarId(operand.variable));
    Root& root = table_.roots[root_id];
    Access& access = table_.accesses.AddDefault();
    access.step = step;
    access.operand = id;
    access.root = root_id;
    access.effect = operand.effect;
    if (operand.effect == Effect::kKill) {
      access.mask = ~uint64_t{0};
      access.rows = static_cast<int16_t>(root.rows);
      return root;
    }
    const int begin = rows.first_unit + operand.offset;
    const Span span{begin, operand.size != 0 ? begin + operand.size : rows.first_unit + rows.units, operand};
    access.direct = operand.reach == host::Reach::kNamed;
    access.indirect = operand.reach == host::Reach::kIndirect;
    access.unmasked = code_.IsUnmasked(operand);
    if (!access.direct || operand.stays) {
      access.placement = root_id == kFileRoot ? Placement::kFixed : Placement::kHome;
      root.homed |= root_id != kFileRoot;
      root.partly_homed |= root.homed && (span.begin >= row_units_ || span.end <= (root.rows - 1) * row_units_);
    }
    if (operand.lowest_register != host::kNone) root.owns_rows = true;
    if (has_small_rows_) root.written_unmasked |= access.direct && access.unmasked && access.writes();
    NoteOverlap(span, demands);
    CutIntoRuns(span);
    return root;
  }

  // Makes the last access into one for each run of rows that the span touches alike.
  void CutIntoRuns(const Span& span) {
    Access* access = &table_.accesses.back();
    int first = span.begin >> row_shift_;
    int last = (span.end - 1) >> row_shift_;
    if (access->root == kFileRoot && !ClipToTracked(first, last, *access)) {
      table_.untracked.push_back(access->operand);
      return table_.accesses.Resize(table_.accesses.size() - 1);
    }
    access->period_rows = static_cast<uint8_t>(span.operand.period >> row_shift_);
    const int first_lane_row = (span.begin + span.operand.header) >> row_shift_;
    for (uint64_t mask = span.MaskAt(first << row_shift_, row_units_);; access->continues = true) {
      access->mask = mask;
      access->row = static_cast<int16_t>(first);
      if (!access->unmasked) access->lanes = span.LanesAt(first << row_shift_);
      for (++first; first <= last; ++first) {
        mask = span.MaskAt(first << row_shift_, row_units_);
        if (mask != access->mask || first == first_lane_row) break;
      }
      access->rows = static_cast<int16_t>(first - access->row);
      if (first > last) return;
      access = &table_.accesses[table_.accesses.Add(*access)];
    }
  }

  // An operand that reaches into reserved rows cannot move.
  bool ClipToTracked(int& first, int& last, Access& access) {
    const int rows = last - first;
    while (first <= last && !table_.space.tracked.Test(first)) ++first;
    while (first <= last && !table_.space.tracked.Test(last)) --last;
    if (last - first != rows) access.placement = Placement::kFixed;
    if (first <= last) used_rows_.SetRun(first, last - first + 1);
    return first <= last;
  }

  // Defines the inputs, and those of the rows that fixed ones arrive in which are used or could be given to another.
  void AddEntry() {
    const RegisterSet rows = (inputs_.empty() ? used_rows_ : ~RegisterSet()) & arriving_rows_ & table_.space.tracked;
    for (int row = rows.First(); row >= 0; row = rows.First(row + 1)) {
      table_.accesses.Add({.mask = LowBits(row_units_),
                           .root = kFileRoot,
                           .row = static_cast<int16_t>(row),
                           .rows = 1,
                           .effect = Effect::kWrite,
                           .placement = Placement::kFixed,
                           .unmasked = arriving_for_all_.Test(row)});
    }
    for (const VarId id : inputs_) {
      const RootId root = RootFor(id);
      table_.roots[root].homed = true;
      table_.accesses.Add({.root = root,
                           .effect = Effect::kWrite,
                           .placement = Placement::kHome,
                           .unmasked = code_[id].input == host::Input::kForAll});
      CutIntoRuns({0, code_.RowsOf(id).units, host::Operand()});
    }
  }

  void CutCells() {
    int rows = 0;
    for (Root& root : table_.roots) root.first_row = std::exchange(rows, rows + root.rows);
    // A valid id marks a row that starts a cell, until the numbering below replaces it.
    std::vector<CellId>& cell_of_row = table_.cell_of_row;
    cell_of_row.assign(rows + 1, CellId());
    for (const Access& access : table_.accesses) {
      const int row = table_.roots[access.root].first_row + access.row;
      cell_of_row[row] = cell_of_row[row + access.rows] = CellId(0);
    }
    table_.cells.Clear();
    table_.cells.Reserve(rows + rows / 4);
    table_.accesses_by_cell.reserve(2 * static_cast<size_t>(table_.accesses.size()));
    for (const RootId id : table_.roots.ids()) {
      const Root& root = table_.roots[id];
      for (int row = 0; row < root.rows; ++row) {
        if (row == 0 || cell_of_row[root.first_row + row].valid()) table_.cells.AddDefault() = {id, row};
        ++table_.cells.back().rows;
        cell_of_row[root.first_row + row] = table_.cells.next_id().previous();
      }
    }
  }

  template <typename Visit>
  void ForEachCell(const Access& access, Visit visit) {
    Cell* cell = &table_.cells[access.cell];
    visit(*cell);
    for (int rows = access.rows - cell->rows; rows > 0; rows -= cell->rows) visit(*++cell);
  }

  void ListAccesses(AccessId first_at_entry) {
    for (Access& access : table_.accesses) {
      access.cell = table_.CellAt(access.root, access.row);
      ForEachCell(access, [](Cell& cell) { ++cell.access_count; });
    }
    int total = 0;
    for (Cell& cell : table_.cells)
      cell.first_access = std::exchange(total, total + std::exchange(cell.access_count, 0));
    table_.accesses_by_cell.resize(total);
    AccessId* const listed = table_.accesses_by_cell.data();
    for (const IdRange<AccessId> range :
         {IdRange<AccessId>{first_at_entry, table_.accesses.next_id()}, {AccessId(0), first_at_entry}}) {
      for (const AccessId id : range)
        ForEachCell(table_.accesses[id], [=](Cell& cell) { listed[cell.first_access + cell.access_count++] = id; });
    }
  }

  const Code& code_;
  const Steps& steps_;
  const Shorts& shorts_;
  CellTable& table_;
  int file_;
  int row_units_;
  int row_shift_;
  bool has_small_rows_;
  std::vector<VarId> inputs_;  // those that are not fixed
  // Of the file's own root.
  RegisterSet used_rows_;
  RegisterSet arriving_rows_;
  RegisterSet arriving_for_all_;
};

}  // namespace

bool CellTable::IsWholeOperand(AccessId id, const Cell& cell) const {
  const Access& access = accesses[id];
  const bool goes_on = id.next() < accesses.next_id() && accesses[id.next()].continues;
  return access.direct && access.placement == Placement::kFree && access.rows == cell.rows && !access.continues &&
         !goes_on;
}

void FindCells(const Program& program, const RowSpace& space, const Shorts& shorts, int kept_roots, CellTable& table) {
  CellFinder(program, space, shorts, table).Run(kept_roots);
}

}  // namespace spillway::spill
