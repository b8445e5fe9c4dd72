#include "visa/sim/steering.h"

#include <algorithm>

namespace spillway::visa::sim {
namespace {

// Each visit to a branch in a run makes it likelier that all channels head for the end, so nested loops stay short.
constexpr int kLeavePercentPerVisit = 30;
constexpr int kMaxLeavePercent = 85;
// A run that leaves by an early exit checks little.
constexpr int kLongWayPercent = 50;

}  // namespace

Channels Steering::StartRun(int run, int simd_size) {
  visits_.clear();
  const auto all = static_cast<Channels>(LowBits(simd_size));
  if (run % 2 == 0) return all;
  if (run % 4 == 1) return static_cast<Channels>(LowBits(random_.Between(1, std::max(1, simd_size - 1))));
  return (static_cast<Channels>(random_.Next()) & all) | Channels{1} << random_.Below(simd_size);
}

void Steering::Follow(Route route) {
  route_ = std::move(route);
  next_stop_ = 0;
}

void Steering::Enter(BlockId block) {
  if (next_stop_ < route_.stops.size() && (*route_.stops[next_stop_])[block] == 0) ++next_stop_;
}

// Some channel always keeps a way open to the next stop. A stop that is out of reach is left out.
std::optional<Channels> Steering::KeepToRoute(const Fork& fork, BlockId target, int visits) {
  const auto distance = [&](BlockId block) { return block.valid() ? (*route_.stops[next_stop_])[block] : kNoWay; };
  const BlockId next = fork.block.next();
  while (next_stop_ < route_.stops.size() && std::min(distance(target), distance(next)) == kNoWay) ++next_stop_;
  if (next_stop_ == route_.stops.size()) return std::nullopt;
  const Channels shortest = distance(target) < distance(next) ? fork.active : 0;
  const Instruction& branch = *fork.unit->kernel().TerminatorOf(fork.block);
  if (IsSimdBranch(branch.opcode) && branch.predicate == Predicate::kPerChannel &&
      random_.Percent(route_.split_percent - kLeavePercentPerVisit * visits)) {
    // Few channels go the other way, so that enough are left to part again.
    const Channels others = fork.active & static_cast<Channels>(random_.Next() & random_.Next());
    if (others != fork.active) return shortest ^ others;
  }
  const Channels choice = AnyChoice(fork);
  if (choice == (fork.active & ~shortest)) {
    const bool dead_end = std::max(distance(target), distance(next)) == kNoWay;
    if (dead_end || random_.Percent(kMaxLeavePercent)) return shortest;
  }
  return random_.Percent(route_.direct_percent + kLeavePercentPerVisit * visits) ? shortest : choice;
}

Channels Steering::AnyChoice(const Fork& fork) {
  const auto natural = static_cast<Channels>(fork.wish.bits | (random_.Percent(50) ? ~fork.wish.defined : 0));
  return fork.active & random_.OneOf<Channels>({natural, natural, ~natural, ~natural, 0, ~Channels{0}});
}

// Sees to it that some channel goes a way that none has gone yet, and often that one goes the long way.
Channels Steering::Explore(const Fork& fork, bool target_is_nearer_end) {
  const Place place(fork.unit, fork.block);
  const bool target_is_new = !taken_.contains(place);
  const bool next_is_new = !passed_.contains(place);
  const Channels choice = AnyChoice(fork);
  if (!target_is_new && !next_is_new && !random_.Percent(kLongWayPercent)) return choice;
  const bool wants_target = target_is_new != next_is_new ? target_is_new : !target_is_nearer_end;
  if (choice != (wants_target ? 0 : fork.active)) return choice;
  return fork.active & ~choice;
}

Channels Steering::Choose(const Fork& fork, bool hurry) {
  const Place place(fork.unit, fork.block);
  const Unit& unit = *fork.unit;
  const BlockId target = unit.BranchAt(fork.block).target;
  const Opcode opcode = unit.kernel().TerminatorOf(fork.block)->opcode;
  const bool is_call = IsCall(opcode);
  const bool nearer = !is_call && unit.DistanceToEnd(target) < unit.DistanceToEnd(fork.block.next());
  const int visits = visits_[place]++;
  if (const std::optional<Channels> planned = hurry ? std::nullopt : KeepToRoute(fork, target, visits)) return *planned;
  hurry |= !route_.stops.empty() && next_stop_ == route_.stops.size() && visits > 0;
  const int leave_percent = std::min(kMaxLeavePercent, kLeavePercentPerVisit * visits);
  const Channels shortest = nearer ? fork.active : 0;
  const Channels taken = hurry || random_.Percent(leave_percent) ? shortest : Explore(fork, nearer);
  if (taken != 0) taken_.insert(place);
  if (taken != fork.active) passed_.insert(place);
  return taken;
}

}  // namespace spillway::visa::sim
