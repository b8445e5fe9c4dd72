#include "spill/ranges/values.h"

#include <algorithm>

namespace spillway::spill {

void Values::Analyze(const Program& program, const RowSpace& space) {
  target_ = &program.code.target();
  FindCells(program, space, table_);
  FindLiveness(program.graph, program.steps, table_, liveness_);
  original_ = {table_.roots.size(), table_.cells.size(), Count(table_.accesses_by_cell), Count(liveness_.segments)};
  Unshare();
}

void Values::Unshare() {
  table_.roots.Resize(original_.roots);
  table_.cells.Resize(original_.cells);
  table_.accesses_by_cell.resize(original_.listed_accesses);
  liveness_.cells.Resize(original_.cells);
  liveness_.segments.resize(original_.segments);
  shared_.Reserve(2 * original_.cells);
  shared_.Resize(original_.cells);
  for (const CellId id : original_cells()) shared_[id] = {id};
}

void Values::Share(std::span<const Guest> guests) {
  const CellId id = table_.cells.next_id();
  Root root{.bank = RootOf(guests.front().cell).bank, .rows = cell(guests.front().cell).rows};
  for (const Guest& guest : guests) {
    shared_[guest.cell] = {id, guest.byte_offset, guest.shares_lanes};
    root.pinned |= RootOf(guest.cell).pinned;
    root.align_bytes = std::max(root.align_bytes, RootOf(guest.cell).align_bytes);
  }
  Cell shared{table_.roots.Add(root), 0, root.rows};
  MergeAccesses(guests, shared);
  table_.cells.Add(shared);
  liveness_.cells.Add(MergeSegments(guests));
  shared_.Add({id});
}

void Values::MergeAccesses(std::span<const Guest> guests, Cell& shared) {
  std::vector<AccessId>& list = table_.accesses_by_cell;
  shared.first_access = Count(list);
  for (const Guest& guest : guests) {
    const Cell& member = cell(guest.cell);
    for (int i = 0; i < member.access_count; ++i) list.push_back(AccessId(list[member.first_access + i]));
  }
  shared.access_count = Count(list) - shared.first_access;
  std::sort(list.begin() + shared.first_access, list.end(), [this](AccessId a, AccessId b) {
    return std::pair(access(a).step, a.index()) < std::pair(access(b).step, b.index());
  });
}

CellLife Values::MergeSegments(std::span<const Guest> guests) {
  std::vector<Segment>& list = liveness_.segments;
  const int first = Count(list);
  for (const Guest& guest : guests) {
    const CellLife& life = liveness_.cells[guest.cell];
    for (int i = 0; i < life.segment_count; ++i) list.push_back(Segment(list[life.first_segment + i]));
  }
  std::sort(list.begin() + first, list.end(), [](Segment a, Segment b) { return a.begin < b.begin; });
  int last = first;
  for (int i = first + 1; i < Count(list); ++i) {
    if (list[i].begin <= list[last].end) {
      list[last].end = std::max(list[last].end, list[i].end);
    } else {
      list[++last] = list[i];
    }
  }
  list.resize(last + 1);
  return {.first_segment = first, .segment_count = last + 1 - first};
}

}  // namespace spillway::spill
