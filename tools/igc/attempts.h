// Finds the kernels of a dump folder, and which attempt at each is in the program's binary.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/cli/dump_name.h"
#include "tools/igc/build.h"
#include "tools/igc/dump_files.h"

namespace spillway::tools {

struct Attempts {
  std::vector<Attempt> all;  // in IGC's order
  bool guessed = false;      // there was a choice, and no binary or metadata to settle it
  // One listing for each other device that the kernel was built for, under the same names.
  std::vector<DumpName> other_devices;
  bool overwritten = false;  // one of those came later, or may have
};

// Of the kernel and the device that the file is about. None has shipped if none has a listing.
absl::StatusOr<Attempts> FindAttempts(const DumpName& name, DumpFiles& files);

// The listings and the vISA text in a folder and the folders below it, in order of name.
absl::StatusOr<std::vector<DumpName>> FindDumps(const std::string& folder);

// Says what to give in place of a file of a dump folder that is neither of those.
absl::Status PointToNeighbour(const DumpName& name);

}  // namespace spillway::tools
