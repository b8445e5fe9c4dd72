#include "visa/analysis/cells.h"

#include <algorithm>
#include <bit>

#include "visa/ir/abi.h"
#include "visa/ir/port_set.h"

namespace spillway::visa {
namespace {

constexpr int kDescriptorAlignment = 8;

// For each variable, the one block that writes it and then reads it, or no block if it may cross a border.
IdVector<VarId, BlockId> FindLocalVariables(const Kernel& kernel) {
  IdVector<VarId, BlockId> home(kernel.variables.size());
  std::vector<bool> seen(kernel.variables.size());
  for (const BlockId block : kernel.blocks.ids()) {
    for (const InstId id : kernel.blocks[block].instructions) {
      const Instruction& inst = kernel.instructions[id];
      for (const Port port : kPorts) {
        if (!inst[port].is_variable()) continue;
        const VarId variable = inst[port].variable();
        const bool starts = !seen[variable.index()] && Writes(inst, port) && !kernel.variables[variable].output;
        home[variable] = starts || home[variable] == block ? block : BlockId();
        seen[variable.index()] = true;
      }
    }
  }
  return home;
}

class CellFinder {
 public:
  CellFinder(const AccessContext& context, const RowSpace& space, CellTable& table)
      : context_(context),
        kernel_(context.kernel),
        table_(table),
        file_(space.file),
        row_units_(space.row_units()),
        row_shift_(std::countr_zero(static_cast<unsigned>(row_units_))) {
    table_.space = space;
    table_.roots.Clear();
    table_.roots.Reserve(kernel_.variables.size() + 1);
    table_.root_of.Assign(kernel_.variables.size());
    table_.accesses.Clear();
    table_.accesses.Reserve(file_ == File::kGrf ? 3 * kernel_.instructions.size() + 64 : 0);
    table_.roots.Add({VarId(), space.rows, file_ == File::kFlag ? 4 : 1});
  }

  void Run() {
    FindInputsAndOutputs();
    if (context_.runs_unguarded) local_to_ = FindLocalVariables(kernel_);
    for (const BlockId block : kernel_.blocks.ids()) {
      for (const InstId id : kernel_.blocks[block].instructions)
        AddInstruction(kernel_.instructions[id], context_.steps.StepOf(block, id));
      AddImplicit(block);
    }
    const AccessId first_at_entry = table_.accesses.next_id();
    AddEntry();
    CutCells();
    ListAccesses(first_at_entry);
  }

 private:
  static constexpr RootId kFileRoot{0};

  void FindInputsAndOutputs() {
    for (const VarId id : kernel_.variables.ids()) {
      const Variable& variable = kernel_.variables[id];
      if (variable.file != file_ || variable.alias.valid() || variable.size_bytes == 0) continue;
      if (variable.output) outputs_.push_back(id);
      if (variable.input && !variable.placed()) inputs_.push_back(id);
      if (variable.placed() && variable.builtin == Builtin::kNone) {
        const int last = (variable.location + variable.size_bytes - 1) / table_.space.row_bytes;
        declared_rows_ |= RegisterSet::Range(variable.location / table_.space.row_bytes, last + 1);
      }
    }
  }

  RootId RootFor(VarId id) {
    RootId& known = table_.root_of[id];
    return known.valid() ? known : known = AddRoot(id);
  }

  RootId AddRoot(VarId id) {
    const Variable& variable = kernel_.variables[id];
    if (variable.placed()) return kFileRoot;
    Root root{id, (UnitsPerByte(file_) * variable.size_bytes + row_units_ - 1) >> row_shift_,
              std::max(2 * variable.align_words, SizeOf(variable.type))};
    // Anything of two words or more starts on a dword, as does a flag that needs both halves of its register.
    const bool is_wide = variable.size_bytes >= (file_ == File::kFlag ? 3 : 4);
    if (is_wide && file_ != File::kAddress) root.align_bytes = std::max(root.align_bytes, 4);
    root.pinned = variable.no_spill;
    return table_.roots.Add(root);
  }

  int UnitsBefore(VarId id) const { return UnitsPerByte(file_) * std::max(0, kernel_.variables[id].location); }

  void AddInstruction(const Instruction& inst, int step) {
    const bool follows_addresses = file_ == File::kGrf && context_.points_to != nullptr;
    const auto is_storage = [](const Operand& operand) { return operand.is_storage(); };
    const bool is_plain = file_ == File::kGrf && HasPlainRegions(inst.opcode) && !context_.runs_unguarded;
    for (const Port port : follows_addresses ? PortsWhere(inst, is_storage) : PortsIn(inst, file_)) {
      if (is_plain && AddPlainOperand(inst, port, step)) continue;
      if (inst[port].file == file_) AddOperand(inst, port, step);
      if (follows_addresses && inst[port].indirect) AddTargets(inst, port, step);
    }
  }

  void AddTargets(const Instruction& inst, Port port, int step) {
    Access access{.step = step, .effect = port == Port::kDst ? Effect::kMayWrite : Effect::kRead, .port = port};
    access.indirect = access.unmasked = true;
    const Instruction& original = &context_.input == &kernel_ ? inst : context_.input.instructions[inst.origin];
    for (const VarId target : context_.points_to->TargetsOf(original[port])) AddWholeVariable(target, access);
  }

  // What AddOperand comes to for most operands: a GRF variable in arithmetic, with the same bytes in each row.
  bool AddPlainOperand(const Instruction& inst, Port port, int step) {
    const Operand& operand = inst[port];
    if (!operand.is_variable() || !operand.is_direct(File::kGrf) || port == Port::kFlag) return false;
    const RootId id = RootFor(operand.variable());
    const Footprint footprint = Footprint::OfRegion(inst, operand, inst.exec_size);
    const int first = footprint.begin >> row_shift_;
    const int rows = ((footprint.end - 1) >> row_shift_) + 1 - first;
    const uint64_t mask = footprint.MaskAt(first << row_shift_, row_units_);
    if (id == kFileRoot || (rows > 1 && (rows > 2 || mask != footprint.MaskAt((first + 1) << row_shift_, row_units_))))
      return false;
    Root& root = table_.roots[id];
    if (root.align_bytes < row_units_) Tighten(inst, port, root);
    root.rows = std::max(root.rows, first + rows);
    const Effect write = inst.writes_conditionally() ? Effect::kMayWrite : Effect::kWrite;
    table_.accesses.AddDefault() = Access{.mask = mask,
                                          .step = step,
                                          .root = id,
                                          .lanes = footprint.LanesAt(first << row_shift_, row_units_),
                                          .row = static_cast<int16_t>(first),
                                          .rows = static_cast<int16_t>(rows),
                                          .effect = port == Port::kDst ? write : Effect::kRead,
                                          .port = port,
                                          .direct = true,
                                          .unmasked = inst.no_mask,
                                          .wide = footprint.end - footprint.begin > row_units_};
    return true;
  }

  void AddOperand(const Instruction& inst, Port port, int step) {
    const Operand& operand = inst[port];
    if (inst.opcode == Opcode::kPseudoKill) return AddKill(operand, step);
    Footprint footprint = FootprintOf(inst, port, kernel_.grf_bytes());
    Access access{.step = step, .root = operand.is_variable() ? RootFor(operand.variable()) : kFileRoot, .port = port};
    if (inst.opcode == Opcode::kLifetimeEnd) return;
    // A message with no response still names a destination.
    if (footprint.empty()) footprint = {.begin = operand.offset, .end = operand.offset + 1};
    if (access.root == kFileRoot && operand.is_variable()) {
      footprint.begin += UnitsBefore(operand.variable());
      footprint.end += UnitsBefore(operand.variable());
    }
    access.direct = true;
    access.unmasked = inst.no_mask || IsBranch(inst.opcode);
    if (access.root != kFileRoot) Tighten(inst, port, table_.roots[access.root]);
    const bool unused_response = port == Port::kDst && IsSend(inst.opcode) && inst.dst_rows == 0;
    access.wide = footprint.end - footprint.begin > row_units_;
    if (Writes(inst, port) && !unused_response) {
      if (Reads(inst, port)) AddRows(footprint, access);
      table_.roots[access.root].written_unmasked |= inst.no_mask && file_ != File::kGrf;
      const bool conditional = port == Port::kFlag ? inst.predicated() : inst.writes_conditionally();
      access.effect = conditional || MayBeSkipped(inst, operand, step) ? Effect::kMayWrite : Effect::kWrite;
    }
    AddRows(footprint, access);
  }

  // The store that follows a skipped write still runs, so the register has to hold the old value.
  bool MayBeSkipped(const Instruction& inst, const Operand& written, int step) const {
    if (!context_.runs_unguarded || !inst.no_mask || inst.inserted()) return false;
    const BlockId block = context_.steps.BlockAt(step);
    const bool may_be_empty = context_.graph[block].divergent || kernel_.blocks[block].Has(BlockTag::kNoMaskWa);
    const bool has_own_rows = written.is_variable() && !kernel_.variables[written.variable()].placed();
    return may_be_empty && !(has_own_rows && local_to_[written.variable()] == block);
  }

  // The alignment that an operand needs, beyond what its declare says.
  void Tighten(const Instruction& inst, Port port, Root& root) const {
    const Operand& operand = inst[port];
    int needed = port == Port::kFlag || operand.indirect ? 1 : SizeOf(operand.type);
    if (file_ == File::kAddress && IsSend(inst.opcode)) needed = kDescriptorAlignment;
    if (file_ == File::kGrf && (IsSend(inst.opcode) || IsDpas(inst.opcode) || IsScratchIntrinsic(inst.opcode))) {
      needed = kernel_.grf_bytes();
      root.whole_rows |= port == Port::kDst;
    }
    if (port == Port::kDst && !operand.indirect && file_ != File::kFlag && root.align_bytes < kernel_.grf_bytes()) {
      const bool loose = kernel_.variables[root.variable].align_words == 1;
      if (IsWideProduct(inst.opcode) || (loose && inst.reads_accumulator()))
        needed = file_ == File::kGrf ? kernel_.grf_bytes() : 16;
    }
    root.align_bytes = std::max(root.align_bytes, needed);
  }

  void AddKill(const Operand& operand, int step) {
    if (!operand.is_variable() || RootFor(operand.variable()) == kFileRoot) return;
    const RootId root = RootFor(operand.variable());
    table_.accesses.Add(Access{.mask = ~uint64_t{0},
                               .step = step,
                               .root = root,
                               .rows = static_cast<int16_t>(table_.roots[root].rows),
                               .effect = Effect::kKill});
  }

  void AddWholeVariable(VarId id, Access access) {
    access.root = RootFor(id);
    access.placement = access.root == kFileRoot ? Placement::kFixed : Placement::kHome;
    table_.roots[access.root].homed |= access.root != kFileRoot;
    AddRows({.begin = UnitsBefore(id), .end = UnitsBefore(id) + UnitsPerByte(file_) * kernel_.variables[id].size_bytes},
            access);
  }

  // Adds an access for each run of rows that the footprint touches alike.
  void AddRows(const Footprint& footprint, Access access) {
    int first = footprint.begin >> row_shift_;
    int last = (footprint.end - 1) >> row_shift_;
    if (access.root == kFileRoot && !ClipToTracked(first, last, access)) return;
    Root& root = table_.roots[access.root];
    root.rows = std::max(root.rows, last + 1);
    if (file_ == File::kFlag && last > 0) root.align_bytes = 4;
    access.period_rows = static_cast<uint8_t>(footprint.period >> row_shift_);
    const int first_lane_row = (footprint.begin + footprint.header) >> row_shift_;
    for (int row = first; row <= last; ++row) {
      if (access.root == kFileRoot) used_rows_.Set(row);
      const uint64_t mask = footprint.MaskAt(row << row_shift_, row_units_);
      if (row != first && row != first_lane_row && mask == table_.accesses.back().mask) {
        ++table_.accesses.back().rows;
        continue;
      }
      access.mask = mask;
      access.row = static_cast<int16_t>(row);
      access.rows = 1;
      access.lanes = footprint.LanesAt(row << row_shift_, row_units_);
      access.continues = row != first;
      table_.accesses.Add(access);
    }
  }

  // An operand that reaches into withheld rows cannot move. Flags and addresses that are physical never do.
  bool ClipToTracked(int& first, int& last, Access& access) const {
    const int rows = last - first;
    while (first <= last && !table_.space.tracked.Contains(first)) ++first;
    while (first <= last && !table_.space.tracked.Contains(last)) --last;
    if (last - first != rows || file_ != File::kGrf) access.placement = Placement::kFixed;
    return first <= last;
  }

  void AddArea(const AreaMask& area, int step, Effect effect) {
    const int first = Abi(kernel_).first_argument;
    for (int row = 0; row < Count(area); ++row) {
      if (area[row] != 0) AddFixedRow(first + row, Access{.mask = area[row], .step = step, .effect = effect});
    }
  }

  void AddFixedRow(int row, Access access) {
    access.root = kFileRoot;
    access.row = static_cast<int16_t>(row);
    access.rows = 1;
    access.placement = Placement::kFixed;
    if (!table_.space.tracked.Contains(row)) return;
    table_.accesses.Add(access);
    used_rows_.Set(row);
  }

  // What a call or an exit does without naming it.
  void AddImplicit(BlockId block) {
    const FlowBlock& flow = context_.graph[block];
    const int step = context_.steps.TailOf(block);
    if (flow.exit) {
      for (const VarId id : outputs_) AddWholeVariable(id, Access{.step = step});
    }
    if (context_.calls == nullptr || file_ != File::kGrf) return;
    if (flow.exit && !kernel_.TerminatorOf(block)->end_of_thread)
      AddArea(context_.calls->returned(), step, Effect::kRead);
    if (!flow.stack_call) return;
    const AreaMask& arguments = context_.calls->ArgumentsOf(block);
    AddArea(arguments, step, Effect::kRead);
    const AreaMask defined(std::max(Count(arguments), context_.calls->result_rows()), LowBits(row_units_));
    AddArea(defined, step, kernel_.TerminatorOf(block)->predicated() ? Effect::kMayWrite : Effect::kWrite);
  }

  // Defines the inputs, and each pre-assigned row that is used. A kernel receives nothing in the argument area.
  void AddEntry() {
    RegisterSet used = used_rows_;
    RegisterSet area;
    if (context_.calls != nullptr && file_ == File::kGrf) {
      const Abi abi(kernel_);
      area = RegisterSet::Range(abi.first_argument, abi.first_argument + abi.argument_rows) & ~declared_rows_;
      if (!kernel_.IsFunction()) used &= ~area;
    }
    for (int row = used.First(); row >= 0; row = used.First(row + 1)) {
      AddFixedRow(row, Access{.mask = LowBits(row_units_), .effect = Effect::kWrite, .unmasked = !area.Test(row)});
    }
    for (const VarId id : inputs_) AddWholeVariable(id, Access{.effect = Effect::kWrite, .unmasked = true});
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
    for (int rows = access.rows; rows > 0; rows -= cell++->rows) visit(*cell);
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

  const AccessContext& context_;
  const Kernel& kernel_;
  CellTable& table_;
  File file_;
  int row_units_;
  int row_shift_;
  std::vector<VarId> inputs_;  // those without a register
  std::vector<VarId> outputs_;
  RegisterSet declared_rows_;
  RegisterSet used_rows_;              // of the file's own root
  IdVector<VarId, BlockId> local_to_;  // only if inserted code runs unguarded
};

}  // namespace

RowSpace RowSpace::Of(const Kernel& kernel, File file) {
  // Predicate bits are indexed by channel, so in SIMD32 every flag needs a whole register.
  const int row_bytes = file == File::kGrf ? kernel.grf_bytes() : file == File::kFlag && kernel.simd_size > 16 ? 4 : 2;
  const int rows = kernel.target->FileBytes(file, kernel.grf_count) / row_bytes;
  return {file, row_bytes, rows, RegisterSet::Range(0, rows)};
}

bool CellTable::IsWholeOperand(AccessId id, const Cell& cell) const {
  const Access& access = accesses[id];
  const bool goes_on = id.next() < accesses.next_id() && accesses[id.next()].continues;
  return access.direct && access.placement == Placement::kFree && access.rows == cell.rows && !access.continues &&
         !goes_on;
}

void FindCells(const AccessContext& context, const RowSpace& space, CellTable& table) {
  CellFinder(context, space, table).Run();
}

}  // namespace spillway::visa
