// Colours the resident pieces of one register file.
//
// The nodes are webs: pieces that links and operands connect. They are taken in one fixed order, which is what an
// interval graph with mixed sizes rewards: the fixed and the pinned, then wide before narrow, and within a
// width those that cross blocks by length, and the rest by their first tick.
#pragma once

#include <optional>
#include <vector>

#include "regalloc/color/preferences.h"
#include "spill/plan/costs.h"

namespace spillway::regalloc {

enum class Order : uint8_t {
  kWidestFirst,
  // Every node that crosses blocks comes before the local ones, which are easier to cut.
  kGlobalsFirst,
  // A linear scan.
  kByStart,
};

// The webs, and their colouring order.
class Webs {
 public:
  void Find(const Board& board, Order order);

  int size() const { return Count(nodes_); }
  // Pieces that repair cuts off later have higher ids, and are in no web.
  int piece_count() const { return web_of_.size(); }
  const Node& operator[](int web) const { return nodes_[web]; }
  int WebOf(PieceId piece) const { return web_of_[piece]; }
  // Whether it lies within one block, and nothing prescribes its place.
  bool IsLocal(int web) const { return is_local_[web] != 0; }
  // By their first ticks.
  const std::vector<int>& locals() const { return locals_; }
  // Whether colouring has placed all of it side by side, without cutting or evicting anything.
  bool IsInOnePlace(const Board& board, int web) const;
  // How many are fixed, pinned or have a home. They come first.
  int bound_count() const;
  // The web that is coloured after `rank` others.
  int AtRank(int rank) const { return order_[rank].web; }

 private:
  enum class Tier : uint8_t { kFixed, kPinned, kHomed, kSubroutine, kMain };

  // The lowest comes first.
  class Rank {
   public:
    // These count in their order. `waits` is for those that the order puts first. `time` is the first tick, or for a
    // web that crosses blocks its length, negated.
    Rank(Tier tier = Tier::kMain, bool waits = false, int rows = 0, bool local = false, int time = 0);

    bool operator<(Rank other) const { return bits_ < other.bits_; }

   private:
    int64_t bits_;  // one comparison, since sorting is a tenth of colouring
  };
  struct Ranked {
    Rank rank;
    int web;
  };

  static Rank RankOf(const Board& board, const Node& node, Order order);
  void Connect(const spill::Pieces& pieces);

  Lists<int, PieceId> members_;
  IdVector<PieceId, int> web_of_;
  std::vector<Node> nodes_;
  std::vector<uint8_t> is_local_;
  std::vector<int> locals_;
  std::vector<Ranked> order_;
};

// Sets Piece::reg. On failure, returns a piece that repair found no place for. Without costs there is no repair, and
// that piece is invalid.
std::optional<PieceId> ColorPieces(Board& board, const Webs& webs, spill::EvictionCosts* repair_costs);

}  // namespace spillway::regalloc
