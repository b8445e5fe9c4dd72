#include "tools/report/wording.h"

#include <boost/core/demangle.hpp>
#include <filesystem>

#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "tools/report/table.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

std::string ShapeText(int simd_width, int grf_count, int grf_bytes) {
  return Concat(simd_width == 0 ? "" : Concat(", SIMD", simd_width), ", ", grf_count, " GRFs of ", grf_bytes,
                " bytes.");
}

}  // namespace

std::string PlaceText(const CodePoint& place) {
  if (place.source_file.empty()) return place.input_line == 0 ? "entry" : Concat("line ", place.input_line);
  return Concat(WithoutControls(std::filesystem::path(place.source_file).filename().string()), ":", place.source_line);
}

std::string LoopText(const LoopFacts& loop) {
  if (!loop.last.source_file.empty()) return Concat("the loop at ", PlaceText(loop.last));
  return Concat("the loop at lines ", loop.first.input_line, "-", loop.last.input_line);
}

std::string ValueText(const std::string& name, const std::string& source_name) {
  return source_name.empty() ? name : Concat(source_name, " (", name, ")");
}

std::string NamesText(const SpilledLine& line) { return absl::StrJoin(line.source_names, ", "); }

std::string KernelText(const std::string& name) {
  // The demangler recurses on each level of nesting.
  constexpr size_t kLongestMangled = 8192;
  constexpr size_t kLongestShown = 400;
  const std::string full =
      name.starts_with("_Z") && name.size() <= kLongestMangled ? boost::core::demangle(name.c_str()) : name;
  std::string text;
  int templates = 0;
  int parentheses = 0;
  for (const char c : absl::StripPrefix(full, "typeinfo name for ")) {
    if (full != name && parentheses == 0) templates += (c == '<' ? 1 : 0) - (c == '>' ? 1 : 0);
    parentheses += full != name && templates <= 0 && c == '(' ? 1 : 0;
    if (parentheses == 0) text += c;
    parentheses -= parentheses > 0 && c == ')' ? 1 : 0;
  }
  // Kernels of one template often differ only in their last arguments.
  if (text.size() > kLongestShown) text.replace(kLongestShown / 2, text.size() - kLongestShown, "...");
  return WithoutControls(text);
}

std::string InlinedText(const SourceFrame& frame) {
  const CodePoint place{.source_file = frame.file, .source_line = frame.line};
  return Concat(KernelText(frame.function), frame.line == 0 ? "" : Concat(", at ", PlaceText(place)));
}

std::string DriverText(const IgcBuild& build) {
  if (!build.driver.empty()) return Concat(" Driver ", build.driver, ".");
  const std::string& hash = build.listing.header.git_hash;
  const std::string clue = !hash.empty() ? Concat(", IGC ", hash)
                           : build.metadata && !build.metadata->version.empty()
                               ? Concat(", metadata ", build.metadata->version)
                               : "";
  return WithoutControls(Concat(" Driver not recorded", clue, "."));
}

std::string DriverText(const Subject& subject) { return subject.igc ? DriverText(*subject.igc) : ""; }

std::string MachineText(const Explanation& facts) {
  return Concat(facts.platform, facts.platform_assumed ? kAssumedNote : "",
                ShapeText(facts.simd_width, facts.grf_count, facts.grf_bytes), facts.estimate ? kEstimateNote : "");
}

std::string MachineText(const IgcFacts& facts) {
  const visa::Kernel& kernel = facts.kernel();
  return Concat(WithoutControls(facts.header().platform),
                ShapeText(kernel.simd_size, kernel.grf_count, kernel.grf_bytes()), DriverText(*facts.build));
}

}  // namespace spillway::tools
