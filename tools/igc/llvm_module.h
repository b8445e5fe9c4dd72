// The LLVM text that a dump has beside the vISA, as far as it tells of the author's source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace spillway::tools {

struct SourceFrame {
  std::string function;
  std::string file;
  int line = 0;  // 0 if the compiler has lost it
};

// Texts that it gives point into it.
class LlvmModule {
 public:
  explicit LlvmModule(std::string text);
  LlvmModule(const LlvmModule&) = delete;
  LlvmModule& operator=(const LlvmModule&) = delete;

  // Empty if it has no such function.
  const std::vector<std::string_view>& LinesOf(std::string_view function) const;
  // A field of a node such as `12`, without its quotes or its `!`. Empty if it has none.
  std::string_view Field(std::string_view node, std::string_view key) const;
  // The calls that were inlined on the way to a location, outermost first, and then the location itself.
  std::vector<SourceFrame> FramesOf(std::string_view location) const;
  // The line that declares a local variable. 0 if that is not known, or if several have the name.
  int LineOfVariable(std::string_view name) const;

 private:
  std::string text_;
  absl::flat_hash_map<std::string_view, std::vector<std::string_view>> functions_;
  absl::flat_hash_map<std::string_view, std::string_view> nodes_;
  absl::flat_hash_map<std::string_view, int> variable_lines_;
};

// Of a line that starts with `define`.
std::string_view DefinedFunction(std::string_view line);

}  // namespace spillway::tools
