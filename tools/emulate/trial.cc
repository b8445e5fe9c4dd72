#include "tools/emulate/trial.h"

#include <algorithm>

#include "tools/emulate/launch.h"
#include "visa/support/strings.h"

namespace spillway::tools::emulate {
namespace {

constexpr uint64_t kNewPoison = 1;
constexpr uint64_t kOldPoison = 2;
// What setting up a thread costs.
constexpr int kLaunchWork = 800;

std::string PlaceOf(uint64_t address) {
  const int region = RegionOf(address);
  const auto offset = static_cast<int64_t>(address - BaseOf(region));
  if (region == kLocalRegion) return Concat("byte ", offset, " of local memory");
  if (region == kImageRegion) return "an image";
  if (region < kFirstBufferRegion) return Concat("address 0x", absl::Hex(address));
  return Concat("byte ", offset, " of argument ", region - kFirstBufferRegion);
}

std::string DifferenceOf(const Thread& old, const Thread& young) {
  if (!young.fault.empty()) return "in the new code, " + young.fault;
  if (const std::optional<uint64_t> address = old.memory.FirstDifference(young.memory))
    return "the new code stores other bytes than the old, near " + PlaceOf(*address);
  return "the new code makes other stores than the old on its way";
}

}  // namespace

Trial::Trial(const Kernel& before, const Kernel& after, const Input& input, int64_t patience)
    : before_(before), after_(after), input_(input) {
  limits_ = {.trips = input.trips,
             .hurry_work = patience,
             .work = 8 * patience + 400 * int64_t{after.program.instructions.size()}};
  new_ = RunKernel(after, kNewPoison, Way::kPlain);
  // All other runs follow this one.
  limits_.hurry_work = kNoLimit;
  limits_.repeats = new_.result.repeats;
}

Trial::Outcome Trial::RunKernel(const Kernel& kernel, uint64_t poison, Way way) {
  Outcome outcome{std::make_unique<Thread>(kernel.program)};
  Thread& thread = *outcome.thread;
  thread.traces = way == Way::kTraced;
  const InstructionId entry = Launch(kernel, input_, Mix(input_.local_memory.seed, poison), thread);
  const auto scrambler = way == Way::kScrambled ? std::make_unique<StaleLanes>() : nullptr;
  outcome.result = Run(thread, entry, limits_, scrambler.get());
  work_ += kLaunchWork + outcome.result.work * (way == Way::kScrambled ? 5 : way == Way::kTraced ? 2 : 1);
  return outcome;
}

bool Trial::IsUndefined(const Outcome& old) {
  const auto differs = [&](uint64_t poison, Way way) {
    const Outcome other = RunKernel(before_, poison, way);
    return !other.thread->fault.empty() || other.thread->memory.Digest() != old.thread->memory.Digest();
  };
  return differs(kNewPoison, Way::kPlain) || differs(kOldPoison + 1, Way::kScrambled);
}

// The finalizer may drop an instruction from one of the two. A wrong value leaves each with some that the other lacks.
Verdict Trial::CompareValues() {
  const auto values_of = [&](const Kernel& kernel, uint64_t poison) {
    std::vector<uint64_t> values = std::move(RunKernel(kernel, poison, Way::kTraced).thread->trace);
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
  };
  const std::vector<uint64_t> old = values_of(before_, kOldPoison);
  const std::vector<uint64_t> young = values_of(after_, kNewPoison);
  if (std::ranges::includes(old, young) || std::ranges::includes(young, old)) return {Verdict::Kind::kSameValues};
  if (old != values_of(before_, kNewPoison))
    return {Verdict::Kind::kUndefined, "it reads registers that it has not set"};
  return {Verdict::Kind::kOtherValues, "the new code computes other values than the old"};
}

Verdict Trial::Judge() {
  const Outcome old = RunKernel(before_, kOldPoison, Way::kPlain);
  if (!old.thread->fault.empty()) return {Verdict::Kind::kUndefined, old.thread->fault};
  if (!failed() && old.thread->memory.Digest() == new_.thread->memory.Digest())
    return stores() > 0 ? Verdict{Verdict::Kind::kSameStores} : CompareValues();
  if (IsUndefined(old)) return {Verdict::Kind::kUndefined, "it reads registers that it has not set"};
  return {Verdict::Kind::kDifferent, DifferenceOf(*old.thread, *new_.thread)};
}

}  // namespace spillway::tools::emulate
