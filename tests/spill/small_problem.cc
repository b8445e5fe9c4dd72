#include "tests/spill/small_problem.h"

#include <array>

#include "visa/support/strings.h"

namespace spillway::testing {

SmallProblem::SmallProblem(int vgprs) {
  problem.AddBlock();
  Limit("vgpr", vgprs);
}

host::FileSettings& SmallProblem::Limit(std::string_view file, int registers) {
  const int all = file == "sgpr" ? 106 : 256;
  return problem.files.emplace_back() = {machine.FindFile(file), host::RegisterMask::Range(registers, all - registers)};
}

host::Variable& SmallProblem::Declare(char name, std::string_view register_class) {
  names_ += name;
  return problem.variables[problem.AddVariable({.register_class = machine.FindClass(register_class)})];
}

int SmallProblem::IndexOf(char name) {
  if (names_.find(name) == std::string::npos) Declare(name, "VReg_32");
  return static_cast<int>(names_.find(name));
}

void SmallProblem::AddInstruction(std::string_view text) {
  const size_t sign = text.find_first_of(":=~");
  const int id =
      problem.AddInstruction(text[sign] == ':' ? host::InstructionKind::kCopy : host::InstructionKind::kOrdinary);
  problem.instructions[id].repeatable = text[sign] == '~';
  for (const char name : text.substr(text.find_last_of("=~") + 1))
    problem.AddOperand(host::Operand::Read(IndexOf(name)));
  for (const char name : text.substr(0, sign)) problem.AddOperand(host::Operand::Write(IndexOf(name)));
}

void SmallProblem::Add(std::string_view code) {
  std::vector<int> headers;
  for (const std::string_view word : Split(code, " ")) {
    if (word != "{" && word != "}") {
      AddInstruction(word);
      continue;
    }
    const int next = problem.AddBlock();
    problem.edges.push_back({next - 1, next});
    if (word == "{") {
      headers.push_back(next);
    } else {
      problem.edges.push_back({next - 1, headers.back()});
      headers.pop_back();
    }
  }
}

std::string SmallProblem::Describe(const host::Answer& answer) const {
  constexpr std::array kVerbs = {"spill ", "fill ", "move ", "repeat ", "no copy", "no definition"};
  std::string text;
  for (const host::Edit& edit : answer.edits) {
    Append(text, text.empty() ? "" : ", ", kVerbs[static_cast<int>(edit.kind)]);
    for (int part = 0; part < edit.part_count; ++part) text += names_[answer.parts[edit.first_part + part].variable];
    Append(text, "@", edit.kind >= host::EditKind::kDropCopy ? edit.instruction : edit.before);
  }
  return text;
}

}  // namespace spillway::testing
