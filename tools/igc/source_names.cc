#include "tools/igc/source_names.h"

#include <algorithm>
#include <deque>
#include <map>
#include <span>

#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

constexpr std::string_view kIdMarker = "; visa id: ";

std::string_view DefinedValue(std::string_view line) { return visa::Cursor(line).TakeWord(); }

std::string_view NodeAfter(std::string_view line, std::string_view words) {
  const size_t at = line.find(words);
  return at == std::string_view::npos ? ""
                                      : visa::Cursor(line.substr(at + words.size())).TakeWhile(absl::ascii_isdigit);
}

// The two files number their metadata differently. So an instruction is known by its result, or else by its operands.
std::string_view KeyOf(std::string_view line) {
  line = Trim(line);
  return line.starts_with('%') ? DefinedValue(line) : Trim(line.substr(0, std::min(line.find(", !"), line.find('\t'))));
}

class ValueNames {
 public:
  ValueNames(const LlvmModule& module, const std::vector<std::string_view>& lines) {
    constexpr int kPassesOverCopies = 3;
    for (const std::string_view line : lines) AddDebugValue(module, line);
    for (const std::string_view line : lines) AddPartOfArray(DefinedValue(line));
    for (int pass = 0; pass < kPassesOverCopies; ++pass) {
      for (const std::string_view line : lines) ShareOverCopy(line);
    }
  }

  std::string Of(std::string_view value) const {
    const auto found = names_.find(value);
    return found == names_.end() ? "" : found->second.text;
  }

 private:
  struct Name {
    std::string text;
    size_t depth = 0;  // the kernel's name for a value is better than that of an inlined function
  };

  void Offer(std::string_view value, const Name& name) {
    const auto [known, is_new] = names_.try_emplace(value, name);
    if (name.depth < known->second.depth) known->second = name;
  }

  // call void @llvm.dbg.value(metadata float %add, metadata !12, metadata !DIExpression(DW_OP_LLVM_fragment, 64, 32))
  void AddDebugValue(const LlvmModule& module, std::string_view line) {
    const std::string_view value = Between(line, "@llvm.dbg.value(metadata ", ", metadata !");
    const std::string_view variable = module.Field(NodeAfter(line, ", metadata !"), "name");
    if (!Contains(value, "%") || variable.empty()) return;
    const std::vector<std::string_view> part = Split(Between(line, "DW_OP_LLVM_fragment,", ")"), ", ");
    const int offset = part.size() == 2 ? visa::ParseNumber(part[0], 0, INT32_MAX).value_or(0) : 0;
    const int size = part.size() == 2 ? visa::ParseNumber(part[1], 1, INT32_MAX).value_or(0) : 0;
    Offer(value.substr(value.rfind('%')), {Concat(variable, size == 0 ? "" : Concat("[", offset / size, "]")),
                                           std::max<size_t>(1, module.FramesOf(NodeAfter(line, "!dbg !")).size())});
  }

  // `%tile.sroa.12.0` is a part of `tile`, whether or not there is debug information.
  void AddPartOfArray(std::string_view value) {
    const std::string_view array = Between(value, "%", ".sroa.");
    if (!array.empty() && !Contains(array, ".") && !absl::ascii_isdigit(array[0]))
      Offer(value, {std::string(array), 1});
  }

  void ShareOverCopy(std::string_view line) {
    const std::vector<std::string_view> words = Split(line.substr(0, line.find(", !")), " ,[]");
    if (words.size() < 4 || !words[0].starts_with('%')) return;
    const bool gathers = words[2] == "phi" || words[2] == "insertelement" || words[2] == "bitcast";
    if (!gathers && words[2] != "extractelement") return;
    for (const std::string_view operand : std::span(words).subspan(3)) {
      const auto named = names_.find(gathers ? words[0] : operand);
      if (operand.starts_with('%') && named != names_.end()) Offer(gathers ? operand : words[0], Name(named->second));
    }
  }

  absl::flat_hash_map<std::string_view, Name> names_;
};

struct LlvmInstruction {
  int first_id = 0;
  std::string name;
  std::vector<SourceFrame> frames;
};

std::vector<LlvmInstruction> LlvmInstructionsIn(std::string_view code, const LlvmModule& module, int count) {
  const std::vector<std::string_view>& lines = module.LinesOf(DefinedFunction(Between(code, "define ", "\n")));
  const ValueNames names(module, lines);
  std::map<std::string_view, std::deque<std::string_view>> locations;
  for (const std::string_view line : lines) locations[KeyOf(line)].push_back(NodeAfter(line, "!dbg !"));
  std::vector<LlvmInstruction> instructions;
  for (const std::string_view line : Split(code, "\n")) {
    const size_t marker = line.rfind(kIdMarker);
    if (marker == std::string_view::npos) continue;
    const int least = instructions.empty() ? 0 : instructions.back().first_id;
    LlvmInstruction& instruction = instructions.emplace_back();
    instruction.first_id = visa::ParseNumber(line.substr(marker + kIdMarker.size()), least, count).value_or(least);
    std::deque<std::string_view>& same = locations[KeyOf(line)];
    if (same.empty() || Contains(line, "@llvm.dbg.")) continue;
    instruction.name = names.Of(DefinedValue(line));
    instruction.frames = module.FramesOf(same.front());
    same.pop_front();
  }
  return instructions;
}

// A call that holds nearly all of the kernel only wraps it, as those of SYCL's headers do.
size_t CountWrappers(const std::vector<LlvmInstruction>& instructions) {
  constexpr double kNearlyAll = 0.9;
  const auto placed =
      std::ranges::count_if(instructions, [](const LlvmInstruction& each) { return !each.frames.empty(); });
  for (size_t depth = 0;; ++depth) {
    std::map<std::pair<std::string_view, int>, int> sizes;
    int largest = 0;
    for (const LlvmInstruction& each : instructions) {
      if (each.frames.size() > depth + 1)
        largest = std::max(largest, ++sizes[{each.frames[depth].file, each.frames[depth].line}]);
    }
    if (largest <= kNearlyAll * static_cast<double>(placed)) return depth;
  }
}

}  // namespace

std::vector<StatementSource> ReadStatementSources(std::string_view code, const LlvmModule& module, int instructions) {
  const std::vector<LlvmInstruction> all = LlvmInstructionsIn(code, module, instructions);
  const size_t wrappers = CountWrappers(all);
  std::vector<StatementSource> sources(instructions);
  // The vISA of an LLVM instruction ends where that of the next one starts.
  for (size_t i = 0; i + 1 < all.size(); ++i) {
    const std::vector<SourceFrame>& frames = all[i].frames;
    StatementSource source{all[i].name};
    if (!frames.empty()) source.place = frames[std::min(wrappers, frames.size() - 1)];
    if (frames.size() > wrappers + 1) source.inlined = frames.back();
    std::fill(sources.begin() + all[i].first_id, sources.begin() + all[i + 1].first_id, source);
  }
  return sources;
}

std::vector<std::string> ReadPrivateArrays(const LlvmModule& module, std::string_view kernel) {
  std::vector<std::string> arrays;
  for (const std::string_view line : module.LinesOf(kernel)) {
    const std::string_view shape = Between(line, " = alloca [", "], align");
    if (shape.empty()) continue;
    const std::string_view name = Between(line, "%", " =");
    const int number = module.LineOfVariable(name.substr(0, name.find('.')));
    arrays.push_back(Concat(name, " (", shape, number == 0 ? "" : Concat(", line ", number), ")"));
  }
  return arrays;
}

}  // namespace spillway::tools
