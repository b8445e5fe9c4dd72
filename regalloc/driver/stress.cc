#include "regalloc/driver/stress.h"

#include <array>

#include "regalloc/driver/verify.h"
#include "visa/support/random.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

// No generated instruction needs this many GRFs, so a refusal here is a fault.
constexpr int kAmpleBudget = 64;

AllocOptions PickOptions(const visa::Kernel& kernel, Random& random) {
  AllocOptions options;
  options.tier = random.Percent(25) ? Tier::kLinear : Tier::kColor;
  options.stage = random.OneOf({Stage::kG4, Stage::kG4, Stage::kIntrinsics, Stage::kAssembly});
  options.force_spill_all = random.Percent(12);
  options.skip_leaf_frame_descriptor = random.Percent(20);
  options.budget =
      std::min(kernel.grf_count, random.OneOf({0, 0, 0, 8, 8, random.Between(16, 48), random.Between(48, 128)}));
  const std::vector<visa::Message>& forms = kernel.target->intel().messages;
  const visa::Message form = forms[random.Below(Count(forms))];
  const bool has_stack = kernel.IsFunction() || kernel.HasStackCalls();
  if (random.Percent(40) && !(has_stack && form == visa::Message::kHword)) options.message = form;
  if (options.message != visa::Message::kHword)
    options.spill_offset_bytes = random.OneOf({0, 0, 0, 0, 4096, 130'560, 131'072});
  return options;
}

std::string FlagsFor(const AllocOptions& options) {
  const std::array stages = {"intrinsics", "g4", "asm"};
  std::string flags = Concat("--emit ", stages[static_cast<int>(options.stage)]);
  if (options.tier == Tier::kLinear) Append(flags, " --mode linear");
  if (options.budget != 0) Append(flags, " --budget ", options.budget);
  if (options.force_spill_all) Append(flags, " --force-spill all");
  if (options.message) Append(flags, " --message ", NameOf(*options.message));
  if (options.spill_offset_bytes != 0) Append(flags, " --spill-offset ", options.spill_offset_bytes);
  if (options.skip_leaf_frame_descriptor) Append(flags, " --skip-leaf-descriptor");
  return flags;
}

}  // namespace

StressResult StressOnce(const visa::GenOptions& generator, Allocator& allocator) {
  const absl::StatusOr<visa::Kernel> kernel = GenerateKernel(generator);
  if (!kernel.ok()) return {kernel.status()};
  Random random(~generator.seed);
  AllocOptions options = PickOptions(*kernel, random);
  absl::StatusOr<Allocation> result = allocator.Allocate(*kernel, options);
  while (absl::IsResourceExhausted(result.status()) && options.budget != 0 &&
         options.budget < std::min(kAmpleBudget, kernel->grf_count)) {
    ++options.budget;
    result = allocator.Allocate(*kernel, options);
  }
  if (!result.ok()) return {result.status(), false, FlagsFor(options)};
  return {Verify(*kernel, *result, options), result->stats.traffic.fills > (kernel->IsFunction() ? 1 : 0),
          FlagsFor(options)};
}

}  // namespace spillway::regalloc
