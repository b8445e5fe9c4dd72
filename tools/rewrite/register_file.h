// Our registers as one vISA variable, and the aliases by which statements name its parts.
#pragma once

#include <set>
#include <string>
#include <tuple>

#include "visa/ir/types.h"

namespace spillway::rewrite {

class RegisterFile {
 public:
  explicit RegisterFile(int grf_bytes) : grf_bytes_(grf_bytes) {}

  // The name of exactly these bytes. IGC takes the size of a message's operand from its declaration.
  std::string Alias(int byte, int size, visa::Type type);
  // `NAME(0,2)`, for a region of `size` bytes from `byte` on.
  std::string Region(int byte, int size, visa::Type type);

  // Of the variable and of every alias so far.
  std::string Declarations() const;

 private:
  int grf_bytes_;
  int end_ = 0;
  std::set<std::tuple<int, int, visa::Type>> aliases_;
};

}  // namespace spillway::rewrite
