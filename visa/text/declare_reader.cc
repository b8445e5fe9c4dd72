#include "visa/text/declare_reader.h"

#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"
#include "visa/text/refusals.h"

namespace spillway::visa {
namespace {

std::optional<int> WholeNumber(std::string_view text, int least, int most) {
  Cursor cursor(text);
  const std::optional<int> value = cursor.TakeInteger(least, most);
  return cursor.done() ? value : std::nullopt;
}

// The alias's target must be a root, or name one. The root takes on its attributes. False if it lies too far in.
bool NameRoot(Variable& alias, IdVector<VarId, Variable>& variables) {
  if (const Variable& parent = variables[alias.alias]; parent.alias.valid()) {
    alias.alias_offset += parent.alias_offset;
    alias.alias = parent.alias;
  }
  Variable& root = variables[alias.alias];
  if (root.builtin == Builtin::kNone) {
    root.input |= alias.input;
    root.output |= alias.output;
    root.no_spill |= alias.no_spill;
  }
  return alias.alias_offset <= 2 * kMaxVariableBytes;
}

}  // namespace

std::optional<Operand> ParseAllocatedRegister(Cursor& text, Type type, int grf_bytes) {
  Cursor ahead = text;
  const char letter = ahead.Peek();
  if (!ahead.Take('r') && !ahead.Take('f') && !ahead.Take('a')) return std::nullopt;
  const std::optional<int> number = ahead.TakeInteger(0, letter == 'a' ? 0 : 4095);
  const std::optional<int> element = ahead.Take('.') ? ahead.TakeInteger(0, 255) : 0;
  if (!number || !element) return std::nullopt;
  text = ahead;
  if (letter == 'f') return Operand::Register(File::kFlag, 4 * *number + 2 * *element, type);
  if (letter == 'a') return Operand::Register(File::kAddress, *element * SizeOf(type), type);
  return Operand::Register(File::kGrf, *number * grf_bytes + *element * SizeOf(type), type);
}

bool DeclareReader::Read(Cursor text) {
  text.SkipBlanks();
  const std::string_view name = text.Peek() == '(' ? text.rest().substr(0, 0) : text.TakeWord();
  Variable variable;
  variable.size_bytes = -1;
  std::string_view alias_target;
  std::string_view location;
  for (std::string_view word = text.TakeWord(); !word.empty() && !word.starts_with("//"); word = text.TakeWord()) {
    if (word == "(spilled" || word == "(spilled)") {
      variable.spilled = true;
      if (!word.ends_with(')')) text.TakeWhile([](char c) { return c != ')'; });
      text.Take(')');
    } else if (word.size() > 2 && word[0] == '(' && !absl::ascii_isdigit(word[1])) {
      location = word;
    } else if (!ReadField(word, variable, alias_target)) {
      return false;
    }
  }
  if (variable.size_bytes < 0) return scope_.Fail(name, "a declare needs size=BYTES");
  if (!location.empty() && !ReadLocation(location, variable)) return false;
  return Add(name, variable, alias_target);
}

bool DeclareReader::ReadField(std::string_view word, Variable& variable, std::string_view& alias_target) {
  Cursor field(word);
  if (field.Take('(')) {
    variable.number = field.TakeInteger(0, INT32_MAX).value_or(-1);
  } else if (field.Take("rf=")) {
    return ReadFile(field.rest(), variable);
  } else if (field.Take("size=")) {
    variable.size_bytes = WholeNumber(field.rest(), 0, kMaxVariableBytes).value_or(-1);
    if (variable.size_bytes < 0) return scope_.Fail(word, Concat("a size is 0 to ", kMaxVariableBytes, " bytes"));
  } else if (field.Take("type=")) {
    variable.type = ParseType(field.rest()).value_or(Type::kNone);
    if (variable.type == Type::kNone) return scope_.Fail(word, WhyNoType(field.rest()));
  } else if (field.Take("align=")) {
    variable.align_words = static_cast<uint8_t>(WholeNumber(field.rest(), 1, 64).value_or(0));
    if (!IsPowerOfTwo(variable.align_words)) return scope_.Fail(word, "an alignment is 1, 2, 4, 8, 16, 32 or 64 words");
  } else if (field.Take("alias=")) {
    alias_target = field.TakeWhile([](char c) { return c != '+'; });
    variable.alias_offset = field.Take('+') ? WholeNumber(field.rest(), 0, kMaxVariableBytes).value_or(-1) : 0;
    if (alias_target.empty() || variable.alias_offset < 0) return scope_.Fail(word, "expected alias=NAME+BYTES");
  } else if (word == "Input" || word == "Output" || word == "Input_Output") {
    variable.input = word.starts_with("Input");
    variable.output = word.ends_with("Output");
  } else if (word == "NoSpill") {
    variable.no_spill = true;
  } else if (word != "words" && word != "IsBuiltin") {
    return scope_.Fail(word, Concat("unknown field '", word, "' in a declare"));
  }
  return true;
}

bool DeclareReader::ReadFile(std::string_view value, Variable& variable) {
  if (value == "r" || value == "a" || value == "s") {
    variable.file = value == "r" ? File::kGrf : value == "a" ? File::kAddress : File::kSpecial;
    return true;
  }
  const std::optional<int> bits = value == "f" ? 0 : WholeNumber(value.substr(value.empty() ? 0 : 1), 1, 255);
  if (!value.starts_with('f') || !bits) return scope_.Fail(value, "a register file is r, a, or f with a bit count");
  variable.file = File::kFlag;
  variable.flag_bits = static_cast<uint8_t>(*bits);
  return true;
}

bool DeclareReader::ReadLocation(std::string_view word, Variable& variable) {
  Cursor text(word.substr(1));
  const std::optional<Operand> place = ParseAllocatedRegister(text, variable.type, scope_.kernel.grf_bytes());
  if (place && text.Take(')')) {
    if (place->file != variable.file) return scope_.Fail(word, "the register is not in the variable's file");
    variable.location = place->offset;
    return true;
  }
  // Dumps place unused variables in registers that we do not allocate, such as `%scratchloc` in s0.
  Cursor other(word.substr(1));
  if (!ParseSpecial(other.TakeName())) return scope_.Fail(word, "expected a register, such as (r5.0)");
  variable.file = File::kSpecial;
  return true;
}

bool DeclareReader::Add(std::string_view name, Variable variable, std::string_view alias_target) {
  Kernel& kernel = scope_.kernel;
  if (kernel.variables.size() >= kMaxVariables)
    return scope_.Fail(name, Concat("more than ", kMaxVariables, " variables"));
  if (variable.file == File::kFlag && variable.flag_bits == 0) variable.flag_bits = variable.size_bytes > 2 ? 32 : 16;
  variable.name = kernel.text.Add(name);
  variable.builtin = ParseBuiltin(name).value_or(Builtin::kNone);
  const VarId id = kernel.variables.Add(variable);
  if (!name.empty() && !scope_.names.try_emplace(name, id).second) {
    // An allocated dump repeats the names of its temporaries, but no operand uses them.
    if (!kernel.allocated) return scope_.Fail(name, Concat("'", name, "' is declared twice"));
  }
  if (variable.builtin == Builtin::kR0Copy && variable.placed()) kernel.allocated = true;
  if (!alias_target.empty()) pending_.push_back({id, name, alias_target});
  return true;
}

bool DeclareReader::ResolveAliases() {
  IdVector<VarId, Variable>& variables = scope_.kernel.variables;
  for (const PendingAlias& pending : pending_) {
    if (const std::optional<VarId> target = scope_.Find(pending.target)) {
      variables[pending.alias].alias = *target;
    } else {
      // Dumps alias registers that they never declare. Such a name is an error only if an operand uses it.
      scope_.names.erase(pending.name);
      variables[pending.alias].alias_offset = 0;
    }
  }
  std::vector<VarId> chain;
  for (const PendingAlias& pending : pending_) {
    // Each alias of the chain is left naming the root, so no chain is followed twice.
    for (VarId id = pending.alias; variables[id].alias.valid(); id = variables[id].alias) {
      if (chain.size() == pending_.size())
        return scope_.Fail({}, Concat("the aliases of '", pending.name, "' go round in a circle"));
      chain.push_back(id);
    }
    for (; !chain.empty(); chain.pop_back()) {
      if (!NameRoot(variables[chain.back()], variables))
        return scope_.Fail({}, Concat("the aliases of '", pending.name, "' go out of bounds"));
    }
  }
  pending_.clear();
  return true;
}

}  // namespace spillway::visa
