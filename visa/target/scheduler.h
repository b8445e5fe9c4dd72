// The one model of time: when the instructions of a block issue, if a backend reorders them to hide latencies.
//
// An instruction waits for the results that it reads, and for the earlier readers and writers of what it overwrites.
// A block, and a barrier, wait until every load has returned. Storage is named in numbered *units*, of whatever size
// the caller likes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace spillway::visa {

// Loads of one address space may pass each other, but no store. Nothing passes a barrier.
enum class Memory : uint8_t { kNone, kLoad, kStore, kUpdate, kBarrier };

struct Timing {
  int latency = 1;    // until its results can be read
  uint8_t issue = 1;  // until the next instruction can start
  Memory memory = Memory::kNone;
  uint8_t address_space = 0;
};

// A spill or a fill keeps its order only with those of its slot, which the caller names as units.
constexpr Timing TimingOfSpill(int latency, uint8_t issue, bool fills) {
  return {latency, issue, fills ? Memory::kLoad : Memory::kNone, UINT8_MAX};
}

// While a thread waits, about half the others of its execution unit have work, so it feels only a part of a latency.
constexpr int FeltLatency(int latency, int threads) {
  constexpr int kLongest = 255;
  const int felt = latency / (threads > 2 ? (threads + 1) / 2 : 1);
  return felt < kLongest ? felt : kLongest;
}

class Scheduler {
 public:
  Scheduler(int units, int threads);

  // The next instruction of the block, and then what it reads and writes.
  void Add(const Timing& timing);
  void Touch(int first, int count, bool writes) { spans_.push_back({first, static_cast<int16_t>(count), writes}); }

  // Returns the cycles of the block, and starts the next.
  int EndBlock();

 private:
  struct Span {
    int first;
    int16_t count;
    bool writes;
  };
  struct Node {
    int first_span;
    uint8_t latency;
    uint8_t issue;
    bool loads;

    int overwritable_after() const { return loads ? latency : issue; }
  };
  // Going back, these are the longest paths from the later readers and from the next writer. Going forward, they are
  // the cycles from which the unit can be read and written.
  struct Unit {
    int read = 0;
    int write = 0;
  };

  std::span<const Span> SpansOf(int node) const;
  std::span<Unit> UnitsOf(const Span& span) { return {&units_[span.first], static_cast<size_t>(span.count)}; }
  void Flush();
  void Rank();
  void Issue();
  void ClearUnits();
  int TakeCycles(int earliest, int count);
  int FirstFreeCycle(int from);

  int first_memory_unit_;
  int threads_;
  std::vector<Unit> units_;
  int block_cycles_ = 0;

  // Of the instructions since the last barrier.
  std::vector<Node> nodes_;
  std::vector<Span> spans_;
  std::vector<uint64_t> ranked_;
  std::vector<int> next_free_;  // for each cycle, itself if it is free, and else a later one
  bool ends_in_barrier_ = false;
};

}  // namespace spillway::visa
