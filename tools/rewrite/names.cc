#include "tools/rewrite/names.h"

#include <algorithm>
#include <array>

#include "visa/lower/directives.h"
#include "visa/support/limits.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"

namespace spillway::rewrite {

absl::StatusOr<Named> Names::DeclareGeneral(std::span<const std::string_view> words, Program& program) const {
  const std::optional<visa::Type> type = visa::ParseType(absl::AsciiStrToLower(ToAbsl(visa::FieldOf(words, "type"))));
  const std::optional<int> elements = visa::ParseNumber(visa::FieldOf(words, "num_elts"), 1, visa::kMaxVariableBytes);
  if (!type || !elements) return BadInput("cannot read the declaration of ", words[0]);
  if (const std::vector<std::string_view> alias = Split(visa::FieldOf(words, "alias"), "<, >"); !alias.empty()) {
    const std::optional<int> offset = visa::ParseNumber(alias.back(), 0, visa::kMaxVariableBytes);
    if (!offset) return BadInput("cannot read the alias of ", words[0]);
    Named named = Find(alias[0]);
    named.offset += *offset;
    named.type = *type;
    return named;
  }
  const int bytes = *elements * SizeOf(*type);
  const int declared =
      std::max(SizeOf(*type), visa::AlignmentBytes(visa::FieldOf(words, "align"), program.grf_bytes()));
  const VariableId variable =
      program.variables.Add({.name = std::string(words[0]),
                             .size_bytes = bytes,
                             .alignment_bytes = bytes >= program.grf_bytes() ? program.grf_bytes() : declared,
                             .opaque = !visa::FieldOf(words, "attrs").empty()});
  return Named{Named::Kind::kGeneral, variable, 0, *type};
}

absl::Status Names::Declare(std::span<const std::string_view> words, Program& program) {
  if (words.empty()) return BadInput("a declaration has no name");
  const std::string_view kind = visa::FieldOf(words, "v_type");
  Named named{kind == "A" ? Named::Kind::kAddress : kind == "P" ? Named::Kind::kPredicate : Named::Kind::kSurface};
  if (kind == "G") {
    SPILLWAY_ASSIGN_OR_RETURN(named, DeclareGeneral(words, program));
  }
  return names_.try_emplace(ToAbsl(words[0]), named).second ? absl::OkStatus()
                                                            : BadInput(words[0], " is declared twice");
}

Named Names::Find(std::string_view name) const {
  if (name == "%r0" || name == "%null") return {Named::Kind::kConstant};
  const auto found = names_.find(ToAbsl(name));
  return found == names_.end() ? Named() : found->second;
}

std::vector<std::string_view> NamesIn(std::string_view code) {
  std::vector<std::string_view> names;
  for (visa::Cursor text(code); !text.done();) {
    const std::string_view name = text.TakeName();
    if (name.empty()) text.Take(text.Peek());
    if (!name.empty() && !absl::ascii_isdigit(name[0])) names.push_back(name);
  }
  return names;
}

bool IsInWrapper(std::string_view code) {
  constexpr auto kStarts = std::to_array<std::string_view>(
      {".version ", ".kernel ", ".kernel_attr OutputAsmPath=", ".kernel_attr Target=\"3d\"",
       ".kernel_attr SimdSize=", ".decl S0 ", ".decl T6 ", ".function \"_main_0\"", "_main_0:"});
  return std::ranges::any_of(kStarts, [code](std::string_view start) { return code.starts_with(start); });
}

bool SetsFloatMode(std::string_view code) { return code.starts_with("or (M1_NM, 1) %cr0(0,0)<1> %cr0(0,0)"); }

std::string WithOwnNames(std::string_view code, char letter) {
  std::string renamed(code);
  for (const std::string_view name : NamesIn(code)) {
    const bool is_usual = name.size() > 4 && name[0] == 'V' && std::ranges::all_of(name.substr(1), absl::ascii_isdigit);
    if (is_usual) renamed[name.data() - code.data()] = letter;
  }
  return renamed;
}

}  // namespace spillway::rewrite
