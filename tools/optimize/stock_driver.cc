#include "tools/optimize/stock_driver.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_join.h"
#include "tools/cli/dump_name.h"
#include "tools/cli/files.h"
#include "tools/igc/zebin.h"
#include "tools/optimize/ze_info.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/target/platforms.h"

namespace spillway::tools {
namespace {

constexpr std::string_view kCrashed = "ocloc crashed";
constexpr std::string_view kWhereToGetIt =
    "Intel's GPU driver has it, and `tools/dev driver` gets the latest into build/driver/bin";

bool IsOnPath(std::string_view program) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(Split(path == nullptr ? "/bin:/usr/bin" : path, ":"), [&](std::string_view folder) {
    const std::string file = Concat(folder, "/", program);
    return IsFile(file) && access(file.c_str(), X_OK) == 0;
  });
}

// ocloc and IGC catch their own faults, and then end as if the input were wrong.
bool AdmitsACrash(const ProcessResult& run) {
  return !run.succeeded && (Contains(run.output, "Internal Compiler Error") ||
                            Contains(run.output, "Segmentation fault") || Contains(run.output, "std::bad_alloc"));
}

std::string DeviceList(const std::string& platforms) {
  std::vector<std::string> devices;
  for (const std::string_view platform : Split(platforms, ",")) devices.push_back(visa::OclocDeviceOf(platform));
  return absl::StrJoin(devices, ",");
}

absl::StatusOr<std::string> RestatedForNarrowGrfs(const std::string& bytes) {
  constexpr int kNarrowGrfBytes = 32;
  SPILLWAY_ASSIGN_OR_RETURN(Zebin zebin, ReadZebin(bytes, ""));
  const absl::StatusOr<std::shared_ptr<const visa::Target>> target = visa::BuiltinTarget(zebin.platform);
  if (target.ok() && (*target)->grf_bytes() == kNarrowGrfBytes) return BadInput("its GRFs are narrow already");
  SPILLWAY_ASSIGN_OR_RETURN(zebin.file.Find(".ze_info")->bytes,
                            WithHalfSizedLocalIds(SectionText(zebin.file, ".ze_info")));
  return WriteElf(zebin.file);
}

}  // namespace

absl::Status StockDriver::CheckPresent() {
  for (const std::string_view program : {"ocloc", "iga64"}) {
    if (!IsOnPath(program)) return absl::UnavailableError(Concat(program, " is not on the PATH. ", kWhereToGetIt));
  }
  return absl::OkStatus();
}

absl::StatusOr<ProcessResult> StockDriver::Run(std::vector<std::string> arguments, std::vector<std::string> settings,
                                               const ScratchFolder& folder) const {
  if (folder.path().empty()) return absl::UnavailableError("cannot make a temporary folder for ocloc: check TMPDIR");
  arguments.insert(arguments.begin(), "ocloc");
  absl::StatusOr<ProcessResult> run = RunProcess(std::move(arguments), std::move(settings), folder.path(), limit_);
  if (!run.ok()) return absl::UnavailableError(run.status().message());
  if (run->timed_out)
    return absl::UnavailableError(
        Concat("ocloc did not finish in ", limit_.count(), " s; --time-limit gives it longer"));
  if (run->crashed || AdmitsACrash(*run)) return absl::UnavailableError(Concat(kCrashed, LastWordsOf(*run)));
  return run;
}

// `ocloc validate` takes every GRF to have 32 bytes, so it refuses the driver's own SIMD16 kernels for later GPUs at
// their local ids. It then judges the rest in a copy that states those as it expects.
absl::StatusOr<std::string> StockDriver::Objection(const std::string& zebin) const {
  SPILLWAY_ASSIGN_OR_RETURN(std::string objection, Validate(zebin));
  if (!Contains(objection, "Invalid size for argument of type local_id")) return objection;
  const absl::StatusOr<std::string> copy = RestatedForNarrowGrfs(zebin);
  if (!copy.ok()) return objection;
  return Validate(*copy);
}

absl::StatusOr<std::string> StockDriver::Validate(const std::string& zebin) const {
  const ScratchFolder folder;
  if (const absl::Status status = folder.path().empty() ? absl::OkStatus() : WriteFile(folder.path() / "zebin", zebin);
      !status.ok())
    return absl::UnavailableError(status.message());
  SPILLWAY_ASSIGN_OR_RETURN(const ProcessResult run, Run({"validate", "-file", "zebin"}, {}, folder));
  if (run.succeeded && Contains(run.output, "Binary is VALID")) return "";
  const size_t errors = run.output.find("detected errors");
  if (errors == std::string::npos && !Contains(run.output, "INVALID"))
    return absl::UnavailableError(Concat("`ocloc validate` does not work", LastWordsOf(run)));
  const std::vector<std::string_view> lines =
      Split(std::string_view(run.output).substr(std::min(errors, run.output.size())), "\n");
  return lines.size() < 2 ? "it is invalid" : std::string(Trim(lines[1]));
}

absl::StatusOr<std::string> StockDriver::Compile(const std::string& path, OclocOptions options,
                                                 std::vector<std::string>& notes) const {
  const std::string devices = DeviceList(options.platform);
  const ScratchFolder folder;
  const auto build = [&]() -> absl::StatusOr<ProcessResult> {
    SPILLWAY_ASSIGN_OR_RETURN(std::vector<std::string> arguments, CompileArguments(path, options, devices));
    arguments.insert(arguments.end(), {"--format", "zebin", "-output", "built", "-output_no_suffix"});
    return Run(std::move(arguments), {}, folder);
  };
  SPILLWAY_ASSIGN_OR_RETURN(const ProcessResult run, build());
  if (LacksDevice(run))
    return BadInput(path, ": this ocloc does not know the platform '", devices,
                    "'. `tools/dev driver` gets the latest");
  if (!run.succeeded) {
    absl::Status failure = BadInput(path, ": ocloc failed:\n", Trim(run.output));
    if (options.spirv || Contains(options.build_options, "-cl-std=")) return failure;
    options.build_options += " -cl-std=CL2.0";
    SPILLWAY_ASSIGN_OR_RETURN(const ProcessResult again, build());
    if (!again.succeeded) return failure;
    notes.emplace_back("The source only builds with -cl-std=CL2.0, so that was added. --cl-options sets the version.");
  }
  for (const char* name : {"built.bin", "built", "built.ar"}) {
    if (!IsFile(folder.path() / name)) continue;
    SPILLWAY_ASSIGN_OR_RETURN(std::string bytes, ReadFile(folder.path() / name));
    if (Contains(bytes, ".ze_info")) return bytes;
    return BadInput(path, ": ocloc finds no kernel in it, so it is empty or damaged");
  }
  return absl::UnavailableError(Concat("ocloc wrote no binary", LastWordsOf(run)));
}

bool IsCrash(const absl::Status& status) { return ToStd(status.message()).starts_with(kCrashed); }

bool LacksDevice(const ProcessResult& run) {
  return !run.succeeded && (Contains(run.output, "Cannot get HW Info") || Contains(run.output, "Unknown device"));
}

std::string LastWordsOf(const ProcessResult& run) {
  constexpr size_t kMostCharacters = 200;
  std::vector<std::string_view> lines = Split(run.output, "\n");
  std::erase_if(lines, [](std::string_view line) {
    return Trim(line).empty() || line.starts_with("Command was") || line.starts_with("Build failed with");
  });
  return lines.empty() ? "" : Concat(": ", Trim(lines.back()).substr(0, kMostCharacters));
}

}  // namespace spillway::tools
