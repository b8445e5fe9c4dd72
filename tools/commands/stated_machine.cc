#include "tools/commands/stated_machine.h"

#include "absl/strings/match.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/target/platforms.h"
#include "visa/text/header_line.h"

namespace spillway::tools {
namespace {

// The reader reports a line that is malformed.
void ReadMachineLine(visa::Cursor line, StatedMachine& stated) {
  if (const std::optional<visa::HeaderLine> header = visa::ParseHeaderLine(line.rest())) {
    if (header->name == "platform") stated.platform = visa::Cursor(header->value).TakeWord();
    if (header->name == "thread_config") stated.grf_count = visa::ParseGrfCount(header->value);
    if (header->name == "full_options") stated.options = visa::WithoutQuotes(header->value);
  }
  if (!line.Take("//")) return;
  line.SkipBlanks();
  if (!line.Take("simdSize")) return;
  line.TakeWhile([](char c) { return c == ' ' || c == '\t' || c == '='; });
  stated.simd_size = line.TakeInteger(1, 32).value_or(0);
}

}  // namespace

absl::StatusOr<StatedMachine> ReadStatedMachine(std::string_view bytes, std::string_view path) {
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view text, visa::DecodeText(bytes, path, storage));
  StatedMachine stated;
  for (const std::string_view line : Split(text, "\r\n")) ReadMachineLine(visa::Cursor(Trim(line)), stated);
  return stated;
}

std::string ContradictionIn(const StatedMachine& stated, const visa::Kernel& input, const visa::ReadOptions& flags) {
  if (!flags.target && flags.platform.empty() && !stated.platform.empty() &&
      !absl::EqualsIgnoreCase(stated.platform, input.target->name()) &&
      visa::TargetNamed(stated.platform) != input.target->name()) {
    return Concat("it is for ", stated.platform, ", but the input is for ", input.target->name(),
                  "; if that is meant, pass --platform or --target");
  }
  if (flags.grf_count == 0 && stated.grf_count != 0 && stated.grf_count != input.grf_count) {
    return Concat("it is for ", stated.grf_count, " GRFs, but the input is for ", input.grf_count,
                  "; if that is meant, pass --grf ", stated.grf_count);
  }
  if (!flags.finalizer_options && stated.options && visa::FinalizerOptions::Parse(*stated.options) != input.options) {
    return Concat("it is for the options \"", *stated.options, "\", but the input is for \"", input.options_text,
                  "\"; if that is meant, pass --options");
  }
  return {};
}

}  // namespace spillway::tools
