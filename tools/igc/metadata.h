// The YAML that describes the kernels of a zebin. IGC also dumps it, as `.zeinfo`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace spillway::tools {

// Sizes are for one thread.
struct KernelMetadata {
  std::string name;
  int grf_count = 0;
  int simd_width = 0;
  int spill_bytes = 0;
  int private_bytes = 0;
  // Older compilers give only this: spills and private memory together, rounded up to a power of two.
  int shared_scratch_bytes = 0;
  bool rounded = true;  // the sizes of scratch are those of its buffers
  bool has_stack_calls = false;
  bool requires_width = false;
  int64_t required_work_group = 0;  // in work-items, or 0
  std::string version;              // of the metadata's format
};

// The parser needs about a kilobyte for each item, so it gets only text that passes this.
absl::Status CheckMetadataSize(std::string_view text);

absl::StatusOr<std::vector<KernelMetadata>> ReadMetadata(const std::string& text, std::string_view path);

}  // namespace spillway::tools
