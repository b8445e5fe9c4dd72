#include "visa/target/scheduler.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "visa/support/id.h"

namespace spillway::visa {
namespace {

constexpr int kAddressSpaces = UINT8_MAX + 1;
// No backend looks further, and it keeps the cycles of a run within an int.
constexpr int kLongestRun = 1 << 14;
constexpr int kMostBlockCycles = 1 << 30;

}  // namespace

Scheduler::Scheduler(int units, int threads)
    : first_memory_unit_(units), threads_(threads), units_(units + kAddressSpaces) {}

void Scheduler::Add(const Timing& timing) {
  const bool is_barrier = timing.memory == Memory::kBarrier;
  if (std::exchange(ends_in_barrier_, is_barrier) || is_barrier || Count(nodes_) == kLongestRun) Flush();
  const int latency = std::max<int>(FeltLatency(timing.latency, threads_), timing.issue);
  const bool loads = timing.memory == Memory::kLoad || timing.memory == Memory::kUpdate;
  nodes_.push_back({Count(spans_), static_cast<uint8_t>(latency), timing.issue, loads});
  if (timing.memory != Memory::kNone && !is_barrier)
    Touch(first_memory_unit_ + timing.address_space, 1, timing.memory != Memory::kLoad);
}

int Scheduler::EndBlock() {
  Flush();
  return std::exchange(block_cycles_, 0);
}

std::span<const Scheduler::Span> Scheduler::SpansOf(int node) const {
  return {spans_.data() + nodes_[node].first_span, spans_.data() + nodes_[node + 1].first_span};
}

void Scheduler::Flush() {
  if (nodes_.empty()) return;
  nodes_.push_back({Count(spans_), 0, 0, false});
  Rank();
  ClearUnits();
  Issue();
  ClearUnits();
  nodes_.clear();
  spans_.clear();
}

void Scheduler::ClearUnits() {
  for (const Span& span : spans_) std::ranges::fill(UnitsOf(span), Unit());
}

// By the cycles from each instruction to the end. That puts every instruction after those that it waits for.
void Scheduler::Rank() {
  ranked_.resize(nodes_.size() - 1);
  for (int index = Count(ranked_) - 1; index >= 0; --index) {
    const Node node = nodes_[index];
    int path = node.overwritable_after();
    for (const Span& span : SpansOf(index)) {
      for (const Unit& unit : UnitsOf(span)) {
        if (unit.write != 0) path = std::max(path, unit.write + (span.writes ? node.overwritable_after() : node.issue));
        if (unit.read != 0 && span.writes) path = std::max(path, unit.read + node.latency);
      }
    }
    for (const Span& span : SpansOf(index)) {
      for (Unit& unit : UnitsOf(span))
        (span.writes ? unit.write : unit.read) = std::max(path, span.writes ? 0 : unit.read);
    }
    ranked_[index] = uint64_t{static_cast<uint32_t>(INT32_MAX - path)} << 32 | static_cast<uint32_t>(index);
  }
  if (!std::ranges::is_sorted(ranked_)) std::ranges::sort(ranked_);
}

void Scheduler::Issue() {
  next_free_.clear();
  int end = 0;
  for (const uint64_t rank : ranked_) {
    const int index = static_cast<int>(rank & UINT32_MAX);
    const Node node = nodes_[index];
    int earliest = 0;
    for (const Span& span : SpansOf(index)) {
      for (const Unit& unit : UnitsOf(span)) earliest = std::max(earliest, span.writes ? unit.write : unit.read);
    }
    const int start = TakeCycles(earliest, node.issue);
    for (const Span& span : SpansOf(index)) {
      for (Unit& unit : UnitsOf(span)) {
        unit.write = std::max(unit.write, start + (span.writes ? node.overwritable_after() : node.issue));
        if (span.writes) unit.read = std::max(unit.read, start + node.latency);
      }
    }
    if (node.loads) end = std::max(end, start + node.latency);
  }
  block_cycles_ = std::min(kMostBlockCycles, block_cycles_ + std::max(end, Count(next_free_)));
}

int Scheduler::FirstFreeCycle(int from) {
  const int size = Count(next_free_);
  while (from < size && next_free_[from] != from) {
    const int next = next_free_[from];
    from = next_free_[from] = next < size ? next_free_[next] : next;
  }
  return from;
}

// Takes the first free cycles from `earliest` on, and returns when the instruction starts.
int Scheduler::TakeCycles(int earliest, int count) {
  int cycle = earliest;
  for (int taken = 0; taken < count; ++taken, ++cycle) {
    cycle = FirstFreeCycle(cycle);
    while (Count(next_free_) <= cycle) next_free_.push_back(Count(next_free_));
    next_free_[cycle] = cycle + 1;
  }
  return cycle - count;
}

}  // namespace spillway::visa
