#include "tests/check/listing.h"

#include "absl/strings/str_replace.h"
#include "regalloc/driver/verify.h"
#include "visa/support/strings.h"

namespace spillway::regalloc {
namespace {

constexpr std::string_view kDeclares = R"(
//.declare IN rf=r size=32 type=d align=16 words (r2.0)
//.declare A rf=r size=32 type=d align=16 words
//.declare B rf=r size=32 type=d align=16 words
//.declare C rf=r size=32 type=d align=16 words
//.declare WIDE rf=r size=64 type=d align=16 words
//.declare S rf=r size=4 type=d align=2 words
//.declare T rf=r size=8 type=d align=4 words
//.declare END rf=r size=32 type=ud align=16 words
//.declare P rf=f16 size=2 type=uw align=1 words
)";

constexpr std::string_view kEndOfThread = R"(
  (W) mov (8) END=r120<1>:ud 0x0:ud
  (W) send.ts (1) null<1>:ud END=r120 0x2000010:ud {EOT}
)";

// One word of a listing, as the input or the output has it.
std::string Spell(std::string_view word, bool allocated) {
  const size_t equals = word.find('=');
  if (equals == std::string_view::npos) return std::string(word);
  const size_t name = word.find_last_of("(&)-", equals) + 1;
  const size_t rest = std::min(word.find_first_of("<)", equals), word.size());
  const std::string_view place = word.substr(equals + 1, rest - equals - 1);
  const std::string variable = Concat(word.substr(name, equals - name), place.starts_with('f') ? ".0" : "(0,0)");
  return Concat(word.substr(0, name), allocated ? std::string(place) : variable, word.substr(rest));
}

std::string Replaced(const std::string& text, std::string_view before, std::string_view after) {
  EXPECT_THAT(text, ::testing::HasSubstr(std::string(before)));
  return absl::StrReplaceAll(text, {{ToAbsl(before), ToAbsl(after)}});
}

std::string InWords(const CheckResult& result) {
  if (result.verdict == Verdict::kProved) return "proved";
  return Concat(result.verdict == Verdict::kWrong ? "wrong: " : "not proved: ", result.reason);
}

}  // namespace

Listing Listing::With(std::string_view before, std::string_view after) const {
  Listing changed = *this;
  changed.code_ = Replaced(code_, before, after);
  return changed;
}

Listing Listing::WithOutput(std::string_view before, std::string_view after) const {
  Listing changed = *this;
  changed.output_ = Replaced(TextOf(true), before, after);
  return changed;
}

Listing Listing::WithInput(std::string_view before, std::string_view after) const {
  Listing changed = *this;
  changed.input_ = Replaced(TextOf(false), before, after);
  return changed;
}

Listing Listing::WithoutOrigins() const {
  Listing changed = *this;
  changed.origins_ = false;
  return changed;
}

std::string Listing::Judge(const CheckOptions& options) const {
  return InWords(Check(testing::Parse(TextOf(false)), testing::Parse(TextOf(true)), options));
}

std::string Listing::JudgeWithRuns() const {
  return InWords(regalloc::Judge(testing::Parse(TextOf(false)), testing::Parse(TextOf(true)), {}));
}

std::string Listing::TextOf(bool allocated) const {
  if (const std::string& changed = allocated ? output_ : input_; !changed.empty()) return changed;
  std::string text = Concat("//.platform DG2\n", allocated ? "" : kDeclares);
  const std::string code = absl::StrReplaceAll(code_, {{"EXIT", ToAbsl(kEndOfThread)}});
  int index = 0;
  for (const std::string_view raw : Split(code, "\n")) {
    std::string_view line = Trim(raw);
    const bool inserted = line.starts_with('+');
    const bool vanished = line.starts_with('-');
    line = Trim(line.substr(inserted || vanished ? 1 : 0));
    const bool numbered = !inserted && !line.empty() && !line.ends_with(':') && !line.starts_with('.');
    index += numbered ? 1 : 0;
    if (allocated ? vanished : inserted) continue;
    const size_t comment = std::min(line.find("//"), line.size());
    for (const std::string_view word : Split(line.substr(0, comment), " "))
      Append(text, line.starts_with('.') ? std::string(word) : Spell(word, allocated), " ");
    if (numbered) Append(text, origins_ ? Concat("// &", index - 1, ":") : "//");
    Append(text, line.substr(numbered ? std::min(comment + 2, line.size()) : comment));
    Append(text,
           inserted && comment == line.size() && !line.starts_with('.') && !line.ends_with(':') ? "// ; move\n" : "\n");
  }
  return text;
}

}  // namespace spillway::regalloc
