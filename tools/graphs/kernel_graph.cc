#include "tools/graphs/kernel_graph.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_replace.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::tools {
namespace {

struct NodeLife {
  int node = 0;
  IdRange<visa::InstId> instructions;
};

void ConnectOverlappingLives(std::vector<NodeLife> lives, InterferenceGraph& graph) {
  std::ranges::stable_sort(lives, {}, [](const NodeLife& life) { return life.instructions.first; });
  std::vector<NodeLife> open;
  for (const NodeLife& life : lives) {
    std::erase_if(open, [&](const NodeLife& other) { return other.instructions.last <= life.instructions.first; });
    for (const NodeLife& other : open) graph.AddEdge(life.node, other.node);
    open.push_back(life);
  }
}

// Calls `visit(a, b)` for each edge, with nodes counted from 1.
template <typename Visit>
void ForEachPrintedEdge(const InterferenceGraph& graph, Visit visit) {
  for (int a = 0; a < graph.node_count(); ++a) {
    for (const int b : graph.NeighborsOf(a)) {
      if (a < b) visit(a + 1, b + 1);
    }
  }
}

std::string EscapeForGraphviz(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}});
}

}  // namespace

absl::StatusOr<KernelGraph> BuildKernelGraph(const visa::Kernel& input, const regalloc::Insight& insight) {
  std::vector<regalloc::Span> spans = insight.lives;
  std::ranges::sort(spans, {},
                    [](const regalloc::Span& span) { return std::tuple(span.variable, span.instructions.first); });
  KernelGraph result{.name = input.name};
  std::vector<NodeLife> lives;  // those of one node never touch
  visa::VarId previous;
  for (const regalloc::Span& span : spans) {
    if (std::exchange(previous, span.variable) != span.variable) {
      result.graph.AddNode({.size = CeilDiv(input.variables[span.variable].size_bytes, input.grf_bytes())});
      result.node_names.emplace_back(input.NameOf(span.variable));
    } else if (visa::InstId& last = lives.back().instructions.last; span.instructions.first <= last) {
      last = std::max(last, span.instructions.last);
      continue;
    }
    lives.push_back({Count(result.node_names) - 1, span.instructions});
  }
  if (!result.graph.status().ok()) return DoesNotFit(input.path, ": ", result.graph.status().message());
  ConnectOverlappingLives(std::move(lives), result.graph);
  return result;
}

std::string PrintDimacs(const KernelGraph& kernel) {
  const InterferenceGraph& graph = kernel.graph;
  std::string text = Concat("c The GRF interference graph of ", kernel.name, "\nc node NUMBER NAME GRFS\n");
  for (int node = 0; node < graph.node_count(); ++node)
    Append(text, "c node ", node + 1, " ", kernel.node_names[node], " ", graph.nodes()[node].size, "\n");
  Append(text, "p edge ", graph.node_count(), " ", graph.edge_count(), "\n");
  ForEachPrintedEdge(graph, [&text](int a, int b) { Append(text, "e ", a, " ", b, "\n"); });
  return text;
}

std::string PrintGraphviz(const KernelGraph& kernel) {
  std::string text = Concat("graph \"", EscapeForGraphviz(kernel.name), "\" {\n");
  for (int node = 0; node < kernel.graph.node_count(); ++node) {
    Append(text, "  ", node + 1, " [label=\"", EscapeForGraphviz(kernel.node_names[node]), " (",
           kernel.graph.nodes()[node].size, ")\"];\n");
  }
  ForEachPrintedEdge(kernel.graph, [&text](int a, int b) { Append(text, "  ", a, " -- ", b, ";\n"); });
  return text + "}\n";
}

}  // namespace spillway::tools
