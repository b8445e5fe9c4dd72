// Builds text from many tiny parts. StrAppend and std::string::append were most of the time to print a kernel.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace spillway::visa {

class Writer {
 public:
  explicit Writer(size_t expected_size = 0) { text_.reserve(expected_size); }

  template <typename... Parts>
  [[gnu::always_inline]] void operator()(const Parts&... parts) {
    (Put(parts), ...);
  }
  void Hex(uint64_t value) {
    Put("0x");
    PutNumber(value, 16);
  }
  // Adds at least one blank.
  void PadTo(size_t size) {
    const size_t blanks = size > size_ ? size - size_ : 1;
    std::fill_n(Claim(blanks), blanks, ' ');
  }

  size_t size() const { return size_; }
  std::string Finish() && {
    text_.resize(size_);
    return std::move(text_);
  }

 private:
  static constexpr size_t kLongestNumber = 24;
  static constexpr size_t kLargestGrowth = 4096;

  [[gnu::noinline]] void Grow(size_t count) { text_.resize(size_ + count + std::min(size_, kLargestGrowth)); }
  [[gnu::always_inline]] char* Claim(size_t count) {
    if (size_ + count > text_.size()) [[unlikely]]
      Grow(count);
    return text_.data() + std::exchange(size_, size_ + count);
  }

  [[gnu::always_inline]] void Put(std::string_view text) { std::ranges::copy(text, Claim(text.size())); }
  [[gnu::always_inline]] void Put(char c) { *Claim(1) = c; }
  void Put(int value) { value >= 0 && value <= 9 ? Put(static_cast<char>('0' + value)) : PutNumber(value, 10); }
  void Put(float value) { PutNumber(value); }
  template <typename Number, typename... Base>
  void PutNumber(Number value, Base... base) {
    char* const first = Claim(kLongestNumber);
    size_ = std::to_chars(first, first + kLongestNumber, value, base...).ptr - text_.data();
  }

  std::string text_;  // with spare characters after the first `size_`
  size_t size_ = 0;
};

}  // namespace spillway::visa
