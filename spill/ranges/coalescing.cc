#include "spill/ranges/coalescing.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "spill/ranges/lane_sharing.h"

namespace spillway::spill {
namespace {

// These bound the work for each copy.
constexpr int kMostMembers = 12;
constexpr int kMostWholeMembers = 512;  // the phis of an interpreter's loop have hundreds
constexpr int kMostAccesses = 256;

class Coalescer {
 public:
  Coalescer(const Program& program, absl::FunctionRef<bool(CellId)> keep_apart, Values& values)
      : program_(program), keep_apart_(keep_apart), values_(values), table_(values.table()) {}

  int Run() {
    std::vector<AccessId> copies = table_.copies.empty() ? std::vector<AccessId>() : FindCopies();
    if (copies.empty()) return 0;
    std::ranges::stable_sort(copies, std::greater(),
                             [this](AccessId id) { return program_.WeightAt(values_.access(id).step); });
    next_.Resize(values_.cells().size());
    for (const CellId cell : values_.cells()) next_[cell] = cell;
    leader_ = next_;
    for (const AccessId write : copies) TryToJoin(values_.access(write.previous()).cell, values_.access(write).cell);
    int shared = 0;
    for (const AccessId write : copies) {
      const CellId cell = values_.access(write).cell;
      if (next_[cell] == cell || values_.IsGuest(cell)) continue;
      absl::InlinedVector<Guest, kMostMembers> guests;
      for (const CellId member : MembersOf(cell)) guests.push_back({member, 0, true});
      values_.ShareValue(guests);
      shared += Count(guests);
    }
    for (const AccessId write : copies) {
      if (IsIdle(write)) values_.MarkIdle(write);
    }
    return shared;
  }

 private:
  using Members = absl::InlinedVector<CellId, 2 * kMostMembers>;

  // Whether the access is the result of a copy that would do nothing if its two cells were one.
  bool IsPlainCopy(AccessId id) const {
    const Access& write = values_.access(id);
    if (write.effect != Effect::kWrite || !write.operand.valid() || id == AccessId(0)) return false;
    const host::Instruction& inst = program_.InstAt(write.step);
    const Access& read = values_.access(id.previous());
    return inst.kind == host::InstructionKind::kCopy && read.operand.index() == inst.first_operand &&
           program_.code.OperandsOf(program_.steps.InstAt(write.step)).size() == 2 && read.mask == write.mask &&
           read.rows == write.rows && !read.continues && !write.continues && read.root != kFileRoot &&
           write.root != kFileRoot && program_.code[write.operand].pattern == 0;
  }

  bool HasLanes(CellId cell) const { return values_.liveness().cells[cell].lanes.known(); }

  // A value that only passes through the copy need not be in a register for it.
  bool IsIdle(AccessId id) const {
    const Access& write = values_.access(id);
    const CellId from = values_.access(id.previous()).cell;
    return !HasLanes(from) && leader_[from] == leader_[write.cell] &&
           values_.liveness().Occupies(from, ReadTick(write.step) - 1) &&
           values_.liveness().Occupies(write.cell, ReadTick(write.step + 1));
  }

  // Whether the rules of the instruction may keep a result out of the very rows of a source.
  bool PartsRows(const Access& write) const {
    if (!table_.rules[write.step].any) return false;
    for (const OperandId id : program_.code.OperandsOf(program_.steps.InstAt(write.step))) {
      const host::Operand& operand = program_.code[id];
      if (operand.overlap == host::Overlap::kApart || operand.overlap == host::Overlap::kHalves || operand.offset != 0)
        return true;
    }
    return false;
  }

  bool MayJoin(CellId cell) const {
    return values_.cell(cell).access_count <= kMostAccesses &&
           (HasLanes(cell) ? CanShareLanes : CanShareRows)(program_, values_, cell) &&
           values_.liveness().cells[cell].routine_count <= 1 && !keep_apart_(cell);
  }

  std::vector<AccessId> FindCopies() const {
    // G4 keeps some copies that are dropped, and its checker wants their values in registers.
    const bool joins_whole_rows = !program_.code.target().runs_kernels();
    std::vector<AccessId> copies;
    for (const AccessId id : table_.accesses.ids()) {
      if (!(joins_whole_rows || values_.access(id).lanes.known()) || !IsPlainCopy(id)) continue;
      const CellId from = values_.access(id.previous()).cell;
      const CellId to = values_.access(id).cell;
      if (from == to || !(joins_whole_rows || HasLanes(from)) ||
          values_.liveness().cells[from].lanes != values_.liveness().cells[to].lanes ||
          values_.RootOf(from).bank != values_.RootOf(to).bank || !MayJoin(from) || !MayJoin(to))
        continue;
      // Colouring does as well for a copy whose source ends there, and keeps more choice.
      if (!HasLanes(from) || values_.liveness().Occupies(from, WriteTick(values_.access(id).step)) ||
          values_.liveness().Occupies(to, ReadTick(values_.access(id).step)))
        copies.push_back(id);
    }
    return copies;
  }

  Members MembersOf(CellId cell) const {
    Members members = {cell};
    for (CellId other = next_[cell]; other != cell; other = next_[other]) members.push_back(other);
    return members;
  }

  // Whether the write would destroy one of the others.
  bool Destroys(AccessId id, CellId own, const Members& others) const {
    const Access& write = values_.access(id);
    const bool has_lanes = HasLanes(own);
    const bool parts = has_lanes ? table_.rules[write.step].parts_lanes : PartsRows(write);
    if (!parts && IsPlainCopy(id)) {
      const CellId source = leader_[values_.access(id.previous()).cell];
      if (source == leader_[own] || source == leader_[others.front()]) return false;
    }
    const auto is_wanted = [&](CellId cell, int tick) {
      return has_lanes ? values_.liveness().IsLive(cell, tick) : values_.liveness().Occupies(cell, tick);
    };
    return std::ranges::any_of(others, [&](CellId other) {
      return is_wanted(other, WriteTick(write.step)) || (parts && is_wanted(other, ReadTick(write.step)));
    });
  }

  bool AnyWriteDestroys(const Members& own, const Members& others) const {
    return std::ranges::any_of(own, [&](CellId cell) {
      return std::ranges::any_of(table_.AccessesOf(cell), [&](AccessId id) {
        return values_.access(id).writes() && Destroys(id, cell, others);
      });
    });
  }

  // The sources of one instruction stay apart, as the two payloads of a message have to.
  bool AreReadTogether(const Members& own, const Members& others) const {
    const auto is_other_read = [&](AccessId id) {
      const Access& read = values_.access(id);
      return std::ranges::any_of(others, [&](CellId other) {
        const Cell& cell = values_.cell(other);
        return read.effect == Effect::kRead && read.root == cell.root && cell.row >= read.row &&
               cell.row < read.row + read.rows;
      });
    };
    for (const CellId cell : own) {
      for (const AccessId id : table_.AccessesOf(cell)) {
        if (values_.access(id).effect != Effect::kRead) continue;
        const int step = values_.access(id).step;
        AccessId other = id;
        while (other != AccessId(0) && values_.access(other.previous()).step == step) other = other.previous();
        for (; other < table_.accesses.next_id() && values_.access(other).step == step; other = other.next()) {
          if (is_other_read(other)) return true;
        }
      }
    }
    return false;
  }

  void TryToJoin(CellId a, CellId b) {
    if (leader_[a] == leader_[b]) return;
    const Members first = MembersOf(a);
    const Members second = MembersOf(b);
    if (Count(first) + Count(second) > (HasLanes(a) ? kMostMembers : kMostWholeMembers) ||
        AnyWriteDestroys(first, second) || AnyWriteDestroys(second, first) || AreReadTogether(first, second))
      return;
    std::swap(next_[a], next_[b]);
    for (const CellId cell : second) leader_[cell] = leader_[a];
  }

  const Program& program_;
  absl::FunctionRef<bool(CellId)> keep_apart_;
  Values& values_;
  const CellTable& table_;
  IdVector<CellId, CellId> next_;    // the cells that will be one form a ring
  IdVector<CellId, CellId> leader_;  // one member of each ring
};

}  // namespace

int CoalesceCopies(const Program& program, absl::FunctionRef<bool(CellId)> keep_apart, Values& values) {
  return Coalescer(program, keep_apart, values).Run();
}

}  // namespace spillway::spill
