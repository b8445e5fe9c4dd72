#include "tools/optimize/ze_info.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <bit>

#include "tools/igc/metadata.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

ZeInfoFields ScalarsOf(const YAML::Node& map) {
  ZeInfoFields fields;
  for (const auto& entry : map) {
    if (!entry.second.IsScalar()) continue;
    fields[entry.first.Scalar()] = {entry.second.Scalar(), static_cast<size_t>(entry.first.Mark().pos),
                                    static_cast<size_t>(entry.second.Mark().pos)};
  }
  return fields;
}

ZeInfoKernel ReadZeInfoKernel(const YAML::Node& node) {
  ZeInfoKernel kernel{node["name"].as<std::string>(), YAML::Dump(node), ScalarsOf(node["execution_env"])};
  for (const YAML::Node& buffer : node["per_thread_memory_buffers"]) kernel.buffers.push_back(ScalarsOf(buffer));
  for (const YAML::Node& argument : node["payload_arguments"])
    kernel.argument_types.push_back(argument["arg_type"].as<std::string>());
  for (const YAML::Node& argument : node["per_thread_payload_arguments"]) {
    if (argument["arg_type"].as<std::string>() == "local_id") kernel.local_id_size = ScalarsOf(argument)["size"];
  }
  for (const auto& entry : node) {
    if (entry.first.Scalar() == "execution_env") kernel.environment_key_at = entry.first.Mark().pos;
  }
  kernel.has_debug_environment = node["debug_env"].IsDefined();
  return kernel;
}

std::string FieldText(const ZeInfoFields& fields, const std::string& key) {
  const auto found = fields.find(key);
  return found == fields.end() ? "" : found->second.value;
}

// Collects changes against the text as it was read, and makes them from the end to the start.
class ZeInfoEditor {
 public:
  explicit ZeInfoEditor(std::string text) : text_(std::move(text)) {}

  void Set(const ZeInfoField& field, int value) {
    edits_.push_back({field.value_at, field.value.size(), Concat(value)});
  }

  // Puts lines before the one that has the key at `key_at`, with the key's indentation less `outdent`.
  void InsertBefore(size_t key_at, size_t outdent, const std::vector<std::string>& lines) {
    const size_t start = text_.rfind('\n', key_at) + 1;
    const std::string indent(key_at - start - std::min(outdent, key_at - start), ' ');
    std::string added;
    for (const std::string& line : lines) Append(added, indent, line, "\n");
    edits_.push_back({start, 0, added});
  }

  std::string Finish() && {
    std::ranges::sort(edits_, std::greater(), &Edit::at);
    for (const Edit& edit : edits_) text_.replace(edit.at, edit.size, edit.text);
    return std::move(text_);
  }

 private:
  struct Edit {
    size_t at;
    size_t size;
    std::string text;
  };

  std::string text_;
  std::vector<Edit> edits_;
};

// The scratch buffer that holds the spills, or null. With separate surfaces, private memory has slot 0 and the
// compiler's spills have slot 1, whatever their `usage` says. Spills that lie above private memory are in slot 0.
const ZeInfoFields* SpillBufferOf(const ZeInfoKernel& kernel, const ZeInfoChange& change) {
  std::vector<const ZeInfoFields*> scratch;
  for (const ZeInfoFields& buffer : kernel.buffers) {
    if (FieldText(buffer, "type") == "scratch" && buffer.contains("size")) scratch.push_back(&buffer);
  }
  if (scratch.size() < 2) return scratch.empty() ? nullptr : scratch[0];
  const bool above_private = change.scratch_bytes - change.spill_bytes >= kernel.Number("private_size");
  return (FieldText(*scratch[0], "slot") == "1") == above_private ? scratch[1] : scratch[0];
}

absl::Status AddSpillBuffer(const ZeInfoKernel& kernel, int size, ZeInfoEditor& editor) {
  // Without a heap, the surface comes as an argument.
  if (std::ranges::count(kernel.argument_types, "indirect_data_pointer") != 0 &&
      std::ranges::count(kernel.argument_types, "scratch_pointer") == 0)
    return BadInput("the kernel is given no scratch memory");
  const std::vector<std::string> entry = {
      "- type:            scratch",
      Concat("  usage:           ", kernel.buffers.empty() ? "single_space" : "spill_fill_space"),
      Concat("  size:            ", size)};
  if (!kernel.buffers.empty()) {
    size_t first_key = std::string::npos;
    for (const auto& [key, field] : kernel.buffers[0]) first_key = std::min(first_key, field.key_at);
    editor.InsertBefore(first_key, 2, entry);
    return absl::OkStatus();
  }
  std::vector<std::string> lines = {"per_thread_memory_buffers:"};
  for (const std::string& line : entry) lines.push_back("  " + line);
  editor.InsertBefore(kernel.environment_key_at, 0, lines);
  return absl::OkStatus();
}

absl::StatusOr<int> SpillBufferBytes(const ZeInfoKernel& kernel, const ZeInfoFields* buffer,
                                     const ZeInfoChange& change) {
  const bool private_is_global =
      std::ranges::any_of(kernel.buffers, [](const ZeInfoFields& each) { return FieldText(each, "type") == "global"; });
  const bool is_shared = buffer != nullptr && !private_is_global && FieldText(*buffer, "slot") != "1";
  const int64_t needed =
      std::max<int64_t>({change.scratch_bytes, change.least_buffer_bytes,
                         int64_t{change.spill_bytes} + (is_shared ? kernel.Number("private_size") : 0)});
  if (needed > change.most_buffer_bytes) return BadInput("the new code needs ", needed, " bytes of scratch memory");
  return static_cast<int>(std::bit_ceil(static_cast<uint32_t>(needed)));
}

// Text in a form that the editor does not expect shows here.
bool SaysWhatWasMeant(const std::string& text, std::string_view name, const ZeInfoChange& change, int buffer_bytes) {
  const std::vector<ZeInfoKernel> kernels = ReadZeInfo(text).value_or(std::vector<ZeInfoKernel>());
  const ZeInfoKernel* kernel = FindKernelInfo(kernels, name);
  if (kernel == nullptr || kernel->Number("spill_size") != change.spill_bytes) return false;
  const ZeInfoFields* buffer = SpillBufferOf(*kernel, change);
  return (buffer == nullptr ? "0" : FieldText(*buffer, "size")) == Concat(buffer_bytes) &&
         std::ranges::all_of(change.offsets,
                             [&](const auto& each) { return kernel->Number(each.first) == each.second; });
}

}  // namespace

bool ZeInfoKernel::Has(const std::string& flag) const { return FieldText(environment, flag) == "true"; }

int ZeInfoKernel::Number(const std::string& key) const {
  return visa::ParseNumber(FieldText(environment, key), 0, INT32_MAX).value_or(0);
}

absl::StatusOr<std::vector<ZeInfoKernel>> ReadZeInfo(const std::string& text) {
  SPILLWAY_RETURN_IF_ERROR(CheckMetadataSize(text));
  std::vector<ZeInfoKernel> kernels;
  try {
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap()) return BadInput("cannot read the metadata");
    for (const YAML::Node& node : root["kernels"]) kernels.push_back(ReadZeInfoKernel(node));
  } catch (const YAML::Exception& error) {
    return BadInput("cannot read the metadata: ", error.what());
  }
  return kernels;
}

const ZeInfoKernel* FindKernelInfo(const std::vector<ZeInfoKernel>& kernels, std::string_view name) {
  const auto found = std::ranges::find(kernels, name, &ZeInfoKernel::name);
  return found == kernels.end() ? nullptr : &*found;
}

absl::StatusOr<std::string> EditZeInfo(std::string text, std::string_view kernel, const ZeInfoChange& change) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<ZeInfoKernel> kernels, ReadZeInfo(text));
  const ZeInfoKernel* info = FindKernelInfo(kernels, kernel);
  if (info == nullptr || !info->environment.contains("simd_size")) return BadInput("the metadata lacks the kernel");
  ZeInfoEditor editor(std::move(text));
  const ZeInfoFields& fields = info->environment;
  if (fields.contains("spill_size")) {
    editor.Set(fields.at("spill_size"), change.spill_bytes);
  } else if (change.spill_bytes != 0) {
    editor.InsertBefore(fields.at("simd_size").key_at, 0, {Concat("spill_size:      ", change.spill_bytes)});
  }
  for (const auto& [key, offset] : change.offsets) {
    if (fields.contains(key)) editor.Set(fields.at(key), offset);
  }
  const ZeInfoFields* buffer = SpillBufferOf(*info, change);
  int buffer_bytes = 0;
  if (buffer != nullptr || change.spill_bytes != 0) {
    SPILLWAY_ASSIGN_OR_RETURN(buffer_bytes, SpillBufferBytes(*info, buffer, change));
    if (buffer != nullptr) editor.Set(buffer->at("size"), buffer_bytes);
    if (buffer == nullptr) SPILLWAY_RETURN_IF_ERROR(AddSpillBuffer(*info, buffer_bytes, editor));
  }
  std::string edited = std::move(editor).Finish();
  if (!SaysWhatWasMeant(edited, kernel, change, buffer_bytes))
    return BadInput("the metadata is not laid out as the driver writes it");
  return edited;
}

absl::StatusOr<std::string> WithHalfSizedLocalIds(std::string text) {
  constexpr int kChannelsInOneGrf = 16;
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<ZeInfoKernel> kernels, ReadZeInfo(text));
  ZeInfoEditor editor(std::move(text));
  for (const ZeInfoKernel& kernel : kernels) {
    if (!kernel.local_id_size || kernel.Number("simd_size") != kChannelsInOneGrf) continue;
    const std::optional<int> size = visa::ParseNumber(kernel.local_id_size->value, 0, INT32_MAX);
    if (size) editor.Set(*kernel.local_id_size, *size / 2);
  }
  return std::move(editor).Finish();
}

}  // namespace spillway::tools
