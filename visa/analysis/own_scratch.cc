// Scratch is found through bits 10 and up of r0.5, or through s0.7. Those are followed through variables, without
// regard to order, until they reach a message or a callee.
#include "visa/analysis/own_scratch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "visa/ir/abi.h"
#include "visa/ir/message.h"

namespace spillway::visa {
namespace {

class ScratchTracer {
 public:
  explicit ScratchTracer(const Kernel& kernel) : kernel_(kernel), holders_(kernel.variables.size() + kOtherHolders) {
    if (const std::optional<VarId> copy = kernel.FindBuiltin(Builtin::kR0Copy))
      holders_[kOtherHolders + copy->index()].pointers = {Abi::kScratchPointerByte};
    holders_[kRegisters].pointers = {Abi::kScratchPointerByte};
  }

  InstId Find() {
    // Code needs a pass for each step backwards that the pointer takes. What has not settled by then counts as found.
    constexpr int kMostPasses = 32;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      changed_at_ = InstId();
      for (const InstId id : kernel_.instructions.ids()) {
        if (Reaches(id)) return id;
      }
      if (!changed_at_.valid()) break;
    }
    return changed_at_;
  }

 private:
  static constexpr int kPointerBytes = 4;
  // All physical GRFs are one holder, and all other physical registers are another. Variables follow.
  static constexpr int kRegisters = 0;
  static constexpr int kOtherFiles = 1;
  static constexpr int kOtherHolders = 2;

  struct Holder {
    std::vector<int> pointers;  // the bytes at which it has r0.5 as a part of a wider copy, such as a header
    bool derived = false;       // it has something that was computed from the pointer
  };

  bool IsPhysicalGrf(const Operand& operand) const {
    return operand.file == File::kGrf && (!operand.is_variable() || kernel_.variables[operand.variable()].placed());
  }
  Holder& HolderOf(const Operand& operand) {
    if (operand.kind != OperandKind::kAddressOf && IsPhysicalGrf(operand)) return holders_[kRegisters];
    return holders_[operand.kind == OperandKind::kRegister ? kOtherFiles : kOtherHolders + operand.variable().index()];
  }
  int OffsetOf(const Operand& operand) const {
    return operand.offset + (operand.is_variable() ? std::max(0, kernel_.variables[operand.variable()].location) : 0);
  }

  static bool IsScratchSurface(const Operand& operand) {
    return operand.is_direct(File::kSpecial) && operand.id == static_cast<int>(Special::kS0) &&
           operand.offset >= Abi::kSurfaceByteInS0;
  }
  // The low bits of r0.5 are the thread's number.
  static bool KeepsOnlyLowBits(const Instruction& inst) {
    return inst.opcode == Opcode::kAnd && std::ranges::any_of(inst.sources(), [](const Operand& each) {
             return each.is_immediate() && (each.bits() & Abi::kSurfaceMask) == 0;
           });
  }

  bool IsDerived(const Operand& operand) {
    if (operand.kind == OperandKind::kAddressOf) return HolderOf(operand).derived;
    return operand.is_storage() && (HolderOf(operand).derived || IsScratchSurface(operand));
  }

  // The old data port adds the pointer in a header to a stateless address.
  bool HasScratchHeader(const Instruction& send) {
    const std::optional<ScratchMessage> message = DecodeScratch(send);
    if (!message || message->form == Message::kLsc) return false;
    const Operand& header = send.src(0);
    return message->form == Message::kHword ||
           (header.is_storage() &&
            std::ranges::count(HolderOf(header).pointers, OffsetOf(header) + Abi::kScratchPointerByte) != 0);
  }

  int ByteOf(const Operand& operand, int channel) const {
    return OffsetOf(operand) + operand.region.ElementOf(channel) * SizeOf(operand.type);
  }

  bool HasPointerAt(const Operand& source, int channel) {
    const int first = ByteOf(source, channel);
    return std::ranges::any_of(HolderOf(source).pointers, [&](int pointer) {
      return first < pointer + kPointerBytes && first + SizeOf(source.type) > pointer + 1;
    });
  }

  // True if the source makes the result derived. A vector instruction only carries the pointer along in its lane.
  bool Follow(InstId id, const Operand& source) {
    const Instruction& inst = kernel_.instructions[id];
    if (IsDerived(source)) return true;
    if (!source.is_direct(File::kGrf) || HolderOf(source).pointers.empty()) return false;
    if (source.region.LastElement(inst.exec_size) == 0) return HasPointerAt(source, 0);
    const Operand& dst = inst.dst();
    for (int channel = 0; channel < inst.exec_size && dst.is_direct(File::kGrf); ++channel) {
      const int byte = ByteOf(dst, channel) / kPointerBytes * kPointerBytes;
      if (!HasPointerAt(source, channel) || std::ranges::count(HolderOf(dst).pointers, byte) != 0) continue;
      HolderOf(dst).pointers.push_back(byte);
      changed_at_ = id;
    }
    return false;
  }

  bool Reaches(InstId id) {
    const Instruction& inst = kernel_.instructions[id];
    if (IsSend(inst.opcode)) {
      const auto is_derived = [this](const Operand& each) { return IsDerived(each); };
      return !inst.end_of_thread && (std::ranges::any_of(inst.sources(), is_derived) || HasScratchHeader(inst));
    }
    if (!IsArithmetic(inst.opcode) || !inst.dst().is_storage()) return false;
    bool derived = holders_[kOtherFiles].derived && inst.reads_accumulator();
    for (const Operand& source : inst.sources()) derived |= Follow(id, source);
    if (!derived || KeepsOnlyLowBits(inst)) return false;
    const Operand& dst = inst.dst();
    if (dst.indirect || (dst.is_variable() && kernel_.variables[dst.variable()].builtin == Builtin::kArg)) return true;
    if (!std::exchange(HolderOf(dst).derived, true)) changed_at_ = id;
    return false;
  }

  const Kernel& kernel_;
  std::vector<Holder> holders_;
  InstId changed_at_;
};

}  // namespace

InstId FindUnsizedScratchAccess(const Kernel& input) {
  const bool is_sized = input.private_bytes != 0 || input.attributes.states_private_bytes;
  // A function's frame lies above whatever its kernel has stated.
  if (is_sized || input.attributes.separate_spill_surface || input.IsFunction()) return {};
  return ScratchTracer(input).Find();
}

}  // namespace spillway::visa
