// Strict reading of JSON files into plain structs.
//
// A struct says its keys with `ForEachKey(item, visit)`, which calls `visit(key, member)` for each member, and an
// enumeration its names with `SpellingsOf(value)`. Both are found in the namespace of the type.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/str_join.h"
#include "visa/support/status.h"

namespace spillway {

using Json = nlohmann::json;

template <typename T, typename Item>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Item>;

// An object whose `version` is the given one, without that key. `what` names the kind of file in errors. Repeated keys,
// deep nesting and too many values are refused.
absl::StatusOr<Json> ParseVersioned(std::string_view text, std::string_view what, int version);

// Where a value is, such as `files[0].reads`. It is only spelled out for an error.
struct JsonPath {
  const JsonPath* parent = nullptr;
  std::string_view key = {};
  std::optional<size_t> index = {};

  std::string ToString() const;
  absl::Status MustBe(std::string_view what) const { return BadInput("'", ToString(), "' must be ", what); }
};

// A missing key keeps its default, and an unknown one is an error. `Format` derives from this, and adds overloads of
// Read for the types that it spells in its own way.
template <typename Format>
struct JsonReader {
  static absl::Status Read(const Json& json, const JsonPath& path, bool& value) {
    if (!json.is_boolean()) return path.MustBe("true or false");
    value = json.get<bool>();
    return absl::OkStatus();
  }

  static absl::Status Read(const Json& json, const JsonPath& path, std::string& value) {
    if (!json.is_string()) return path.MustBe("a string");
    value = json.get<std::string>();
    return absl::OkStatus();
  }

  template <typename T>
  static absl::Status Read(const Json& json, const JsonPath& path, std::vector<T>& list) {
    if (!json.is_array()) return path.MustBe("a list");
    list.clear();
    for (size_t i = 0; i < json.size(); ++i)
      SPILLWAY_RETURN_IF_ERROR(Format::Read(json[i], {&path, {}, i}, list.emplace_back()));
    return absl::OkStatus();
  }

  template <typename T>
  static absl::Status Read(const Json& json, const JsonPath& path, std::optional<T>& value) {
    return json.is_null() ? absl::OkStatus() : Format::Read(json, path, value.emplace());
  }

  template <typename T>
  static absl::Status Read(const Json& json, const JsonPath& path, T& value) {
    if constexpr (std::is_enum_v<T>) {
      return Format::ReadEnum(json, path, value);
    } else if constexpr (std::is_integral_v<T>) {
      return ReadWhole(json, path, value);
    } else {
      return ReadObject(json, path, value);
    }
  }

  template <typename T>
  static absl::Status ReadWhole(const Json& json, const JsonPath& path, T& value,
                                int64_t least = int64_t{std::numeric_limits<T>::min()}) {
    constexpr int64_t kMost{std::numeric_limits<T>::max()};
    const bool fits = json.is_number_unsigned() ? json.get<uint64_t>() <= uint64_t{kMost}
                                                : json.is_number_integer() && json.get<int64_t>() >= least;
    if (!fits) return path.MustBe(Concat("a whole number from ", least, " to ", kMost));
    value = json.get<T>();
    return absl::OkStatus();
  }

  template <typename Enum>
  static absl::Status ReadEnum(const Json& json, const JsonPath& path, Enum& value) {
    const auto names = SpellingsOf(value);
    const auto found = std::find(names.begin(), names.end(), json.is_string() ? json.get<std::string>() : "");
    if (found == names.end())
      return path.MustBe(Concat("one of ", absl::StrJoin(std::vector<std::string>(names.begin(), names.end()), ", ")));
    value = static_cast<Enum>(found - names.begin());
    return absl::OkStatus();
  }

  template <typename T>
  static absl::Status ReadObject(const Json& json, const JsonPath& path, T& object) {
    if (!json.is_object()) return path.MustBe("an object");
    absl::Status status;
    for (auto item = json.begin(); item != json.end(); ++item) {
      const JsonPath inside{&path, item.key()};
      bool is_known = false;
      ForEachKey(object, [&](std::string_view key, auto& member) {
        if (key != inside.key) return;
        is_known = true;
        status.Update(Format::Read(item.value(), inside, member));
      });
      if (is_known) continue;
      std::vector<std::string> known;
      ForEachKey(object, [&](std::string_view key, const auto&) { known.emplace_back(key); });
      return BadInput("unknown key '", inside.ToString(), "'; the keys here are ", absl::StrJoin(known, ", "));
    }
    return status;
  }
};

}  // namespace spillway
