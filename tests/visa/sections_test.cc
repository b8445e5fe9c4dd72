// The shortcuts that keep liveness in step with the size of a kernel, against their definitions.
#include "visa/flow/sections.h"

#include "tests/support/kernels.h"
#include "tools/gen/generator.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/flow/call_reach.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using visa::BlockId;
using visa::FlowGraph;
using visa::RoutineId;

bool IsSection(const FlowGraph& graph, IdRange<BlockId> run) {
  for (const BlockId from : graph.ids()) {
    std::vector<BlockId> targets(graph.physical_successors(from).begin(), graph.physical_successors(from).end());
    if (run.contains(from) && targets.empty()) return false;
    if (graph[from].skips_to.valid()) targets.push_back(graph[from].skips_to);
    for (const BlockId to : targets) {
      const bool enters = run.contains(to) && to != run.first;
      if (run.contains(from) ? to < run.first || to > run.last : enters || (to == run.last && from < to)) return false;
    }
  }
  return true;
}

TEST(Sections, AreEnteredAndLeftOnlyAtTheirEnds) {
  int long_ones = 0;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const FlowGraph graph = Must(BuildFlowGraph(Must(gen::GenerateKernel({.seed = seed}))));
    const visa::Sections sections(graph);
    for (const BlockId next : graph.ids()) {
      for (BlockId limit; limit < next; limit = BlockId(2 * limit.index() + 3)) {
        const BlockId first = sections.LongestBefore(next, limit);
        if (!first.valid()) continue;
        EXPECT_TRUE(first > limit && IsSection(graph, {first, next})) << seed << ": " << next.index();
        long_ones += next.index() - first.index() > 3 ? 1 : 0;
      }
    }
  }
  EXPECT_GT(long_ones, 0);
}

TEST(Sections, ChainAsFarAsTheLimitAllows) {
  constexpr int kBranches = 100;
  std::string body;
  for (int i = 0; i < kBranches; ++i) Append(body, "(P.0) goto (8) J", i, " J", i, "\nout X\nJ", i, ":\njoin (8)\n");
  const FlowGraph graph = Must(BuildFlowGraph(SmallKernel("", body + "end")));
  const visa::Sections sections(graph);
  for (int limit = -1; limit < 2 * kBranches - 2; ++limit)
    EXPECT_EQ(sections.LongestBefore(BlockId(2 * kBranches), BlockId(limit)).index(), RoundUp(limit + 1, 2));
}

TEST(CallReach, AgreesWithASearchOfTheCalls) {
  constexpr int kSubroutines = 24;
  Random random(1);
  std::string body = "call (8) S0\ncall (8) S5\nend\n";
  for (int i = 0; i < kSubroutines; ++i) {
    Append(body, "S", i, ":\n");
    if (i + 1 < kSubroutines) Append(body, "call (8) S", random.Between(i + 1, kSubroutines - 1), "\n");
    if (i + 2 < kSubroutines && i != 4) Append(body, "call (8) S", i % 3 == 0 ? i + 1 : i + 2, "\n");
    Append(body, "return (8)\n");
  }
  const FlowGraph graph = Must(BuildFlowGraph(SmallKernel("", body)));
  visa::CallReach reach;
  reach.Find(graph);
  IdVector<RoutineId, uint32_t> reached(graph.routines().size());
  for (const RoutineId routine : graph.callees_first()) {
    reached[routine] = 1U << routine.index();
    for (const RoutineId callee : graph.routines()[routine].callees) reached[routine] |= reached[callee];
    for (const RoutineId other : graph.routines().ids()) {
      EXPECT_EQ(reach.ReachesAny(routine, std::array{reach.RankOf(other)}),
                (reached[routine] >> other.index() & 1) != 0);
    }
  }
}

}  // namespace
}  // namespace spillway::testing
