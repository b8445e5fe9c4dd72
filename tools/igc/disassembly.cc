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

// HWord messages are only used for spills, which lie above private memory.
void DivideSharedScratch(int shared_bytes, IgcBuild& build) {
  const visa::Kernel& kernel = build.listing.kernel;
  int first = shared_bytes;
  int end = 0;
  for (const visa::Instruction& inst : kernel.instructions) {
    if (SpillRowsOf(inst) == 0) continue;
    first = std::min(first, inst.scratch_offset);
    end = std::max(end, inst.scratch_offset + SpillRowsOf(inst) * kernel.grf_bytes());
  }
  const bool has_code = !kernel.instructions.empty();
  build.listing.header.spill_bytes = has_code ? std::max(0, end - first) : shared_bytes;
  build.listing.header.private_bytes = has_code ? first : 0;
  build.notes.push_back(Concat("This zebin gives one rounded size for spills and private memory, ", shared_bytes,
                               " bytes. ",
                               has_code ? "The HWord messages divide it; other spills would count as private memory."
                                        : "All of it is counted as spills."));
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
  if (metadata.shared_scratch_bytes != 0) {
    DivideSharedScratch(metadata.shared_scratch_bytes, build);
  } else if (metadata.spill_bytes != 0 && metadata.private_bytes == 0) {
    MarkScratchMessages(build.listing);
  }
  if (build.listing.header.spill_bytes != 0)
    build.notes.emplace_back("A zebin names no values or source lines. A dump folder does.");
  return build;
}

}  // namespace spillway::tools
