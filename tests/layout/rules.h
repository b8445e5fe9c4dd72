// The rules for what may include what, read from the #include lines of a tree of sources.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace spillway::testing {

// The text of each source, by its path from the project's root.
using SourceTree = std::map<std::string, std::string>;

// A line for each breach:
//  - sub-folders include each other in a cycle;
//  - an include goes against tools -> regalloc -> spill -> visa;
//  - the core reaches the G4 IR, however indirectly;
//  - the G4 client includes a header of the core that a host cannot.
std::vector<std::string> LayoutFaults(const SourceTree& tree);

}  // namespace spillway::testing
