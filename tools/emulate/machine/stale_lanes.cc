#include "tools/emulate/machine/stale_lanes.h"

#include <algorithm>

namespace spillway::tools::emulate {

void StaleLanes::Read(Thread& thread, int byte, int size) {
  for (int at = byte; at < byte + size; ++at) {
    if (marks_[at] == kUnreadConstant) marks_[at] = kWritten;
    if (marks_[at] == kWritten || HasLane(thread.active, marks_[at] - 1)) continue;
    originals_.emplace_back(at, thread.registers[at]);
    thread.registers[at] = all_ones_ ? 0xFF : static_cast<uint8_t>(random_.Next());
  }
}

void StaleLanes::Write(const Thread& thread, const Instruction& inst, int lane, int byte, int size) {
  const bool is_constant = inst.no_mask && inst.opcode == Opcode::kMov && inst.src[0].kind == Operand::Kind::kImmediate;
  const bool enabled = HasLane(EnabledLanes(thread, inst), lane);
  for (int at = byte; at < byte + size; ++at) {
    if (enabled) {
      marks_[at] = is_constant ? kUnreadConstant : kWritten;
    } else if (!HasLane(ActiveLanes(thread, inst), lane) && marks_[at] != kUnreadConstant) {
      marks_[at] = static_cast<uint8_t>(inst.first_channel + lane + 1);
    }
  }
}

void StaleLanes::WatchArithmetic(Thread& thread, const Instruction& inst) {
  const Mask enabled = EnabledLanes(thread, inst);
  const auto locate = [&](const Operand& operand, int lane) {
    return operand.kind == Operand::Kind::kDirect || operand.is_indirect() ? LocateLane(thread, operand, lane) : -1;
  };
  // A copy of whole registers only moves the marks, and a result that goes nowhere only waits for its source.
  const bool moves_marks = inst.no_mask && inst.copies_bits && inst.src[0].kind == Operand::Kind::kDirect &&
                           inst.opcode == Opcode::kMov && inst.src[0].stride != 0 && inst.dst.is_grf();
  if (inst.dst.kind == Operand::Kind::kNull && inst.condition == Condition::kNone) return;
  const int size = SizeOf(inst.dst.type);
  for (int lane = 0; lane < inst.lanes && !moves_marks; ++lane) {
    for (int index = 0; index < inst.source_count; ++index) {
      const int byte = locate(inst.src[index], lane);
      if (byte < 0) continue;
      // A constant has had its use, even in the lanes that are off.
      const int source_size = SizeOf(inst.src[index].type);
      std::replace(&marks_[byte], &marks_[byte] + source_size, kUnreadConstant, kWritten);
      if (HasLane(enabled, lane)) Read(thread, byte, source_size);
    }
  }
  for (int lane = 0; lane < inst.lanes; ++lane) {
    const int byte = locate(inst.dst, lane);
    if (byte >= 0 && !moves_marks) Write(thread, inst, lane, byte, size);
    if (moves_marks && HasLane(enabled, lane)) std::memmove(&marks_[byte], &marks_[inst.src[0].ByteOf(lane)], size);
  }
}

void StaleLanes::WatchSpill(const Thread& thread, const Message& message) {
  const int address = message.src0.first * thread.grf_bytes + message.address_at;
  const uint32_t start =
      (message.address_bytes == 0 ? 0 : thread.Get<uint32_t>(address)) * message.scale + message.offset;
  const bool loads = message.action == Message::Action::kLoad;
  const GrfRun data = loads ? message.dst : message.src1;
  for (int at = 0; at < std::min(message.elements * message.memory_bytes, data.rows.count * thread.grf_bytes); ++at) {
    uint8_t& in_register = marks_[data.first * thread.grf_bytes + at];
    uint8_t& in_scratch = scratch_marks_[start + at];
    (loads ? in_register : in_scratch) = loads ? in_scratch : in_register;
  }
}

void StaleLanes::WatchMessage(Thread& thread, const Instruction& inst) {
  const Message& message = thread.program.messages[inst.message];
  const ByteRange response = ResultRange(thread.program, inst);
  const bool enabled = EnabledLanes(thread, inst) != 0;
  if (message.is_spill && enabled) return WatchSpill(thread, message);
  if (message.shape == Message::Shape::kLanes && message.action < Message::Action::kFence) {
    for (int first = response.begin; first < response.end; first += message.pitch) {
      for (int lane = 0; lane < inst.lanes; ++lane)
        Write(thread, inst, lane, first + lane * message.register_bytes, message.register_bytes);
    }
    return;
  }
  if (!enabled) return;
  if (message.action == Message::Action::kStore && message.shape != Message::Shape::kImageLanes) {
    const ByteRange data = SourceRange(thread.program, inst, 1);
    const bool is_block = message.shape == Message::Shape::kBlock;
    Read(thread, data.begin,
         std::min(data.end - data.begin, is_block ? message.elements * message.memory_bytes : kGrfSpace));
  }
  std::fill(marks_.begin() + response.begin, marks_.begin() + response.end, kWritten);
}

void StaleLanes::Watch(Thread& thread, const Instruction& inst) {
  for (; !originals_.empty(); originals_.pop_back()) {
    const auto [byte, value] = originals_.back();
    if (marks_[byte] != kWritten && marks_[byte] != kUnreadConstant) thread.registers[byte] = value;
  }
  if (IsArithmetic(inst.opcode)) return WatchArithmetic(thread, inst);
  if (inst.message.valid()) return WatchMessage(thread, inst);
  if (!IsDpas(inst.opcode)) return;
  const ByteRange shared = SourceRange(thread.program, inst, 2);
  Read(thread, shared.begin, shared.end - shared.begin);
  const int size = SizeOf(inst.dst.type);
  for (int element = 0; element < inst.function * inst.lanes; ++element)
    Write(thread, inst, element % inst.lanes, inst.dst.byte + element * size, size);
}

}  // namespace spillway::tools::emulate
