#include <algorithm>
#include <optional>
#include <vector>

#include "visa/ir/footprint.h"
#include "visa/sim/execute.h"
#include "visa/sim/region_access.h"
#include "visa/support/random.h"

namespace spillway::visa::sim {
namespace {

// The lane that a byte of a payload or a response belongs to. Nothing for a header or a block of data. Padding has a
// lane beyond the execution size.
std::optional<int> LaneOfByte(const Footprint& footprint, int index) {
  if (footprint.pitch == 0 || index < footprint.header) return std::nullopt;
  return (index - footprint.header) % footprint.period / footprint.pitch;
}

// Where the bytes of an operand belong. A NoMask message has lanes too, and its predicate picks among them.
Footprint LaneFootprint(const Machine& machine, Instruction send, Port port) {
  send.no_mask = send.no_mask && !send.predicated();
  return send[port].is_storage() ? PayloadLanesOf(send, port, machine.grf_bytes()) : Footprint();
}

bool Includes(Channels lanes, std::optional<int> lane) { return lane ? HasBit(lanes, *lane) : lanes != 0; }

void ShowPayload(Machine& machine, const Instruction& send, Port port, Channels lanes) {
  const Operand& operand = send[port];
  const bool present = port == Port::kSrc0 || IsSplitSend(send.opcode);
  const Footprint footprint = present ? LaneFootprint(machine, send, port) : Footprint();
  std::vector<Cell> cells = machine.Read(machine.ExtentOf(operand), footprint.begin, footprint.end - footprint.begin);
  if (!machine.trace().replaying()) {
    for (int i = 0; i < Count(cells); ++i) {
      if (!Includes(lanes, LaneOfByte(footprint, i))) cells[i] = {};
    }
  }
  const VarId variable = operand.is_variable() ? operand.variable() : VarId();
  machine.Show({port == Port::kSrc0 ? "src0" : "src1", variable, operand.offset}, cells);
}

void ShowMessage(Machine& machine, const Instruction& send, const Enables& enables) {
  machine.Open(EventKind::kMessage);
  const uint64_t kind = uint64_t{send.function} | uint64_t{send.dst_rows} << 8 | uint64_t{send.end_of_thread} << 16;
  machine.Show("the shared function, response length and EOT", Value::Known(kind), kDwordBytes);
  const uint64_t on = uint64_t{enables.on} << (send.no_mask ? 0 : send.mask_offset);
  const uint64_t unsure = uint64_t{enables.unsure} << (send.no_mask ? 0 : send.mask_offset);
  machine.Show("the enabled channels", Value::Partly(on, ~unsure), kDwordBytes);
  const auto descriptor = [&](const Operand& operand) {
    return enables.on != 0 ? RegionAccess(machine, operand).Read(0) : Value();
  };
  const int bytes = IsGeneralSend(send.opcode) ? 2 * kDwordBytes : kDwordBytes;
  machine.Show("the descriptor", descriptor(send.descriptor()), bytes);
  machine.Show("the extended descriptor", IsSplitSend(send.opcode) ? descriptor(send.src(2)) : Value::Known(0), bytes);
  if (IsGeneralSend(send.opcode)) machine.Show("the second operand in s0", descriptor(send.src(4)), bytes);
  ShowPayload(machine, send, Port::kSrc0, enables.on);
  ShowPayload(machine, send, Port::kSrc1, enables.on);
}

void WriteResponse(Machine& machine, const Instruction& send, const Enables& enables) {
  const Footprint footprint = LaneFootprint(machine, send, Port::kDst);
  const Extent extent = machine.ExtentOf(send.dst());
  const uint64_t seed = Mix(machine.seed(), machine.trace().events_so_far());
  Memory& memory = machine.memory();
  // A response that ends inside a GRF leaves the rest of it alone. The size of the input's variable says where it ends.
  const int end =
      footprint.begin + static_cast<int>(machine.trace().Decide(std::max(0, extent.size - footprint.begin)));
  for (int at = footprint.begin; at < footprint.end; ++at) {
    if (at >= end && at < RoundUp(end, machine.grf_bytes())) continue;
    const std::optional<int> lane = LaneOfByte(footprint, at - footprint.begin);
    const bool padding = lane && *lane >= send.exec_size;
    if (!padding && Includes(enables.on, lane)) {
      memory.Set(extent, at, InventedCell(seed, at - footprint.begin));
    } else if (padding || Includes(enables.unsure, lane) || (!lane && !send.predicated())) {
      memory.Set(extent, at, {});
    }
    if (lane && HasBit(enables.passed_over, *lane) && machine.unit().GoesStale(send.dst(), at)) {
      memory.PassOver(extent, at, 1, send.mask_offset + *lane);
    }
  }
}

}  // namespace

void RunSync(Machine& machine, const Instruction& inst) {
  const Operand& source = inst.src(0);
  if (source.is_storage() && IsAllocated(source.file) && !IsIdle(inst.opcode)) {
    machine.Open(EventKind::kMessage);
    const bool is_on = HasBit(machine.EnablesOf(inst).on, 0);
    machine.Show("the barrier", is_on ? RegionAccess(machine, source).Read(0) : Value(), SizeOf(source.type));
  }
  if (!HasWorkspace(inst.opcode)) return;
  const Footprint space = FootprintOf(inst, Port::kDst, machine.grf_bytes());
  machine.memory().Forget(machine.ExtentOf(inst.dst()).Part(space.begin, space.end - space.begin));
}

void RunMessage(Machine& machine, const Instruction& send) {
  const Enables enables = machine.EnablesOf(send);
  ShowMessage(machine, send, enables);
  if (machine.running()) WriteResponse(machine, send, enables);
}

}  // namespace spillway::visa::sim
