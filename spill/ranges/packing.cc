#include "spill/ranges/packing.h"

#include <algorithm>
#include <bit>
#include <queue>

namespace spillway::spill {
namespace {

// Only the newest rows are searched for room, which keeps packing linear at any pressure.
constexpr int kRowsSearched = 24;

struct Small {
  CellId cell;
  Segment hull;
  int words = 0;
  int align_words = 0;
  uint64_t input_words = 0;  // for a row of inputs: the words that it needs
};

class Packer {
 public:
  Packer(const Program& program, Values& values)
      : program_(program), values_(values), row_words_(values.space().row_bytes / 2), places_(values.cells().size()) {}

  // A linear scan over words, in which each variable holds its place from its first tick to its last.
  void Pack(std::span<const Small> smalls) {
    for (const Small& small : smalls) {
      Expire(small.hull.begin);
      Place place = small.input_words != 0 ? NewRow() : PlaceOfCopySource(small);
      if (place.row < 0) place = FindRoom(small);
      Row& row = rows_[place.row];
      const uint64_t words = small.input_words | BitRange(place.word, place.word + small.words);
      row.taken |= words;
      row.recent = (row.recent & words) == 0 ? row.recent | words : words;
      row.end = std::max(row.end, small.hull.end);
      places_[small.cell] = place;
      leases_.push({small.hull.end, place.row, words});
    }
    Lists<int, Guest> guests;
    guests.Build(Count(rows_), [&](auto add) {
      for (const Small& small : smalls)
        add(places_[small.cell].row, Guest{small.cell, static_cast<int16_t>(2 * places_[small.cell].word)});
    });
    for (int row = 0; row < Count(rows_); ++row) {
      if (guests[row].size() > 1) values_.Share(guests[row]);
    }
  }

 private:
  struct Row {
    uint64_t taken = 0;
    uint64_t recent = 0;  // the words that have been given out since one had to be given again
    int end = 0;
    bool open = true;
  };
  struct Place {
    int row = -1;
    int word = 0;
  };
  struct Lease {
    int end;
    int row;
    uint64_t words;
    bool operator<(const Lease& other) const { return end > other.end; }
  };

  // A row that falls empty is closed, so that it does not tie unrelated parts of the kernel to one register.
  void Expire(int tick) {
    for (; !leases_.empty() && leases_.top().end <= tick; leases_.pop())
      rows_[leases_.top().row].taken &= ~leases_.top().words;
    const auto closes = [&](int row) { return !(rows_[row].open = rows_[row].taken != 0); };
    open_.erase(std::remove_if(open_.end() - std::min(Count(open_), kRowsSearched), open_.end(), closes), open_.end());
  }

  // A copy into the place that its source has just left will vanish.
  Place PlaceOfCopySource(const Small& small) {
    const AccessId first = values_.table().AccessesOf(small.cell).front();
    const Access& write = values_.access(first);
    if (!write.direct || !write.writes() || first == AccessId(0) ||
        program_.InstAt(write.step).kind != host::InstructionKind::kCopy)
      return {};
    const Access& read = values_.access(first.previous());
    if (read.step != write.step || small.hull.begin != WriteTick(write.step)) return {};
    if (read.root == kFileRoot || read.effect != Effect::kRead) return {};
    const Place place = places_[read.cell];
    if (place.row < 0 || place.word % small.align_words != 0 || place.word + small.words > row_words_) return {};
    if ((rows_[place.row].taken & BitRange(place.word, place.word + small.words)) != 0) return {};
    if (!std::exchange(rows_[place.row].open, true)) open_.push_back(place.row);
    return place;
  }

  // Takes the row whose life this lengthens least, and of those the one that ends first.
  Place FindRoom(const Small& small) {
    Place best;
    int best_waste = 0;
    for (int i = std::max(0, Count(open_) - kRowsSearched); i < Count(open_); ++i) {
      const Row& row = rows_[open_[i]];
      const int waste =
          row.end >= small.hull.end ? row.end - small.hull.end : program_.steps.tick_count() + small.hull.end - row.end;
      if (row.taken == 0 || (best.row >= 0 && waste >= best_waste)) continue;
      int word = FreeWord(small, row.taken);
      if (word < 0) continue;
      // A word that has just been left would make its new value wait for the readers of the old.
      if (const int rested = FreeWord(small, row.taken | row.recent); rested >= 0) word = rested;
      best = {open_[i], word};
      best_waste = waste;
    }
    return best.row >= 0 ? best : Place{NewRow().row, LastWordFor(small)};
  }

  int FreeWord(const Small& small, uint64_t taken) const {
    int word = LastWordFor(small);
    while (word >= 0 && (taken & BitRange(word, word + small.words)) != 0) word -= small.align_words;
    return word;
  }

  // Rows fill from their ends, which leaves the start for a variable that needs it.
  int LastWordFor(const Small& small) const {
    return (row_words_ - small.words) / small.align_words * small.align_words;
  }

  Place NewRow() {
    open_.push_back(Count(rows_));
    rows_.emplace_back();
    return {open_.back(), 0};
  }

  const Program& program_;
  Values& values_;
  int row_words_;
  std::vector<Row> rows_;
  std::vector<int> open_;
  std::priority_queue<Lease> leases_;
  IdVector<CellId, Place> places_;
};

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
    if (hull.end % 2 == 1 && values.table().rules[StepOfTick(hull.end)].any) ++hull.end;
    const int words = input_words != 0 ? 0 : CeilDiv(root.size_bytes, 2);
    smalls.push_back({id, hull, words, CeilDiv(root.align_bytes, 2), input_words});
  }
  std::ranges::sort(smalls, {}, [](const Small& small) { return std::pair(small.hull.begin, small.cell.index()); });
  // A pinned variable pins its whole row, which would then need a register that survives the calls of the others.
  const bool calls = HasStackCalls(program);
  const auto kind_of = [&](const Small& small) {
    return std::pair(calls && values.RootOf(small.cell).pinned, values.RootOf(small.cell).bank);
  };
  for (auto first = smalls.begin(); first != smalls.end();) {
    const auto is_alike = [&, kind = kind_of(*first)](const Small& small) { return kind_of(small) == kind; };
    const auto last = std::all_of(first, smalls.end(), is_alike) ? smalls.end()
                                                                 : std::stable_partition(first, smalls.end(), is_alike);
    Packer(program, values).Pack({std::exchange(first, last), last});
  }
}

}  // namespace spillway::spill
