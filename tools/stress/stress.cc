#include "tools/stress/stress.h"

#include "regalloc/driver/debug_info.h"
#include "regalloc/driver/grf_modes.h"
#include "regalloc/driver/reorder.h"
#include "regalloc/driver/verify.h"
#include "spill/problem/machine_access.h"
#include "tools/gen/editor.h"
#include "tools/gen/reducer.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/asm/assembly.h"
#include "visa/flow/loops.h"
#include "visa/ir/validate.h"
#include "visa/legalize/legalize.h"
#include "visa/legalize/needs.h"
#include "visa/sim/compare.h"
#include "visa/support/status.h"
#include "visa/text/printer.h"
#include "visa/text/reader.h"

namespace spillway::stress {
namespace {

using visa::Kernel;

constexpr int kVariedTargetPercent = 25;

// What one allocation came to. With neither an error nor a refusal, it was verified.
struct Ruling {
  absl::Status error;
  std::optional<Refusal> refusal;
  bool spilled = false;
};

absl::StatusOr<Kernel> ThroughText(const Kernel& kernel) {
  return visa::ReadKernel(PrintKernel(kernel), {.path = kernel.path, .target = kernel.target});
}

absl::Status CheckValid(const Kernel& kernel, bool legalize) {
  SPILLWAY_RETURN_IF_ERROR(Validate(kernel));
  SPILLWAY_ASSIGN_OR_RETURN(const visa::FlowGraph graph, visa::BuildFlowGraph(kernel));
  SPILLWAY_RETURN_IF_ERROR(visa::FindLoops(kernel, graph).status());
  return legalize ? absl::OkStatus() : CheckBanks(kernel);
}

// What a user does next with a result has to work too.
absl::Status CheckUses(const regalloc::Allocation& allocation, const Options& options) {
  if (options.stage == Stage::kAssembly) {
    // Most kernels have an instruction that no machine has.
    const absl::Status printed = PrintAssembly(allocation.kernel, {}).status();
    if (!absl::IsInvalidArgument(printed)) SPILLWAY_RETURN_IF_ERROR(printed);
  }
  if (!options.record_locations) return absl::OkStatus();
  regalloc::OutputIndex(allocation.kernel).Translate(allocation.insight.locations);
  const absl::Status read = ThroughText(allocation.kernel).status();
  return read.ok() ? read : WrongResult("the output cannot be read back: ", read.message());
}

// The second checker sees the core's answer before it is applied.
absl::Status CheckAnswer(const Kernel& input, const Options& options) {
  SPILLWAY_ASSIGN_OR_RETURN(const host::Problem problem, regalloc::Allocator::Lower(input, options));
  const host::Machine machine = host::MachineAccess::Make(input.target);
  const absl::StatusOr<host::Answer> answer = host::Allocate(machine, problem, {options.tier == Tier::kLinear});
  // The driver has other problems to fall back on.
  return answer.ok() ? host::Check(machine, problem, *answer) : absl::OkStatus();
}

// By a run without the limit on traffic. The limit may also end a run that would have been refused later.
bool ExceedsLimit(const Kernel& input, Options options, regalloc::Allocator& allocator) {
  const std::optional<double> limit = std::exchange(options.give_up_above_rows, std::nullopt);
  const absl::StatusOr<regalloc::Allocation> result = allocator.Allocate(input, options);
  return limit && (!result.ok() || result->stats.weighted_rows > *limit);
}

// The simulator pairs messages and dpas by their order. Where that is kept, it also judges the rules that the allocator
// and the checker share.
absl::Status Reorder(regalloc::Allocator& allocator, const Options& options, Kernel& input) {
  absl::StatusOr<Kernel> reordered = Reordered(allocator, input, options);
  if (!reordered.ok()) return absl::IsInternal(reordered.status()) ? reordered.status() : absl::OkStatus();
  std::vector<int> messages = reordered->order;
  std::erase_if(messages, [&](int index) {
    const visa::Opcode opcode = input.instructions[visa::InstId(index)].opcode;
    return !IsSend(opcode) && !IsDpas(opcode);
  });
  if (!reordered->order.empty() && std::ranges::is_sorted(messages))
    SPILLWAY_RETURN_IF_ERROR(visa::CompareRuns(input, *reordered, {}));
  input = *std::move(reordered);
  return absl::OkStatus();
}

Ruling Judge(const Trial& trial, Kernel input, regalloc::Allocator& allocator) {
  if (trial.legalize) {
    absl::StatusOr<Kernel> legal = Legalize(input);
    if (!legal.ok()) return {legal.status()};
    input = *std::move(legal);
  }
  Options options = trial.options;
  for (const std::string& name : trial.forced_names) {
    if (const std::optional<visa::VarId> id = input.FindVariable(name)) options.force_spill.push_back({id->index()});
  }
  options.verify = true;
  if (options.reorder) {
    if (const absl::Status status = Reorder(allocator, options, input); !status.ok()) return {status};
  }
  const absl::StatusOr<regalloc::Allocation> result =
      trial.grf_threshold ? AllocateInSmallestMode(allocator, input, options, *trial.grf_threshold, input)
                          : allocator.Allocate(input, options);
  if (absl::IsAborted(result.status()) && !trial.grf_threshold && !ExceedsLimit(input, options, allocator))
    return {result.status()};
  if (!result.ok()) {
    const std::optional<Refusal> refusal = JustifyRefusal(input, options, result.status());
    return {refusal ? absl::OkStatus() : result.status(), refusal};
  }
  absl::Status error = Verify(input, *result, options);
  options.budget = std::min(options.budget, input.grf_count);
  if (error.ok()) error = CheckAnswer(input, options);
  if (error.ok()) error = CheckUses(*result, options);
  return {error, std::nullopt, result->stats.fills > (input.IsFunction() ? 1 : 0)};
}

// Legalisation refuses a stride that cannot be doubled.
bool WantsInt64Split(const Kernel& kernel, Random& random) {
  const auto is_sparse = [](const visa::Operand& each) {
    return each.region.vertical > 2 || each.region.horizontal > 2;
  };
  const auto may_be_refused = [&](const visa::Instruction& inst) {
    return UsesInt64(inst) && SplitsIntoHalves(inst) && std::ranges::any_of(inst.operands, is_sparse);
  };
  return random.Percent(30) && LacksInt64(kernel) && std::ranges::none_of(kernel.instructions, may_be_refused);
}

StressResult Failure(absl::Status error, Trial trial) { return {std::move(error), std::move(trial)}; }

}  // namespace

absl::StatusOr<Trial> GeneratedTrial(gen::GenOptions generator, regalloc::Allocator& allocator) {
  Random random(~generator.seed);
  const bool any = generator.forms == gen::GenOptions::kAny;
  generator.vary_target |= random.Percent(kVariedTargetPercent) && any;
  SPILLWAY_ASSIGN_OR_RETURN(Kernel kernel, gen::GenerateKernel(generator));
  const int pressure = allocator.EstimatePressure(kernel).value_or(kernel.grf_count / 4);
  Trial trial = PlanTrial(std::move(kernel), pressure, random);
  trial.varied_target = generator.vary_target;
  trial.legalize = any && (!CheckBanks(trial.kernel).ok() || WantsInt64Split(trial.kernel, random));
  return trial;
}

absl::StatusOr<Trial> EditedTrial(const Kernel& original, int pressure_grfs, uint64_t seed) {
  Random random(~seed);
  const gen::EditOptions edits{seed, random.Percent(kVariedTargetPercent)};
  SPILLWAY_ASSIGN_OR_RETURN(Kernel kernel, gen::EditKernel(original, edits));
  Trial trial = PlanTrial(std::move(kernel), pressure_grfs, random);
  trial.varied_target = edits.vary_target;
  return trial;
}

StressResult RunTrial(Trial trial, regalloc::Allocator& allocator) {
  absl::StatusOr<Kernel> read = ThroughText(trial.kernel);
  if (!read.ok()) return Failure(read.status(), std::move(trial));
  trial.kernel = *std::move(read);
  StressResult result;
  do {
    const Ruling ruling = Judge(trial, trial.kernel, allocator);
    if (!ruling.error.ok()) return Failure(ruling.error, std::move(trial));
    result.verified = !ruling.refusal;
    result.spilled = ruling.spilled;
    if (ruling.refusal) result.refusals.push_back(*ruling.refusal);
  } while (!result.verified && Loosen(trial, result.refusals.back() == Refusal::kGrfs));
  return result;
}

StressResult StressOnce(const gen::GenOptions& generator, regalloc::Allocator& allocator) {
  absl::StatusOr<Trial> trial = GeneratedTrial(generator, allocator);
  return trial.ok() ? RunTrial(*std::move(trial), allocator) : StressResult{trial.status()};
}

// Unlike a generated kernel, an edited one may be invalid. The allocator then has to say so, if a reader does not.
StressResult StressEdit(const Kernel& original, int pressure_grfs, uint64_t seed, regalloc::Allocator& allocator) {
  absl::StatusOr<Trial> trial = EditedTrial(original, pressure_grfs, seed);
  if (!trial.ok()) return {trial.status()};
  // On another target, the built-in variables have other sizes.
  const bool suits_target = !trial->varied_target || ThroughText(trial->kernel).ok();
  if (suits_target && CheckValid(trial->kernel, trial->legalize).ok()) return RunTrial(*std::move(trial), allocator);
  StressResult result = RunTrial(*std::move(trial), allocator);
  return absl::IsInvalidArgument(result.status) ? StressResult{.refusals = {Refusal::kInvalid}} : result;
}

Trial ShrinkFailure(Trial failed, regalloc::Allocator& allocator) {
  const absl::StatusCode code = Judge(failed, failed.kernel, allocator).error.code();
  if (code == absl::StatusCode::kOk) return failed;
  const auto fails = [&](const Trial& trial, const Kernel& kernel) {
    return Judge(trial, kernel, allocator).error.code() == code;
  };
  failed.kernel = gen::Reduce(failed.kernel, [&](const Kernel& kernel) { return fails(failed, kernel); });
  for (Trial simpler = failed; Loosen(simpler, /*short_of_grfs=*/false) && fails(simpler, simpler.kernel);)
    failed = simpler;
  std::erase_if(failed.forced_names, [&](const std::string& name) { return !failed.kernel.FindVariable(name); });
  return failed;
}

}  // namespace spillway::stress
