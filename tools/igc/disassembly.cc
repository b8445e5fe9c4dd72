#include "tools/igc/disassembly.h"

#include <algorithm>

#include "tools/cli/files.h"
#include "tools/opencl/process.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"

namespace spillway::tools {
namespace {

absl::StatusOr<std::string> RunDisassembler(const std::string& code, const std::string& platform) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::shared_ptr<const visa::Target> target, visa::BuiltinTarget(platform));
  if (code.empty() || !target->runs_kernels()) return BadInput("the binary has no code for it");
  const ScratchFolder folder;
  if (folder.path().empty()) return BadInput("no temporary folder could be made");
  SPILLWAY_RETURN_IF_ERROR(WriteFile((folder.path() / "code").string(), code));
  const absl::StatusOr<ProcessResult> run =
      RunProcess({"iga64", "-d", "-p", target->intel().assembler_platform, "code", "-o", "text"}, {}, folder.path());
  if (absl::IsNotFound(run.status())) return BadInput("iga64, from the package libigc-tools, is not on the PATH");
  SPILLWAY_RETURN_IF_ERROR(run.status());
  if (!run->succeeded) return BadInput("this iga64 cannot disassemble the code for ", platform);
  return ReadFile((folder.path() / "text").string());
}

// Nothing marks a spill in machine code. With no private memory, every message to scratch is one.
void MarkScratchMessages(visa::Listing& listing) {
  for (const visa::InstId id : listing.lines.ids()) {
    visa::Instruction& inst = listing.kernel.instructions[id];
    if (listing.lines[id].uses_scratch) inst.role = inst.dst_rows != 0 ? visa::Role::kFill : visa::Role::kSpill;
  }
}

// HWord messages are only used for spills, which lie above any private memory in the same buffer.
void RefineSizes(const KernelMetadata& metadata, IgcBuild& build) {
  const visa::Kernel& kernel = build.listing.kernel;
  visa::ListingHeader& header = build.listing.header;
  int first = INT32_MAX;
  int end = 0;
  for (const visa::Instruction& inst : kernel.instructions) {
    if (SpillRowsOf(inst) == 0) continue;
    first = std::min(first, inst.scratch_offset);
    end = std::max(end, inst.scratch_offset + SpillRowsOf(inst) * kernel.grf_bytes());
  }
  const int shared = metadata.shared_scratch_bytes;
  if (end != 0) {
    const auto uses_scratch = [](const visa::ListedLine& line) { return line.uses_scratch; };
    // Without LSC, an access to private memory looks like any other.
    const bool may_have_private =
        shared != 0 && (!kernel.target->Has(visa::Message::kLsc) ||
                        std::any_of(build.listing.lines.begin(), build.listing.lines.end(), uses_scratch));
    header.spill_bytes = may_have_private ? end - first : end;
    if (may_have_private) header.private_bytes = first;
    if (may_have_private) build.private_accuracy = Accuracy::kAbout;
  } else if (shared != 0) {
    const bool has_code = !kernel.instructions.empty();
    (has_code ? header.private_bytes : header.spill_bytes) = shared;
    build.private_accuracy = Accuracy::kAtMost;
    build.notes.push_back(Concat("This zebin has one buffer for spills and private memory. All of it is counted as ",
                                 has_code ? "private memory, since there is no HWord message." : "spills."));
  }
  build.spill_accuracy = end == 0 ? Accuracy::kAtMost : Accuracy::kAbout;
}

}  // namespace

absl::StatusOr<IgcBuild> Disassemble(const ZebinKernel& kernel, const std::string& platform, const std::string& path) {
  const KernelMetadata& metadata = kernel.metadata;
  const absl::StatusOr<std::string> text = RunDisassembler(kernel.code, platform);
  IgcBuild build;
  SPILLWAY_ASSIGN_OR_RETURN(build.listing, visa::ReadDisassembly(text.value_or(""), path,
                                                                 {.kernel = metadata.name,
                                                                  .platform = platform,
                                                                  .grf_count = metadata.grf_count,
                                                                  .spill_bytes = metadata.spill_bytes,
                                                                  .private_bytes = metadata.private_bytes}));
  build.listing.kernel.simd_size = metadata.simd_width;
  if (!text.ok()) build.notes.push_back(Concat("Only the metadata is read: ", text.status().message(), "."));
  if (metadata.rounded) RefineSizes(metadata, build);
  if (metadata.spill_bytes != 0 && metadata.private_bytes == 0) MarkScratchMessages(build.listing);
  if (build.listing.header.spill_bytes != 0)
    build.notes.emplace_back(
        "A zebin names no values or source lines, so lines are those of `iga64 -d`. A dump folder has more.");
  return build;
}

}  // namespace spillway::tools
