#include "spill/problem/culprit.h"

#include <vector>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "visa/support/strings.h"

namespace spillway::spill {
namespace {

constexpr absl::string_view kBlamePayload = "spillway/culprit";

}  // namespace

absl::Status Blamed(const Blame& blame, const absl::Status& error) {
  const std::string where = blame.instruction != host::kNone ? Concat("instruction ", blame.instruction, ": ")
                            : blame.variable != host::kNone  ? Concat("variable ", blame.variable, ": ")
                                                             : "";
  absl::Status blamed(error.code(), Concat(where, error.message()));
  // Not a temporary: Clang 18 and later mangle the constructor that takes one differently from Debian's Abseil.
  const std::string payload = Concat(blame.instruction, " ", blame.variable, " ", blame.file, " ", error.message());
  blamed.SetPayload(kBlamePayload, absl::Cord(payload));
  return blamed;
}

std::pair<Blame, std::string> BlameOf(const absl::Status& error) {
  const std::string payload(error.GetPayload(kBlamePayload).value_or(absl::Cord()));
  const std::vector<std::string> words = absl::StrSplit(payload, absl::MaxSplits(' ', 3));
  Blame blame;
  if (words.size() == 4 && absl::SimpleAtoi(words[0], &blame.instruction) &&
      absl::SimpleAtoi(words[1], &blame.variable) && absl::SimpleAtoi(words[2], &blame.file))
    return {blame, words[3]};
  return {Blame(), std::string(error.message())};
}

}  // namespace spillway::spill
