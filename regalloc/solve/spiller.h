// The slow path of a register file: plan evictions, colour what is resident, and derive the code.
//
// One attempt is the rule. A few more are made where the first shows that something is to be gained: another
// colouring order if fragmentation cost traffic, and in a function another number of callee-save registers.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "regalloc/solve/workspace.h"
#include "spill/code/transfers.h"

namespace spillway::regalloc {

struct SpillerInput {
  const Request& request;
  const spill::Program& program;
  const spill::CallSites& calls;
  bool forces = false;  // some variable is always to be spilled
};

class Spiller {
 public:
  // The workspace holds the file's values, and their pressure.
  Spiller(SpillerInput input, Workspace& workspace);

  // Decides anew which cells share rows, now that room is short.
  void Share(const Registers& registers);
  // Whether the pressure is still too high after that, or some variable is forced to spill.
  bool must_evict() const { return must_evict_; }

  // Leaves the placed pieces and their occupancy in the workspace.
  absl::StatusOr<spill::Transfers> Solve(const Registers& registers);

  const spill::Remat& remat() const { return remat_; }

 private:
  struct Attempt {
    Registers registers;
    Order order = Order::kWidestFirst;
    int joined_steps = 0;
    int slack_rows = 0;  // that the plan leaves free for colouring
  };
  struct Outcome {
    std::unique_ptr<Board> board;
    spill::Transfers transfers;
    double planned_rows = 0;  // of fills, before colouring
    double filled_rows = 0;
    double rows = 0;  // with stores and callee-saves
    double cost = 0;  // its rows, or in a function that may save registers, its cycles
  };

  const spill::RowSpace& space() const { return work_.values.space(); }
  bool IsForced(spill::CellId cell) const;
  bool IsCheapConstant(spill::CellId cell) const;
  int MeasurePeak(spill::Capacity capacity);
  std::vector<Attempt> AlternativesTo(const Attempt& first, const Outcome& outcome) const;
  absl::StatusOr<Outcome> Try(const Attempt& attempt);
  absl::StatusOr<Outcome> PlanAndColor(const Attempt& attempt);
  spill::Transfers FindCode(Board& board);
  double PlannedFillRows(const spill::EvictionCosts& costs) const;
  void Weigh(const Attempt& attempt, Outcome& outcome) const;

  SpillerInput in_;
  Workspace& work_;
  spill::Remat remat_;
  bool linear_;
  bool must_evict_ = true;
  int peak_ = 0;
};

}  // namespace spillway::regalloc
