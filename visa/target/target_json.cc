#include "visa/target/target_json.h"

#include <map>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "visa/support/json.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/target/spellings.h"
#include "visa/target/target.h"
#include "visa/target/target_keys.h"

namespace spillway::visa {
namespace {

constexpr size_t kInlineColumns = 110;
constexpr size_t kMaxTargetBytes = size_t{4} << 20;

// Prints a value on one line if it is short, and else with one line for each item.
struct JsonPrinter {
  static std::string Print(bool value) { return value ? "true" : "false"; }
  static std::string Print(int value) { return Concat(value); }
  static std::string Print(const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  static std::string Print(const std::map<std::string, int>& map) {
    std::vector<std::string> items;
    items.reserve(map.size());
    for (const auto& [key, value] : map) items.push_back(Concat(Print(key), ": ", value));
    return Enclose("{", items, "}");
  }

  template <typename T>
  static std::string Print(const std::vector<T>& list) {
    std::vector<std::string> items;
    items.reserve(list.size());
    for (const T& item : list) items.push_back(Print(item));
    return Enclose("[", items, "]");
  }

  template <typename T>
  static std::string Print(const std::optional<T>& value) {
    return value ? Print(*value) : "null";
  }

  template <typename T>
  static std::string Print(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      return Print(std::string(Spell(value)));
    } else {
      return Enclose("{", Members(value), "}");
    }
  }

  // Empty lists are left out.
  template <typename T>
  static std::vector<std::string> Members(const T& object) {
    std::vector<std::string> items;
    ForEachKey(object, [&](std::string_view key, const auto& member) {
      if (const std::string text = Print(member); text != "[]") items.push_back(Concat("\"", key, "\": ", text));
    });
    return items;
  }

  static std::string Enclose(std::string_view open, const std::vector<std::string>& items, std::string_view close) {
    const std::string line = absl::StrJoin(items, ", ");
    if (line.size() <= kInlineColumns) return Concat(open, line, close);
    return Concat(open, "\n  ", absl::StrReplaceAll(absl::StrJoin(items, ",\n"), {{"\n", "\n  "}}), "\n", close);
  }
};

struct TargetReader : JsonReader<TargetReader> {
  using JsonReader::Read;

  static absl::Status Read(const Json& json, const JsonPath& path, int& value) {
    return ReadWhole(json, path, value, /*least=*/0);
  }

  static absl::Status Read(const Json& json, const JsonPath& path, std::map<std::string, int>& map) {
    if (!json.is_object()) return path.MustBe("an object");
    for (const auto& item : json.items()) {
      SPILLWAY_RETURN_IF_ERROR(Read(item.value(), {&path, item.key()}, map[item.key()]));
    }
    return absl::OkStatus();
  }
};

absl::StatusOr<TargetDescription> ReadDescription(std::string_view text) {
  if (text.size() > kMaxTargetBytes) return BadInput("a target file has at most ", kMaxTargetBytes, " bytes");
  SPILLWAY_ASSIGN_OR_RETURN(const Json json, ParseVersioned(text, "a target file", kTargetFormatVersion));
  TargetDescription description;
  SPILLWAY_RETURN_IF_ERROR(TargetReader::Read(json, {}, description));
  SPILLWAY_RETURN_IF_ERROR(Target::Create(description).status());
  return description;
}

}  // namespace

std::string PrintTarget(const TargetDescription& description) {
  std::vector<std::string> items = JsonPrinter::Members(description);
  items.insert(items.begin(), Concat("\"version\": ", kTargetFormatVersion));
  return JsonPrinter::Enclose("{", items, "}\n");
}

absl::StatusOr<TargetDescription> ReadTarget(std::string_view bytes, std::string_view path) {
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes, path, storage));
  absl::StatusOr<TargetDescription> description = ReadDescription(text);
  if (!description.ok()) return BadInput(path, ": ", description.status().message());
  return description;
}

}  // namespace spillway::visa
