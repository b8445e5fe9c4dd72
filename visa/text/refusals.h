// The words of IGC's dumps that Spillway knows and does not take.
#pragma once

#include <string>
#include <string_view>

namespace spillway::visa {

// Why a mnemonic, or a part of one such as `urb`, a type or a predicate control, is refused. Empty for any other word.
std::string WhyRefused(std::string_view word);
// For a name that ParseType does not know.
std::string WhyNoType(std::string_view name);

}  // namespace spillway::visa
