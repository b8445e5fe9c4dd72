#include "spill/order/permutation.h"

#include <algorithm>

#include "spill/problem/shorthands.h"
#include "visa/support/id.h"

namespace spillway::spill {

std::vector<int> PositionsIn(std::span<const int> order) {
  std::vector<int> positions(order.size());
  for (int position = 0; position < Count(order); ++position) positions[order[position]] = position;
  return positions;
}

Permutation::Permutation(const host::Problem& host, std::span<const int> order)
    : problem_(host), order_(order.begin(), order.end()) {
  for (int position = 0; position < Count(order); ++position) {
    const host::Instruction& inst = host.instructions[order[position]];
    problem_.instructions[position] = inst;
    problem_.instructions[position].first_operand = Count(host_operands_);
    for (int index = inst.first_operand; const host::Operand& operand : OperandsOf(host, order[position])) {
      problem_.operands[host_operands_.size()] = operand;
      host_operands_.push_back(index++);
    }
  }
  const std::vector<int> operands = PositionsIn(host_operands_);
  for (host::Tie& tie : problem_.ties) tie = {operands[tie.source], operands[tie.result]};
  std::ranges::sort(problem_.ties, {}, &host::Tie::result);
  // Nothing passes an instruction with a clobber, so those keep their numbers.
  problem_.orderings.clear();
}

host::Answer Permutation::Renumbered(host::Answer answer, std::span<const int> instructions,
                                     std::span<const int> operands) const {
  const std::vector<host::Place> places = answer.places;
  for (int index = 0; index < Count(places); ++index) answer.places[operands[index]] = places[index];
  const auto renumber = [&](host::Edit& edit) {
    const bool is_last = edit.block + 1 == Count(problem_.blocks);
    if (edit.before < (is_last ? Count(instructions) : problem_.blocks[edit.block + 1].first_instruction))
      edit.before = instructions[edit.before];
    if (edit.instruction >= 0 && edit.instruction < Count(instructions))
      edit.instruction = instructions[edit.instruction];
  };
  for (host::Edit& edit : answer.edits) renumber(edit);
  for (host::Decision& decision : answer.trace.decisions) renumber(decision.edit);
  return answer;
}

host::Answer Permutation::ForHost(host::Answer answer) const {
  answer.order = order_;
  return Renumbered(std::move(answer), order_, host_operands_);
}

host::Answer Permutation::FromHost(host::Answer answer) const {
  answer.order.clear();
  answer.trace = {};
  return Renumbered(std::move(answer), PositionsIn(order_), PositionsIn(host_operands_));
}

}  // namespace spillway::spill
