// Lowers read conflicts after colouring, by moving nodes to free registers in a better bank.
//
// It only renames: it adds no copy and no spill, and stays inside the registers that colouring could use. Each move
// lowers the total, and the number of trials is bounded.
#pragma once

#include <vector>

#include "regalloc/color/coloring.h"
#include "visa/target/stalls.h"

namespace spillway::regalloc {

// Tries each node once, in the order of `nodes`, and returns the stalls that were saved. `problem` needs:
//   int StartOf(Node);
//   Set OtherStarts(Node);             those that are free for it
//   double Stalls(Node, int start);    of everything that reads it, if it were there
//   void Move(Node, int start);
template <typename Problem, typename Nodes>
double ReassignForBanks(Problem& problem, const Nodes& nodes, const visa::ReadGeometry& geometry) {
  constexpr int kMostTrials = 8;
  double saved = 0;
  std::vector<int> tried_bundle;
  std::vector<int> tried_in_bank;
  for (const auto& node : nodes) {
    const int before = problem.StartOf(node);
    const double stalls_before = problem.Stalls(node, before);
    if (stalls_before == 0) continue;
    const auto starts = problem.OtherStarts(node);
    int best = before;
    double least = stalls_before;
    int trials = 0;
    // Two starts in each bank, in different bundles, are about as many as can differ.
    tried_bundle.assign(geometry.banks, -1);
    tried_in_bank.assign(geometry.banks, 0);
    for (int start = starts.First(); start >= 0 && least > 0 && trials < kMostTrials; start = starts.First(start + 1)) {
      const int bank = BankOf(geometry, start);
      const int bundle = BundleOf(geometry, start);
      if (start == before || tried_in_bank[bank] * geometry.banks >= kMostTrials ||
          std::exchange(tried_bundle[bank], bundle) == bundle)
        continue;
      ++tried_in_bank[bank];
      ++trials;
      if (const double stalls = problem.Stalls(node, start); stalls < least) {
        best = start;
        least = stalls;
      }
    }
    if (best != before) problem.Move(node, best);
    saved += stalls_before - least;
  }
  return saved;
}

// For the webs of a file that are not local, since those were placed with the banks in mind. Instructions in deeper
// loops come first.
void ReassignGlobalWebs(Board& board, const Webs& webs, visa::ConflictCounter& counter);

}  // namespace spillway::regalloc
