#include "tools/report/source_lines.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "tools/cli/dump_name.h"
#include "tools/cli/files.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

// A dump can name any file, and a report may be passed on. So only source code is quoted.
bool IsSourceFile(const std::filesystem::path& path) {
  constexpr std::string_view kEndings = ".cl .c .cc .cpp .cxx .cu .h .hh .hpp .hxx .cuh .inc .inl .py .f90";
  return std::ranges::count(Split(kEndings, " "), path.extension().string()) != 0 && IsFile(path);
}

class SourceFiles {
 public:
  explicit SourceFiles(const Subject& subject) : subject_(subject) {}

  // The listing quotes the source as it was compiled, so that comes first.
  std::string TextOf(const CodePoint& place) {
    if (subject_.igc) {
      const auto& quoted = subject_.igc->listing.source_text;
      if (const auto found = quoted.find({place.source_file, place.source_line}); found != quoted.end())
        return found->second;
    }
    const auto [file, is_new] = texts_.try_emplace(place.source_file);
    if (is_new && IsSourceFile(place.source_file)) file->second = ReadFile(place.source_file).value_or("");
    for (visa::LineReader lines(file->second, {}); lines.Next();) {
      if (lines.number() == place.source_line) return std::string(Trim(lines.line()));
    }
    return {};
  }

 private:
  const Subject& subject_;
  std::map<std::string, std::string> texts_;
};

}  // namespace

std::vector<SpilledLine> SpilledLines(std::span<const SpilledValue> values, const Subject& subject) {
  std::map<std::pair<std::string, int>, SpilledLine> by_line;
  for (const SpilledValue& value : values) {
    if (value.computed.source_file.empty()) continue;
    SpilledLine& line =
        by_line.try_emplace({value.computed.source_file, value.computed.source_line}, SpilledLine{value.computed})
            .first->second;
    line.values += value.name.empty() ? 0 : 1;
    line.bytes += value.bytes;
    line.traffic_rows += value.traffic_rows;
    const std::string whole = value.source_name.substr(0, value.source_name.find('['));
    if (!whole.empty() && std::ranges::count(line.source_names, whole) == 0) line.source_names.push_back(whole);
  }
  SourceFiles files(subject);
  std::vector<SpilledLine> lines;
  for (auto& [place, line] : by_line) {
    line.text = files.TextOf(line.place);
    lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(lines, std::greater(), &SpilledLine::traffic_rows);
  return lines;
}

}  // namespace spillway::tools
