// How target files and reports spell the enumerations of a description, in the order of their values.
#pragma once

#include <array>
#include <string_view>

#include "visa/target/description.h"

namespace spillway::visa {

constexpr std::array<std::string_view, 3> SpellingsOf(StallRule) { return {"none", "bundle", "mask_overlap"}; }
constexpr std::array<std::string_view, 3> SpellingsOf(Halves) { return {"none", "low", "low_and_high"}; }
constexpr std::array<std::string_view, 3> SpellingsOf(Message) { return {"hword", "oword", "lsc"}; }
constexpr std::array<std::string_view, 5> SpellingsOf(Workaround) {
  return {"clear_accumulator_at_end", "nop_after_end", "csel_before_end", "csel_before_divergence",
          "unmasked_responses"};
}
constexpr std::array<std::string_view, 6> SpellingsOf(TransferMethod) {
  return {"move", "select", "compare", "read_first_lane", "message", "impossible"};
}

template <typename Enum>
constexpr std::string_view Spell(Enum value) {
  return SpellingsOf(value)[static_cast<int>(value)];
}

}  // namespace spillway::visa
