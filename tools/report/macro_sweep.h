// A sweep over the values of a source's own macros, such as the sides of a tile.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/report/sweep.h"

namespace spillway::tools {

// One value for each macro.
struct Tile {
  std::vector<std::string> defines;
  std::string swept;  // those that have several values, as `-D TM=2 -D TN=4`
  double size = 1;    // the product of those values that are numbers
};

// Every combination of the values in defines such as `TM=2,4`. A comma in brackets or quotes parts no values.
absl::StatusOr<std::vector<Tile>> TilesOf(const std::vector<std::string>& defines);

struct SweptTile {
  const Tile* tile = nullptr;
  const Subject* subject = nullptr;
  Sweep sweep;
  std::vector<int> largest_in;  // the modes in which no larger tile does without spills and private memory
};

// These take the tiles of one kernel.
void MarkLargest(std::span<SweptTile> tiles);
std::string TilesText(std::span<const SweptTile> tiles);

}  // namespace spillway::tools
