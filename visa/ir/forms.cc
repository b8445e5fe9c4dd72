#include "visa/ir/forms.h"

#include <array>

#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr std::array<std::string_view, 3> kSeedWidths = {"b32", "b16v2", "b8v4"};
constexpr std::array<std::string_view, 4> kDownscales = {"bftoe2m1", "bftoint4", "hftoe2m1", "hftoint4"};
constexpr std::array<std::string_view, 2> kRoundings = {"srnd", "rne"};
constexpr int kDownscaleModes = 4;

}  // namespace

int FormCountOf(Opcode opcode) {
  if (opcode == Opcode::kDnscl) return Count(kDownscales) * kDownscaleModes * Count(kRoundings);
  return opcode == Opcode::kLfsr ? Count(kSeedWidths) : opcode == Opcode::kShfl ? 1 : 0;
}

std::string NameOfForm(Opcode opcode, int form) {
  if (opcode != Opcode::kDnscl) return std::string(opcode == Opcode::kLfsr ? kSeedWidths[form] : "idx4");
  const int conversion = form / Count(kRoundings);
  return Concat(kDownscales[conversion / kDownscaleModes], ".mode", conversion % kDownscaleModes, ".",
                kRoundings[form % Count(kRoundings)]);
}

std::optional<uint8_t> ParseForm(Opcode opcode, std::string_view text) {
  for (int form = 0; form < FormCountOf(opcode); ++form) {
    if (NameOfForm(opcode, form) == text) return static_cast<uint8_t>(form);
  }
  return std::nullopt;
}

}  // namespace spillway::visa
