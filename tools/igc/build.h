// What IGC made of one kernel.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/listing/listing.h"

namespace spillway::tools {

// IGC compiles a kernel at one width after another. If it spills, it starts again with fewer optimisations.
struct Attempt {
  std::string stem;  // of its files
  int number = 0;    // 0 is the first start
  int simd_width = 0;
  std::optional<visa::ListingHeader> header;  // nothing if IGC gave it up
  bool shipped = false;
};

// Functions whose address is taken hang from an empty kernel of the compiler's own.
inline bool IsSymbolTable(std::string_view kernel) { return kernel.starts_with("Intel_Symbol_Table"); }

// An older binary gives only the size of a buffer, which is rounded up. Its messages come closer, but do not show
// slots that IGC left unused.
enum class Accuracy : uint8_t { kExact, kAbout, kAtMost };

struct IgcBuild {
  visa::Listing listing;  // it has no code if a binary could not be disassembled
  std::vector<Attempt> attempts;
  bool shipped = true;                      // whether `listing` is of that attempt
  int moved_bytes = 0;                      // of private memory, which an attempt that spilled more did not have
  std::vector<std::string> private_arrays;  // as `query (96 x float)`, where the dump says
  std::vector<std::string> notes;           // sentences about what is not exact
  Accuracy spill_accuracy = Accuracy::kExact;
  Accuracy private_accuracy = Accuracy::kExact;
};

}  // namespace spillway::tools
