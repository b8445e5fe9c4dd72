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

// Values that take turns in a slot count once.
int BytesOf(std::vector<const SpilledValue*> values) {
  std::ranges::sort(values, {}, &SpilledValue::scratch_offset);
  int bytes = 0;
  int end = 0;
  for (const SpilledValue* value : values) {
    const int offset = value->scratch_offset;
    bytes += offset < 0 ? value->bytes : std::clamp(offset + value->bytes - end, 0, value->bytes);
    if (offset >= 0) end = std::max(end, offset + value->bytes);
  }
  return bytes;
}

// The values come dearest first.
SpilledLine SumOf(const std::vector<const SpilledValue*>& values) {
  SpilledLine line{.place = values[0]->computed, .bytes = BytesOf(values)};
  std::map<ValueKind, double> traffic;
  for (const SpilledValue* value : values) {
    line.values += value->name.empty() ? 0 : 1;
    line.traffic_rows += value->traffic_rows;
    if (value->kind != ValueKind::kUnknown) traffic[value->kind] += value->traffic_rows;
  }
  if (!traffic.empty())
    line.kind = std::ranges::max_element(traffic, {}, [](const auto& each) { return each.second; })->first;
  for (const SpilledValue* value : values) {
    if (value->kind != line.kind) continue;
    if (value->last_use.instruction > line.last_use.instruction) line.last_use = value->last_use;
    if (line.inlined.function.empty()) line.inlined = value->inlined;
    const std::string whole = value->source_name.substr(0, value->source_name.find('['));
    if (!whole.empty() && std::ranges::count(line.source_names, whole) == 0) line.source_names.push_back(whole);
  }
  return line;
}

}  // namespace

std::vector<SpilledLine> SpilledLines(std::span<const SpilledValue> values, const Subject& subject) {
  std::map<std::pair<std::string, int>, std::vector<const SpilledValue*>> by_line;
  for (const SpilledValue& value : values) {
    if (!value.computed.source_file.empty())
      by_line[{value.computed.source_file, value.computed.source_line}].push_back(&value);
  }
  SourceFiles files(subject);
  std::vector<SpilledLine> lines;
  for (const auto& [place, own] : by_line) {
    SpilledLine& line = lines.emplace_back(SumOf(own));
    line.text = files.TextOf(line.place);
  }
  std::ranges::stable_sort(lines, std::greater(), &SpilledLine::traffic_rows);
  return lines;
}

}  // namespace spillway::tools
