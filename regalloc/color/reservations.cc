#include "regalloc/color/reservations.h"

#include <algorithm>

namespace spillway::regalloc {

Reservations::Reservations(const Board& board, const Webs& webs, const spill::Transfers& transfers,
                           const FreeTimes<RegisterSet>& times)
    : board_(board),
      webs_(webs),
      times_(times),
      convoys_(board, webs, transfers),
      starts_(transfers.stays.empty() ? 0 : webs.size(), -1) {}

RegisterSet Reservations::ReservedAt(int tick) {
  std::erase_if(reservations_, [tick](const Reservation& each) { return each.until_tick <= tick; });
  RegisterSet rows;
  for (const Reservation& each : reservations_) rows |= each.rows;
  return rows;
}

void Reservations::Avoid(const Node& node, RegisterSet& starts) {
  if (!reservations_.empty()) starts.Prefer((~ReservedAt(node.hull.begin)).RunStarts(node.rows));
}

// One that has its registers stays there. One that is still to come needs rows that are free from now on.
RegisterSet Reservations::StartsOfMember(int web, int now, const RegisterSet& barred) const {
  const Node& node = webs_[web];
  if (board_.IsPlaced(node)) return RegisterSet::Range(board_.StartOf(node), board_.StartOf(node) + 1);
  if (starts_[web] >= 0 || node.hull.begin - now > kTuning.longest_reservation) return {};
  return board_.CheapStarts(node) &
         (~(barred | board_.occupancy().TakenIn({now, node.hull.begin}))).RunStarts(node.rows);
}

void Reservations::ReserveAround(int web, RegisterSet starts, int cycle) {
  const std::span<const Convoys::Member> members = convoys_.Of(web);
  if (members.empty() || starts_[web] >= 0) return;
  const Node& node = webs_[web];
  const RegisterSet reserved = ReservedAt(node.hull.begin);
  starts &= (~reserved).RunStarts(node.rows);
  if (starts.None()) return;
  // A wider message does not make up for a long wait.
  RegisterSet earliest = starts;
  const RegisterSet late = times_.HeldAt(times_.KeepFreeBy(cycle, node.rows, earliest) + kTuning.longest_wait);
  starts.Prefer((~late).RunStarts(node.rows));

  const auto own = std::ranges::find(members, web, &Convoys::Member::web);
  const auto joins = [&](const Convoys::Member& member) {
    const RegisterSet both =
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
    reservations_.push_back({RegisterSet::Range(start, start + webs_[member.web].rows),
                             std::max(webs_[member.web].hull.begin + 1, member.held_until)});
  }
}

}  // namespace spillway::regalloc
