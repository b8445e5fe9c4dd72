// The state of one hardware thread, and access to its operands.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tools/emulate/code/program.h"
#include "tools/emulate/machine/memory.h"

namespace spillway::tools::emulate {

static_assert(std::endian::native == std::endian::little, "registers are read with memcpy");

// A value for each lane of an instruction. Integers are extended to 64 bits.
using Lanes = std::array<uint64_t, kMaxChannels>;

// What the runtime puts in r0.5, or for `sendg` in the arguments. The second surface lies one step further.
inline constexpr uint32_t kScratchSurface = 0x00ABC000;
inline constexpr uint32_t kScratchSurfaceStep = 0x400;
// Where r0.0 says that the arguments are.
inline constexpr uint32_t kArgumentOffset = 0x00345000;

struct ScratchSurface {
  std::vector<uint8_t> bytes;
  Bytes private_bytes;  // at its start
};

struct Thread {
  explicit Thread(const Program& code) : program(code), grf_bytes(code.grf_bytes()) {}

  template <typename T>
  T Get(int byte) const {
    T value;
    std::memcpy(&value, registers.data() + byte, sizeof(T));
    return value;
  }
  template <typename T>
  void Set(int byte, T value) {
    std::memcpy(registers.data() + byte, &value, sizeof(T));
  }
  // Stops the thread. The text follows a description of the instruction.
  void Fail(std::string_view what) {
    if (fault.empty()) fault = what;
  }

  const Program& program;
  int grf_bytes;
  alignas(64) std::array<uint8_t, kRegisterSpace> registers = {};
  // An integer accumulator is wider than the dword that can be read.
  std::array<uint32_t, kAccumulatorSpace / 4> accumulator_high = {};
  Mask active = 0;
  Memory memory;
  std::array<ScratchSurface, 2> scratch;
  // The region behind each index of the binding table, and behind each bindless handle.
  absl::flat_hash_map<uint64_t, int> surfaces;
  // Hashes of values computed and of addresses loaded from.
  std::vector<uint64_t> trace;
  std::string fault;
};

// These masks have a bit for each lane of the instruction, whatever its first channel.
inline Mask AllLanes(const Instruction& inst) { return static_cast<Mask>(LowBits(inst.lanes)); }
inline Mask ActiveLanes(const Thread& thread, const Instruction& inst) {
  return inst.no_mask ? AllLanes(inst) : thread.active >> inst.first_channel & AllLanes(inst);
}
Mask PredicateLanes(const Thread& thread, const Instruction& inst);
inline Mask EnabledLanes(const Thread& thread, const Instruction& inst) {
  const bool all = inst.predicate == Predicate::kNone || inst.opcode == Opcode::kSel;
  return all ? ActiveLanes(thread, inst) : ActiveLanes(thread, inst) & PredicateLanes(thread, inst);
}
inline bool HasLane(Mask mask, int lane) { return (mask >> lane & 1) != 0; }

void WriteFlag(Thread& thread, const Instruction& inst, Mask enabled, Mask values);

// Where a lane of a direct or indirect operand is. Negative if an address leads out of the GRFs.
int LocateLane(const Thread& thread, const Operand& operand, int lane);

// Without the operand's modifiers.
void ReadLanes(Thread& thread, const Operand& operand, int lanes, Mask enabled, Lanes& values);
void WriteLanes(Thread& thread, const Operand& operand, int lanes, Mask enabled, const Lanes& values);

// The accumulator that an instruction reads or writes without naming it.
Operand ImplicitAccumulator(const Thread& thread, const Instruction& inst);

// Notes the values of the enabled lanes, in the same way however an instruction is split.
void Trace(Thread& thread, const Instruction& inst, Mask enabled, const Lanes& values);

}  // namespace spillway::tools::emulate
