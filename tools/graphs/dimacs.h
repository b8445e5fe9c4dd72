// Reads graphs in the DIMACS colouring format: `p edge NODES EDGES`, then `e A B` with nodes counted from 1.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "spillway/graph.h"

namespace spillway::tools {

inline constexpr int kMaxDimacsEdges = 50'000'000;

absl::StatusOr<InterferenceGraph> ReadDimacs(std::string_view bytes, std::string_view path);

}  // namespace spillway::tools
