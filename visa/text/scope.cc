#include "visa/text/scope.h"

#include "visa/support/limits.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

// With -preserver0, IGC names r0 itself in place of its copy.
constexpr std::string_view kR0Name = "BuiltInR0";

}  // namespace

bool Scope::Fail(std::string_view where, std::string_view cause) {
  if (!error.ok()) return false;
  const bool begun = !kernel.instructions.empty() || !kernel.variables.empty();
  const bool cut_short = lines.at_last_line() && begun && !Contains(lines.line(), "EOT");
  const std::string_view hint = Contains(lines.line(), "\xC2\xA0") ? " (the line has no-break spaces)"
                                : Contains(lines.line(), "\x1B[")  ? " (the line has a terminal's colour codes)"
                                : cut_short                        ? " (the file ends here: is it truncated?)"
                                                                   : "";
  error = lines.Error(where, Concat(cause, hint));
  return false;
}

std::optional<VarId> Scope::Find(std::string_view name) {
  if (const auto known = names.find(name); known != names.end()) return known->second;
  if (const std::optional<Builtin> builtin = ParseBuiltin(name)) return names[name] = kernel.RequireBuiltin(*builtin);
  if (name != kR0Name) return std::nullopt;
  const VarId r0 = kernel.AddVariable(name, File::kGrf, Type::kUD, kernel.grf_bytes(), kernel.grf_bytes() / 2);
  kernel.variables[r0].location = 0;
  return names[name] = r0;
}

std::optional<Scope::Place> Scope::Resolve(std::string_view name) {
  std::optional<VarId> id = Find(name);
  int offset = 0;
  if (const size_t cut = name.rfind('_'); !id && cut != std::string_view::npos) {
    Cursor suffix(name.substr(cut + 1));
    const std::optional<int> bytes = suffix.TakeInteger(0, kMaxVariableBytes);
    if (!bytes || !suffix.done()) return std::nullopt;
    offset = *bytes;
    id = Find(name.substr(0, cut));
  }
  if (!id) return std::nullopt;
  // The reader makes every alias point straight at its root.
  const Variable& variable = kernel.variables[*id];
  if (!variable.alias.valid()) return Place{*id, offset};
  return Place{variable.alias, offset + variable.alias_offset};
}

}  // namespace spillway::visa
