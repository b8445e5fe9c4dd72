// Synthetic interference graphs, as problems for the allocator's own colourer.
#include <algorithm>
#include <iostream>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "tests/host/machines.h"
#include "tests/support/fixtures.h"
#include "visa/support/id.h"
#include "visa/support/random.h"

namespace spillway::testing {
namespace {

using GraphEdges = std::set<std::pair<int, int>>;

// A node takes `size` registers from a multiple of its size. An edge names its smaller node first.
struct SizedGraph {
  std::vector<int> sizes;
  GraphEdges edges;
};

const host::Machine& GraphMachine() { return MachineOf(MachineKind::kGfx10); }

host::Problem WithNodes(const std::vector<int>& sizes, int registers, host::Spilling spilling) {
  host::Problem problem;
  problem.files = {{.file = GraphMachine().FindFile("vgpr"), .reserved = host::RegisterMask::Range(registers, 256)}};
  for (const int size : sizes)
    problem.AddVariable({.register_class = GraphMachine().FindClass("VReg_32"),
                         .size_bytes = 4 * size,
                         .alignment_bytes = 4 * size,
                         .spilling = spilling});
  problem.AddBlock();
  return problem;
}

void AddDefinition(host::Problem& problem, int node) { problem.AddInstruction({}, {host::Operand::Write(node)}); }
void AddUse(host::Problem& problem, int node) { problem.AddInstruction({}, {host::Operand::Read(node)}); }

// Each node keeps one place, and the two nodes of each edge are alive together for a moment.
host::Problem ProblemOf(const SizedGraph& graph, int registers) {
  host::Problem problem = WithNodes(graph.sizes, registers, host::Spilling::kNever);
  for (int node = 0; node < Count(graph.sizes); ++node) AddDefinition(problem, node);
  for (const auto& [a, b] : graph.edges) {
    AddDefinition(problem, a);
    AddDefinition(problem, b);
    problem.AddInstruction({}, {host::Operand::Read(a), host::Operand::Read(b)});
  }
  return problem;
}

bool Clash(const SizedGraph& graph, const std::vector<int>& colors, int a, int b) {
  return colors[a] < colors[b] + graph.sizes[b] && colors[b] < colors[a] + graph.sizes[a];
}

bool IsColoredIn(const SizedGraph& graph, int registers) {
  const host::Problem problem = ProblemOf(graph, registers);
  const absl::StatusOr<host::Answer> answer = host::Allocate(GraphMachine(), problem);
  if (absl::IsResourceExhausted(answer.status())) return false;
  EXPECT_OK(host::Check(GraphMachine(), problem, Must(answer)));
  std::vector<int> colors;
  for (int node = 0; node < Count(graph.sizes); ++node) {
    colors.push_back(answer->homes[node].place.number);
    EXPECT_TRUE(colors[node] % graph.sizes[node] == 0 && colors[node] + graph.sizes[node] <= registers);
  }
  for (const auto& [a, b] : graph.edges) EXPECT_FALSE(Clash(graph, colors, a, b)) << a << " and " << b;
  return true;
}

int FewestRegisters(const SizedGraph& graph) {
  int registers = 1;
  while (registers < 256 && !IsColoredIn(graph, registers)) ++registers;
  return registers;
}

bool CanExtend(const SizedGraph& graph, int registers, std::vector<int>& colors) {
  const int node = Count(colors);
  if (node == Count(graph.sizes)) return true;
  for (colors.push_back(0); colors[node] + graph.sizes[node] <= registers; colors[node] += graph.sizes[node]) {
    bool is_free = true;
    for (int other = 0; other < node; ++other)
      is_free &= !Clash(graph, colors, node, other) || !graph.edges.contains({other, node});
    if (is_free && CanExtend(graph, registers, colors)) return true;
  }
  colors.pop_back();
  return false;
}

int FewestByBruteForce(const SizedGraph& graph) {
  int registers = 1;
  for (std::vector<int> colors; !CanExtend(graph, registers, colors);) ++registers;
  return registers;
}

SizedGraph RandomGraph(int nodes, int percent, bool mixed, Random& random) {
  SizedGraph graph;
  for (int node = 0; node < nodes; ++node) {
    graph.sizes.push_back(mixed ? random.OneOf({1, 1, 2, 4}) : 1);
    for (int other = 0; other < node; ++other) {
      if (random.Percent(percent)) graph.edges.emplace(other, node);
    }
  }
  return graph;
}

TEST(Graphs, TheProblemHasTheGraphsEdges) {
  Random random(1);
  const SizedGraph graph = RandomGraph(30, 30, true, random);
  const host::Analysis analysis =
      Must(host::Allocator().Analyze(GraphMachine(), ProblemOf(graph, 64), host::Detail::kInterference));
  GraphEdges found;
  for (const auto& [a, b] : analysis.edges)
    found.insert(std::minmax(analysis.nodes[a].variable, analysis.nodes[b].variable));
  EXPECT_EQ(found, graph.edges);
}

TEST(Graphs, CliquesTakeTheSumOfTheirSizes) {
  Random random(2);
  for (int nodes = 1; nodes <= 12; ++nodes) {
    for (const bool mixed : {false, true}) {
      const SizedGraph graph = RandomGraph(nodes, 100, mixed, random);
      EXPECT_EQ(FewestRegisters(graph), std::reduce(graph.sizes.begin(), graph.sizes.end())) << nodes;
    }
  }
}

TEST(Graphs, CyclesTakeTwoOrThree) {
  for (int nodes = 3; nodes <= 20; ++nodes) {
    SizedGraph graph{std::vector<int>(nodes, 1), {{0, nodes - 1}}};
    for (int node = 1; node < nodes; ++node) graph.edges.emplace(node - 1, node);
    EXPECT_EQ(FewestRegisters(graph), 2 + nodes % 2) << nodes;
  }
}

TEST(Graphs, SmallRandomOnesAreNearTheOptimum) {
  constexpr int kGraphs = 100;
  for (const bool mixed : {false, true}) {
    int optimal = 0;
    int worst = 0;
    for (int seed = 0; seed < kGraphs; ++seed) {
      Random random(seed);
      const int nodes = random.Between(4, mixed ? 6 : 9);
      const SizedGraph graph = RandomGraph(nodes, random.Between(20, 80), mixed, random);
      const int excess = FewestRegisters(graph) - FewestByBruteForce(graph);
      EXPECT_GE(excess, 0) << seed;
      optimal += excess == 0 ? 1 : 0;
      worst = std::max(worst, excess);
    }
    std::cout << (mixed ? "mixed sizes: " : "one size: ") << optimal << " of " << kGraphs
              << " are optimal, and the worst takes " << worst << " more\n";
    EXPECT_GE(optimal, 0.85 * kGraphs);
    EXPECT_LE(worst, mixed ? 3 : 1);
  }
}

TEST(Graphs, LargeRandomOnesStayWithinTheGreedyBound) {
  for (int seed = 0; seed < 5; ++seed) {
    Random random(seed);
    const SizedGraph graph = RandomGraph(80, 10 + 5 * seed, false, random);
    std::vector<int> degrees(graph.sizes.size());
    for (const auto& [a, b] : graph.edges) {
      ++degrees[a];
      ++degrees[b];
    }
    EXPECT_TRUE(IsColoredIn(graph, std::ranges::max(degrees) + 1)) << seed;
  }
}

// Lives that are subtrees of a tree of branches make a chordal graph, and with no branch an interval graph.
class TreeOfLives {
 public:
  TreeOfLives(int seed, int depth, int clique) : random_(seed), clique_(clique), problem_(WithNodes({}, clique, {})) {
    Grow({}, depth);
  }

  host::Problem For(int registers) const {
    host::Problem problem = problem_;
    problem.files.front().reserved = host::RegisterMask::Range(registers, 256);
    return problem;
  }

 private:
  void Grow(std::vector<int> alive, int depth) {
    for (int steps = 0; steps < 20 || Count(alive) < clique_; ++steps) {
      if (Count(alive) == clique_ || (!alive.empty() && random_.Percent(30))) {
        const auto ended = alive.begin() + random_.Below(Count(alive));
        AddUse(problem_, *ended);
        alive.erase(ended);
      } else {
        alive.push_back(problem_.AddVariable({GraphMachine().FindClass("VReg_32")}));
        AddDefinition(problem_, alive.back());
      }
    }
    for (const int node : alive) AddUse(problem_, node);
    const int parent = Count(problem_.blocks) - 1;
    for (int child = 0; depth > 0 && child < 2; ++child) {
      problem_.edges.push_back({parent, problem_.AddBlock()});
      std::vector<int> kept = alive;
      std::erase_if(kept, [this](int) { return random_.Percent(40); });
      Grow(kept, depth - 1);
    }
  }

  Random random_;
  int clique_;
  host::Problem problem_;
};

int CountSpills(const host::Problem& problem) {
  const host::Answer answer = Must(host::Allocate(GraphMachine(), problem));
  EXPECT_OK(host::Check(GraphMachine(), problem, answer));
  return static_cast<int>(std::ranges::count(answer.edits, host::EditKind::kSpill, &host::Edit::kind));
}

TEST(Graphs, IntervalOnesSpillOnlyBelowTheirLargestClique) {
  for (int seed = 0; seed < 40; ++seed) {
    const int clique = 3 + seed % 13;
    const TreeOfLives line(seed, 0, clique);
    EXPECT_EQ(CountSpills(line.For(clique)), 0) << seed;
    EXPECT_GT(CountSpills(line.For(clique - 1)), 0) << seed;
  }
}

TEST(Graphs, ChordalOnesSeldomSpillAtTheirLargestClique) {
  constexpr int kGraphs = 60;
  int optimal = 0;
  for (int seed = 0; seed < kGraphs; ++seed) {
    const int clique = 3 + seed % 13;
    const TreeOfLives tree(seed, 1 + seed % 3, clique);
    optimal += CountSpills(tree.For(clique)) == 0 ? 1 : 0;
    EXPECT_EQ(CountSpills(tree.For(clique + 1)), 0) << seed;
    EXPECT_GT(CountSpills(tree.For(clique - 1)), 0) << seed;
  }
  std::cout << optimal << " of " << kGraphs << " need no spill\n";
  EXPECT_GE(optimal, 0.7 * kGraphs);
}

}  // namespace
}  // namespace spillway::testing
