// Colouring without an IR.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/graph_concepts.hpp>
#include <map>
#include <numeric>

#include "regalloc/color/core.h"
#include "regalloc/color/reassign.h"
#include "regalloc/driver/allocate.h"
#include "spillway/boost_graph.h"
#include "tests/support/fixtures.h"
#include "tools/graphs/dimacs.h"
#include "tools/graphs/kernel_graph.h"
#include "visa/support/bit_set.h"
#include "visa/support/random.h"
#include "visa/target/builtin.h"
#include "visa/target/stalls.h"

namespace spillway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Whether `node` may start there, given the nodes that have a colour.
bool Fits(const InterferenceGraph& graph, const std::vector<int>& colors, int node, int start) {
  const GraphNode& wanted = graph.nodes()[node];
  const auto in_the_way = [&](int other) {
    return colors[other] >= 0 && colors[other] < start + wanted.size &&
           start < colors[other] + graph.nodes()[other].size;
  };
  return start % wanted.alignment == 0 && wanted.precolor.value_or(start) == start &&
         std::ranges::none_of(graph.NeighborsOf(node), in_the_way);
}

GraphColoring ColorAndCheck(const InterferenceGraph& graph, std::optional<int> limit = {}) {
  GraphColoring coloring = Must(Color(graph, limit));
  EXPECT_LE(coloring.colors_used, limit.value_or(kMaxColors));
  for (int node = 0; node < graph.node_count(); ++node) {
    const GraphNode& wanted = graph.nodes()[node];
    if (coloring.colors[node] == GraphColoring::kSpilled) {
      EXPECT_TRUE(limit && !wanted.precolor && wanted.spill_cost != kNeverSpill);
      for (int start = 0; start + wanted.size <= limit; ++start)
        EXPECT_FALSE(Fits(graph, coloring.colors, node, start));
    } else {
      EXPECT_TRUE(Fits(graph, coloring.colors, node, coloring.colors[node])) << node;
      EXPECT_LE(coloring.colors[node] + wanted.size, coloring.colors_used);
    }
  }
  return coloring;
}

template <typename Connected>
InterferenceGraph GraphOf(const std::vector<GraphNode>& nodes, Connected connected) {
  InterferenceGraph graph;
  for (const GraphNode& node : nodes) {
    const int b = graph.AddNode(node);
    for (int a = 0; a < b; ++a) {
      if (connected(a, b)) graph.AddEdge(a, b);
    }
  }
  return graph;
}

InterferenceGraph CliqueOf(const std::vector<GraphNode>& nodes) {
  return GraphOf(nodes, [](int, int) { return true; });
}

InterferenceGraph RandomGraph(Random& random, int count, bool mixed) {
  std::vector<GraphNode> nodes(count);
  for (GraphNode& node : nodes) {
    if (mixed) node = {random.Between(1, 3), random.OneOf({1, 1, 2, 4}), {}, 1.0 + random.Below(9)};
  }
  const int density = random.Between(20, 80);
  return GraphOf(nodes, [&](int, int) { return random.Percent(density); });
}

// NOLINTNEXTLINE(misc-no-recursion): a handful of nodes
bool CanColor(const InterferenceGraph& graph, int limit, std::vector<int>& colors, int node = 0) {
  if (node == graph.node_count()) return true;
  for (int start = 0; start + graph.nodes()[node].size <= limit; ++start) {
    if (!Fits(graph, colors, node, start)) continue;
    colors[node] = start;
    if (CanColor(graph, limit, colors, node + 1)) return true;
    colors[node] = -1;
  }
  return false;
}

TEST(Graph, CliquesNeedAColorForEachNode) {
  for (const int count : {0, 1, 5, 256, 300})
    EXPECT_EQ(ColorAndCheck(CliqueOf(std::vector<GraphNode>(count))).colors_used, count);
  EXPECT_EQ(ColorAndCheck(CliqueOf({{1, 1}, {2, 2}, {1, 1}, {4, 4}, {8, 8}})).colors_used, 16);
}

TEST(Graph, OnlyOddCyclesNeedThreeColors) {
  for (int count = 3; count < 20; ++count) {
    const auto cycle =
        GraphOf(std::vector<GraphNode>(count), [&](int a, int b) { return b - a == 1 || b - a == count - 1; });
    EXPECT_EQ(ColorAndCheck(cycle).colors_used, 2 + count % 2);
  }
}

TEST(Graph, IntervalGraphsNeedTheirPeakPressure) {
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    std::vector<std::pair<int, int>> lives(80);
    std::vector<int> pressure(130);
    for (auto& [begin, end] : lives) {
      begin = random.Below(100);
      end = begin + random.Between(1, 30);
      for (int point = begin; point < end; ++point) ++pressure[point];
    }
    const InterferenceGraph graph = GraphOf(std::vector<GraphNode>(lives.size()), [&](int a, int b) {
      return lives[a].first < lives[b].second && lives[b].first < lives[a].second;
    });
    EXPECT_EQ(ColorAndCheck(graph).colors_used, std::ranges::max(pressure));
  }
}

TEST(Graph, ChordalGraphsNeedTheirLargestClique) {
  Random random(2);
  for (int round = 0; round < 20; ++round) {
    // Each new node joins a part of an earlier clique.
    InterferenceGraph graph(1);
    std::vector<std::vector<int>> cliques = {{0}};
    int largest = 1;
    while (graph.node_count() < 100) {
      std::vector<int> clique = cliques[random.Below(Count(cliques))];
      std::erase_if(clique, [&](int) { return random.Percent(10); });
      const int node = graph.AddNode();
      for (const int other : clique) graph.AddEdge(node, other);
      clique.push_back(node);
      largest = std::max(largest, Count(clique));
      cliques.push_back(clique);
    }
    EXPECT_EQ(ColorAndCheck(graph).colors_used, largest);
  }
}

TEST(Graph, SmallGraphsAreCloseToBruteForce) {
  Random random(3);
  for (const bool mixed : {false, true}) {
    int optimal = 0;
    for (int round = 0; round < 100; ++round) {
      const InterferenceGraph graph = RandomGraph(random, mixed ? 5 : 8, mixed);
      std::vector<int> colors(graph.node_count(), -1);
      int fewest = 1;
      while (!CanColor(graph, fewest, colors)) ++fewest;
      const int used = ColorAndCheck(graph).colors_used;
      EXPECT_GE(used, fewest);
      EXPECT_LE(used, fewest + (mixed ? 3 : 1));
      optimal += used == fewest ? 1 : 0;
    }
    EXPECT_GE(optimal, mixed ? 50 : 97);
  }
}

TEST(Graph, RandomGraphsSpillOnlyWhatHasNoRoom) {
  Random random(4);
  for (int round = 0; round < 30; ++round) {
    InterferenceGraph graph = RandomGraph(random, 60, round % 2 == 0);
    const int fixed = graph.AddNode({.precolor = 1});
    for (int node = 0; node < fixed; node += 2) graph.AddEdge(node, fixed);
    for (int node = 0; node < fixed; node += 3) graph.AddAffinity(node, node + 1, random.Below(5));
    const int enough = ColorAndCheck(graph).colors_used;
    EXPECT_EQ(ColorAndCheck(graph, enough).spill_cost, 0);
    EXPECT_GT(ColorAndCheck(graph, enough / 2).spill_cost, 0);
  }
}

TEST(Graph, TheCheapestNodesAreSpilled) {
  const auto clique = CliqueOf({{.spill_cost = 1}, {.spill_cost = 9}, {.spill_cost = 2}, {.spill_cost = kNeverSpill}});
  EXPECT_THAT(ColorAndCheck(clique, 2).spilled, ElementsAre(0, 2));
  EXPECT_THAT(ColorAndCheck(CliqueOf({{.size = 2, .spill_cost = 3}, {.spill_cost = 2}, {.spill_cost = 2}}), 2).spilled,
              ElementsAre(0));
  EXPECT_TRUE(absl::IsResourceExhausted(Color(CliqueOf({{.precolor = 0}, {.spill_cost = kNeverSpill}}), 1).status()));
}

TEST(Graph, TheHeaviestAffinityWins) {
  InterferenceGraph graph = CliqueOf({{.precolor = 2}, {.precolor = 5}});
  const int copy = graph.AddNode();
  graph.AddAffinity(copy, 0, 3);
  graph.AddAffinity(copy, 1, 2);
  EXPECT_EQ(ColorAndCheck(graph).colors[copy], 2);
  graph.AddAffinity(1, copy, 2);
  EXPECT_EQ(ColorAndCheck(graph).affinity_met, 4);
}

TEST(Graph, EdgesCanBeAddedTogether) {
  InterferenceGraph graph(4);
  graph.AddEdge(1, 2);
  graph.AddEdges(std::vector<std::pair<int, int>>{{3, 1}, {2, 1}, {0, 1}, {1, 3}});
  EXPECT_THAT(graph.NeighborsOf(1), ::testing::ElementsAre(0, 2, 3));
  EXPECT_EQ(graph.edge_count(), 3U);
  graph.AddEdges(std::vector<std::pair<int, int>>{{0, 2}, {0, 4}});
  EXPECT_THAT(ErrorOf(graph.status()), ::testing::HasSubstr("0 and 4 are not two nodes"));
  EXPECT_FALSE(graph.HasEdge(0, 2));
}

TEST(Graph, MistakesAreReported) {
  InterferenceGraph graph(2);
  EXPECT_THAT(ErrorOf(Color(graph, 0)), HasSubstr("number of colours"));
  graph.AddEdge(0, 2);
  EXPECT_THAT(ErrorOf(Color(graph)), HasSubstr("0 and 2 are not two nodes"));
  EXPECT_THAT(ErrorOf(Color(CliqueOf({{.alignment = 3}}))), HasSubstr("alignment"));
  EXPECT_THAT(ErrorOf(Color(CliqueOf({{.size = 2, .precolor = 0}, {.precolor = 1}}))), HasSubstr("overlap"));
  EXPECT_THAT(ErrorOf(Color(CliqueOf({{.precolor = 8}}), 8)), HasSubstr("need 9 colours"));
}

TEST(Graph, WorksWithBoost) {
  boost::function_requires<boost::VertexAndEdgeListGraphConcept<InterferenceGraph>>();
  boost::function_requires<boost::IncidenceGraphConcept<InterferenceGraph>>();
  boost::function_requires<boost::AdjacencyGraphConcept<InterferenceGraph>>();
  boost::function_requires<boost::AdjacencyMatrixConcept<InterferenceGraph>>();

  boost::adjacency_list<boost::listS, boost::listS, boost::directedS, int> original;
  const auto a = add_vertex(1, original);
  const auto b = add_vertex(2, original);
  add_vertex(1, original);
  add_edge(a, b, original);
  add_edge(b, a, original);
  add_edge(b, b, original);
  const InterferenceGraph graph = FromBoostGraph(original, [&](auto vertex) { return GraphNode{original[vertex]}; });
  EXPECT_EQ(ColorAndCheck(graph).colors_used, 3);
  EXPECT_THAT(std::vector(edges(graph).first, edges(graph).second), ElementsAre(GraphEdge{1, 0}));
  std::vector<int> components(3);
  EXPECT_EQ(boost::connected_components(graph, components.data()), 2);
  EXPECT_EQ(FromBoostGraph(graph).edge_count(), 1);
}

TEST(Dimacs, ReachesTheChromaticNumberOfRegisterGraphs) {
  REQUIRE_SHARED();
  const std::map<std::string, std::vector<int>> chromatic = {
      {"fpsol2", {65, 30, 30}}, {"inithx", {54, 31, 31}}, {"mulsol", {49, 31, 31, 31, 31}}, {"zeroin", {49, 30, 30}}};
  for (const auto& [family, numbers] : chromatic) {
    for (int i = 0; i < Count(numbers); ++i) {
      const std::string name = "dimacs/" + family + ".i." + std::to_string(i + 1) + ".col";
      EXPECT_EQ(ColorAndCheck(Must(tools::ReadDimacs(Slurp(SharedPath(name)), name))).colors_used, numbers[i]) << name;
    }
  }
}

TEST(Dimacs, ErrorsGiveThePlaceAndTheCause) {
  const auto error = [](std::string_view text) { return ErrorOf(tools::ReadDimacs(text, "g.col")); };
  EXPECT_EQ(error("c both ways\r\np edge 2 1 2\r\n\r\ne 1 2\r\ne 2 1"), "");
  EXPECT_THAT(error("p edge 2 1\ne 1 3\n"), HasSubstr("g.col:2:5: expected a node, from 1 to 2"));
  EXPECT_THAT(error("p edge 2 1\ne 1"), HasSubstr("expected a node"));
  EXPECT_THAT(error("p edge 2 1\ne 1 1\n"), HasSubstr("itself"));
  EXPECT_THAT(error("p edge 3 2\ne 1 2\n"), HasSubstr("truncated"));
  EXPECT_THAT(error("p edge 3 0\ne 1 2\n"), HasSubstr("more edges"));
  EXPECT_THAT(error("p edge 99999999999 0\n"), HasSubstr("number of nodes"));
  EXPECT_THAT(error("e 1 2\n"), HasSubstr("must come before"));
  EXPECT_THAT(error("c nothing\n"), HasSubstr("not a DIMACS graph"));
}

TEST(KernelGraph, HasAnEdgeForEachPairThatIsLiveTogether) {
  const visa::Kernel kernel = Parse(R"(
//.declare A rf=r size=64 type=f align=16 words
//.declare B rf=r size=32 type=f align=16 words
//.declare C rf=r size=32 type=f align=16 words
(W) mov (16) A(0,0)<1>:f 1.0:f
(W) mov (8) B(0,0)<1>:f 2.0:f
(W) mad (8) C(0,0)<1>:f A(0,0)<1;1,0>:f A(1,0)<1;1,0>:f B(0,0)<1;1,0>:f
(W) send.gtwy (1) null<1>:ud C(0,0) 0x2000010:ud {EOT}
)",
                                    "DG2");
  const regalloc::Allocation allocation = Must(regalloc::Allocator().Allocate(kernel, {.record_locations = true}));
  const tools::KernelGraph graph = Must(tools::BuildKernelGraph(kernel, allocation.insight));
  EXPECT_THAT(PrintDimacs(graph), HasSubstr("c node 1 A 2\nc node 2 B 1\nc node 3 C 1\np edge 3 1\ne 1 2\n"));
  EXPECT_THAT(PrintGraphviz(graph), HasSubstr("3 [label=\"C (1)\"];\n  1 -- 2;\n}"));
  EXPECT_TRUE(Must(tools::ReadDimacs(PrintDimacs(graph), "export")).HasEdge(0, 1));
}

// Twelve VGPR values that are all live at once, and the instructions that read three of them each.
class Gfx10Problem {
 public:
  static constexpr int kValues = 12;
  static constexpr int kRegisters = 16;

  explicit Gfx10Problem(const visa::ReadGeometry& geometry) : geometry_(geometry) {}

  std::optional<int> Next() const { return Count(starts_) < kValues ? std::optional(Count(starts_)) : std::nullopt; }
  RegisterSet Starts(int node) const {
    RegisterSet free = RegisterSet::Range(0, kRegisters);
    for (int other = 0; other < Count(starts_); ++other) {
      if (other != node) free.Reset(starts_[other]);
    }
    return free;
  }
  static regalloc::Direction Narrow(int, RegisterSet&) { return {}; }
  void Assign(int, int start) { starts_.push_back(start); }
  static bool Repair(int) { return false; }

  int StartOf(int node) const { return starts_[node]; }
  RegisterSet OtherStarts(int node) const { return Starts(node); }
  void Move(int node, int start) { starts_[node] = start; }
  // Of the whole program.
  double Stalls(int node, int start) const {
    const auto read = [&](int value) { return visa::RegisterRead{value == node ? start : starts_[value], 1}; };
    int stalls = 0;
    for (int i = 0; i < 4; ++i) stalls += visa::StallsOf(geometry_, std::array{read(i), read(i + 4), read(i + 8)});
    return stalls;
  }

 private:
  visa::ReadGeometry geometry_;
  std::vector<int> starts_;
};

TEST(Gfx10, TheSameColoringAndReassignmentLowerItsStalls) {
  const visa::ReadGeometry vgprs = Must(visa::BuiltinDescription("gfx10")).files[0].reads;
  Gfx10Problem problem(vgprs);
  ASSERT_TRUE(regalloc::ColorAll(problem));
  const double before = problem.Stalls(0, problem.StartOf(0));
  EXPECT_EQ(before, 8);  // each instruction reads one bank three times

  std::vector<int> nodes(Gfx10Problem::kValues);
  std::iota(nodes.begin(), nodes.end(), 0);
  const double saved = regalloc::ReassignForBanks(problem, nodes, vgprs);
  EXPECT_GE(saved, before / 2);
  EXPECT_EQ(problem.Stalls(0, problem.StartOf(0)), before - saved);
  for (const int node : nodes) EXPECT_TRUE(problem.Starts(node).Test(problem.StartOf(node)));
}

}  // namespace
}  // namespace spillway::testing
