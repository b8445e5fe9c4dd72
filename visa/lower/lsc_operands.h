// The operands of LSC messages: `V1:d32x4` and `bss(V2)[V3+0x10]:a32`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "visa/lower/send_builder.h"

namespace spillway::visa {

inline constexpr uint32_t kLscTransposed = 1 << 15;

// The place of a value in a table that is in the order of its encodings.
template <typename Table, typename Value>
std::optional<uint32_t> EncodingOf(const Table& table, const Value& value) {
  const auto found = std::ranges::find(table, value);
  if (found == table.end()) return std::nullopt;
  return static_cast<uint32_t>(found - table.begin());
}

struct LscData {
  Operand operand;
  int element_bytes = 4;   // in a GRF
  std::string_view shape;  // what follows the size: `x4t`, `.xyz` or `.2x16x8nn`
  uint32_t bits = 0;       // of the descriptor
};

LscData ReadLscData(std::string_view word, Lowering& in);

// The GRFs of one vector. A message has room for the native width, however few its channels.
int LscVectorRows(int lane_bytes, const Lowering& in);

// Adds the shape to the descriptor bits, and gives the GRFs that the data takes.
int ReadVectorShape(LscData& data, Lowering& in);

struct LscAddress {
  std::string_view model;               // flat, bti, ss, bss, surf or arg
  std::string_view surface;             // between the parentheses, without its index
  std::vector<std::string_view> terms;  // between the brackets
  std::string_view size;                // such as `:a64`

  // As the message carries it.
  Type type() const { return size == ":a64" ? Type::kUQ : Type::kUD; }
};

// `bti(0x4)`, with or without terms after it.
LscAddress ReadLscSurface(std::string_view word, Lowering& in);
// The same with at least one term.
LscAddress ReadLscAddress(std::string_view word, Lowering& in);

// `V1+16` or `V1-0x10`
struct OffsetTerm {
  Operand base;
  int offset = 0;
};
OffsetTerm ReadOffsetTerm(std::string_view term, Lowering& in);

// The first payload of a message that has an address for each channel, or one for all.
Payload AddressPayload(const LscAddress& address, bool transposed, Lowering& in);

// The unit that the statement's first suffix names.
SharedFunction ReadLscUnit(Lowering& in);

// Adds the caching and the surface to the descriptors, and emits the send.
void EmitLscSend(SendParts parts, const LscAddress& address, bool writes_memory, Lowering& in);

}  // namespace spillway::visa
