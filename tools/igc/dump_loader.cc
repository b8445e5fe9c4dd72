#include "tools/igc/dump_loader.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/kernel_file.h"
#include "tools/igc/attempts.h"
#include "tools/igc/private_memory.h"
#include "tools/igc/source_names.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// Such as `OCL_asmHASH_codegen_1.ll`. Empty if it is not there.
std::string ModuleText(const DumpName& name, std::string_view stage) {
  const std::string file = Concat(name.program, "_", stage, name.attempt == 0 ? "" : Concat("_", name.attempt), ".ll");
  return IsFile(name.folder / file) ? ReadFile((name.folder / file).string()).value_or("") : "";
}

// Subroutines are in the kernel's vISA, but each has LLVM text of its own.
void AddValueNames(DumpName name, Subject& subject) {
  if (subject.kernel.source_lines.empty() || !IsFile(name.WithEnding(".visa.ll"))) return;
  const std::string module = ModuleText(name, "codegen");
  const int count = Count(subject.kernel.source_lines);
  const bool is_function = name.function.has_value();
  subject.value_names.resize(count);
  do {
    const std::vector<std::string> names =
        ReadValueNames(ReadFile(name.WithEnding(".visa.ll").string()).value_or(""), module, count);
    for (int id = 0; id < Count(names); ++id) {
      if (!names[id].empty()) subject.value_names[id] = names[id];
    }
    name.function = name.function.value_or(-1) + 1;
  } while (!is_function && IsFile(name.WithEnding(".visa.ll")) && !IsFile(name.WithEnding(".visaasm")));
}

absl::Status ReadInput(const KernelFile& file, visa::ReadOptions options, Subject& subject) {
  options.path = file.path;
  const bool is_visa = visa::LooksLikeVisa(file.text);
  subject.platform_assumed = is_visa && !visa::AssumedPlatform(file.text, options).empty();
  SPILLWAY_ASSIGN_OR_RETURN(subject.kernel,
                            is_visa ? visa::ReadVisa(file.text, options) : visa::ReadKernel(file.text, options));
  AddValueNames(DumpName::Parse(file.path), subject);
  return absl::OkStatus();
}

// IGC's result stands without the vISA, so a failure only leaves a note.
void ReadVisaBeside(const DumpName& name, const visa::ReadOptions& options, Subject& subject) {
  for (const std::string_view ending : {".isaasm", ".visaasm", ".inline.visaasm"}) {
    if (!IsFile(name.WithEnding(ending))) continue;
    const absl::StatusOr<KernelFile> file = ReadKernelFile(name.WithEnding(ending).string());
    const absl::Status status = file.ok() ? ReadInput(*file, options, subject) : file.status();
    if (!status.ok())
      subject.notes.push_back(Concat("The vISA cannot be read: ", Split(ToStd(status.message()), "\n")[0]));
    return;
  }
}

// Only the attempt that shipped has a size for global memory. The arrays of another show whether it had any.
void FindMovedBytes(DumpName name, bool in_scratch, IgcBuild& build) {
  const visa::ListingHeader& header = build.listing.header;
  for (const Attempt& other : build.attempts) {
    if (!other.header || other.header->spill_bytes <= header.spill_bytes || other.simd_width != name.simd_width)
      continue;
    name.attempt = other.number;
    const bool had_none =
        !build.private_arrays.empty() && ReadPrivateArrays(ModuleText(name, "optimized"), header.kernel).empty();
    if (in_scratch || had_none)
      build.moved_bytes = std::max(build.moved_bytes, header.private_bytes - other.header->private_bytes);
  }
}

// On machines such as DG2 it is in global memory, and on others a large one is.
void AddPrivateMemory(const DumpName& name, IgcBuild& build) {
  visa::ListingHeader& header = build.listing.header;
  const auto shipped = std::ranges::find_if(build.attempts, &Attempt::shipped);
  std::optional<int> stated;
  if (shipped != build.attempts.end() && shipped->header && shipped->header->private_bytes == 0) {
    stated = StatedPrivateBytes(DumpName::Parse(name.folder / (shipped->stem + ".asm")), header.kernel);
    shipped->header->private_bytes = stated.value_or(0);
    if (build.shipped) header.private_bytes = stated.value_or(0);
  }
  const visa::Target& target = *build.listing.kernel.target;
  if (header.private_bytes != 0) {
    build.private_arrays = ReadPrivateArrays(ModuleText(name, "optimized"), header.kernel);
    FindMovedBytes(name, /*in_scratch=*/!stated || !build.shipped, build);
  } else if (!stated && target.intel().fused_eus && target.Has(visa::Message::kLsc)) {
    build.notes.emplace_back(
        "A listing for this platform may not state its private memory. The .zeinfo or .cos file beside it would.");
  }
}

absl::StatusOr<IgcBuild> ReadBuild(const DumpName& name, const KernelFile& file) {
  IgcBuild build;
  SPILLWAY_ASSIGN_OR_RETURN(build.listing, visa::ReadListing(file.text, file.path));
  if (name.simd_width != 0) build.listing.kernel.simd_size = name.simd_width;
  SPILLWAY_ASSIGN_OR_RETURN(Attempts attempts, name.program.empty() ? Attempts() : FindAttempts(name));
  build.attempts = std::move(attempts.all);
  build.shipped =
      std::ranges::none_of(build.attempts, [&](const Attempt& a) { return a.shipped && a.stem != name.stem; });
  if (attempts.guessed)
    build.notes.emplace_back(
        "No binary in the dump shows which attempt shipped, so it is taken to be the one that spills least.");
  AddPrivateMemory(name, build);
  return build;
}

void AddFunctions(const DumpName& kernel, const visa::ReadOptions& options, std::vector<Subject>& family) {
  std::set<int> functions;
  for (const DumpName& each : NeighboursOf(kernel)) {
    if (each.stem == kernel.stem && each.function && each.is_visa()) functions.insert(*each.function);
  }
  for (const int function : functions) {
    DumpName name = kernel;
    name.function = function;
    Subject subject{.name = name.WithEnding("").filename().string(), .function = function};
    ReadVisaBeside(name, options, subject);
    std::vector<std::string>& notes = family[0].notes;
    notes.insert(notes.end(), subject.notes.begin(), subject.notes.end());
    if (subject.has_input()) family.push_back(std::move(subject));
  }
}

// For vISA text that was asked for by name.
absl::Status AddListingBeside(const DumpName& name, Subject& subject) {
  const std::string path = name.WithEnding(".asm").string();
  if (IsFile(path)) {
    SPILLWAY_ASSIGN_OR_RETURN(const KernelFile file, ReadKernelFile(path));
    if (name.program.empty() && !visa::LooksLikeListing(file.text)) return absl::OkStatus();
    SPILLWAY_ASSIGN_OR_RETURN(subject.igc, ReadBuild(name, file));
    return absl::OkStatus();
  }
  SPILLWAY_ASSIGN_OR_RETURN(const Attempts attempts, FindAttempts(name));
  const auto shipped = std::ranges::find_if(attempts.all, &Attempt::shipped);
  if (shipped == attempts.all.end()) return absl::OkStatus();
  subject.notes.push_back(Concat(name.function ? "IGC's result for this function is part of its kernel's: "
                                               : "IGC gave this attempt up. The one that shipped is ",
                                 (name.folder / shipped->stem).string(), ".asm"));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Subject>> LoadDumpFile(const std::string& path, const visa::ReadOptions& options) {
  SPILLWAY_ASSIGN_OR_RETURN(const KernelFile file, ReadKernelFile(path));
  const DumpName name = DumpName::Parse(path);
  std::vector<Subject> family(1);
  family[0].name = StemOf(path);
  if (visa::LooksLikeListing(file.text)) {
    SPILLWAY_ASSIGN_OR_RETURN(family[0].igc, ReadBuild(name, file));
    ReadVisaBeside(name, options, family[0]);
    AddFunctions(name, options, family);
  } else {
    SPILLWAY_RETURN_IF_ERROR(ReadInput(file, options, family[0]));
    if (family[0].kernel.from_visa) SPILLWAY_RETURN_IF_ERROR(AddListingBeside(name, family[0]));
  }
  // The file's name may not give the width, and the code may not use all of it.
  if (std::optional<IgcBuild>& igc = family[0].igc; igc && name.simd_width == 0 && family[0].has_input())
    igc->listing.kernel.simd_size = family[0].kernel.simd_size;
  ShareSourceLines(family);
  return family;
}

std::vector<std::string> ShippedFiles(const std::vector<DumpName>& names) {
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  std::vector<std::string> files;
  for (const DumpName& name : names) {
    if (!seen.emplace(name.folder.string(), name.program, name.entry).second) continue;
    // An attempt that cannot be read is reported when its file is.
    const Attempts attempts = FindAttempts(name).value_or(Attempts());
    const auto shipped = std::ranges::find_if(attempts.all, &Attempt::shipped);
    files.push_back(shipped == attempts.all.end() ? name.WithEnding(name.ending).string()
                                                  : (name.folder / (shipped->stem + ".asm")).string());
  }
  return files;
}

void ShareSourceLines(std::span<Subject> family) {
  std::optional<IgcBuild>& igc = family[0].igc;
  if (!igc) return;
  visa::Listing& listing = igc->listing;
  const auto has_line = [](const visa::ListedLine& line) { return line.source.line != 0; };
  if (std::any_of(listing.lines.begin(), listing.lines.end(), has_line)) return;
  visa::SourceLine last;
  for (const visa::InstId id : listing.lines.ids()) {
    const auto owner = std::ranges::find(family, listing.lines[id].function, [](const Subject& subject) {
      return subject.function.value_or(visa::ListedLine::kKernel);
    });
    const int source_id = listing.kernel.instructions[id].source_id;
    if (owner != family.end() && source_id >= 0 && source_id < Count(owner->kernel.source_lines)) {
      const visa::SourceLine source = owner->kernel.source_lines[source_id];
      const std::string_view file = owner->kernel.text[source.file];
      if (source.line != 0)
        last = {file == listing.kernel.text[last.file] ? last.file : listing.kernel.text.Add(file), source.line};
    }
    listing.lines[id].source = last;
  }
}

}  // namespace spillway::tools
