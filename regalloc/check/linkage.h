// The stack-call ABI in terms of symbols: what arrives at entry, and what a call or a return must find in place.
#pragma once

#include "regalloc/check/symbols.h"
#include "visa/ir/abi.h"

namespace spillway::regalloc::check {

class Linkage {
 public:
  Linkage(const Subject& subject, Facts& facts, Symbols& symbols)
      : subject_(subject), rows_(subject.rows), abi_(subject.input), facts_(facts), symbols_(symbols) {}

  void Enter();
  // Also overwrites what a callee may, apart from the argument area.
  Finding Call(const Instruction& call);
  Finding Return(const Instruction& ret);
  // Whether the start of the frame holds the return address, SP and FP that the function was entered with.
  bool HasDescriptor();

 private:
  // Bytes of a GRF that hold a symbol.
  struct Promise {
    Symbol symbol;
    int grf = 0;
    int first_byte = 0;
    int bytes = 0;
    int skipped = 0;
  };

  std::vector<Promise> ForEveryFunction() const;
  std::vector<Promise> ForDescriptor() const;
  std::vector<Promise> ForThisFunction() const;
  Finding CheckFrame(const Instruction& call);
  Extent PlacesOf(const Promise& promise) const;
  Finding Require(const std::vector<Promise>& promises, const Instruction& inst);
  void Clobber(const Extent& places);

  const Subject& subject_;
  const RowTable& rows_;
  const Abi abi_;
  Facts& facts_;
  Symbols& symbols_;
};

}  // namespace spillway::regalloc::check
