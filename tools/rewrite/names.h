// What the names in a kernel's statements stand for.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "tools/rewrite/program.h"

namespace spillway::rewrite {

struct Named {
  enum class Kind : uint8_t { kGeneral, kConstant, kAddress, kPredicate, kSurface, kOther };

  Kind kind = Kind::kOther;  // kConstant is r0 or null. kOther is any other predefined variable
  VariableId variable;       // of kGeneral
  int offset = 0;
  visa::Type type = visa::Type::kUD;
};

class Names {
 public:
  // The words after `.decl`. Adds a variable to the program if they declare one.
  absl::Status Declare(std::span<const std::string_view> words, Program& program);
  Named Find(std::string_view name) const;
  bool IsDeclared(std::string_view name) const { return names_.contains(absl::string_view(name.data(), name.size())); }

 private:
  absl::StatusOr<Named> DeclareGeneral(std::span<const std::string_view> words, Program& program) const;

  absl::flat_hash_map<std::string, Named> names_;
};

// The parts of `code` that are spelled like names.
std::vector<std::string_view> NamesIn(std::string_view code);

// The driver wraps our text in a kernel of its own. That has these lines already, and the second kind once.
bool IsInWrapper(std::string_view code);
bool SetsFloatMode(std::string_view code);
// It also has the usual names of variables, `V0032` and so on. This gives ours another first letter.
std::string WithOwnNames(std::string_view code, char letter);

}  // namespace spillway::rewrite
