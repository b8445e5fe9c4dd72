// Abseil's string functions for std::string_view. Debian builds Abseil with a string_view type of its own.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"

namespace spillway {

inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

template <typename Part>
decltype(auto) Printable(const Part& part) {
  if constexpr (std::is_same_v<Part, std::string_view>) {
    return ToAbsl(part);
  } else if constexpr (std::is_array_v<Part>) {
    return absl::string_view(part);
  } else {
    return (part);
  }
}

template <typename... Parts>
std::string Concat(const Parts&... parts) {
  return absl::StrCat(Printable(parts)...);
}

template <typename... Parts>
void Append(std::string& out, const Parts&... parts) {
  absl::StrAppend(&out, Printable(parts)...);
}

// Abseil's version calls through a pointer for each character, which shows in the time to read a kernel.
inline std::string_view Trim(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}
inline bool Contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// The non-empty parts of `text` between any of the `separators`.
inline std::vector<std::string_view> Split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (const absl::string_view part :
       absl::StrSplit(ToAbsl(text), absl::ByAnyChar(ToAbsl(separators)), absl::SkipEmpty())) {
    parts.push_back(ToStd(part));
  }
  return parts;
}

// Empty unless both ends are there.
inline std::string_view Between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.find(open);
  const size_t end = start == std::string_view::npos ? start : text.find(close, start + open.size());
  return end == std::string_view::npos ? std::string_view()
                                       : text.substr(start + open.size(), end - start - open.size());
}

}  // namespace spillway
