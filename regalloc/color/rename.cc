#include "regalloc/color/rename.h"

#include <algorithm>
#include <array>
#include <bit>

#include "regalloc/color/convoys.h"
#include "regalloc/color/reassign.h"
#include "regalloc/color/scoreboard.h"

namespace spillway::regalloc {
namespace {

using spill::Segment;

// A web prefers registers that nothing placed takes over within so many ticks of its end.
constexpr int kClearTicks = 32;
// A convoy keeps rows for a member that begins at most so many ticks later.
constexpr int kLongestPromise = 200;
// The cycles by which a web may be late for the sake of its convoy.
constexpr int kLongestWait = 48;

class Renamer {
 public:
  Renamer(Board& board, const Webs& webs, const spill::Timetable& timetable, const spill::Transfers& transfers)
      : board_(board),
        webs_(webs),
        program_(board.input().program),
        pieces_(board.pieces()),
        transfers_(transfers),
        scoreboard_(program_, board.input().values, pieces_, timetable, transfers.list),
        convoys_(board, webs, transfers),
        preferences_(board),
        banks_(board.input().values.space().reads, board.input().values.space().rows),
        states_(webs.size()) {
    last_tenancy_.fill(-1);
    board.LeaveOneUntouched();
  }

  void Rename() {
    LiftMovable();
    Run();
  }

  bool Complete() {
    for (int web = 0; web < webs_.size(); ++web) {
      if (pieces_[webs_[web].pieces.front()].reg < 0) Enlist(web);
    }
    return Run();
  }

 private:
  struct State {
    int old_start = -1;
    int promised = -1;   // by its convoy
    bool waits = false;  // for its turn
    bool renamed = false;
  };
  // Rows that a convoy keeps for a member that has not begun, or that has ended but is not yet stored.
  struct Hold {
    RegisterSet rows;
    int until;
  };
  // The webs that have been given a register, from the last back.
  struct Tenancy {
    int web;
    int previous;
    int latest_end;  // of this and the earlier ones
  };

  // Local, and whole in one place.
  bool IsMovable(int web) const {
    const Node& node = webs_[web];
    const int start = board_.StartOf(node);
    return webs_.IsLocal(web) && std::ranges::all_of(node.pieces, [&](PieceId id) {
             const spill::Piece& piece = pieces_[id];
             const bool was_cut = piece.out.valid() && pieces_.links[piece.out].to.index() >= webs_.piece_count();
             return piece.resident() && !was_cut && piece.reg == start + board_.OffsetIn(node, id);
           });
  }

  void Enlist(int web) {
    states_[web].waits = true;
    order_.push_back(int64_t{webs_[web].hull.begin} << 32 | web);
  }

  void LiftMovable() {
    for (int web = 0; web < webs_.size(); ++web) states_[web].waits = IsMovable(web);
    // The moves of a step have been put in an order that suits their registers.
    for (const spill::Transfer& transfer : transfers_.list) {
      for (const PieceId id : {pieces_.links[transfer.link].from, pieces_.links[transfer.link].to}) {
        if (transfer.kind == spill::TransferKind::kMove && id.index() < webs_.piece_count())
          states_[webs_.WebOf(id)].waits = false;
      }
    }
    for (int web = 0; web < webs_.size(); ++web) {
      if (!states_[web].waits) continue;
      states_[web].old_start = board_.StartOf(webs_[web]);
      Enlist(web);
      Lift(web);
    }
  }

  void Lift(int web) {
    board_.Lift(webs_[web]);
    for (const PieceId id : webs_[web].pieces) pieces_[id].reg = spill::Piece::kUnplaced;
    states_[web].renamed = false;
  }

  int NextTick() const { return next_ < order_.size() ? static_cast<int>(order_[next_] >> 32) : INT32_MAX; }

  bool Run() {
    // They come nearly in order, which suits a merge sort.
    std::ranges::stable_sort(order_);
    while (true) {
      const int step = std::min(scoreboard_.NextBusyStep(), spill::StepOfTick(NextTick()));
      if (step == program_.steps.count()) return true;
      if (!PlaceWebsFrom(spill::ReadTick(step), scoreboard_.Begin(step)) ||
          !PlaceWebsFrom(spill::WriteTick(step), scoreboard_.Fetch()))
        return false;
      scoreboard_.Issue();
    }
  }

  bool PlaceWebsFrom(int tick, int wanted) {
    for (; NextTick() <= tick; ++next_) {
      const int web = static_cast<int>(order_[next_] & INT32_MAX);
      if (!TryToPlace(web, wanted)) {
        if (states_[web].old_start < 0) return false;
        GoBack(web);
      }
      states_[web].waits = false;
    }
    return true;
  }

  RegisterSet StartsOf(int web) const {
    const Node& node = webs_[web];
    if (!board_.has_costs()) return board_.Starts(node);
    // A function must not come to save another register, nor a subroutine to overwrite one.
    return board_.Starts(node) & board_.CheapFor(node.pieces.back()).RunStarts(node.rows);
  }

  bool TryToPlace(int web, int wanted) {
    const Node& node = webs_[web];
    State& state = states_[web];
    RegisterSet starts = StartsOf(web);
    if (starts.None()) return false;
    if (node.Has(Constraint::Kind::kCopy)) preferences_.PreferCopies(node, starts);
    if (state.waits && state.promised < 0 && !convoys_.Of(web).empty()) PlaceConvoy(web, starts, wanted);
    const int start = starts.Contains(state.promised) ? state.promised : Choose(web, starts, wanted);
    board_.Place(node, start);
    state.renamed = state.old_start >= 0 && start != state.old_start;
    for (int row = start; row < start + node.rows && state.renamed; ++row) {
      const int previous = std::exchange(last_tenancy_[row], Count(tenancies_));
      tenancies_.push_back(
          {web, previous, std::max(node.hull.end, previous < 0 ? 0 : tenancies_[previous].latest_end)});
    }
    return true;
  }

  RegisterSet HeldAt(int tick) {
    std::erase_if(holds_, [tick](const Hold& hold) { return hold.until <= tick; });
    RegisterSet rows;
    for (const Hold& hold : holds_) rows |= hold.rows;
    return rows;
  }

  // Promises a place to the web, and to as many of its neighbours as find room beside it.
  void PlaceConvoy(int web, RegisterSet starts, int wanted) {
    const std::span<const Convoys::Member> members = convoys_.Of(web);
    const int now = webs_[web].hull.begin;
    const RegisterSet held = HeldAt(now);
    const auto own = std::ranges::find(members, web, &Convoys::Member::web);
    starts &= (~held).RunStarts(webs_[web].rows);
    if (starts.None()) return;
    // A wider message does not make up for a long wait.
    RegisterSet earliest = starts;
    const int deadline = scoreboard_.free_times().KeepFreeBy(wanted, webs_[web].rows, earliest) + kLongestWait;
    const RegisterSet late = scoreboard_.free_times().HeldAt(deadline);
    starts.Prefer((~late).RunStarts(webs_[web].rows));
    const auto joins = [&](const Convoys::Member& member) {
      const State& state = states_[member.web];
      const int rows = webs_[member.web].rows;
      RegisterSet fits;
      if (!state.waits) {
        const int start = board_.StartOf(webs_[member.web]);
        fits = RegisterSet::Range(start, start + 1);
      } else if (state.promised < 0 && webs_[member.web].hull.begin - now <= kLongestPromise) {
        fits = StartsOf(member.web) &
               (~(held | late | board_.occupancy().TakenIn({now, webs_[member.web].hull.begin}))).RunStarts(rows);
      }
      fits = fits.ShiftedDown(member.row - own->row) & starts;
      if (fits.Any()) starts = fits;
      return fits.Any();
    };
    auto first = own;
    auto end = own + 1;
    while (end != members.end() && joins(*end)) ++end;
    while (first != members.begin() && joins(first[-1])) --first;
    if (end - first < 2) return;
    const int below = own->row - first->row;
    const int rows = end[-1].row + webs_[end[-1].web].rows - first->row;
    const int base = BestFit(starts.ShiftedDown(below), rows, wanted) - first->row;
    for (const Convoys::Member& member : std::span(first, end)) {
      State& state = states_[member.web];
      state.promised = base + member.row;
      holds_.push_back({RegisterSet::Range(state.promised, state.promised + webs_[member.web].rows),
                        std::max(webs_[member.web].hull.begin + 1, member.held_until)});
    }
  }

  // The start that is free last, but with a margin. Failing that, the one that is free first. A backend will not keep
  // to the timetable exactly, so the more choice there is, the wider the margin.
  int BestFit(RegisterSet starts, int rows, int wanted) const {
    const int margin = starts.Count() / 2;
    scoreboard_.free_times().KeepFreeBy(wanted - margin, rows, starts);
    scoreboard_.free_times().KeepLatest(wanted - margin, rows, starts);
    return PickStart(starts, {.from_top = rows >= Preferences::kWide});
  }

  int Choose(int web, RegisterSet starts, int wanted) {
    const Node& node = webs_[web];
    if (starts.First() == starts.Last()) return starts.First();
    if (!holds_.empty()) starts.Prefer((~HeldAt(node.hull.begin)).RunStarts(node.rows));
    if (node.rows > 1) starts.Prefer(RegisterSet::Every(2));
    scoreboard_.free_times().KeepFreeBy(wanted, node.rows, starts);
    const int end = node.hull.end;
    const int block_end = program_.steps.TicksOf(program_.BlockAtTick(end - 1)).end;
    starts.Prefer(
        (~board_.occupancy().TakenIn({end, std::min<int>(block_end, end + kClearTicks)})).RunStarts(node.rows));
    if (node.Has(Constraint::Kind::kReadTogether)) preferences_.AvoidBankConflicts(banks_, node, starts);
    return BestFit(starts, node.rows, wanted);
  }

  // Puts the web in its old registers. Those that are in its way find others, or go back as well.
  void GoBack(int first) {
    for (std::vector<int> pending = {first}; !pending.empty();) {
      const int web = pending.back();
      pending.pop_back();
      if (web != first && retries_++ < webs_.size() && TryToPlace(web, 0)) continue;
      const State& state = states_[web];
      // The rules between operands reach a tick further.
      const Segment near{webs_[web].hull.begin - 1, webs_[web].hull.end + 1};
      for (int row = state.old_start; row < state.old_start + webs_[web].rows; ++row) {
        for (int at = last_tenancy_[row]; at >= 0 && tenancies_[at].latest_end > near.begin;
             at = tenancies_[at].previous) {
          const int other = tenancies_[at].web;
          if (!states_[other].renamed || !webs_[other].hull.Overlaps(near)) continue;
          if (const int start = board_.StartOf(webs_[other]); start > row || row >= start + webs_[other].rows) continue;
          Lift(other);
          pending.push_back(other);
        }
      }
      board_.Place(webs_[web], state.old_start);
    }
  }

  Board& board_;
  const Webs& webs_;
  const spill::Program& program_;
  spill::Pieces& pieces_;
  const spill::Transfers& transfers_;
  Scoreboard scoreboard_;
  Convoys convoys_;
  Preferences preferences_;
  BankMasks banks_;
  std::vector<State> states_;
  std::vector<int64_t> order_;  // the first tick of each web that waits, and then the web
  size_t next_ = 0;
  std::vector<Hold> holds_;
  std::vector<Tenancy> tenancies_;
  std::array<int, RegisterSet::kSize> last_tenancy_{};
  int retries_ = 0;
};

}  // namespace

void RenameWebs(Board& board, const Webs& webs, const spill::Timetable& timetable, const spill::Transfers& transfers) {
  Renamer(board, webs, timetable, transfers).Rename();
  ReassignGlobalWebs(board, webs);
}

bool ColorLocalWebs(Board& board, const Webs& webs, const spill::Timetable& timetable) {
  const spill::Transfers none;
  if (!Renamer(board, webs, timetable, none).Complete()) return false;
  ReassignGlobalWebs(board, webs);
  return true;
}

}  // namespace spillway::regalloc
