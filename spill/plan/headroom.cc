#include "spill/plan/headroom.h"

#include <algorithm>

#include "spill/problem/timetable.h"

#include "spill/problem/tuning.h"

namespace spillway::spill {

bool AddHeadroom(const Program& program, const Values& values, const Pieces& pieces, const EvictionCosts& costs,
                 Capacity capacity, std::vector<int>& pressure) {
  std::vector<int> filled(program.steps.count());
  for (const Link& link : pieces.links) {
    const CellId cell = pieces[link.to].cell;
    if (pieces.Reloads(link) && !costs.CanRepeat(cell, link.step)) filled[link.step] += values.cell(cell).rows;
  }
  const int latency = Felt(program.code, values.space().bank.load_latency);
  const auto issue_of = [&](int step) { return program.steps.InstAt(step).valid() ? program.InstAt(step).issue : 0; };
  bool overfull = false;
  for (const BlockId block : program.graph.ids()) {
    const int head = program.steps.HeadOf(block);
    const int tail = program.steps.TailOf(block);
    int total = 0;
    for (int step = head; step <= tail; ++step) total += filled[step];
    const int most = std::min(total / kTuning.filled_per_free_row, capacity.rows / kTuning.rows_per_free_row);
    // The fills of the steps from `step + 1` to `last` are on their way.
    int flying = 0;
    int cycles = 0;
    for (int step = tail - 1, last = tail; step > head && most > 0; --step) {
      flying += filled[step + 1];
      for (cycles += issue_of(step); cycles > latency && last > step + 1; cycles -= issue_of(--last))
        flying -= filled[last];
      for (const int tick : {ReadTick(step), WriteTick(step)}) {
        pressure[tick] += std::min(most, flying);
        overfull |= flying > 0 && pressure[tick] > capacity.rows;
      }
    }
  }
  return overfull;
}

}  // namespace spillway::spill
