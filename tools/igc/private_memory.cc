#include "tools/igc/private_memory.h"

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
    if (line.Take('=')) return visa::ParseNumber(line.rest(), 0, INT32_MAX).value_or(0);
  }
  return 0;
}

}  // namespace

std::vector<KernelMetadata> MetadataBeside(const DumpName& name) {
  const auto read = [&](const char* ending) {
    return ReadFile((name.folder / (name.program + ending)).string()).value_or("");
  };
  std::vector<KernelMetadata> kernels = ReadMetadata(read(".zeinfo"), "").value_or(std::vector<KernelMetadata>());
  if (!kernels.empty()) return kernels;
  for (const ZebinKernel& kernel : ReadZebin(read(".progbin"), "").value_or(Zebin()).kernels)
    kernels.push_back(kernel.metadata);
  return kernels;
}

std::optional<int> StatedPrivateBytes(const DumpName& shipped, const std::string& kernel) {
  if (const absl::StatusOr<std::string> state = ReadFile(shipped.WithEnding(".cos").string()); state.ok()) {
    const int64_t lanes = StateNumber(*state, "IsSimtThread") != 0 ? shipped.simd_width : 1;
    return static_cast<int>(std::min<int64_t>(INT32_MAX, lanes * StateNumber(*state, "PerThreadPrivateMemorySize")));
  }
  const std::vector<KernelMetadata> kernels = MetadataBeside(shipped);
  const auto found = std::ranges::find(kernels, kernel, &KernelMetadata::name);
  return found == kernels.end() ? std::nullopt : std::optional(found->private_bytes);
}

}  // namespace spillway::tools
