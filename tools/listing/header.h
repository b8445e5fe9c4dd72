// The first lines of a listing, which IGC writes as `.asm` after allocation and scheduling.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace spillway::visa {

// Sizes are for one thread.
struct ListingHeader {
  std::string kernel;
  std::string platform;
  std::string finalizer_options;
  int grf_count = 0;
  int instructions = 0;
  int spill_bytes = 0;
  int private_bytes = 0;
  int flag_stores = 0;
  int flag_loads = 0;
};

bool LooksLikeListing(std::string_view bytes);

// Reads no further than the first declare or instruction.
absl::StatusOr<ListingHeader> ReadListingHeader(std::string_view bytes, std::string_view path);

}  // namespace spillway::visa
