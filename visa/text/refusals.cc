#include "visa/text/refusals.h"

#include <algorithm>
#include <array>
#include <vector>

#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

struct RefusedWords {
  std::string_view words;
  std::string_view cause;
};

constexpr auto kRefusedWords = std::to_array<RefusedWords>({
    {"halt pln line dp2 dp3 dp4 dph urb pi", "is only for graphics shaders, which Spillway does not allocate"},
    {"sad2 sada2 pseudo_sada2 nf", "only exists on GPUs from before Xe"},
    {"do pseudo_exit pseudo_mad pseudo_and pseudo_or pseudo_xor pseudo_not bool",
     "is replaced before register allocation: give the dump of the pass just before it"},
    {"intrinsic.pseudo_addr_mov intrinsic.pseudo_addr_mov_w",
     "gathers a payload through s0, which Spillway does not allocate; IGC only does so after register allocation"},
    {"pseudo_fc_call pseudo_fc_ret", "links kernels that share their registers, which Spillway does not support"},
    {"brd brc illegal intdiv", "is not supported, and IGC makes none from vISA"},
    {"anyv allv", "reads two flag registers without naming them, which Spillway does not support"},
});

}  // namespace

std::string WhyRefused(std::string_view word) {
  for (const RefusedWords& each : kRefusedWords) {
    if (std::ranges::count(Split(each.words, " "), word) != 0) return Concat("'", word, "' ", each.cause);
  }
  return {};
}

std::string WhyNoType(std::string_view name) {
  const std::string cause = WhyRefused(name);
  return cause.empty() ? Concat("unknown type '", name, "'") : cause;
}

}  // namespace spillway::visa
