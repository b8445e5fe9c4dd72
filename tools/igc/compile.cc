#include "tools/igc/compile.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "tools/igc/attempts.h"
#include "tools/igc/debug_twin.h"
#include "tools/igc/dump_loader.h"
#include "tools/igc/estimates.h"
#include "tools/igc/listed_sources.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// A kernel and its stack-call functions.
using Family = std::vector<Subject>;

bool HasDumps(const ScratchFolder& folder) {
  return !FindDumps(folder.path().string()).value_or(std::vector<DumpName>()).empty();
}

// Gives what ocloc prints. Source that needs OpenCL C 2.0 and does not ask for it gets it, and `ocloc` is changed to
// say so.
absl::StatusOr<std::string> CompileInto(const std::string& path, OclocOptions& ocloc, const ScratchFolder& folder,
                                        std::vector<std::string>& notes) {
  absl::StatusOr<std::string> output = RunOcloc(path, ocloc, folder);
  if (!ocloc.finalizer_options.empty() && Contains(ToStd(output.status().message()), ": unrecognized option")) {
    ocloc.finalizer_options.clear();
    output = RunOcloc(path, ocloc, folder);
  }
  if (!IsCompileError(output.status()) || ocloc.spirv || Contains(ocloc.build_options, "-cl-std=") || HasDumps(folder))
    return output;
  ocloc.build_options += " -cl-std=CL2.0";
  absl::StatusOr<std::string> again = RunOcloc(path, ocloc, folder);
  if (!again.ok() && !HasDumps(folder))
    return BadInput(output.status().message(), "\nBuild options, such as -cl-std=CL3.0, go in --cl-options");
  notes.emplace_back("The source only builds with -cl-std=CL2.0, so that was added. --cl-options sets the version.");
  return again;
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

absl::StatusOr<std::vector<std::string>> ShippedIn(const ScratchFolder& folder, DumpFiles& files) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<DumpName> names, FindDumps(folder.path().string()));
  std::vector<std::string> paths = ShippedFiles(names, files);
  std::ranges::stable_sort(paths, {}, [](const std::string& path) { return DumpName::Parse(path).entry; });
  return paths;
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
  ocloc.build_options = absl::StrReplaceAll(ocloc.build_options, {{"-gline-tables-only", ""}}) + " -g";
  const ScratchFolder folder;
  if (const absl::Status built = RunOcloc(path, ocloc, folder).status(); !built.ok() && !HasDumps(folder)) return built;
  DumpFiles files;
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ShippedIn(folder, files));
  if (paths.size() != families.size()) return BadInput("it has other kernels");
  for (size_t i = 0; i < paths.size(); ++i) {
    Family& real = families[i];
    if (real.empty()) continue;
    SPILLWAY_ASSIGN_OR_RETURN(const Family twins, LoadDumpFile(SameAttempt(paths[i], real[0]), options, files));
    for (Subject& subject : real) {
      const auto twin = std::ranges::find(twins, subject.kernel_name(), &Subject::kernel_name);
      if (twin != twins.end()) BorrowDebugInformation(*twin, subject);
    }
    CompareBuilds(twins[0], real[0]);
    ShareSourceLines(real);
  }
  return absl::OkStatus();
}

absl::Status CheckObeyed(const OclocOptions& ocloc, const visa::Kernel& built) {
  if (visa::IsSymbolTable(built.name)) return absl::OkStatus();
  if (ocloc.grf_count != 0 && built.grf_count != ocloc.grf_count) {
    return BadInput(built.name, ": the driver built it with ", built.grf_count, " GRFs in place of ", ocloc.grf_count,
                    ". A build option or an attribute of the kernel may set the mode");
  }
  if (ocloc.simd_width == 0 || built.simd_size == ocloc.simd_width) return absl::OkStatus();
  return BadInput(built.name, ": the driver built it at SIMD", built.simd_size, " in place of SIMD", ocloc.simd_width,
                  ". The source may require that width, or the device may lack the other");
}

// A kernel whose code the driver gave up on still has its vISA.
absl::StatusOr<std::vector<Family>> BuildFamilies(const std::string& path, OclocOptions& ocloc,
                                                  const visa::ReadOptions& options, std::vector<std::string>& notes) {
  const ScratchFolder folder;
  const absl::StatusOr<std::string> output = CompileInto(path, ocloc, folder, notes);
  if (!output.ok() && !(IsCompileError(output.status()) && HasDumps(folder))) return output.status();
  DumpFiles files;
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ShippedIn(folder, files));
  SPILLWAY_ASSIGN_OR_RETURN(auto estimates, FindEstimates(folder.path().string(), output.value_or("")));
  const std::string driver = DriverVersion();
  std::vector<Family> families;
  for (const std::string& file : paths) {
    SPILLWAY_ASSIGN_OR_RETURN(families.emplace_back(), LoadDumpFile(file, options, files));
    if (IsEmptySymbolTable(families.back())) families.back().clear();
    if (families.back().empty()) continue;
    Subject& kernel = families.back()[0];
    if (!kernel.igc && !output.ok()) kernel.failure = DoesNotFit(path, ": ", CauseOf(output.status()));
    if (!kernel.igc) continue;
    kernel.igc->driver = driver;
    kernel.igc->build_options = OptionsText(ocloc);
    for (const FinishedAttempt& attempt : estimates[kernel.kernel_name()]) {
      if (attempt.listing.stem == DumpName::Parse(file).stem) kernel.igc->cycles = attempt.cycles;
    }
    for (Subject& subject : families.back()) subject.refusal = CheckObeyed(ocloc, kernel.igc->listing.kernel);
  }
  const auto has_failed = [](const Family& family) { return !family.empty() && !family[0].failure.ok(); };
  if (!output.ok() && std::ranges::none_of(families, has_failed)) return output.status();
  return families;
}

// The folder is about to go, so reports name the source.
std::vector<Subject> NamedForSource(const std::string& path, std::vector<Family> families,
                                    const std::vector<std::string>& notes) {
  std::vector<Subject> subjects;
  for (Family& family : families) {
    if (!family.empty()) family[0].notes.insert(family[0].notes.end(), notes.begin(), notes.end());
    for (Subject& subject : family) {
      subject.name = subject.kernel_name();
      subject.kernel.path = path;
      if (subject.igc) subject.igc->listing.kernel.path = path;
      subjects.push_back(std::move(subject));
    }
  }
  return subjects;
}

}  // namespace

absl::StatusOr<std::vector<Subject>> CompileSubjects(const std::string& path, OclocOptions ocloc,
                                                     const visa::ReadOptions& options, Extras extras) {
  std::vector<std::string> notes;
  if (extras.estimates) ocloc.finalizer_options = kEstimateOptions;
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<Family> families, BuildFamilies(path, ocloc, options, notes));
  if (families.empty()) return BadInput(path, ": ocloc compiled no kernel: the file has none, or is truncated");
  if (extras.lines && !ocloc.spirv && std::ranges::count(Split(ocloc.build_options, " \t"), "-g") == 0 &&
      !AddDebugInformation(path, ocloc, options, families).ok()) {
    notes.emplace_back("The source does not build alike with -g, so its lines are not known.");
  }
  return NamedForSource(path, std::move(families), notes);
}

}  // namespace spillway::tools
