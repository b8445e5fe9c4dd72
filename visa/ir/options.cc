#include "visa/ir/options.h"

#include <array>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr auto kSwitches = std::to_array<std::pair<std::string_view, bool FinalizerOptions::*>>({
    {"-enablePreemption", &FinalizerOptions::preemption},
    {"-enablePreemption", &FinalizerOptions::withholds_r1},
    {"-avoidR0R1", &FinalizerOptions::preemption},
    {"-avoidR0R1", &FinalizerOptions::withholds_r1},
    {"-enablePreemptionR0Only", &FinalizerOptions::preemption},
    {"-reserveR0", &FinalizerOptions::reserve_r0},
    {"-preserver0", &FinalizerOptions::preserve_r0},
    {"-noMaskWA", &FinalizerOptions::no_mask_wa},
    {"-partialInt64", &FinalizerOptions::partial_int64},
    {"-noSendSrcDstOverlap", &FinalizerOptions::no_send_overlap},
    {"-enableKernelArguments", &FinalizerOptions::kernel_arguments},
    {"-enableEfficient64b", &FinalizerOptions::efficient_64b},
    {"-lscNonStackSpill", &FinalizerOptions::lsc_spills},
});

constexpr auto kNumbers = std::to_array<std::pair<std::string_view, int FinalizerOptions::*>>({
    {"-reservedGRFNum", &FinalizerOptions::reserved_grfs},
    {"-lastCallerSavedGRF", &FinalizerOptions::last_caller_save},
    {"-spilloffset", &FinalizerOptions::spill_offset_bytes},
    {"-TotalGRFNum", &FinalizerOptions::total_grfs},
});

void ReadOption(std::string_view word, std::string_view next, FinalizerOptions& options) {
  for (const auto& [name, member] : kSwitches) options.*member |= word == name;
  for (const auto& [name, member] : kNumbers) {
    if (word.starts_with(name) && word.substr(name.size()).starts_with('='))
      options.refusal = Concat(name, " takes its number after a blank");
    if (word != name) continue;
    int value = 0;
    const bool valid = absl::SimpleAtoi(ToAbsl(next), &value) && value >= 0 && value <= kMaxScratchBytes;
    options.*member = valid ? value : 0;
    if (!valid) options.refusal = Concat(name, " needs a number");
  }
  options.fused_call_wa |= word == "-fusedCallWA" && next == "1";
  if (word == "-reservedFromFrontGRFNum" && next != "0")
    options.refusal = Concat(word, " is not supported; reserve those GRFs by their numbers instead");
}

}  // namespace

FinalizerOptions FinalizerOptions::Parse(std::string_view text) {
  FinalizerOptions options;
  const std::vector<std::string_view> words = Split(text, " \t");
  for (size_t i = 0; i < words.size(); ++i) ReadOption(words[i], i + 1 < words.size() ? words[i + 1] : "", options);
  return options;
}

}  // namespace spillway::visa
