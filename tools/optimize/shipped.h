// A kernel as it stands in a binary, with what the driver made it from.
#pragma once

#include <cstdint>
#include <string>

#include "tools/igc/metadata.h"

namespace spillway::tools {

// What new code was made from, where that is not the shipped vISA as it is.
struct Origin {
  bool other_attempt = false;
  bool repeated_chains = false;
  bool reordered = false;
};

struct ShippedKernel {
  KernelMetadata metadata;
  std::string device;   // the argument of `ocloc -device`
  std::string target;   // the built-in target's name
  std::string options;  // the module's build options
  // These three are of the attempt that shipped.
  std::string visa;
  std::string listing;
  int64_t cycles = 0;       // IGC's estimate
  std::string scoped_visa;  // the same with the scopes of its inline vISA, if it has any
  // Of an attempt that IGC gave up, if the metadata suits it too and it differs. A retry turns optimisations off.
  std::string other_visa;
};

}  // namespace spillway::tools
