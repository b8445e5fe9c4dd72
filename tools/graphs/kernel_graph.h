// The interference graph of a kernel's GRF variables, for other tools to look at. The allocator itself works on live
// ranges of smaller pieces, and never builds this graph.
#pragma once

#include <string>
#include <vector>

#include "regalloc/driver/insight.h"
#include "spillway/graph.h"

namespace spillway::tools {

// A node for each variable that ever holds a value, sized in GRFs. Two interfere if both hold one before the same
// instruction.
struct KernelGraph {
  std::string name;
  InterferenceGraph graph;
  std::vector<std::string> node_names;
};

absl::StatusOr<KernelGraph> BuildKernelGraph(const visa::Kernel& input, const regalloc::Insight& insight);

// DIMACS has no names or sizes, so they go in comments.
std::string PrintDimacs(const KernelGraph& kernel);
std::string PrintGraphviz(const KernelGraph& kernel);

}  // namespace spillway::tools
