#include "spill/order/block_graph.h"

#include <algorithm>

#include "spill/problem/files.h"
#include "spill/problem/kinds.h"
#include "spill/problem/timetable.h"
#include "spill/problem/tuning.h"

namespace spillway::spill {
namespace {

constexpr int kAddressSpaceCount = UINT8_MAX + 1;

void AddOnce(BlockGraph::List& list, int item) {
  if (list.empty() || list.back() != item) list.push_back(item);
}

}  // namespace

BlockGraphBuilder::BlockGraphBuilder(const Program& program, const host::Trace& trace, int file)
    : program_(program),
      trace_(trace),
      file_(file),
      lives_(program.code.row_count()),
      orderings_(program.code.problem().orderings),
      units_(program.code.row_count() + kAddressSpaceCount),
      node_of_(program.code.problem().instructions.size()) {
  const host::Problem& problem = program.code.problem();
  for (const host::Life& life : trace.lives) {
    const VariableRows& rows = program.code.RowsOf(VarId(life.variable));
    const int scale = rows.units / program.code.FactsOf(VarId(life.variable)).size_bytes;
    const int first = rows.first_unit + scale * life.offset;
    for (int row = first >> rows.shift; row <= (first + scale * life.size - 1) >> rows.shift; ++row)
      lives_[rows.first + row].push_back({life.first_instruction, life.end_instruction});
  }
  for (const host::Instruction& inst : problem.instructions) is_barrier_.push_back(IsBarrier(inst));
  for (const host::Clobber& clobber : problem.clobbers) is_barrier_[clobber.instruction] = 1;
  std::ranges::stable_sort(orderings_, {}, &host::Ordering::second);
}

bool BlockGraphBuilder::IsLiveBefore(int row, int instruction) const {
  return std::ranges::any_of(lives_[row], [instruction](Segment life) { return life.Covers(instruction); });
}

BlockGraph BlockGraphBuilder::Build(IdRange<InstId> instructions) {
  first_ = instructions.first.index();
  barrier_ = -1;
  graph_ = {.room_at_start = kPartsOfRow * trace_.pressure[file_][first_]};
  for (const InstId id : instructions) AddInstruction(id);
  Finish(instructions);
  return std::move(graph_);
}

void BlockGraphBuilder::Follow(int node) {
  if (node >= 0 && node + 1 != Count(graph_.nodes)) graph_.nodes.back().before.push_back(node);
}

BlockGraphBuilder::Unit& BlockGraphBuilder::Touch(int index, bool writes) {
  Unit& unit = units_[index];
  if (!std::exchange(unit.is_listed, true)) touched_.push_back(index);
  Follow(unit.writer);
  if (!writes) {
    AddOnce(unit.readers, Count(graph_.nodes) - 1);
    return unit;
  }
  for (const int reader : unit.readers) Follow(reader);
  unit.readers.clear();
  unit.writer = Count(graph_.nodes) - 1;
  return unit;
}

void BlockGraphBuilder::AddInstruction(InstId id) {
  const host::Instruction& inst = program_.code[id];
  while (next_ordering_ < orderings_.size() && orderings_[next_ordering_].second < id.index()) ++next_ordering_;
  const auto later = std::span(orderings_).subspan(next_ordering_);
  const std::span own(later.begin(), std::ranges::upper_bound(later, id.index(), {}, &host::Ordering::second));
  if (graph_.nodes.empty() || std::ranges::none_of(own, &host::Ordering::adjacent))
    graph_.nodes.push_back({.first = id.index()});
  BlockGraph::Node& node = graph_.nodes.back();
  const int index = node_of_[id.index()] = Count(graph_.nodes) - 1;
  ++node.count;
  node.issue += inst.issue;
  if (Loads(inst)) node.load_latency = std::max(1, Felt(program_.code, inst.latency));

  for (const host::Ordering& ordering : own) Follow(ordering.first >= first_ ? node_of_[ordering.first] : -1);
  Follow(barrier_);
  if (is_barrier_[id.index()] != 0) {
    for (int other = std::exchange(barrier_, index) + 1; other < index; ++other) Follow(other);
  }
  if (inst.memory != host::Memory::kUnused)
    Touch(program_.code.row_count() + inst.address_space, inst.memory != host::Memory::kLoad);
  for (const bool writes : {false, true}) {
    for (const OperandId operand : program_.code.OperandsOf(id)) {
      const RowUse& use = program_.code.UseOf(operand);
      for (int row = use.first; row < use.first + use.count && writes == (use.effect != Effect::kRead); ++row)
        AddValues(operand, Touch(row, writes), row);
    }
  }
}

void BlockGraphBuilder::AddValues(OperandId id, Unit& unit, int row) {
  const host::Operand& operand = program_.code[id];
  const RowUse& use = program_.code.UseOf(id);
  const VariableRows& rows = program_.code.RowsOf(use.variable);
  if (use.effect == Effect::kKill) {
    unit.value = -1;
    unit.is_killed = true;
    return;
  }
  const int node = Count(graph_.nodes) - 1;
  const int units = std::min(rows.units, 1 << rows.shift);
  const bool replaces =
      use.effect == Effect::kWrite && operand.pattern == 0 && (operand.size == 0 || operand.size >= units);
  const bool is_fresh = unit.value < 0 && (unit.is_killed || !IsLiveBefore(row, first_));
  const bool defines = replaces || (is_fresh && use.effect != Effect::kRead);
  if (defines || unit.value < 0) {
    const int room = std::max(1, kPartsOfRow * units >> rows.shift);
    unit.value = Count(graph_.values);
    graph_.values.push_back({.room = use.file == file_ ? room : 0,
                             .cost = use.file == file_ ? room : kPartsOfRow * kTuning.rows_of_small_register,
                             .definer = defines ? node : -1});
  }
  BlockGraph::Value& value = graph_.values[unit.value];
  if (defines) {
    graph_.nodes[node].defines.push_back(unit.value);
  } else if (value.definer != node && (value.users.empty() || value.users.back() != node)) {
    value.users.push_back(node);
    graph_.nodes[node].uses.push_back(unit.value);
  }
}

void BlockGraphBuilder::Finish(IdRange<InstId> instructions) {
  const InstId last = instructions.last.previous();
  const int end = host::EndsBlock(program_.code[last].kind) ? last.index() : instructions.last.index();
  for (const int index : touched_) {
    if (units_[index].value >= 0) graph_.values[units_[index].value].lives_on = IsLiveBefore(index, end);
    units_[index] = {};
  }
  touched_.clear();
  for (int index = 0; index < Count(graph_.nodes); ++index) {
    BlockGraph::List& before = graph_.nodes[index].before;
    std::ranges::sort(before);
    before.erase(std::unique(before.begin(), before.end()), before.end());
    for (const int earlier : before) graph_.nodes[earlier].after.push_back(index);
  }
}

}  // namespace spillway::spill
