#include "tools/report/subjects.h"

#include <filesystem>

#include "tools/cli/files.h"
#include "visa/legalize/legalize.h"
#include "visa/lower/statement.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

constexpr int kLargeGrfCount = 256;

absl::StatusOr<std::vector<Subject>> ReadSubject(const std::string& path, visa::ReadOptions options) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  options.path = path == "-" ? "<stdin>" : path;
  const bool is_visa = visa::LooksLikeVisa(text);
  std::vector<Subject> subjects(1);
  subjects[0].name = StemOf(path);
  subjects[0].platform_assumed = is_visa && !visa::AssumedPlatform(text, options).empty();
  SPILLWAY_ASSIGN_OR_RETURN(subjects[0].kernel,
                            is_visa ? visa::ReadVisa(text, options) : visa::ReadKernel(text, options));
  return subjects;
}

}  // namespace

void SubjectFlags::Declare(Arguments& arguments) {
  machine_.Declare(arguments);
  arguments.List("-D", "NAME[=VALUE]", ocloc_.defines, "OpenCL C: define a macro");
  arguments.List("-I", "DIR", ocloc_.include_folders, "OpenCL C: look for headers here too");
  arguments.Choice("--simd", simd_, {"auto", "8", "16", "32"}, "OpenCL C: the width to compile for");
  arguments.Text("--kernel", "NAME", only_, "Only this kernel or function of the file");
}

absl::StatusOr<std::vector<Subject>> SubjectFlags::Compile(const std::string& path, visa::ReadOptions options) const {
  OclocOptions ocloc = ocloc_;
  // The compiler says which variant of the platform it compiled for.
  ocloc.platform = std::exchange(options.platform, "");
  ocloc.simd_width = visa::ParseNumber(simd_, 8, 32).value_or(0);
  ocloc.large_grf = options.grf_count == kLargeGrfCount;
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<CompiledCode> compiled, CompileOpenCl(path, ocloc));
  std::vector<Subject> subjects;
  for (const CompiledCode& code : compiled) {
    if (!only_.empty() && code.name != only_) continue;
    options.path = Concat(path, " (the vISA of ", code.name, ")");
    subjects.push_back({code.name, {}, false, code.spill_bytes});
    SPILLWAY_ASSIGN_OR_RETURN(subjects.back().kernel, visa::ReadVisa(code.visa, options));
    subjects.back().kernel.path = path;
  }
  return subjects;
}

absl::StatusOr<std::vector<Subject>> SubjectFlags::Load(const std::string& path) const {
  SPILLWAY_ASSIGN_OR_RETURN(const visa::ReadOptions options, machine_.Resolve());
  const bool has_compiler_flags = !ocloc_.defines.empty() || !ocloc_.include_folders.empty() || simd_ != "auto";
  if (has_compiler_flags && !path.ends_with(".cl"))
    PrintError(Concat(path, ": note: -D, -I and --simd only apply to a .cl file\n"));
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<Subject> subjects,
                            path.ends_with(".cl") ? Compile(path, options) : ReadSubject(path, options));
  std::erase_if(subjects, [&](const Subject& subject) { return !only_.empty() && subject.kernel.name != only_; });
  if (subjects.empty()) return BadInput(path, ": there is no kernel or function '", only_, "'");
  for (Subject& subject : subjects) {
    if (!machine_.legalize || subject.kernel.allocated) continue;
    SPILLWAY_ASSIGN_OR_RETURN(subject.kernel, visa::Legalize(subject.kernel));
  }
  return subjects;
}

}  // namespace spillway::tools
