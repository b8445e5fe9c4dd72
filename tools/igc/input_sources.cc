#include "tools/igc/input_sources.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "tools/cli/files.h"

namespace spillway::tools {
namespace {

// Subroutines are in the kernel's vISA, but each has LLVM text of its own.
void ReadSources(DumpName name, DumpFiles& files, Subject& subject) {
  if (!IsFile(name.WithEnding(".visa.ll")) || subject.kernel.instructions.empty()) return;
  const LlvmModule& module = files.ModuleOf(name, "codegen");
  const int count =
      std::ranges::max_element(subject.kernel.instructions, {}, &visa::Instruction::source_id)->source_id + 2;
  const bool is_function = name.function.has_value();
  subject.sources.resize(count);
  do {
    std::vector<StatementSource> sources =
        ReadStatementSources(ReadFile(name.WithEnding(".visa.ll").string()).value_or(""), module, count);
    for (int id = 0; id < count; ++id) {
      if (!sources[id].name.empty() || sources[id].place.line != 0) subject.sources[id] = std::move(sources[id]);
    }
    name.function = name.function.value_or(-1) + 1;
  } while (!is_function && IsFile(name.WithEnding(".visa.ll")) && !IsFile(name.WithEnding(".visaasm")));
}

void PlaceAtCalls(const DumpName& name, Subject& subject) {
  visa::Kernel& kernel = subject.kernel;
  std::map<std::string, visa::TextId> paths;
  for (int id = 0; id < Count(kernel.source_lines); ++id) {
    visa::SourceLine& line = kernel.source_lines[id];
    const SourceFrame* const frame = id < Count(subject.sources) ? &subject.sources[id].place : nullptr;
    const bool is_known = frame != nullptr && frame->line != 0;
    if (!is_known && line.line == 0) continue;
    const auto [path, is_new] = paths.try_emplace(is_known ? frame->file : std::string(kernel.text[line.file]));
    if (is_new) path->second = kernel.text.Add(SourcePathIn(name, path->first));
    line = {path->second, is_known ? frame->line : line.line};
  }
}

void PlaceAtReaders(visa::Kernel& kernel) {
  IdVector<visa::VarId, visa::SourceLine> next_read(kernel.variables.size());
  for (visa::InstId id = kernel.instructions.next_id().previous(); id.valid(); id = id.previous()) {
    const visa::Instruction& inst = kernel.instructions[id];
    if (inst.source_id < 0 || inst.source_id >= Count(kernel.source_lines)) continue;
    visa::SourceLine& line = kernel.source_lines[inst.source_id];
    if (line.line == 0 && inst.dst().is_variable()) line = next_read[inst.dst().variable()];
    for (const visa::Operand& source : inst.sources()) {
      if (source.is_variable() && line.line != 0) next_read[source.variable()] = line;
    }
  }
}

}  // namespace

std::string SourcePathIn(const DumpName& name, std::string_view stated) {
  const std::string file = std::filesystem::path(stated).filename().string();
  const std::filesystem::path copy = name.folder / (name.program + ".cl");
  const bool is_number = !file.empty() && std::ranges::all_of(file, absl::ascii_isdigit);
  return is_number && IsFile(copy) ? copy.string() : std::string(stated);
}

void AddSources(const DumpName& name, DumpFiles& files, Subject& subject) {
  ReadSources(name, files, subject);
  PlaceAtCalls(name, subject);
  PlaceAtReaders(subject.kernel);
}

}  // namespace spillway::tools
