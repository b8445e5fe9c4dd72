// Reads `//.declare` lines.
#pragma once

#include <string_view>
#include <vector>

#include "visa/text/scope.h"

namespace spillway::visa {

class DeclareReader {
 public:
  explicit DeclareReader(Scope& scope) : scope_(scope) {}

  // `text` is what follows `.declare`.
  bool Read(Cursor text);
  // Points the aliases read so far at their roots. An alias may come before the variable that it names.
  bool ResolveAliases();

 private:
  struct PendingAlias {
    VarId alias;
    std::string_view name;
    std::string_view target;
  };

  bool ReadField(std::string_view word, Variable& variable, std::string_view& alias_target);
  bool ReadFile(std::string_view value, Variable& variable);
  bool ReadLocation(std::string_view word, Variable& variable);
  bool Add(std::string_view name, Variable variable, std::string_view alias_target);

  Scope& scope_;
  std::vector<PendingAlias> pending_;
};

// `r5.3`, `f1.0` or `a0.2`, with the number after the dot in elements of `type`. Nothing if it is none of them.
std::optional<Operand> ParseAllocatedRegister(Cursor& text, Type type, int grf_bytes);

}  // namespace spillway::visa
