#include "tools/igc/metadata.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "visa/support/bit_set.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr size_t kMostMetadataBytes = size_t{16} << 20;
constexpr int kMostMetadataItems = 800'000;
constexpr int kMostMetadataChannels = 32;

int NumberAt(const YAML::Node& map, const char* key) { return map[key] ? map[key].as<int>() : 0; }

KernelMetadata ReadKernelMetadata(const YAML::Node& node) {
  const YAML::Node environment = node["execution_env"];
  KernelMetadata kernel{node["name"].as<std::string>(), NumberAt(environment, "grf_count"),
                        environment["simd_size"].as<int>()};
  for (const YAML::Node& buffer : node["per_thread_memory_buffers"]) {
    const auto usage = buffer["usage"].as<std::string>();
    int& size = usage == "spill_fill_space" ? kernel.spill_bytes
                : usage == "private_space"  ? kernel.private_bytes
                                            : kernel.shared_scratch_bytes;
    const int lanes = buffer["is_simt_thread"].as<bool>(false) ? kernel.simd_width : 1;
    size = static_cast<int>(std::clamp<int64_t>(int64_t{NumberAt(buffer, "size")} * lanes, -1, INT32_MAX));
  }
  kernel.has_stack_calls = environment["has_stack_calls"].as<bool>(false);
  kernel.requires_width = node["user_attributes"] && node["user_attributes"]["intel_reqd_sub_group_size"];
  for (const YAML::Node& size : environment["required_work_group_size"])
    kernel.required_work_group =
        std::min<int64_t>(INT32_MAX, std::max<int64_t>(1, kernel.required_work_group) * size.as<int>());
  // These are exact, where the buffers are rounded up.
  if (environment["spill_size"] || environment["private_size"]) {
    kernel.spill_bytes = NumberAt(environment, "spill_size");
    kernel.private_bytes = NumberAt(environment, "private_size");
    kernel.shared_scratch_bytes = 0;
    kernel.rounded = false;
  }
  return kernel;
}

bool IsInRange(const KernelMetadata& kernel) {
  return std::min({kernel.grf_count, kernel.simd_width, kernel.spill_bytes, kernel.private_bytes,
                   kernel.shared_scratch_bytes}) >= 0 &&
         kernel.grf_count <= RegisterSet::kSize && kernel.simd_width <= kMostMetadataChannels;
}

}  // namespace

absl::Status CheckMetadataSize(std::string_view text) {
  if (text.size() > kMostMetadataBytes) return BadInput("the metadata is larger than 16 MB");
  const auto starts_item = [](char c) { return std::string_view(",:-?[{").find(c) != std::string_view::npos; };
  if (std::ranges::count_if(text, starts_item) <= kMostMetadataItems) return absl::OkStatus();
  return BadInput("the metadata has more than ", kMostMetadataItems, " items");
}

absl::StatusOr<std::vector<KernelMetadata>> ReadMetadata(const std::string& text, std::string_view path) {
  if (const absl::Status size = CheckMetadataSize(text); !size.ok()) return BadInput(path, ": ", size.message());
  std::vector<KernelMetadata> kernels;
  try {
    const YAML::Node root = YAML::Load(text);
    for (const YAML::Node& node : root["kernels"]) kernels.push_back(ReadKernelMetadata(node));
    for (KernelMetadata& kernel : kernels) kernel.version = root["version"].as<std::string>("");
  } catch (const YAML::Exception& error) {
    return BadInput(path, ": cannot read the metadata: ", error.what());
  }
  if (kernels.empty()) return BadInput(path, ": the metadata describes no kernel");
  if (!std::ranges::all_of(kernels, IsInRange)) return BadInput(path, ": the metadata has a size that is out of range");
  return kernels;
}

}  // namespace spillway::tools
