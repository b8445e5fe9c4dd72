#include "regalloc/prove/paths.h"

#include <algorithm>

namespace spillway::regalloc::prove {
namespace {

bool HasKind(std::span<const host::Edge> edges, host::EdgeKind kind) {
  return std::ranges::any_of(edges, [kind](const host::Edge& edge) { return edge.kind == kind; });
}

}  // namespace

Paths::Paths(const Layout& layout) {
  const host::Problem& problem = layout.problem();
  const int blocks = Count(problem.blocks);
  edges_in_.Build(blocks, [&](auto add) {
    for (const host::Edge& edge : problem.edges) add(edge.to, edge);
  });
  edges_out_.Build(blocks, [&](auto add) {
    for (const host::Edge& edge : problem.edges) add(edge.from, edge);
  });
  std::vector<std::pair<int, int>> returns;
  may_run_empty_.resize(blocks);
  callees_.resize(blocks);
  for (int block = 0, routine = 0; block < blocks; ++block) {
    if (problem.blocks[block].starts_subroutine) routine = block;
    const auto [first, end] = layout.InstructionsOf(block);
    if (first != end && problem.instructions[end - 1].kind == host::InstructionKind::kSubroutineReturn)
      returns.emplace_back(routine, block);
    may_run_empty_[block] = routine != 0;
    if (routine != 0) NoteNames(layout, routine, block);
    FollowThread(block);
  }
  returns_.Build(blocks, returns);
  for (int block = 0; problem.skips_empty_blocks && block < blocks; ++block) {
    may_run_empty_[block] =
        HasKind(edges_out_[block], host::EdgeKind::kSkip) && !HasKind(edges_in_[block], host::EdgeKind::kChannels);
  }
}

void Paths::NoteNames(const Layout& layout, int routine, int block) {
  const host::Problem& problem = layout.problem();
  const Indices instructions = layout.InstructionsOf(block);
  for (int instruction = instructions.first; instruction < instructions.end; ++instruction) {
    if (const int callee = problem.instructions[instruction].callee; callee != host::kNone)
      callees_[routine].push_back(callee);
    const auto [first, end] = layout.OperandsOf(instruction);
    for (int index = first; index < end; ++index) {
      host::Operand spanned = problem.operands[index];
      spanned.pattern = 0;
      for (const Slice& slice : layout.SlicesOf(spanned, kNoAddress)) named_.emplace(routine, slice.row.index());
    }
  }
}

bool Paths::Names(int callee, RowId row) const {
  absl::flat_hash_set<int> seen;
  for (std::vector<int> pending = {callee}; !pending.empty();) {
    const int routine = pending.back();
    pending.pop_back();
    if (named_.contains({routine, row.index()})) return true;
    if (seen.insert(routine).second) pending.insert(pending.end(), callees_[routine].begin(), callees_[routine].end());
  }
  return false;
}

bool Paths::Parks(int block, int join) const {
  return std::ranges::any_of(edges_out_[block], [join](const host::Edge& edge) {
    return edge.kind == host::EdgeKind::kChannels && edge.to == join;
  });
}

// The thread goes on from each block that parks channels, and never passes them.
void Paths::FollowThread(int join) {
  std::vector<host::Edge> pending;
  for (const host::Edge& parking : edges_in_[join]) {
    if (parking.kind != host::EdgeKind::kChannels) continue;
    for (const host::Edge& edge : edges_out_[parking.from]) {
      if (edge.kind != host::EdgeKind::kSkip) pending.push_back(edge);
    }
  }
  while (!pending.empty()) {
    const int block = pending.back().to;
    pending.pop_back();
    if (block >= join || !passed_.emplace(block, join).second) continue;
    may_run_empty_[block] = true;
    pending.insert(pending.end(), edges_out_[block].begin(), edges_out_[block].end());
  }
}

}  // namespace spillway::regalloc::prove
