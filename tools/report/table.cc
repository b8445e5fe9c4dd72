#include "tools/report/table.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::tools {

std::string TextTable::Render() const {
  std::vector<size_t> widths(alignments_.size());
  for (const std::vector<std::string>& row : rows_) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      const std::string cell = WithoutControls(row[column]);
      Append(text, "  ", alignments_[column] == 'r' ? padding + cell : cell + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string WholeNumber(double value) {
  std::string digits = absl::StrFormat("%.0f", value);
  for (int at = Count(digits) - 3; at > (digits[0] == '-' ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string Counted(double value, std::string_view noun) {
  const std::string number = WholeNumber(value);
  return Concat(number, " ", noun, number == "1" ? "" : "s");
}

std::string WithoutControls(std::string_view text) {
  std::string clean(text);
  std::ranges::replace_if(
      clean, [](char c) { return absl::ascii_iscntrl(c); }, '?');
  return clean;
}

}  // namespace spillway::tools
