#include "spill/code/slots.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "absl/container/btree_map.h"
#include "visa/support/disjoint_sets.h"

namespace spillway::spill {
namespace {

// No message moves more, so longer chains would only make slots harder to share.
constexpr int kLongestChain = 8;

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
    std::vector<Chain> chains = FormChains();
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
      int row = allocator.Allocate(chains[i].rows, chains[i].ticks);
      for (int stay = chains[i].first; stay >= 0; stay = next_[stay])
        stays_[stay].first_row = std::exchange(row, row + RowsOf(stay));
    }
    return {allocator.size()};
  }

 private:
  struct Wish {
    int low;
    int high;
    double weight;
  };

  int RowsOf(int stay) const { return values_.cell(stays_[stay].cell).rows; }
  int StayIndex(const Transfer& transfer) const {
    return static_cast<int>(&transfers_.StayOf(pieces_[PieceOf(pieces_, transfer)].cell) - stays_.data());
  }

  // The pairs of stays that would save messages as neighbours, those that save most first.
  std::vector<Wish> FindWishes() const {
    std::vector<Wish> wishes;
    const std::vector<Transfer>& list = transfers_.list;
    for (size_t i = 1; i < list.size(); ++i) {
      if (AreNeighbours(pieces_, list[i - 1], list[i]))
        wishes.push_back({StayIndex(list[i - 1]), StayIndex(list[i]), program_.WeightAt(list[i].step)});
    }
    std::ranges::stable_sort(wishes, {}, [](const Wish& wish) { return std::pair(wish.low, wish.high); });
    for (size_t i = 1; i < wishes.size(); ++i) {
      if (wishes[i].low == wishes[i - 1].low && wishes[i].high == wishes[i - 1].high)
        wishes[i].weight += wishes[i - 1].weight;
    }
    std::ranges::stable_sort(wishes, std::greater(), &Wish::weight);
    return wishes;
  }

  std::vector<Chain> FormChains() {
    next_.assign(stays_.size(), -1);
    std::vector<bool> follows(stays_.size());
    std::vector<int> rows(stays_.size());
    for (int stay = 0; stay < Count(stays_); ++stay) rows[stay] = RowsOf(stay);
    DisjointSets sets;
    sets.Reset(Count(stays_));
    for (const Wish& wish : FindWishes()) {
      const int low = sets.Find(wish.low);
      const int high = sets.Find(wish.high);
      if (next_[wish.low] >= 0 || follows[wish.high] || low == high || rows[low] + rows[high] > kLongestChain) continue;
      next_[wish.low] = wish.high;
      follows[wish.high] = true;
      sets.Unite(low, high);
      rows[sets.Find(low)] = rows[low] + rows[high];
    }
    std::vector<Chain> chains;
    for (int first = 0; first < Count(stays_); ++first) {
      if (follows[first]) continue;
      Segment ticks = stays_[first].ticks;
      for (int stay = first; stay >= 0; stay = next_[stay]) {
        ticks = {std::min(ticks.begin, stays_[stay].ticks.begin), std::max(ticks.end, stays_[stay].ticks.end)};
      }
      chains.push_back({first, rows[sets.Find(first)], ticks});
    }
    return chains;
  }

  const Program& program_;
  const Values& values_;
  const Pieces& pieces_;
  Transfers& transfers_;
  std::vector<Stay>& stays_;
  std::vector<int> next_;  // in its chain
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
