// Appends variables, instructions and blocks to the kernel that is being generated.
#pragma once

#include <initializer_list>
#include <string_view>

#include "tools/gen/vocabulary.h"
#include "visa/ir/kernel.h"

namespace spillway::gen {

// A block that may not exist yet.
using Label = Id<struct LabelTag>;

class Builder {
 public:
  explicit Builder(Kernel& kernel) : kernel_(kernel) { Place(NewLabel()); }

  Kernel& kernel() { return kernel_; }
  const IntelRules& rules() const { return kernel_.target->intel(); }
  int simd() const { return kernel_.simd_size; }
  int grf_bytes() const { return kernel_.grf_bytes(); }
  int row_dwords() const { return grf_bytes() / 4; }
  int operand_bytes() const { return rules().operand_grfs * grf_bytes(); }  // the most that a region spans
  int size() const { return kernel_.instructions.size(); }

  // The name is the prefix and a number. The alignment is the least that the size allows.
  VarId Declare(std::string_view prefix, File file, Type type, int size_bytes);
  // The start of a variable, as a scalar of its own type.
  Operand Name(VarId id) const;

  int BytesIn(VarId id) const { return kernel_.variables[id].size_bytes; }
  Operand Symbol(std::string_view text, Type type);

  // A masked instruction over all channels.
  Instruction Make(Opcode opcode, const Operand& dst, std::initializer_list<Operand> sources) const;
  void Emit(Instruction inst);
  // Splits the instruction by channels until no operand spans more GRFs than the machine allows.
  void EmitInPieces(const Instruction& inst);
  // `width` channels of the instruction, from `first`.
  static Instruction PieceOf(Instruction inst, int first, int width);

  Label NewLabel() { return blocks_.Add({}); }
  void Place(Label label);
  static Operand To(Label label) { return Operand::Label(BlockId(label.index())); }
  // Blocks that start from now on are tagged for the fused-EU workaround, if the kernel has it.
  void set_nested(bool nested) { nested_ = nested; }
  // Points all branches at their blocks.
  void ResolveLabels();

 private:
  Kernel& kernel_;
  IdVector<Label, BlockId> blocks_;
  bool nested_ = false;
};

Instruction Predicated(Instruction inst, const Operand& flag, bool inverted);
Operand PerChannel(const Operand& operand);
Operand AddressOf(VarId id, int displacement = 0);
// The GRF bytes that the address words point to.
Operand Indirect(const Operand& address, Type type, Region region, int displacement = 0);

}  // namespace spillway::gen
