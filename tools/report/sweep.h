// What a kernel would cost in each register mode of its platform, and for a source at each width.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "regalloc/driver/allocate.h"
#include "tools/report/igc_facts.h"
#include "tools/report/table.h"

namespace spillway::tools {

struct SweptFigures : Statistics {
  int scratch_bytes = 0;
};

struct SweptMode {
  int grf_count = 0;
  int threads_per_eu = 0;
  absl::StatusOr<SweptFigures> stats;
  const Subject* build = nullptr;  // if the source was compiled for this row
  std::optional<IgcFacts> igc;
  std::string not_built;  // why, if the driver was asked to
};

struct Sweep {
  std::vector<SweptMode> modes;   // smallest first, each at the width that IGC chose
  std::vector<SweptMode> widths;  // the builds at other widths
  // A budget that needs no spill, where one GRF less does. Nothing if every mode spills.
  std::optional<int> smallest_budget;
};

// Fails only if no mode can hold the kernel.
absl::StatusOr<Sweep> SweepModes(const visa::Kernel& kernel);

// The first build in a mode replaces that mode's row, and one at another width adds a row. The sweep points into it.
absl::Status AddBuild(const Subject& build, Sweep& sweep);

void NoteNotBuilt(int grf_count, const absl::Status& failure, Sweep& sweep);

bool RequiresWidth(const Subject& subject);
// By mode, and then by width.
std::vector<const SweptMode*> RowsOf(const Sweep& sweep);

TextTable IgcTable();
void AddIgcRows(const Sweep& sweep, std::string_view tile, TextTable& table);
// A line about the widths that were forced or left out, or nothing.
std::string WidthsNote(const Subject& subject, const Sweep& sweep);

std::string SweepText(const Subject& subject, const Sweep& sweep);
std::string SweepJson(const Subject& subject, const Sweep& sweep, const std::vector<std::string>& defines,
                      const std::vector<int>& largest_in);

}  // namespace spillway::tools
