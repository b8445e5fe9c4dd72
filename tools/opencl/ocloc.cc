#include "tools/opencl/ocloc.h"

#include <algorithm>
#include <filesystem>

#include "tools/cli/files.h"
#include "visa/lower/statement.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/target/platforms.h"

namespace spillway::tools {
namespace {

namespace fs = std::filesystem;

std::string AbsolutePath(const fs::path& path) {
  std::error_code ignored;
  return fs::absolute(path, ignored).lexically_normal().string();
}

// ocloc runs in a folder of its own.
std::string WithAbsoluteFolders(std::string_view build_options) {
  std::string text;
  bool is_folder = false;
  for (std::string_view word : visa::WordsOf(build_options)) {
    const bool joined = !is_folder && word.starts_with("-I") && word != "-I";
    if (joined) word.remove_prefix(2);
    Append(text, joined ? " -I " : " ",
           joined || is_folder ? Concat("\"", AbsolutePath(visa::WithoutQuotes(word)), "\"") : std::string(word));
    is_folder = !is_folder && word == "-I";
  }
  return text;
}

// The usual mode needs no option. A compiler from before Xe3 knows only the large one.
std::string ModeOption(int grf_count) {
  constexpr int kUsualGrfCount = 128;
  constexpr int kLargeGrfCount = 256;
  if (grf_count == 0 || grf_count == kUsualGrfCount) return {};
  return grf_count == kLargeGrfCount ? " -cl-intel-256-GRF-per-thread"
                                     : Concat(" -ze-exp-register-file-size=", grf_count);
}

// ocloc takes all build options as one argument, which it splits at blanks outside double quotes.
absl::StatusOr<std::string> BuildOptions(const std::string& source, const OclocOptions& options) {
  std::string text = Concat(WithAbsoluteFolders(options.build_options), ModeOption(options.grf_count));
  if (options.spirv) return text;
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (value.empty() || Contains(value, "\"")) return BadInput("ocloc cannot take ", flag, " '", value, "'");
    const std::string_view quote = value.find_first_of(" \t") == std::string::npos ? "" : "\"";
    Append(text, " ", flag, " ", quote, value, quote);
    return absl::OkStatus();
  };
  for (const std::string& define : options.defines) SPILLWAY_RETURN_IF_ERROR(add("-D", define));
  SPILLWAY_RETURN_IF_ERROR(add("-I", fs::path(source).parent_path().string()));
  for (const std::string& folder : options.include_folders) SPILLWAY_RETURN_IF_ERROR(add("-I", AbsolutePath(folder)));
  return text;
}

constexpr std::string_view kCompileError = ": ocloc failed:\n";

}  // namespace

absl::StatusOr<std::vector<std::string>> CompileArguments(const std::string& path, const OclocOptions& options,
                                                          const std::string& device) {
  const std::string source = AbsolutePath(path);
  SPILLWAY_ASSIGN_OR_RETURN(const std::string build_options, BuildOptions(source, options));
  std::vector<std::string> arguments = {"compile", "-file", source, "-device", device, "-options", build_options};
  if (options.spirv) arguments.emplace_back("-spirv_input");
  return arguments;
}

absl::Status RunOcloc(const std::string& path, const OclocOptions& options, const ScratchFolder& folder) {
  const std::string_view language = options.spirv ? "SPIR-V" : "OpenCL C";
  if (options.platform.empty())
    return BadInput(path, ": ", language, " needs a platform: pass --platform, such as dg2");
  SPILLWAY_RETURN_IF_ERROR(ReadFile(path).status());
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<std::string> command,
                            CompileArguments(path, options, visa::OclocDeviceOf(options.platform)));
  command.insert(command.begin(), "ocloc");
  if (folder.path().empty()) return BadInput("cannot make a temporary folder for ocloc: check TMPDIR");
  std::vector<std::string> settings = {"IGC_ShaderDumpEnable=1",
                                       Concat("IGC_DumpToCustomDir=", folder.path().string())};
  if (options.simd_width != 0) settings.push_back(Concat("IGC_ForceOCLSIMDWidth=", options.simd_width));
  for (std::string& setting : DriverSettings()) {
    const std::string name = setting.substr(0, setting.find('=') + 1);
    if (std::ranges::none_of(settings, [&](const std::string& own) { return own.starts_with(name); }))
      settings.push_back(std::move(setting));
  }
  const absl::StatusOr<ProcessResult> run = RunProcess(std::move(command), std::move(settings), folder.path());
  if (absl::IsNotFound(run.status()))
    return BadInput(language, " needs Intel's compiler, ocloc, which is not on the PATH: install intel-opencl-icd");
  SPILLWAY_RETURN_IF_ERROR(run.status());
  if (run->succeeded) return absl::OkStatus();
  if (Contains(run->output, "Cannot get HW Info"))
    return BadInput(path, ": this ocloc is too old for that platform: install a newer one, or give a dump folder");
  return BadInput(path, kCompileError, Trim(run->output));
}

bool IsCompileError(const absl::Status& status) { return Contains(ToStd(status.message()), kCompileError); }

}  // namespace spillway::tools
