#include "spill/problem/row_packer.h"

#include <algorithm>

#include "visa/support/units.h"

namespace spillway::spill {
namespace {

// Only the newest rows are searched for room, which keeps packing linear at any pressure.
constexpr int kRowsSearched = 24;

}  // namespace

RowPacker::Spot RowPacker::Add(const Small& small, Spot wish) {
  Expire(small.ticks.begin);
  const int words = small.own_words != 0 ? 0 : CeilDiv(small.size_bytes, 2);
  const int align = CeilDiv(small.align_bytes, 2);
  const bool is_free = wish.row >= 0 && wish.word % align == 0 && wish.word + words <= row_words_ &&
                       (rows_[wish.row].taken & BitRange(wish.word, wish.word + words)) == 0;
  const Spot spot = small.own_words != 0 ? NewRow(0) : is_free ? wish : FindRoom(small.ticks, words, align);
  Row& row = rows_[spot.row];
  if (!std::exchange(row.open, true)) open_.push_back(spot.row);
  const uint64_t mask = small.own_words | BitRange(spot.word, spot.word + words);
  row.taken |= mask;
  row.recent = (row.recent & mask) == 0 ? row.recent | mask : mask;
  row.end = std::max(row.end, small.ticks.end);
  leases_.push({small.ticks.end, spot.row, mask});
  return spot;
}

// A row that falls empty is closed, so that it does not tie unrelated parts of the code to one register.
void RowPacker::Expire(int tick) {
  bool has_emptied = false;
  for (; !leases_.empty() && leases_.top().end <= tick; leases_.pop())
    has_emptied |= (rows_[leases_.top().row].taken &= ~leases_.top().words) == 0;
  if (!has_emptied) return;
  const auto closes = [&](int row) { return !(rows_[row].open = rows_[row].taken != 0); };
  open_.erase(std::remove_if(open_.end() - std::min(Count(open_), kRowsSearched), open_.end(), closes), open_.end());
}

// Takes the row whose life this lengthens least, and of those the one that ends first. Rows fill from their ends,
// which leaves the start for a value that needs it.
RowPacker::Spot RowPacker::FindRoom(Segment ticks, int words, int align) {
  const int last_word = (row_words_ - words) / align * align;
  const uint64_t mask = LowBits(words);
  const auto free_word = [&](uint64_t taken) {
    int word = last_word;
    while (word >= 0 && (taken >> word & mask) != 0) word -= align;
    return word;
  };
  Spot best;
  std::pair<bool, int> least_waste;
  for (int i = std::max(0, Count(open_) - kRowsSearched); i < Count(open_); ++i) {
    const Row& row = rows_[open_[i]];
    const std::pair waste(row.end < ticks.end, std::abs(row.end - ticks.end));
    if (row.taken == 0 || (best.row >= 0 && waste >= least_waste)) continue;
    // A word that has just been left would make its new value wait for the readers of the old.
    int word = free_word(row.taken | row.recent);
    if (word < 0) word = free_word(row.taken);
    if (word < 0) continue;
    best = {open_[i], word};
    least_waste = waste;
  }
  return best.row >= 0 ? best : NewRow(last_word);
}

RowPacker::Spot RowPacker::NewRow(int word) {
  open_.push_back(Count(rows_));
  rows_.emplace_back();
  return {open_.back(), word};
}

}  // namespace spillway::spill
