#include "tools/igc/source_names.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "visa/support/id.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using NamesByKey = absl::flat_hash_map<std::string_view, std::string>;

// Empty unless both ends are there.
std::string_view Between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.find(open);
  const size_t end = start == std::string_view::npos ? start : text.find(close, start + open.size());
  return end == std::string_view::npos ? std::string_view()
                                       : text.substr(start + open.size(), end - start - open.size());
}

// !12 = !DILocalVariable(name: "sum", ...
NamesByKey VariablesByMetadata(std::string_view module) {
  NamesByKey names;
  for (visa::LineReader lines(module, {}); lines.Next();) {
    const std::string_view name = Between(lines.line(), " = !DILocalVariable(name: \"", "\"");
    if (!name.empty()) names[Between(lines.line(), "!", " ")] = name;
  }
  return names;
}

// call void @llvm.dbg.value(metadata float %add, metadata !12, metadata !DIExpression(DW_OP_LLVM_fragment, 64, 32))
NamesByKey VariablesByValue(std::string_view code, const NamesByKey& by_metadata) {
  NamesByKey names;
  for (visa::LineReader lines(code, {}); lines.Next();) {
    const std::string_view line = lines.line();
    const std::string_view value = Between(line, "@llvm.dbg.value(metadata ", ", metadata !");
    const auto variable = by_metadata.find(Between(line, ", metadata !", ","));
    if (!Contains(value, "%") || variable == by_metadata.end()) continue;
    const std::vector<std::string_view> part = Split(Between(line, "DW_OP_LLVM_fragment,", ")"), ", ");
    const int offset = part.size() == 2 ? visa::ParseNumber(part[0], 0, INT32_MAX).value_or(0) : 0;
    const int size = part.size() == 2 ? visa::ParseNumber(part[1], 1, INT32_MAX).value_or(0) : 0;
    names.try_emplace(value.substr(value.rfind('%')),
                      variable->second + (size == 0 ? "" : Concat("[", offset / size, "]")));
  }
  return names;
}

}  // namespace

std::vector<std::string> ReadValueNames(std::string_view code, std::string_view module, int instructions) {
  constexpr std::string_view kMarker = "; visa id: ";
  const NamesByKey by_value = VariablesByValue(code, VariablesByMetadata(module));
  std::vector<std::string> names(by_value.empty() ? 0 : instructions);
  // The vISA of an LLVM instruction ends where that of the next one starts.
  int first = 0;
  auto variable = by_value.end();
  for (visa::LineReader lines(code, {}); lines.Next();) {
    const std::string_view line = lines.line();
    const size_t marker = line.rfind(kMarker);
    if (marker == std::string_view::npos) continue;
    const int id = visa::ParseNumber(line.substr(marker + kMarker.size()), first, Count(names)).value_or(first);
    if (variable != by_value.end()) std::fill(names.begin() + first, names.begin() + id, variable->second);
    first = id;
    variable = by_value.find(visa::Cursor(line).TakeWord());
  }
  return names;
}

std::vector<std::string> ReadPrivateArrays(std::string_view module, std::string_view kernel) {
  const std::string opening = Concat("@", kernel, "(");
  std::vector<std::string> arrays;
  bool inside = false;
  for (visa::LineReader lines(module, {}); lines.Next();) {
    const std::string_view line = lines.line();
    if (line.starts_with("define ")) inside = Contains(line, opening);
    const std::string_view shape = inside ? Between(line, " = alloca [", "], align") : std::string_view();
    if (shape.empty()) continue;
    const std::string_view name = Between(line, "%", " =");
    const std::string variable = Concat("!DILocalVariable(name: \"", name.substr(0, name.find('.')), "\"");
    // Debug information does not say which of two namesakes it is.
    const std::string_view declared =
        module.find(variable) == module.rfind(variable) ? Between(module, variable, "\n") : "";
    const std::string_view number = visa::Cursor(Between(declared, "line: ", ")")).TakeWhile(absl::ascii_isdigit);
    arrays.push_back(Concat(name, " (", shape, number.empty() ? "" : ", line ", number, ")"));
  }
  return arrays;
}

}  // namespace spillway::tools
