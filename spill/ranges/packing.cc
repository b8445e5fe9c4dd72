#include "spill/ranges/packing.h"

#include <algorithm>
#include <bit>

#include "spill/problem/row_packer.h"

namespace spillway::spill {
namespace {

struct Small {
  CellId cell;
  RowPacker::Small shape;
};

// The cell that the first write of a small one copies, if any.
CellId CopySourceOf(const Program& program, const Values& values, const Small& small) {
  const AccessId first = values.table().AccessesOf(small.cell).front();
  const Access& write = values.access(first);
  if (!write.direct || !write.writes() || first == AccessId(0) || small.shape.ticks.begin != WriteTick(write.step) ||
      program.InstAt(write.step).kind != host::InstructionKind::kCopy)
    return {};
  const Access& read = values.access(first.previous());
  return read.step == write.step && read.root != kFileRoot && read.effect == Effect::kRead ? read.cell : CellId();
}

void Pack(const Program& program, std::span<const Small> smalls, Values& values) {
  RowPacker packer(values.space().row_bytes);
  IdVector<CellId, RowPacker::Spot> spots(values.cells().size());
  for (const Small& small : smalls) {
    const CellId source = CopySourceOf(program, values, small);
    spots[small.cell] = packer.Add(small.shape, source.valid() ? spots[source] : RowPacker::Spot());
  }
  Lists<int, Guest> guests;
  guests.Build(packer.row_count(), [&](auto add) {
    for (const Small& small : smalls)
      add(spots[small.cell].row, Guest{small.cell, static_cast<int16_t>(2 * spots[small.cell].word)});
  });
  for (int row = 0; row < packer.row_count(); ++row) {
    if (guests[row].size() > 1) values.Share(guests[row]);
  }
}

bool CanBePacked(const Program& program, const Values& values, CellId id) {
  const Root& root = values.RootOf(id);
  const int row_bytes = values.space().row_bytes;
  if (!root.variable.valid() || root.rows != 1 || root.owns_rows || root.align_bytes > row_bytes) return false;
  if (root.size_bytes >= row_bytes || values.liveness().SegmentsOf(id).empty()) return false;
  const auto is_indirect = [&](AccessId access) { return values.access(access).indirect; };
  if (root.homed && (!root.pinned || std::ranges::any_of(values.table().AccessesOf(id), is_indirect))) return false;
  const Segment hull = values.HullOf(id);
  // One that must start a row takes a row anyway, and is only worth joining if it lasts.
  if (root.align_bytes == row_bytes && program.BlockAtTick(hull.begin) == program.BlockAtTick(hull.end - 1))
    return false;
  // A hull says nothing about what a call does meanwhile, so a shared row stays inside one routine.
  return program.RoutineAtTick(hull.begin) == program.RoutineAtTick(hull.end - 1);
}

// For a row of inputs that instructions only read, and only in part: the words that they read. Otherwise 0.
uint64_t InputWordsOf(const Program& program, const Values& values, CellId id) {
  const std::span<const AccessId> accesses = values.table().AccessesOf(id);
  if (values.cell(id).root != kFileRoot || accesses.size() < 2 || values.access(accesses.front()).step != 0 ||
      !values.access(accesses.front()).unmasked)
    return 0;
  uint64_t words = 0;
  for (const AccessId each : accesses.subspan(1)) {
    const Access& read = values.access(each);
    if (read.writes() || program.code[read.operand].lowest_register != host::kNone ||
        !values.table().IsWholeOperand(each, values.cell(id)))
      return 0;
    for (uint64_t bytes = values.access(each).mask; bytes != 0; bytes &= bytes - 1)
      words |= uint64_t{1} << (std::countr_zero(bytes) / 2);
  }
  const Segment hull = values.HullOf(id);
  return 2 * std::popcount(words) < values.space().row_bytes && program.RoutineAtTick(hull.end - 1) == RoutineId(0)
             ? words
             : 0;
}

}  // namespace

void PackSmallVariables(const Program& program, absl::FunctionRef<bool(CellId)> keep_apart, bool join_inputs,
                        Values& values) {
  std::vector<Small> smalls;
  for (const CellId id : values.original_cells()) {
    const uint64_t input_words = join_inputs ? InputWordsOf(program, values, id) : 0;
    if (values.IsGuest(id) || (input_words == 0 && !CanBePacked(program, values, id)) || keep_apart(id)) continue;
    const Root& root = values.RootOf(id);
    // Even the bytes that nothing reads arrive in a row of inputs.
    if (join_inputs && root.variable.valid() && program.code[root.variable].input != host::Input::kNo) continue;
    Segment hull = values.HullOf(id);
    // No rule about overlap can be kept inside one row, so the result gets other bytes.
    if (IsWriteTick(hull.end) && values.table().rules[StepOfTick(hull.end)].any) ++hull.end;
    smalls.push_back({id, {hull, root.size_bytes, root.align_bytes, input_words}});
  }
  std::ranges::sort(smalls, {},
                    [](const Small& small) { return std::pair(small.shape.ticks.begin, small.cell.index()); });
  // A pinned variable pins its whole row, which would then need a register that survives the calls of the others.
  const bool calls = HasStackCalls(program);
  const auto kind_of = [&](const Small& small) {
    return std::pair(calls && values.RootOf(small.cell).pinned, values.RootOf(small.cell).bank);
  };
  for (auto first = smalls.begin(); first != smalls.end();) {
    const auto is_alike = [&, kind = kind_of(*first)](const Small& small) { return kind_of(small) == kind; };
    const auto last = std::all_of(first, smalls.end(), is_alike) ? smalls.end()
                                                                 : std::stable_partition(first, smalls.end(), is_alike);
    Pack(program, {std::exchange(first, last), last}, values);
  }
}

}  // namespace spillway::spill
