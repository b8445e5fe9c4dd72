#include "regalloc/solve/file_pass.h"

#include <algorithm>
#include <array>

#include "regalloc/color/rename.h"
#include "regalloc/solve/failure.h"
#include "regalloc/solve/spare.h"
#include "regalloc/solve/spiller.h"
#include "spill/invariants.h"
#include "spill/plan/planner.h"
#include "spill/plan/unpin.h"
#include "spill/problem/culprit.h"
#include "spill/ranges/coalescing.h"
#include "spill/ranges/packing.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

using spill::CellId;

// Spreading values over the file fragments it, so that is tried only while pressure is below this share of it.
constexpr double kRoomyShare = 0.9;

class FilePass {
 public:
  FilePass(const Request& request, const spill::RowSpace& space, Workspace& workspace)
      : request_(request),
        work_(workspace),
        manager_(workspace.manager),
        program_(manager_.program()),
        space_(space),
        values_(workspace.values),
        pieces_(workspace.current.pieces),
        calls_(program_),
        registers_{space.pool, space.kept_by_calls, space.must_save},
        linear_(request.options.linear) {}

  absl::Status Run() {
    MeasureFile(space_, calls_, /*coalesces=*/!linear_, work_);
    manager_.NotePressure(values_, work_.pressure);
    request_.log.Phase(name(), ": ", values_.cells().size(), " cells, peak pressure ", work_.pressure.peak(), " of ",
                       registers_.capacity().rows);
    if (HasStackCalls(program_)) {
      work_.pressure.Measure(program_, values_, calls_);
      work_.pressure.FollowCalls(program_, calls_, registers_.capacity());
    }
    if (kChecksInvariants) SPILLWAY_RETURN_IF_ERROR(spill::CheckValues(program_, values_));
    if (!ColorWhole()) SPILLWAY_RETURN_IF_ERROR(ColorWithSpills());
    if (kChecksInvariants) SPILLWAY_RETURN_IF_ERROR(CheckInvariants());
    Commit();
    return absl::OkStatus();
  }

 private:
  const std::string& name() const { return program_.code.target().description().files[space_.file].name; }

  absl::Status CheckInvariants() const {
    if (spiller_) SPILLWAY_RETURN_IF_ERROR(spill::CheckValues(program_, values_));
    SPILLWAY_RETURN_IF_ERROR(spill::CheckPieces(values_, pieces_));
    SPILLWAY_RETURN_IF_ERROR(spill::CheckRegisters(values_, pieces_));
    return space_.bank.spills_to_memory ? spill::CheckSlots(values_, pieces_, transfers_) : absl::OkStatus();
  }

  bool HasForcedVariable() const {
    const std::vector<host::Variable>& variables = program_.code.problem().variables;
    for (int id = 0; id < Count(variables); ++id) {
      if (variables[id].spilling == host::Spilling::kAlways &&
          program_.code.FactsOf(spill::VarId(id)).file == space_.file)
        return true;
    }
    return false;
  }

  // The fast path: every value keeps one register for its whole life.
  bool ColorWhole() {
    const int capacity = registers_.capacity().rows;
    forces_ = HasForcedVariable();
    if (forces_ || work_.pressure.peak() > capacity) return false;
    spill::MakeWholePieces(values_, pieces_);
    FindConstraints(program_, values_, pieces_, !linear_, work_.current.constraints);
    // A function that needs callee-save registers has to weigh them against spills.
    Registers free = registers_;
    free.pool &= ~free.cost_a_save;
    const bool roomy = !linear_ && calls_.all().empty() && work_.pressure.peak() <= kRoomyShare * free.pool.Count();
    return (roomy && TryWhole(Order::kGlobalsOnly, free)) ||
           TryWhole(linear_ ? Order::kByStart : Order::kWidestFirst, free);
  }

  bool TryWhole(Order order, const Registers& registers) {
    for (spill::Piece& piece : pieces_.pieces) piece.reg = spill::Piece::kUnplaced;
    Board board({program_, values_, calls_, registers, work_.current.constraints}, work_.pressure, pieces_,
                work_.current.occupancy);
    Webs& webs = work_.current.webs;
    webs.Find(board, order);
    const bool in_one_pass = order == Order::kGlobalsOnly;
    const bool fits =
        !ColorPieces(board, webs, {order}) && (!in_one_pass || ColorLocalWebs(board, webs, work_.timetable));
    request_.log.Decision(name(), ": whole values, ", in_one_pass ? "spread out" : "packed tight",
                          fits ? ", fit" : ", do not fit");
    if (fits && !in_one_pass && !linear_) RenameWebs(board, webs, work_.timetable, transfers_);
    return fits;
  }

  absl::Status ColorWithSpills() {
    const bool overfull = forces_ || work_.pressure.peak() > registers_.capacity().rows;
    spiller_.emplace(SpillerInput{request_, program_, calls_, forces_}, work_);
    spiller_->Share(registers_);
    const bool needs_spare = overfull && spiller_->must_evict() && LacksSpare({1});
    absl::Status status = SolveWithSpare(needs_spare);
    while (absl::IsResourceExhausted(status) && Loosen()) {
      if (absl::Status other = SolveWithSpare(needs_spare); !absl::IsResourceExhausted(other))
        status = std::move(other);
    }
    return status;
  }

  // Gives up a choice that was only made for speed, and that the problem does not demand. False if none is left.
  bool Loosen() {
    const bool shares = values_.cells().size() > values_.original_cells().size();
    values_.Unshare();
    return shares || (HasStackCalls(program_) && UnpinWhatCallsDisplace(program_, calls_, 0, values_));
  }

  bool LacksSpare(Rows slots) const {
    const int limit = space_.settings->spare_register_above_bytes;
    return space_.bank.spills_to_memory && limit != host::kNone && manager_.EndWith(space_, slots).count > limit;
  }

  absl::Status SolveWithSpare(bool needs_spare) {
    registers_ = {space_.pool, space_.kept_by_calls, space_.must_save};
    if (!needs_spare) {
      SPILLWAY_RETURN_IF_ERROR(Solve());
      if (slots_.count == 0 || !LacksSpare(slots_)) return absl::OkStatus();
    }
    absl::Status status = spill::Blamed(
        {.file = space_.file}, DoesNotFit("none of the ", RegisterNameOf(program_, space_), " is left for spill code"));
    for (const int spare : ChoicesOfSpare(program_, values_)) {
      registers_.spare = RegisterSet::Range(spare, spare + 1);
      registers_.pool = space_.pool & ~registers_.spare;
      status = Solve();
      if (!absl::IsResourceExhausted(status)) break;
    }
    return status;
  }

  absl::Status Solve() {
    SPILLWAY_ASSIGN_OR_RETURN(transfers_, spiller_->Solve(registers_));
    request_.log.Phase(name(), ": ", pieces_.pieces.size(), " pieces, ", transfers_.list.size(), " transfers");
    const spill::Slack slack{work_.current.occupancy, registers_.pool & ~registers_.cost_a_save, !linear_};
    slots_ = manager_.AssignSlots(values_, pieces_, &slack, transfers_);
    return absl::OkStatus();
  }

  void Commit() {
    host::FileAnswer& answer = manager_.AnswerFor(space_);
    answer.available = registers_.pool.Count();
    answer.spare_register = registers_.spare.First();
    answer.reserved = host::ToMask(host::ToSet(answer.reserved) | registers_.spare);
    const auto locate = [](PieceId) { return host::Place(); };
    const std::span<const host::Edit> edits =
        manager_.Commit({values_, spiller_ ? &spiller_->remat() : nullptr, pieces_, transfers_, slots_, locate, true});
    if (!request_.log.Wants(LogLevel::kDecisions)) return;
    constexpr std::array kVerbs = {"spill", "fill", "move", "repeat"};
    for (const host::Edit& edit : edits) {
      const int reg = (edit.kind == host::EditKind::kSpill ? edit.from : edit.to).number;
      request_.log.Decision(name(), ": before instruction ", edit.before, ", ", kVerbs[static_cast<int>(edit.kind)],
                            " ", edit.size_bytes, " bytes at register ", reg);
    }
  }

  const Request& request_;
  Workspace& work_;
  spill::SpillManager& manager_;
  spill::Program program_;
  const spill::RowSpace& space_;
  spill::Values& values_;
  spill::Pieces& pieces_;
  spill::CallSites calls_;
  Registers registers_;
  bool linear_;
  bool forces_ = false;
  std::optional<Spiller> spiller_;
  spill::Transfers transfers_;
  Rows slots_;
};

}  // namespace

void MeasureFile(const spill::RowSpace& space, const spill::CallSites& calls, bool coalesces, Workspace& workspace) {
  const spill::Program program = workspace.manager.program();
  workspace.values.Analyze(program, space);
  if (HasStackCalls(program))
    UnpinWhatCallsDisplace(program, calls, (space.pool & space.kept_by_calls).Count(), workspace.values);
  if (coalesces)
    CoalesceCopies(
        program, [&](CellId cell) { return IsForced(program, workspace.values, cell); }, workspace.values);
  if (space.packs)
    spill::PackSmallVariables(
        program, [](CellId) { return false; }, /*join_inputs=*/false, workspace.values);
  // For the figure that users see, every register counts as surviving a stack call.
  workspace.pressure.Measure(program, workspace.values, calls);
  workspace.pressure.FollowCalls(program, calls, {space.pool.Count(), space.pool.Count()});
}

absl::Status AllocateFile(const Request& request, const spill::RowSpace& space, Workspace& workspace) {
  return FilePass(request, space, workspace).Run();
}

}  // namespace spillway::regalloc
