#include "visa/target/target_json.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/target/spellings.h"
#include "visa/target/target.h"
#include "visa/target/target_keys.h"

namespace spillway::visa {
namespace {

using Json = nlohmann::json;

constexpr size_t kInlineColumns = 110;
constexpr int kMaxJsonDepth = 16;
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

// Reads the value at `key`, a path such as `files[0].reads`. A missing key keeps its default.
struct JsonReader {
  static absl::Status Read(const Json& json, const std::string& key, bool& value) {
    if (!json.is_boolean()) return Expected(key, "true or false");
    value = json.get<bool>();
    return absl::OkStatus();
  }

  static absl::Status Read(const Json& json, const std::string& key, int& value) {
    constexpr int kLargest = std::numeric_limits<int>::max();
    if (!json.is_number_unsigned() || json.get<uint64_t>() > kLargest) {
      return Expected(key, Concat("a whole number from 0 to ", kLargest));
    }
    value = json.get<int>();
    return absl::OkStatus();
  }

  static absl::Status Read(const Json& json, const std::string& key, std::string& value) {
    if (!json.is_string()) return Expected(key, "a string");
    value = json.get<std::string>();
    return absl::OkStatus();
  }

  static absl::Status Read(const Json& json, const std::string& key, std::map<std::string, int>& map) {
    if (!json.is_object()) return Expected(key, "an object");
    for (const auto& item : json.items()) {
      SPILLWAY_RETURN_IF_ERROR(Read(item.value(), Inside(key, item.key()), map[item.key()]));
    }
    return absl::OkStatus();
  }

  template <typename T>
  static absl::Status Read(const Json& json, const std::string& key, std::vector<T>& list) {
    if (!json.is_array()) return Expected(key, "a list");
    list.resize(json.size());
    for (size_t i = 0; i < list.size(); ++i) SPILLWAY_RETURN_IF_ERROR(Read(json[i], Concat(key, "[", i, "]"), list[i]));
    return absl::OkStatus();
  }

  template <typename T>
  static absl::Status Read(const Json& json, const std::string& key, std::optional<T>& value) {
    return json.is_null() ? absl::OkStatus() : Read(json, key, value.emplace());
  }

  template <typename T>
  static absl::Status Read(const Json& json, const std::string& key, T& value) {
    if constexpr (std::is_enum_v<T>) {
      return ReadEnum(json, key, value);
    } else {
      return ReadObject(json, key, value);
    }
  }

  template <typename Enum>
  static absl::Status ReadEnum(const Json& json, const std::string& key, Enum& value) {
    const auto spellings = SpellingsOf(value);
    const std::vector<std::string> names(spellings.begin(), spellings.end());
    const auto found = std::ranges::find(names, json.is_string() ? json.get<std::string>() : "");
    if (found == names.end()) return Expected(key, Concat("one of ", absl::StrJoin(names, ", ")));
    value = static_cast<Enum>(found - names.begin());
    return absl::OkStatus();
  }

  template <typename T>
  static absl::Status ReadObject(const Json& json, const std::string& key, T& object) {
    if (!json.is_object()) return Expected(key, "an object");
    absl::Status status;
    std::vector<std::string> known;
    ForEachKey(object, [&](const std::string& name, auto& member) {
      known.push_back(name);
      if (const auto found = json.find(name); found != json.end())
        status.Update(Read(*found, Inside(key, name), member));
    });
    for (const auto& item : json.items()) {
      if (std::ranges::count(known, item.key()) != 0) continue;
      return BadInput("unknown key '", Inside(key, item.key()), "'; the keys here are ", absl::StrJoin(known, ", "));
    }
    return status;
  }

  static std::string Inside(const std::string& key, const std::string& name) {
    return key.empty() ? name : Concat(key, ".", name);
  }
  static absl::Status Expected(const std::string& key, std::string_view what) {
    return BadInput("'", key, "' must be ", what);
  }
};

// The library lets the last of two equal keys win, which would hide an edit.
absl::StatusOr<Json> ParseStrictly(std::string_view text) {
  absl::Status status;
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& token) {
    if (depth > kMaxJsonDepth && status.ok()) status = BadInput("values nest more than ", kMaxJsonDepth, " deep");
    if (!status.ok()) return true;
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key && !open_objects.back().insert(token.get<std::string>()).second) {
      status = BadInput("key '", token.get<std::string>(), "' appears twice in one object");
    }
    return true;
  };
  try {
    Json json = Json::parse(text, watch);
    SPILLWAY_RETURN_IF_ERROR(status);
    return json;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // starts with the library's own id, in brackets
    return BadInput("not JSON: ", Trim(what.substr(what.find(']') + 1)));
  }
}

absl::StatusOr<TargetDescription> ReadDescription(std::string_view text) {
  if (text.size() > kMaxTargetBytes) return BadInput("a target file has at most ", kMaxTargetBytes, " bytes");
  SPILLWAY_ASSIGN_OR_RETURN(Json json, ParseStrictly(text));
  if (!json.is_object() || !json.contains("version")) return BadInput("a target file is an object with a 'version'");
  int version = 0;
  SPILLWAY_RETURN_IF_ERROR(JsonReader::Read(json["version"], "version", version));
  if (version != kTargetFormatVersion) {
    return BadInput("'version' is ", version, ", but this Spillway reads version ", kTargetFormatVersion);
  }
  json.erase("version");
  TargetDescription description;
  SPILLWAY_RETURN_IF_ERROR(JsonReader::Read(json, "", description));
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
