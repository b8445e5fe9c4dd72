#include "spill/problem/timetable.h"

#include <algorithm>

namespace spillway::spill {

// Paths go on growing from block to block, so what a later block has left in a row is too short to matter.
void Timetable::Build(const Program& program) {
  constexpr int kAddressSpaces = UINT8_MAX + 1;
  rows_.assign(program.code.row_count() + kAddressSpaces, {});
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
    const int least = Loads(inst) ? std::max(in_order, barrier + latency) : in_order;
    // A marker takes no time, and holds nothing up.
    const int path = latency == 0 ? least : PathFrom(code, id, latency, least);
    longest = std::max(longest, path);
    entries_[id] = {-path, inst.issue - path, (Loads(inst) ? latency : inst.issue) - path};
  }
  return longest;
}

// Of a wide operand it only looks at the next writers of the first row, which are nearly always those of all.
int Timetable::PathFrom(const Code& code, InstId id, int latency, int least) {
  const host::Instruction& inst = code.problem().instructions[id.index()];
  const std::span<const RowUse> uses = code.UsesOf(id);
  Ahead* const rows = rows_.data();
  Ahead& memory = rows[code.row_count() + inst.address_space];
  const bool stores = inst.memory != host::Memory::kUnused && inst.memory != host::Memory::kLoad;
  int read = stores ? memory.read : 0;
  int write = inst.memory != host::Memory::kUnused ? memory.write : 0;
  for (const RowUse& use : uses) {
    write = std::max(write, rows[use.first].write);
    for (int row = 0; use.effect != Effect::kRead && row < use.count; ++row)
      read = std::max(read, rows[use.first + row].read);
  }
  const int path = std::max({least, read + latency, write + inst.issue});
  for (const RowUse& use : uses) {
    for (Ahead& row : std::span(rows + use.first, use.count)) {
      int& known = use.effect == Effect::kRead ? row.read : row.write;
      known = std::max(known, path);
    }
  }
  if (inst.memory != host::Memory::kUnused) (stores ? memory.write : memory.read) = std::max(path, memory.read);
  return path;
}

}  // namespace spillway::spill
