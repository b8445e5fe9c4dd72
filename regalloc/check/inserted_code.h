// Runs the arithmetic that an allocator inserts: moves carry facts, and the rest may compute symbols.
#pragma once

#include "regalloc/check/symbols.h"

namespace spillway::regalloc::check {

class InsertedCode {
 public:
  InsertedCode(const Subject& subject, Facts& facts, Symbols& symbols)
      : subject_(subject), rows_(subject.rows), facts_(facts), symbols_(symbols) {}

  // Whether the predicate holds whenever some channel is on, so that the instruction runs as if it had none.
  bool IsGuard(const Instruction& inst);
  void Run(const Instruction& inst);

 private:
  std::optional<Symbol> SourceOf(const Instruction& inst, int source, int channel);
  std::optional<Symbol> Evaluate(const Instruction& inst, int channel);

  const Subject& subject_;
  const RowTable& rows_;
  Facts& facts_;
  Symbols& symbols_;
};

}  // namespace spillway::regalloc::check
