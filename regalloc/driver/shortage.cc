#include "regalloc/driver/shortage.h"

#include <string>
#include <vector>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "visa/support/strings.h"

namespace spillway::regalloc {
namespace {

constexpr absl::string_view kShortagePayload = "spillway/shortage";

}  // namespace

absl::Status WithShortage(absl::Status error, const Shortage& shortage) {
  // Not a temporary: Clang 18 and later mangle the constructor that takes one differently from Debian's Abseil.
  const std::string payload = Concat(static_cast<int>(shortage.file), " ", shortage.instruction.index());
  error.SetPayload(kShortagePayload, absl::Cord(payload));
  return error;
}

std::optional<Shortage> ShortageOf(const absl::Status& error) {
  const std::string payload(error.GetPayload(kShortagePayload).value_or(absl::Cord()));
  const std::vector<std::string_view> words = Split(payload, " ");
  int file = 0;
  int instruction = 0;
  if (words.size() != 2 || !absl::SimpleAtoi(ToAbsl(words[0]), &file) ||
      !absl::SimpleAtoi(ToAbsl(words[1]), &instruction))
    return std::nullopt;
  return Shortage{static_cast<visa::File>(file), visa::InstId(instruction)};
}

}  // namespace spillway::regalloc
