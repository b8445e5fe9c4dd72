// Runs spills and fills: works out from the message and its header which scratch bytes they really move.
#pragma once

#include <limits>

#include "regalloc/check/linkage.h"
#include "regalloc/check/symbols.h"
#include "visa/ir/abi.h"
#include "visa/ir/message.h"

namespace spillway::regalloc::check {

// In a function, addresses count from its SP at entry. In a kernel they count from the start of scratch.
class Scratch {
 public:
  Scratch(const Subject& subject, Facts& facts, Symbols& symbols, Linkage& linkage)
      : subject_(subject),
        output_(subject.output),
        rows_(subject.rows),
        abi_(subject.input),
        facts_(facts),
        symbols_(symbols),
        linkage_(linkage) {}

  // `inst` is a spill or fill intrinsic, or a send that passed CheckConstraints.
  Finding Run(const Instruction& inst);
  // A callee may overwrite everything from SP up, so no slot may lie there.
  Finding LendToCallee(const Instruction& call);

 private:
  // The byte that the dword at `grf_byte` stands for, if it counts units of that size.
  std::optional<int64_t> AddressIn(int grf_byte, int unit_bytes);
  std::optional<int64_t> AddressOf(const std::optional<Symbol>& symbol, int unit_bytes) const;
  std::optional<int64_t> AddressOfIntrinsic(const Instruction& inst);
  std::optional<int64_t> AddressOfSend(const Instruction& send, const ScratchMessage& message);
  Finding CheckHeader(const Instruction& send, const ScratchMessage& message);
  Finding CheckBounds(const Instruction& inst, int64_t address, int bytes);
  Finding CheckDescriptor(const Instruction& store, const Operand& data, int64_t address);
  Finding Transfer(const Instruction& inst, Port data, std::optional<int64_t> address, bool masked);

  const Subject& subject_;
  const Kernel& output_;
  const RowTable& rows_;
  const Abi abi_;
  Facts& facts_;
  Symbols& symbols_;
  Linkage& linkage_;
  bool overwrites_s0_ = abi_.version3 && std::ranges::any_of(output_.instructions, WritesScratchSurfaceInS0);
  int64_t highest_end_ = 0;
  int64_t lowest_sp_ = std::numeric_limits<int64_t>::max();
};

}  // namespace spillway::regalloc::check
