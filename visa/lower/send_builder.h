// Builds the payloads and descriptors of a send from the loose operands that a vISA message has.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "visa/lower/lowering.h"

namespace spillway::visa {

inline constexpr uint32_t kHasHeader = 1 << 19;

struct Payload {
  Operand start = Operand::Null();
  int rows = 0;
};

struct SendParts {
  SharedFunction function = SharedFunction::kUgm;
  uint32_t descriptor = 0;  // without the lengths
  Payload response;
  Payload first;
  Payload second;
  Operand surface;              // a binding table index, which is added to the descriptor
  Operand extended_descriptor;  // if the message needs more than the length of its second payload
  bool end_of_thread = false;
  // For a sendg: a second operand in s0, after `surface`, and a descriptor that needs no conversion.
  Operand second_state;
  std::optional<uint64_t> wide_descriptor;
};

// The GRFs of `components` vectors that each give every channel `lane_bytes`.
int VectorRows(int lane_bytes, int components, const Lowering& in);

// The GRFs of a block of an image. Each line is padded to a power of two bytes, and at least a dword.
int ImageBlockRows(int width, int height, const Lowering& in);

// The operand where it is, or a copy if it does not start a GRF. A null operand has no rows.
Payload PayloadAt(const Operand& operand, int rows, Lowering& in);
Payload ResponseAt(const Operand& operand, int rows, Lowering& in);

// The vectors one after the other, copied together unless they lie so already. Null ones at the end are left out.
Payload Concatenate(std::span<const Operand> vectors, int lane_bytes, Lowering& in);
// The same for a message that gives each vector `vector_rows` GRFs.
Payload Concatenate(std::span<const Operand> vectors, int lane_bytes, int vector_rows, Lowering& in);

struct HeaderField {
  int byte;
  Operand value;
  int addend = 0;
};

// One GRF with those scalars in it, over a copy of r0 or over zeros.
enum class HeaderBase : uint8_t { kR0, kZero };
Payload MakeHeader(HeaderBase base, std::initializer_list<HeaderField> fields, Lowering& in);

// `scale * addresses + offset`, or the addresses themselves if that changes nothing.
Operand AdjustAddresses(const Operand& addresses, Type type, int scale, const Operand& offset, Lowering& in);

// The channels that a suffix such as `RGA` or `xyw` names, as bits.
uint32_t ReadChannelMask(std::string_view letters, Lowering& in);

// A descriptor in its address register: a0.0, or a0.2 for an extended one.
Operand InAddressRegister(Opcode opcode, const Operand& a, const Operand& b, bool extended, Lowering& in);

// Emits the send under the statement's channels and predicate.
void EmitSend(const SendParts& parts, Lowering& in);

}  // namespace spillway::visa
