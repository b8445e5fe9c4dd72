#include "tools/igc/llvm_module.h"

#include <algorithm>
#include <filesystem>

#include "visa/support/id.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

// Nodes of a damaged file may form a cycle.
constexpr int kMostFrames = 64;

int NumberOrZero(std::string_view text) { return visa::ParseNumber(text, 0, INT32_MAX).value_or(0); }

}  // namespace

std::string_view DefinedFunction(std::string_view line) { return visa::WithoutQuotes(Between(line, "@", "(")); }

LlvmModule::LlvmModule(std::string text) : text_(std::move(text)) {
  std::string_view function;
  for (const std::string_view line : Split(text_, "\n")) {
    if (line.starts_with("define ")) {
      function = DefinedFunction(line);
    } else if (line.starts_with('}')) {
      function = {};
    } else if (!function.empty()) {
      functions_[function].push_back(line);
    } else if (line.starts_with('!') && Contains(line, "!DI")) {
      const std::string_view node = Between(line, "!", " ");
      nodes_[node] = line;
      if (!Contains(line, "!DILocalVariable(")) continue;
      const auto [known, is_new] = variable_lines_.try_emplace(Field(node, "name"), NumberOrZero(Field(node, "line")));
      if (!is_new) known->second = 0;
    }
  }
}

const std::vector<std::string_view>& LlvmModule::LinesOf(std::string_view function) const {
  static const std::vector<std::string_view> kNoLines;
  const auto found = functions_.find(function);
  return found == functions_.end() ? kNoLines : found->second;
}

std::string_view LlvmModule::Field(std::string_view node, std::string_view key) const {
  const auto found = nodes_.find(node);
  const std::string_view line = found == nodes_.end() ? std::string_view() : found->second;
  const size_t at = std::min(line.find(Concat("(", key, ": ")), line.find(Concat(" ", key, ": ")));
  if (at == std::string_view::npos) return {};
  visa::Cursor value(line.substr(at + key.size() + std::size(" :")));
  if (value.Take('"')) return value.TakeWhile([](char c) { return c != '"'; });
  value.Take('!');
  return value.TakeWhile(absl::ascii_isalnum);
}

std::vector<SourceFrame> LlvmModule::FramesOf(std::string_view location) const {
  std::vector<SourceFrame> frames;
  for (; nodes_.contains(location) && Count(frames) < kMostFrames; location = Field(location, "inlinedAt")) {
    std::string_view scope = Field(location, "scope");
    const std::string_view file = Field(scope, "file");
    for (int depth = 0; depth < kMostFrames && Field(scope, "name").empty(); ++depth) scope = Field(scope, "scope");
    frames.push_back({std::string(Field(scope, "name")),
                      (std::filesystem::path(Field(file, "directory")) / Field(file, "filename")).string(),
                      NumberOrZero(Field(location, "line"))});
  }
  std::ranges::reverse(frames);
  return frames;
}

int LlvmModule::LineOfVariable(std::string_view name) const {
  const auto found = variable_lines_.find(name);
  return found == variable_lines_.end() ? 0 : found->second;
}

}  // namespace spillway::tools
