// Turns the builder's operands into the IR's. A wrong one is reported to the draft.
#pragma once

#include "regalloc/api/draft.h"

namespace spillway {

class OperandLowering {
 public:
  explicit OperandLowering(KernelDraft& draft) : draft_(draft), kernel_(draft.kernel()) {}

  visa::Operand Destination(const Operand& operand);
  visa::Operand Source(const Operand& operand, int exec_size);
  // Whole GRFs, for a send or a dpas. Its variable becomes aligned to one.
  visa::Operand Payload(const Operand& operand);
  // For a predicate or a condition modifier.
  visa::Operand Flag(const Operand& operand);

  static Operand SymbolOf(const KernelDraft& draft, visa::TextId spelling, Type type);

 private:
  // All but the region.
  visa::Operand Lower(const Operand& operand);
  visa::Operand Immediate(const Operand& operand);
  visa::Operand Symbol(const Operand& operand);
  visa::Operand Physical(const Operand& operand);
  visa::Operand Through(visa::Operand address, int64_t displacement);
  visa::Operand InVariable(const Operand& operand);
  visa::Region Checked(Region region);

  KernelDraft& draft_;
  visa::Kernel& kernel_;
};

}  // namespace spillway
