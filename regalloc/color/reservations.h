// Keeps rows free for the members of a convoy, so that they come to lie side by side.
//
// Renaming places webs in the order of their first ticks. When it meets the first member of a convoy, it reserves rows
// for those that are still to come. A reservation is only a wish: a web that has no other choice may break it.
#pragma once

#include <vector>

#include "regalloc/color/convoys.h"
#include "regalloc/color/free_times.h"

namespace spillway::regalloc {

template <typename Set>
class Reservations {
 public:
  Reservations(const Board& board, const Webs& webs, const spill::Transfers& transfers, const FreeTimes<Set>& times);

  // If the web is in a convoy and has no reservation: reserves one of the `starts` for it, and rows beside those for as
  // many of its neighbours as find room. It is wanted in the cycle.
  void ReserveAround(int web, Set starts, int cycle);
  // Negative if it has none.
  int StartFor(int web) const { return starts_.empty() ? -1 : starts_[web]; }
  // Keeps the starts that leave the reserved rows alone, if there are any. The ticks of the calls must not go back.
  void Avoid(const Node& node, Set& starts);

 private:
  // For a member that has not begun, or that has ended but is not yet stored.
  struct Reservation {
    Set rows;
    int until_tick;
  };

  Set ReservedAt(int tick);
  Set StartsOfMember(int web, int now, const Set& barred) const;

  const Board& board_;
  const Webs& webs_;
  const FreeTimes<Set>& times_;
  Convoys convoys_;
  std::vector<int> starts_;
  std::vector<Reservation> reservations_;
};

}  // namespace spillway::regalloc
