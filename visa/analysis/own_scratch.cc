// Scratch is found through bits 10 and up of r0.5, or through s0.7. Those are followed through variables, without
// regard to order, until they reach a message or a callee.
#include "visa/analysis/own_scratch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "visa/ir/abi.h"
#include "visa/ir/footprint.h"
#include "visa/ir/message.h"

namespace spillway::visa {
namespace {

class ScratchTracer {
 public:
  explicit ScratchTracer(const Kernel& kernel) : kernel_(kernel), holders_(kernel.variables.size() + kOtherHolders) {
    if (const std::optional<VarId> copy = kernel.FindBuiltin(Builtin::kR0Copy))
      holders_[kOtherHolders + copy->index()].pointer_bytes = {kFirstByte, kFirstByte + 1, kFirstByte + 2};
    holders_[kRegisters].pointer_bytes = {kFirstByte, kFirstByte + 1, kFirstByte + 2};
  }

  InstId Find() {
    // Code needs a pass for each step backwards that the pointer takes. What has not settled by then counts as found.
    constexpr int kMostPasses = 32;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      changed_at_ = InstId();
      for (Holder& holder : holders_) holder.was_read = false;
      for (const InstId id : kernel_.instructions.ids()) {
        if (Reaches(id)) return id;
      }
      if (!changed_at_.valid()) break;
    }
    return changed_at_;
  }

 private:
  static constexpr int kFirstByte = Abi::kScratchPointerByte + 1;  // of r0, that has bits of the pointer
  // All physical GRFs are one holder, and all other physical registers are another. Variables follow.
  static constexpr int kRegisters = 0;
  static constexpr int kOtherFiles = 1;
  static constexpr int kOtherHolders = 2;

  struct Holder {
    std::vector<int> pointer_bytes;  // copies of those of r0, as a header has them
    bool was_read = false;           // in this pass
    bool derived = false;            // it has something that was computed from the pointer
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
    return message->form == Message::kHword || (header.is_storage() && Holds(header, OffsetOf(header) + kFirstByte));
  }

  // Many messages start with a copy of r0 and ignore the pointer. Anywhere else, it was put there for a purpose.
  bool SendsPointer(const Instruction& send, Port port) {
    const Operand& operand = send[port];
    if (IsDerived(operand)) return true;
    if (!operand.is_direct(File::kGrf) || HolderOf(operand).pointer_bytes.empty()) return false;
    const int end = OffsetOf(operand) + FootprintOf(send, port, kernel_.grf_bytes()).end - operand.offset;
    return std::ranges::any_of(HolderOf(operand).pointer_bytes, [&](int byte) {
      const int in_row = (byte - OffsetOf(operand)) % kernel_.grf_bytes();
      return byte >= OffsetOf(operand) && byte < end && (in_row < kFirstByte || in_row > kFirstByte + 2);
    });
  }

  bool Holds(const Operand& operand, int byte) {
    return std::ranges::count(HolderOf(operand).pointer_bytes, byte) != 0;
  }

  int ByteOf(const Operand& operand, int channel) const {
    return OffsetOf(operand) + operand.region.ElementOf(channel) * SizeOf(operand.type);
  }

  // True if the source makes the result derived. A copy or a vector instruction only carries bytes along in their lane.
  bool Follow(InstId id, const Operand& source) {
    if (IsDerived(source)) return true;
    if (!source.is_direct(File::kGrf) || HolderOf(source).pointer_bytes.empty()) return false;
    const Instruction& inst = kernel_.instructions[id];
    const int end = OffsetOf(source) + (source.region.LastElement(inst.exec_size) + 1) * SizeOf(source.type);
    const auto is_read = [&](int byte) { return byte >= OffsetOf(source) && byte < end; };
    if (std::ranges::none_of(HolderOf(source).pointer_bytes, is_read)) return false;
    const Operand& dst = inst.dst();
    const bool carries =
        dst.is_direct(File::kGrf) && (inst.is_copy() || source.region.LastElement(inst.exec_size) != 0);
    for (int channel = 0; channel < inst.exec_size; ++channel) {
      for (int part = 0; part < SizeOf(source.type); ++part) {
        if (!Holds(source, ByteOf(source, channel) + part)) continue;
        if (!carries) return true;
        const int byte = ByteOf(dst, channel) + std::min(part, SizeOf(dst.type) - 1);
        if (Holds(dst, byte)) continue;
        HolderOf(dst).pointer_bytes.push_back(byte);
        if (HolderOf(dst).was_read) changed_at_ = id;
      }
    }
    return false;
  }

  bool Reaches(InstId id) {
    const Instruction& inst = kernel_.instructions[id];
    // Most instructions have no source that has anything to do with the pointer.
    bool matters = holders_[kOtherFiles].derived || IsSend(inst.opcode);
    holders_[kOtherFiles].was_read = true;
    for (const Operand& source : inst.sources()) {
      if (!source.is_storage() && source.kind != OperandKind::kAddressOf) continue;
      Holder& holder = HolderOf(source);
      holder.was_read = true;
      matters |= holder.derived || !holder.pointer_bytes.empty() || source.file == File::kSpecial;
    }
    if (!matters) return false;
    if (IsSend(inst.opcode)) {
      const auto sends_pointer = [&](Port port) { return port < Port::kDst && SendsPointer(inst, port); };
      return !inst.end_of_thread && (std::ranges::any_of(kPorts, sends_pointer) || HasScratchHeader(inst));
    }
    if (!IsArithmetic(inst.opcode) || !inst.dst().is_storage() || KeepsOnlyLowBits(inst)) return false;
    bool derived = holders_[kOtherFiles].derived && inst.reads_accumulator();
    for (const Operand& source : inst.sources()) derived |= Follow(id, source);
    if (!derived) return false;
    const Operand& dst = inst.dst();
    if (dst.indirect || (dst.is_variable() && kernel_.variables[dst.variable()].builtin == Builtin::kArg)) return true;
    if (!std::exchange(HolderOf(dst).derived, true) && HolderOf(dst).was_read) changed_at_ = id;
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
