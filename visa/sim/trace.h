// What a run sends out. The input's run records it, and the output's run must show the same.
//
// Both runs make the same calls: Open for each event, then Show for each of its parts.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "visa/sim/memory.h"
#include "visa/sim/run.h"

namespace spillway::visa::sim {

enum class EventKind : uint8_t { kMessage, kBranch, kCall, kExit, kRead };

// What some bytes are, for an error message.
struct Subject {
  std::string_view what;
  VarId variable;  // of the input, if they are in one
  int offset = 0;  // of the first byte, in that variable
};

class Trace {
 public:
  // These two return how the replay departs from the recording, or an empty string.
  std::string Open(EventKind kind, const Kernel& kernel, const Instruction& inst);
  std::string Show(const Subject& subject, std::span<const Cell> cells);
  // Records a choice that only the input can make for the open event. In the replay, returns that choice.
  uint32_t Decide(uint32_t choice);

  // Ends the recording. It is `complete` if the thread reached its end.
  void StartReplay(bool complete);

  bool replaying() const { return replaying_; }
  // Whether the replay has shown all that an incomplete recording holds.
  bool exhausted() const { return replaying_ && !complete_ && opened_ == Count(events_); }
  int events_so_far() const { return opened_; }

 private:
  struct Event {
    EventKind kind;
    const Kernel* kernel;
    const Instruction* inst;
    uint32_t choice;
  };
  struct Part {
    Subject subject;
    size_t first_byte;
    size_t size;
  };

  std::string Difference(const Part& part, int index, SimByte seen) const;

  std::vector<Event> events_;
  std::vector<Part> parts_;
  std::vector<SimByte> bytes_;
  int opened_ = 0;
  int shown_ = 0;
  bool replaying_ = false;
  bool complete_ = false;
};

inline SimByte ByteOf(Cell cell) { return {cell.value, cell.defined}; }

}  // namespace spillway::visa::sim
