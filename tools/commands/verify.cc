#include "regalloc/driver/verify.h"

#include <optional>
#include <string>

#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/commands/commands.h"
#include "tools/commands/stated_machine.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/flow/loops.h"
#include "visa/legalize/legalize.h"
#include "visa/lower/visa_reader.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// One of the two files, read once, since it may be standard input.
struct ComparedFile {
  std::string path;
  std::string text;
  StatedMachine stated;

  static absl::StatusOr<ComparedFile> Read(const std::string& path) {
    ComparedFile file{path == "-" ? "<stdin>" : path};
    SPILLWAY_ASSIGN_OR_RETURN(file.text, ReadFile(path));
    SPILLWAY_ASSIGN_OR_RETURN(file.stated, ReadStatedMachine(file.text, file.path));
    return file;
  }

  bool NamesPlatform() const {
    return visa::LooksLikeVisa(text) ? visa::AssumedPlatform(text, {.path = path}).empty() : !stated.platform.empty();
  }

  absl::StatusOr<visa::Kernel> Parse(visa::ReadOptions options) const {
    options.path = path;
    return visa::LooksLikeVisa(text) ? visa::ReadVisa(text, options) : visa::ReadKernel(text, options);
  }
};

class VerifyCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("INPUT", input_, "The kernel before allocation");
    arguments.Required("ALLOCATED", allocated_, "The same kernel after it, as a G4 dump");
    machine_.Declare(arguments);
    arguments.Flag("--allow-unproved", allow_unproved_,
                   "Exit with 0 for a result that is not proved, if no run shows it wrong");
    arguments.Flag("--require-proof", require_proof_,
                   "Exit with 1 for such a result, as by default, whatever else is given");
  }

  Exit Run() override { return Report(Compare()); }

 private:
  static absl::Status CheckPair(const visa::Kernel& input, const visa::Kernel& output) {
    for (const visa::Instruction& inst : output.instructions) {
      if (std::ranges::any_of(inst.operands, &visa::Operand::is_variable))
        return BadInput(output.path, ":", inst.line, ": this kernel is not allocated: it still names variables");
    }
    SPILLWAY_ASSIGN_OR_RETURN(const visa::FlowGraph graph, visa::BuildFlowGraph(input));
    return visa::FindLoops(input, graph).status();
  }

  // A dump straight from IGC has no first lines, and then there is nothing for the output to contradict.
  static void BorrowMachine(const ComparedFile& input, const ComparedFile& output, visa::ReadOptions& options) {
    if (options.target || !options.platform.empty() || input.NamesPlatform() || output.stated.platform.empty()) return;
    options.platform = output.stated.platform;
    if (options.grf_count == 0 && input.stated.grf_count == 0) options.grf_count = output.stated.grf_count;
    if (!options.finalizer_options && !input.stated.options) options.finalizer_options = output.stated.options;
    PrintError(Concat(input.path, ": note: the file names no platform, so the first lines of ", output.path,
                      " are believed; --platform, --grf and --options set the machine\n"));
  }

  absl::Status Compare() const {
    SPILLWAY_ASSIGN_OR_RETURN(visa::ReadOptions flags, machine_.Resolve());
    SPILLWAY_ASSIGN_OR_RETURN(const ComparedFile before, ComparedFile::Read(input_));
    SPILLWAY_ASSIGN_OR_RETURN(const ComparedFile after, ComparedFile::Read(allocated_));
    BorrowMachine(before, after, flags);
    SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel input, before.Parse(flags));
    if (input.allocated)
      return BadInput(input.path, ": this dump is allocated already; the input comes first, then the allocated kernel");
    if (machine_.legalize) {
      SPILLWAY_ASSIGN_OR_RETURN(input, visa::Legalize(input));
    }
    if (const std::string fault = ContradictionIn(after.stated, input, flags); !fault.empty())
      return WrongResult("wrong: ", after.path, ": ", fault);
    SPILLWAY_ASSIGN_OR_RETURN(
        const visa::Kernel output,
        after.Parse({.target = input.target, .grf_count = input.grf_count, .finalizer_options = input.options_text}));
    SPILLWAY_RETURN_IF_ERROR(CheckPair(input, output));
    if (after.stated.simd_size != 0 && output.simd_size != input.simd_size)
      return WrongResult("wrong: ", output.path, ": it is SIMD", output.simd_size, ", but the input is SIMD",
                         input.simd_size);
    return Tell(regalloc::Judge(input, output, {.spill_offset_bytes = output.private_bytes}));
  }

  absl::Status Tell(const regalloc::CheckResult& result) const {
    if (result.verdict == regalloc::Verdict::kWrong) return WrongResult("wrong: ", result.reason);
    if (result.verdict == regalloc::Verdict::kProved)
      return WriteFile("-", "proved: the allocation is correct on every path\n");
    if (require_proof_ || !allow_unproved_) return WrongResult("not proved: ", result.reason);
    return WriteFile("-",
                     Concat("not proved, but every simulated run agrees\nThe proof fails at ", result.reason, "\n"));
  }

  std::string input_;
  std::string allocated_;
  MachineFlags machine_;
  bool allow_unproved_ = false;
  bool require_proof_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeVerify() { return std::make_unique<VerifyCommand>(); }

}  // namespace spillway::tools
