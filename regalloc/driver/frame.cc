#include "regalloc/driver/frame.h"

#include <vector>

#include "spill/g4/messages.h"
#include "visa/ir/abi.h"
#include "visa/ir/edits.h"
#include "visa/ir/footprint.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

using g4::GrfAt;
using visa::Abi;
using visa::BlockId;
using visa::Instruction;
using visa::Opcode;
using visa::Operand;
using visa::Role;

// The fused-call workaround wants frame code on the channels of the other EU of the pair.
constexpr uint8_t kFusedCallMaskOffset = 16;

class FrameBuilder {
 public:
  FrameBuilder(const Layout& layout, const FrameNeeds& needs, visa::Kernel& kernel)
      : layout_(layout),
        needs_(needs),
        kernel_(kernel),
        abi_(kernel),
        row_bytes_(kernel.grf_bytes()),
        saved_(layout.is_function ? needs.used_grfs & abi_.CalleeSave() : RegisterSet()),
        save_area_(saved_.Any() ? RoundUp(needs.spill_end.count, Abi::kFrameAlignment) : needs.spill_end.count),
        size_(RoundUp(save_area_ + saved_.Count() * row_bytes_, Abi::kFrameAlignment)),
        linkage_grf_(abi_.version3                    ? abi_.header
                     : layout.reserved_space_grf >= 0 ? layout.reserved_space_grf
                                                      : layout.SpareCallerSave(needs.used_grfs, abi_).Last()),
        // A leaf keeps the linkage in a register that it does not use. Otherwise it is read back from the descriptor.
        keeps_linkage_(!layout.has_stack_calls && linkage_grf_ >= 0),
        spare_grfs_(layout.is_function ? SpareRegisters() : RegisterSet()) {}

  absl::StatusOr<Bytes> Build() {
    if (layout_.is_function && !keeps_linkage_ && spare_grfs_.None())
      return DoesNotFit(kernel_.path, ": the outputs leave no GRF through which to restore the caller's frame");
    const visa::InstId first = kernel_.blocks[BlockId(0)].instructions.first;
    const bool joins = !kernel_.blocks[BlockId(0)].instructions.empty() && IsJoin(kernel_.instructions[first].opcode);
    layout_.is_function ? Prologue() : KernelEntry();
    Flush(BlockId(0), joins ? first.next() : first);
    for (const BlockId block : kernel_.blocks.ids()) {
      const Instruction* last = kernel_.TerminatorOf(block);
      if (last == nullptr || last->opcode != Opcode::kStackReturn) continue;
      Epilogue(block);
      Flush(block, kernel_.blocks[block].instructions.last.previous());
    }
    edits_.Apply(kernel_);
    return Bytes{size_};
  }

 private:
  Operand FrameRegister(int byte) const { return GrfAt(abi_.frame_register * row_bytes_ + byte); }
  Operand StackUnits(int bytes) const { return Operand::Immediate(bytes / abi_.stack_unit_bytes, visa::Type::kUD); }

  void Add(Opcode opcode, int channels, const Operand& dst, const Operand& src0, const Operand& src1 = Operand()) {
    code_.push_back(MakeNoMask(opcode, channels, dst, src0, src1));
    code_.back().role = Role::kFrame;
  }

  void AddIntrinsic(Opcode opcode, int reg, int rows, int offset) {
    for (int done = 0; done < rows;) {
      const int count = layout_.scratch.LargestSizeUpTo(rows - done);
      code_.push_back(g4::MakeIntrinsic(opcode, GrfAt((reg + done) * row_bytes_), count, offset + done * row_bytes_));
      code_.back().frame_relative = true;
      done += count;
    }
  }

  void Flush(BlockId block, visa::InstId before) {
    for (const Instruction& inst : code_)
      edits_.Insert(block, before, Serving(kernel_.instructions[before], inst.role, inst));
    code_.clear();
  }

  void KernelEntry() {
    const Operand r0 = GrfAt(layout_.r0_copy * row_bytes_);
    const Operand header = GrfAt(abi_.header * row_bytes_);
    if (!abi_.version3) Add(Opcode::kMov, row_bytes_ / 4, header, r0);
    Add(Opcode::kMov, 1, FrameRegister(abi_.fp_byte()), StackUnits(kernel_.private_bytes));
    Add(Opcode::kMov, 1, FrameRegister(Abi::kSpByte), StackUnits(kernel_.private_bytes + size_));
    if (abi_.version3 || !kernel_.target->Has(visa::Message::kLsc)) return;
    Add(Opcode::kAnd, 1, header.Plus(Abi::kSurfaceByte), r0.Plus(Abi::kScratchPointerByte),
        Operand::Immediate(Abi::kSurfaceMask, visa::Type::kUD));
  }

  void TransferCalleeSaves(Opcode opcode) {
    int offset = save_area_;
    for (int first = saved_.First(); first >= 0;) {
      const int end = (~saved_).First(first);
      AddIntrinsic(opcode, first, end - first, std::exchange(offset, offset + (end - first) * row_bytes_));
      first = saved_.First(end);
    }
  }

  Operand LinkageCopy() const { return GrfAt((linkage_grf_ + 1) * row_bytes_ - abi_.linkage_bytes()); }

  void Prologue() {
    if (!keeps_linkage_ || !needs_.skip_leaf_descriptor) {
      AddIntrinsic(Opcode::kSpill, abi_.frame_register, 1, 0);
      code_.back().role = Role::kFrame;
    }
    if (keeps_linkage_) Add(Opcode::kMov, abi_.linkage_bytes() / 4, LinkageCopy(), FrameRegister(0));
    Add(Opcode::kMov, 1, FrameRegister(abi_.fp_byte()), FrameRegister(Abi::kSpByte));
    Add(Opcode::kAdd, 1, FrameRegister(Abi::kSpByte), FrameRegister(Abi::kSpByte), StackUnits(size_));
    TransferCalleeSaves(Opcode::kSpill);
  }

  // The caller-save registers that hold nothing at a return.
  RegisterSet SpareRegisters() const {
    const RegisterSet outputs = visa::OutputGrfs(kernel_);
    RegisterSet spare = layout_.SpareCallerSave(outputs, abi_);
    const int last = abi_.first_callee_save - 1;
    if (spare.None() && !outputs.Test(last) && last >= abi_.first_argument + abi_.result_rows) spare.Set(last);
    return spare;
  }

  // The one that the block is done with first, so that a load into it can be issued early.
  int EarliestSpare(BlockId block) const {
    const IdRange<visa::InstId> range = kernel_.blocks[block].instructions;
    RegisterSet spare = spare_grfs_;
    for (visa::InstId id = range.last.previous(); id >= range.first; id = id.previous()) {
      const Instruction& inst = kernel_.instructions[id];
      for (const visa::Port port : visa::kPorts) {
        if (!inst[port].is_direct(visa::File::kGrf) || inst[port].is_variable()) continue;
        const visa::Footprint footprint = FootprintOf(inst, port, row_bytes_);
        spare.Prefer(~RegisterSet::Range(footprint.begin / row_bytes_, CeilDiv(footprint.end, row_bytes_)));
      }
    }
    return spare.Last();
  }

  void Epilogue(BlockId block) {
    TransferCalleeSaves(Opcode::kFill);
    if (keeps_linkage_) return Add(Opcode::kMov, abi_.linkage_bytes() / 4, FrameRegister(0), LinkageCopy());
    // The rest of the frame register is the program's own, so the descriptor is not loaded straight into it.
    const int spare = EarliestSpare(block);
    AddIntrinsic(Opcode::kFill, spare, 1, 0);
    Add(Opcode::kMov, abi_.linkage_bytes() / 4, FrameRegister(0), GrfAt(spare * row_bytes_));
  }

  const Layout& layout_;
  const FrameNeeds& needs_;
  visa::Kernel& kernel_;
  Abi abi_;
  int row_bytes_;
  RegisterSet saved_;
  int save_area_;
  int size_;
  int linkage_grf_;
  bool keeps_linkage_;
  RegisterSet spare_grfs_;
  std::vector<Instruction> code_;
  visa::Edits edits_;
};

}  // namespace

absl::StatusOr<Bytes> AddFrame(const Layout& layout, const FrameNeeds& needs, visa::Kernel& kernel) {
  return FrameBuilder(layout, needs, kernel).Build();
}

}  // namespace spillway::regalloc
