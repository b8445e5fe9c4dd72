// Searches of a small directed graph, in a form that keeps Boost.Graph's headers out of the passes.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace spillway::visa {

using Arc = std::pair<int, int>;

// Every node comes after all that it leads to, in the order of a depth-first search. Nothing if there is a cycle.
std::optional<std::vector<int>> SuccessorsFirst(int nodes, std::span<const Arc> arcs);
// For each node, whether it is one of `starts`, or a path leads there from one.
std::vector<bool> ReachedFrom(int nodes, std::span<const Arc> arcs, std::span<const int> starts);

}  // namespace spillway::visa
