#include "spill/g4/expand.h"

#include <algorithm>
#include <bit>

#include "spill/g4/messages.h"
#include "visa/ir/abi.h"
#include "visa/ir/edits.h"
#include "visa/ir/footprint.h"
#include "visa/support/status.h"

namespace spillway::g4 {
namespace {

using visa::Abi;
using visa::BlockId;
using visa::InstId;
using visa::Instruction;
using visa::Message;
using visa::Opcode;
using visa::Operand;
using visa::Role;
using visa::Type;

int RowsMoved(const Instruction& inst) { return inst.src0_rows + inst.dst_rows; }
Operand Dword(uint32_t value) { return Operand::Immediate(value, Type::kUD); }

bool TouchesExtendedDescriptor(const Instruction& inst, int grf_bytes) {
  return std::ranges::any_of(visa::kPorts, [&](visa::Port port) {
    if (inst[port].file != visa::File::kAddress) return false;
    return FootprintOf(inst, port, grf_bytes).MaskAt(Abi::kExtendedDescriptorByte, 4) != 0;
  });
}

bool IsOutputInExtendedDescriptor(const visa::Variable& variable) {
  return variable.output && variable.file == visa::File::kAddress && variable.placed() &&
         variable.location < Abi::kExtendedDescriptorByte + 4 &&
         variable.location + variable.size_bytes > Abi::kExtendedDescriptorByte;
}

class Expander {
 public:
  Expander(const ScratchAccess& scratch, int r0_copy, DescriptorLives descriptor_lives, visa::Kernel& kernel)
      : descriptor_lives_(descriptor_lives),
        scratch_(scratch),
        kernel_(kernel),
        abi_(kernel),
        r0_copy_(r0_copy),
        row_bytes_(kernel.grf_bytes()) {}

  absl::Status Run() {
    SPILLWAY_RETURN_IF_ERROR(Survey());
    if (end_.count == 0) return absl::OkStatus();
    for (block_ = BlockId(0); block_ < kernel_.blocks.next_id(); block_ = block_.next()) ExpandBlock();
    edits_.Apply(kernel_);
    return absl::OkStatus();
  }

 private:
  Operand Header(int byte) const { return GrfAt(scratch_.header.value_or(0) * row_bytes_ + byte); }

  absl::Status Survey() {
    for (const Instruction& inst : kernel_.instructions) {
      if (IsScratchIntrinsic(inst.opcode))
        end_ = std::max(end_, Bytes{inst.scratch_offset + RowsMoved(inst) * row_bytes_});
    }
    far_form_ = scratch_.FormFor(end_);
    if (far_form_ == Message::kHword && end_.count > visa::kHwordReachBytes) {
      return DoesNotFit(kernel_.path, ": the spills end at byte ", end_.count,
                        " of scratch, but hword messages reach only ", visa::kHwordReachBytes);
    }
    if (end_.count == 0 || far_form_ != Message::kLsc) return absl::OkStatus();
    first_byte_ = scratch_.frame_relative ? 0 : scratch_.base.count;
    if (!general_) return SurveyLsc();
    address_lasts_ = !scratch_.frame_relative && end_.count - first_byte_ <= visa::kGeneralReachBytes;
    return absl::OkStatus();
  }

  absl::Status SurveyLsc() {
    bool uses_a0 = std::any_of(kernel_.variables.begin(), kernel_.variables.end(), IsOutputInExtendedDescriptor);
    for (const Instruction& inst : kernel_.instructions) uses_a0 |= TouchesExtendedDescriptor(inst, row_bytes_);
    if (uses_a0 && kernel_.HasAddressVectors()) {
      // The hardware follows the addresses of channels that are off too, so not even a dead word may keep the surface.
      a0_liveness_.emplace(kernel_.instructions.size(), true);
    } else if (uses_a0) {
      SPILLWAY_ASSIGN_OR_RETURN(a0_liveness_, descriptor_lives_());
    }
    const bool calls = kernel_.HasStackCalls();
    immediate_ =
        kernel_.target->intel().lsc_immediate_offsets && end_.count - first_byte_ <= 2 * visa::kLscImmediateBias;
    // What nothing disturbs is set up once. Everything else is set up in each block that needs it.
    surface_lasts_ = !uses_a0 && !calls;
    address_lasts_ = immediate_ && !calls;
    return absl::OkStatus();
  }

  void Emit(Role role, Instruction inst) {
    const Instruction& served = kernel_.instructions[std::min(at_, kernel_.instructions.next_id().previous())];
    if (served.inserted() && served.no_mask) inst.mask_offset = served.mask_offset;
    edits_.Insert(block_, at_, Serving(served, role, inst));
  }

  void ExpandBlock() {
    const IdRange<InstId> range = kernel_.blocks[block_].instructions;
    surface_ready_ = surface_ready_ && surface_lasts_;
    if (!address_lasts_) address_.reset();
    for (at_ = range.first; at_ < range.last; at_ = at_.next()) {
      const Instruction& inst = kernel_.instructions[at_];
      if (!entered_ && !IsJoin(inst.opcode)) SetUpAtEntry();
      if (IsScratchIntrinsic(inst.opcode)) {
        Expand(inst);
      } else if (a0_liveness_ && (inst.ends_block() || TouchesExtendedDescriptor(inst, row_bytes_))) {
        RestoreDescriptor();
      }
    }
    if (!entered_) SetUpAtEntry();
    if (a0_liveness_) RestoreDescriptor();
  }

  // With a stack, this waits until the frame code has run, or a function's first message.
  void SetUpAtEntry() {
    const bool in_frame_code =
        at_ < kernel_.blocks[block_].instructions.last && kernel_.instructions[at_].role == Role::kFrame;
    if (in_frame_code && !IsScratchIntrinsic(kernel_.instructions[at_].opcode)) return;
    entered_ = true;
    const Operand r0 = GrfAt(r0_copy_ * row_bytes_);
    if (far_form_ == Message::kOword && !scratch_.frame_relative) CopyThreadHeader(scratch_.header.value_or(0));
    if (far_form_ != Message::kLsc) return;
    if (general_) {
      if (address_lasts_) PrepareAddress(Message::kLsc, first_byte_, false);
      return;
    }
    if (!scratch_.frame_relative) {
      Emit(Role::kSetup, MakeNoMask(Opcode::kAnd, 1, Header(Abi::kSurfaceByte), r0.Plus(Abi::kScratchPointerByte),
                                    Dword(Abi::kSurfaceMask)));
    }
    if (kernel_.attributes.separate_spill_surface) {
      const Operand surface = Header(Abi::kSurfaceByte);
      Emit(Role::kSetup, MakeNoMask(Opcode::kAdd, 1, surface, surface, Dword(Abi::kSeparateSurfaceBytes)));
    }
    if (surface_lasts_) PrepareSurface();
    if (address_lasts_) PrepareAddress(Message::kLsc, first_byte_ + visa::kLscImmediateBias, in_frame_code);
  }

  void CopyThreadHeader(int grf) {
    Emit(Role::kSetup, MakeNoMask(Opcode::kMov, row_bytes_ / 4, GrfAt(grf * row_bytes_), GrfAt(r0_copy_ * row_bytes_)));
  }

  void PrepareSurface() {
    if (std::exchange(surface_ready_, true)) return;
    saved_ = a0_liveness_ && (*a0_liveness_)[at_.index()];
    if (saved_)
      Emit(Role::kSetup, MakeNoMask(Opcode::kMov, 1, Header(Abi::kSavedAddressByte), ExtendedDescriptorRegister()));
    if (kernel_.options.kernel_arguments)
      return Emit(Role::kSetup, MakeNoMask(Opcode::kMov, 1, ExtendedDescriptorRegister(), Header(Abi::kSurfaceByte)));
    Emit(Role::kSetup, MakeNoMask(Opcode::kShr, 1, ExtendedDescriptorRegister(), Header(Abi::kSurfaceByte),
                                  Dword(Abi::kSurfaceShift)));
  }

  void RestoreDescriptor() {
    surface_ready_ = false;
    if (std::exchange(saved_, false))
      Emit(Role::kSetup, MakeNoMask(Opcode::kMov, 1, ExtendedDescriptorRegister(), Header(Abi::kSavedAddressByte)));
  }

  // `value` counts in the message's unit, which need not be that of FP. The frame descriptor is stored before FP is
  // set, when SP still has the value that FP will get.
  void PrepareAddress(Message form, int value, bool from_sp) {
    if (std::exchange(address_, value) == value) return;
    PutAddress(scratch_.header.value_or(0), form, value, from_sp);
  }

  void PutAddress(int header, Message form, int value, bool from_sp) {
    const bool owords = form == Message::kOword;
    const Operand address = GrfAt(header * row_bytes_ + (owords ? Abi::kOwordOffsetByte : Abi::kLscAddressByte));
    if (!scratch_.frame_relative) return Emit(Role::kSetup, MakeNoMask(Opcode::kMov, 1, address, Dword(value)));
    Operand pointer = GrfAt(abi_.frame_register * row_bytes_ + (from_sp ? Abi::kSpByte : abi_.fp_byte()));
    const int shift = std::countr_zero(static_cast<unsigned>(abi_.stack_unit_bytes)) -
                      std::countr_zero(static_cast<unsigned>(owords ? visa::kOwordBytes : 1));
    if (shift != 0) {
      Emit(Role::kSetup,
           MakeNoMask(shift > 0 ? Opcode::kShl : Opcode::kShr, 1, address, pointer, Dword(std::abs(shift))));
      pointer = address;
    }
    Emit(Role::kSetup, MakeNoMask(Opcode::kAdd, 1, address, pointer, Dword(value)));
  }

  void Expand(const Instruction& intrinsic) {
    edits_.Delete(at_);
    const int bytes = RowsMoved(intrinsic) * row_bytes_;
    for (int done = 0; done < bytes;) {
      const int offset = intrinsic.scratch_offset + done;
      const Message form = scratch_.FormFor({intrinsic.scratch_offset + bytes});
      const int part = std::min(static_cast<int>(std::bit_floor(static_cast<unsigned>(bytes - done))),
                                MaxMessageBytes(form, row_bytes_));
      const bool write = intrinsic.opcode == Opcode::kSpill;
      EmitMessage(intrinsic, {form, write, form == Message::kLsc && !intrinsic.no_mask, part, offset},
                  (write ? intrinsic.src(0) : intrinsic.dst()).Plus(done));
      done += part;
    }
  }

  // A fill builds its header in the register that it overwrites, so that it waits for no other message.
  bool UsesOwnHeader(const visa::ScratchMessage& message, int address) const {
    return !message.write && kernel_.sends_may_overlap() && address_ != address &&
           !(message.form == Message::kLsc && immediate_);
  }

  // The GRF that a message takes its address or header from, and the immediate that it adds.
  struct Address {
    int grf = 0;
    int immediate = 0;
  };

  // FP is the first dword of the frame register, so a sendg reaches most of a frame with no set-up.
  Address PrepareGeneralAddress(int offset, bool from_sp) {
    const int immediate = (offset - first_byte_) % visa::kGeneralReachBytes;
    if (scratch_.frame_relative && !from_sp && immediate == offset && abi_.stack_unit_bytes == 1)
      return {abi_.frame_register, immediate};
    PrepareAddress(Message::kLsc, offset - immediate, from_sp);
    return {scratch_.header.value_or(0), immediate};
  }

  Address PrepareAddressOf(const Instruction& intrinsic, const visa::ScratchMessage& message, const Operand& data) {
    const int offset = message.offset_bytes;
    const bool from_sp = intrinsic.role == Role::kFrame;
    if (message.form == Message::kHword) return {r0_copy_};
    if (message.scattered) {
      const int grf = scratch_.address_grfs[scattered_stores_++];
      for (const Instruction& inst : MakeLaneAddresses(grf * row_bytes_, intrinsic.exec_size, offset))
        Emit(Role::kSetup, inst);
      return {grf};
    }
    if (general_) return PrepareGeneralAddress(offset, from_sp);
    const bool has_immediate = message.form == Message::kLsc && immediate_;
    const int immediate = has_immediate ? offset - first_byte_ - visa::kLscImmediateBias : 0;
    const int value = message.form == Message::kOword ? offset / visa::kOwordBytes : offset - immediate;
    if (!UsesOwnHeader(message, value)) {
      PrepareAddress(message.form, value, from_sp);
      return {scratch_.header.value_or(0), immediate};
    }
    const int grf = data.offset / row_bytes_;
    if (message.form == Message::kOword) CopyThreadHeader(grf);
    PutAddress(grf, message.form, value, from_sp);
    return {grf, immediate};
  }

  void EmitMessage(const Instruction& intrinsic, visa::ScratchMessage message, const Operand& data) {
    const int offset = message.offset_bytes;
    if (message.form == Message::kLsc && !general_) PrepareSurface();
    const auto [address, immediate] = PrepareAddressOf(intrinsic, message, data);
    message.general = general_;
    if (general_) message.offset_bytes = immediate;
    Instruction send = MakeScratchSend(message, address, data, row_bytes_);
    send.frame_relative = intrinsic.frame_relative;
    send.scratch_offset = offset;
    send.message_offset = immediate;
    if (!intrinsic.no_mask) {
      send.no_mask = false;
      send.exec_size = intrinsic.exec_size;
      send.mask_offset = intrinsic.mask_offset;
    }
    Emit(message.write ? Role::kSpill : Role::kFill, send);
  }

  DescriptorLives descriptor_lives_;
  const ScratchAccess& scratch_;
  visa::Kernel& kernel_;
  Abi abi_;
  int r0_copy_;
  int row_bytes_;
  bool general_ = kernel_.options.efficient_64b;  // the messages are sendg
  visa::Edits edits_;

  Bytes end_;
  Message far_form_ = Message::kHword;  // the form of the highest offset
  int first_byte_ = 0;
  bool immediate_ = false;
  bool surface_lasts_ = false;
  bool address_lasts_ = false;
  std::optional<std::vector<bool>> a0_liveness_;
  size_t scattered_stores_ = 0;  // so far

  BlockId block_;
  InstId at_;
  bool entered_ = false;
  bool surface_ready_ = false;
  bool saved_ = false;
  std::optional<int> address_;  // what the header's address dword holds, less FP
};

}  // namespace

absl::Status ExpandIntrinsics(const ScratchAccess& scratch, int r0_copy, DescriptorLives descriptor_lives,
                              visa::Kernel& kernel) {
  return Expander(scratch, r0_copy, descriptor_lives, kernel).Run();
}

}  // namespace spillway::g4
