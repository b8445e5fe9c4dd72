// The instruction set's generation, as far as syntax depends on it.
#pragma once

#include <cstdint>

#include "visa/target/target.h"

namespace spillway::visa {

// In order of age.
enum class Dialect : uint8_t {
  kXeLp,   // no LSC messages
  kXeHpg,  // a send states the length of src1, and a call can take an absolute address
  kXeHpc,  // 64-byte GRFs and later: no AccWrEn, and no predicate groups
  kXe2,    // an LSC message can have an immediate offset
  kXe3p,   // sendg, and the arithmetic that came with it
};

inline Dialect DialectOf(const Target& target) {
  constexpr int kWideGrfBytes = 64;
  if (target.intel().has_sendg) return Dialect::kXe3p;
  if (target.grf_bytes() == kWideGrfBytes)
    return target.intel().lsc_immediate_offsets ? Dialect::kXe2 : Dialect::kXeHpc;
  return target.Has(Message::kLsc) ? Dialect::kXeHpg : Dialect::kXeLp;
}

}  // namespace spillway::visa
