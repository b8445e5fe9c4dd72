#include "regalloc/check/scratch.h"

#include <algorithm>

namespace spillway::regalloc::check {
namespace {

constexpr int kDwordBytes = 4;

}  // namespace

std::optional<int64_t> Scratch::AddressOf(const std::optional<Symbol>& symbol, int unit_bytes) const {
  if (!symbol || symbol->kind != (subject_.is_function ? Symbol::Kind::kStack : Symbol::Kind::kConstant))
    return std::nullopt;
  // A unit of SP must come to as many bytes as it stands for.
  const bool scaled = unit_bytes << std::max(0, symbol->doublings) == abi_.stack_unit_bytes
                                                                          << std::max(0, -symbol->doublings);
  if (subject_.is_function && !scaled) return std::nullopt;
  return int64_t{static_cast<int32_t>(symbol->number)} * unit_bytes;
}

std::optional<int64_t> Scratch::AddressIn(int grf_byte, int unit_bytes) {
  return AddressOf(symbols_.NumberIn(rows_.OfRegisters(File::kGrf, grf_byte, kDwordBytes)), unit_bytes);
}

std::optional<int64_t> Scratch::AddressOfIntrinsic(const Instruction& inst) {
  if (!inst.frame_relative) return subject_.is_function ? std::nullopt : std::optional<int64_t>(inst.scratch_offset);
  // The frame descriptor is stored before FP is set, where SP points.
  const int pointer = inst.role == visa::Role::kFrame ? Abi::kSpByte : abi_.fp_byte();
  const std::optional<int64_t> frame =
      AddressIn(abi_.frame_register * rows_.grf_bytes() + pointer, abi_.stack_unit_bytes);
  return frame ? std::optional(*frame + inst.scratch_offset) : std::nullopt;
}

std::optional<int64_t> Scratch::AddressOfSend(const Instruction& send, const ScratchMessage& message) {
  const int header = send.src(0).offset;
  if (message.form == Message::kOword) return AddressIn(header + Abi::kOwordOffsetByte, kOwordBytes);
  if (message.form == Message::kHword)
    return subject_.is_function ? std::nullopt : std::optional<int64_t>(message.offset_bytes);
  const Extent addresses = rows_.OfOutput(send, Port::kSrc0);
  const auto address_of = [&](int channel) {
    return AddressOf(symbols_.NumberIn(ElementOf(addresses, channel, kDwordBytes, Region::Strided(1))), 1);
  };
  const std::optional<int64_t> first = address_of(0);
  if (!first) return std::nullopt;
  for (int channel = 1; channel < send.exec_size; ++channel) {
    if (address_of(channel) != *first + int64_t{kDwordBytes} * channel) return std::nullopt;
  }
  return *first + (message.general ? message.offset_bytes : send.message_offset);
}

Finding Scratch::CheckHeader(const Instruction& send, const ScratchMessage& message) {
  if (message.general)
    return overwrites_s0_ ? NotProved(output_, send, "may not find the scratch surface in s0") : std::nullopt;
  if (message.form == Message::kLsc) {
    const Operand& extended = send.src(2);
    const Kernel& input = subject_.input;
    const Symbol surface{input.options.kernel_arguments ? Symbol::Kind::kSurface : Symbol::Kind::kDescriptor,
                         input.attributes.separate_spill_surface ? Abi::kSeparateSurfaceBytes : 0};
    if (extended.is_direct(File::kAddress) &&
        symbols_.Holds(surface, rows_.OfRegisters(File::kAddress, extended.offset, kDwordBytes))) {
      return std::nullopt;
    }
    return NotProved(output_, send, "may not have the scratch surface in its extended descriptor");
  }
  for (const int byte : kHeaderBytes) {
    const Extent dword = rows_.OfRegisters(File::kGrf, send.src(0).offset + byte, kDwordBytes);
    if (!symbols_.Holds({Symbol::Kind::kThreadHeader}, dword, byte)) {
      return NotProved(output_, send, "may not have dword ", byte / kDwordBytes, " of r0 in its header");
    }
  }
  return std::nullopt;
}

Finding Scratch::CheckBounds(const Instruction& inst, int64_t address, int bytes) {
  const CheckOptions& options = subject_.options;
  const int64_t first = subject_.is_function ? 0 : std::max(options.spill_offset_bytes, subject_.input.private_bytes);
  int64_t end = subject_.input.target->intel().max_scratch_bytes;
  if (options.scratch_bytes >= 0) end = std::min(end, first + options.scratch_bytes);
  if (address < first || address + bytes > end) {
    return Wrong(output_, inst, "moves scratch bytes ", address, " to ", address + bytes - 1, ", but spills have only ",
                 first, " to ", end - 1);
  }
  if (address % kDwordBytes != 0) return Wrong(output_, inst, "has the unaligned scratch address ", address);
  highest_end_ = std::max(highest_end_, address + bytes);
  if (highest_end_ > lowest_sp_) return NotProved(output_, inst, "uses scratch that a callee may overwrite");
  return std::nullopt;
}

Finding Scratch::LendToCallee(const Instruction& call) {
  const std::optional<int64_t> sp =
      AddressIn(abi_.frame_register * rows_.grf_bytes() + Abi::kSpByte, abi_.stack_unit_bytes);
  if (!sp) return NotProved(output_, call, "has an unknown stack pointer");
  if (*sp > subject_.input.target->intel().max_scratch_bytes)
    return Wrong(output_, call, "has a stack pointer beyond scratch");
  if (!subject_.is_function) {
    highest_end_ = std::max<int64_t>({highest_end_, subject_.options.spill_offset_bytes, subject_.input.private_bytes});
  }
  lowest_sp_ = std::min(lowest_sp_, *sp);
  if (highest_end_ > lowest_sp_) return NotProved(output_, call, "has a stack pointer below the end of its frame");
  return std::nullopt;
}

// Nothing need read a descriptor back, so it is judged where it is stored.
Finding Scratch::CheckDescriptor(const Instruction& store, const Operand& data, int64_t address) {
  if (address != 0 && data.offset / rows_.grf_bytes() == abi_.frame_register)
    return Wrong(output_, store, "stores the frame descriptor at byte ", address, " of the frame, not at its start");
  if (address >= abi_.linkage_bytes() || linkage_.HasDescriptor()) return std::nullopt;
  return Wrong(output_, store, "writes the frame descriptor, but not with the caller's return address, SP and FP");
}

Finding Scratch::Transfer(const Instruction& inst, Port data, std::optional<int64_t> address, bool masked) {
  if (!address) return NotProved(output_, inst, "has an unknown scratch address");
  Extent registers = rows_.OfOutput(inst, data);
  const int size = registers.footprint.end - registers.footprint.begin;
  // Channel i guards dword i.
  const int bytes = masked ? kDwordBytes * inst.exec_size : size;
  if (masked && (data == Port::kDst || RoundUp(bytes, rows_.grf_bytes()) != size)) {
    return NotProved(output_, inst, "is masked, but does not store one dword for each channel");
  }
  if (Finding finding = CheckBounds(inst, *address, bytes)) return finding;
  Extent slot = rows_.OfScratch(static_cast<int>(*address), bytes);
  if (masked) {
    slot.footprint.pitch = kDwordBytes;
    slot.footprint.first_channel = inst.mask_offset;
  }
  if (data == Port::kDst) {
    facts_.Copy(registers, slot, false);
    return std::nullopt;
  }
  facts_.Copy(slot, registers, masked);
  return subject_.is_function ? CheckDescriptor(inst, inst[data], *address) : std::nullopt;
}

Finding Scratch::Run(const Instruction& inst) {
  if (IsIntrinsic(inst.opcode)) {
    return Transfer(inst, inst.opcode == Opcode::kFill ? Port::kDst : Port::kSrc0, AddressOfIntrinsic(inst),
                    !inst.no_mask);
  }
  const ScratchMessage message = DecodeScratch(inst).value_or(ScratchMessage());
  if (Finding finding = CheckHeader(inst, message)) return finding;
  // Even a message that ignores the mask is not sent at all if its channels are off.
  const bool masked = !inst.no_mask;
  const bool masks_dwords = message.form == Message::kHword && message.write && inst.mask_offset == 0 &&
                            subject_.input.target->intel().hword_write_obeys_mask;
  if (masked && !message.scattered && !masks_dwords) {
    return NotProved(output_, inst, "is masked, but this message has no mask for each channel");
  }
  return Transfer(inst, message.write ? Port::kSrc1 : Port::kDst, AddressOfSend(inst, message), masked);
}

}  // namespace spillway::regalloc::check
