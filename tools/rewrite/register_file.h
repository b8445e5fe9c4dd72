// Our registers as one vISA variable, and the aliases by which statements name its parts.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "visa/ir/types.h"

namespace spillway::rewrite {

inline constexpr std::string_view kRegisters = "REGISTERS";

class RegisterFile {
 public:
  explicit RegisterFile(int grf_bytes) : grf_bytes_(grf_bytes) {}

  // The name of exactly these bytes. IGC takes the size of a message's operand from its declaration.
  std::string Alias(int byte, int size, visa::Type type, std::string_view variable = kRegisters);
  // `NAME(3,2)`, for a region of `size` bytes from `byte` on. All vectors of one type share an alias, since IGC
  // compares their rows within their aliases, and would copy a result that only seems to overlap a source.
  std::string Region(int byte, int size, visa::Type type, std::string_view variable = kRegisters);

  // Of the variable and of every alias so far.
  std::string Declarations() const;

 private:
  int grf_bytes_;
  int end_ = 0;
  std::set<std::tuple<std::string_view, int, int, visa::Type>> aliases_;
  std::map<std::tuple<std::string_view, int, visa::Type>, int> views_;  // the size of each alias that regions use
};

}  // namespace spillway::rewrite
