// Places the long variables of a file that does not fit as it is: plans evictions, colours what is left, and derives
// the code.
//
// One *attempt* at that is the rule. A few more are made where the first shows that something is to be gained, and the
// one with the fewest cycles is kept.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "regalloc/solve/workspace.h"
#include "spill/code/transfers.h"

namespace spillway::regalloc {

// Its pieces and their occupancy are in the workspace.
struct Placed {
  std::unique_ptr<Board> board;
  spill::Transfers transfers;
};

class Spiller {
 public:
  // The workspace holds the file's values. `peak` is their pressure.
  Spiller(const Request& request, const spill::CallSites& calls, const spill::Remat& remat, int peak,
          Workspace& workspace);

  absl::StatusOr<Placed> Solve(const Registers& registers);

 private:
  struct Attempt {
    Registers registers;
    Order order = Order::kWidestFirst;
    int joined_steps = 0;
    int unplanned_rows = 0;  // that the plan leaves free for colouring
    bool whole_operands = false;
  };
  // All rows are weighted by how often they are moved.
  struct Outcome {
    Placed placed;
    double planned_fill_rows = 0;  // before colouring
    double fill_rows = 0;
    double store_rows = 0;
    double moved_rows = 0;
  };

  absl::StatusOr<Outcome> Try(const Attempt& attempt);
  void Cut(const Attempt& attempt);
  void Plan(spill::Capacity capacity, bool whole_operands, spill::EvictionCosts& costs);
  double PlannedFillRows(const spill::EvictionCosts& costs) const;
  absl::Status Color(Order order, int capacity, spill::EvictionCosts& costs, Board& board);
  spill::Transfers FindCode(Board& board);
  void CountRows(Outcome& outcome) const;

  std::vector<Attempt> AlternativesTo(const Attempt& first, const Outcome& outcome) const;
  void Rename(Placed& placed);
  double CyclesOf(const Outcome& outcome) const;

  const Request& request_;
  spill::Program program_;
  const spill::CallSites& calls_;
  const spill::Remat& remat_;
  int peak_;
  Workspace& work_;
  const spill::Values& values_ = work_.values;
  const visa::BankFacts& bank_ = values_.space().bank;
  spill::Pieces& pieces_ = work_.current.pieces;
  bool forces_ = program_.code.Forces(values_.space().file);
};

}  // namespace spillway::regalloc
