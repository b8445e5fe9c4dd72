#include "visa/support/source_text.h"

#include <iconv.h>

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

constexpr size_t kLongestQuote = 240;

absl::StatusOr<std::string_view> FromUtf16(std::string_view bytes, std::string_view path, std::string& storage) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) return BadInput(path, ": this system cannot decode UTF-16");
  std::string input(bytes);
  storage.resize(2 * input.size());
  char* from = input.data();
  char* to = storage.data();
  size_t unread = input.size();
  size_t room = storage.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread != 0) return BadInput(path, ": the file starts as UTF-16, but is damaged or cut short");
  storage.resize(storage.size() - room);
  return std::string_view(storage);
}

}  // namespace

absl::StatusOr<std::string_view> DecodeText(std::string_view bytes, std::string_view path, std::string& storage) {
  if (bytes.size() > kMaxFileBytes)
    return BadInput(path, ": the file is larger than the limit of ", kMaxFileBytes >> 20, " MB");
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    SPILLWAY_ASSIGN_OR_RETURN(bytes, FromUtf16(bytes, path, storage));
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (bytes.find('\0') != std::string_view::npos) {
    return BadInput(path, ": this is not a text file (or it is UTF-16 without a byte-order mark)");
  }
  return bytes;
}

absl::Status ErrorAt(std::string_view path, int line, int column, std::string_view line_text, std::string_view cause) {
  std::string quoted(line_text.substr(0, kLongestQuote));
  std::ranges::replace_if(
      quoted, [](char c) { return absl::ascii_iscntrl(c); }, ' ');
  const std::string indent(std::min(static_cast<size_t>(column - 1), quoted.size()), ' ');
  return BadInput(path, ":", line, ":", column, ": ", cause, "\n  ", quoted, "\n  ", indent, "^");
}

absl::Status QuoteLine(const absl::Status& status, std::string_view path, std::string_view text) {
  Cursor message(ToStd(status.message()));
  if (!message.Take(path) || !message.Take(':')) return status;
  const std::optional<int64_t> number = message.TakeInteger();
  if (!number || !message.Take(": ")) return status;
  for (LineReader lines(text, path); lines.Next();) {
    if (lines.number() == *number) return {status.code(), lines.Error(Trim(lines.line()), message.rest()).message()};
  }
  return status;
}

bool LineReader::Next() {
  if (rest_.empty()) return false;
  // A bounded search, so that a file with only CR line ends is not scanned once for each line.
  constexpr size_t kWindow = 512;
  size_t length = 0;
  for (size_t found = std::string_view::npos; found == std::string_view::npos && length < rest_.size();) {
    std::string_view window = rest_.substr(length, kWindow);
    found = window.find('\n');
    found = std::min(found, window.substr(0, found).find('\r'));
    length += std::min(found, window.size());
  }
  line_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
  ++number_;
  return true;
}

absl::Status LineReader::Error(std::string_view where, std::string_view cause) const {
  const bool inside = where.data() >= line_.data() && where.data() <= line_.data() + line_.size();
  return ErrorAt(path_, number_, inside ? static_cast<int>(where.data() - line_.data()) + 1 : 1, line_, cause);
}

std::optional<int64_t> Cursor::TakeInteger() {
  Cursor ahead = *this;
  const bool negative = ahead.Take('-');
  const int base = ahead.Take("0x") || ahead.Take("0X") ? 16 : 10;
  uint64_t value = 0;
  const char* const end = ahead.rest_.data() + ahead.rest_.size();
  const auto [stop, error] = std::from_chars(ahead.rest_.data(), end, value, base);
  if (error != std::errc()) return std::nullopt;
  rest_ = std::string_view(stop, end - stop);
  return static_cast<int64_t>(negative ? 0 - value : value);
}

std::optional<int> Cursor::TakeAnyInteger(int least, int most) {
  Cursor ahead = *this;
  const std::optional<int64_t> value = ahead.TakeInteger();
  if (!value || *value < least || *value > most) return std::nullopt;
  *this = ahead;
  return static_cast<int>(*value);
}

std::optional<int> ParseNumber(std::string_view text, int least, int most) {
  Cursor cursor(Trim(text));
  const std::optional<int> value = cursor.TakeInteger(least, most);
  return cursor.done() ? value : std::nullopt;
}

std::string_view WithoutQuotes(std::string_view text) {
  return text.size() >= 2 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

}  // namespace spillway::visa
