// `spillsim optimize`.
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_join.h"
#include "tools/cli/files.h"
#include "tools/cli/outputs.h"
#include "tools/cli/parallel.h"
#include "tools/commands/commands.h"
#include "tools/optimize/binary_folder.h"
#include "tools/optimize/optimizer.h"
#include "tools/optimize/stock_driver.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// Overwrites the terminal's last line.
void ShowProgress(std::string_view doing) {
  constexpr size_t kWidth = 78;
  if (isatty(STDERR_FILENO) == 0) return;
  std::string line(doing.substr(0, kWidth));
  std::ranges::replace_if(line, absl::ascii_iscntrl, ' ');
  PrintError(Concat("\r\x1b[K", line));
}

// The work takes long, so this is found out first.
absl::Status CheckCanWrite(const std::string& path, bool is_folder) {
  namespace fs = std::filesystem;
  if (path.empty() || DescriptorNamedBy(path)) return absl::OkStatus();
  std::error_code error;
  fs::path place = fs::absolute(path, error).lexically_normal();
  if (fs::exists(place, error) && fs::is_directory(place, error) != is_folder)
    return BadInput(path, ": cannot write: it is ", is_folder ? "not a folder" : "a folder");
  if (is_folder && !place.has_filename()) place = place.parent_path();
  if (!fs::exists(place, error)) place = place.parent_path() / "";
  if (access(place.c_str(), W_OK) == 0) return absl::OkStatus();
  return BadInput(path, ": cannot write: ", std::generic_category().message(errno));
}

class OptimizeCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    constexpr int kMostThreads = 1024;
    constexpr int kMostSeconds = 1'000'000;
    arguments.Required("INPUT", input_, "A zebin, ocloc's archive, a folder of those, SPIR-V or a .cl file");
    arguments.Text("-o,--output", "FILE|DIR", output_, "Write the new binary, or the new folder, here (required)");
    arguments.Text("--platform", "NAME", source_.platform,
                   "OpenCL C or SPIR-V: the GPU to build for, such as bmg. Several, as in bmg,mtl, give an archive");
    arguments.List("-D", "NAME[=VALUE]", source_.defines, "OpenCL C: define a macro");
    arguments.List("-I", "DIR", source_.include_folders, "OpenCL C: look for headers here too");
    arguments.List("--cl-options", "TEXT", build_options_,
                   "OpenCL C or SPIR-V: your build options, as in --cl-options=-cl-std=CL3.0");
    arguments.List("--kernel", "NAME", kernels_, "Try only this kernel; may be given several times");
    arguments.Text("--json", "FILE|-", json_, "Write one line of JSON for each kernel");
    arguments.Text("--keep", "DIR", keep_, "Leave the vISA and the listings, before and after, in this folder");
    arguments.Number("-j,--jobs", "N", threads_, 0, kMostThreads, "Use this many threads (default: all cores)");
    arguments.Number("--time-limit", "SECONDS", seconds_, 1, kMostSeconds,
                     "Give up if one run of the driver takes longer (default: 600)");
    arguments.Flag("--fewest-registers", fewest_registers_,
                   "For testing: spill nearly everything, and keep the result although it is slower");
  }

  Exit Run() override {
    const absl::Status status = Optimize();
    ShowProgress("");
    return Report(status);
  }

 private:
  absl::Status Optimize() {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(input_, ignored);
    SPILLWAY_RETURN_IF_ERROR(CheckPaths(is_folder));
    SPILLWAY_ASSIGN_OR_RETURN(std::string bytes, is_folder ? absl::StatusOr<std::string>("") : ReadFile(input_));
    SPILLWAY_RETURN_IF_ERROR(CheckSourceFlags(bytes, is_folder));
    SPILLWAY_RETURN_IF_ERROR(StockDriver::CheckPresent());
    NoteIgnoredSettings();
    const OptimizeOptions options = Options();
    ChangedFiles changes;
    if (is_folder) {
      SPILLWAY_ASSIGN_OR_RETURN(changes, OptimizeFolder(input_, options, report_));
    } else {
      if (!source_.platform.empty()) {
        ShowProgress(Concat("building ", input_));
        SPILLWAY_ASSIGN_OR_RETURN(bytes,
                                  StockDriver(options.search.time_limit).Compile(input_, source_, report_.notes));
      }
      SPILLWAY_ASSIGN_OR_RETURN(bytes, OptimizeBinary(bytes, input_ == "-" ? "<stdin>" : input_, "", options, report_));
    }
    ShowProgress("");
    for (const std::string& name : kernels_) {
      if (std::ranges::count(report_.kernels, name, &KernelOutcome::name) == 0)
        return BadInput(input_, ": there is no kernel named ", name);
    }
    SPILLWAY_RETURN_IF_ERROR(WriteKeptFiles());
    SPILLWAY_RETURN_IF_ERROR(is_folder ? CopyFolderWithChanges(input_, changes, output_) : WriteFile(output_, bytes));
    return WriteReport();
  }

  OptimizeOptions Options() const {
    OptimizeOptions options{.kernels = kernels_, .keep_files = !keep_.empty(), .progress = ShowProgress};
    options.search.threads = ThreadsFor(threads_, INT32_MAX);
    options.search.time_limit = std::chrono::seconds(seconds_);
    options.search.fewest_registers = fewest_registers_;
    return options;
  }

  absl::Status CheckPaths(bool is_folder) const {
    if (output_.empty()) return BadInput("optimize needs a place for its result: pass -o");
    SPILLWAY_RETURN_IF_ERROR(CheckOutputs({input_}, {{"-o", output_}, {"--json", json_}}));
    if (IsStandardOutput(output_) && IsStandardOutput(json_))
      return BadInput("only one output can go to standard output");
    if (is_folder) {
      if (DescriptorNamedBy(output_)) return BadInput(input_, ": the output for a folder is a folder");
      for (const std::string& path : {output_, json_, keep_}) {
        if (path.empty() || DescriptorNamedBy(path)) continue;
        if (LiesWithin(path, input_)) return BadInput(path, ": this lies in the input, which is never changed");
        if (path != output_ && LiesWithin(path, output_)) return BadInput(path, ": this lies in the output folder");
      }
      if (keep_ == output_ || json_ == output_) return BadInput(output_, ": two outputs would be written there");
      SPILLWAY_RETURN_IF_ERROR(CheckFolderIsFree(output_));
    }
    SPILLWAY_RETURN_IF_ERROR(CheckCanWrite(output_, is_folder));
    SPILLWAY_RETURN_IF_ERROR(CheckCanWrite(json_, false));
    return CheckCanWrite(keep_, true);
  }

  // Leaves a platform in `source_` only if the input is to be compiled.
  absl::Status CheckSourceFlags(std::string_view bytes, bool is_folder) {
    source_.spirv = bytes.starts_with("\x03\x02\x23\x07");
    source_.build_options = absl::StrJoin(build_options_, " ");
    const bool has_macros = !source_.defines.empty() || !source_.include_folders.empty();
    if (is_folder || !(source_.spirv || input_.ends_with(".cl"))) {
      if (has_macros || !build_options_.empty())
        return BadInput(input_, ": build options only apply to OpenCL C or SPIR-V");
      if (!std::exchange(source_.platform, "").empty())
        report_.notes.emplace_back("A binary names its own platform, so --platform is ignored.");
      return absl::OkStatus();
    }
    if (DescriptorNamedBy(input_)) return BadInput("ocloc reads SPIR-V only from a file: give its name");
    if (source_.platform.empty())
      return BadInput(input_, ": ", source_.spirv ? "SPIR-V" : "OpenCL C",
                      " needs a platform: pass --platform, such as bmg");
    if (source_.spirv && has_macros) report_.notes.emplace_back("-D and -I only apply to a .cl file.");
    return absl::OkStatus();
  }

  void NoteIgnoredSettings() {
    std::vector<std::string> names = DriverSettings();
    for (std::string& name : names) name.resize(std::min(name.find('='), name.size()));
    if (!names.empty())
      report_.notes.push_back(Concat("The driver ran without these variables: ", absl::StrJoin(names, ", "), "."));
  }

  absl::Status WriteKeptFiles() const {
    std::error_code ignored;
    if (!keep_.empty()) std::filesystem::create_directory(keep_, ignored);
    for (const auto& [name, text] : report_.kept_files) {
      const std::filesystem::path path = std::filesystem::path(keep_) / name;
      SPILLWAY_RETURN_IF_ERROR(CheckOutputs({input_}, {{"--keep", path}, {"-o", output_}, {"--json", json_}}));
      std::filesystem::create_directories(path.parent_path(), ignored);
      SPILLWAY_RETURN_IF_ERROR(WriteFile(path, text));
    }
    return absl::OkStatus();
  }

  absl::Status WriteReport() const {
    std::string lines;
    std::string json;
    for (const KernelOutcome& outcome : report_.kernels) {
      lines += OutcomeText(outcome);
      json += OutcomeJson(outcome);
    }
    if (!json_.empty()) SPILLWAY_RETURN_IF_ERROR(WriteFile(json_, json));
    if (IsStandardOutput(output_)) {
      PrintError(lines);
    } else if (!IsStandardOutput(json_)) {
      SPILLWAY_RETURN_IF_ERROR(WriteFile("-", lines));
    }
    if (report_.kernels.empty()) PrintError("note: There is no kernel.\n");
    for (const std::string& note : report_.notes) PrintError(Concat("note: ", note, "\n"));
    return absl::OkStatus();
  }

  std::string input_;
  std::string output_;
  std::string json_;
  std::string keep_;
  OclocOptions source_;
  std::vector<std::string> build_options_;
  std::vector<std::string> kernels_;
  int threads_ = 0;
  int seconds_ = static_cast<int>(SearchOptions().time_limit.count());
  bool fewest_registers_ = false;
  OptimizeReport report_;
};

}  // namespace

std::unique_ptr<Command> MakeOptimize() { return std::make_unique<OptimizeCommand>(); }

}  // namespace spillway::tools
