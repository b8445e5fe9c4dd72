#include "visa/lower/directives.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "visa/lower/attributes.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

using Words = std::span<const std::string_view>;

// Anything else is a GRF or more, and no instruction needs more than a GRF.
constexpr auto kAlignments = std::to_array<std::pair<std::string_view, int>>(
    {{"", 2}, {"byte", 2}, {"word", 2}, {"dword", 4}, {"qword", 8}, {"oword", 16}, {"hword", 32}});

Operand AddRoot(std::string_view name, File file, Type type, int bytes, int alignment, Lowering& in) {
  if (in.kernel.variables.size() >= kMaxVariables)
    return in.Fail(name, Concat("more than ", kMaxVariables, " variables"));
  // Kernel text has no scopes.
  const std::string unique = in.scopes.empty() ? std::string(name) : Concat(name, "_at_", in.lines.number());
  return Operand::Variable(in.kernel.AddVariable(unique, file, type, bytes, alignment / 2), file, 0, type);
}

// `<V12, 64>`. Aliases get no variable of their own, since operands name roots.
Operand DeclareAlias(std::string_view alias, Type type, Lowering& in) {
  const std::vector<std::string_view> parts = Split(alias, "<, >");
  const std::optional<int> offset = parts.size() == 2 ? ParseNumber(parts[1], 0, kMaxVariableBytes) : std::nullopt;
  if (!offset) return in.Fail(alias, "expected alias=<NAME, BYTES>");
  const Operand target = in.Lookup(parts[0]).Plus(*offset);
  if (target.offset > kMaxVariableBytes) return in.Fail(alias, "the alias lies outside its variable");
  in.Align(target, SizeOf(type));
  return target.As(type);
}

Operand DeclareGeneral(Words words, int elements, Lowering& in) {
  const std::string_view type_name = FieldOf(words, "type");
  const Type type = ParseType(absl::AsciiStrToLower(ToAbsl(type_name))).value_or(Type::kNone);
  if (type == Type::kNone || IsVector(type)) return in.Fail(type_name, Concat("unknown type '", type_name, "'"));
  if (const std::string_view alias = FieldOf(words, "alias"); !alias.empty()) return DeclareAlias(alias, type, in);
  const int bytes = elements * SizeOf(type);
  if (bytes > kMaxVariableBytes)
    return in.Fail(words[0], Concat("a variable has at most ", kMaxVariableBytes, " bytes"));
  const int declared = std::max(SizeOf(type), AlignmentBytes(FieldOf(words, "align"), in.grf_bytes()));
  return AddRoot(words[0], File::kGrf, type, bytes, bytes >= in.grf_bytes() ? in.grf_bytes() : declared, in);
}

Operand DeclarePredicate(std::string_view name, int bits, Lowering& in) {
  if (bits > 32) return in.Fail(name, "a predicate has at most 32 bits");
  const int bytes = bits > 16 ? 4 : 2;
  const Operand flag = AddRoot(name, File::kFlag, Type::kUW, bytes, bytes, in);
  if (flag.is_variable()) in.kernel.variables[flag.variable()].flag_bits = static_cast<uint8_t>(bits);
  return flag;
}

Operand DeclareState(std::string_view name, int elements, Lowering& in) {
  const Operand state = AddRoot(name, File::kGrf, Type::kUD, 4 * elements, 4, in);
  if (state.is_variable()) in.states.insert(state.variable());
  return state;
}

Operand Declare(Words words, int elements, Lowering& in) {
  const std::string_view kind = FieldOf(words, "v_type");
  if (kind == "G") return DeclareGeneral(words, elements, in);
  if (kind == "P") return DeclarePredicate(words[0], elements, in);
  if (kind == "S" || kind == "T") return DeclareState(words[0], elements, in);
  if (kind != "A") return in.Fail(kind, "v_type is G, P, A, S or T");
  const int most = in.kernel.target->FileBytes(File::kAddress, in.kernel.grf_count) / 2;
  if (elements > most) return in.Fail(words[0], Concat("an address variable has at most ", most, " elements"));
  const int alignment = 2 * static_cast<int>(std::bit_ceil(static_cast<unsigned>(elements)));
  return AddRoot(words[0], File::kAddress, Type::kUW, 2 * elements, alignment, in);
}

// False if the scope has the name already.
bool Bind(std::string_view name, const Operand& declared, Lowering& in) {
  const auto [known, is_new] = in.names.try_emplace(name, declared);
  if (in.scopes.empty()) return is_new;
  return in.scopes.back().try_emplace(name, is_new ? Operand() : std::exchange(known->second, declared)).second;
}

}  // namespace

int AlignmentBytes(std::string_view name, int grf_bytes) {
  for (const auto& [known, bytes] : kAlignments) {
    if (known == name) return bytes;
  }
  return grf_bytes;
}

std::string_view FieldOf(Words words, std::string_view key) {
  for (const std::string_view word : words) {
    Cursor text(word);
    if (text.Take(key) && text.Take('=')) return text.rest();
  }
  return {};
}

void ReadDeclaration(Words words, Lowering& in) {
  const std::optional<int> elements = ParseNumber(FieldOf(words, "num_elts"), 1, kMaxVariableBytes);
  if (!elements) {
    in.Fail(FieldOf(words, "num_elts"), Concat("a declaration needs num_elts=1 to ", kMaxVariableBytes));
  } else if (const Operand declared = Declare(words, *elements, in); !Bind(words[0], declared, in)) {
    in.Fail(words[0], Concat("'", words[0], "' is declared twice. If that comes from inline assembly, ",
                             "the .inline.visaasm file of the same dump has its scopes"));
  } else {
    ReadVariableAttributes(words, declared, in);
  }
}

void ReadInput(Words words, Lowering& in) {
  const Operand input = in.Lookup(words.empty() ? "" : words[0]);
  const int file_bytes = in.kernel.grf_count * in.grf_bytes();
  const std::optional<int> offset = ParseNumber(FieldOf(words, "offset"), input.offset, file_bytes);
  if (!input.is_variable() || input.file != File::kGrf || !offset) {
    in.Fail({}, "expected .input NAME offset=BYTE, inside the register file");
    return;
  }
  Variable& variable = in.kernel.variables[input.variable()];
  if (variable.builtin != Builtin::kNone) return;
  variable.location = *offset - input.offset;
  variable.input = true;
  // Where it arrives wins over the alignment that it asks for.
  while (variable.align_words > 1 && variable.location % (2 * variable.align_words) != 0) variable.align_words /= 2;
}

}  // namespace spillway::visa
