// The families of vISA instructions. Each function lowers the current statement and returns true, or returns false
// if the statement is not of its family.
#pragma once

#include <span>
#include <string_view>

#include "visa/lower/lowering.h"

namespace spillway::visa {

struct Rule {
  std::string_view name;
  void (*lower)(Lowering& in);
};

// Runs the rule that has the statement's name, if there is one.
inline bool ApplyRule(std::span<const Rule> rules, Lowering& in) {
  for (const Rule& rule : rules) {
    if (rule.name != in.statement.name) continue;
    rule.lower(in);
    return true;
  }
  return false;
}

inline bool ApplyInexactRule(std::span<const Rule> rules, Lowering& in) {
  const bool applied = ApplyRule(rules, in);
  if (applied) in.MarkInexact();
  return applied;
}

// For a statement that is one instruction of the IR, with a result and then its sources.
std::optional<Opcode> OpcodeOfPlainStatement(std::string_view name);

bool LowerArithmetic(Lowering& in);
// The load-store cache of DG2 and later.
bool LowerLscMessage(Lowering& in);
// Its 2D blocks.
bool LowerLscBlock(Lowering& in);
// Buffers and shared virtual memory through the older data ports.
bool LowerDataPortMessage(Lowering& in);
// The sampler, typed surfaces and media blocks.
bool LowerImageMessage(Lowering& in);
// Barriers, fences and raw sends.
bool LowerThreadMessage(Lowering& in);

void EmitEndOfThread(Lowering& in);

}  // namespace spillway::visa
