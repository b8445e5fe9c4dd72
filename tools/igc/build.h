// What IGC made of one kernel.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tools/igc/metadata.h"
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

  std::optional<KernelMetadata> metadata;  // of the attempt that shipped
  std::string driver;                      // ocloc's version, if we ran it
  std::string build_options;               // the same for these two
  int64_t cycles = 0;                      // IGC's estimate, where it was asked for
  int eus_of_work_group = 0;               // 0 if that is not known
  bool is_binary = false;                  // so it has no attempts, no variables and no slots
  bool hides_private_memory = false;       // it may have some that no file states
  bool overwritten = false;                // the files of another device have replaced some of its own

  // Whether IGC started again with fewer optimisations, whichever attempt it kept.
  bool retried() const { return std::ranges::any_of(attempts, &Attempt::number); }
};

}  // namespace spillway::tools
