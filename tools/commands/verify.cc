#include "regalloc/check/checker.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/commands/commands.h"
#include "visa/analysis/loops.h"
#include "visa/legalize/legalize.h"
#include "visa/sim/compare.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

class VerifyCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("INPUT", input_, "The kernel before allocation");
    arguments.Required("ALLOCATED", allocated_, "The same kernel after it, as a G4 dump");
    machine_.Declare(arguments);
    arguments.Flag("--require-proof", require_proof_,
                   "Exit with 1 for a result that is not proved, even if no run shows it wrong");
  }

  Exit Run() override { return Report(Compare()); }

 private:
  static absl::Status CheckPair(const visa::Kernel& input, const visa::Kernel& output) {
    if (input.allocated)
      return BadInput(input.path, ": this dump is allocated already; the input comes first, then the allocated kernel");
    for (const visa::Instruction& inst : output.instructions) {
      if (std::ranges::any_of(inst.operands, &visa::Operand::is_variable))
        return BadInput(output.path, ":", inst.line, ": this kernel is not allocated: it still names variables");
    }
    if (input.target->name() != output.target->name()) {
      return BadInput(input.path, " is for ", input.target->name(), ", but ", output.path, " is for ",
                      output.target->name());
    }
    SPILLWAY_ASSIGN_OR_RETURN(const visa::FlowGraph graph, visa::FlowGraph::Build(input));
    return visa::LoopForest::Build(input, graph).status();
  }

  absl::Status Compare() const {
    SPILLWAY_ASSIGN_OR_RETURN(visa::ReadOptions options, machine_.Resolve());
    SPILLWAY_ASSIGN_OR_RETURN(const visa::Kernel output, LoadKernel(allocated_, options));
    // The allocated dump says which machine and mode the input was allocated for.
    options.target = output.target;
    options.grf_count = output.grf_count;
    SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel input, LoadKernel(input_, options));
    if (machine_.legalize) {
      SPILLWAY_ASSIGN_OR_RETURN(input, visa::Legalize(input));
    }
    SPILLWAY_RETURN_IF_ERROR(CheckPair(input, output));

    const regalloc::CheckResult proof = regalloc::Check(input, output, {.spill_offset_bytes = output.private_bytes});
    const bool proved = proof.verdict == regalloc::Verdict::kProved;
    if (proof.verdict == regalloc::Verdict::kWrong) return WrongResult("wrong: ", proof.reason);
    const absl::Status run = visa::CompareRuns(input, output, {.spill_offset_bytes = output.private_bytes});
    if (!run.ok()) return WrongResult("wrong: ", run.message(), proved ? "" : "\nThe proof fails at ", proof.reason);
    if (!proved && require_proof_) return WrongResult("not proved: ", proof.reason);
    return WriteFile(
        "-", proved ? "proved: the allocation is correct on every path\n"
                    : Concat("not proved, but every simulated run agrees\nThe proof fails at ", proof.reason, "\n"));
  }

  std::string input_;
  std::string allocated_;
  MachineFlags machine_;
  bool require_proof_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeVerify() { return std::make_unique<VerifyCommand>(); }

}  // namespace spillway::tools
