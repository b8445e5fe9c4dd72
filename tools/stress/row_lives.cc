#include "tools/stress/row_lives.h"

#include <algorithm>

#include "visa/support/id.h"
#include "visa/support/units.h"

namespace spillway::stress {

RowLives::RowLives(const host::Machine& machine, const host::Problem& problem, int file)
    : problem_(problem),
      file_(file),
      shape_(SizesOfFiles(machine, problem)[file]),
      row_count_(shape_.registers),
      next_(StartOf(Count(problem.blocks))) {
  for (const host::Variable& variable : problem.variables) {
    sizes_.push_back(stress::SizesOf(machine, problem, variable));
    const bool has_rows = variable.fixed_byte == host::kNone && sizes_.back().file == file;
    bases_.push_back(has_rows ? row_count_ : 0);
    row_count_ += has_rows ? CeilDiv(sizes_.back().bytes, shape_.register_bytes) : 0;
  }
  for (auto* sets : {&reads_, &writes_, &kills_, &live_in_, &live_out_, &set_in_})
    sets->assign(points(), RowSet(row_count_));
  LinkPoints();
  NoteOperands(MayRunPartly(machine, problem));
  Solve();
}

int RowLives::FirstUnitOf(const host::Operand& operand) const {
  return operand.offset + 8 * std::max(0, problem_.variables[operand.variable].fixed_byte) / shape_.unit_bits;
}

RowSet RowLives::RowsOf(const host::Operand& operand, bool only_whole) const {
  RowSet rows(row_count_);
  if (!IsInFile(operand.variable) || (only_whole && operand.pattern != 0)) return rows;
  const int width = shape_.register_units();
  const int units = 8 * sizes_[operand.variable].bytes / shape_.unit_bits;
  const int begin = FirstUnitOf(operand);
  const int end = begin + (operand.size != 0 ? operand.size : units - operand.offset);
  const bool is_fixed = problem_.variables[operand.variable].fixed_byte != host::kNone;
  for (int row = begin / width; row * width < end; ++row) {
    const bool is_whole = begin <= row * width && (end >= (row + 1) * width || (!is_fixed && end == units));
    rows[bases_[operand.variable] + row] = is_whole || !only_whole;
  }
  return rows;
}

int RowLives::EndOfRoutine(int block) const {
  ++block;
  while (block < Count(problem_.blocks) && !problem_.blocks[block].starts_subroutine) ++block;
  return block;
}

std::vector<int> RowLives::PointsCalledBy(int instruction) const {
  std::vector<int> points;
  const int callee = problem_.instructions[instruction].callee;
  for (int block = callee; callee != host::kNone && block < EndOfRoutine(callee); ++block) {
    points.insert(points.end(), {StartOf(block), StartOf(block) + 1});
    for (int index = problem_.blocks[block].first_instruction; index < EndOfBlock(problem_, block); ++index) {
      const std::vector<int> nested = PointsCalledBy(index);
      points.insert(points.end(), nested.begin(), nested.end());
      points.push_back(index);
    }
  }
  return points;
}

void RowLives::LinkPoints() {
  for (int block = 0; block < Count(problem_.blocks); ++block) {
    int previous = StartOf(block);
    const int end = EndOfBlock(problem_, block);
    for (int index = problem_.blocks[block].first_instruction; index < end; ++index) {
      next_[std::exchange(previous, index)].push_back(index);
      for (const int point : PointsCalledBy(index)) {
        const bool returns = point < Count(problem_.instructions) &&
                             problem_.instructions[point].kind == host::InstructionKind::kSubroutineReturn;
        const int callee = problem_.instructions[index].callee;
        if (point == StartOf(callee)) next_[index].push_back(point);
        if (returns && point >= problem_.blocks[callee].first_instruction &&
            point < EndOfBlock(problem_, EndOfRoutine(callee) - 1))
          next_[point].push_back(index + 1 < end ? index + 1 : StartOf(block) + 1);
      }
    }
    next_[previous].push_back(StartOf(block) + 1);
  }
  for (const host::Edge& edge : problem_.edges)
    next_[StartOf(edge.from) + (edge.kind == host::EdgeKind::kSkip ? 0 : 1)].push_back(StartOf(edge.to));
  for (const host::Edge& edge : problem_.edges) {
    if (edge.kind == host::EdgeKind::kChannels) LinkWaiting(edge);
  }
}

void RowLives::LinkWaiting(const host::Edge& parking) {
  std::vector<int> passed;
  for (int next = -1; next < Count(passed); ++next) {
    for (const host::Edge& edge : problem_.edges) {
      if (edge.from == (next < 0 ? parking.from : passed[next]) && edge.to < parking.to &&
          std::ranges::count(passed, edge.to) == 0)
        passed.push_back(edge.to);
    }
  }
  for (const int block : passed) {
    next_[StartOf(block)].push_back(StartOf(parking.to));
    for (int index = problem_.blocks[block].first_instruction; index < EndOfBlock(problem_, block); ++index)
      next_[index].push_back(StartOf(parking.to));
  }
}

void RowLives::NoteOperands(bool has_channels) {
  for (int variable = 0; variable < Count(sizes_); ++variable) {
    if (problem_.variables[variable].input != host::Input::kNo) writes_[entry()] |= RowsOf({variable});
  }
  for (int index = 0; index < Count(problem_.instructions); ++index) {
    for (int i = problem_.instructions[index].first_operand; i < EndOfInstruction(problem_, index); ++i) {
      const host::Operand& operand = problem_.operands[i];
      if (operand.effect == host::Effect::kKill) continue;
      (operand.effect == host::Effect::kRead ? reads_ : writes_)[index] |= RowsOf(operand);
      const bool is_masked = operand.channels == host::Channels::kDefault ? !sizes_[operand.variable].follows_thread
                                                                          : operand.channels == host::Channels::kActive;
      if (operand.effect == host::Effect::kWrite && !(has_channels && is_masked))
        kills_[index] |= RowsOf(operand, /*only_whole=*/true);
    }
  }
}

void RowLives::Solve() {
  for (bool changed = true; std::exchange(changed, false);) {
    for (int point = 0; point < points(); ++point) {
      for (const int next : next_[point]) {
        changed |= !live_in_[next].is_subset_of(live_out_[point]);
        live_out_[point] |= live_in_[next];
        const RowSet set = set_in_[point] | writes_[point];
        changed |= !set.is_subset_of(set_in_[next]);
        set_in_[next] |= set;
      }
      const RowSet live = (live_out_[point] - kills_[point]) | reads_[point];
      changed |= live != live_in_[point];
      live_in_[point] = live;
    }
  }
}

}  // namespace spillway::stress
