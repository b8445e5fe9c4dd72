#include "regalloc/color/convoys.h"

#include <algorithm>
#include <tuple>

#include "spill/code/chains.h"

namespace spillway::regalloc {
namespace {

using spill::TransferKind;

struct Event {
  TransferKind kind;
  int step;
  int reg;
  int stay;
  PieceId piece;
  int chain = 0;
};

bool AreClose(const spill::Program& program, const Event& first, const Event& second) {
  return first.kind == second.kind && second.step - first.step <= kTuning.convoy_steps &&
         program.steps.BlockAt(first.step) == program.steps.BlockAt(second.step);
}

std::vector<Event> ListEvents(const spill::Pieces& pieces, const Webs& webs, const spill::Transfers& transfers) {
  std::vector<Event> events;
  for (const spill::Transfer& transfer : transfers.list) {
    const PieceId piece = PieceOf(pieces, transfer);
    if (!transfer.uses_stay() || piece.index() >= webs.piece_count()) continue;
    events.push_back(
        {transfer.kind, transfer.step, pieces[piece].reg, transfers.IndexOfStay(pieces[piece].cell), piece});
  }
  std::ranges::sort(events, {}, [](const Event& each) { return std::tuple(each.kind, each.step, each.reg); });
  return events;
}

}  // namespace

Convoys::Convoys(const Board& board, const Webs& webs, const spill::Transfers& transfers) {
  const spill::Program& program = board.input().program;
  const spill::Values& values = board.input().values;
  if (!values.space().bank.spills_to_memory || transfers.stays.size() < 2) return;
  std::vector<Event> events = ListEvents(board.pieces(), webs, transfers);
  std::vector<spill::Wish> wishes;
  for (size_t i = 1; i < events.size(); ++i) {
    const Event& low = events[i - 1];
    const Event& high = events[i];
    if (!AreClose(program, low, high)) continue;
    // Of equally hot pairs, the closest are the likeliest to find room.
    wishes.push_back({low.stay, high.stay, program.WeightAt(high.step) * (1 - 0.001 * (high.step - low.step))});
  }
  const spill::StayChains chains(values, transfers.stays, std::move(wishes));
  for (Event& event : events) event.chain = chains.FirstOf(event.stay);
  // Fills come first, since a stall waits for them.
  std::ranges::stable_sort(events, {},
                           [](const Event& each) { return std::pair(each.kind != TransferKind::kFill, each.chain); });
  convoy_of_.assign(webs.size(), -1);
  std::vector<Member> members;
  for (size_t first = 0, next = 0; first < events.size(); first = next) {
    members.clear();
    RegisterSet rows;
    for (; next < events.size() && events[next].chain == events[first].chain &&
           AreClose(program, events[first], events[next]);
         ++next) {
      const Event& event = events[next];
      const int web = webs.WebOf(event.piece);
      const int row = chains.RowOf(event.stay) - board.OffsetIn(webs[web], event.piece);
      if (std::ranges::count(members, web, &Member::web) != 0) continue;
      const RegisterSet own =
          RegisterSet::Range(RegisterSet::kSize / 2 + row, RegisterSet::kSize / 2 + row + webs[web].rows);
      if ((rows & own).Any() && next != first) break;
      rows |= own;
      members.push_back({web, row});
    }
    const bool stores = events[first].kind == TransferKind::kStore;
    for (Member& member : members) member.held_until = stores ? spill::ReadTick(events[next - 1].step) : 0;
    if (members.size() > 1) Add(members, stores);
  }
}

// A web that is filled and then stored stays in the convoy of its fill.
void Convoys::Add(std::span<const Member> members, bool stores) {
  std::vector<Member> added;
  for (const Member& member : members) {
    if (convoy_of_[member.web] < 0) {
      added.push_back(member);
    } else if (stores) {
      std::ranges::find(convoys_[convoy_of_[member.web]], member.web, &Member::web)->held_until = member.held_until;
    }
  }
  if (added.size() < 2) return;
  std::ranges::sort(added, {}, &Member::row);
  for (const Member& member : added) convoy_of_[member.web] = Count(convoys_);
  convoys_.push_back(std::move(added));
}

}  // namespace spillway::regalloc
