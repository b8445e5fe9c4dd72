// The facts that `explain` reports about one kernel. They are worked out once, and then written as text, JSON or a
// page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "visa/ir/instruction.h"

namespace spillway::tools {

// An instruction of the input.
struct Place {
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
  Place defined;
};

// The values live at the peak that one line of the source defines.
struct LiveLine {
  Place defined;
  int values = 0;
  int bytes = 0;
};

struct LoopFacts {
  Place first;
  Place last;
  int depth = 1;
  double weight = 1;
  int peak_grfs = 0;
  SpillCode code;  // without that of its inner loops
};

struct SpilledValue {
  visa::VarId id;
  std::string name;
  int bytes = 0;
  Place defined;
  double traffic_rows = 0;
  std::string cause;   // a fixed word, for programs
  std::string reason;  // a sentence, for people
};

struct ReadModifyWrite {
  std::string name;
  Place place;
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
  std::optional<int> igc_spill_bytes;

  int available_grfs = 0;
  int peak_grfs = 0;
  Place peak;
  std::vector<LiveValue> live_at_peak;  // largest first
  std::vector<LiveLine> live_lines;     // largest first; empty without debug information

  SpillCode code;
  SpillCode outside_loops;
  int scratch_bytes = 0;
  std::vector<LoopFacts> loops;       // a loop comes before those inside it
  std::vector<SpilledValue> spilled;  // dearest first
  std::vector<ReadModifyWrite> read_modify_writes;

  // The loop with the most traffic, if any has some.
  std::optional<int> hottest_loop;
  int shed_in_hottest_loop = 0;
  int shed_to_fit = 0;
};

// Rows of a variable that stay in one place from one instruction of the input to another.
struct Stay {
  static constexpr int kInMemory = -1;

  int first = 0;
  int last = 0;
  int grf = kInMemory;
  int rows = 1;
};

struct VariableLife {
  std::string name;
  int bytes = 0;
  Place defined;
  double traffic_rows = 0;
  std::string reason;  // empty unless it is spilled
  std::vector<Stay> stays;
};

struct ListingLine {
  int instruction = 0;  // of the input, which this one is or comes before
  visa::Role role = visa::Role::kSource;
  std::string code;
  std::vector<int> variables;  // into Timeline::variables
};

// What only the page shows.
struct Timeline {
  std::vector<int> pressure;  // both for each instruction of the input
  std::vector<Place> places;
  std::vector<VariableLife> variables;
  std::vector<ListingLine> listing;
};

}  // namespace spillway::tools
