#include <algorithm>

#include "regalloc/prove/rules.h"
#include "spill/order/permutation.h"
#include "spill/problem/classes.h"
#include "spill/problem/culprit.h"
#include "spill/problem/files.h"
#include "spill/problem/kinds.h"
#include "spill/problem/shorthands.h"
#include "visa/flow/misplaced.h"
#include "visa/support/status.h"

namespace spillway::regalloc::prove {
namespace {

// The owners of units are variables, and these.
constexpr int kAddressSpaceOwner = -1;
constexpr int FileOwner(int file) { return -2 - file; }

visa::OrderJudge JudgeFor(const visa::Target& target, const host::Problem& problem) {
  visa::OrderJudge judge;
  for (int id = 0; id < Count(problem.instructions); ++id) {
    const host::Instruction& inst = problem.instructions[id];
    judge.AddInstruction(
        std::ranges::binary_search(problem.blocks, id, {}, &host::Block::first_instruction),
        IsBarrier(inst) || std::ranges::binary_search(problem.clobbers, id, {}, &host::Clobber::instruction));
    if (inst.memory != host::Memory::kUnused)
      judge.Touch(kAddressSpaceOwner, inst.address_space, inst.memory != host::Memory::kLoad);
    for (const host::Operand& operand : spill::OperandsOf(problem, id)) {
      const spill::OperandRows rows = spill::RowsOf(target, problem, operand);
      const int owner = rows.owner == host::kNone ? FileOwner(rows.facts.file) : rows.owner;
      for (int row = rows.first; row < rows.end; ++row) judge.Touch(owner, row, operand.effect != host::Effect::kRead);
    }
  }
  return judge;
}

}  // namespace

absl::Status CheckOrder(const visa::Target& target, const host::Problem& problem, std::span<const int> order) {
  const visa::OrderJudge judge = JudgeFor(target, problem);
  if (!judge.IsPermutation(order)) return WrongResult("the order must have each instruction once");
  if (const std::optional<int> misplaced = judge.FindMisplaced(order))
    return spill::Blamed({*misplaced}, WrongResult("the order moves it past an instruction that it must not pass"));
  const std::vector<int> positions = spill::PositionsIn(order);
  for (const host::Ordering& ordering : problem.orderings) {
    const int distance = positions[ordering.second] - positions[ordering.first];
    if (distance < 0 || (ordering.adjacent && distance != 1))
      return spill::Blamed({ordering.second}, WrongResult("it does not follow instruction ", ordering.first));
  }
  return absl::OkStatus();
}

}  // namespace spillway::regalloc::prove
