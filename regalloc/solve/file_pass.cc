#include "regalloc/solve/file_pass.h"

#include <algorithm>
#include <array>

#include "regalloc/color/rename.h"
#include "regalloc/color/streams.h"
#include "regalloc/solve/failure.h"
#include "regalloc/solve/sharing.h"
#include "regalloc/solve/spare.h"
#include "regalloc/solve/spiller.h"
#include "spill/invariants.h"
#include "spill/plan/unpin.h"
#include "spill/problem/culprit.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

using spill::BlockId;

// If short variables have failed so often, the file does without.
constexpr int kMostShortFailures = 2;

void UnpinAndShare(const spill::CallSites& calls, const Effort& effort, Workspace& workspace) {
  const spill::RowSpace& space = workspace.values.space();
  if (calls.has_stack_calls())
    UnpinWhatCallsDisplace(workspace.manager.program(), calls, (space.pool & space.kept_by_calls).Count(),
                           workspace.values);
  ShareWhatIsFree(calls, effort, workspace);
}

class FilePass {
 public:
  FilePass(const Request& request, const spill::RowSpace& space, Workspace& workspace)
      : request_(request), space_(space), work_(workspace) {}

  // The phases of docs/architecture.md, by their numbers. The first is the same for all files.
  absl::Status Run() {
    values_.shorts().Find(program_, space_, effort_.follows_time ? &work_.timetable : nullptr);  // 2
    values_.AnalyzeLong(program_, space_);                                                       // 3
    UnpinAndShare(calls_, effort_, work_);                                                       // 4
    NotePressure();
    for (;; StartAgain()) {
      if (!ColorWhole()) {  // 5
        if (GiveUpStreams() || MakeCrowdedBlocksLong()) continue;
        SPILLWAY_RETURN_IF_ERROR(ColorWithSpills());  // 6 to 10
      }
      if (ColorShorts()) break;  // 11
    }
    if (request_.checks) SPILLWAY_RETURN_IF_ERROR(CheckInvariants());
    Commit();  // 12
    return absl::OkStatus();
  }

 private:
  const std::string& name() const { return program_.code.target().description().files[space_.file].name; }
  Registers AllRegisters() const { return {space_.pool, space_.kept_by_calls, space_.must_save}; }

  void NotePressure() {
    manager_.NotePressure(values_, work_.pressure);
    request_.log.Phase(name(), ": ", values_.shorts().variables().size(), " short variables, ", values_.cells().size(),
                       " cells, peak pressure ", work_.pressure.peak(), " of ", registers_.capacity().rows);
  }

  // For after more variables have been made long.
  void StartAgain() {
    registers_ = AllRegisters();
    placed_ = {};
    remat_.reset();
    slots_ = {};
    values_.AnalyzeMore(program_);
    UnpinAndShare(calls_, effort_, work_);
  }

  // Every long value keeps one register for its whole life.
  bool ColorWhole() {
    if (calls_.has_stack_calls()) MeasurePeak(calls_, registers_.capacity(), work_);
    // A function that needs callee-save registers has to weigh them against spills.
    Registers free = registers_;
    free.pool &= ~free.cost_a_save;
    if (program_.code.Forces(space_.file) || work_.pressure.peak() > free.pool.Count()) return false;
    Coloring& coloring = work_.current;
    spill::MakeWholePieces(values_, coloring.pieces);
    FindConstraints(program_, values_, coloring.pieces, follows_banks_, coloring.constraints);
    has_streams_ = HasStreams(coloring.constraints);
    placed_.board = std::make_unique<Board>(BoardInput{program_, values_, calls_, free, coloring.constraints},
                                            work_.pressure, coloring.pieces, coloring.occupancy);
    coloring.webs.Find(*placed_.board, effort_.order);
    const bool fits = !ColorPieces(*placed_.board, coloring.webs, nullptr);
    request_.log.Decision(name(), ": whole values ", fits ? "fit" : "do not fit");
    if (fits && effort_.follows_time) RenameWebs(*placed_.board, coloring.webs, work_.pace(), placed_.transfers);
    return fits;
  }

  // The banks of streams leave gaps in the file, and are not worth a spill where the code would fit without.
  bool GiveUpStreams() {
    follows_banks_ &= !has_streams_;
    return std::exchange(has_streams_, false);
  }

  // Short variables cannot make way, so they only stay where there is room to spare. A subroutine gets no more room
  // than it needs, and a function weighs its saves against all that they cost.
  bool MakeCrowdedBlocksLong() {
    const std::vector<int>& rows = work_.pressure.rows();
    const double roomy = kTuning.roomy_fraction * registers_.capacity().rows;
    return values_.shorts().MakeLong(program_, space_, [&](BlockId block) {
      const spill::Segment ticks = program_.steps.TicksOf(block);
      return space_.must_save.Any() || program_.graph[block].routine != spill::RoutineId(0) ||
             *std::max_element(rows.begin() + ticks.begin, rows.begin() + ticks.end) > roomy;
    });
  }

  // The variables of a block that fails are made long.
  bool ColorShorts() {
    const Pace pace = work_.pace();
    const std::vector<BlockId> failed =
        PlaceShorts(*placed_.board, effort_.follows_time ? &pace : nullptr, values_.shorts());
    if (failed.empty()) return true;
    request_.log.Decision(name(), ": the short variables of ", failed.size(), " blocks do not fit");
    if (GiveUpStreams()) return false;
    const bool gives_up = ++short_failures_ == kMostShortFailures;
    values_.shorts().MakeLong(program_, space_,
                              [&](BlockId block) { return gives_up || std::ranges::binary_search(failed, block); });
    return false;
  }

  absl::Status ColorWithSpills() {
    remat_.emplace(program_, values_);
    const int peak = ShareToFit(calls_, request_, registers_, *remat_, work_);
    const bool must_evict = program_.code.Forces(space_.file) || peak > registers_.capacity().rows;
    const bool needs_spare = must_evict && LacksSpare({1});
    Spiller spiller(request_, calls_, *remat_, peak, work_);
    absl::Status status = SolveWithSpare(spiller, needs_spare);
    while (absl::IsResourceExhausted(status) && Loosen()) {
      if (absl::Status other = SolveWithSpare(spiller, needs_spare); !absl::IsResourceExhausted(other))
        status = std::move(other);
    }
    return status;
  }

  // Gives up a choice that was only made for speed, and that the problem does not demand. False if none is left.
  bool Loosen() {
    const bool shares = values_.cells().size() > values_.original_cells().size();
    values_.Unshare();
    return shares || (calls_.has_stack_calls() && UnpinWhatCallsDisplace(program_, calls_, 0, values_));
  }

  bool LacksSpare(Rows slots) const {
    const int limit = space_.settings->spare_register_above_bytes;
    return space_.bank.spills_to_memory && limit != host::kNone && manager_.EndWith(space_, slots).count > limit;
  }

  absl::Status SolveWithSpare(Spiller& spiller, bool needs_spare) {
    registers_ = AllRegisters();
    if (!needs_spare) {
      SPILLWAY_RETURN_IF_ERROR(Solve(spiller));
      if (slots_.count == 0 || !LacksSpare(slots_)) return absl::OkStatus();
    }
    absl::Status status = spill::Blamed(
        {.file = space_.file}, DoesNotFit("none of the ", RegisterNameOf(program_, space_), " is left for spill code"));
    for (const int spare : ChoicesOfSpare(program_, values_)) {
      registers_.spare = RegisterSet::Range(spare, spare + 1);
      registers_.pool = space_.pool & ~registers_.spare;
      status = Solve(spiller);
      if (!absl::IsResourceExhausted(status)) break;
    }
    return status;
  }

  absl::Status Solve(Spiller& spiller) {
    SPILLWAY_ASSIGN_OR_RETURN(placed_, spiller.Solve(registers_));
    Coloring& coloring = work_.current;
    request_.log.Phase(name(), ": ", coloring.pieces.pieces.size(), " pieces, ", placed_.transfers.list.size(),
                       " transfers");
    const spill::Slack slack{coloring.occupancy, registers_.pool & ~registers_.cost_a_save, effort_.follows_time};
    slots_ = manager_.AssignSlots(values_, coloring.pieces, &slack, placed_.transfers);
    return absl::OkStatus();
  }

  absl::Status CheckInvariants() const {
    const spill::Pieces& pieces = work_.current.pieces;
    SPILLWAY_RETURN_IF_ERROR(spill::CheckValues(program_, values_));
    SPILLWAY_RETURN_IF_ERROR(spill::CheckPieces(values_, pieces));
    SPILLWAY_RETURN_IF_ERROR(spill::CheckRegisters(values_, pieces));
    return space_.bank.spills_to_memory ? spill::CheckSlots(values_, pieces, placed_.transfers) : absl::OkStatus();
  }

  void Commit() {
    host::FileAnswer& answer = manager_.AnswerFor(space_);
    answer.available = registers_.pool.Count();
    answer.spare_register = registers_.spare.First();
    answer.reserved = host::ToMask(host::ToSet(answer.reserved) | registers_.spare);
    const auto locate = [](PieceId) { return host::Place(); };
    const std::span<const host::Edit> edits = manager_.Commit(
        {values_, remat_ ? &*remat_ : nullptr, work_.current.pieces, placed_.transfers, slots_, locate, true});
    if (!request_.log.Wants(LogLevel::kDecisions)) return;
    constexpr std::array kVerbs = {"spill", "fill", "move", "repeat"};
    for (const host::Edit& edit : edits) {
      const int reg = (edit.kind == host::EditKind::kSpill ? edit.from : edit.to).number;
      request_.log.Decision(name(), ": before instruction ", edit.before, ", ", kVerbs[static_cast<int>(edit.kind)],
                            " ", edit.size_bytes, " bytes at register ", reg);
    }
  }

  const Request& request_;
  const spill::RowSpace& space_;
  Workspace& work_;
  const Effort& effort_ = request_.effort;
  spill::SpillManager& manager_ = work_.manager;
  spill::Values& values_ = work_.values;
  spill::Program program_ = manager_.program();
  spill::CallSites calls_{program_};
  bool follows_banks_ = effort_.follows_time;  // in whole colouring, as is the next
  bool has_streams_ = false;
  int short_failures_ = 0;

  Registers registers_ = AllRegisters();
  Placed placed_;
  std::optional<spill::Remat> remat_;  // only with spills
  Rows slots_;
};

}  // namespace

void MeasureFile(const spill::RowSpace& space, const spill::CallSites& calls, Workspace& workspace) {
  workspace.values.shorts().Find(workspace.manager.program(), space, nullptr);
  workspace.values.AnalyzeLong(workspace.manager.program(), space);
  UnpinAndShare(calls, Effort(), workspace);
}

absl::Status AllocateFile(const Request& request, const spill::RowSpace& space, Workspace& workspace) {
  if (space.reads.rule != visa::StallRule::kNone) workspace.banks.SetUp(space.reads, space.rows);
  return FilePass(request, space, workspace).Run();
}

}  // namespace spillway::regalloc
