// host::ToText. docs/problem-format.md describes the format.
#include <cmath>

#include "absl/strings/str_replace.h"
#include "regalloc/text/problem_keys.h"
#include "spillway/host.h"

namespace spillway::host {
namespace {

struct ProblemPrinter {
  static std::string Print(bool value) { return value ? "true" : "false"; }
  static std::string Print(uint64_t pattern) { return Concat("\"0x", absl::Hex(pattern), "\""); }
  static std::string Print(const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  static std::string Print(float value) {
    if (std::isnan(value)) return "\"nan\"";
    if (std::isinf(value)) return value > 0 ? "\"inf\"" : "\"-inf\"";
    return Json(double{value}).dump();
  }

  static std::string Print(const RegisterMask& mask) {
    std::vector<std::vector<int>> ranges;
    for (int reg = 0; reg < RegisterMask::kSize; ++reg) {
      if (!mask.Has(reg)) continue;
      if (!mask.Has(reg - 1)) ranges.push_back({reg, reg});
      ranges.back().back() = reg;
    }
    return Print(ranges);
  }

  // Objects get a line each.
  template <typename T>
  static std::string Print(const std::vector<T>& list) {
    if (list.empty()) return "[]";
    const auto append = [](std::string* out, const T& item) { out->append(Print(item)); };
    if (std::is_aggregate_v<T>) return Concat("[\n    ", absl::StrJoin(list, ",\n    ", append), "\n  ]");
    return Concat("[", absl::StrJoin(list, ", ", append), "]");
  }

  template <typename T>
  static std::string Print(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      const auto index = static_cast<size_t>(value);
      return index < SpellingsOf(value).size() ? Concat("\"", SpellingsOf(value)[index], "\"") : Concat(index);
    } else if constexpr (std::is_integral_v<T>) {
      return Concat(int{value});
    } else {
      return Concat("{", absl::StrJoin(Members(value), ", "), "}");
    }
  }

  // Those that do not have their default.
  template <typename T>
  static std::vector<std::string> Members(const T& object) {
    static const std::vector<std::string> kDefaults = [] {
      std::vector<std::string> texts;
      const T plain;
      ForEachKey(plain, [&](std::string_view, const auto& member) { texts.push_back(Print(member)); });
      return texts;
    }();
    std::vector<std::string> members;
    auto plain = kDefaults.begin();
    ForEachKey(object, [&](std::string_view key, const auto& member) {
      if (const std::string text = Print(member); text != *plain++) members.push_back(Concat("\"", key, "\": ", text));
    });
    return members;
  }
};

}  // namespace

std::string ToText(const Machine& machine, const Problem& problem) {
  std::string text =
      Concat("{\n  \"version\": ", kProblemFormatVersion,
             ",\n  \"machine\": ", absl::StrReplaceAll(ToAbsl(Trim(machine.ToJson())), {{"\n", "\n  "}}));
  for (const std::string& member : ProblemPrinter::Members(problem)) Append(text, ",\n  ", member);
  text += "\n}\n";
  return text;
}

}  // namespace spillway::host
