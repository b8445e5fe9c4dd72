#include "tools/igc/compile.h"

#include <algorithm>

#include "tools/igc/attempts.h"
#include "tools/igc/debug_twin.h"
#include "tools/igc/dump_loader.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// A kernel and its stack-call functions.
using Family = std::vector<Subject>;

// Source that needs OpenCL C 2.0 and does not ask for it gets it, and `ocloc` is changed to say so.
absl::Status CompileInto(const std::string& path, OclocOptions& ocloc, const ScratchFolder& folder,
                         std::vector<std::string>& notes) {
  absl::Status status = RunOcloc(path, ocloc, folder);
  if (!IsCompileError(status) || ocloc.spirv || Contains(ocloc.build_options, "-cl-std=")) return status;
  ocloc.build_options += " -cl-std=CL2.0";
  if (!RunOcloc(path, ocloc, folder).ok())
    return BadInput(status.message(), "\nBuild options, such as -cl-std=CL3.0, go in --cl-options");
  notes.emplace_back("The source only builds with -cl-std=CL2.0, so that was added. --cl-options sets the version.");
  return absl::OkStatus();
}

// The file of the same attempt as `real` in another build, or else `shipped`.
std::string SameAttempt(const std::string& shipped, const Subject& real) {
  const DumpName wanted = DumpName::Parse(real.igc ? real.igc->listing.kernel.path : "");
  const DumpName name = DumpName::Parse(shipped);
  for (const DumpName& each : NeighboursOf(name)) {
    if (each.is_listing() && each.SameKernel(name) && each.attempt == wanted.attempt &&
        each.simd_width == wanted.simd_width)
      return each.WithEnding(each.ending).string();
  }
  return shipped;
}

absl::StatusOr<std::vector<std::string>> ShippedIn(const ScratchFolder& folder) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<DumpName> names, FindDumps(folder.path().string()));
  std::vector<std::string> files = ShippedFiles(names);
  std::ranges::stable_sort(files, {}, [](const std::string& file) { return DumpName::Parse(file).entry; });
  return files;
}

void CompareBuilds(const Subject& with_debug, Subject& real) {
  if (!with_debug.igc || !real.igc) return;
  // These have their lines.
  if (with_debug.igc->private_arrays.size() == real.igc->private_arrays.size())
    real.igc->private_arrays = with_debug.igc->private_arrays;
  const auto shipped = std::ranges::find_if(with_debug.igc->attempts, &Attempt::shipped);
  const int bytes =
      shipped == with_debug.igc->attempts.end() ? 0 : shipped->header.value_or(visa::ListingHeader()).spill_bytes;
  if (bytes != real.igc->listing.header.spill_bytes)
    real.igc->notes.push_back(
        Concat("These are the figures without -g. With it, the spill size would be ", bytes, " bytes."));
}

absl::Status AddDebugInformation(const std::string& path, OclocOptions ocloc, const visa::ReadOptions& options,
                                 std::vector<Family>& families) {
  ocloc.build_options += " -g";
  const ScratchFolder folder;
  SPILLWAY_RETURN_IF_ERROR(RunOcloc(path, ocloc, folder));
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<std::string> files, ShippedIn(folder));
  if (files.size() != families.size()) return BadInput("it has other kernels");
  for (size_t i = 0; i < files.size(); ++i) {
    Family& real = families[i];
    SPILLWAY_ASSIGN_OR_RETURN(const Family twins, LoadDumpFile(SameAttempt(files[i], real[0]), options));
    for (Subject& subject : real) {
      const auto twin = std::ranges::find(twins, subject.kernel_name(), &Subject::kernel_name);
      if (twin != twins.end()) BorrowDebugInformation(*twin, subject);
    }
    CompareBuilds(twins[0], real[0]);
    ShareSourceLines(real);
  }
  return absl::OkStatus();
}

// The folder is about to go, so reports name the source.
std::vector<Subject> NamedForSource(const std::string& path, std::vector<Family> families,
                                    const std::vector<std::string>& notes) {
  std::vector<Subject> subjects;
  for (Family& family : families) {
    family[0].notes.insert(family[0].notes.end(), notes.begin(), notes.end());
    for (Subject& subject : family) {
      subject.name = subject.kernel_name();
      subject.kernel.path = path;
      if (subject.igc) subject.igc->listing.kernel.path = path;
      if (!IsSymbolTable(subject.name)) subjects.push_back(std::move(subject));
    }
  }
  return subjects;
}

}  // namespace

absl::StatusOr<std::vector<Subject>> CompileSubjects(const std::string& path, OclocOptions ocloc,
                                                     const visa::ReadOptions& options, bool want_lines) {
  std::vector<Family> families;
  std::vector<std::string> notes;
  {
    const ScratchFolder folder;
    SPILLWAY_RETURN_IF_ERROR(CompileInto(path, ocloc, folder, notes));
    SPILLWAY_ASSIGN_OR_RETURN(const std::vector<std::string> files, ShippedIn(folder));
    for (const std::string& file : files) {
      SPILLWAY_ASSIGN_OR_RETURN(families.emplace_back(), LoadDumpFile(file, options));
    }
  }
  if (families.empty()) return BadInput(path, ": ocloc compiled no kernel: the file has none, or is truncated");
  if (want_lines && !ocloc.spirv && std::ranges::count(Split(ocloc.build_options, " \t"), "-g") == 0 &&
      !AddDebugInformation(path, ocloc, options, families).ok()) {
    notes.emplace_back("The source does not build alike with -g, so its lines are not known.");
  }
  return NamedForSource(path, std::move(families), notes);
}

}  // namespace spillway::tools
