#include "visa/lower/platform_hints.h"

#include <algorithm>
#include <array>

#include "visa/ir/kernel_attributes.h"
#include "visa/lower/directives.h"
#include "visa/support/strings.h"
#include "visa/text/header_line.h"

namespace spillway::visa {
namespace {

void ReadMachineLine(Cursor remark, PlatformHints& hints) {
  const std::optional<HeaderLine> header = ParseHeaderLine(remark.rest());
  if (!header) return;
  if (header->name == "platform") hints.stated = Cursor(header->value).TakeWord();
  if (header->name == "thread_config") hints.grf_count = ParseGrfCount(header->value);
  if (header->name == "full_options") hints.finalizer_options = WithoutQuotes(header->value);
}

// The last lines of today's vISA text. The first lines of a listing know more, so they win.
void ReadTrailer(Cursor remark, PlatformHints& hints) {
  if (remark.Take("//Platform:") && hints.stated.empty()) hints.stated = remark.TakeWord();
  if (remark.Take("//Build option:") && !hints.finalizer_options)
    hints.finalizer_options = WithoutQuotes(Trim(remark.rest()));
}

// The size of a GRF as a directive shows it, or 0. The compiler aligns its names for r0 to a GRF, and no input lies
// in r0.
int GrfBytesShownBy(std::string_view code) {
  if (code.starts_with(".input")) return FieldOf(WordsOf(code), "offset") == "32" ? 32 : 0;
  if (!Contains(code, "alias=<%r0,")) return 0;
  const std::string_view alignment = FieldOf(WordsOf(code), "align");
  return alignment == "hword" ? 32 : alignment == "wordx32" ? 64 : 0;
}

}  // namespace

PlatformHints FindPlatformHints(std::string_view text) {
  constexpr auto kSinceDg2 = std::to_array<std::string_view>({" lsc_", " add3", " bfn.", " dpas"});
  PlatformHints hints;
  bool narrow = false;
  bool wide = false;
  bool since_dg2 = false;
  for (LineReader lines(text, {}); lines.Next();) {
    const std::string_view line = Trim(lines.line());
    if (line.starts_with("//")) {
      ReadMachineLine(Cursor(line), hints);
      ReadTrailer(Cursor(line), hints);
    }
    const std::string_view code = CodeOf(line);
    if (code.starts_with('.')) {
      if (code.starts_with(".kernel_attr")) {
        for (const std::string_view word : WordsOf(code)) {
          if (hints.grf_count == 0) hints.grf_count = Attribute::Parse(word).GrfCount();
        }
      }
      const int bytes = GrfBytesShownBy(code);
      narrow |= bytes == 32;
      wide |= bytes == 64;
    } else if (!since_dg2 && !code.empty() && !code.ends_with(':')) {
      since_dg2 = std::ranges::any_of(kSinceDg2, [&](std::string_view name) { return Contains(line, name); });
    }
  }
  if (narrow || wide) hints.inferred = !narrow ? "PVCXT" : since_dg2 ? "DG2" : "TGLLP";
  return hints;
}

}  // namespace spillway::visa
