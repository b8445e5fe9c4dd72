// `spillsim gen` and `spillsim reduce`.
#include <algorithm>
#include <climits>

#include "regalloc/driver/stress.h"
#include "regalloc/driver/verify.h"
#include "tools/cli/alloc_flags.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/parallel.h"
#include "tools/commands/commands.h"
#include "visa/gen/reducer.h"
#include "visa/legalize/legalize.h"
#include "visa/support/status.h"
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
    arguments.Text("-o,--output", "FILE", output_, "Write here instead of to standard output");
    arguments.Number("--check", "COUNT", check_, 1, 100'000'000,
                     "Instead of printing, allocate and verify this many kernels, from the seed on");
    arguments.Number("-j,--jobs", "N", jobs_, 0, 1024, "Threads for --check; 0 for one on each core");
  }

  Exit Run() override {
    if (check_ != 0) return Check();
    const absl::StatusOr<visa::Kernel> kernel = GenerateKernel(OptionsFor(seed_));
    return Report(kernel.ok() ? WriteFile(output_, PrintKernel(*kernel)) : kernel.status());
  }

 private:
  visa::GenOptions OptionsFor(int seed) const {
    const auto shape = static_cast<visa::GenOptions::Shape>(std::ranges::find(shapes_, shape_) - shapes_.begin());
    return {static_cast<uint64_t>(seed), platform_, instructions_, shape};
  }

  Exit Check() const {
    std::vector<regalloc::StressResult> results(check_);
    std::vector<regalloc::Allocator> allocators(ThreadsFor(jobs_, check_));
    RunInParallel(check_, Count(allocators), "kernels", [&](int index, int thread) {
      results[index] = StressOnce(OptionsFor(seed_ + index), allocators[thread]);
    });
    int failed = 0;
    int spilled = 0;
    for (int index = 0; index < check_; ++index) {
      const regalloc::StressResult& result = results[index];
      spilled += result.spilled ? 1 : 0;
      failed += result.status.ok() ? 0 : 1;
      if (!result.status.ok())
        PrintError(Concat("seed ", seed_ + index, ", with ", result.flags, ": ", result.status.message(), "\n"));
    }
    const Exit exit =
        Report(WriteFile("-", Concat(check_ - failed, " of ", check_, " kernels verified; ", spilled, " spill\n")));
    return failed == 0 ? exit : Exit::kFailure;
  }

  const std::vector<std::string> shapes_ = {"mixed", "one-block", "many-blocks", "deep-loops", "high-pressure"};
  std::string shape_ = "mixed";
  std::string platform_;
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
    SPILLWAY_ASSIGN_OR_RETURN(regalloc::AllocOptions options, flags_.For(kernel));
    options.give_up_above_rows = max_traffic_;
    SPILLWAY_ASSIGN_OR_RETURN(const regalloc::Allocation allocation, allocator_.Allocate(kernel, options));
    return Verify(kernel, allocation, options);
  }

  absl::Status Shrink() {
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
    const visa::Kernel small = visa::Reduce(
        kernel, [&](const visa::Kernel& candidate) { return Attempt(candidate).code() == failure.code(); });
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
