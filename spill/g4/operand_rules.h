// What Intel's instructions allow and demand of their operands, in the terms of a problem.
#pragma once

#include <cstdint>
#include <span>

#include "spill/g4/lowering.h"
#include "visa/ir/footprint.h"

namespace spillway::g4 {

// Where a direct GRF operand lies among rows.
struct RowSpan {
  int byte = 0;  // in its first
  int rows = 0;  // 0 if the instruction has no such operand
};

// For host::Operand::pattern. It may have more units than a footprint that does not repeat within 64.
uint64_t PatternOf(visa::Region region, int channels, int element_units);

// The rules for an instruction's sources against its GRF result.
class OverlapRules {
 public:
  // `extents` are by port.
  OverlapRules(const visa::Kernel& kernel, const visa::Instruction& inst, std::span<const RowSpan> extents,
               bool has_indirect);

  // If so, there is no need to ask about each.
  bool allows_any() const { return !runs_in_halves_ && HasPlainRegions(inst_.opcode) && !has_indirect_; }
  host::Overlap Of(visa::Port source) const;
  // Of a source that is a flag or an address, which the second half must find as the first did.
  host::Overlap OfSmallFile(visa::Port source) const;

 private:
  bool SpansMoreThan(int grfs) const;
  bool SplitsEvenly(visa::Port port) const;

  const visa::Kernel& kernel_;
  const visa::Instruction& inst_;
  std::span<const RowSpan> extents_;
  bool has_indirect_;
  bool runs_in_halves_ = SpansMoreThan(1);
  bool result_splits_evenly_ = runs_in_halves_ && SplitsEvenly(visa::Port::kDst);
};

// Whether each channel has an element of the same size, at the same distance from the last, in the source and the
// result.
bool HasShapeOfResult(const visa::Instruction& inst, visa::Port source);
// Narrows an operand of a send to the registers that the hardware takes it from.
void BindMessageOperand(const LoweringInput& input, const visa::Instruction& inst, visa::Port port, int rows,
                        host::Operand& operand);
bool CanRepeat(const LoweringInput& input, const visa::Instruction& inst);
// Whether a message can store the result for the active channels alone.
bool CanStoreMasked(const LoweringInput& input, const visa::Instruction& inst);

}  // namespace spillway::g4
