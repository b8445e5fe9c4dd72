// host::FromText. It checks that each value fits its member, and leaves the sense of the problem to Allocate.
#include <charconv>
#include <cmath>
#include <functional>

#include "regalloc/text/problem_keys.h"
#include "spill/problem/machine_access.h"
#include "spillway/host.h"
#include "visa/support/source_text.h"
#include "visa/target/target_json.h"

namespace spillway::host {
namespace {

// Settings take a hundred times the memory of their shortest text.
constexpr size_t kMaxFileSettings = 1024;

struct ProblemReader : JsonReader<ProblemReader> {
  using JsonReader::Read;

  // A value with no name is written as its number.
  template <typename Enum>
  static absl::Status ReadEnum(const Json& json, const JsonPath& path, Enum& value) {
    uint8_t number = 0;
    if (!json.is_number() || !ReadWhole(json, path, number).ok() || number < SpellingsOf(value).size())
      return JsonReader::ReadEnum(json, path, value);
    value = static_cast<Enum>(number);
    return absl::OkStatus();
  }

  static absl::Status Read(const Json& json, const JsonPath& path, uint64_t& pattern) {
    const std::string text = json.is_string() ? json.get<std::string>() : "";
    if (text.starts_with("0x")) {
      const char* const end = text.data() + text.size();
      const std::from_chars_result read = std::from_chars(text.data() + 2, end, pattern, 16);
      if (read.ec == std::errc() && read.ptr == end) return absl::OkStatus();
    }
    return path.MustBe("a string with 64 bits in hexadecimal, such as \"0xf0f\"");
  }

  static absl::Status Read(const Json& json, const JsonPath& path, float& value) {
    using Limits = std::numeric_limits<float>;
    if (json.is_number() && std::abs(json.get<double>()) <= double{Limits::max()}) {
      value = json.get<float>();
    } else if (json == "inf" || json == "-inf") {
      value = json == "inf" ? Limits::infinity() : -Limits::infinity();
    } else if (json == "nan") {
      value = Limits::quiet_NaN();
    } else {
      return path.MustBe("a number that a float can hold");
    }
    return absl::OkStatus();
  }

  static absl::Status Read(const Json& json, const JsonPath& path, RegisterMask& mask) {
    std::vector<std::vector<int>> ranges;
    const auto is_range = [](const std::vector<int>& range) {
      return range.size() == 2 && range[0] >= 0 && range[0] <= range[1] && range[1] < RegisterMask::kSize;
    };
    if (!Read(json, path, ranges).ok() || !std::ranges::all_of(ranges, is_range))
      return path.MustBe("a list of [first, last] registers from 0 to 511, such as [[0, 3], [8, 8]]");
    for (const std::vector<int>& range : ranges) {
      const RegisterMask more = RegisterMask::Range(range[0], range[1] - range[0] + 1);
      std::ranges::transform(mask.words, more.words, mask.words.begin(), std::bit_or());
    }
    return absl::OkStatus();
  }
};

absl::StatusOr<Machine> TakeMachine(Json& json) {
  if (!json.contains("machine") || !json["machine"].is_object())
    return BadInput("a problem file needs a 'machine', which is an object such as `spillsim target` prints");
  SPILLWAY_ASSIGN_OR_RETURN(visa::TargetDescription description, visa::ReadTarget(json["machine"].dump(), "'machine'"));
  json.erase("machine");
  SPILLWAY_ASSIGN_OR_RETURN(std::shared_ptr<const visa::Target> target, visa::Target::Create(std::move(description)));
  return MachineAccess::Make(std::move(target));
}

}  // namespace

absl::StatusOr<std::pair<Machine, Problem>> FromText(std::string_view text) {
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view decoded, visa::DecodeText(text, "the text", storage));
  SPILLWAY_ASSIGN_OR_RETURN(Json json, ParseVersioned(decoded, "a problem file", kProblemFormatVersion));
  SPILLWAY_ASSIGN_OR_RETURN(const Machine machine, TakeMachine(json));
  if (json.contains("files") && json["files"].size() > kMaxFileSettings)
    return BadInput("'files' has more than ", kMaxFileSettings, " entries");
  Problem problem;
  SPILLWAY_RETURN_IF_ERROR(ProblemReader::Read(json, {}, problem));
  return std::pair(machine, std::move(problem));
}

}  // namespace spillway::host
