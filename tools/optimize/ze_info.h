// What `optimize` reads and changes in a zebin's `.ze_info`. It is edited as text, so all else stays byte for byte.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace spillway::tools {

// A scalar and where it stands in the text.
struct ZeInfoField {
  std::string value;
  size_t key_at = 0;
  size_t value_at = 0;
};

using ZeInfoFields = std::map<std::string, ZeInfoField>;

struct ZeInfoKernel {
  std::string name;
  std::string contents;  // all that is said about the kernel, in a normal form
  ZeInfoFields environment;
  std::vector<ZeInfoFields> buffers;
  std::vector<std::string> argument_types;
  std::optional<ZeInfoField> local_id_size;
  size_t environment_key_at = 0;
  bool has_debug_environment = false;

  bool Has(const std::string& flag) const;
  // 0 if it is not stated.
  int Number(const std::string& key) const;
};

absl::StatusOr<std::vector<ZeInfoKernel>> ReadZeInfo(const std::string& text);

// Null if there is none.
const ZeInfoKernel* FindKernelInfo(const std::vector<ZeInfoKernel>& kernels, std::string_view name);

struct ZeInfoChange {
  int spill_bytes = 0;
  int scratch_bytes = 0;       // where the spills end in their surface
  int least_buffer_bytes = 0;  // for the platform
  int most_buffer_bytes = 0;
  std::map<std::string, int> offsets;  // new values for fields that the kernel has
};

// A kernel that has a scratch buffer keeps it, if only at the least size.
absl::StatusOr<std::string> EditZeInfo(std::string text, std::string_view kernel, const ZeInfoChange& change);

// States the local ids of SIMD16 kernels for GRFs of 32 bytes, where they are for GRFs of 64.
absl::StatusOr<std::string> WithHalfSizedLocalIds(std::string text);

}  // namespace spillway::tools
