// The state that every part of the vISA lowering shares: the kernel so far, its names, and the current statement.
//
// Errors are sticky. After Fail, operands read as null and Emit does nothing, so the code that lowers an instruction
// can run straight through, and the reader looks at `error` once for each line.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "visa/ir/kernel.h"
#include "visa/lower/statement.h"
#include "visa/support/source_text.h"

namespace spillway::visa {

inline constexpr std::string_view kBindlessSurface = "%bss";

struct Lowering {
  Lowering(std::string_view text, std::string_view path) : lines(text, path) {}

  // Keeps the first error. Returns a null operand, for the callers that owe one.
  Operand Fail(std::string_view where, std::string_view cause);
  bool failed() const { return !error.ok(); }
  // The hardware needs more than the code that this statement gets.
  void MarkInexact() { MarkInexact(statement.mnemonic); }
  void MarkInexact(std::string_view cause);
  // Whether messages are sendg. NeedWideDescriptors fails if they are not.
  bool has_wide_descriptors() const { return kernel.options.efficient_64b; }
  void NeedWideDescriptors(std::string_view user);

  int grf_bytes() const { return kernel.grf_bytes(); }
  int RowsFor(int bytes) const;

  // The statement's operand, or an error if it has too few.
  std::string_view Word(int index);
  void ExpectOperands(int count);
  // The first element of a declared or predefined variable.
  Operand Lookup(std::string_view name);
  // Whether the operand lies in the variable of that name. It adds no predefined variable.
  bool Names(std::string_view name, const Operand& operand) const;
  Operand R0() { return Lookup("%r0"); }
  // The byte at which the operand starts, counted from a GRF boundary if its variable's place is fixed.
  int StartOf(const Operand& operand) const;
  void Align(const Operand& operand, int bytes);
  // A new variable, which starts its life here.
  Operand Temporary(File file, Type type, int bytes);

  // An instruction with the statement's channels and predicate.
  Instruction Start(Opcode opcode);
  // The same without the predicate, for code that prepares operands.
  Instruction StartUnpredicated(Opcode opcode) const;
  // Appends an instruction that is already of a legal width.
  void Emit(Instruction inst);
  bool InOpenBlock() const;

  Kernel kernel;
  LineReader lines;
  Statement statement;
  int source_id = 0;
  absl::Status error;
  absl::flat_hash_map<std::string_view, Operand> names;
  // For each `{` that is open: the names declared since, and what each meant before, if anything.
  std::vector<absl::flat_hash_map<std::string_view, Operand>> scopes;
  // The declared surfaces and samplers, and by byte those that have been set to a constant since the last label or
  // call.
  absl::flat_hash_set<VarId> states;
  absl::flat_hash_map<std::pair<VarId, int>, uint32_t> constant_states;
};

}  // namespace spillway::visa
