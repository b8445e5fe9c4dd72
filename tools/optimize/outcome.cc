#include "tools/optimize/outcome.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "visa/support/strings.h"

namespace spillway::tools {

std::string OutcomeText(const KernelOutcome& outcome) {
  std::string text = Concat(outcome.binary, outcome.binary.empty() ? "" : ": ", outcome.name, ": ");
  if (outcome.replaced()) {
    const int64_t before = outcome.cycles_before.value_or(0);
    const int64_t after = outcome.cycles_after.value_or(0);
    absl::StrAppendFormat(&text, "%d -> %d cycles (%.2f), %d -> %d spill bytes", before, after,
                          static_cast<double>(after) / static_cast<double>(std::max<int64_t>(before, 1)),
                          outcome.spill_bytes_before, outcome.spill_bytes_after);
  } else {
    Append(text, "left as it was: ", outcome.reason);
  }
  std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
  return text + "\n";
}

std::string OutcomeJson(const KernelOutcome& outcome) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::optional<int64_t>& number) { return number ? Json(*number) : Json(); };
  const Comparison& run = outcome.comparison;
  const Json checked = {{"runs", run.runs},
                        {"instructions", run.instructions},
                        {"instructions_run", run.instructions_run},
                        {"spill_messages", run.spill_messages},
                        {"spill_messages_run", run.spill_messages_run}};
  const Json version = {{"other_attempt", outcome.origin.other_attempt},
                        {"repeated_chains", outcome.origin.repeated_chains},
                        {"reordered", outcome.origin.reordered}};
  const Json json = {{"name", outcome.name},
                     {"replaced", outcome.replaced()},
                     {"cycles_before", or_null(outcome.cycles_before)},
                     {"cycles_after", or_null(outcome.cycles_after)},
                     {"reason", outcome.replaced() ? Json() : Json(outcome.reason)},
                     {"spill_bytes_before", outcome.spill_bytes_before},
                     {"spill_bytes_after", outcome.spill_bytes_after},
                     {"binary", outcome.binary},
                     {"platform", outcome.platform},
                     {"simd", outcome.simd_width},
                     {"grfs", outcome.grf_count},
                     {"checked", outcome.replaced() ? checked : Json()},
                     {"version", outcome.replaced() ? version : Json()},
                     {"rejected", outcome.rejected}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace spillway::tools
