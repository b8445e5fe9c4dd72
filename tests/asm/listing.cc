#include "tests/asm/listing.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_join.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

std::string Joined(const std::vector<std::string_view>& parts, const char* separator) {
  return absl::StrJoin(std::vector<std::string>(parts.begin(), parts.end()), separator);
}

std::string WithoutScoreboard(std::string_view code) {
  const size_t brace = std::min(code.find('{'), code.size());
  std::vector<std::string_view> options = Split(code.substr(brace), "{,} \r");
  std::erase_if(options, [](std::string_view option) {
    return option == "Compacted" || option.starts_with('$') || spillway::Contains(option, "@");
  });
  const std::string words = Joined(Split(code.substr(0, brace), " \t\r"), " ");
  return options.empty() ? words : Concat(words, " {", Joined(options, ","), "}");
}

}  // namespace

std::vector<ListedInstruction> InstructionsIn(std::string_view listing) {
  std::vector<ListedInstruction> instructions;
  for (const std::string_view line : Split(listing, "\n")) {
    const size_t comment = std::min(line.find("//"), line.size());
    const std::string code = WithoutScoreboard(line.substr(0, comment));
    if (!code.empty() && !code.ends_with(':')) instructions.push_back({code, std::string(line.substr(comment))});
  }
  return instructions;
}

}  // namespace spillway::testing
