#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <chrono>
#include <filesystem>

#include "absl/strings/str_format.h"
#include "spillway/allocator.h"
#include "tools/cli/alloc_flags.h"
#include "tools/cli/dump_name.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/cli/parallel.h"
#include "tools/commands/alloc_json.h"
#include "tools/commands/commands.h"
#include "tools/listing/header.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// What is printed for one file, once all are done, so that the order does not depend on threads.
struct FileOutcome {
  absl::Status status;
  std::string row;
  std::string json;
  std::string debug_info;
  bool estimate = false;
};

class AllocCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", files_, "G4 dumps or .visaasm files; - is standard input");
    arguments.Text("-o,--output", "FILE", output_, "Write the allocated kernel here; - is standard output");
    arguments.Text("--out-dir", "DIR", out_dir_, "Write NAME.g4, or NAME.asm, for each input");
    machine_.Declare(arguments, /*allow_auto_grf=*/true);
    arguments.Number("--grf-threshold", "ROWS", grf_threshold_,
                     "The weighted traffic that --grf auto accepts (default: 0)");
    flags_.Declare(arguments);
    arguments.Text("--dpas-precisions", "SRC1.SRC2", dpas_precisions_,
                   "For --emit asm, such as bf.bf; dumps omit them");
    arguments.Flag("--reorder", flags_.reorder,
                   "Let instructions change places within a block, where that saves cycles");
    arguments.Flag("--verify", verify_, "Prove and simulate each result");
    arguments.Number("--max-traffic", "ROWS", max_traffic_, "Exit with 1 if a kernel's weighted traffic is above this");
    arguments.Text("--json", "FILE|-", json_, "Write the figures, one JSON object to a line");
    arguments.Text("--debug-info", "FILE", debug_info_, "Write where each variable lives, as JSON");
    arguments.Number("-j,--jobs", "N", jobs_, 0, 1024, "Allocate this many files at once; 0 for one on each core");
    arguments.Flag("-v,--verbose", verbose_, "Log the phases; -vv also logs each decision");
  }

  Exit Run() override {
    if (const absl::Status usage = SetUp(); !usage.ok()) return Report(usage);
    std::vector<FileOutcome> outcomes(files_.size());
    std::vector<Allocator> allocators(ThreadsFor(jobs_, Count(files_)));
    RunInParallel(Count(files_), Count(allocators), "files", [&](int index, int thread) {
      outcomes[index].status = Process(files_[index], allocators[thread], outcomes[index]);
    });
    return Print(outcomes);
  }

 private:
  std::string OutputPathOf(const std::string& file) const {
    if (out_dir_.empty()) return output_;
    return (std::filesystem::path(out_dir_) / Concat(StemOf(file), flags_.emit == "asm" ? ".asm" : ".g4")).string();
  }

  absl::Status CheckPaths() const {
    if (!output_.empty() && !out_dir_.empty()) return BadInput("give -o or --out-dir, not both");
    if (!output_.empty() && files_.size() > 1) return BadInput("-o takes one input; use --out-dir for several");
    std::vector<Output> outputs = {{"--json", json_}, {"--debug-info", debug_info_}};
    for (const std::string& file : files_) outputs.push_back({file, OutputPathOf(file)});
    std::vector<std::string> inputs = files_;
    inputs.push_back(machine_.target_file);
    // vISA takes its machine from IGC's listing beside it.
    for (const std::string& file : files_) {
      const DumpName name = DumpName::Parse(file);
      const std::string listing = (name.folder / (name.stem + ".asm")).string();
      if (name.is_visa() && IsFile(listing) && visa::LooksLikeListing(ReadFile(listing).value_or("")))
        inputs.push_back(listing);
    }
    return CheckOutputs(inputs, outputs);
  }

  absl::Status SetUp() {
    SPILLWAY_RETURN_IF_ERROR(CheckPaths());
    if (grf_threshold_ && machine_.grf != "auto") return BadInput("--grf-threshold needs --grf auto");
    SPILLWAY_ASSIGN_OR_RETURN(parse_options_, machine_.ForParsing());
    std::error_code error;
    if (!out_dir_.empty()) std::filesystem::create_directories(out_dir_, error);
    if (error) return BadInput(out_dir_, ": cannot make the folder: ", error.message());
    if (verbose_ > 0) {
      logger_ = std::make_unique<spdlog::logger>("spillsim", std::make_shared<spdlog::sinks::stderr_sink_mt>());
      logger_->set_pattern("[%T.%f] %v");
    }
    for (const std::string& file : files_) name_width_ = std::max(name_width_, Count(StemOf(file)));
    return absl::OkStatus();
  }

  absl::StatusOr<Options> OptionsFor(const Kernel& kernel, std::string_view path) const {
    SPILLWAY_ASSIGN_OR_RETURN(Options options, flags_.OptionsFor(kernel, path));
    options.legalize = machine_.legalize;
    if (machine_.grf == "auto") options.auto_grf_threshold = grf_threshold_.value_or(0);
    options.record_locations = !debug_info_.empty();
    if (logger_) options.logger = [this](std::string_view line) { logger_->info(line); };
    options.log_level = verbose_ > 1 ? LogLevel::kDecisions : LogLevel::kPhases;
    return options;
  }

  absl::Status Process(const std::string& file, Allocator& allocator, FileOutcome& outcome) const {
    const std::string path = NameInMessages(file);
    SPILLWAY_ASSIGN_OR_RETURN(const Kernel kernel, ParseKernel(file, parse_options_));
    SPILLWAY_ASSIGN_OR_RETURN(const Options options, OptionsFor(kernel, path));

    const auto start = std::chrono::steady_clock::now();
    SPILLWAY_ASSIGN_OR_RETURN(const Result result, allocator.Allocate(kernel, options));
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;

    if (const absl::Status verdict = verify_ ? result.Verify() : absl::OkStatus(); !verdict.ok())
      return WrongResult(path, ": the allocation failed verification; please report this\n", verdict.message());
    SPILLWAY_ASSIGN_OR_RETURN(const std::vector<Relocation> relocations, WriteKernel(result, OutputPathOf(file)));
    AllocSummary summary{StemOf(file), result, relocations, time.count(), verify_};
    if (!json_.empty()) {
      SPILLWAY_ASSIGN_OR_RETURN(summary.estimated_cycles, result.EstimateCycles());
    }
    outcome = {absl::OkStatus(), RowOf(summary), json_.empty() ? "" : SummaryJson(summary),
               debug_info_.empty() ? "" : DebugInfoJson(summary), kernel.from_visa()};
    const double rows = result.statistics().weighted_rows;
    if (max_traffic_ && rows > *max_traffic_)
      return DoesNotFit(path, ": the spill traffic of ", rows, " rows is above the limit of ", *max_traffic_);
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Relocation>> WriteKernel(const Result& result, const std::string& path) const {
    Assembly printed;
    if (flags_.emit == "asm") {
      SPILLWAY_ASSIGN_OR_RETURN(printed, result.ToAssembly(dpas_precisions_));
    } else if (!path.empty()) {
      printed.text = result.output().ToText();
    }
    if (!path.empty()) SPILLWAY_RETURN_IF_ERROR(WriteFile(path, printed.text));
    return std::move(printed.relocations);
  }

  std::string Heading() const {
    return absl::StrFormat("%-*s  %9s  %6s  %6s  %12s  %13s  %8s\n", name_width_, "kernel", "peak/GRFs", "spills",
                           "fills", "traffic rows", "scratch bytes", "time");
  }

  std::string RowOf(const AllocSummary& summary) const {
    const Statistics& stats = summary.result.statistics();
    return absl::StrFormat("%-*s  %9s  %6d  %6d  %12.0f  %13d  %5.1f ms%s\n", name_width_, summary.name,
                           Concat(stats.peak_pressure_grfs, "/", stats.available_grfs), stats.spills, stats.fills,
                           stats.weighted_rows, summary.result.scratch_bytes(), summary.alloc_microseconds / 1000,
                           verify_ ? "  verified" : "");
  }

  Exit Print(const std::vector<FileOutcome>& outcomes) const {
    Exit exit = Exit::kSuccess;
    FileOutcome all;
    for (const FileOutcome& outcome : outcomes) {
      exit = std::max(exit, Report(outcome.status));
      all.row += outcome.row;
      all.json += outcome.json;
      all.debug_info += outcome.debug_info;
      all.estimate |= outcome.estimate;
    }
    if (all.row.empty()) return exit;
    const std::string table =
        Concat(Heading(), all.row,
               all.estimate ? "Figures from vISA text are estimates of what IGC's allocator will see.\n" : "");
    const bool output_is_taken = std::ranges::any_of(std::array{output_, json_, debug_info_}, IsStandardOutput);
    if (!output_is_taken) exit = std::max(exit, Report(WriteFile("-", table)));
    if (IsStandardOutput(output_)) PrintError(table);
    if (!json_.empty()) exit = std::max(exit, Report(WriteFile(json_, all.json)));
    if (!debug_info_.empty()) exit = std::max(exit, Report(WriteFile(debug_info_, all.debug_info)));
    return exit;
  }

  std::vector<std::string> files_;
  std::string output_;
  std::string out_dir_;
  std::string json_;
  std::string debug_info_;
  MachineFlags machine_;
  AllocFlags flags_;
  std::string dpas_precisions_;
  std::optional<double> grf_threshold_;
  std::optional<double> max_traffic_;
  int jobs_ = 1;
  bool verify_ = false;
  int verbose_ = 0;

  ParseOptions parse_options_;
  std::unique_ptr<spdlog::logger> logger_;
  int name_width_ = 6;
};

}  // namespace

std::unique_ptr<Command> MakeAlloc() { return std::make_unique<AllocCommand>(); }

}  // namespace spillway::tools
