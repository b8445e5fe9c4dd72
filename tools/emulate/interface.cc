#include "tools/emulate/interface.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "visa/support/id.h"
#include "visa/support/status.h"

namespace spillway::tools::emulate {
namespace {

// As all else that is wrong with the text, a number out of range throws.
int NumberIn(const YAML::Node& node, int most, int otherwise = 0) {
  if (!node) return otherwise;
  const int value = node.as<int>();
  if (value < 0 || value > most) throw YAML::Exception(node.Mark(), "a number is out of range");
  return value;
}

YAML::Node EntryNamed(const YAML::Node& list, std::string_view name) {
  for (const YAML::Node& entry : list) {
    if (entry["name"].as<std::string>() == name) return entry;
  }
  return YAML::Node(YAML::NodeType::Undefined);
}

void ReadArguments(const YAML::Node& kernel, const YAML::Node& declarations, Interface::Contract& contract) {
  const auto argument_at = [&](const YAML::Node& node) -> Argument& {
    const int index = NumberIn(node, kMostArguments - 1);
    if (index >= Count(contract.arguments)) contract.arguments.resize(index + 1);
    return contract.arguments[index];
  };
  for (const YAML::Node& node : kernel["payload_arguments"]) {
    const PayloadField field{.type = node["arg_type"].as<std::string>(),
                             .mode = node["addrmode"].as<std::string>(""),
                             .offset = NumberIn(node["offset"], 1 << 14),
                             .size = NumberIn(node["size"], 1 << 14),
                             .argument = NumberIn(node["arg_index"], kMostArguments - 1, -1),
                             .binding = NumberIn(node["bti_value"], 255, -1),
                             .source_offset = std::max(node["source_offset"].as<int>(0), 0) % (1 << 16)};
    if (field.argument >= 0) argument_at(node["arg_index"]).by_value |= field.type == "arg_byvalue";
    contract.fields.push_back(field);
  }
  for (const YAML::Node& node : kernel["binding_table_indices"])
    argument_at(node["arg_index"]).binding = NumberIn(node["bti_value"], 255);
  for (const YAML::Node& node : kernel["per_thread_payload_arguments"]) {
    if (node["arg_type"].as<std::string>() != "local_id")
      throw YAML::Exception(node.Mark(), "a thread gets other data than local ids");
    contract.local_ids = {NumberIn(node["size"], 3 * 64)};
  }
  if (!declarations) return;
  for (const YAML::Node& node : declarations["args_info"])
    argument_at(node["index"]).type_name = node["type_name"].as<std::string>("");
}

void ReadScratch(const YAML::Node& kernel, Interface& interface) {
  constexpr int kMost = 1 << 24;
  const YAML::Node environment = kernel["execution_env"];
  const int private_bytes = NumberIn(environment["private_size"], kMost);
  for (const YAML::Node& node : kernel["per_thread_memory_buffers"]) {
    if (node["type"].as<std::string>() != "scratch") continue;
    const auto usage = node["usage"].as<std::string>();
    ScratchSlot& slot = interface.scratch[NumberIn(node["slot"], 1)];
    slot.size = {NumberIn(node["size"], kMost)};
    if (usage == "single_space") slot.private_bytes = {private_bytes};
    if (usage == "private_space") slot.private_bytes = slot.size;
  }
  // Private memory that is not in scratch has a size too.
  for (const YAML::Node& node : kernel["per_thread_memory_buffers"]) {
    if (node["type"].as<std::string>() == "global") interface.scratch[0].private_bytes = {};
  }
}

absl::StatusOr<Interface> InterfaceIn(const YAML::Node& root, std::string_view name) {
  const YAML::Node kernel = EntryNamed(root["kernels"], name);
  if (!kernel) return BadInput("the metadata has no kernel ", name);
  const YAML::Node environment = kernel["execution_env"];
  if (environment["has_stack_calls"].as<bool>(false))
    return absl::UnimplementedError("the emulator does not run stack calls");
  Interface interface;
  Interface::Contract& contract = interface.contract;
  interface.grf_count = NumberIn(environment["grf_count"], 512);
  interface.second_entry = NumberIn(environment["offset_to_skip_per_thread_data_load"], 1 << 20);
  contract.simd = NumberIn(environment["simd_size"], 32);
  if (contract.simd < 8 || !IsPowerOfTwo(contract.simd))
    return absl::UnimplementedError(Concat("the emulator does not run SIMD", contract.simd, " kernels"));
  contract.local_memory = {NumberIn(environment["slm_size"], 1 << 20)};
  contract.barriers = NumberIn(environment["barrier_count"], 64);
  contract.inline_data = {NumberIn(environment["inline_data_payload_size"], 64)};
  if (const YAML::Node sizes = environment["required_work_group_size"]) {
    for (int axis = 0; axis < 3; ++axis) contract.group_size[axis] = std::max(NumberIn(sizes[axis], 1024), 1);
  }
  ReadArguments(kernel, EntryNamed(root["kernels_misc_info"], name), contract);
  ReadScratch(kernel, interface);
  return interface;
}

}  // namespace

Bytes Interface::IndirectBytes() const {
  int end = contract.inline_data.count;
  for (const PayloadField& field : contract.fields) end = std::max(end, field.offset + field.size);
  return Bytes{RoundUp(end, 32)} - contract.inline_data;
}

absl::StatusOr<Interface> ReadInterface(const std::string& ze_info, std::string_view kernel) {
  try {
    return InterfaceIn(YAML::Load(ze_info), kernel);
  } catch (const YAML::Exception& error) {
    return BadInput("the emulator cannot read the metadata: ", error.what());
  }
}

}  // namespace spillway::tools::emulate
