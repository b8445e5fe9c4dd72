// What a variable's register class makes of it.
#pragma once

#include "spillway/problem.h"
#include "visa/target/target.h"

namespace spillway::spill {

// The mode of a problem that is valid.
inline int ModeOf(const visa::Target& target, const host::Problem& problem) {
  return problem.mode == host::kNone ? target.description().default_mode : problem.mode;
}

// Whether a thread may run with some channels off. It may from its start, so no branch need say so.
bool HasChannels(const visa::Target& target, const host::Problem& problem);

struct VariableFacts {
  visa::ClassBankId bank;
  int file = 0;
  int size_bytes = 0;
  int align_bytes = 1;
  bool follows_thread = false;  // see host::Channels::kAll
};

// The class must resolve to a bank.
VariableFacts FactsOf(const visa::Target& target, int mode, const host::Variable& variable);

// The smallest class of the bank that has room for the bytes, or else its largest. Invalid if it has none.
visa::ClassId ClassToHold(const visa::Target& target, int mode, visa::ClassBankId bank, int bytes);

}  // namespace spillway::spill
