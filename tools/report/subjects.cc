#include "tools/report/subjects.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_join.h"
#include "tools/cli/files.h"
#include "tools/igc/archive.h"
#include "tools/igc/attempts.h"
#include "tools/igc/binary_loader.h"
#include "tools/igc/compile.h"
#include "tools/igc/dump_loader.h"
#include "tools/igc/zebin.h"
#include "tools/report/gaps.h"
#include "tools/report/wording.h"
#include "visa/legalize/legalize.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/target/platforms.h"

namespace spillway::tools {
namespace {

bool IsFolder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool IsSpirv(const std::string& path) {
  return BytesIfFile(path).starts_with("\x03\x02\x23\x07") || path.ends_with(".spv");
}

bool IsBinaryFile(const std::string& path) {
  const std::string bytes = BytesIfFile(path);
  return LooksLikeElf(bytes) || LooksLikeArchive(bytes);
}

// Two folders may hold the same program.
void TellApart(const std::string& file, const std::vector<Subject>& earlier, std::vector<Subject>& added) {
  const std::filesystem::path path(file);
  for (Subject& subject : added) {
    if (std::ranges::count(earlier, subject.name, &Subject::name) == 0) continue;
    subject.name =
        Concat((subject.name == StemOf(file) && path.has_parent_path() ? path.parent_path() : path).filename().string(),
               "/", subject.name);
  }
}

}  // namespace

bool IsSource(const std::string& path) { return path.ends_with(".cl") || IsSpirv(path); }

absl::StatusOr<std::vector<std::string>> FilesToRead(const std::vector<std::string>& paths, DumpFiles& dump_files) {
  if (paths.size() == 1 && !IsFolder(paths[0])) return paths;
  std::vector<DumpName> dumps;
  std::vector<std::string> others;
  for (const std::string& path : paths) {
    const DumpName name = DumpName::Parse(path);
    if (IsFolder(path)) {
      SPILLWAY_ASSIGN_OR_RETURN(const std::vector<DumpName> found, FindDumps(path));
      if (found.empty())
        return BadInput(path,
                        ": this folder has no .asm listing and no vISA. Run the program with IGC_ShaderDumpEnable=1 "
                        "and IGC_DumpToCustomDir=",
                        path);
      dumps.insert(dumps.end(), found.begin(), found.end());
    } else if ((name.is_listing() || name.is_visa()) && IsFile(path)) {
      dumps.push_back(name);
    } else {
      others.push_back(path);
    }
  }
  // A pattern such as `dump/*` brings along all that IGC writes.
  const auto is_by_product = [](const std::string& path) {
    return (!DumpName::Parse(path).program.empty() || StemOf(path) == "HardwareCaps") && IsFile(path);
  };
  if (!dumps.empty()) std::erase_if(others, is_by_product);
  std::vector<std::string> files = ShippedFiles(dumps, dump_files);
  files.insert(files.end(), others.begin(), others.end());
  return files;
}

void SubjectFlags::Declare(Arguments& arguments) {
  machine_.Declare(arguments);
  arguments.List("-D", "NAME[=VALUE]", ocloc_.defines, "OpenCL C: define a macro");
  arguments.List("-I", "DIR", ocloc_.include_folders, "OpenCL C: look for headers here too");
  arguments.List("--cl-options", "TEXT", build_options_,
                 "OpenCL C or SPIR-V: your build options, as in --cl-options=-cl-std=CL3.0");
  arguments.Choice("--simd", simd_, {"auto", "8", "16", "32"}, "OpenCL C or SPIR-V: the width to compile for");
  arguments.Text("--kernel", "NAME", only_,
                 "Only this kernel or function. In a folder, a part of its name or its file will do");
}

absl::Status SubjectFlags::CheckFlags(const std::vector<std::string>& paths, const BuildVariant& variant) const {
  const std::string finalizer = machine_.finalizer_options.value_or("");
  for (const std::string_view word : Split(finalizer, " \t")) {
    if (word.starts_with("-cl-") || word.starts_with("-ze-") || word.starts_with("-D") || word == "-g")
      return BadInput("--options is for IGC's finalizer; a build option such as ", word, " goes in --cl-options");
  }
  if (std::ranges::any_of(paths, IsSource)) return absl::OkStatus();
  if (!build_options_.empty() || !variant.build_options.empty())
    return BadInput(paths[0], ": build options only apply to OpenCL C or SPIR-V");
  if (!ocloc_.defines.empty() || !ocloc_.include_folders.empty() || fixes_width())
    PrintError(Concat(paths[0], ": note: -D, -I and --simd only apply to a .cl file or to SPIR-V\n"));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Subject>> SubjectFlags::Compile(const std::string& path, visa::ReadOptions options,
                                                           const BuildVariant& variant) const {
  OclocOptions ocloc = ocloc_;
  if (!variant.defines.empty()) ocloc.defines = variant.defines;
  ocloc.spirv = !path.ends_with(".cl");
  // The compiler says which variant of the platform it compiled for.
  ocloc.platform = std::exchange(options.platform, "");
  ocloc.build_options = Concat(absl::StrJoin(build_options_, " "), " ", variant.build_options);
  ocloc.simd_width = variant.simd_width != 0 ? variant.simd_width : visa::ParseNumber(simd_, 8, 32).value_or(0);
  ocloc.grf_count = variant.grf_count != 0 ? variant.grf_count : options.grf_count;
  if (variant.grf_count != 0) options.grf_count = 0;
  if (const DumpName name = DumpName::Parse(path); ocloc.platform.empty() && !name.program.empty())
    return BadInput(PointToNeighbour(name).message(), ". To compile this file again, pass --platform");
  return CompileSubjects(path, ocloc, options, {variant.want_lines, variant.want_estimates});
}

absl::StatusOr<std::vector<Subject>> SubjectFlags::LoadFile(const std::string& path, const visa::ReadOptions& options,
                                                            const BuildVariant& variant, DumpFiles& files) const {
  if (IsSource(path)) return Compile(path, options, variant);
  std::string bytes = BytesIfFile(path);
  if (LooksLikeElf(bytes) || LooksLikeArchive(bytes)) return LoadBinary(path, std::move(bytes), options.platform);
  absl::StatusOr<std::vector<Subject>> subjects = LoadDumpFile(path, options, files);
  const DumpName name = DumpName::Parse(path);
  const bool is_by_product = (!name.program.empty() || name.ending == ".zeinfo" || name.stem == "HardwareCaps") &&
                             !name.is_listing() && !name.is_visa() && !name.ending.ends_with(".g4");
  return !subjects.ok() && is_by_product && IsFile(path) ? PointToNeighbour(name) : std::move(subjects);
}

// A whole name wins over a part of one.
absl::Status SubjectFlags::KeepChosen(const std::string& path, Subjects& subjects) const {
  if (only_.empty()) return absl::OkStatus();
  const auto is_named = [&](const Subject& each) { return each.kernel_name() == only_ || each.name == only_; };
  const bool exact = std::ranges::any_of(subjects.all, is_named);
  std::erase_if(subjects.all, [&](const Subject& each) {
    if (exact || !subjects.from_many_files) return !is_named(each);
    return !Contains(each.name, only_) && !Contains(each.kernel_name(), only_) &&
           !Contains(KernelText(each.kernel_name()), only_);
  });
  if (!subjects.all.empty() || !subjects.failures.empty()) return absl::OkStatus();
  return BadInput(path, ": there is no kernel or function '", only_, "'");
}

absl::StatusOr<Subjects> SubjectFlags::Load(const std::vector<std::string>& paths, const BuildVariant& variant) const {
  SPILLWAY_ASSIGN_OR_RETURN(const visa::ReadOptions flags, machine_.Resolve());
  SPILLWAY_RETURN_IF_ERROR(CheckFlags(paths, variant));
  DumpFiles dump_files;
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<std::string> files, FilesToRead(paths, dump_files));
  Subjects subjects{.from_many_files = paths.size() > 1 || IsFolder(paths[0])};
  for (const std::string& file : files) {
    absl::StatusOr<std::vector<Subject>> loaded = LoadFile(file, flags, variant, dump_files);
    if (!loaded.ok() && files.size() == 1) return loaded.status();
    if (loaded.ok() && files.size() > 1 && IsEmptySymbolTable(*loaded) && !IsBinaryFile(file)) continue;
    if (loaded.ok() && loaded->size() > 1 && IsBinaryFile(file)) subjects.from_many_files = true;
    if (loaded.ok()) TellApart(file, subjects.all, *loaded);
    if (loaded.ok()) std::ranges::move(*loaded, std::back_inserter(subjects.all));
    if (!loaded.ok()) subjects.failures.push_back(loaded.status());
  }
  if (subjects.all.empty() && subjects.failures.empty()) return BadInput(paths[0], ": there is no kernel in it");
  for (const std::string& path : paths) {
    if (variant.for_gate && subjects.failures.empty() && IsFolder(path))
      subjects.failures = GapsInFolder(path, paths, subjects.all);
  }
  SPILLWAY_RETURN_IF_ERROR(KeepChosen(paths[0], subjects));
  for (Subject& subject : subjects.all) {
    if (variant.for_gate && subject.refusal.ok()) subject.refusal = CheckMachine(subject, flags);
    if (!machine_.legalize || !subject.has_input() || subject.kernel.allocated) continue;
    SPILLWAY_ASSIGN_OR_RETURN(subject.kernel, visa::Legalize(subject.kernel));
  }
  return subjects;
}

}  // namespace spillway::tools
