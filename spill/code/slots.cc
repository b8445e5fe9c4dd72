#include "spill/code/slots.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "absl/container/btree_map.h"
#include "spill/code/chains.h"

namespace spillway::spill {
namespace {

bool AreNeighbours(const Pieces& pieces, const Transfer& low, const Transfer& high) {
  const int reg = pieces[PieceOf(pieces, low)].reg;
  return low.uses_stay() && low.step == high.step && low.kind == high.kind && !low.masked && !high.masked && reg >= 0 &&
         reg + low.rows == pieces[PieceOf(pieces, high)].reg;
}

void SortByRegister(const Pieces& pieces, Transfers& transfers) {
  for (Transfer& transfer : transfers.list) {
    if (transfer.uses_stay()) transfer.order = pieces[PieceOf(pieces, transfer)].reg;
  }
  transfers.Sort();
}

// Stays that get consecutive slots.
struct Chain {
  int first = 0;
  int rows = 0;
  Segment ticks;
};

// First fit over ranges of rows that come and go in time order.
class RowAllocator {
 public:
  int Allocate(int rows, Segment ticks) {
    for (; !leases_.empty() && leases_.top().end <= ticks.begin; leases_.pop())
      Free(leases_.top().first, leases_.top().rows);
    const int first = Take(rows);
    leases_.push({ticks.end, first, rows});
    return first;
  }

  // Nothing that comes later shares a row with what came before.
  void Seal() {
    free_.clear();
    leases_ = {};
  }

  int size() const { return size_; }

 private:
  static constexpr int kHolesSearched = 32;

  struct Lease {
    int end;
    int first;
    int rows;
    bool operator<(const Lease& other) const { return std::tie(end, first) > std::tie(other.end, other.first); }
  };

  int Take(int rows) {
    auto hole = free_.begin();
    for (int searched = 0; hole != free_.end() && searched < kHolesSearched; ++hole, ++searched) {
      const auto [first, length] = *hole;
      if (length < rows && first + length != size_) continue;
      free_.erase(hole);
      if (length > rows) free_[first + rows] = length - rows;
      size_ = std::max(size_, first + rows);
      return first;
    }
    return std::exchange(size_, size_ + rows);
  }

  void Free(int first, int rows) {
    if (const auto after = free_.find(first + rows); after != free_.end()) {
      rows += after->second;
      free_.erase(after);
    }
    const auto next = free_.lower_bound(first);
    if (next != free_.begin() && std::prev(next)->first + std::prev(next)->second == first) {
      std::prev(next)->second += rows;
    } else {
      free_[first] = rows;
    }
  }

  absl::btree_map<int, int> free_;  // the length of the hole at each first row
  std::priority_queue<Lease> leases_;
  int size_ = 0;
};

class SlotAssigner {
 public:
  SlotAssigner(const Program& program, const Values& values, const Pieces& pieces, Transfers& transfers)
      : program_(program), values_(values), pieces_(pieces), transfers_(transfers), stays_(transfers.stays) {}

  Rows Assign() {
    SortByRegister(pieces_, transfers_);
    const StayChains order(values_, stays_, FindWishes());
    std::vector<Chain> chains = ListChains(order);
    // A stay says nothing about the subroutines that run meanwhile, so each routine has an area of its own. A stay
    // that reaches into several routines shares with nothing.
    const auto area_of = [this](const Chain& chain) {
      const RoutineId routine = program_.RoutineAtTick(chain.ticks.begin);
      return routine == program_.RoutineAtTick(chain.ticks.end - 1) ? routine.index() : -1 - chain.first;
    };
    std::ranges::sort(chains, {},
                      [&](const Chain& chain) { return std::tuple(area_of(chain), chain.ticks.begin, chain.first); });
    RowAllocator allocator;
    for (size_t i = 0; i < chains.size(); ++i) {
      if (i > 0 && area_of(chains[i]) != area_of(chains[i - 1])) allocator.Seal();
      stays_[chains[i].first].first_row = allocator.Allocate(chains[i].rows, chains[i].ticks);
    }
    for (int stay = 0; stay < Count(stays_); ++stay)
      stays_[stay].first_row = stays_[order.FirstOf(stay)].first_row + order.RowOf(stay);
    return {allocator.size()};
  }

 private:
  int StayIndex(const Transfer& transfer) const {
    return transfers_.IndexOfStay(pieces_[PieceOf(pieces_, transfer)].cell);
  }

  // The pairs of stays that would save messages as neighbours.
  std::vector<Wish> FindWishes() const {
    std::vector<Wish> wishes;
    const std::vector<Transfer>& list = transfers_.list;
    for (size_t i = 1; i < list.size(); ++i) {
      if (AreNeighbours(pieces_, list[i - 1], list[i]))
        wishes.push_back({StayIndex(list[i - 1]), StayIndex(list[i]), program_.WeightAt(list[i].step)});
    }
    return wishes;
  }

  std::vector<Chain> ListChains(const StayChains& order) const {
    std::vector<Chain> chains;
    chains.reserve(stays_.size());
    for (const Stay& stay : stays_) chains.push_back({Count(chains), order.RowsOf(Count(chains)), stay.ticks});
    for (int stay = 0; stay < Count(stays_); ++stay) {
      Segment& ticks = chains[order.FirstOf(stay)].ticks;
      ticks = {std::min(ticks.begin, stays_[stay].ticks.begin), std::max(ticks.end, stays_[stay].ticks.end)};
    }
    std::erase_if(chains, [&](const Chain& chain) { return order.FirstOf(chain.first) != chain.first; });
    return chains;
  }

  const Program& program_;
  const Values& values_;
  const Pieces& pieces_;
  Transfers& transfers_;
  std::vector<Stay>& stays_;
};

}  // namespace

Rows LayOutSlots(const Program& program, const Values& values, const Pieces& pieces, Transfers& transfers) {
  return SlotAssigner(program, values, pieces, transfers).Assign();
}

void JoinNeighbours(const Pieces& pieces, Transfers& transfers) {
  SortByRegister(pieces, transfers);
  const auto slot_of = [&](const Transfer& transfer) {
    return transfers.StayOf(pieces[PieceOf(pieces, transfer)].cell).first_row;
  };
  std::vector<Transfer>& list = transfers.list;
  for (size_t i = 1; i < list.size(); ++i) {
    const Transfer& low = list[i - 1];
    list[i].continues = AreNeighbours(pieces, low, list[i]) && slot_of(low) + low.rows == slot_of(list[i]);
  }
}

}  // namespace spillway::spill
