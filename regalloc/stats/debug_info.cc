#include "regalloc/stats/debug_info.h"

#include <algorithm>

namespace spillway::regalloc {

std::vector<Location> LocationsInOutput(const Insight& insight, const visa::Kernel& output) {
  std::vector<visa::InstId> kept;
  for (const visa::InstId id : output.instructions.ids()) {
    if (!output.instructions[id].inserted()) kept.push_back(id);
  }
  const auto first_from = [&](visa::InstId origin) {
    return std::ranges::lower_bound(kept, origin, {}, [&](visa::InstId id) { return output.instructions[id].origin; });
  };
  std::vector<Location> locations;
  for (Location location : insight.locations) {
    const auto first = first_from(location.span.instructions.first);
    const auto last = first_from(location.span.instructions.last);
    if (first == last) continue;
    location.span.instructions = {*first, last[-1].next()};
    locations.push_back(location);
  }
  return locations;
}

}  // namespace spillway::regalloc
