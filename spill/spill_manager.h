// The one pipeline from spill decisions to an answer.
//
// A caller takes the register files in turn. For each it cuts the values into pieces, decides which are evicted and
// where the others are, and commits that. The allocator decides by planning and colouring. spill_only.h evicts what it
// is told to, and leaves the rest in variables.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "spill/code/parts.h"
#include "spill/code/plan.h"
#include "spill/code/polish.h"
#include "spill/ranges/pressure.h"

namespace spillway::spill {

// What a caller has decided about one file.
struct Decisions {
  const Values& values;
  const Remat* remat;  // null if nothing is to be repeated
  const Pieces& pieces;
  Transfers& transfers;  // with their slots
  Rows slots;            // how many rows those take
  Locator locate;
  bool has_registers = false;
};

// Keeps its buffers from one problem to the next.
class SpillManager {
 public:
  // The problem must be valid, have no shorthands, and outlive the calls that follow.
  absl::Status Start(const visa::Target& target, const host::Problem& problem, bool traces);

  // In the order in which they must be committed.
  std::span<const RowSpace> files() const { return files_; }
  // Its steps change with each commit.
  Program program() const { return {code_, flow_.graph, flow_.loops, steps_, flow_.sections}; }
  host::FileAnswer& AnswerFor(const RowSpace& space) { return answer_.files[space.file]; }

  // If the file spills to memory, makes the best of its messages, gives the stays their slots, and returns how many
  // rows those take. `slack` is null unless the pieces have registers.
  Rows AssignSlots(const Values& values, Pieces& pieces, const Slack* slack, Transfers& transfers) const;
  // The size of the spill area, if a file adds so many rows to it.
  Bytes EndWith(const RowSpace& space, Rows slots) const;
  // A variable that the answer will list as a temporary.
  VarId AddTemporary(const host::Variable& variable);
  // For the trace, before anything is evicted.
  void NotePressure(const Values& values, const Pressure& pressure);
  // Returns the edits that it has added.
  std::span<const host::Edit> Commit(const Decisions& decisions);

  // `keeps_temporaries` is for a caller that has given them no registers.
  host::Answer Finish(bool keeps_temporaries);

 private:
  void AddHolders(const Values& values, PartFinder& parts, Transfers& transfers);
  // The edits from `first` on become instructions, so that the files that follow see the holders' operands.
  void AddInstructions(const RowSpace& space, int first, std::span<const int> steps);
  void PutEditsInOrder();

  Code code_;
  Flow flow_;
  Steps steps_;
  std::vector<RowSpace> files_;
  bool traces_ = false;
  HolderParts holder_parts_;
  std::vector<host::Edit> drops_;
  host::Answer answer_;
};

}  // namespace spillway::spill
