#include "regalloc/color/rename.h"

#include <algorithm>

#include "regalloc/color/reassign.h"
#include "regalloc/color/reservations.h"
#include "regalloc/color/scoreboard.h"
#include "regalloc/color/streams.h"

namespace spillway::regalloc {
namespace {

using spill::Segment;

// The local webs that lie whole in one place, by their first ticks.
std::vector<int> FindMovableWebs(const Board& board, const Webs& webs, const spill::Transfers& transfers) {
  std::vector<uint8_t> has_move(webs.size());
  // The moves of a step have been put in an order that suits their registers.
  for (const spill::Transfer& transfer : transfers.list) {
    const spill::Link& link = board.pieces().links[transfer.link];
    for (const PieceId id : {link.from, link.to}) {
      if (transfer.kind == spill::TransferKind::kMove && id.index() < webs.piece_count()) has_move[webs.WebOf(id)] = 1;
    }
  }
  std::vector<int> movable;
  for (const int web : webs.locals()) {
    if (has_move[web] == 0 && webs.IsInOnePlace(board, web)) movable.push_back(web);
  }
  return movable;
}

// For each register, the webs that have been renamed to it. Some may have left it since.
class Newcomers {
 public:
  explicit Newcomers(int registers) : last_(registers, -1) {}

  void Add(int reg, int web, int end_tick) {
    const int previous = std::exchange(last_[reg], Count(entries_));
    entries_.push_back({web, previous, std::max(end_tick, previous < 0 ? 0 : entries_[previous].latest_end)});
  }

  // It leaves out most of those that end by the tick.
  template <typename Visit>
  void ForEachAfter(int reg, int tick, Visit visit) const {
    for (int at = last_[reg]; at >= 0 && entries_[at].latest_end > tick; at = entries_[at].previous)
      visit(entries_[at].web);
  }

 private:
  struct Entry {
    int web;
    int previous;
    int latest_end;  // of this and the earlier ones
  };

  std::vector<int> last_;
  std::vector<Entry> entries_;
};

template <typename Set>
class Renamer {
 public:
  Renamer(Board& board, const Webs& webs, const Pace& pace, const spill::Transfers& transfers)
      : board_(board),
        webs_(webs),
        steps_(board.input().program.steps),
        banks_(pace.banks),
        scoreboard_(board.input().program, board.input().values, board.pieces(), pace.timetable, transfers.list),
        reservations_(board, webs, transfers, scoreboard_.free_times()),
        preferences_(board),
        newcomers_(board.input().values.space().rows),
        old_starts_(webs.size()) {}

  void Run(std::span<const int> movable) {
    std::vector<const Node*> nodes;
    for (const int web : movable) {
      old_starts_[web] = board_.StartOf(webs_[web]);
      nodes.push_back(&webs_[web]);
    }
    board_.LiftAll(nodes);
    for (waiting_ = movable; !waiting_.empty();) {
      const spill::BlockId block = steps_.BlockAt(spill::StepOfTick(NextTick()));
      for (scoreboard_.StartBlock(block); NextTick() < steps_.TicksOf(block).end;)
        GoThrough(std::min(scoreboard_.NextBusyStep(), spill::StepOfTick(NextTick())));
    }
  }

 private:
  int NextTick() const { return waiting_.empty() ? INT32_MAX : webs_[waiting_.front()].hull.begin; }

  // What is filled for the step gets its registers first, and then its results.
  void GoThrough(int step) {
    PlaceWebsUpTo(spill::ReadTick(step), scoreboard_.Begin(step));
    PlaceWebsUpTo(spill::WriteTick(step), scoreboard_.Fetch());
    scoreboard_.Issue();
  }

  void PlaceWebsUpTo(int tick, int cycle) {
    for (; NextTick() <= tick; waiting_ = waiting_.subspan(1)) {
      const int web = waiting_.front();
      const Set starts = StartsOf(webs_[web]);
      if (starts.None()) {
        GoBack(web);
        continue;
      }
      reservations_.ReserveAround(web, starts, cycle);
      Place(web, starts, cycle);
    }
  }

  Set StartsOf(const Node& node) const {
    const RegisterSet starts = board_.CheapStarts(node);
    const int for_copy = node.Has(Constraint::Kind::kCopy) ? preferences_.StartForCopy(node, starts) : -1;
    return for_copy >= 0 ? Set::Range(for_copy, for_copy + 1) : Set(starts);
  }

  void Place(int web, const Set& starts, int cycle) {
    const Node& node = webs_[web];
    const int reserved = reservations_.StartFor(web);
    const int start = starts.Contains(reserved) ? reserved : Choose(node, starts, cycle);
    board_.Place(node, start);
    for (int reg = start; start != old_starts_[web] && reg < start + node.rows; ++reg)
      newcomers_.Add(reg, web, node.hull.end);
  }

  // Each preference narrows what the one before has left.
  int Choose(const Node& node, Set starts, int cycle) {
    if (starts.First() == starts.Last()) return starts.First();
    reservations_.Avoid(node, starts);
    const bool is_streamed = node.Has(Constraint::Kind::kStreamed);
    if (node.rows > 1 && !is_streamed) starts.Prefer(Set::Every(2));
    scoreboard_.free_times().KeepFreeBy(cycle, node.rows, starts);
    if (is_streamed) starts = Set(StartsForStreams(board_, node, RegisterSet(starts)));
    const int end = node.hull.end;
    const int block_end = steps_.TicksOf(steps_.BlockAt(spill::StepOfTick(end - 1))).end;
    const Set taken_soon =
        board_.occupancy().template TakenIn<Set>({end, std::min(block_end, end + kTuning.clear_ticks)});
    starts.Prefer((~taken_soon).RunStarts(node.rows));
    if (node.Has(Constraint::Kind::kReadTogether)) AvoidBankConflicts(node, starts);
    return scoreboard_.free_times().BestFit(starts, node.rows, cycle);
  }

  void AvoidBankConflicts(const Node& node, Set& starts) const {
    for (const bool bundles : {true, false}) {
      for (const PieceId id : node.pieces) {
        for (const Constraint& rule : board_.ConstraintsOf(id)) {
          const int other = rule.kind == Constraint::Kind::kReadTogether ? board_.pieces()[rule.other].reg : -1;
          if (other < 0 || (!bundles && !rule.with_third_read)) continue;
          const Set same = bundles ? banks_.SameBundleAs<Set>(other) : banks_.SameBankAs<Set>(other);
          starts.Prefer(~same.ShiftedDown(board_.OffsetIn(node, id)));
        }
      }
    }
  }

  // Puts the web in its old registers. Those that are in its way there find others, or go back as well.
  void GoBack(int web) {
    std::vector<int> displaced;
    Restore(web, displaced);
    while (!displaced.empty()) {
      web = displaced.back();
      displaced.pop_back();
      // The limit keeps two webs from displacing each other for ever.
      const Set starts = second_tries_++ < webs_.size() ? StartsOf(webs_[web]) : Set();
      starts.Any() ? Place(web, starts, 0) : Restore(web, displaced);
    }
  }

  void Restore(int web, std::vector<int>& displaced) {
    const Node& node = webs_[web];
    // The rules between operands reach a tick further.
    const Segment near{node.hull.begin - 1, node.hull.end + 1};
    for (int reg = old_starts_[web]; reg < old_starts_[web] + node.rows; ++reg) {
      newcomers_.ForEachAfter(reg, near.begin, [&](int other) {
        const Node& its = webs_[other];
        if (!board_.IsPlaced(its) || !its.hull.Overlaps(near)) return;
        const int start = board_.StartOf(its);
        if (start == old_starts_[other] || reg < start || reg >= start + its.rows) return;
        board_.Lift(its);
        displaced.push_back(other);
      });
    }
    board_.Place(node, old_starts_[web]);
  }

  Board& board_;
  const Webs& webs_;
  const spill::Steps& steps_;
  const BankMasks& banks_;
  Scoreboard<Set> scoreboard_;
  Reservations<Set> reservations_;
  Preferences preferences_;
  Newcomers newcomers_;
  std::vector<int> old_starts_;
  std::span<const int> waiting_;  // the webs that have not had their turn
  int second_tries_ = 0;
};

}  // namespace

void RenameWebs(Board& board, const Webs& webs, const Pace& pace, const spill::Transfers& transfers) {
  board.LeaveOneUntouched();
  if (const std::vector<int> movable = FindMovableWebs(board, webs, transfers); !movable.empty())
    WithSetFor(board.input().values.space().rows,
               [&]<typename Set>() { Renamer<Set>(board, webs, pace, transfers).Run(movable); });
  if (board.input().values.space().reads.rule != visa::StallRule::kNone)
    ReassignGlobalWebs(board, webs, pace.banks.counter());
}

}  // namespace spillway::regalloc
