#include "tools/gen/machines.h"

#include <algorithm>
#include <vector>

#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/text/reader.h"

namespace spillway::gen {
namespace {

constexpr int kLargeModeGrfs = 256;

std::vector<std::string_view> PlatformsThatRunKernels() {
  std::vector<std::string_view> names = BuiltinTargetNames();
  std::erase_if(names, [](std::string_view name) {
    const absl::StatusOr<TargetDescription> description = BuiltinDescription(name);
    return !description.ok() || !description->intel;
  });
  return names;
}

std::string UsualFinalizerOptions(const IntelRules& rules, Random& random) {
  std::string text = random.OneOf({"", "-enablePreemption", "-preserver0"});
  if (rules.fused_eus) {
    if (random.Percent(50)) text += " -noMaskWA";
    if (random.Percent(50)) text += " -fusedCallWA 1";
  }
  return std::string(Trim(text));
}

}  // namespace

std::string AnyFinalizerOptions(Random& random) {
  std::string text;
  for (const char* option : {"-enablePreemption", "-preserver0", "-reserveR0", "-noMaskWA", "-fusedCallWA 1",
                             "-fusedCallWA 2", "-partialInt64"}) {
    if (random.Percent(30)) Append(text, " ", option);
  }
  return std::string(Trim(text));
}

absl::Status ChooseAnyMachine(const GenOptions& options, Random& random, Kernel& kernel) {
  // Describing every built-in target takes longer than making a kernel.
  static const std::vector<std::string_view> kPlatforms = PlatformsThatRunKernels();
  const std::string_view drawn = kPlatforms[random.Below(Count(kPlatforms))];
  const bool rare = options.forms != GenOptions::kCommon;
  const bool any_options = rare && random.Percent(30);
  const std::string text = any_options ? AnyFinalizerOptions(random) : "";
  SPILLWAY_RETURN_IF_ERROR(ChooseMachine({}, options.platform.empty() ? drawn : options.platform, 0, text, kernel));
  if (options.vary_target) {
    SPILLWAY_ASSIGN_OR_RETURN(kernel.target, VaryTarget(*kernel.target, /*keep_grf_size=*/false, random));
    kernel.grf_count = kernel.target->default_grf_count();
  }
  if (!any_options) kernel.options_text = UsualFinalizerOptions(kernel.target->intel(), random);
  kernel.options = FinalizerOptions::Parse(kernel.options_text);
  if (random.Percent(6) && kernel.target->ModeOf(kLargeModeGrfs)) kernel.grf_count = kLargeModeGrfs;
  const std::vector<int>& modes = kernel.target->FileOf(File::kGrf).registers;
  if (rare && random.Percent(30)) kernel.grf_count = modes[random.Below(Count(modes))];
  // A vector of dwords fills whole GRFs, so that it can be a payload.
  const int least = std::max(kernel.target->intel().native_simd, kernel.grf_bytes() / 4);
  kernel.simd_size = std::max(least, random.OneOf({8, 16, 16, 32}));
  return absl::OkStatus();
}

}  // namespace spillway::gen
