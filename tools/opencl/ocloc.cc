#include "tools/opencl/ocloc.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "tools/cli/files.h"
#include "tools/opencl/process.h"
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

// ocloc takes all build options as one argument, which it splits at blanks outside double quotes.
absl::StatusOr<std::string> BuildOptions(const std::string& source, const OclocOptions& options) {
  std::string text = options.large_grf ? "-g -cl-std=CL2.0 -cl-intel-256-GRF-per-thread" : "-g -cl-std=CL2.0";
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

// The rest of the first line that starts with `prefix`.
std::string_view LineAfter(std::string_view text, std::string_view prefix) {
  for (visa::LineReader lines(text, {}); lines.Next();) {
    if (lines.line().starts_with(prefix)) return Trim(lines.line().substr(prefix.size()));
  }
  return {};
}

// One finished compilation of a kernel: `OCL_asmHASH_simd16_entry_0001`, with its listing.
struct Attempt {
  std::string stem;
  std::string name;
  std::string machine;
  int entry = 0;
  int simd_width = 0;
  int spill_bytes = 0;
  bool in_binary = false;
};

int NumberAfter(std::string_view text, std::string_view marker) {
  const size_t at = text.rfind(marker);
  return at == std::string_view::npos
             ? 0
             : visa::Cursor(text.substr(at + marker.size())).TakeInteger(0, INT32_MAX).value_or(0);
}

absl::StatusOr<Attempt> ReadListing(const fs::path& path) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::string listing, ReadFile(path.string()));
  Attempt attempt{path.stem().string(), std::string(LineAfter(listing, "//.kernel "))};
  for (const std::string_view key : {"//.platform ", "//.thread_config ", "//.full_options "}) {
    Append(attempt.machine, key, LineAfter(listing, key), "\n");
  }
  attempt.entry = NumberAfter(attempt.stem, "_entry_");
  attempt.simd_width = NumberAfter(attempt.stem, "_simd");
  attempt.spill_bytes = visa::Cursor(LineAfter(listing, "//.spill size ")).TakeInteger(0, INT32_MAX).value_or(0);
  return attempt;
}

// IGC may compile a kernel several times, and need not keep the attempt that spills least. The one that it kept has
// its machine code in the program binary.
absl::StatusOr<std::vector<Attempt>> KeptAttempts(const std::vector<fs::path>& files) {
  std::string binary;
  for (const fs::path& file : files) {
    if (file.extension() == ".progbin" || file.extension() == ".bin") binary += ReadFile(file.string()).value_or("");
  }
  std::vector<Attempt> attempts;
  for (fs::path file : files) {
    if (file.extension() != ".asm") continue;
    SPILLWAY_ASSIGN_OR_RETURN(attempts.emplace_back(), ReadListing(file));
    const absl::StatusOr<std::string> code = ReadFile(file.replace_extension(".dat").string());
    attempts.back().in_binary = code.ok() && Contains(binary, *code);
  }
  std::ranges::stable_sort(attempts, {}, [](const Attempt& a) { return std::tuple(!a.in_binary, -a.simd_width); });
  std::vector<Attempt> kept;
  for (const Attempt& attempt : attempts) {
    if (std::ranges::count(kept, attempt.name, &Attempt::name) == 0) kept.push_back(attempt);
  }
  std::ranges::stable_sort(kept, {}, &Attempt::entry);
  return kept;
}

absl::StatusOr<std::vector<CompiledCode>> CollectDumps(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> files(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(files);
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<Attempt> attempts, KeptAttempts(files));
  std::vector<CompiledCode> compiled;
  for (const Attempt& attempt : attempts) {
    for (const fs::path& file : files) {
      const std::string stem = file.stem().string();
      if (file.extension() != ".visaasm" || (stem != attempt.stem && !stem.starts_with(attempt.stem + "_f"))) continue;
      SPILLWAY_ASSIGN_OR_RETURN(const std::string visa, ReadFile(file.string()));
      const std::string function(visa::WithoutQuotes(LineAfter(visa, ".global_function ")));
      if (!function.empty()) compiled.push_back({function, attempt.machine + visa, std::nullopt});
      // Functions whose address is taken hang from an empty kernel of the compiler's own.
      if (function.empty() && !attempt.name.starts_with("Intel_Symbol_Table")) {
        compiled.push_back({attempt.name, attempt.machine + visa, attempt.spill_bytes});
      }
    }
  }
  return compiled;
}

}  // namespace

absl::StatusOr<std::vector<CompiledCode>> CompileOpenCl(const std::string& path, const OclocOptions& options) {
  if (options.platform.empty()) return BadInput(path, ": OpenCL C needs a platform: pass --platform, such as dg2");
  SPILLWAY_RETURN_IF_ERROR(ReadFile(path).status());
  const std::string source = AbsolutePath(path);
  SPILLWAY_ASSIGN_OR_RETURN(const std::string build_options, BuildOptions(source, options));
  const ScratchFolder folder;
  if (folder.path().empty()) return BadInput("cannot make a temporary folder for ocloc: check TMPDIR");
  std::vector<std::string> settings = {"IGC_ShaderDumpEnable=1",
                                       Concat("IGC_DumpToCustomDir=", folder.path().string())};
  if (options.simd_width != 0) settings.push_back(Concat("IGC_ForceOCLSIMDWidth=", options.simd_width));
  const absl::StatusOr<ProcessResult> run =
      RunProcess({"ocloc", "compile", "-file", source, "-device", visa::OclocDeviceOf(options.platform), "-options",
                  build_options},
                 std::move(settings), folder.path());
  if (absl::IsNotFound(run.status())) {
    return BadInput("OpenCL C needs Intel's compiler, ocloc, which is not on the PATH: install intel-opencl-icd");
  }
  SPILLWAY_RETURN_IF_ERROR(run.status());
  if (!run->succeeded && Contains(run->output, "Cannot get HW Info"))
    return BadInput(path, ": this ocloc is too old for that platform: install a newer one, or pass a .visaasm dump");
  if (!run->succeeded) return BadInput(path, ": ocloc failed:\n", Trim(run->output));
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<CompiledCode> compiled, CollectDumps(folder.path()));
  if (compiled.empty()) return BadInput(path, ": ocloc compiled no kernel");
  return compiled;
}

}  // namespace spillway::tools
