// What only the page shows: every variable followed through the register file and the listing.
#pragma once

#include <string>
#include <vector>

#include "tools/report/explain.h"
#include "tools/report/igc_facts.h"

namespace spillway::tools {

// Rows of a variable that stay in one place, just before each instruction from `first` to `last`.
struct Stay {
  static constexpr int kInMemory = -1;

  int first = 0;
  int last = 0;
  int grf = kInMemory;
  int rows = 1;
  int bytes = 0;        // that count to the pressure
  bool parked = false;  // only channels that are switched off want it. It is shown where it last was
};

struct VariableLife {
  std::string name;
  int bytes = 0;
  CodePoint computed;
  double traffic_rows = 0;
  std::string reason;  // empty unless it is spilled
  std::vector<Stay> stays;
};

struct ListingLine {
  int instruction = 0;  // which this one is or comes before
  visa::Role role = visa::Role::kSource;
  std::string code;
  std::vector<int> variables;  // into Timeline::variables
};

// While its instructions run, so do the values that are live at `call`.
struct SubroutineSpan {
  int first = 0;
  int last = 0;
  int call = 0;
};

// The pressure at `call` is that of its own values and of those at `peak`, in its subroutine.
struct CallPeak {
  int call = 0;
  int peak = 0;
};

struct Timeline {
  std::vector<int> pressure;  // these three for each instruction
  std::vector<int> excess;    // the part of the pressure that is not in registers
  std::vector<CodePoint> places;
  std::vector<VariableLife> variables;
  std::vector<ListingLine> listing;
  std::vector<SubroutineSpan> subroutines;
  std::vector<CallPeak> calls;
};

// Its instructions are those of the input.
Timeline MakeTimeline(const Subject& subject, const Explained& explained);

// Its instructions are those of the listing, and its pressure is the rows in use, in registers and in scratch.
absl::StatusOr<Timeline> MakeIgcTimeline(const Subject& subject, const IgcFacts& igc, const Explained* ours);

}  // namespace spillway::tools
