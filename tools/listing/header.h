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
  std::string git_hash;  // of IGC, in Intel's own builds
  int grf_count = 0;
  int instructions = 0;
  int spill_bytes = 0;
  int private_bytes = 0;
  int flag_stores = 0;
  int flag_loads = 0;
};

// Functions whose address is taken hang from an empty kernel of the compiler's own.
inline bool IsSymbolTable(std::string_view kernel) { return kernel.starts_with("Intel_Symbol_Table"); }
// From Xe3 on, IGC states the small mode of that kernel, although the functions have the usual one.
int GrfCountOfCode(std::string_view kernel, int stated);

bool LooksLikeListing(std::string_view bytes);

// Reads no further than the first declare or instruction.
absl::StatusOr<ListingHeader> ReadListingHeader(std::string_view bytes, std::string_view path);

}  // namespace spillway::visa
