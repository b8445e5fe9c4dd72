// How much one scratch message moves.
#pragma once

#include <algorithm>

#include "visa/target/target.h"

namespace spillway::visa {

inline constexpr int kHwordBytes = 32;
inline constexpr int kOwordBytes = 16;
inline constexpr int kLongestLscVector = 64;

// The most that one message of the form moves.
constexpr int MaxMessageBytes(Message form, int grf_bytes) {
  if (form == Message::kLsc) return 8 * grf_bytes;
  return form == Message::kHword ? 8 * kHwordBytes : 8 * kOwordBytes;
}

// The most GRFs that IGC moves with one message. On Xe3P, it moves no vector of qwords.
inline int WidestSpill(const Target& target) {
  const Message form = target.Has(Message::kHword) ? Message::kHword
                       : target.Has(Message::kLsc) ? Message::kLsc
                                                   : Message::kOword;
  const int bytes = target.intel().has_sendg ? 4 * kLongestLscVector : MaxMessageBytes(form, target.grf_bytes());
  return std::max(1, bytes / target.grf_bytes());
}

}  // namespace spillway::visa
