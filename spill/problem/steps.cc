#include "spill/problem/steps.h"

#include <algorithm>

namespace spillway::spill {

void Steps::Number(const host::Problem& problem, const Flow& flow) {
  heads_.Resize(flow.parts.size() + 1);
  const size_t most = problem.instructions.size() + 2 * static_cast<size_t>(flow.parts.size());
  block_at_.resize(most);
  contents_.resize(most + 1);
  int step = 0;
  for (const BlockId block : flow.parts.ids()) {
    const int first = flow.parts[block].first_instruction;
    const int end = flow.parts[block].end_instruction;
    heads_[block] = step;
    if (first == end || problem.instructions[first].kind != host::InstructionKind::kJoin)
      contents_[step++] = {{}, first};
    for (int id = first; id < end; ++id) contents_[step++] = {InstId(id), id};
    if (first == end || !EndsBlock(problem.instructions[end - 1].kind)) contents_[step++] = {{}, end};
    std::fill(block_at_.begin() + heads_[block], block_at_.begin() + step, block);
  }
  heads_.back() = step;
  block_at_.resize(step);
  contents_.resize(step + 1);
  contents_.back() = {{}, Count(problem.instructions)};
}

void Steps::Insert(std::span<const Insertion> insertions) {
  if (insertions.empty()) return;
  int unmoved = count();
  const Content end = contents_.back();
  block_at_.resize(unmoved + insertions.size());
  contents_.resize(block_at_.size() + 1, end);
  for (int i = Count(insertions) - 1; i >= 0; --i) {
    const int before = insertions[i].before_step;
    std::copy_backward(block_at_.begin() + before, block_at_.begin() + unmoved, block_at_.begin() + unmoved + i + 1);
    std::copy_backward(contents_.begin() + before, contents_.begin() + unmoved, contents_.begin() + unmoved + i + 1);
    block_at_[before + i] = block_at_[before + i + 1];
    contents_[before + i] = {insertions[i].inst, contents_[before + i + 1].next_of_host};
    unmoved = before;
  }
  int passed = 0;
  for (int& head : heads_) {
    while (passed < Count(insertions) && insertions[passed].before_step < head) ++passed;
    head += passed;
  }
}

}  // namespace spillway::spill
