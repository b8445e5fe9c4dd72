#include "regalloc/color/rename.h"

#include <algorithm>
#include <array>
#include <bit>

#include "regalloc/color/convoys.h"
#include "regalloc/color/scoreboard.h"
#include "visa/support/tune.h"

namespace spillway::regalloc {
namespace {

using spill::Segment;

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
        preferences_(board, Style::kSpread),
        states_(webs.size()) {
    last_tenancy_.fill(-1);
  }

  double Run() {
    LiftMovable();
    for (int step = 0; step < program_.steps.count(); ++step) {
      PlaceWebsFrom(spill::ReadTick(step), scoreboard_.Begin(step));
      PlaceWebsFrom(spill::WriteTick(step), scoreboard_.Fetch());
      scoreboard_.Issue();
    }
    return scoreboard_.cycles();
  }

 private:
  struct State {
    Segment hull;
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

  // Whole, in one place that nothing prescribes, and within one block.
  bool IsMovable(int web) {
    const Node& node = webs_[web];
    const spill::Root& root = board_.input().values.RootOf(pieces_[node.pieces.front()].cell);
    if (node.Has(Constraint::Kind::kWithin) || root.pinned || root.homed) return false;
    Segment& hull = states_[web].hull = pieces_[node.pieces.front()].ticks;
    const int start = board_.StartOf(node);
    for (const PieceId id : node.pieces) {
      const spill::Piece& piece = pieces_[id];
      hull = {std::min(hull.begin, piece.ticks.begin), std::max(hull.end, piece.ticks.end)};
      const bool was_cut = piece.out.valid() && pieces_.links[piece.out].to.index() >= webs_.piece_count();
      if (!piece.resident() || was_cut || piece.reg != start + board_.OffsetIn(node, id)) return false;
    }
    return TUNE(LOCAL, 1) == 0 || program_.BlockAtTick(hull.begin) == program_.BlockAtTick(hull.end - 1);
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
      order_.emplace_back(states_[web].hull.begin, web);
      Lift(web);
    }
    std::ranges::sort(order_);
  }

  void Lift(int web) {
    board_.Lift(webs_[web]);
    for (const PieceId id : webs_[web].pieces) pieces_[id].reg = spill::Piece::kUnplaced;
    states_[web].renamed = false;
  }

  void PlaceWebsFrom(int tick, int wanted) {
    for (; next_ < order_.size() && order_[next_].first <= tick; ++next_) {
      const int web = order_[next_].second;
      if (!TryToPlace(web, wanted)) GoBack(web);
      states_[web].waits = false;
    }
  }

  RegisterSet StartsOf(int web) const {
    const Node& node = webs_[web];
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
    state.renamed = start != state.old_start;
    for (int row = start; row < start + node.rows && state.renamed; ++row) {
      const int previous = std::exchange(last_tenancy_[row], Count(tenancies_));
      tenancies_.push_back(
          {web, previous, std::max(state.hull.end, previous < 0 ? 0 : tenancies_[previous].latest_end)});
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
    const int now = states_[web].hull.begin;
    const RegisterSet held = HeldAt(now);
    const auto own = std::ranges::find(members, web, &Convoys::Member::web);
    starts &= (~held).RunStarts(webs_[web].rows);
    if (starts.None()) return;
    const int deadline = std::max(wanted, EarliestOf(starts, webs_[web].rows)) + TUNE(SLOW, 1000);
    const auto joins = [&](const Convoys::Member& member) {
      const State& state = states_[member.web];
      const int rows = webs_[member.web].rows;
      RegisterSet fits;
      if (!state.waits) {
        const int start = board_.StartOf(webs_[member.web]);
        fits = RegisterSet::Range(start, start + 1);
      } else if (state.promised < 0 && state.hull.begin - now <= TUNE(FAR, 200)) {
        fits = StartsOf(member.web) & (~(held | board_.occupancy().TakenIn({now, state.hull.begin}))).RunStarts(rows);
        fits = FreeBy(fits, rows, deadline);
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
                        std::max(state.hull.begin + 1, member.held_until)});
    }
  }

  int EarliestOf(const RegisterSet& starts, int rows) const {
    int earliest = INT32_MAX;
    starts.ForEach([&](int start) { earliest = std::min(earliest, scoreboard_.FreeAt(start, rows)); });
    return earliest;
  }

  RegisterSet FreeBy(const RegisterSet& starts, int rows, int cycle) const {
    RegisterSet set;
    starts.ForEach([&](int start) {
      if (scoreboard_.FreeAt(start, rows) <= cycle) set.Set(start);
    });
    return set;
  }

  // The start that is free last, but with a margin. Failing that, the one that is free first.
  int BestFit(const RegisterSet& starts, int rows, int wanted) const {
    const int ideal = wanted - TUNE(MARGIN, 16);
    int best = -1;
    int least = INT32_MAX;
    starts.ForEach([&](int start) {
      const int free = scoreboard_.FreeAt(start, rows);
      const int misfit = free <= ideal ? ideal - free : INT32_MAX / 2 + free;
      if (misfit < least || (misfit == least && rows >= 3)) best = start;
      least = std::min(least, misfit);
    });
    return best;
  }

  int Choose(int web, RegisterSet starts, int wanted) {
    const Node& node = webs_[web];
    if (starts.Count() == 1) return starts.First();
    if (!holds_.empty()) starts.Prefer((~HeldAt(states_[web].hull.begin)).RunStarts(node.rows));
    const int natural = std::min<int>(TUNE(NAT, 4), static_cast<int>(std::bit_floor(static_cast<unsigned>(node.rows))));
    if (natural > 1) starts.Prefer(RegisterSet::Every(2));
    if (natural > 2) starts.Prefer(RegisterSet::Every(natural));
    starts = FreeBy(starts, node.rows, std::max(wanted, EarliestOf(starts, node.rows)));
    const int end = states_[web].hull.end;
    const int block_end = program_.steps.TicksOf(program_.BlockAtTick(end - 1)).end;
    if (TUNE(AHEAD, 32) > 0)
      starts.Prefer(
          (~board_.occupancy().TakenIn({end, std::min<int>(block_end, end + TUNE(AHEAD, 32))})).RunStarts(node.rows));
    if (TUNE(BANKS, 1) && node.Has(Constraint::Kind::kReadTogether)) preferences_.AvoidBankConflicts(node, starts);
    if (TUNE(HOLES, 0) && node.rows == 1) preferences_.PreferHoles(node, starts);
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
      const Segment near{state.hull.begin - 1, state.hull.end + 1};
      for (int row = state.old_start; row < state.old_start + webs_[web].rows; ++row) {
        for (int at = last_tenancy_[row]; at >= 0 && tenancies_[at].latest_end > near.begin;
             at = tenancies_[at].previous) {
          const int other = tenancies_[at].web;
          if (!states_[other].renamed || !states_[other].hull.Overlaps(near)) continue;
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
  std::vector<State> states_;
  std::vector<std::pair<int, int>> order_;  // the movable webs, after their first ticks
  size_t next_ = 0;
  std::vector<Hold> holds_;
  std::vector<Tenancy> tenancies_;
  std::array<int, RegisterSet::kSize> last_tenancy_{};
  int retries_ = 0;
};

}  // namespace

double RenameWebs(Board& board, const Webs& webs, const spill::Timetable& timetable,
                  const spill::Transfers& transfers) {
  return Renamer(board, webs, timetable, transfers).Run();
}

}  // namespace spillway::regalloc
