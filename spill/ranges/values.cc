#include "spill/ranges/values.h"

#include <algorithm>

namespace spillway::spill {

void Values::Analyze(const visa::AccessContext& context, const visa::RowSpace& space) {
  visa::FindCells(context, space, table_);
  visa::FindLiveness(context.graph, context.steps, table_, liveness_);
  original_ = {table_.roots.size(), table_.cells.size(), Count(table_.accesses_by_cell), Count(liveness_.segments)};
  Unshare();
}

void Values::Unshare() {
  table_.roots.Resize(original_.roots);
  table_.cells.Resize(original_.cells);
  table_.accesses_by_cell.resize(original_.listed_accesses);
  liveness_.cells.Resize(original_.cells);
  liveness_.segments.resize(original_.segments);
  hosts_.Reserve(2 * original_.cells);
  hosts_.Resize(original_.cells);
  for (const CellId id : original_cells()) hosts_[id] = {id};
}

void Values::Share(std::span<const Guest> guests) {
  const CellId id = table_.cells.next_id();
  visa::Root root{.rows = cell(guests.front().cell).rows};
  for (const Guest& guest : guests) {
    hosts_[guest.cell] = {id, guest.byte_offset, guest.shares_lanes};
    root.pinned |= RootOf(guest.cell).pinned;
    root.align_bytes = std::max(root.align_bytes, RootOf(guest.cell).align_bytes);
  }
  visa::Cell host{table_.roots.Add(root), 0, root.rows};
  MergeAccesses(guests, host);
  table_.cells.Add(host);
  liveness_.cells.Add(MergeSegments(guests));
  hosts_.Add({id});
}

void Values::MergeAccesses(std::span<const Guest> guests, visa::Cell& host) {
  std::vector<AccessId>& list = table_.accesses_by_cell;
  host.first_access = Count(list);
  for (const Guest& guest : guests) {
    const visa::Cell& member = cell(guest.cell);
    for (int i = 0; i < member.access_count; ++i) list.push_back(AccessId(list[member.first_access + i]));
  }
  host.access_count = Count(list) - host.first_access;
  std::sort(list.begin() + host.first_access, list.end(), [this](AccessId a, AccessId b) {
    return std::pair(access(a).step, a.index()) < std::pair(access(b).step, b.index());
  });
}

visa::CellLife Values::MergeSegments(std::span<const Guest> guests) {
  std::vector<Segment>& list = liveness_.segments;
  const int first = Count(list);
  for (const Guest& guest : guests) {
    const visa::CellLife& life = liveness_.cells[guest.cell];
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
