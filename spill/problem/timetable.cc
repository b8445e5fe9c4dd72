#include "spill/problem/timetable.h"

#include <algorithm>

namespace spillway::spill {

// Paths go on growing from block to block, so what a later block has left in a row is too short to matter.
void Timetable::Build(const Program& program) {
  rows_.assign(program.code.row_count(), {});
  entries_.Resize(Count(program.code.problem().instructions));
  cycles_.Resize(program.graph.size());
  int path = 0;
  for (BlockId block = program.graph.ids().last.previous(); block.valid(); block = block.previous()) {
    const IdRange<InstId> instructions = program.steps.HostInstructionsOf(block);
    const int after = std::exchange(path, TimeBlock(program.code, instructions, path));
    cycles_[block] = path - after;
    for (const InstId id : instructions) {
      Entry& entry = entries_[id];
      entry = {entry.start + path, entry.sources_free + path, entry.results_free + path};
    }
  }
}

// Gives each instruction its cycles back from the end of the code, and returns those of the block's start.
int Timetable::TimeBlock(const Code& code, IdRange<InstId> instructions, int after) {
  const int threads = ThreadsOf(code);
  int longest = after;
  int in_order = after;  // if nothing waited or moved
  int barrier = after;   // every load has returned by the next
  for (InstId id = instructions.last.previous(); id >= instructions.first; id = id.previous()) {
    const host::Instruction& inst = code.problem().instructions[id.index()];
    const int latency = std::max<int>(inst.issue, visa::FeltLatency(inst.latency, threads));
    if (inst.memory == host::Memory::kBarrier) in_order = barrier = longest;
    in_order += inst.issue;
    const int path = PathFrom(code, id, latency, Loads(inst) ? std::max(in_order, barrier + latency) : in_order);
    longest = std::max(longest, path);
    entries_[id] = {-path, inst.issue - path, (Loads(inst) ? latency : inst.issue) - path};
  }
  return longest;
}

int Timetable::PathFrom(const Code& code, InstId id, int latency, int least) {
  const host::Instruction& inst = code.problem().instructions[id.index()];
  int read = 0;
  int write = 0;
  const auto for_each_row = [&](auto visit) {
    for (const OperandId operand : code.OperandsOf(id)) {
      const RowUse use = code.UseOf(operand);
      if (use.effect != Effect::kKill) visit(std::span(&rows_[use.first], use.count), use.effect != Effect::kRead);
    }
    if (inst.memory == host::Memory::kUnused) return;
    const int space = code.row_count() + inst.address_space;
    rows_.resize(std::max(Count(rows_), space + 1));
    visit(std::span(&rows_[space], 1), inst.memory != host::Memory::kLoad);
  };
  for_each_row([&](std::span<Ahead> rows, bool writes) {
    write = std::max({write, rows.front().write, rows.back().write});
    for (const Ahead& row : rows.first(writes ? rows.size() : 0)) read = std::max(read, row.read);
  });
  const int path = std::max({least, read + latency, write + inst.issue});
  for_each_row([&](std::span<Ahead> rows, bool writes) {
    for (Ahead& row : rows) (writes ? row.write : row.read) = writes ? path : std::max(path, row.read);
  });
  return path;
}

}  // namespace spillway::spill
