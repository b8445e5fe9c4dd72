// Input files as text: decoding, lines, and errors that point into them. Shared by every reader.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"

namespace spillway::visa {

// UTF-8 without a byte-order mark. The result points into `bytes`, or into `storage` if it had to be converted
// from UTF-16. Refuses binary and oversized input.
absl::StatusOr<std::string_view> DecodeText(std::string_view bytes, std::string_view path, std::string& storage);

// `path:line:column: cause`, then the line with a mark under the column. Lines and columns count from 1.
absl::Status ErrorAt(std::string_view path, int line, int column, std::string_view line_text, std::string_view cause);

// Adds the text of the line to an error of the form `path:line: cause`, as passes make them.
absl::Status QuoteLine(const absl::Status& status, std::string_view path, std::string_view text);

class LineReader {
 public:
  LineReader(std::string_view text, std::string_view path) : rest_(text), path_(path) {}

  // Moves to the next line, which may end in LF, CRLF or CR. False at the end.
  bool Next();

  std::string_view line() const { return line_; }
  int number() const { return number_; }
  bool at_last_line() const { return rest_.empty(); }
  // `where` is a part of the current line.
  absl::Status Error(std::string_view where, std::string_view cause) const;

 private:
  std::string_view rest_;
  std::string_view path_;
  std::string_view line_;
  int number_ = 0;
};

// Takes tokens off the front of a piece of text.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool done() const { return rest_.empty(); }
  char Peek() const { return rest_.empty() ? '\0' : rest_.front(); }

  void SkipBlanks() {
    while (Peek() == ' ' || Peek() == '\t') rest_.remove_prefix(1);
  }
  bool Take(char expected) {
    if (Peek() != expected) return false;
    rest_.remove_prefix(1);
    return true;
  }
  // Inline, because the comparison with a literal is then a load or two instead of a call.
  [[gnu::always_inline]] bool Take(std::string_view expected) {
    if (rest_.size() < expected.size() || Traits::compare(rest_.data(), expected.data(), expected.size()) != 0)
      return false;
    rest_.remove_prefix(expected.size());
    return true;
  }
  template <typename Predicate>
  std::string_view TakeWhile(Predicate accept) {
    size_t length = 0;
    while (length < rest_.size() && accept(rest_[length])) ++length;
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }
  // Letters, digits, `_`, `%` and `$`.
  std::string_view TakeName() {
    return TakeWhile([](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '%' || c == '$'; });
  }
  // Everything up to the next blank, after any blanks.
  std::string_view TakeWord() {
    SkipBlanks();
    return TakeWhile([](char c) { return c != ' ' && c != '\t'; });
  }
  // A decimal or hexadecimal number, which may be negative.
  std::optional<int64_t> TakeInteger();
  [[gnu::always_inline]] std::optional<int> TakeInteger(int least, int most) {
    // Nearly every number in a dump is a few decimal digits, with punctuation after them.
    constexpr size_t kSafeDigits = 9;
    int value = 0;
    size_t length = 0;
    for (; length < std::min(rest_.size(), kSafeDigits) && absl::ascii_isdigit(rest_[length]); ++length)
      value = 10 * value + (rest_[length] - '0');
    if (length == 0 || (length < rest_.size() && absl::ascii_isalnum(rest_[length])))
      return TakeAnyInteger(least, most);
    if (value < least || value > most) return std::nullopt;
    rest_.remove_prefix(length);
    return value;
  }

 private:
  using Traits = std::string_view::traits_type;

  std::optional<int> TakeAnyInteger(int least, int most);

  std::string_view rest_;
};

// The number that is all of `text`, if it is in the range.
std::optional<int> ParseNumber(std::string_view text, int least, int most);

std::string_view WithoutQuotes(std::string_view text);

}  // namespace spillway::visa
