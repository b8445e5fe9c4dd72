// `spillsim problem` and `spillsim replay`.
#include "regalloc/driver/allocate.h"
#include "spill/problem/machine_access.h"
#include "spillway/host.h"
#include "tools/cli/alloc_flags.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/commands/commands.h"
#include "tools/report/problem_answer.h"
#include "visa/legalize/legalize.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

class ProblemCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("KERNEL", file_, "A G4 dump or a .visaasm file; - is standard input");
    arguments.Text("-o,--output", "FILE", output_, "Write here instead of to standard output");
    machine_.Declare(arguments);
    flags_.DeclareLimits(arguments);
  }

  Exit Run() override { return Report(Export()); }

 private:
  absl::Status Export() const {
    SPILLWAY_RETURN_IF_ERROR(CheckOutputs({file_, machine_.target_file}, {{"-o", output_}}));
    SPILLWAY_ASSIGN_OR_RETURN(const visa::ReadOptions read_options, machine_.Resolve());
    SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel kernel, LoadKernel(file_, read_options));
    SPILLWAY_ASSIGN_OR_RETURN(const Options options, flags_.For(kernel));
    if (machine_.legalize && !kernel.allocated) {
      SPILLWAY_ASSIGN_OR_RETURN(kernel, visa::Legalize(kernel));
    }
    SPILLWAY_ASSIGN_OR_RETURN(const host::Problem problem, regalloc::Allocator::Lower(kernel, options));
    return WriteFile(output_, ToText(host::MachineAccess::Make(kernel.target), problem));
  }

  std::string file_;
  std::string output_ = "-";
  MachineFlags machine_;
  AllocFlags flags_;
};

class ReplayCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", file_, "A problem, from host::ToText or `spillsim problem`; - is standard input");
    arguments.Choice("--mode", mode_, {"color", "linear"}, "Colouring, or a quicker linear scan");
    arguments.Flag("--list", list_, "Print each instruction with its places, and the edits between them");
    arguments.Text("--json", "FILE|-", json_, "Write the whole answer");
  }

  Exit Run() override { return Report(Replay()); }

 private:
  absl::Status Replay() const {
    if (list_ && IsStandardOutput(json_)) return BadInput("--list and --json cannot both go to standard output");
    SPILLWAY_RETURN_IF_ERROR(CheckOutputs({file_}, {{"--json", json_}}));
    SPILLWAY_ASSIGN_OR_RETURN(const std::string text, ReadFile(file_));
    const auto read = host::FromText(text);
    SPILLWAY_RETURN_IF_ERROR(InFile(read.status()));
    const auto& [machine, problem] = *read;
    const absl::StatusOr<host::Answer> answer = Allocate(machine, problem, {.linear = mode_ == "linear"});
    SPILLWAY_RETURN_IF_ERROR(InFile(answer.status()));
    // An answer that fails its check is the one that is most worth seeing.
    const absl::Status verdict = Check(machine, problem, *answer);
    const Solved solved{StemOf(file_), host::MachineAccess::Of(machine).description(), problem, *answer, verdict.ok()};
    if (!json_.empty()) SPILLWAY_RETURN_IF_ERROR(WriteFile(json_, AnswerJson(solved)));
    if (!IsStandardOutput(json_))
      SPILLWAY_RETURN_IF_ERROR(WriteFile("-", Concat(list_ ? ListAnswer(solved) : "", SummarizeAnswer(solved))));
    return InFile(verdict);
  }

  absl::Status InFile(const absl::Status& status) const {
    return {status.code(), Concat(file_ == "-" ? "<stdin>" : file_, ": ", status.message())};
  }

  std::string file_;
  std::string mode_ = "color";
  std::string json_;
  bool list_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeProblem() { return std::make_unique<ProblemCommand>(); }
std::unique_ptr<Command> MakeReplay() { return std::make_unique<ReplayCommand>(); }

}  // namespace spillway::tools
