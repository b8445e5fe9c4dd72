#include "visa/text/header_line.h"

#include <algorithm>
#include <array>
#include <string>

#include "visa/support/source_text.h"
#include "visa/support/spelling.h"
#include "visa/support/strings.h"
#include "visa/target/platforms.h"

namespace spillway::visa {
namespace {

bool LooksLikePlatform(std::string_view value) { return !TargetNamed(value).empty(); }
bool LooksLikeNumber(std::string_view value) {
  const std::string letters = LettersOf(value);
  return absl::ascii_isdigit(letters[0]) || letters.starts_with("numgrf");
}
bool LooksLikeOptions(std::string_view value) {
  return !value.empty() && (!absl::ascii_isalpha(value.front()) || Split(value, " \t").size() == 1);
}
bool LooksLikeAttributes(std::string_view value) { return Contains(value, "=") || Split(value, " \t").size() == 1; }

struct HeaderName {
  std::string_view name;
  std::string_view spelling;
  bool (*takes)(std::string_view value);  // tells a line with a slip from prose
};

// The last ones are what IGC's other files call the private bytes.
constexpr auto kHeaderNames = std::to_array<HeaderName>({
    {"platform", "platform", LooksLikePlatform},
    {"thread_config", "thread_config", LooksLikeNumber},
    {"full_options", "full_options", LooksLikeOptions},
    {"kernel_attr", "kernel_attr", LooksLikeAttributes},
    {"kernel_attr", "kernel_attribute", LooksLikeAttributes},
    {"instruction_order", "instruction_order", LooksLikeNumber},
    {"private_bytes", "private_bytes", LooksLikeNumber},
    {"private_bytes", "private_size", LooksLikeNumber},
    {"private_bytes", "private memory size", LooksLikeNumber},
    {"private_bytes", "SpillMemOffset", LooksLikeNumber},
});
constexpr int kMostWordsInName = 3;

bool IsGap(char c) { return c == ' ' || c == '\t' || !absl::ascii_isascii(c); }

// A word of a name, and the dash or the blanks after it.
void SkipWordOfName(Cursor& text) {
  text.TakeWhile([](char c) { return c == '_' || c == '-' || IsGap(c); });
  text.TakeWhile([](char c) { return absl::ascii_isalpha(c); });
}

std::string_view ValueAfterName(Cursor text) {
  text.TakeWhile([](char c) { return c == ' ' || c == '\t' || c == ':' || c == '='; });
  text.Take("\u00A0");
  return text.rest();
}

// Without its dot, a line has to have the very name, and that must be no ordinary word.
std::optional<HeaderLine> ParseWithSlips(std::string_view line, bool has_dot) {
  std::optional<HeaderLine> found;
  Cursor text(line);
  for (int words = 0; words < kMostWordsInName; ++words) {
    SkipWordOfName(text);
    const std::string_view typed = line.substr(0, line.size() - text.rest().size());
    const std::string_view value = ValueAfterName(text);
    for (const HeaderName& each : kHeaderNames) {
      const bool matches = has_dot ? Resembles(typed, each.spelling) : Contains(typed, "_") && typed == each.name;
      if (matches && each.takes(value) && !found) found = {each.name, value};
    }
  }
  return found;
}

}  // namespace

std::optional<HeaderLine> ParseHeaderLine(std::string_view line) {
  Cursor text(line);
  const std::string_view start = text.TakeWhile([](char c) { return c == '/' || c == '.' || IsGap(c); });
  if (!Contains(start, "//") && start != ".") return std::nullopt;
  const std::string_view rest = text.rest();
  const std::string_view name = text.TakeName();
  if (name == "declare") return std::nullopt;
  const bool is_exact =
      (start == "//." || start == ".") && std::ranges::count(kHeaderNames, name, &HeaderName::name) != 0;
  if (is_exact) return HeaderLine{name, ValueAfterName(text)};
  return ParseWithSlips(rest, Contains(start, "."));
}

std::optional<int> ParseByteCount(std::string_view value, int most) {
  Cursor text(value);
  const std::optional<int> bytes = text.TakeInteger(0, most);
  const std::string_view rest = Trim(text.rest());
  const bool is_remark = rest.empty() || rest == "B" || rest.starts_with("byte") || rest.starts_with("//") ||
                         rest.find_first_of("#;(") == 0;
  return is_remark ? bytes : std::nullopt;
}

int ParseGrfCount(std::string_view value) {
  Cursor text(value);
  return text.Take("numGRF=") ? text.TakeInteger(1, 4096).value_or(0) : 0;
}

}  // namespace spillway::visa
