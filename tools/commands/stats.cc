#include <filesystem>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "regalloc/driver/traffic.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/commands/commands.h"
#include "tools/igc/zebin.h"
#include "tools/listing/listing_flow.h"
#include "tools/report/bank_conflicts.h"
#include "tools/report/bound.h"
#include "tools/report/explanation_json.h"
#include "visa/analysis/cycles.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

class StatsCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", files_, "Allocated G4 dumps from any allocator, or listings of IGC");
    machine_.Declare(arguments);
    arguments.Text("--input", "FILE", input_,
                   "The kernel before allocation: also compare one simulated run with its lower bound");
    arguments.Text("--json", "FILE|-", json_, "Write the figures, one JSON object to a line");
  }

  Exit Run() override {
    std::vector<std::string> inputs = files_;
    inputs.insert(inputs.end(), {input_, machine_.target_file});
    if (const absl::Status usage = CheckOutputs(inputs, {{"--json", json_}}); !usage.ok()) return Report(usage);
    const absl::StatusOr<visa::ReadOptions> options = machine_.Resolve();
    if (!options.ok()) return Report(options.status());
    if (!input_.empty() && files_.size() > 1) return Report(BadInput("--input goes with one allocated file"));
    Exit exit = Exit::kSuccess;
    for (const std::string& file : files_) exit = std::max(exit, Report(Measure(file, *options)));
    if (!IsStandardOutput(json_)) exit = std::max(exit, Report(WriteFile("-", text_)));
    if (!json_.empty() && !lines_.empty()) exit = std::max(exit, Report(WriteFile(json_, lines_)));
    return exit;
  }

 private:
  absl::Status Measure(const std::string& file, const visa::ReadOptions& options) {
    if (std::error_code ignored; std::filesystem::is_directory(file, ignored))
      return BadInput(file, ": stats takes the listings in a folder, as in ", file, "/*.asm; explain takes the folder");
    SPILLWAY_ASSIGN_OR_RETURN(const KernelFile read, ReadKernelFile(file));
    if (LooksLikeElf(read.text)) return BadInput(file, ": stats takes a listing; explain takes a binary");
    if (visa::LooksLikeListing(read.text)) return MeasureListing(file, read, options);
    SPILLWAY_ASSIGN_OR_RETURN(const visa::Kernel kernel, LoadKernel(read, options));
    const auto names_variables = [](const visa::Instruction& inst) {
      return std::ranges::any_of(inst.operands, &visa::Operand::is_variable);
    };
    if (std::any_of(kernel.instructions.begin(), kernel.instructions.end(), names_variables)) {
      return BadInput(kernel.path, ": this kernel is not allocated; run `spillsim alloc` on it first");
    }
    SPILLWAY_ASSIGN_OR_RETURN(const visa::FlowGraph graph, visa::BuildFlowGraph(kernel));
    SPILLWAY_ASSIGN_OR_RETURN(const visa::LoopForest loops, visa::FindLoops(kernel, graph));
    nlohmann::ordered_json json = AddFigures(file, kernel, loops);
    if (!input_.empty()) SPILLWAY_RETURN_IF_ERROR(AddRun(kernel, options, json));
    lines_ += JsonLine(json);
    return absl::OkStatus();
  }

  absl::Status MeasureListing(const std::string& file, const KernelFile& read, const visa::ReadOptions& options) {
    if (!input_.empty()) return BadInput(read.path, ": a listing cannot be simulated, so --input does not apply");
    if (options.target || !options.platform.empty() || options.grf_count != 0 || options.finalizer_options)
      return BadInput(read.path, ": a listing states its machine, so no flag can set that");
    SPILLWAY_ASSIGN_OR_RETURN(const visa::Listing listing, visa::ReadListing(read.text, read.path));
    const visa::ListingHeader& header = listing.header;
    if (!listing.described)
      return BadInput(read.path,
                      ": there is no model of this machine's cycles and banks; `spillsim explain` reads the rest");
    SPILLWAY_ASSIGN_OR_RETURN(const visa::ListingFlow flow, visa::FindListingFlow(listing));
    nlohmann::ordered_json json = AddFigures(file, listing.kernel, flow.loops);
    json["igc_spill_bytes"] = header.spill_bytes;
    json["igc_private_bytes"] = header.private_bytes;
    Append(text_, "  IGC's header    ", header.spill_bytes, " bytes of spills, ", header.private_bytes,
           " of private memory\n");
    lines_ += JsonLine(json);
    return absl::OkStatus();
  }

  nlohmann::ordered_json AddFigures(const std::string& file, const visa::Kernel& kernel,
                                    const visa::LoopForest& loops) {
    const regalloc::Traffic traffic = regalloc::CountTraffic(kernel, loops);
    const int conflicts = BankConflicts(kernel);
    const double weighted_conflicts = WeightedBankConflicts(kernel, loops);
    const double cycles = EstimateCycles(kernel, loops);
    nlohmann::ordered_json json = {{"name", StemOf(file)},
                                   {"kernel", kernel.name},
                                   {"platform", kernel.target->name()},
                                   {"output_instructions", kernel.instructions.size()},
                                   {"spill_messages", traffic.spills},
                                   {"fill_messages", traffic.fills},
                                   {"weighted_traffic_rows", traffic.weighted_rows},
                                   {"weighted_traffic_messages", traffic.weighted_messages},
                                   {"estimated_cycles", cycles},
                                   {"highest_spill_end_bytes", traffic.scratch_end_bytes},
                                   {"bank_conflicts", conflicts},
                                   {"weighted_bank_conflicts", weighted_conflicts}};
    text_ += absl::StrFormat(
        "%s\n  instructions    %d\n  spills, fills   %d, %d\n  traffic         %.0f rows in %.0f messages, weighted by "
        "loop depth\n"
        "  bank conflicts  %d, weighted %.0f\n  cycles          %.0f, estimated\n",
        StemOf(file), kernel.instructions.size(), traffic.spills, traffic.fills, traffic.weighted_rows,
        traffic.weighted_messages, conflicts, weighted_conflicts, cycles);
    return json;
  }

  absl::Status AddRun(const visa::Kernel& kernel, visa::ReadOptions options, nlohmann::ordered_json& json) {
    options.target = kernel.target;
    options.grf_count = kernel.grf_count;
    SPILLWAY_ASSIGN_OR_RETURN(const visa::Kernel input, LoadKernel(input_, options));
    SPILLWAY_ASSIGN_OR_RETURN(const RunTraffic run, MeasureRun(input, kernel, /*seed=*/1));
    json["run_traffic_rows"] = run.moved_rows;
    json["run_bound_rows"] = run.bound_rows;
    absl::StrAppendFormat(&text_, "  one run         %.0f rows, against a lower bound of %.1f\n", run.moved_rows,
                          run.bound_rows);
    return absl::OkStatus();
  }

  std::vector<std::string> files_;
  std::string input_;
  std::string json_;
  MachineFlags machine_;
  std::string text_;
  std::string lines_;
};

}  // namespace

std::unique_ptr<Command> MakeStats() { return std::make_unique<StatsCommand>(); }

}  // namespace spillway::tools
