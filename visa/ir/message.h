// What descriptors say: the lane layout of any message, and the encodings of the scratch messages.
#pragma once

#include <cstdint>
#include <optional>

#include "visa/ir/instruction.h"
#include "visa/target/description.h"
#include "visa/target/message_sizes.h"

namespace spillway::visa {

// After `header_rows`, a payload is a run of components. Each gives every channel `lane_bytes` and is padded to
// whole GRFs. `lane_bytes` is 0 for a block of data, and for a message that we do not know.
struct PayloadLayout {
  int lane_bytes = 0;
  int header_rows = 0;
};

PayloadLayout LayoutOf(const Instruction& send, Port port, int grf_bytes);

// Whether the message is known to change no memory. Its descriptor must be an immediate.
bool OnlyLoads(const Instruction& send);

constexpr int ResponseRows(uint32_t descriptor) { return static_cast<int>((descriptor >> 20) & 0x1F); }
constexpr int PayloadRows(uint32_t descriptor) { return static_cast<int>((descriptor >> 25) & 0xF); }
constexpr int SecondPayloadRows(uint32_t extended_descriptor) {
  return static_cast<int>((extended_descriptor >> 6) & 0x1F);
}

struct SendRows {
  int dst = 0;
  int src0 = 0;
  int src1 = 0;
};

// Nothing for a sendg, or if a descriptor that has one of the lengths is in a register.
std::optional<SendRows> RowsInDescriptors(const Instruction& send);

// The descriptor of a sendg for the same operation on the same payloads. It has no caching, offset or surface.
uint64_t WideLscDescriptor(uint32_t descriptor);

// How far the offset field of an HWord message, and the immediate offset of an LSC message, reach.
inline constexpr int kHwordReachBytes = 128 * 1024;
inline constexpr int kLscImmediateBias = 0x10000;
inline constexpr int kGeneralReachBytes = 256 * 1024;  // that of a sendg

struct ScratchMessage {
  Message form = Message::kHword;
  bool write = false;
  bool scattered = false;  // LSC: one dword for each enabled channel, each at its own address
  int bytes = 0;
  int offset_bytes = 0;  // in the descriptor: all the address of an HWord message, and what a sendg adds to src0
  bool general = false;  // LSC: it is a sendg
};

uint64_t EncodeScratch(const ScratchMessage& message, int grf_bytes);
// Nothing if the send is not one of the scratch messages.
std::optional<ScratchMessage> DecodeScratch(const Instruction& send);

}  // namespace spillway::visa
