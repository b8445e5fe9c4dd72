#include "tools/igc/dump_loader.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/kernel_file.h"
#include "tools/igc/attempts.h"
#include "tools/igc/input_sources.h"
#include "tools/igc/listed_sources.h"
#include "tools/igc/source_names.h"
#include "visa/lower/platform_hints.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

absl::Status ReadInput(const KernelFile& file, visa::ReadOptions options, DumpFiles& files, Subject& subject) {
  options.path = file.path;
  const bool is_visa = visa::LooksLikeVisa(file.text);
  subject.platform_assumed = is_visa && !visa::AssumedPlatform(file.text, options).empty();
  SPILLWAY_ASSIGN_OR_RETURN(subject.kernel,
                            is_visa ? visa::ReadVisa(file.text, options) : visa::ReadKernel(file.text, options));
  AddSources(DumpName::Parse(file.path), files, subject);
  if (is_visa && options.grf_count == 0 && Contains(file.text, "-autoGRFSelection") &&
      visa::FindPlatformHints(file.text).grf_count == 0) {
    subject.notes.push_back(Concat("The driver picks the register mode, and only its listing says which. This is for ",
                                   subject.kernel.grf_count, " GRFs, and --grf sets another."));
  }
  return absl::OkStatus();
}

// IGC's result stands without the vISA, so a failure only leaves a note.
void ReadVisaBeside(const DumpName& name, const visa::ReadOptions& options, DumpFiles& files, Subject& subject) {
  for (const std::string_view ending : {".isaasm", ".visaasm", ".inline.visaasm"}) {
    if (!IsFile(name.WithEnding(ending))) continue;
    const absl::StatusOr<KernelFile> file = ReadKernelFile(name.WithEnding(ending).string());
    const absl::Status status = file.ok() ? ReadInput(*file, options, files, subject) : file.status();
    if (!status.ok())
      subject.notes.push_back(Concat("The vISA cannot be read: ", Split(ToStd(status.message()), "\n")[0]));
    return;
  }
}

// Only the attempt that shipped has a size for global memory. The arrays of another show whether it had any.
void FindMovedBytes(DumpName name, bool in_scratch, DumpFiles& files, IgcBuild& build) {
  const visa::ListingHeader& header = build.listing.header;
  for (const Attempt& other : build.attempts) {
    if (!other.header || other.header->spill_bytes <= header.spill_bytes || other.simd_width != name.simd_width)
      continue;
    name.attempt = other.number;
    const bool had_none =
        !build.private_arrays.empty() && ReadPrivateArrays(files.ModuleOf(name, "optimized"), header.kernel).empty();
    if (in_scratch || had_none)
      build.moved_bytes = std::max(build.moved_bytes, header.private_bytes - other.header->private_bytes);
  }
}

// On machines such as DG2 it is in global memory, and on others a large one is.
void AddPrivateMemory(const DumpName& name, DumpFiles& files, IgcBuild& build) {
  visa::ListingHeader& header = build.listing.header;
  const auto shipped = std::ranges::find_if(build.attempts, &Attempt::shipped);
  std::optional<int> stated;
  if (shipped != build.attempts.end() && shipped->header && shipped->header->private_bytes == 0 && !build.overwritten) {
    stated = StatedPrivateBytes(DumpName::Parse(name.folder / (shipped->stem + ".asm")), header.kernel, files);
    shipped->header->private_bytes = stated.value_or(0);
    if (build.shipped) header.private_bytes = stated.value_or(0);
  }
  const visa::Target& target = *build.listing.kernel.target;
  if (header.private_bytes != 0) {
    build.private_arrays = ReadPrivateArrays(files.ModuleOf(name, "optimized"), header.kernel);
    FindMovedBytes(name, /*in_scratch=*/!stated || !build.shipped, files, build);
  } else if (!stated && target.intel().fused_eus && target.Has(visa::Message::kLsc)) {
    build.hides_private_memory = true;
    build.notes.emplace_back(
        "A listing for this platform may not state its private memory. The .zeinfo or .cos file beside it would.");
  }
}

// The binary's figures are those that the runtime goes by.
void AddMetadata(const DumpName& name, DumpFiles& files, IgcBuild& build) {
  const KernelMetadata* const metadata = files.MetadataOf(name, build.listing.header.kernel);
  if (metadata == nullptr) return;
  build.metadata = *metadata;
  if (name.simd_width == 0) build.listing.kernel.simd_size = metadata->simd_width;
  if (metadata->has_stack_calls && !metadata->rounded) build.listing.header.spill_bytes = metadata->spill_bytes;
}

absl::StatusOr<IgcBuild> ReadBuild(const DumpName& name, const KernelFile& file, DumpFiles& files) {
  IgcBuild build;
  SPILLWAY_ASSIGN_OR_RETURN(build.listing, visa::ReadListing(file.text, file.path));
  if (name.simd_width != 0) build.listing.kernel.simd_size = name.simd_width;
  SPILLWAY_ASSIGN_OR_RETURN(Attempts attempts, name.program.empty() ? Attempts() : FindAttempts(name, files));
  build.attempts = std::move(attempts.all);
  build.shipped =
      std::ranges::none_of(build.attempts, [&](const Attempt& a) { return a.shipped && a.stem != name.stem; });
  if (attempts.guessed)
    build.notes.emplace_back(
        "No binary in the dump shows which attempt shipped, so it is taken to be the one that spills least.");
  build.overwritten = attempts.overwritten;
  if (build.overwritten)
    build.notes.emplace_back(
        "The build for another device has overwritten some files of this one, so this attempt may not have shipped.");
  if (build.shipped && !build.overwritten) AddMetadata(name, files, build);
  AddPrivateMemory(name, files, build);
  build.eus_of_work_group = EusOfWorkGroup(name);
  PlaceSpillCode(build.listing);
  return build;
}

void AddFunctions(const DumpName& kernel, const visa::ReadOptions& options, DumpFiles& files,
                  std::vector<Subject>& family) {
  std::set<int> functions;
  for (const DumpName& each : files.OfKernel(kernel)) {
    if (each.stem == kernel.stem && each.function && each.is_visa()) functions.insert(*each.function);
  }
  for (const int function : functions) {
    DumpName name = kernel;
    name.function = function;
    Subject subject{.name = name.WithEnding("").filename().string(), .function = function};
    ReadVisaBeside(name, options, files, subject);
    std::vector<std::string>& notes = family[0].notes;
    notes.insert(notes.end(), subject.notes.begin(), subject.notes.end());
    if (subject.has_input()) family.push_back(std::move(subject));
  }
}

// For vISA text that was asked for by name.
absl::Status AddListingBeside(const DumpName& name, DumpFiles& files, Subject& subject) {
  const std::string path = name.WithEnding(".asm").string();
  if (IsFile(path)) {
    SPILLWAY_ASSIGN_OR_RETURN(const KernelFile file, ReadKernelFile(path));
    if (name.program.empty() && !visa::LooksLikeListing(file.text)) return absl::OkStatus();
    SPILLWAY_ASSIGN_OR_RETURN(subject.igc, ReadBuild(name, file, files));
    return absl::OkStatus();
  }
  SPILLWAY_ASSIGN_OR_RETURN(const Attempts attempts, FindAttempts(name, files));
  const auto shipped = std::ranges::find_if(attempts.all, &Attempt::shipped);
  if (shipped == attempts.all.end()) return absl::OkStatus();
  subject.notes.push_back(Concat(name.function ? "IGC's result for this function is part of its kernel's: "
                                               : "IGC gave this attempt up. The one that shipped is ",
                                 (name.folder / shipped->stem).string(), ".asm"));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Subject>> LoadDumpFile(const std::string& path, const visa::ReadOptions& options,
                                                  DumpFiles& files) {
  SPILLWAY_ASSIGN_OR_RETURN(const KernelFile file, ReadKernelFile(path));
  const DumpName name = DumpName::Parse(path);
  std::vector<Subject> family(1);
  family[0].name = StemOf(path);
  if (visa::LooksLikeListing(file.text)) {
    SPILLWAY_ASSIGN_OR_RETURN(family[0].igc, ReadBuild(name, file, files));
    ReadVisaBeside(name, options, files, family[0]);
    AddFunctions(name, options, files, family);
  } else {
    SPILLWAY_RETURN_IF_ERROR(ReadInput(file, options, files, family[0]));
    if (family[0].kernel.from_visa) SPILLWAY_RETURN_IF_ERROR(AddListingBeside(name, files, family[0]));
  }
  // The file's name may not give the width, and the code may not use all of it.
  if (std::optional<IgcBuild>& igc = family[0].igc;
      igc && name.simd_width == 0 && !igc->metadata && family[0].has_input())
    igc->listing.kernel.simd_size = family[0].kernel.simd_size;
  ShareSourceLines(family);
  return family;
}

bool IsEmptySymbolTable(const std::vector<Subject>& family) {
  if (family.size() != 1 || !visa::IsSymbolTable(family[0].kernel_name())) return false;
  const auto is_function = [](const visa::ListedLine& line) { return line.function != visa::ListedLine::kKernel; };
  const std::optional<IgcBuild>& igc = family[0].igc;
  return !igc || (igc->listing.header.spill_bytes == 0 && std::ranges::none_of(igc->listing.lines, is_function));
}

std::vector<std::string> ShippedFiles(const std::vector<DumpName>& names, DumpFiles& files) {
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  std::vector<std::string> paths;
  // An attempt that cannot be read is reported when its file is.
  const auto add = [&](const DumpName& name) {
    Attempts attempts = FindAttempts(name, files).value_or(Attempts());
    const auto shipped = std::ranges::find_if(attempts.all, &Attempt::shipped);
    paths.push_back(shipped == attempts.all.end() ? name.WithEnding(name.ending).string()
                                                  : (name.folder / (shipped->stem + ".asm")).string());
    return std::move(attempts.other_devices);
  };
  for (const DumpName& name : names) {
    if (!seen.emplace(name.folder.string(), name.program, name.entry).second) continue;
    for (const DumpName& other : add(name)) add(other);
  }
  return paths;
}

}  // namespace spillway::tools
