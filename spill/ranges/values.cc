#include "spill/ranges/values.h"

#include <algorithm>

namespace spillway::spill {

void Values::Analyze(const Program& program, const RowSpace& space) {
  shorts_.Reset(program.code.variables().size());
  AnalyzeLong(program, space);
}

void Values::AnalyzeLong(const Program& program, const RowSpace& space) {
  target_ = &program.code.target();
  idle_.clear();
  liveness_.cells.Clear();
  liveness_.segments.clear();
  liveness_.routines.clear();
  Extend(program, space, 0);
}

void Values::AnalyzeMore(const Program& program) {
  Unshare();
  Extend(program, RowSpace(space()), original_.roots);
}

void Values::Extend(const Program& program, const RowSpace& space, int kept_roots) {
  FindCells(program, space, shorts_, kept_roots, table_);
  FindLiveness(program, table_, liveness_);
  original_ = {table_.roots.size(), table_.cells.size(), Count(table_.accesses_by_cell), Count(liveness_.segments)};
  Unshare();
}

void Values::MarkIdle(AccessId write) {
  for (const AccessId id : {write.previous(), write}) {
    table_.accesses[id].idle = true;
    idle_.push_back(id);
  }
}

void Values::Unshare() {
  for (const AccessId id : std::exchange(idle_, {})) table_.accesses[id].idle = false;
  table_.roots.Resize(original_.roots);
  table_.cells.Resize(original_.cells);
  table_.accesses_by_cell.resize(original_.listed_accesses);
  liveness_.cells.Resize(original_.cells);
  liveness_.segments.resize(original_.segments);
  shared_.Reserve(2 * original_.cells);
  shared_.Resize(original_.cells);
  for (const CellId id : original_cells()) shared_[id] = {id};
  next_member_.Assign(original_.cells);
}

void Values::Share(std::span<const Guest> guests) {
  const CellId id = table_.cells.next_id();
  Root root{.bank = RootOf(guests.front().cell).bank, .rows = cell(guests.front().cell).rows};
  for (const Guest& guest : guests) {
    for (CellId member = guest.cell; member.valid(); member = next_member_[member])
      shared_[member] = {id, guest.byte_offset, guest.shares_lanes};
    root.pinned |= RootOf(guest.cell).pinned;
    root.align_bytes = std::max(root.align_bytes, RootOf(guest.cell).align_bytes);
  }
  Cell shared{table_.roots.Add(root), 0, root.rows};
  MergeAccesses(guests, shared);
  table_.cells.Add(shared);
  const int first_segment = Count(liveness_.segments);
  liveness_.cells.Add({.first_segment = first_segment, .segment_count = MergeSegments(guests, /*live=*/false)});
  shared_.Add({id});
  next_member_.Add({});
}

void Values::ShareValue(std::span<const Guest> guests) {
  Share(guests);
  CellLife& life = liveness_.cells.back();
  life.first_live_segment = Count(liveness_.segments);
  life.live_segment_count = MergeSegments(guests, /*live=*/true);
  life.lanes = liveness_.cells[guests.front().cell].lanes;
  for (const Guest& guest : guests) next_member_[guest.cell] = std::exchange(next_member_.back(), guest.cell);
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

int Values::MergeSegments(std::span<const Guest> guests, bool live) {
  std::vector<Segment>& list = liveness_.segments;
  const int first = Count(list);
  for (const Guest& guest : guests) {
    const std::span<const Segment> own = live ? liveness_.LiveSegmentsOf(guest.cell) : liveness_.SegmentsOf(guest.cell);
    // The list may move while it grows.
    for (size_t i = own.data() - list.data(), end = i + own.size(); i < end; ++i) list.push_back(Segment(list[i]));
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
  return last + 1 - first;
}

}  // namespace spillway::spill
