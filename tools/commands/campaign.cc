#include "tools/commands/campaign.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/str_format.h"
#include "tools/cli/files.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/cli/parallel.h"
#include "visa/support/status.h"
#include "visa/target/target_json.h"
#include "visa/text/printer.h"

namespace spillway::tools {
namespace {

using stress::StressResult;

// Results are printed after each batch, in the order of their seeds.
constexpr int kBatchTrials = 2000;

class Tally {
 public:
  void Add(const StressResult& result) {
    ++all_;
    failed_ += result.status.ok() ? 0 : 1;
    verified_ += result.verified ? 1 : 0;
    spilled_ += result.spilled ? 1 : 0;
    if (result.refusals.empty()) return;
    ++(result.verified ? loosened_ : refused_)[static_cast<int>(result.refusals.back())];
  }

  bool passed() const { return failed_ == 0; }

  std::string Text() const {
    std::string text = Concat(verified_, " of ", all_, " kernels verified; ", spilled_, " spill; ",
                              all_ - verified_ - failed_, " rightly refused; ", failed_, " failed\n");
    for (int cause = 0; cause < stress::kRefusalCount; ++cause) {
      if (refused_[cause] + loosened_[cause] == 0) continue;
      absl::StrAppendFormat(&text, "  %-24s %7d refused, %7d verified with looser options\n",
                            ToAbsl(NameOf(static_cast<stress::Refusal>(cause))), refused_[cause], loosened_[cause]);
    }
    return text;
  }

 private:
  int all_ = 0;
  int verified_ = 0;
  int spilled_ = 0;
  int failed_ = 0;
  std::array<int, stress::kRefusalCount> refused_{};
  std::array<int, stress::kRefusalCount> loosened_{};
};

StressResult RunSeed(const Campaign& campaign, int seed, regalloc::Allocator& allocator) {
  if (!campaign.originals.empty()) {
    const Originals::Entry& original = campaign.originals.For(seed);
    return stress::StressEdit(original.kernel, original.pressure_grfs, seed, allocator);
  }
  gen::GenOptions generator = campaign.generator;
  generator.seed = seed;
  return stress::StressOnce(generator, allocator);
}

// Gives the command that fails on the saved files.
absl::StatusOr<std::string> SaveTrial(const stress::Trial& trial, const std::string& stem,
                                      const std::vector<std::string>& inputs) {
  SPILLWAY_RETURN_IF_ERROR(CheckOutputs(inputs, {{"--save", Concat(stem, ".g4")}}));
  std::string command = Concat("spillsim alloc ", stem, ".g4 --verify ", FlagsOf(trial));
  if (trial.varied_target) {
    SPILLWAY_RETURN_IF_ERROR(WriteFile(Concat(stem, ".json"), PrintTarget(trial.kernel.target->description())));
    Append(command, " --target ", stem, ".json");
  }
  SPILLWAY_RETURN_IF_ERROR(WriteFile(Concat(stem, ".g4"), Concat(PrintKernel(trial.kernel), "// ", command, "\n")));
  return command;
}

std::string DescribeFailure(const Campaign& campaign, int seed, const StressResult& result,
                            regalloc::Allocator& allocator) {
  const std::string_view kind = absl::IsDataLoss(result.status) ? "wrong result" : "wrong refusal";
  std::string text = Concat("seed ", seed, result.failed ? Concat(", with ", FlagsOf(*result.failed)) : "", ": ", kind,
                            ": ", result.status.message(), "\n");
  if (!result.failed || campaign.save_folder.empty()) return text;
  const std::filesystem::path stem = std::filesystem::path(campaign.save_folder) / Concat("seed", seed);
  const absl::StatusOr<std::string> command =
      SaveTrial(stress::ShrinkFailure(*result.failed, allocator), stem.string(), campaign.originals.paths());
  return Concat(text, "  ", command.ok() ? *command : command.status().message(), "\n");
}

}  // namespace

absl::Status Originals::Load(const std::vector<std::string>& paths) {
  // Functions of a few lines would otherwise take most of the turns.
  constexpr int kSmallKernel = 250;
  constexpr int64_t kWeightOfOneInstruction = int64_t{1} << 44;
  regalloc::Allocator allocator;
  int64_t weight = 0;
  paths_ = paths;
  for (const std::string& path : paths) {
    SPILLWAY_ASSIGN_OR_RETURN(visa::Kernel kernel, LoadKernel(path, {}));
    SPILLWAY_ASSIGN_OR_RETURN(const int pressure, allocator.EstimatePressure(kernel));
    const int64_t size = std::max(kernel.instructions.size(), kSmallKernel);
    weight += kWeightOfOneInstruction / (size * size);
    entries_.push_back({std::move(kernel), pressure, weight});
  }
  return absl::OkStatus();
}

const Originals::Entry& Originals::For(int seed) const {
  const auto ticket = static_cast<int64_t>(Mix(seed, 0) % entries_.back().weight_so_far);
  return *std::ranges::upper_bound(entries_, ticket, {}, &Entry::weight_so_far);
}

Exit RunCampaign(const Campaign& campaign) {
  std::error_code error;
  if (!campaign.save_folder.empty()) std::filesystem::create_directories(campaign.save_folder, error);
  if (error) return Report(BadInput(campaign.save_folder, ": cannot make the folder: ", error.message()));
  std::vector<regalloc::Allocator> allocators(ThreadsFor(campaign.jobs, campaign.count));
  Tally tally;
  for (int done = 0; done < campaign.count; done += kBatchTrials) {
    std::vector<StressResult> results(std::min(kBatchTrials, campaign.count - done));
    std::vector<std::string> failures(results.size());
    RunInParallel(Count(results), Count(allocators), Concat("kernels after the first ", done),
                  [&](int index, int thread) {
                    const int seed = campaign.first_seed + done + index;
                    StressResult& result = results[index] = RunSeed(campaign, seed, allocators[thread]);
                    if (!result.status.ok())
                      failures[index] = DescribeFailure(campaign, seed, result, allocators[thread]);
                    result.failed.reset();
                  });
    for (const StressResult& result : results) tally.Add(result);
    for (const std::string& failure : failures) PrintError(failure);
  }
  if (!tally.passed() && campaign.save_folder.empty())
    PrintError("To get a reduced kernel and a command that fails on it, add --seed N --check 1 --save DIR\n");
  const Exit exit = Report(WriteFile("-", tally.Text()));
  return tally.passed() ? exit : Exit::kFailure;
}

}  // namespace spillway::tools
