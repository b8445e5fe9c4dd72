#include "tools/gen/machines.h"

#include <algorithm>
#include <vector>

#include "visa/ir/abi.h"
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
  if (random.Percent(40) && !rules.driver_options.empty()) return rules.driver_options;
  std::string text = random.OneOf({"", "-enablePreemption", "-enablePreemptionR0Only", "-preserver0"});
  if (rules.has_sendg && random.Percent(80)) text += " -enableEfficient64b";
  if (rules.fused_eus) {
    if (random.Percent(50)) text += " -noMaskWA";
    if (random.Percent(50)) text += " -fusedCallWA 1";
  }
  return std::string(Trim(text));
}

}  // namespace

std::string AnyFinalizerOptions(const Target& target, bool efficient_64b, Random& random) {
  std::string text = efficient_64b ? "-enableEfficient64b" : "";
  for (const char* option : {"-enablePreemption", "-preserver0", "-reserveR0", "-noMaskWA", "-fusedCallWA 1",
                             "-fusedCallWA 2", "-partialInt64", "-noSendSrcDstOverlap"}) {
    if (random.Percent(30)) Append(text, " ", option);
  }
  for (const char* option : {"-enablePreemptionR0Only", "-avoidR0R1", "-spilloffset 8192"}) {
    if (random.Percent(15)) Append(text, " ", option);
  }
  if (target.intel().has_kernel_arguments && random.Percent(30)) text += " -enableKernelArguments";
  if (target.Has(Message::kLsc) && random.Percent(20)) text += " -lscNonStackSpill";
  if (random.Percent(15)) Append(text, " -reservedGRFNum ", random.Between(1, 6));
  if (random.Percent(15)) Append(text, " -lastCallerSavedGRF ", random.Between(58, 90));
  return std::string(Trim(text));
}

absl::Status ChooseAnyMachine(const GenOptions& options, Random& random, Kernel& kernel) {
  // Describing every built-in target takes longer than making a kernel.
  static const std::vector<std::string_view> kPlatforms = PlatformsThatRunKernels();
  const std::string_view drawn = kPlatforms[random.Below(Count(kPlatforms))];
  const bool rare = options.forms != GenOptions::kCommon;
  SPILLWAY_RETURN_IF_ERROR(ChooseMachine({}, options.platform.empty() ? drawn : options.platform, 0, "", kernel));
  if (options.vary_target) {
    SPILLWAY_ASSIGN_OR_RETURN(kernel.target, VaryTarget(*kernel.target, /*keep_grf_size=*/false, random));
    kernel.grf_count = kernel.target->default_grf_count();
  }
  const IntelRules& rules = kernel.target->intel();
  const bool efficient_64b = rules.has_sendg && random.Percent(80);
  kernel.options_text = rare && random.Percent(30) ? AnyFinalizerOptions(*kernel.target, efficient_64b, random)
                                                   : UsualFinalizerOptions(rules, random);
  kernel.options = FinalizerOptions::Parse(kernel.options_text);
  if (random.Percent(6) && kernel.target->ModeOf(kLargeModeGrfs)) kernel.grf_count = kLargeModeGrfs;
  const std::vector<int>& modes = kernel.target->FileOf(File::kGrf).registers;
  if (rare && random.Percent(30)) kernel.grf_count = modes[random.Below(Count(modes))];
  if (kernel.grf_count > kGrfsWithoutSendg && !kernel.options.efficient_64b) kernel.grf_count = modes.front();
  kernel.attributes.cm = rare && random.Percent(10);
  kernel.attributes.separate_spill_surface =
      rare && random.Percent(5) && kernel.target->Has(Message::kLsc) && !kernel.options.efficient_64b;
  // A vector of dwords fills whole GRFs, so that it can be a payload.
  const int least = std::max(kernel.target->intel().native_simd, kernel.grf_bytes() / 4);
  kernel.simd_size = std::max(least, random.OneOf({8, 16, 16, 32}));
  return absl::OkStatus();
}

}  // namespace spillway::gen
