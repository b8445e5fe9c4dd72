// Whose bytes are in a cell.
#pragma once

#include <span>
#include <vector>

#include "spill/code/plan.h"

namespace spillway::spill {

// Appends the bytes of the variables that a cell was cut from, as if the cell started at `at`.
void AddOwnParts(const Program& program, const Values& values, CellId cell, int at, std::vector<host::Part>& parts);

// Appends what lies of `from` between two of its bytes, moved on by `shift`.
void AddClipped(std::span<const host::Part> from, int begin, int end, int shift, std::vector<host::Part>& parts);

// Looks through shared rows and holders, to the host's variables.
class PartFinder {
 public:
  static constexpr int kAnyStep = -1;

  PartFinder(const Program& program, const Values& values, const HolderParts& holder_parts);

  // Appends the parts that are in the cell before the step, as if the cell started at `at`.
  void Add(CellId cell, int step, int at, std::vector<host::Part>& parts);

 private:
  const Program& program_;
  const Values& values_;
  const HolderParts& holder_parts_;
  Lists<CellId, CellId> members_;
  std::vector<host::Part> own_;
};

}  // namespace spillway::spill
