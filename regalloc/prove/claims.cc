#include "regalloc/prove/claims.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "regalloc/prove/step_index.h"
#include "spill/problem/culprit.h"
#include "visa/support/status.h"

namespace spillway::regalloc::prove {
namespace {

// In place of the block at which a claim's channel waits.
constexpr int kActive = -1;
constexpr int kWaitsInCaller = -2;

using VisitId = Id<struct VisitTag>;

struct Claim {
  // With no address and no `repeated`, the units have to be undefined. With owners, only the channel's own matter.
  Slice slice;
  int repeated = host::kNone;
  int waits_at = kActive;
  bool follows_thread = false;
  bool for_all = false;     // the bytes of the other channels must not be disturbed either
  bool needs_copy = false;  // an edit has carried it under another name, which only a copy can make right
  StepId point;
  int block = 0;
  VisitId visit;  // if it entered a subroutine from the end
  // These two are for the message.
  const Read* read = nullptr;
  StepId lost_at;

  // All that matters but the mask.
  auto Key() const {
    return std::tuple(slice.row.index(), slice.address, slice.owners.pitch, slice.owners.phase, repeated, waits_at,
                      follows_thread, for_all, needs_copy, point.index(), block, visit.index());
  }
};

using ClaimKey = decltype(Claim().Key());

// One claim's way through a subroutine.
struct Visit {
  std::vector<Claim> callers;  // each as it goes on before its call
  std::vector<Claim> results;  // at the start of the subroutine
};

// The units of `slice` that the units of `other` cover if they lie at `address`.
uint64_t Covered(const Slice& slice, const Slice& other, Address address) {
  if (slice.address == kNoAddress || address == kNoAddress) return 0;
  const Address distance = address - slice.address;
  if (distance >= 64 * slice.unit_bits || -distance >= 64 * other.unit_bits) return 0;
  if (slice.unit_bits == other.unit_bits) {
    const Address units = distance / slice.unit_bits;
    return slice.mask & (units >= 0 ? other.mask << units : other.mask >> -units);
  }
  uint64_t covered = 0;
  for (uint64_t rest = other.mask; rest != 0; rest &= rest - 1) {
    const int first = static_cast<int>(distance) + std::countr_zero(rest) * other.unit_bits;
    const int end = first + other.unit_bits;
    if (end > 0) covered |= BitRange(std::max(first, 0) / slice.unit_bits, CeilDiv(end, slice.unit_bits));
  }
  return slice.mask & covered;
}

// Whether the two give each bit of storage to the same channel.
bool HaveSameOwners(const Slice& slice, const Slice& other, Address address) {
  return slice.owners.pitch != 0 && slice.owners.pitch == other.owners.pitch && slice.unit_bits == other.unit_bits &&
         address - slice.address == (other.owners.phase - slice.owners.phase) * slice.unit_bits;
}

class ClaimFollower {
 public:
  ClaimFollower(const Layout& layout, const Paths& paths, const Script& script)
      : layout_(layout), problem_(layout.problem()), paths_(paths), script_(script), index_(layout, script) {}

  absl::Status Run() {
    Lists<RowId, const Read*> reads;
    reads.Build(layout_.row_count(), [this](auto add) {
      for (const Read& read : script_.reads) add(read.slice.row, &read);
    });
    for (const RowId row : IdRange<RowId>{RowId(0), RowId(layout_.row_count())}) {
      seen_.clear();
      visit_of_.clear();
      visits_.Clear();
      for (const Read* read : reads[row]) {
        Push({.slice = read->slice,
              .follows_thread = read->follows_thread,
              .for_all = read->for_all,
              .point = read->point,
              .block = read->block,
              .read = read});
        while (!pending_.empty()) {
          const Claim claim = pending_.back();
          pending_.pop_back();
          SPILLWAY_RETURN_IF_ERROR(Follow(claim));
        }
      }
    }
    return absl::OkStatus();
  }

 private:
  void Push(Claim claim) {
    if (claim.slice.mask == 0) return;
    uint64_t& seen = seen_[claim.Key()];
    claim.slice.mask &= ~seen;
    seen |= claim.slice.mask;
    if (claim.slice.mask != 0) pending_.push_back(claim);
  }

  void PushAtEnd(Claim claim, int block, int waits_at) {
    claim.block = block;
    claim.point = script_.block_starts[block + 1];
    claim.waits_at = waits_at;
    Push(claim);
  }

  // Takes some units out of a claim, as a claim of their own.
  static Claim Split(Claim& claim, uint64_t mask) {
    Claim part = claim;
    part.slice.mask &= mask;
    claim.slice.mask &= ~mask;
    return part;
  }

  void Lose(Claim& claim, uint64_t mask) {
    Claim lost = Split(claim, mask);
    lost.slice.address = kNoAddress;
    lost.repeated = host::kNone;
    lost.lost_at = claim.point;
    Push(lost);
  }

  // Carries the claim over the latest step that concerns it, or else out of its block.
  absl::Status Follow(Claim claim) {
    StepId latest = index_.Latest(claim.slice, claim.point);
    if (claim.repeated != host::kNone) {
      for (const Slice& source : SourcesOf(claim.repeated))
        latest = std::max(latest, index_.Latest(source, claim.point));
    }
    if (latest < script_.block_starts[claim.block]) {
      Leave(claim);
      return absl::OkStatus();
    }
    claim.point = latest;
    const Step& step = script_.steps[latest];
    if (step.action == Action::kCall) {
      Enter(claim, problem_.instructions[step.instruction]);
      return absl::OkStatus();
    }
    if (step.action == Action::kWrite) SPILLWAY_RETURN_IF_ERROR(CrossWrite(claim, step));
    if (step.action == Action::kKill && step.slice.row == claim.slice.row && claim.waits_at == kActive)
      claim.slice.mask &= ~step.slice.mask;
    if (step.action == Action::kClobber) CrossClobber(claim, step);
    if (step.action == Action::kCarry || step.action == Action::kRepeat) CrossArrival(claim, step);
    if (claim.repeated != host::kNone && ChangesSource(step, claim.repeated)) Lose(claim, claim.slice.mask);
    Push(claim);
    return absl::OkStatus();
  }

  bool IsCopy(const Step& write) const {
    return write.instruction != host::kNone &&
           problem_.instructions[write.instruction].kind == host::InstructionKind::kCopy;
  }

  absl::Status CrossWrite(Claim& claim, const Step& write) {
    const Slice& slice = claim.slice;
    const bool active = claim.waits_at == kActive;
    if (claim.needs_copy && IsCopy(write)) {
      const uint64_t written = write.slice.row == slice.row ? write.slice.mask : 0;
      Claim excused = Split(claim, written | Covered(slice, write.slice, write.slice.address));
      excused.needs_copy = false;
      excused.lost_at = {};
      SPILLWAY_RETURN_IF_ERROR(CrossWrite(excused, write));
      Push(excused);
    }
    const bool follows_copy = write.copied != host::kNone && active && claim.repeated == host::kNone;
    if (const uint64_t written = write.slice.row == slice.row ? slice.mask & write.slice.mask : 0; written != 0) {
      const bool own = slice.owners.pitch != 0 && slice.owners == write.slice.owners;
      const bool changes_nothing = write.unplaced || (write.idle && write.copied != host::kNone && !active &&
                                                      slice.address != write.slice.address);
      const bool is_in_place = changes_nothing && claim.repeated == host::kNone &&
                               (slice.address != kNoAddress || !active) &&
                               ClaimSource(claim, written, write, /*as_read=*/true);
      const bool arrives =
          claim.repeated != host::kNone
              ? claim.repeated == write.instruction && !ChangesSource(write, claim.repeated)
              : is_in_place ||
                    (slice.address != kNoAddress &&
                     (slice.address == write.slice.address || (slice.address == write.other && write.other_is_named)));
      if ((!arrives || claim.needs_copy) && (active || !own || claim.for_all) &&
          !(follows_copy && ClaimSource(claim, written, write, /*as_read=*/false)))
        return Refute(claim, written, write);
      const bool replaces =
          !write.masked || (active && (own || write.implied || !script_.written_for_all[slice.row.index()]));
      if (replaces && !write.conditional) claim.slice.mask &= ~written;
    }
    for (const Address address : {write.idle ? kNoAddress : write.slice.address, write.other}) {
      if (write.slice.row == slice.row && address == slice.address) continue;
      const uint64_t covered = Covered(slice, write.slice, address);
      const bool same_owners = !claim.for_all && HaveSameOwners(slice, write.slice, address);
      if (follows_copy && write.source_shift != 0 && address == write.slice.address &&
          slice.unit_bits == write.slice.unit_bits) {
        Claim moved = claim;
        moved.slice.mask = covered;
        moved.slice.address += write.source_shift;
        Push(moved);
        if (!write.conditional && (!write.masked || same_owners)) claim.slice.mask &= ~covered;
      } else if (active || !same_owners) {
        Lose(claim, covered);
      }
    }
    return absl::OkStatus();
  }

  // The result of a copy is wherever its source is. Fails if the source is in a reserved register.
  // With `as_read`, it is claimed as if the copy ran there.
  bool ClaimSource(const Claim& claim, uint64_t units, const Step& write, bool as_read) {
    const host::Operand& source = problem_.operands[layout_.OperandsOf(write.instruction).first];
    const int start = layout_.DistanceTo(claim.slice.row, problem_.operands[write.copied]);
    int found = 0;
    for (const Slice& row : layout_.SlicesOf(source, kNoAddress)) {
      const int shift = layout_.DistanceTo(row.row, source) - start;
      if (std::abs(shift) >= 64) continue;
      Claim renamed = claim;
      renamed.point = write.unplaced ? FirstWriteOf(claim.point) : claim.point.next();
      renamed.slice.row = row.row;
      renamed.slice.mask = row.mask & (shift >= 0 ? units >> shift : units << -shift);
      if (claim.slice.address != kNoAddress) renamed.slice.address += shift * row.unit_bits;
      if (claim.slice.owners.pitch != 0) renamed.slice.owners.phase += shift;
      if (as_read) {
        renamed.slice.owners = row.owners;
        renamed.waits_at = kActive;
        renamed.follows_thread = layout_.variable(source.variable).follows_thread;
        renamed.visit = claim.waits_at == kActive ? claim.visit : VisitId();
      }
      found += std::popcount(renamed.slice.mask);
      Push(renamed);
    }
    return found == std::popcount(units);
  }

  StepId FirstWriteOf(StepId id) const {
    const auto is_alike = [&](const Step& step) {
      return step.unplaced && step.instruction == script_.steps[id].instruction;
    };
    while (id.previous().valid() && is_alike(script_.steps[id.previous()])) id = id.previous();
    return id;
  }

  void CrossClobber(Claim& claim, const Step& step) {
    uint64_t covered = Covered(claim.slice, step.slice, step.slice.address);
    if (covered == 0) return;
    if (step.spares_named && paths_.Names(problem_.instructions[step.instruction].callee, claim.slice.row)) return;
    if (step.other != kNoAddress) covered &= ~CrossUnderOtherName(claim, covered, step);
    Lose(claim, covered);
  }

  // A transfer also carries a value that a copy has made equal to one that it names. Returns the units that have a
  // name.
  uint64_t CrossUnderOtherName(Claim& claim, uint64_t units, const Step& transfer) {
    uint64_t named = 0;
    for (StepId id = transfer.start; id < script_.steps.next_id() && script_.steps[id].edit == transfer.edit;
         id = id.next()) {
      const Step& part = script_.steps[id];
      if (part.action == Action::kCarry) named |= units & Covered(claim.slice, part.slice, part.slice.address);
    }
    Claim moved = Split(claim, named);
    moved.lost_at = claim.point;
    moved.point = transfer.start;
    moved.slice.address += transfer.other - transfer.slice.address;
    moved.needs_copy = true;
    Push(moved);
    return named;
  }

  void CrossArrival(Claim& claim, const Step& step) {
    if (step.slice.row != claim.slice.row || step.slice.address != claim.slice.address) return;
    Claim part = Split(claim, step.slice.mask);
    part.point = step.start;
    part.slice.address = step.other;
    if (step.action == Action::kRepeat) part.repeated = step.instruction;
    Push(part);
  }

  const std::vector<Slice>& SourcesOf(int instruction) {
    const auto [entry, is_new] = sources_.try_emplace(instruction);
    const auto [first, end] = layout_.OperandsOf(instruction);
    for (int index = first; is_new && index < end; ++index) {
      if (problem_.operands[index].effect != host::Effect::kRead) continue;
      for (const Slice& slice : layout_.SlicesOf(problem_.operands[index], kNoAddress)) entry->second.push_back(slice);
    }
    return entry->second;
  }

  bool ChangesSource(const Step& step, int instruction) {
    if (step.action != Action::kWrite && step.action != Action::kKill) return false;
    return std::ranges::any_of(SourcesOf(instruction), [&](const Slice& source) {
      return source.row == step.slice.row && (source.mask & step.slice.mask) != 0;
    });
  }

  // A conditional call may leave the channel out, or not happen at all.
  void Enter(const Claim& claim, const host::Instruction& call) {
    EnterAs(claim, call.callee, claim.waits_at == kActive ? kActive : kWaitsInCaller);
    if (!call.conditional) return;
    EnterAs(claim, call.callee, kWaitsInCaller);
    Push(claim);
  }

  void EnterAs(const Claim& caller, int callee, int waits_at) {
    Claim inner = caller;
    inner.block = callee;
    inner.waits_at = waits_at;
    inner.point = {};
    inner.visit = {};
    const auto [entry, is_new] = visit_of_.try_emplace({inner.Key(), inner.slice.mask}, visits_.next_id());
    inner.visit = entry->second;
    if (is_new) {
      visits_.AddDefault();
      for (const int block : paths_.ReturnsOf(callee)) PushAtEnd(inner, block, waits_at);
    }
    visits_[inner.visit].callers.push_back(caller);
    for (const Claim& result : visits_[inner.visit].results) Resume(caller, result);
  }

  void Resume(Claim caller, const Claim& result) {
    caller.slice = result.slice;
    caller.repeated = result.repeated;
    caller.needs_copy = result.needs_copy;
    caller.lost_at = result.lost_at;
    Push(caller);
  }

  void LeaveSubroutine(Claim claim) {
    if (claim.visit.valid()) {
      visits_[claim.visit].results.push_back(claim);
      for (const Claim& caller : visits_[claim.visit].callers) Resume(caller, claim);
      return;
    }
    for (const StepId call : index_.CallsOf(claim.block)) {
      claim.point = call;
      claim.block = script_.steps[call].block;
      Push(claim);
    }
  }

  // A channel that is active at the start of a block came with the thread, or has been waiting there.
  void Leave(const Claim& claim) {
    const bool active = claim.waits_at == kActive;
    if (problem_.blocks[claim.block].starts_subroutine && (active || claim.waits_at == kWaitsInCaller))
      LeaveSubroutine(claim);
    const int join = active ? claim.block : claim.waits_at;
    for (const host::Edge& edge : paths_.EdgesInto(claim.block)) {
      const bool skips = edge.kind == host::EdgeKind::kSkip;
      const auto go_back = [&](int waits_at) {
        Claim earlier = claim;
        earlier.block = edge.from;
        earlier.point = script_.block_starts[skips ? edge.from : edge.from + 1];
        earlier.waits_at = waits_at;
        Push(earlier);
      };
      if (join == kWaitsInCaller || paths_.RunsWhileWaiting(edge.from, join)) go_back(join);
      if (active ? claim.follows_thread || edge.kind <= host::EdgeKind::kChannels
                 : !skips && paths_.Parks(edge.from, join))
        go_back(kActive);
    }
  }

  static std::string NameOf(const Step& step) {
    if (step.edit != host::kNone) return Concat("edit ", step.edit);
    return step.instruction == host::kNone ? "the entry" : Concat("instruction ", step.instruction);
  }

  absl::Status Refute(const Claim& claim, uint64_t units, const Step& write) const {
    const Read& read = *claim.read;
    const VariableShape& shape = layout_.variable(read.variable);
    const FileShape& file = layout_.file(shape.file);
    const int unit = layout_.DistanceTo(read.slice.row, host::Operand::Read(read.variable)) +
                     std::countr_zero(claim.slice.row == read.slice.row ? units : read.slice.mask);
    std::string text =
        Concat(file.unit_bits == 1 ? "bit " : "byte ", unit, " of variable ", read.variable, " from ", NameOf(write));
    if (claim.lost_at.valid()) {
      Append(text, " is lost at ", NameOf(script_.steps[claim.lost_at]));
    } else {
      Append(text,
             claim.repeated == host::kNone ? " never comes to where it is read" : " is not what its repeat gives");
    }
    if (claim.waits_at != kActive) Append(text, ", for a channel that waits");
    return spill::Blamed({read.instruction, read.variable, shape.file}, WrongResult(text));
  }

  const Layout& layout_;
  const host::Problem& problem_;
  const Paths& paths_;
  const Script& script_;
  const StepIndex index_;
  absl::flat_hash_map<int, std::vector<Slice>> sources_;  // by repeated instruction

  // For the reads of the current row.
  std::vector<Claim> pending_;
  absl::flat_hash_map<ClaimKey, uint64_t> seen_;
  absl::flat_hash_map<std::pair<ClaimKey, uint64_t>, VisitId> visit_of_;
  IdVector<VisitId, Visit> visits_;
};

}  // namespace

absl::Status ProveReads(const Layout& layout, const Paths& paths, const Script& script) {
  return ClaimFollower(layout, paths, script).Run();
}

}  // namespace spillway::regalloc::prove
