#include "spill/problem/shorts.h"

#include <algorithm>

namespace spillway::spill {

// A variable is short unless an operand shows otherwise. In a block that repeats, that is above all a value that an
// earlier run may have left for this one.
class ShortFinder {
 public:
  ShortFinder(const Program& program, const RowSpace& space, const Timetable* timetable, Shorts& shorts)
      : program_(program), code_(program.code), space_(space), timetable_(timetable), shorts_(shorts) {}

  void Run() {
    for (const VarId id : code_.VariablesIn(space_.file)) {
      const host::Variable& variable = code_[id];
      shorts_.seen_[id].is_long = variable.fixed_byte != host::kNone || variable.input != host::Input::kNo ||
                                  variable.spilling != host::Spilling::kAllowed || code_.IsAdded(id);
    }
    for (const host::Preference& preference : code_.problem().preferences)
      shorts_.seen_[VarId(preference.variable)].is_long = true;
    for (const BlockId block : program_.graph.ids()) {
      const int tail = program_.steps.TailOf(block);
      for (int step = program_.steps.HeadOf(block); step <= tail; ++step) {
        const InstId inst = program_.steps.InstAt(step);
        if (inst.valid() && code_.MayName(inst, space_.file) && !code_.IsAdded(inst)) AddInstruction(inst, step, block);
      }
    }
    for (const int step : copies_) NoteCopy(step);
  }

 private:
  using Seen = Shorts::Seen;

  void AddInstruction(InstId id, int step, BlockId block) {
    const host::InstructionKind kind = code_.problem().instructions[id.index()].kind;
    const Timetable::Entry times = timetable_ != nullptr ? (*timetable_)[id] : Timetable::Entry();
    bool streams = false;
    for (const OperandId each : code_.OperandsOf(id)) {
      const RowUse& use = code_.UseOf(each);
      Seen& seen = shorts_.seen_[use.variable];
      if (use.file != space_.file) continue;
      streams |= use.effect == Effect::kRead && space_.reads.IsStream(use.count);
      if (seen.is_long) continue;
      const host::Operand& operand = code_.problem().operands[each.index()];
      if (!seen.block.valid()) {
        seen.block = block;
        seen.is_fresh = !program_.graph[block].repeats;
      }
      const std::span<Shorts::Row> rows(&shorts_.rows_[use.first], use.count);
      seen.is_long = seen.block != block || operand.reach != host::Reach::kNamed ||
                     operand.lowest_register != host::kNone || !MayName(kind, use.effect) ||
                     !(use.effect == Effect::kRead   ? Read(step, times, rows, seen)
                       : use.effect == Effect::kKill ? Kill(seen)
                                                     : Write(operand, step, times, rows, seen));
      if (use.effect != Effect::kKill) shorts_.operands_.push_back(each);
    }
    if (kind == host::InstructionKind::kCopy) copies_.push_back(step);
    // The banks of a stream's operands are chosen together.
    if (streams && !code_[id].bypasses_read_ports) {
      for (const RowUse& use : code_.UsesOf(id)) shorts_.seen_[use.variable].is_long |= use.file == space_.file;
    }
  }

  // No edit can follow a branch or a call, and what a call names has rules of its own.
  static bool MayName(host::InstructionKind kind, Effect effect) {
    return !host::EndsBlock(kind) || (kind == host::InstructionKind::kBranch && effect == Effect::kRead);
  }

  // These three return whether the variable can still be short.
  static bool Kill(Seen& seen) {
    seen.is_fresh |= seen.first_step == 0;
    return true;
  }

  bool Read(int step, const Timetable::Entry& times, std::span<Shorts::Row> rows, Seen& seen) {
    for (Shorts::Row& row : rows) {
      if (row.ticks.end == 0) row.ticks.begin = ReadTick(step);
      row.ticks.end = WriteTick(step);
      row.free_at = std::max(row.free_at, times.sources_free);
    }
    shorts_.reads_.push_back({step, std::exchange(seen.last_read, Count(shorts_.reads_))});
    seen.last_step = step;
    return seen.first_step != 0 && seen.last_write != step;
  }

  bool Write(const host::Operand& operand, int step, const Timetable::Entry& times, std::span<Shorts::Row> rows,
             Seen& seen) {
    const bool replaces = operand.effect == Effect::kWrite;
    for (Shorts::Row& row : rows) {
      // A second value in the same row would leave a hole in its life.
      if (replaces && IsWriteTick(row.ticks.end) && row.ticks.end != WriteTick(step)) return false;
      if (row.ticks.end == 0) row.ticks.begin = WriteTick(step);
      row.ticks.end = ReadTick(step + 1);
      row.free_at = std::max(row.free_at, times.results_free);
    }
    if (seen.first_step == 0) {
      seen.first_step = step;
      shorts_.variables_.emplace_back(operand.variable);
    }
    seen.last_step = seen.last_write = step;
    seen.wanted_at = std::min(seen.wanted_at, times.start);
    return seen.is_fresh || ReplacesOldValue(operand, seen);
  }

  // Until all of it has been written, every write must be certain and come before the first read. A masked write
  // keeps what an unmasked one left for other channels, so both kinds can only follow an unmasked start.
  bool ReplacesOldValue(const host::Operand& operand, Seen& seen) const {
    const int units = code_.RowsOf(VarId(operand.variable)).units;
    if (seen.written_units < units && (seen.last_read != 0 || operand.effect != Effect::kWrite)) return false;
    (code_.IsUnmasked(operand) ? seen.written_unmasked : seen.written_masked) = true;
    if (operand.pattern == 0 && operand.offset <= seen.written_units)
      seen.written_units = std::max(seen.written_units, operand.size == 0 ? units : operand.offset + operand.size);
    seen.is_fresh = seen.written_units == units && !seen.written_masked;
    return !seen.written_masked || !seen.written_unmasked;
  }

  // If the source may live on, only cells can hold both sides in one register.
  void NoteCopy(int step) {
    const IdRange<OperandId> operands = code_.OperandsOf(program_.steps.InstAt(step));
    if (operands.size() != 2 || code_.UseOf(operands.first).file != space_.file) return;
    const VarId from(code_[operands.first].variable);
    const VarId to(code_[operands.first.next()].variable);
    Seen& source = shorts_.seen_[from];
    Seen& result = shorts_.seen_[to];
    const bool has_rule = code_[operands.first].overlap != host::Overlap::kAny ||
                          code_[operands.first.next()].overlap != host::Overlap::kAny;
    if (result.first_step == step && !has_rule) result.copy_of = from;
    const auto is_whole = [&](VarId id) {
      return code_.RowsOf(id).count() == code_.UseOf(operands.first).count &&
             code_.FactsOf(id).size_bytes >= space_.row_bytes;
    };
    if (is_whole(to) && is_whole(from) && (source.is_long || source.last_step != step))
      source.is_long = result.is_long = true;
  }

  const Program& program_;
  const Code& code_;
  const RowSpace& space_;
  const Timetable* timetable_;
  Shorts& shorts_;
  std::vector<int> copies_;
};

void Shorts::Reset(int variables) {
  seen_.Clear();
  members_.Assign(variables);
  variables_.clear();
  operands_.clear();
  lives_.Clear();
}

void Shorts::Find(const Program& program, const RowSpace& space, const Timetable* timetable) {
  const Code& code = program.code;
  if (seen_.empty()) rows_.assign(own_rows_ = code.row_count(), {});
  seen_.Resize(code.variables().size());
  members_.Resize(code.variables().size());
  variables_.clear();
  operands_.clear();
  reads_.assign(1, {});
  variables_.reserve(code.VariablesIn(space.file).size());
  if (2 * Count(code.VariablesIn(space.file)) > code.variables().size()) operands_.reserve(code.operand_count());
  ShortFinder(program, space, timetable, *this).Run();
  Gather(code, space);
}

bool Shorts::MakeLong(const Program& program, const RowSpace& space, absl::FunctionRef<bool(BlockId)> in_block) {
  bool changes = false;
  BlockId block;
  bool is_long = false;
  for (const VarId id : variables_) {
    Seen& seen = seen_[id];
    if (std::exchange(block, seen.block) != seen.block) is_long = in_block(block);
    changes |= seen.is_long = is_long;
    members_[id] = is_long ? Member() : members_[id];
  }
  if (changes) Gather(program.code, space);
  return changes;
}

Shorts::Life Shorts::LifeOf(VarId id, int first_row) const {
  const Seen& seen = seen_[id];
  return {seen.first_step, seen.last_read, seen.last_step, seen.wanted_at, first_row};
}

void Shorts::Gather(const Code& code, const RowSpace& space) {
  std::erase_if(variables_, [this](VarId id) { return seen_[id].is_long; });
  rows_.resize(own_rows_);
  lives_.Clear();
  lives_.Reserve(Count(variables_));
  packed_lives_.clear();
  RowPacker packer(space.row_bytes);
  for (const VarId id : variables_) {
    const VariableFacts& facts = code.FactsOf(id);
    if (space.packs && facts.size_bytes < space.row_bytes && facts.align_bytes < space.row_bytes) {
      Pack(code, id, packer);
      continue;
    }
    Life life = LifeOf(id, code.RowsOf(id).first);
    life.rows = code.RowsOf(id).count();
    if (facts.align_bytes > space.row_bytes) life.stride = facts.align_bytes / space.row_bytes;
    members_[id] = {lives_.Add(life)};
  }
}

void Shorts::Pack(const Code& code, VarId id, RowPacker& packer) {
  const Seen& seen = seen_[id];
  const Row own = rows_[code.RowsOf(id).first];
  RowPacker::Spot wish;
  if (seen.copy_of.valid() && Has(seen.copy_of) && lives_[members_[seen.copy_of].life].first_row >= own_rows_)
    wish = {lives_[members_[seen.copy_of].life].first_row - own_rows_, members_[seen.copy_of].byte / 2};
  // No rule about overlap can be kept inside one row, so only the result of a copy may take the bytes of a source.
  const Segment ticks{wish.row >= 0 ? own.ticks.begin : ReadTick(seen.first_step), own.ticks.end};
  const RowPacker::Spot spot = packer.Add({ticks, code.FactsOf(id).size_bytes, code.FactsOf(id).align_bytes}, wish);
  if (spot.row == Count(packed_lives_)) {
    packed_lives_.push_back(lives_.Add(LifeOf(id, Count(rows_))));
    rows_.push_back(own);
  }
  members_[id] = {packed_lives_[spot.row], 2 * spot.word};
  Life& life = lives_[packed_lives_[spot.row]];
  life.last_step = std::max(life.last_step, seen.last_step);
  life.wanted_at = std::min(life.wanted_at, seen.wanted_at);
  Row& row = rows_[life.first_row];
  row.ticks.end = std::max(row.ticks.end, own.ticks.end);
  row.free_at = std::max(row.free_at, own.free_at);
}

}  // namespace spillway::spill
