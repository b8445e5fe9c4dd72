// Takes one line of a disassembly apart from left to right.
#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

#include "absl/strings/ascii.h"

namespace spillway::tools::emulate {

// A failure sticks, so that a reader need only ask at the end of the line.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool failed() const { return failed_; }
  std::string_view rest() const { return rest_; }
  bool At(std::string_view text) const { return rest_.starts_with(text); }
  bool AtDigit() const { return !rest_.empty() && absl::ascii_isdigit(rest_.front()); }
  void Require(bool condition) { failed_ |= !condition; }
  void Expect(std::string_view text) { Require(Take(text)); }

  bool Take(std::string_view text) {
    if (!At(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  void SkipSpaces() {
    while (!rest_.empty() && rest_.front() == ' ') rest_.remove_prefix(1);
  }

  template <typename Test>
  std::string_view TakeWhile(Test test) {
    size_t length = 0;
    while (length < rest_.size() && test(rest_[length])) ++length;
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }
  std::string_view Letters() { return TakeWhile(absl::ascii_isalpha); }
  std::string_view Word() { return TakeWhile(absl::ascii_isalnum); }

  uint64_t Digits(int base) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    Require(error == std::errc());
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  // Decimal or hexadecimal. A negative one wraps round.
  uint64_t Number() {
    const bool negative = Take("-");
    const uint64_t value = Digits(Take("0x") ? 16 : 10);
    return negative ? 0 - value : value;
  }

  int UpTo(int most) {
    const uint64_t value = Number();
    Require(value <= static_cast<uint64_t>(most));
    return failed_ ? 0 : static_cast<int>(value);
  }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace spillway::tools::emulate
