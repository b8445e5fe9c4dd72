// What sort of value a variable holds, which decides what its author can do about its spills.
#pragma once

#include <string_view>

#include "tools/report/explanation.h"
#include "tools/report/mentions.h"
#include "visa/flow/loops.h"

namespace spillway::tools {

// The variable that an instruction writes. Invalid if it writes none.
visa::VarId ResultOf(const visa::Instruction& inst);

// `computations` has the instruction that computes each variable, if any does.
IdVector<visa::VarId, ValueKind> FindValueKinds(const visa::Kernel& kernel, const visa::LoopForest& loops,
                                                const IdVector<visa::VarId, visa::InstId>& computations);

struct KindWords {
  std::string_view key;  // for programs
  std::string_view values;
  std::string_view remedy;
};
const KindWords& WordsFor(ValueKind kind);

}  // namespace spillway::tools
