#include "tools/emulate/trial.h"

#include <algorithm>
#include <numeric>

#include "tools/emulate/launch.h"
#include "tools/emulate/machine/stale_lanes.h"
#include "visa/support/strings.h"

namespace spillway::tools::emulate {
namespace {

constexpr uint64_t kNewPoison = 1;
constexpr uint64_t kOldPoison = 2;
// What setting up a thread costs.
constexpr int kLaunchWork = 800;

constexpr const char* kUnsetRegisters = "it reads registers that it has not set";

uint64_t SumOf(const std::vector<uint64_t>& values) {
  return std::accumulate(values.begin(), values.end(), uint64_t{0});
}

std::vector<uint64_t> SetOf(std::vector<uint64_t> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::string PlaceOf(uint64_t address) {
  const int region = RegionOf(address);
  const auto offset = static_cast<int64_t>(address - BaseOf(region));
  if (region == kLocalRegion) return Concat("byte ", offset, " of local memory");
  if (region == kImageRegion) return "an image";
  if (region < kFirstBufferRegion) return Concat("address 0x", absl::Hex(address));
  return Concat("byte ", offset, " of argument ", region - kFirstBufferRegion);
}

bool HasShuffles(const Program& program) {
  return std::ranges::any_of(program.instructions,
                             [](const Instruction& inst) { return inst.src[0].kind == Operand::Kind::kIndirectRows; });
}

// Made-up numbers are seldom small enough to show how denormals are treated.
uint32_t FloatModeOf(const Thread& thread) { return thread.Get<uint32_t>(kControlAt) & 0x4F1; }

std::string DifferenceOf(const Thread& old, const Thread& young) {
  if (!young.fault.empty()) return "in the new code, " + young.fault;
  if (FloatModeOf(old) != FloatModeOf(young)) return "the new code has another floating-point mode than the old";
  if (const std::optional<uint64_t> address = old.memory.FirstDifference(young.memory))
    return "the new code stores other bytes than the old, near " + PlaceOf(*address);
  return "the new code makes other stores than the old on its way";
}

}  // namespace

Trial::Trial(Contender& before, Contender& after, const Input& input, int64_t patience)
    : before_(before), after_(after), input_(input), patience_(patience) {
  RunNew();
}

void Trial::RunNew() {
  const int64_t size = after_.kernel.program.instructions.size();
  limits_ = {
      .trips = input_.trips, .hurry_work = patience_, .work = 8 * patience_ + 400 * size, .inverted = input_.inverted};
  new_ = RunKernel(after_, kNewPoison, Way::kPlain);
  // All other runs follow this one.
  limits_.hurry_work = kNoLimit;
  limits_.repeats = new_.result.repeats;
}

bool Trial::Agrees(const Outcome& old) const {
  return !failed() && old.thread->fault.empty() && FloatModeOf(*old.thread) == FloatModeOf(*new_.thread) &&
         old.thread->memory.Digest() == new_.thread->memory.Digest();
}

Trial::Outcome Trial::RunKernel(Contender& contender, uint64_t poison, Way way) {
  const Kernel& kernel = contender.kernel;
  Outcome outcome{std::make_unique<Thread>(kernel.program)};
  Thread& thread = *outcome.thread;
  const InstructionId entry = Launch(kernel, input_, Mix(input_.local_memory.seed, poison), thread);
  const auto scrambler = way == Way::kPlain ? nullptr : std::make_unique<StaleLanes>(way == Way::kAllOnes);
  ShuffleWrapper wrapper(kernel.interface.contract.simd, contender.shuffles);
  const auto watch = [&](const Instruction& inst) {
    if (wraps_shuffles_) wrapper.Watch(thread, inst);
    if (scrambler != nullptr) scrambler->Watch(thread, inst);
  };
  outcome.result = Run(thread, entry, limits_, wraps_shuffles_ || scrambler != nullptr ? Watcher(watch) : Watcher());
  outcome.shuffles_astray = wrapper.went_astray();
  work_ += kLaunchWork + outcome.result.work * (way == Way::kPlain ? 1 : 5);
  return outcome;
}

bool Trial::IsUndefined(const Outcome& old) {
  const auto differs = [&](uint64_t poison, Way way) {
    const Outcome other = RunKernel(before_, poison, way);
    return !other.thread->fault.empty() || other.thread->memory.Digest() != old.thread->memory.Digest();
  };
  return differs(kNewPoison, Way::kPlain) || differs(kOldPoison + 1, Way::kScrambled) ||
         differs(kOldPoison, Way::kAllOnes);
}

// The finalizer may drop an instruction from one of the two. A wrong value leaves each with some that the other lacks.
Verdict Trial::CompareValues(Outcome& old) {
  if (SumOf(old.thread->trace) == SumOf(new_.thread->trace)) return {Verdict::Kind::kSame};
  const std::vector<uint64_t> olds = SetOf(old.thread->trace);
  const std::vector<uint64_t> news = SetOf(new_.thread->trace);
  work_ += Count(olds) + Count(news);
  if (std::ranges::includes(olds, news) || std::ranges::includes(news, olds)) return {Verdict::Kind::kSame};
  // Code may compute with undefined values, as long as it does not store the results.
  if (SumOf(RunKernel(before_, kOldPoison + 1, Way::kScrambled).thread->trace) != SumOf(old.thread->trace))
    return stores() > 0 ? Verdict{Verdict::Kind::kSame} : Verdict{Verdict::Kind::kUndefined, kUnsetRegisters};
  return {Verdict::Kind::kDifferent, "the new code computes other values than the old"};
}

Verdict Trial::Judge() {
  Outcome old = RunKernel(before_, kOldPoison, Way::kPlain);
  // The first round may only find out which instructions are shuffles.
  for (int round = 0; round < 2 && !Agrees(old) && HasShuffles(before_.kernel.program); ++round) {
    wraps_shuffles_ = true;
    RunNew();
    old = RunKernel(before_, kOldPoison, Way::kPlain);
  }
  if (!old.thread->fault.empty()) return {Verdict::Kind::kUndefined, old.thread->fault};
  if (Agrees(old)) return CompareValues(old);
  // The wrapper does not follow an address that has been spilled.
  if (old.shuffles_astray) return {Verdict::Kind::kUndefined, "it shuffles from beyond the sub-group"};
  if (IsUndefined(old)) return {Verdict::Kind::kUndefined, kUnsetRegisters};
  return {Verdict::Kind::kDifferent, DifferenceOf(*old.thread, *new_.thread)};
}

}  // namespace spillway::tools::emulate
