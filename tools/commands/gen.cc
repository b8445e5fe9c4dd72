// `spillsim gen` and `spillsim reduce`.
#include <algorithm>
#include <climits>

#include "regalloc/driver/verify.h"
#include "tools/cli/alloc_flags.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/commands/campaign.h"
#include "tools/commands/commands.h"
#include "tools/gen/editor.h"
#include "tools/gen/reducer.h"
#include "visa/legalize/legalize.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/text/printer.h"

namespace spillway::tools {
namespace {

class GenCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Number("--seed", "N", seed_, 0, INT_MAX / 2, "The same seed gives the same kernel (default: 1)");
    arguments.Text("--platform", "P", platform_, "By default the seed picks one");
    arguments.Number("--instructions", "N", instructions_, 10, 1'500'000,
                     "Roughly how many; by default the seed picks");
    arguments.Choice("--shape", shape_, shapes_, "The kind of kernel");
    arguments.Choice("--forms", forms_, {"auto", "common", "legal", "any"},
                     "What compilers usually emit; also rare forms; also those that need --legalize. auto is any for "
                     "--check, and otherwise legal");
    arguments.Words("--edit", "FILE", edit_, "Make small random edits of these kernels instead");
    arguments.Text("-o,--output", "FILE", output_, "Write here instead of to standard output");
    arguments.Number("--check", "COUNT", check_, 1, 100'000'000,
                     "Instead of printing, allocate and verify this many kernels, from the seed on");
    arguments.Text("--save", "DIR", save_, "For --check: reduce each failure, and write it here with its command");
    arguments.Number("-j,--jobs", "N", jobs_, 0, 1024, "Threads for --check; 0 for one on each core");
  }

  Exit Run() override {
    Campaign campaign{Options(), {}, seed_, check_, jobs_, save_};
    if (const absl::Status usage = SetUp(campaign); !usage.ok()) return Report(usage);
    if (check_ != 0) return RunCampaign(campaign);
    const absl::StatusOr<visa::Kernel> kernel =
        edit_.empty() ? gen::GenerateKernel(campaign.generator)
                      : gen::EditKernel(campaign.originals.For(seed_).kernel, {static_cast<uint64_t>(seed_)});
    return Report(kernel.ok() ? WriteFile(output_, PrintKernel(*kernel)) : kernel.status());
  }

 private:
  gen::GenOptions Options() const {
    const auto shape = static_cast<gen::GenOptions::Shape>(std::ranges::find(shapes_, shape_) - shapes_.begin());
    const bool any = forms_ == "any" || (forms_ == "auto" && check_ != 0);
    const gen::GenOptions::Forms forms = any                  ? gen::GenOptions::kAny
                                         : forms_ == "common" ? gen::GenOptions::kCommon
                                                              : gen::GenOptions::kLegal;
    return {static_cast<uint64_t>(seed_), platform_, instructions_, shape, forms};
  }

  absl::Status SetUp(Campaign& campaign) const {
    if (!save_.empty() && check_ == 0) return BadInput("--save needs --check");
    if (!edit_.empty() && (!platform_.empty() || instructions_ != 0 || shape_ != shapes_[0] || forms_ != "auto"))
      return BadInput("--edit takes the platform, size, shape and forms from its files");
    if (!platform_.empty()) SPILLWAY_RETURN_IF_ERROR(visa::BuiltinDescription(platform_).status());
    SPILLWAY_RETURN_IF_ERROR(CheckOutputs(edit_, {{"-o", output_}}));
    return campaign.originals.Load(edit_);
  }

  const std::vector<std::string> shapes_ = {"mixed", "one-block", "many-blocks", "deep-loops", "high-pressure"};
  std::string shape_ = "mixed";
  std::string forms_ = "auto";
  std::string platform_;
  std::vector<std::string> edit_;
  std::string save_;
  std::string output_ = "-";
  int seed_ = 1;
  int instructions_ = 0;
  int check_ = 0;
  int jobs_ = 1;
};

class ReduceCommand : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Required("FILE", file_, "A kernel on which `spillsim alloc --verify` exits with 1, given the same flags");
    arguments.Text("-o,--output", "FILE", output_, "Write here instead of to standard output");
    machine_.Declare(arguments);
    flags_.Declare(arguments);
    arguments.Number("--max-traffic", "ROWS", max_traffic_, "Also count weighted traffic above this as a failure");
  }

  Exit Run() override { return Report(Shrink()); }

 private:
  absl::Status Attempt(const visa::Kernel& kernel) {
    SPILLWAY_ASSIGN_OR_RETURN(Options options, flags_.For(kernel));
    options.give_up_above_rows = max_traffic_;
    SPILLWAY_ASSIGN_OR_RETURN(const regalloc::Allocation allocation, allocator_.Allocate(kernel, options));
    return Verify(kernel, allocation, options);
  }

  absl::Status Shrink() {
    SPILLWAY_RETURN_IF_ERROR(CheckOutputs({file_, machine_.target_file}, {{"-o", output_}}));
    SPILLWAY_ASSIGN_OR_RETURN(const visa::ReadOptions options, machine_.Resolve());
    SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel kernel, LoadKernel(file_, options));
    if (machine_.legalize) {
      SPILLWAY_ASSIGN_OR_RETURN(kernel, visa::Legalize(kernel));
    }
    absl::Status failure = Attempt(kernel);
    if (absl::IsInvalidArgument(failure)) return failure;
    if (failure.ok())
      return BadInput(kernel.path,
                      ": this kernel allocates and verifies with these flags, so there is nothing to reduce");
    const visa::Kernel small =
        gen::Reduce(kernel, [&](const visa::Kernel& candidate) { return Attempt(candidate).code() == failure.code(); });
    PrintError(
        Concat("reduced from ", kernel.instructions.size(), " to ", small.instructions.size(), " instructions\n"));
    return WriteFile(output_, PrintKernel(small));
  }

  std::string file_;
  std::string output_ = "-";
  MachineFlags machine_;
  AllocFlags flags_;
  std::optional<double> max_traffic_;
  regalloc::Allocator allocator_;
};

}  // namespace

std::unique_ptr<Command> MakeGen() { return std::make_unique<GenCommand>(); }
std::unique_ptr<Command> MakeReduce() { return std::make_unique<ReduceCommand>(); }

}  // namespace spillway::tools
