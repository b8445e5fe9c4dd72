// The facts that `explain` reports about one kernel. They are worked out once, and then written as text, JSON or a
// page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/igc/llvm_module.h"
#include "visa/ir/instruction.h"

namespace spillway::tools {

// An instruction of the input, or of IGC's listing.
struct CodePoint {
  int instruction = 0;
  int input_line = 0;       // 0 stands for the entry, before any instruction
  std::string source_file;  // empty without debug information
  int source_line = 0;
};

// Traffic is the GRFs that spills and fills move, each weighted by how often its block is expected to run.
struct SpillCode {
  int spills = 0;
  int fills = 0;
  double traffic_rows = 0;
};

struct LiveValue {
  std::string name;
  int bytes = 0;  // that are live at the peak
  // From its last mention before the peak to its next, in layout order and round the loop if need be.
  int idle_instructions = 0;
  CodePoint defined;
  CodePoint computed;
  std::string source_name;
};

// The values live at the peak that one line of the source computes.
struct LiveLine {
  CodePoint defined;
  int values = 0;
  int bytes = 0;
};

struct LoopFacts {
  CodePoint first;
  CodePoint last;
  int depth = 1;
  double weight = 1;
  int peak_grfs = 0;
  SpillCode code;  // without that of its inner loops
};

enum class ValueKind : uint8_t { kUnknown, kAccumulator, kAddress, kInvariant, kEarlyLoad, kIntermediate };

struct SpilledValue {
  visa::VarId id;
  std::string name;
  int bytes = 0;
  CodePoint defined;
  double traffic_rows = 0;
  std::string cause;   // a fixed word, for programs
  std::string reason;  // a sentence, for people
  CodePoint computed;
  std::string source_name;
  int scratch_offset = -1;  // only IGC gives a value one slot
  ValueKind kind = ValueKind::kUnknown;
  CodePoint last_use;
  SourceFrame inlined;  // where the code that computes it is written, if `computed` is a call
};

// The spilled values that one line of the source computes.
struct SpilledLine {
  CodePoint place;
  std::string text;
  std::vector<std::string> source_names;
  int values = 0;
  int bytes = 0;
  double traffic_rows = 0;
  // The kind with the most traffic. The names and these two are those of its values.
  ValueKind kind = ValueKind::kUnknown;
  CodePoint last_use;
  SourceFrame inlined;
};

struct ReadModifyWrite {
  std::string name;
  CodePoint place;
  double traffic_rows = 0;  // of the fill
  std::string cause;
  std::string reason;
};

struct Explanation {
  std::string name;
  std::string kernel;
  std::string platform;
  bool platform_assumed = false;
  bool estimate = false;  // lowered from vISA
  int simd_width = 0;
  int grf_count = 0;
  int grf_bytes = 0;
  int threads_per_eu = 0;
  int instructions = 0;

  int available_grfs = 0;
  int peak_grfs = 0;
  CodePoint peak;
  std::vector<LiveValue> live_at_peak;  // largest first
  std::vector<LiveLine> live_lines;     // largest first; empty without debug information

  SpillCode code;
  SpillCode outside_loops;
  int scratch_bytes = 0;
  std::vector<LoopFacts> loops;       // a loop comes before those inside it
  std::vector<SpilledValue> spilled;  // dearest first
  std::vector<SpilledLine> spilled_lines;
  std::vector<ReadModifyWrite> read_modify_writes;

  // The loop with the most traffic, if any has some.
  std::optional<int> hottest_loop;
  int shed_in_hottest_loop = 0;
  int shed_to_fit = 0;

  double loop_traffic_rows() const { return hottest_loop ? code.traffic_rows - outside_loops.traffic_rows : 0; }
};

}  // namespace spillway::tools
