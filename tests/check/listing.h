// An input and its allocation, written as one listing.
//
// `A=r10` is variable A in the input and r10 in the output. A line that starts with `+` is only in the output,
// and one that starts with `-` only in the input. `EXIT` ends the thread.
#pragma once

#include <string>
#include <string_view>

#include "regalloc/check/checker.h"
#include "tests/support/fixtures.h"

namespace spillway::regalloc {

class Listing {
 public:
  explicit Listing(std::string_view code) : code_(code) {}

  // These change both sides, or the text of one side once it is written out.
  Listing With(std::string_view before, std::string_view after) const;
  Listing WithOutput(std::string_view before, std::string_view after) const;
  Listing WithInput(std::string_view before, std::string_view after) const;
  // The output as another allocator would write it.
  Listing WithoutOrigins() const;

  // "proved", or the checker's verdict and the reason.
  std::string Judge(const CheckOptions& options = {}) const;
  // The same, after the simulator has had its say.
  std::string JudgeWithRuns() const;

 private:
  std::string TextOf(bool allocated) const;

  std::string code_;
  std::string input_;  // empty until it is changed
  std::string output_;
  bool origins_ = true;
};

inline auto IsNotProved(const std::string& part) {
  return ::testing::AllOf(::testing::StartsWith("not proved"), ::testing::HasSubstr(part));
}
inline auto IsWrong(const std::string& part) {
  return ::testing::AllOf(::testing::StartsWith("wrong"), ::testing::HasSubstr(part));
}

}  // namespace spillway::regalloc
