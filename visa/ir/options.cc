#include "visa/ir/options.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "visa/support/limits.h"
#include "visa/support/spelling.h"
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

constexpr std::string_view kFusedCallOption = "-fusedCallWA";
constexpr std::string_view kFrontGrfsOption = "-reservedFromFrontGRFNum";

std::vector<std::string_view> OptionNames() {
  std::vector<std::string_view> names = {kFusedCallOption, kFrontGrfsOption};
  for (const auto& each : kSwitches) names.push_back(each.first);
  for (const auto& each : kNumbers) names.push_back(each.first);
  return names;
}

// Most words are options that make no difference here. One that is nearly an option that does is refused.
std::string SlipInOption(std::string_view word, const std::vector<std::string_view>& names) {
  const std::string letters = LettersOf(word);
  for (const std::string_view name : names) {
    const std::string start = LettersOf(name);
    if (letters.starts_with(start) && absl::ascii_isdigit(letters[start.size()]))
      return Concat(name, " takes its number after a blank");
    const size_t dash = word.find('-', 2);
    const bool joined = dash != std::string_view::npos &&
                        (LettersOf(word.substr(0, dash)) == start || LettersOf(word.substr(word.rfind('-'))) == start);
    if (joined || Resembles(word, name) || LettersOf(word.substr(0, word.find('='))) == start)
      return Concat("the option ", word, " is not known: is it ", name, "?");
  }
  return {};
}

std::optional<int> NumberOfOption(std::string_view word) {
  const std::vector<std::string_view> bare = Split(word, "\"'");
  int value = 0;
  const bool valid = bare.size() == 1 && absl::SimpleAtoi(ToAbsl(bare[0]), &value);
  return valid && value >= 0 && value <= kMaxScratchBytes ? std::optional(value) : std::nullopt;
}

void ReadOption(std::string_view name, std::optional<int> number, FinalizerOptions& options) {
  bool needs_number = name == kFusedCallOption;
  for (const auto& [known, member] : kSwitches) options.*member |= name == known;
  for (const auto& [known, member] : kNumbers) {
    if (name == known) options.*member = number.value_or(0);
    needs_number |= name == known;
  }
  if (needs_number && !number) options.refusal = Concat(name, " needs a number");
  options.fused_call_wa |= name == kFusedCallOption && number == 1;
  if (name == kFrontGrfsOption && number != 0)
    options.refusal = Concat(name, " is not supported; reserve those GRFs by their numbers instead");
}

// Typographic quotes, dashes and blanks all part words. So do commas, except inside a number.
std::string WithPlainBlanks(std::string_view text) {
  std::string plain(text);
  for (size_t i = 0; i < plain.size(); ++i) {
    const bool parts = (plain[i] == ',' || plain[i] == ';') && !absl::ascii_isdigit(plain[i + 1]);
    if (parts || !absl::ascii_isascii(plain[i])) plain[i] = ' ';
  }
  return plain;
}

}  // namespace

FinalizerOptions FinalizerOptions::Parse(std::string_view text) {
  FinalizerOptions options;
  const std::string plain = WithPlainBlanks(text);
  const std::vector<std::string_view> words = Split(plain, " \t");
  const std::vector<std::string_view> names = OptionNames();
  for (size_t i = 0; i < words.size(); ++i) {
    const auto name = std::ranges::find(names, LettersOf(words[i]), LettersOf);
    if (name != names.end()) {
      ReadOption(*name, NumberOfOption(i + 1 < words.size() ? words[i + 1] : ""), options);
    } else if (std::string slip = SlipInOption(words[i], names); !slip.empty()) {
      options.refusal = std::move(slip);
    }
  }
  return options;
}

}  // namespace spillway::visa
