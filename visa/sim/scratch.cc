#include <array>
#include <optional>
#include <string_view>

#include "visa/ir/message.h"
#include "visa/sim/execute.h"
#include "visa/sim/region_access.h"

namespace spillway::visa::sim {
namespace {

// The dwords of r0 that a header must keep. The others hold the offset, and what the ABI parks there.
constexpr std::array kHeaderBytes = {4, 12, 16, Abi::kScratchPointerByte};

// Moves `bytes` between an operand and scratch.
struct Transfer {
  const Operand& data;
  bool write;
  int64_t address;
  int bytes;
  int data_offset = 0;
  // Dword i moves if bit `i % lane_count` is set.
  Channels lanes = 1;
  int lane_count = 1;
};

void Move(Machine& machine, const Transfer& transfer) {
  const Activation& owner = machine.activation();
  if (transfer.address < owner.scratch_begin || transfer.address + transfer.bytes > owner.scratch_end) {
    return machine.Fail("scratch bytes ", transfer.address, " to ", transfer.address + transfer.bytes,
                        " are outside the spill area, ", owner.scratch_begin, " to ", owner.scratch_end);
  }
  const Extent extent = machine.ExtentOf(transfer.data);
  const int offset = transfer.data.offset + transfer.data_offset;
  const auto address = static_cast<int>(transfer.address);
  for (int i = 0; i < transfer.bytes; ++i) {
    if (!HasBit(transfer.lanes, i / kDwordBytes % transfer.lane_count)) continue;
    if (transfer.write) {
      machine.SetScratch(address + i, machine.memory().At(extent, offset + i).Under(machine.active()));
    } else {
      machine.memory().Set(extent, offset + i, machine.ScratchAt(address + i));
    }
  }
}

Value PayloadDword(Machine& machine, const Instruction& send, int byte) {
  return machine.Load(machine.ExtentOf(send.src(0)), send.src(0).offset + byte, kDwordBytes);
}

// The next two return what is wrong, or an empty string.
std::string_view FaultInForm(const Kernel& kernel, const Instruction& send, const ScratchMessage& message) {
  if (!kernel.target->Has(message.form)) return "the platform does not have this scratch message";
  if (message.general != kernel.options.efficient_64b || (kernel.needs_lsc_spills() && message.form != Message::kLsc))
    return "the kernel's options or attributes rule this scratch message out";
  if (send.message_offset != 0 && !message.general &&
      (message.form != Message::kLsc || !kernel.target->intel().lsc_immediate_offsets)) {
    return "this message takes no immediate offset";
  }
  const auto descriptor = static_cast<uint32_t>(send.descriptor().bits());
  const int rows = CeilDiv(message.bytes, kernel.grf_bytes());
  const bool agree =
      send.dst_rows == (message.write ? 0 : rows) && send.src1_rows == (message.write ? rows : 0) &&
      send.src0_rows == (message.scattered ? rows : 1) &&
      (message.general || (ResponseRows(descriptor) == send.dst_rows && PayloadRows(descriptor) == send.src0_rows));
  return agree ? "" : "the lengths of the operands disagree with the descriptor";
}

std::string_view FaultInSurface(Machine& machine, const Instruction& send, Message form) {
  if (IsGeneralSend(send.opcode)) {
    const bool right = RegionAccess(machine, send.src(2)).Read(0).Is(machine.scratch_surface());
    return right ? "" : "its operand in s0 does not hold the scratch surface";
  }
  if (form == Message::kLsc) {
    const Kernel& input = machine.unit().input().kernel();
    uint32_t surface = machine.HeaderDword(Abi::kScratchPointerByte) & Abi::kSurfaceMask;
    if (input.attributes.separate_spill_surface) surface += Abi::kSeparateSurfaceBytes;
    if (!input.options.kernel_arguments) surface >>= Abi::kSurfaceShift;
    const bool right = IsSplitSend(send.opcode) && RegionAccess(machine, send.src(2)).Read(0).Is(surface);
    return right ? "" : "the extended descriptor does not hold the scratch surface";
  }
  for (const int byte : kHeaderBytes) {
    if (!PayloadDword(machine, send, byte).Is(machine.HeaderDword(byte))) return "the header is not a copy of r0";
  }
  return {};
}

// The address of the message, or of one lane of a scattered store.
std::optional<int64_t> AddressOf(Machine& machine, const Instruction& send, const ScratchMessage& message, int lane) {
  if (message.form == Message::kHword) return message.offset_bytes;
  const bool owords = message.form == Message::kOword;
  const Value field = PayloadDword(machine, send, owords ? Abi::kOwordOffsetByte : lane * kDwordBytes);
  const int64_t address = static_cast<int64_t>(field.bits) * (owords ? kOwordBytes : 1) +
                          (message.general ? message.offset_bytes : send.message_offset);
  if (field.known() && address % kDwordBytes == 0) return address;
  machine.Fail("the scratch address is ", field.known() ? "not aligned" : "undefined");
  return std::nullopt;
}

void RunScatter(Machine& machine, const Instruction& send, const ScratchMessage& message, Channels lanes) {
  for (int lane = 0; lane < send.exec_size; ++lane) {
    if (!HasBit(lanes, lane)) continue;
    const std::optional<int64_t> address = AddressOf(machine, send, message, lane);
    if (address) Move(machine, {send.src(1), true, *address, kDwordBytes, lane * kDwordBytes});
  }
}

Channels LanesOfSpillCode(Machine& machine, const Instruction& inst) {
  const Enables enables = machine.EnablesOf(inst);
  if (enables.unsure != 0) machine.Fail("the predicate is undefined");
  return enables.on;
}

}  // namespace

void RunScratchMessage(Machine& machine, const Instruction& send) {
  const std::optional<ScratchMessage> message = DecodeScratch(send);
  if (!message) return machine.Fail("the descriptor is not that of a scratch message");
  machine.Check(FaultInForm(machine.unit().input().kernel(), send, *message));
  const Channels lanes = LanesOfSpillCode(machine, send);
  if (lanes == 0) return;
  machine.Check(FaultInSurface(machine, send, message->form));
  if (message->scattered) return RunScatter(machine, send, *message, lanes);
  const std::optional<int64_t> address = AddressOf(machine, send, *message, 0);
  if (!address) return;
  Transfer transfer{message->write ? send.src(1) : send.dst(), message->write, *address, message->bytes};
  if (message->write && message->form == Message::kHword && machine.kernel().target->intel().hword_write_obeys_mask) {
    transfer.lanes = lanes;
    transfer.lane_count = send.exec_size;
  }
  Move(machine, transfer);
}

void RunScratchIntrinsic(Machine& machine, const Instruction& inst) {
  const Channels lanes = LanesOfSpillCode(machine, inst);
  if (lanes == 0) return;
  std::optional<int> base = inst.frame_relative ? machine.FramePointer() : 0;
  // The frame descriptor is stored before FP is set, where SP points.
  if (inst.role == Role::kFrame) base = machine.StackRegister(Abi::kSpByte);
  if (!base) return machine.Fail("the frame pointer is undefined");
  const bool write = inst.opcode == Opcode::kSpill;
  const int bytes = (write ? inst.src0_rows : inst.dst_rows) * machine.grf_bytes();
  Move(machine, {write ? inst.src(0) : inst.dst(), write, int64_t{*base} + inst.scratch_offset, bytes, 0, lanes,
                 inst.exec_size});
}

}  // namespace spillway::visa::sim
