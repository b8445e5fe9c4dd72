#include "spillway/spill_manager.h"
#include "tools/cli/alloc_flags.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/commands/commands.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

class SpillCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", file_, "A G4 dump or a .visaasm file; - is standard input");
    arguments.Text("--variables", "NAME,...", names_, "The variables to spill; required");
    arguments.Text("-o,--output", "FILE", output_, "Write here instead of to standard output");
    machine_.DeclareAllButLegalize(arguments);
    flags_.DeclareForSpilling(arguments);
  }

  Exit Run() override { return Report(Spill()); }

 private:
  absl::StatusOr<SpillOptions> OptionsFor(const Kernel& kernel) const {
    SPILLWAY_ASSIGN_OR_RETURN(const Options options, flags_.OptionsFor(kernel, NameInMessages(file_)));
    return SpillOptions{.budget = options.budget,
                        .reserved_grfs = options.reserved_grfs,
                        .message = options.message,
                        .spill_offset_bytes = options.spill_offset_bytes,
                        .spill_sizes = options.spill_sizes,
                        .skip_leaf_descriptor = options.skip_leaf_descriptor};
  }

  absl::Status Spill() const {
    if (Split(names_, ", ").empty()) return BadInput("--variables is required: name what to spill, as in A,B");
    SPILLWAY_RETURN_IF_ERROR(CheckOutputs({file_, machine_.target_file}, {{"-o", output_}}));
    SPILLWAY_ASSIGN_OR_RETURN(const ParseOptions parsing, machine_.ForParsing());
    SPILLWAY_ASSIGN_OR_RETURN(const Kernel kernel, ParseKernel(file_, parsing));
    SPILLWAY_ASSIGN_OR_RETURN(const SpillOptions options, OptionsFor(kernel));
    SPILLWAY_ASSIGN_OR_RETURN(const std::vector<Variable> variables,
                              FindVariables(kernel, NameInMessages(file_), "--variables", names_));
    SPILLWAY_ASSIGN_OR_RETURN(const SpillManager before, SpillManager::Create(kernel, options));
    SPILLWAY_ASSIGN_OR_RETURN(const SpillManager after, before.Spill(variables));
    return WriteFile(output_, after.kernel().ToText());
  }

  std::string file_;
  std::string names_;
  std::string output_ = "-";
  MachineFlags machine_;
  AllocFlags flags_;
};

}  // namespace

std::unique_ptr<Command> MakeSpill() { return std::make_unique<SpillCommand>(); }

}  // namespace spillway::tools
