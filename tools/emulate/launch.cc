#include "tools/emulate/launch.h"

#include <algorithm>
#include <span>

namespace spillway::tools::emulate {
namespace {

constexpr int kGroupsOnEachAxis = 4;

void FillBytes(std::span<uint8_t> bytes, const Filling& filling) {
  for (size_t at = 0; at < bytes.size(); at += 8) {
    const uint64_t word = filling.Word(at / 8);
    std::memcpy(&bytes[at], &word, std::min<size_t>(8, bytes.size() - at));
  }
}

uint32_t BindlessHandle(int region) { return static_cast<uint32_t>(region) << 12; }

// The memory that a field points to, or 0.
int RegionOfField(const PayloadField& field) {
  if (field.type == "arg_bypointer" || field.type == "buffer_address")
    return RegionOfArgument(std::max(field.argument, 0));
  if (field.type == "indirect_data_pointer") return kArgumentRegion;
  if (field.type == "private_base_stateless") return kPrivateRegion;
  if (field.type == "const_base") return kFirstDataRegion;
  if (field.type == "global_base") return kFirstDataRegion + 2;
  return field.type.ends_with("_buffer") ? kPrintfRegion : 0;
}

// The value of an argument or of an address.
uint64_t ScalarField(const Interface::Contract& contract, const PayloadField& field) {
  if (field.mode == "slm") return RoundUp(contract.local_memory.count, 64) + 0x4000 * std::max(field.argument, 0);
  if (field.mode == "bindless") return BindlessHandle(RegionOfField(field));
  if (const int region = RegionOfField(field); region != 0) return BaseOf(region);
  if (field.type == "buffer_offset" || field.type == "global_id_offset") return 0;
  if (field.type == "scratch_pointer") return kScratchSurface;
  if (field.type == "work_dimensions") return 3;
  // Any other is a property of a sampler, an image or the like.
  return field.type.starts_with("sampler") ? 0 : 64;
}

std::string CommonData(const Interface& interface, const Input& input) {
  const Interface::Contract& contract = interface.contract;
  std::string data((contract.inline_data + interface.IndirectBytes()).count, '\0');
  for (const PayloadField& field : contract.fields) {
    std::array<uint32_t, 3> dwords = {};
    for (int axis = 0; axis < 3; ++axis) {
      if (field.type == "local_size" || field.type == "enqueued_local_size") dwords[axis] = input.group_size[axis];
      if (field.type == "global_size") dwords[axis] = input.group_size[axis] * kGroupsOnEachAxis;
      if (field.type == "group_count") dwords[axis] = kGroupsOnEachAxis;
    }
    if (dwords[0] == 0) {
      const uint64_t value = ScalarField(contract, field);
      std::memcpy(dwords.data(), &value, 8);
    }
    std::memcpy(&data[field.offset], dwords.data(), std::min(field.size, 12));
    if (field.type != "arg_byvalue" || field.argument < 0) continue;
    for (int at = 0; at < field.size; ++at) {
      const int from = field.source_offset + at;
      data[field.offset + at] = static_cast<char>(input.arguments[field.argument].Word(from / 8) >> 8 * (from % 8));
    }
  }
  return data;
}

std::string LocalIds(const Interface::Contract& contract, const Input& input, int grf_bytes) {
  const int pitch = RoundUp(2 * contract.simd, grf_bytes);
  std::string ids(3 * pitch, '\0');
  for (int channel = 0; channel < contract.simd; ++channel) {
    int rest = input.thread * contract.simd + channel;
    for (int axis = 0; axis < 3; ++axis) {
      const auto id = static_cast<uint16_t>(rest % input.group_size[axis]);
      std::memcpy(&ids[axis * pitch + 2 * channel], &id, 2);
      rest /= input.group_size[axis];
    }
  }
  ids.resize(contract.local_ids.count);
  return ids;
}

void SetUpMemory(const Kernel& kernel, const Input& input, uint64_t poison, Thread& thread) {
  Memory& memory = thread.memory;
  const Filling small{.kind = Filling::Kind::kInts, .count = 4, .seed = input.local_memory.seed};
  memory.Fill(kLocalRegion, input.local_memory);
  memory.Fill(kPrivateRegion, small);
  memory.Fill(kPrintfRegion, {.kind = Filling::Kind::kInts, .least = 0x4000, .count = 0x4000});
  for (int index = 0; index < Count(kernel.data); ++index) {
    memory.Fill(kFirstDataRegion + index, {.kind = Filling::Kind::kBytes});  // zeros
    memory.Place(kFirstDataRegion + index, kernel.data[index]);
  }
  for (const PayloadField& field : kernel.interface.contract.fields) {
    if (field.mode == "bindless") thread.surfaces[BindlessHandle(RegionOfField(field))] = RegionOfField(field);
    if (field.binding >= 0) thread.surfaces[field.binding] = RegionOfField(field);
  }
  for (int index = 0; index < Count(input.arguments); ++index) {
    memory.Fill(RegionOfArgument(index), input.arguments[index]);
    if (const int binding = kernel.interface.contract.arguments[index].binding; binding >= 0)
      thread.surfaces[binding] = RegionOfArgument(index);
  }
  for (int slot = 0; slot < 2; ++slot) {
    const ScratchSlot& declared = kernel.interface.scratch[slot];
    std::vector<uint8_t>& bytes = thread.scratch[slot].bytes;
    bytes.resize(declared.size.count);
    thread.scratch[slot].private_bytes = declared.private_bytes;
    const int boundary = std::min(declared.private_bytes, declared.size).count;
    FillBytes(std::span(bytes).first(boundary), small);
    FillBytes(std::span(bytes).subspan(boundary), {.seed = Mix(poison, slot + 1)});
  }
}

void SetUpRegisters(const Kernel& kernel, const Input& input, uint64_t poison, Thread& thread) {
  const std::span registers(thread.registers);
  const int grf_bytes = thread.grf_bytes;
  FillBytes(registers.subspan(grf_bytes, (kernel.program.grf_count - 1) * grf_bytes), {.seed = Mix(poison, 3)});
  FillBytes(registers.subspan(kAccumulatorAt, kControlAt - kAccumulatorAt), {.seed = Mix(poison, 4)});
  const int items = std::min(input.group_size[0] * input.group_size[1] * input.group_size[2], 1024);
  const int threads = CeilDiv(items, kernel.interface.contract.simd);
  thread.Set<uint32_t>(0, kArgumentOffset);
  thread.Set<int32_t>(4, input.group[0]);
  thread.Set<uint32_t>(8, static_cast<uint32_t>(threads) << 24 | input.thread);
  thread.Set<int32_t>(16, input.thread);
  thread.Set<uint32_t>(20, kScratchSurface);
  thread.Set<int32_t>(24, input.group[1]);
  thread.Set<int32_t>(28, input.group[2]);
  if (kernel.program.target->intel().has_sendg) thread.Set(56, BaseOf(kArgumentRegion));
  thread.active = static_cast<Mask>(LowBits(input.channels));
  thread.Set(kStateAt + 8, thread.active);
  thread.Set(kStateAt + 12, thread.active);
}

}  // namespace

InstructionId Launch(const Kernel& kernel, const Input& input, uint64_t poison, Thread& thread) {
  const Interface& interface = kernel.interface;
  SetUpMemory(kernel, input, poison, thread);
  SetUpRegisters(kernel, input, poison, thread);
  const std::string common = CommonData(interface, input);
  const std::string ids = LocalIds(interface.contract, input, thread.grf_bytes);
  // From the parts with the load/store cache on, the code loads what is not inline.
  const bool loads_payload = kernel.program.target->Has(visa::Message::kLsc);
  const bool has_ids = !loads_payload || (input.hardware_ids && interface.second_entry != 0);
  const size_t inline_bytes = loads_payload ? interface.contract.inline_data.count : common.size();
  std::string in_registers = has_ids ? ids : "";
  in_registers.resize(RoundUp(Count(in_registers), thread.grf_bytes));
  in_registers += common.substr(0, inline_bytes);
  std::ranges::copy(in_registers.substr(0, kGrfSpace - thread.grf_bytes), thread.registers.begin() + thread.grf_bytes);
  thread.memory.Place(kArgumentRegion,
                      common.substr(inline_bytes) + std::string(input.thread * ids.size(), '\0') + ids);
  const InstructionId entry = kernel.program.InstructionAt(has_ids ? interface.second_entry : 0);
  if (!entry.valid()) thread.Fail("no instruction starts at its entry");
  return entry;
}

}  // namespace spillway::tools::emulate
