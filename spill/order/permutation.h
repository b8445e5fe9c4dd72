// A problem with its instructions in another order, and the way between the two numberings.
//
// An *order* has, for each position, the host's instruction that runs there.
#pragma once

#include <span>
#include <vector>

#include "spillway/answer.h"

namespace spillway::spill {

class Permutation {
 public:
  // The order must have each instruction once, in its own block.
  Permutation(const host::Problem& host, std::span<const int> order);

  const host::Problem& problem() const { return problem_; }
  // These two take answers whose indices are valid. The first gives the answer its order, and the second takes it away.
  host::Answer ForHost(host::Answer answer) const;
  host::Answer FromHost(host::Answer answer) const;

 private:
  host::Answer Renumbered(host::Answer answer, std::span<const int> instructions, std::span<const int> operands) const;

  host::Problem problem_;
  std::vector<int> order_;
  std::vector<int> host_operands_;
};

// The position of each item of an order.
std::vector<int> PositionsIn(std::span<const int> order);

}  // namespace spillway::spill
