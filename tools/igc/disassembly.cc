#include "tools/igc/disassembly.h"

#include <algorithm>

#include "tools/cli/files.h"
#include "tools/igc/line_table.h"
#include "tools/igc/listed_sources.h"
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

// Nothing marks a spill in machine code. With no private memory, every message to scratch is one. Otherwise those are
// that move whole GRFs whatever the channels, since each channel has private memory of its own.
void MarkScratchMessages(bool has_private, visa::Listing& listing) {
  std::vector<visa::InstId> marked;
  int lowest = INT32_MAX;
  for (const visa::InstId id : listing.lines.ids()) {
    const visa::Instruction& inst = listing.kernel.instructions[id];
    if (!listing.lines[id].uses_scratch || (has_private && (!inst.no_mask || inst.exec_size != 1))) continue;
    marked.push_back(id);
    lowest = std::min(lowest, listing.lines[id].added_offset);
  }
  for (const visa::InstId id : marked) {
    visa::Instruction& inst = listing.kernel.instructions[id];
    inst.role = inst.dst_rows != 0 ? visa::Role::kFill : visa::Role::kSpill;
    inst.scratch_offset = listing.lines[id].added_offset - lowest;
  }
}

// False if the binary has none.
bool AddLines(const std::vector<LineEntry>& table, visa::Listing& listing) {
  constexpr int kCompactedBytes = 8;
  visa::Kernel& kernel = listing.kernel;
  visa::SourceLine source;
  auto entry = table.begin();
  uint64_t byte = 0;
  for (visa::ListedLine& line : listing.lines) {
    for (; entry != table.end() && entry->byte <= byte; ++entry) {
      if (entry->line != 0)
        source = {kernel.text[source.file] == entry->file ? source.file : kernel.text.Add(entry->file), entry->line};
    }
    line.source = source;
    byte += Contains(kernel.text[line.code], "Compacted") ? kCompactedBytes : 2 * kCompactedBytes;
  }
  PlaceSpillCode(listing);
  return !table.empty();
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
    // Without an HWord message it is no spill, unless the machine or ESIMD's compiler spills in another way.
    const bool is_private =
        !kernel.instructions.empty() && kernel.target->Has(visa::Message::kHword) && metadata.simd_width != 1;
    (is_private ? header.private_bytes : header.spill_bytes) = shared;
    build.private_accuracy = Accuracy::kAtMost;
    build.notes.push_back(Concat("This zebin has one buffer for spills and private memory. All of it is counted as ",
                                 is_private ? "private memory, since there is no HWord message." : "spills."));
  }
  build.spill_accuracy = end == 0 ? Accuracy::kAtMost : Accuracy::kAbout;
}

}  // namespace

absl::StatusOr<IgcBuild> Disassemble(const Zebin& zebin, const ZebinKernel& kernel, const std::string& path) {
  const std::string& platform = zebin.platform;
  const KernelMetadata& metadata = kernel.metadata;
  const absl::StatusOr<std::string> text = RunDisassembler(kernel.code, platform);
  IgcBuild build{.metadata = metadata, .is_binary = true};
  SPILLWAY_ASSIGN_OR_RETURN(build.listing, visa::ReadDisassembly(text.value_or(""), path,
                                                                 {.kernel = metadata.name,
                                                                  .platform = platform,
                                                                  .grf_count = metadata.grf_count,
                                                                  .spill_bytes = metadata.spill_bytes,
                                                                  .private_bytes = metadata.private_bytes}));
  build.listing.kernel.simd_size = metadata.simd_width;
  if (!text.ok()) build.notes.push_back(Concat("Only the metadata is read: ", text.status().message(), "."));
  if (metadata.rounded) RefineSizes(metadata, build);
  const visa::ListingHeader& header = build.listing.header;
  if (header.spill_bytes == 0) return build;
  if (build.spill_accuracy != Accuracy::kAbout) MarkScratchMessages(header.private_bytes != 0, build.listing);
  if (header.private_bytes != 0 && !metadata.rounded)
    build.notes.emplace_back(
        "Machine code does not mark its spills, so the messages that move whole GRFs are taken for them.");
  build.notes.emplace_back(AddLines(ReadLineTable(zebin.file, metadata.name), build.listing)
                               ? "A zebin names no values, and no calls of inlined functions. A dump folder has more."
                               : "This zebin has no source lines, so lines are those of `iga64 -d`. A build with -g "
                                 "has them, and a dump folder has more.");
  return build;
}

}  // namespace spillway::tools
