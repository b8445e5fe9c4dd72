// The lines such as `//.platform DG2` that say what a dump leaves out. People type them, and to take one with a slip
// for a comment would give a wrong result, so they are recognised in any likely spelling.
#pragma once

#include <optional>
#include <string_view>

namespace spillway::visa {

struct HeaderLine {
  std::string_view name;   // as docs/kernel-format.md spells it
  std::string_view value;  // a part of the line
};

// Nothing for code, for other directives, and for a comment, even one that starts with such a name.
std::optional<HeaderLine> ParseHeaderLine(std::string_view line);

// A number that nothing follows but a remark. `4,096` and `4 KB` are not one.
std::optional<int> ParseByteCount(std::string_view value, int most);

// Of `numGRF=128, numAcc=4`; 0 if it is malformed.
int ParseGrfCount(std::string_view value);

}  // namespace spillway::visa
