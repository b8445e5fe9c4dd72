#include "regalloc/color/reservations.h"

#include <algorithm>

namespace spillway::regalloc {

template <typename Set>
Reservations<Set>::Reservations(const Board& board, const Webs& webs, const spill::Transfers& transfers,
                                const FreeTimes<Set>& times)
    : board_(board),
      webs_(webs),
      times_(times),
      convoys_(board, webs, transfers),
      starts_(transfers.stays.empty() ? 0 : webs.size(), -1) {}

template <typename Set>
Set Reservations<Set>::ReservedAt(int tick) {
  std::erase_if(reservations_, [tick](const Reservation& each) { return each.until_tick <= tick; });
  Set rows;
  for (const Reservation& each : reservations_) rows |= each.rows;
  return rows;
}

template <typename Set>
void Reservations<Set>::Avoid(const Node& node, Set& starts) {
  if (!reservations_.empty()) starts.Prefer((~ReservedAt(node.hull.begin)).RunStarts(node.rows));
}

// One that has its registers stays there. One that is still to come needs rows that are free from now on.
template <typename Set>
Set Reservations<Set>::StartsOfMember(int web, int now, const Set& barred) const {
  const Node& node = webs_[web];
  if (board_.IsPlaced(node)) return Set::Range(board_.StartOf(node), board_.StartOf(node) + 1);
  if (starts_[web] >= 0) return {};
  return Set(board_.CheapStarts(node)) &
         (~(barred | board_.occupancy().template TakenIn<Set>({now, node.hull.begin}))).RunStarts(node.rows);
}

template <typename Set>
void Reservations<Set>::ReserveAround(int web, Set starts, int cycle) {
  const std::span<const Convoys::Member> members = convoys_.Of(web);
  if (members.empty() || starts_[web] >= 0) return;
  const Node& node = webs_[web];
  const Set reserved = ReservedAt(node.hull.begin);
  starts &= (~reserved).RunStarts(node.rows);
  if (starts.None()) return;
  // A wider message does not make up for a long wait.
  Set earliest = starts;
  const Set late = times_.HeldAt(times_.KeepFreeBy(cycle, node.rows, earliest) + kTuning.longest_wait);
  starts.Prefer((~late).RunStarts(node.rows));

  const auto own = std::ranges::find(members, web, &Convoys::Member::web);
  const auto joins = [&](const Convoys::Member& member) {
    const Set both =
        StartsOfMember(member.web, node.hull.begin, reserved | late).ShiftedDown(member.row - own->row) & starts;
    if (both.Any()) starts = both;
    return both.Any();
  };
  auto first = own;
  auto end = own + 1;
  while (end != members.end() && joins(*end)) ++end;
  while (first != members.begin() && joins(first[-1])) --first;
  if (end - first < 2) return;

  const int rows = end[-1].row + webs_[end[-1].web].rows - first->row;
  const int base = times_.BestFit(starts.ShiftedDown(own->row - first->row), rows, cycle) - first->row;
  for (const Convoys::Member& member : std::span(first, end)) {
    const int start = starts_[member.web] = base + member.row;
    reservations_.push_back({Set::Range(start, start + webs_[member.web].rows),
                             std::max(webs_[member.web].hull.begin + 1, member.held_until)});
  }
}

template class Reservations<SmallRegisterSet>;
template class Reservations<RegisterSet>;

}  // namespace spillway::regalloc
