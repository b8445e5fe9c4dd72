#include "regalloc/driver/file_pass.h"

#include <algorithm>

#include "regalloc/color/reassign.h"
#include "regalloc/driver/log.h"
#include "regalloc/driver/no_spill.h"
#include "regalloc/driver/spiller.h"
#include "spill/code/polish.h"
#include "spill/code/rewriter.h"
#include "spill/code/slots.h"
#include "spill/invariants.h"
#include "spill/ranges/packing.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

using spill::CellId;
using visa::File;

// Spreading values over the file fragments it, so that is tried only while pressure is below this share of it.
constexpr double kRoomyShare = 0.95;

class FilePass {
 public:
  FilePass(const FilePassInput& input, File file, Layout layout, Workspace& workspace)
      : in_(input),
        program_(input.program),
        options_(input.options),
        file_(file),
        layout_(layout),
        work_(workspace),
        values_(workspace.values),
        pieces_(workspace.current.pieces),
        calls_(input.program),
        linear_(options_.tier == Tier::kLinear) {}

  int MeasurePeak() {
    visa::RowSpace space = visa::RowSpace::Of(program_.kernel, file_);
    space.tracked = general() ? layout_.tracked : space.tracked & ~FindPinnedRows(program_, space);
    values_.Analyze(in_.context, space);
    registers_ = general() ? layout_.grfs : Registers{space.tracked, {}, {}};
    if (layout_.has_stack_calls)
      UnpinWhatCallsDisplace(program_, calls_, registers_.capacity().rows_across_stack_call, values_);
    if (general())
      spill::PackSmallVariables(
          program_, [](CellId) { return false; }, /*join_inputs=*/false, values_);
    // For the figure that users see, every register counts as surviving a stack call.
    Measure({registers_.capacity().rows, registers_.capacity().rows});
    result_.peak_pressure = work_.pressure.peak();
    if (in_.recorder != nullptr && general()) in_.recorder->NotePressure(program_, values_, work_.pressure);
    if (layout_.has_stack_calls) Measure(registers_.capacity());
    return result_.peak_pressure;
  }

  absl::StatusOr<FileResult> Run(visa::Kernel& kernel) {
    MeasurePeak();
    Log(options_, NameOf(file_), ": ", values_.cells().size(), " cells, peak pressure ", result_.peak_pressure, " of ",
        registers_.capacity().rows);
    if (kChecksInvariants) SPILLWAY_RETURN_IF_ERROR(spill::CheckValues(program_, values_));
    if (!ColorWhole()) SPILLWAY_RETURN_IF_ERROR(ColorWithSpills());
    if (kChecksInvariants) SPILLWAY_RETURN_IF_ERROR(CheckInvariants());
    Commit(kernel);
    return result_;
  }

  const Layout& layout() const { return layout_; }

 private:
  bool general() const { return file_ == File::kGrf; }

  absl::Status CheckInvariants() const {
    if (spiller_) SPILLWAY_RETURN_IF_ERROR(spill::CheckValues(program_, values_));
    SPILLWAY_RETURN_IF_ERROR(spill::CheckPieces(values_, pieces_));
    SPILLWAY_RETURN_IF_ERROR(spill::CheckRegisters(values_, pieces_));
    return general() ? spill::CheckSlots(values_, pieces_, transfers_) : absl::OkStatus();
  }

  void Measure(spill::Capacity capacity) {
    work_.pressure.Measure(program_, values_, calls_);
    work_.pressure.FollowCalls(program_, calls_, capacity);
  }

  bool IsForced(CellId cell) const {
    const visa::Root& root = values_.RootOf(cell);
    if (root.pinned || values_.IsHost(cell)) return false;
    if (root.variable.valid())
      return options_.force_spill_all || std::ranges::binary_search(forced_roots_, root.variable);
    const int first = values_.cell(cell).row;
    return (forced_rows_ & RegisterSet::Range(first, first + values_.cell(cell).rows)).Any();
  }

  bool FindForced() {
    for (const visa::VarId id : options_.force_spill) {
      const visa::VarId root = program_.kernel.RootOf(id);
      const visa::Variable& variable = program_.kernel.variables[root];
      if (variable.file != file_) continue;
      forced_roots_.push_back(root);
      const int row_bytes = values_.space().row_bytes;
      if (variable.placed())
        forced_rows_ |= RegisterSet::Range(variable.location / row_bytes,
                                           CeilDiv(variable.location + variable.size_bytes, row_bytes));
    }
    std::ranges::sort(forced_roots_);
    return options_.force_spill_all || !forced_roots_.empty();
  }

  // The fast path: every value keeps one register for its whole life.
  bool ColorWhole() {
    const int capacity = registers_.capacity().rows;
    forces_ = FindForced();
    if (forces_ || work_.pressure.peak() > capacity) return false;
    const bool pays = registers_.cost_a_save.Any();
    const bool roomy = general() && !linear_ && !pays && work_.pressure.peak() <= kRoomyShare * capacity;
    spill::MakeWholePieces(values_, pieces_);
    FindConstraints(program_, values_, pieces_, roomy, work_.current.constraints);
    if (roomy && TryWhole({Order::kLongFirst, Style::kSpread}, registers_)) return true;
    // A function that needs callee-save registers has to weigh them against spills.
    Registers free = registers_;
    free.pool &= ~free.cost_a_save;
    return TryWhole({linear_ ? Order::kByStart : Order::kWidestFirst, Style::kTight}, free);
  }

  bool TryWhole(const ColoringOptions& options, const Registers& registers) {
    for (spill::Piece& piece : pieces_.pieces) piece.reg = spill::Piece::kUnplaced;
    Board board({program_, values_, calls_, registers, work_.current.constraints}, work_.pressure, pieces_,
                work_.current.occupancy);
    work_.current.webs.Find(board, options.order);
    if (ColorPieces(board, work_.current.webs, options)) return false;
    if (general() && !linear_ && options.style != Style::kSpread) ReassignGrfs(board, work_.current.webs);
    return true;
  }

  absl::Status ColorWithSpills() {
    const bool overfull = forces_ || work_.pressure.peak() > registers_.capacity().rows;
    spiller_.emplace(SpillerInput{options_, program_, calls_, [this](CellId cell) { return forces_ && IsForced(cell); },
                                  in_.context.input},
                     work_);
    const auto lacks_header = [this](Bytes end) {
      return general() && !layout_.scratch.header && layout_.scratch.NeedsHeader(end);
    };
    spiller_->Share(registers_);
    if (overfull && spiller_->must_evict() && lacks_header(layout_.scratch.base + Bytes{1}))
      SPILLWAY_RETURN_IF_ERROR(ReserveHeader());
    SPILLWAY_RETURN_IF_ERROR(Solve());
    if (!transfers_.stays.empty() && lacks_header(result_.spill_end)) {
      SPILLWAY_RETURN_IF_ERROR(ReserveHeader());
      SPILLWAY_RETURN_IF_ERROR(Solve());
    }
    if (general()) Polish();
    return absl::OkStatus();
  }

  absl::Status ReserveHeader() {
    if (!layout_.ReserveHeader())
      return DoesNotFit(program_.kernel.path, ": no GRF is left for the header of spill messages");
    registers_ = layout_.grfs;
    // An EOT payload may leave the pool, but not for this register.
    values_.Withhold(*layout_.scratch.header);
    return absl::OkStatus();
  }

  absl::Status Solve() {
    SPILLWAY_ASSIGN_OR_RETURN(transfers_, spiller_->Solve(registers_));
    Log(options_, NameOf(file_), ": ", pieces_.pieces.size(), " pieces, ", transfers_.list.size(), " transfers");
    if (general())
      result_.spill_end = layout_.scratch.base + ToBytes(spill::AssignSlots(program_, values_, pieces_, transfers_),
                                                         values_.space().row_bytes);
    return absl::OkStatus();
  }

  void Polish() {
    const spill::Slack slack{work_.current.occupancy, registers_.pool & ~registers_.cost_a_save};
    spill::UseMaskedStores(program_, values_, pieces_, layout_.scratch, result_.spill_end, &slack, transfers_);
    if (in_.recorder != nullptr) in_.recorder->NoteEvents(program_, values_, pieces_, transfers_);
    if (!linear_) spill::HoistFills(program_, pieces_, work_.current.occupancy, transfers_);
    spill::MergeNeighbours(pieces_, transfers_);
  }

  // Calls `visit(piece)` for every piece that is not of the same cell, and in the same place, as the one before.
  template <typename Visit>
  void ForEachPlace(Visit visit) const {
    const spill::Piece* previous = nullptr;
    for (const spill::Piece& piece : pieces_.pieces) {
      if (previous == nullptr || previous->cell != piece.cell || previous->reg != piece.reg) visit(piece);
      previous = &piece;
    }
  }

  // A declare gets the register in which the variable is addressed or output, or else its only one.
  std::vector<int> FindHomes() const {
    constexpr int kSeveral = -2;
    const int row_bytes = values_.space().row_bytes;
    const auto base_of = [&](const spill::Piece& piece) { return piece.reg - values_.cell(piece.cell).row; };
    std::vector<int> homes(values_.table().roots.size(), visa::Variable::kUnplaced);
    ForEachPlace([&](const spill::Piece& piece) {
      int& home = homes[values_.cell(piece.cell).root.index()];
      const bool fits = piece.resident() && base_of(piece) >= 0 &&
                        base_of(piece) + values_.RootOf(piece.cell).rows <= values_.space().rows;
      home = fits && (home == visa::Variable::kUnplaced || home == base_of(piece) * row_bytes)
                 ? base_of(piece) * row_bytes
                 : kSeveral;
    });
    const auto is_homed = [](const visa::Root& root) { return root.homed; };
    if (std::ranges::none_of(values_.table().roots, is_homed)) return homes;
    for (const spill::AccessId id : values_.table().accesses.ids()) {
      if (values_.access(id).placement != visa::Placement::kHome) continue;
      const spill::Piece& piece = pieces_[pieces_.piece_of[id]];
      homes[values_.cell(piece.cell).root.index()] = base_of(piece) * row_bytes;
    }
    return homes;
  }

  void NoteHomes(visa::Kernel& kernel) const {
    const std::vector<int> homes = FindHomes();
    std::vector<bool> shares_lanes(homes.size());
    for (const CellId cell : values_.original_cells()) {
      if (values_.SharesLanes(cell)) shares_lanes[values_.cell(cell).root.index()] = true;
    }
    for (const CellId cell : values_.original_cells()) {
      const visa::VarId id = values_.RootOf(cell).variable;
      if (!id.valid() || values_.cell(cell).row != 0) continue;
      const int home = homes[values_.cell(values_.HostOf(cell)).root.index()];
      // Cells that are laid over others each have a place of their own.
      const bool scattered =
          values_.RootOf(cell).rows != values_.cell(cell).rows && shares_lanes[values_.cell(cell).root.index()];
      if (home >= 0 && !scattered) {
        kernel.variables[id].location = home + values_.OffsetInHost(cell);
      } else {
        kernel.variables[id].spilled = scattered || home != visa::Variable::kUnplaced;
      }
    }
  }

  void Commit(visa::Kernel& kernel) {
    const int row_bytes = values_.space().row_bytes;
    ForEachPlace([&](const spill::Piece& piece) {
      for (int row = 0; piece.resident() && row < values_.cell(piece.cell).rows; ++row)
        result_.used.Set(piece.reg + row);
    });
    const std::vector<spill::SpillVariable> homes = spill::AddSpillVariables(values_, transfers_, kernel);
    if (!homes.empty()) layout_.uses_file[static_cast<int>(kernel.variables[homes.front().variable].file)] = true;
    const spill::RewriteInput rewrite{program_, values_,    spiller_ ? &spiller_->remat() : nullptr,
                                      pieces_,  transfers_, layout_.scratch};
    if (in_.recorder != nullptr) in_.recorder->NoteLocations(rewrite, homes);
    spill::Rewrite(
        rewrite, homes,
        [&](PieceId id) {
          return spill::Spot{{}, pieces_[id].reg * row_bytes};
        },
        kernel);
    NoteHomes(kernel);
  }

  const FilePassInput& in_;
  const spill::Program& program_;
  const AllocOptions& options_;
  File file_;
  Layout layout_;
  Workspace& work_;
  spill::Values& values_;
  spill::Pieces& pieces_;
  spill::CallSites calls_;
  bool linear_;
  Registers registers_;
  bool forces_ = false;
  std::vector<visa::VarId> forced_roots_;
  RegisterSet forced_rows_;
  std::optional<Spiller> spiller_;
  spill::Transfers transfers_;
  FileResult result_;
};

}  // namespace

absl::StatusOr<FileResult> AllocateFile(const FilePassInput& input, File file, Layout& layout, Workspace& workspace,
                                        visa::Kernel& kernel) {
  FilePass pass(input, file, layout, workspace);
  absl::StatusOr<FileResult> result = pass.Run(kernel);
  layout = pass.layout();
  return result;
}

int MeasureGrfPressure(const FilePassInput& input, const Layout& layout, Workspace& workspace) {
  return FilePass(input, File::kGrf, layout, workspace).MeasurePeak();
}

}  // namespace spillway::regalloc
