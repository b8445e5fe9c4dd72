// Columns of text, and the ways that reports write numbers and names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spillway::tools {

class TextTable {
 public:
  // One letter for each column: `l` to align it left, `r` to align it right.
  explicit TextTable(std::string_view alignments) : alignments_(alignments) {}

  void AddRow(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  // Each line is indented by two blanks.
  std::string Render() const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

// Rounded, with commas between the thousands.
std::string WholeNumber(double value);
// `1 GRF`, `2 GRFs`.
std::string Counted(double value, std::string_view noun);
// Control characters from the input must not reach a terminal.
std::string WithoutControls(std::string_view text);

}  // namespace spillway::tools
