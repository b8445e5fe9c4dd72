#include "visa/support/spelling.h"

#include "absl/strings/ascii.h"

namespace spillway {
namespace {

constexpr size_t kLongName = 11;

// A slip adds, drops or changes a letter, or exchanges two.
bool IsWithinSlips(std::string_view a, std::string_view b, int slips) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return a.size() + b.size() <= static_cast<size_t>(slips);
  if (slips == 0) return false;
  const auto rest_matches = [&](size_t i, size_t j) { return IsWithinSlips(a.substr(i), b.substr(j), slips - 1); };
  const bool exchanged = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return rest_matches(1, 0) || rest_matches(0, 1) || rest_matches(1, 1) || (exchanged && rest_matches(2, 2));
}

}  // namespace

std::string LettersOf(std::string_view word) {
  std::string letters;
  for (const char c : word) {
    if (absl::ascii_isalnum(c)) letters += absl::ascii_tolower(c);
  }
  return letters;
}

bool Resembles(std::string_view word, std::string_view name) {
  const std::string letters = LettersOf(name);
  return IsWithinSlips(LettersOf(word), letters, letters.size() < kLongName ? 1 : 2);
}

}  // namespace spillway
