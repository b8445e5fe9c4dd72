// Decodes what a message does from its descriptors.
#pragma once

#include <cstdint>
#include <string_view>

#include "tools/emulate/code/program.h"

namespace spillway::tools::emulate {

struct Descriptors {
  std::string_view unit;  // as in `send.ugm`
  bool general = false;   // it is a `sendg`
  uint64_t main = 0;
  uint32_t extended = 0;  // its immediate part

  int Field(int low, int count) const { return static_cast<int>(main >> low & LowBits(count)); }
};

// `message` comes with its registers. These return false for a message that is not known.
bool DecodeLsc(const Descriptors& descriptors, int lanes, const visa::Target& target, Message& message);
bool DecodeDataPort(const Descriptors& descriptors, int lanes, const visa::Target& target, Message& message);

constexpr int64_t SignExtend(uint64_t value, int bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

}  // namespace spillway::tools::emulate
