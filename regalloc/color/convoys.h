// Finds the webs that should lie side by side, so that one message can store or fill them all.
//
// Cells that are stored or filled at about the same time are first put in an order, which is the same everywhere since
// their slots will have it too. A *convoy* is then some webs of neighbouring cells whose transfers are close.
#pragma once

#include <vector>

#include "regalloc/color/coloring.h"
#include "spill/code/transfers.h"

namespace spillway::regalloc {

class Convoys {
 public:
  struct Member {
    int web = 0;
    int row = 0;         // where it starts, relative to the others
    int held_until = 0;  // the tick of the convoy's last store, if it has one
  };

  Convoys(const Board& board, const Webs& webs, const spill::Transfers& transfers);

  // In the order of their rows. Empty for a web that is in no convoy.
  std::span<const Member> Of(int web) const {
    return convoy_of_.empty() || convoy_of_[web] < 0 ? std::span<const Member>() : convoys_[convoy_of_[web]];
  }

 private:
  void Add(std::span<const Member> members, bool stores);

  std::vector<std::vector<Member>> convoys_;
  std::vector<int> convoy_of_;
};

}  // namespace spillway::regalloc
