// The state that the parts of the dump reader share: the kernel so far, its names, and the first error.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "visa/ir/kernel.h"
#include "visa/support/source_text.h"
#include "visa/support/strings.h"

namespace spillway::visa {

struct Scope {
  struct LabelUse {
    std::string_view name;
    std::string_view line_text;
    int line = 0;
  };
  // Debian's Abseil hashes a std::string_view with std::hash, which is several times slower.
  struct NameHash {
    size_t operator()(std::string_view name) const { return absl::Hash<absl::string_view>()(ToAbsl(name)); }
  };
  struct Place {
    VarId root;
    int offset = 0;
  };

  Scope(std::string_view text, std::string_view path) : lines(text, path) {}

  // Records the error unless one is already recorded. Returns false, for `return scope.Fail(...)`.
  bool Fail(std::string_view where, std::string_view cause);
  // A declared variable, or one that needs no declare.
  std::optional<VarId> Find(std::string_view name);
  // What a name in an operand refers to: a declare, a built-in variable, or `ROOT_OFFSET`.
  std::optional<Place> Resolve(std::string_view name);

  Kernel kernel;
  LineReader lines;
  absl::Status error;
  absl::flat_hash_map<std::string_view, VarId, NameHash> names;
  // Until the whole text is read, a label operand holds an index into this.
  std::vector<LabelUse> label_uses;
  bool names_variables = false;
};

}  // namespace spillway::visa
