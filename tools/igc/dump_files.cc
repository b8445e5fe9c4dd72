#include "tools/igc/dump_files.h"

#include <algorithm>

#include "tools/cli/files.h"
#include "tools/igc/zebin.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

// The number of the first line `KEY= N`.
int StateNumber(std::string_view text, std::string_view key) {
  for (visa::LineReader lines(text, {}); lines.Next();) {
    visa::Cursor line(Trim(lines.line()));
    if (!line.Take(key)) continue;
    line.SkipBlanks();
    if (line.Take('=')) return visa::ParseNumber(Trim(line.rest()), 0, INT32_MAX).value_or(0);
  }
  return 0;
}

}  // namespace

const std::vector<DumpName>& DumpFiles::OfKernel(const DumpName& name) {
  const auto [folder, is_new] = folders_.try_emplace(name.folder);
  if (is_new) {
    for (DumpName& each : FilesIn(name.folder)) folder->second[{each.program, each.entry}].push_back(std::move(each));
  }
  return folder->second[{name.program, name.entry}];
}

DumpFiles::Program& DumpFiles::ProgramOf(const DumpName& name) {
  if (const std::filesystem::path stem = name.folder / name.program; stem != program_.stem) program_ = {stem};
  return program_;
}

const std::string& DumpFiles::BinaryOf(const DumpName& name) {
  std::optional<std::string>& binary = ProgramOf(name).binary;
  return binary ? *binary : binary.emplace(BytesIfFile(name.folder / (name.program + ".progbin")));
}

// The binary comes first, since text that has lost its end may still be read.
const absl::StatusOr<DumpFiles::MetadataByKernel>& DumpFiles::MetadataOf(const DumpName& name) {
  auto& metadata = ProgramOf(name).metadata;
  if (metadata) return *metadata;
  const std::filesystem::path path = name.folder / (name.program + ".zeinfo");
  std::string text(SectionText(ReadElf(BinaryOf(name)).value_or(ElfFile()), ".ze_info"));
  if (text.empty() && !IsFile(path)) return metadata.emplace(MetadataByKernel());
  if (text.empty()) text = BytesIfFile(path);
  const absl::StatusOr<std::vector<KernelMetadata>> kernels = ReadMetadata(text, path.string());
  if (!kernels.ok()) return metadata.emplace(kernels.status());
  MetadataByKernel by_name;
  for (const KernelMetadata& each : *kernels) by_name.try_emplace(each.name, each);
  return metadata.emplace(std::move(by_name));
}

const KernelMetadata* DumpFiles::MetadataOf(const DumpName& name, const std::string& kernel) {
  const absl::StatusOr<MetadataByKernel>& metadata = MetadataOf(name);
  return metadata.ok() && metadata->contains(kernel) ? &metadata->at(kernel) : nullptr;
}

const LlvmModule& DumpFiles::ModuleOf(const DumpName& name, std::string_view stage) {
  auto& modules = ProgramOf(name).modules;
  const std::pair key(name.attempt, std::string(stage));
  if (const auto known = modules.find(key); known != modules.end()) return known->second;
  // Today `HASH_1_codegen.ll`, and in 2022 `HASH_codegen_1.ll`.
  const std::string retry = name.attempt == 0 ? "" : Concat("_", name.attempt);
  std::filesystem::path path = name.folder / Concat(name.program, retry, "_", stage, ".ll");
  if (!IsFile(path)) path.replace_filename(Concat(name.program, "_", stage, retry, ".ll"));
  return modules.try_emplace(key, BytesIfFile(path)).first->second;
}

int EusOfWorkGroup(const DumpName& name) {
  constexpr int kMostEus = 1024;
  return std::min(kMostEus, StateNumber(BytesIfFile(name.folder / "HardwareCaps.txt"), "MaxEuPerSubSlice"));
}

std::optional<int> StatedPrivateBytes(const DumpName& shipped, const std::string& kernel, DumpFiles& files) {
  if (const absl::StatusOr<std::string> state = ReadFile(shipped.WithEnding(".cos").string()); state.ok()) {
    const int64_t lanes = StateNumber(*state, "IsSimtThread") != 0 ? shipped.simd_width : 1;
    return static_cast<int>(std::min<int64_t>(INT32_MAX, lanes * StateNumber(*state, "PerThreadPrivateMemorySize")));
  }
  const KernelMetadata* const metadata = files.MetadataOf(shipped, kernel);
  return metadata == nullptr ? std::nullopt : std::optional(metadata->private_bytes);
}

}  // namespace spillway::tools
