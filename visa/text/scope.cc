#include "visa/text/scope.h"

#include "visa/support/limits.h"
#include "visa/support/strings.h"

namespace spillway::visa {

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

std::optional<Scope::Place> Scope::Resolve(std::string_view name) {
  const auto find = [this](std::string_view key) -> std::optional<VarId> {
    if (const auto known = names.find(key); known != names.end()) return known->second;
    const std::optional<Builtin> builtin = ParseBuiltin(key);
    if (!builtin) return std::nullopt;
    return names[key] = kernel.RequireBuiltin(*builtin);
  };
  std::optional<VarId> id = find(name);
  int offset = 0;
  if (const size_t cut = name.rfind('_'); !id && cut != std::string_view::npos) {
    Cursor suffix(name.substr(cut + 1));
    const std::optional<int> bytes = suffix.TakeInteger(0, kMaxVariableBytes);
    if (!bytes || !suffix.done()) return std::nullopt;
    offset = *bytes;
    id = find(name.substr(0, cut));
  }
  if (!id) return std::nullopt;
  // The reader makes every alias point straight at its root.
  const Variable& variable = kernel.variables[*id];
  if (!variable.alias.valid()) return Place{*id, offset};
  return Place{variable.alias, offset + variable.alias_offset};
}

}  // namespace spillway::visa
