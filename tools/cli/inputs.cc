#include "tools/cli/inputs.h"

#include <filesystem>

#include "absl/strings/numbers.h"
#include "regalloc/api/conversions.h"
#include "tools/cli/files.h"
#include "tools/cli/kernel_file.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/target/target_json.h"

namespace spillway::tools {
namespace {

absl::StatusOr<std::shared_ptr<const visa::Target>> LoadTargetFile(const std::string& path) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  SPILLWAY_ASSIGN_OR_RETURN(visa::TargetDescription description, visa::ReadTarget(text, path));
  return visa::Target::Create(std::move(description));
}

// For vISA text that has been read.
void NoteAssumedPlatform(std::string_view text, const visa::ReadOptions& options) {
  const std::string assumed = visa::AssumedPlatform(text, options);
  if (assumed.empty()) return;
  PrintError(
      Concat(options.path, ": note: the file names no platform, so ", assumed, " is assumed; --platform sets it\n"));
}

}  // namespace

void MachineFlags::Declare(Arguments& arguments, bool allow_auto_grf) {
  DeclareAllButLegalize(arguments, allow_auto_grf);
  arguments.Flag("--legalize", legalize,
                 "Rewrite operands that are in the wrong register bank, instead of refusing them");
}

void MachineFlags::DeclareAllButLegalize(Arguments& arguments, bool allow_auto_grf) {
  allow_auto_grf_ = allow_auto_grf;
  arguments.Text("--platform", "P", platform,
                 "Such as dg2, mtl, arl, pvc, bmg, lnl, ptl, cri or nvl; replaces the file's //.platform");
  arguments.Text("--target", "FILE", target_file, "A target description in JSON, in place of a built-in platform");
  arguments.Text("--grf", allow_auto_grf ? "N|auto" : "N", grf,
                 "The hardware's register mode; replaces the file's numGRF");
  arguments.Text("--options", "TEXT", finalizer_options,
                 "Finalizer options, as in --options=-enablePreemption, or '' for none; replaces //.full_options");
}

absl::StatusOr<ParseOptions> MachineFlags::ForParsing() const {
  ParseOptions options{.finalizer_options = finalizer_options, .platform = platform};
  if (!platform.empty() && !target_file.empty()) return BadInput("give --platform or --target, not both");
  if (std::error_code ignored;
      !std::filesystem::exists(target_file, ignored) && visa::BuiltinDescription(target_file).ok())
    return BadInput("--target takes a JSON file; for a built-in machine, give --platform ", target_file);
  if (!platform.empty()) SPILLWAY_RETURN_IF_ERROR(visa::BuiltinDescription(platform).status());
  const bool is_auto = allow_auto_grf_ && grf == "auto";
  if (!grf.empty() && !is_auto && (!absl::SimpleAtoi(grf, &options.grf_count) || options.grf_count <= 0)) {
    return BadInput("--grf: '", grf, "' is not a number of GRFs");
  }
  if (!target_file.empty()) {
    SPILLWAY_ASSIGN_OR_RETURN(const std::string text, ReadFile(target_file));
    SPILLWAY_ASSIGN_OR_RETURN(options.target, spillway::Target::FromNamedJson(text, target_file));
  }
  return options;
}

absl::StatusOr<visa::ReadOptions> MachineFlags::Resolve() const {
  SPILLWAY_ASSIGN_OR_RETURN(const ParseOptions options, ForParsing());
  return api::ToReadOptions(options);
}

absl::StatusOr<std::shared_ptr<const visa::Target>> LoadTarget(const std::string& name_or_path) {
  absl::StatusOr<std::shared_ptr<const visa::Target>> builtin = visa::BuiltinTarget(name_or_path);
  std::error_code ignored;
  const bool is_path = name_or_path == "-" || name_or_path.find_first_of("./") != std::string::npos ||
                       std::filesystem::exists(name_or_path, ignored);
  return builtin.ok() || !is_path ? builtin : LoadTargetFile(name_or_path);
}

absl::StatusOr<spillway::Kernel> ParseKernel(const std::string& path, ParseOptions options) {
  SPILLWAY_ASSIGN_OR_RETURN(const KernelFile file, ReadKernelFile(path));
  const std::string& text = file.text;
  options.path = file.path;
  SPILLWAY_ASSIGN_OR_RETURN(spillway::Kernel kernel, spillway::Kernel::Parse(text, options));
  if (kernel.from_visa()) NoteAssumedPlatform(text, api::ToReadOptions(options));
  return kernel;
}

absl::StatusOr<visa::Kernel> LoadKernel(const std::string& path, visa::ReadOptions options) {
  SPILLWAY_ASSIGN_OR_RETURN(const KernelFile file, ReadKernelFile(path));
  return LoadKernel(file, std::move(options));
}

absl::StatusOr<visa::Kernel> LoadKernel(const KernelFile& file, visa::ReadOptions options) {
  const std::string& text = file.text;
  options.path = file.path;
  if (!visa::LooksLikeVisa(text)) return visa::ReadKernel(text, options);
  absl::StatusOr<visa::Kernel> kernel = visa::ReadVisa(text, options);
  if (kernel.ok()) NoteAssumedPlatform(text, options);
  return kernel;
}

std::string NameInMessages(const std::string& path) { return path == "-" ? "<stdin>" : path; }

std::string StemOf(const std::string& path) {
  return path == "-" ? "stdin" : std::filesystem::path(path).stem().string();
}

}  // namespace spillway::tools
