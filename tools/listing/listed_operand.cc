#include "tools/listing/listed_operand.h"

#include <algorithm>
#include <array>
#include <utility>

#include "visa/support/source_text.h"

namespace spillway::visa {
namespace {

constexpr int kLargestStride = 64;
constexpr int kLastSmallRegister = 15;

std::optional<int> TakeDigits(Cursor& text, int most) {
  return ParseNumber(text.TakeWhile(absl::ascii_isdigit), 0, most);
}

// `<1>`, `<1;1,0>`, or `<1;0>` as three sources have it. `<1,0>` has an address for each group of channels.
std::optional<Region> TakeListedRegion(Cursor& text) {
  if (!text.Take('<')) return Region::Strided(1);
  const std::string_view inside = text.TakeWhile([](char c) { return c != '>'; });
  std::array<uint8_t, 3> numbers = {};
  size_t count = 0;
  for (Cursor each(inside); !each.done(); each.Take(';') || each.Take(',')) {
    const std::optional<int> number = TakeDigits(each, kLargestStride);
    if (!number || count == numbers.size()) return std::nullopt;
    numbers[count++] = static_cast<uint8_t>(*number);
  }
  const auto [first, second, third] = numbers;
  if (!text.Take('>') || count == 0 || (count == 3 && second == 0)) return std::nullopt;
  if (count == 3) return Region{first, second, third};
  if (count == 1 || second == 0) return Region::Strided(first);
  return Region{first, static_cast<uint8_t>(std::max(1, first / second)), second};
}

std::optional<File> FileNamed(std::string_view prefix) {
  if (prefix == "r") return File::kGrf;
  if (prefix == "f") return File::kFlag;
  if (prefix == "a") return File::kAddress;
  return prefix == "acc" ? std::optional(File::kAccumulator) : std::nullopt;
}

ListedOperand WithoutRegister(std::string_view word) {
  const std::optional<int64_t> value = Cursor(word).TakeInteger();
  return {value ? Operand::Immediate(static_cast<uint64_t>(*value), Type::kUD) : Operand::Null()};
}

}  // namespace

std::optional<ListedOperand> ParseListedOperand(std::string_view word, bool is_destination, const Kernel& kernel) {
  Cursor text(word);
  text.Take("(sat)");
  const bool negate = text.Take('-') || text.Take('~');
  const bool absolute = text.Take("(abs)");
  const bool indirect = text.Take("r[");
  const std::optional<File> file = FileNamed(text.TakeWhile(absl::ascii_isalpha));
  if (!file || !absl::ascii_isdigit(text.Peek())) return WithoutRegister(word);
  const std::optional<int> number = TakeDigits(text, *file == File::kGrf ? kernel.grf_count - 1 : kLastSmallRegister);
  std::optional<int> subregister = 0;
  // A step of a macro has `.mme3` or `.nomme` there.
  if (text.Take('.')) subregister = absl::ascii_isdigit(text.Peek()) ? TakeDigits(text, 2 * kernel.grf_bytes()) : 0;
  text.TakeWhile([&](char c) { return c != '<' && c != ':'; });
  const std::optional<Region> region = TakeListedRegion(text);
  if (!number || !subregister || !region) return std::nullopt;
  const std::string_view after_colon = text.Take(':') ? text.TakeWhile(absl::ascii_isalnum) : std::string_view();
  const Type type = ParseType(after_colon).value_or(*file == File::kFlag ? Type::kUW : Type::kUD);
  const int row_bytes = *file == File::kFlag ? kFlagRegisterBytes : kernel.grf_bytes();
  const int element = indirect || *file == File::kFlag ? SizeOf(Type::kUW) : SizeOf(type);
  Operand operand = Operand::Register(*file, *number * row_bytes + *subregister * element % row_bytes, type);
  operand.region = indirect ? Region::Scalar() : *region;
  if (is_destination) operand = operand.AsDst(std::max<int>(1, region->vertical));
  operand.indirect = indirect;
  operand.negate = negate;
  operand.absolute = absolute;
  return ListedOperand{operand, after_colon, *subregister};
}

}  // namespace spillway::visa
