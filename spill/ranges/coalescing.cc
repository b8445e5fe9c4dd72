#include "spill/ranges/coalescing.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "spill/ranges/lane_sharing.h"

namespace spillway::spill {
namespace {

// These bound the work for each copy.
constexpr int kMostMembers = 12;
constexpr int kMostAccesses = 256;

class Coalescer {
 public:
  Coalescer(const Program& program, absl::FunctionRef<bool(CellId)> keep_apart, Values& values)
      : program_(program), keep_apart_(keep_apart), values_(values), table_(values.table()) {}

  int Run() {
    std::vector<AccessId> copies = FindCopies();
    if (copies.empty()) return 0;
    std::ranges::stable_sort(copies, std::greater(),
                             [this](AccessId id) { return program_.WeightAt(values_.access(id).step); });
    next_.Resize(values_.cells().size());
    for (const CellId cell : values_.cells()) next_[cell] = cell;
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
           read.rows == write.rows && !read.continues && !write.continues && read.starts_at_mask &&
           write.starts_at_mask;
  }

  bool MayJoin(CellId cell) const {
    return values_.cell(cell).access_count <= kMostAccesses && CanShareLanes(program_, values_, cell) &&
           values_.liveness().cells[cell].routine_count <= 1 && !keep_apart_(cell);
  }

  std::vector<AccessId> FindCopies() const {
    std::vector<AccessId> copies;
    for (const AccessId id : table_.accesses.ids()) {
      if (!values_.access(id).lanes.known() || !IsPlainCopy(id)) continue;
      const CellId from = values_.access(id.previous()).cell;
      const CellId to = values_.access(id).cell;
      if (from == to || values_.liveness().cells[from].lanes != values_.liveness().cells[to].lanes ||
          values_.RootOf(from).bank != values_.RootOf(to).bank || !MayJoin(from) || !MayJoin(to))
        continue;
      // Colouring does as well for a copy whose source ends there, and keeps more choice.
      if (values_.liveness().Occupies(from, WriteTick(values_.access(id).step)) ||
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
  bool Destroys(AccessId id, const Members& own, const Members& others) const {
    const Access& write = values_.access(id);
    const auto is_member = [&](CellId cell) {
      return std::ranges::count(own, cell) + std::ranges::count(others, cell);
    };
    const bool parts_lanes = table_.rules[write.step].parts_lanes;
    if (!parts_lanes && IsPlainCopy(id) && is_member(values_.access(id.previous()).cell)) return false;
    return std::ranges::any_of(others, [&](CellId other) {
      return values_.liveness().IsLive(other, WriteTick(write.step)) ||
             (parts_lanes && values_.liveness().IsLive(other, ReadTick(write.step)));
    });
  }

  bool AnyWriteDestroys(const Members& own, const Members& others) const {
    return std::ranges::any_of(own, [&](CellId cell) {
      return std::ranges::any_of(table_.AccessesOf(cell),
                                 [&](AccessId id) { return values_.access(id).writes() && Destroys(id, own, others); });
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
    const Members first = MembersOf(a);
    if (std::ranges::count(first, b) != 0) return;
    const Members second = MembersOf(b);
    if (Count(first) + Count(second) > kMostMembers || AnyWriteDestroys(first, second) ||
        AnyWriteDestroys(second, first) || AreReadTogether(first, second))
      return;
    std::swap(next_[a], next_[b]);
  }

  const Program& program_;
  absl::FunctionRef<bool(CellId)> keep_apart_;
  Values& values_;
  const CellTable& table_;
  IdVector<CellId, CellId> next_;  // the cells that will be one form a ring
};

}  // namespace

int CoalesceCopies(const Program& program, absl::FunctionRef<bool(CellId)> keep_apart, Values& values) {
  return Coalescer(program, keep_apart, values).Run();
}

}  // namespace spillway::spill
