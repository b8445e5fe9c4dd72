#include "tools/opencl/ocloc.h"

#include <algorithm>
#include <filesystem>

#include "tools/cli/files.h"
#include "visa/lower/statement.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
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

// Null if it is none of ours.
std::shared_ptr<const visa::Target> TargetOf(const OclocOptions& options) {
  return visa::BuiltinTarget(visa::TargetNamed(options.platform)).value_or(nullptr);
}

// A driver that knows only two modes takes the usual one unasked, and the older ones refuse its option.
std::string ModeOption(const OclocOptions& options) {
  constexpr int kUsualGrfCount = 128;
  const int count = options.grf_count;
  const std::shared_ptr<const visa::Target> target = TargetOf(options);
  const bool picks_mode = target != nullptr && target->FileOf(visa::File::kGrf).registers.size() > 2;
  if (count == 0 || (count == kUsualGrfCount && !picks_mode)) return {};
  if (Contains(options.build_options, "-vc-codegen")) return count == 2 * kUsualGrfCount ? " -doubleGRF" : "";
  if (count % kUsualGrfCount == 0) return Concat(" -cl-intel-", count, "-GRF-per-thread");
  return Concat(" -ze-exp-register-file-size", options.spirv ? "=" : " ", count);
}

std::string Quoted(const std::string& value) {
  return value.find_first_of(" \t") == std::string::npos ? value : Concat("\"", value, "\"");
}

std::vector<std::string> SettingsFor(const OclocOptions& options, const ScratchFolder& folder) {
  constexpr std::string_view kFinalizer = "IGC_VISAOptions=";
  std::vector<std::string> settings = {"IGC_ShaderDumpEnable=1",
                                       Concat("IGC_DumpToCustomDir=", folder.path().string())};
  if (options.simd_width != 0) settings.push_back(Concat("IGC_ForceOCLSIMDWidth=", options.simd_width));
  if (!options.finalizer_options.empty()) settings.push_back(Concat(kFinalizer, options.finalizer_options));
  for (std::string& setting : DriverSettings()) {
    const std::string name = setting.substr(0, setting.find('=') + 1);
    const auto own = std::ranges::find_if(settings, [&](const std::string& each) { return each.starts_with(name); });
    if (own == settings.end()) {
      settings.push_back(std::move(setting));
    } else if (name == kFinalizer) {
      Append(*own, " ", setting.substr(name.size()));
    }
  }
  return settings;
}

// ocloc takes all build options as one argument, which it splits at blanks outside double quotes.
absl::StatusOr<std::string> BuildOptions(const std::string& source, const OclocOptions& options) {
  std::string text = Concat(WithAbsoluteFolders(options.build_options), ModeOption(options));
  if (options.spirv) return text;
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (value.empty() || Contains(value, "\"")) return BadInput("ocloc cannot take ", flag, " '", value, "'");
    Append(text, " ", flag, " ", Quoted(value));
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
  // It pastes the name into its own options.
  if (!options.spirv && Contains(source, "\""))
    return BadInput(path, ": ocloc cannot take a double quote in a source's path");
  // It crashes on a mode that the device lacks.
  if (const auto target = TargetOf(options);
      target != nullptr && options.grf_count != 0 && !target->ModeOf(options.grf_count))
    return BadInput(path, ": ", target->name(), " has no mode with ", options.grf_count, " GRFs");
  SPILLWAY_ASSIGN_OR_RETURN(const std::string build_options, BuildOptions(source, options));
  std::vector<std::string> arguments = {"compile", "-file", source, "-device", device, "-options", build_options};
  if (options.spirv) arguments.emplace_back("-spirv_input");
  return arguments;
}

std::string OptionsText(const OclocOptions& options) {
  std::string text = Concat(Trim(options.build_options), ModeOption(options));
  for (const std::string& define : options.defines) Append(text, " -D ", Quoted(define));
  for (const std::string& folder : options.include_folders) Append(text, " -I ", Quoted(folder));
  const std::string forced = options.simd_width == 0 ? "" : Concat("IGC_ForceOCLSIMDWidth=", options.simd_width, " ");
  return std::string(Trim(Concat(forced, Trim(text))));
}

std::string DriverVersion() {
  const ScratchFolder folder;
  if (!RunProcess({"ocloc", "query", "OCL_DRIVER_VERSION"}, {}, folder.path()).ok()) return "";
  const std::string text = ReadFile((folder.path() / "OCL_DRIVER_VERSION").string()).value_or("");
  return std::string(visa::Cursor(text).TakeWhile([](char c) { return absl::ascii_isalnum(c) || c == '.'; }));
}

absl::StatusOr<std::string> RunOcloc(const std::string& path, const OclocOptions& options,
                                     const ScratchFolder& folder) {
  const std::string_view language = options.spirv ? "SPIR-V" : "OpenCL C";
  if (options.platform.empty())
    return BadInput(path, ": ", language, " needs a platform: pass --platform, such as dg2");
  SPILLWAY_RETURN_IF_ERROR(ReadFile(path).status());
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<std::string> command,
                            CompileArguments(path, options, visa::OclocDeviceOf(options.platform)));
  command.insert(command.begin(), "ocloc");
  if (folder.path().empty()) return BadInput("cannot make a temporary folder for ocloc: check TMPDIR");
  const absl::StatusOr<ProcessResult> run = RunProcess(std::move(command), SettingsFor(options, folder), folder.path());
  if (absl::IsNotFound(run.status()))
    return BadInput(language, " needs Intel's compiler, ocloc, which is not on the PATH: install intel-opencl-icd");
  SPILLWAY_RETURN_IF_ERROR(run.status());
  if (run->succeeded) return run->output;
  if (Contains(run->output, "Cannot get HW Info"))
    return BadInput(path, ": this ocloc is too old for that platform: install a newer one, or give a dump folder");
  return BadInput(path, kCompileError, Trim(run->output));
}

bool IsCompileError(const absl::Status& status) { return Contains(ToStd(status.message()), kCompileError); }

std::string CauseOf(const absl::Status& status) {
  const std::vector<std::string_view> lines = Split(ToStd(status.message()), "\n");
  const auto error = std::ranges::find_if(lines, [](std::string_view line) { return Contains(line, "error"); });
  return lines.empty() ? "" : std::string(error == lines.end() ? lines[0] : *error);
}

}  // namespace spillway::tools
