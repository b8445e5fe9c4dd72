#include "visa/target/stalls.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "visa/support/id.h"

namespace spillway::visa {
namespace {

constexpr int kNotRead = -1;
constexpr int kCrowdedBank = 3;

// Each repeat of a bank and bundle costs one. Failing that, so do three registers in one bank.
// `register_of(i)` is what source i reads in this half of the instruction.
template <typename RegisterOf>
int BundleStalls(ReadGeometry geometry, int half, int sources, RegisterOf register_of) {
  if (half > 0) geometry.bundles = geometry.second_half_bundles;
  const auto is_new = [&](int source) {
    for (int earlier = 0; earlier < source; ++earlier) {
      if (register_of(earlier) == register_of(source)) return false;
    }
    return register_of(source) != kNotRead;
  };
  int repeats = 0;
  bool crowded = false;
  for (int source = 1; source < sources; ++source) {
    if (!is_new(source)) continue;
    const int reg = register_of(source);
    int in_bank = 1;
    bool repeat = false;
    for (int earlier = 0; earlier < source; ++earlier) {
      if (!is_new(earlier) || BankOf(geometry, register_of(earlier)) != BankOf(geometry, reg)) continue;
      ++in_bank;
      repeat |= BundleOf(geometry, register_of(earlier)) == BundleOf(geometry, reg);
    }
    repeats += repeat ? 1 : 0;
    crowded |= in_bank >= kCrowdedBank;
  }
  return repeats == 0 && crowded ? 1 : repeats;
}

int BundleStallsByHalves(const ReadGeometry& geometry, std::span<const RegisterRead> group) {
  int halves = 0;
  for (const RegisterRead& read : group) halves = std::max(halves, read.count);
  int stalls = 0;
  for (int half = 0; half < halves; ++half) {
    stalls += BundleStalls(geometry, half, Count(group), [&](int source) {
      return half < group[source].count ? group[source].first + half : kNotRead;
    });
  }
  return stalls;
}

// The same operand, counted in the units that one read fetches.
RegisterRead InUnits(const ReadGeometry& geometry, RegisterRead read) {
  return {read.first / geometry.registers_per_read, std::max(1, read.count / geometry.registers_per_read)};
}

// An operand stalls once for each bank that an earlier operand has used. A unit is only read once.
int MaskStalls(const ReadGeometry& geometry, std::span<const RegisterRead> group) {
  uint64_t used = 0;
  int stalls = 0;
  for (int source = 0; source < Count(group); ++source) {
    const RegisterRead units = InUnits(geometry, group[source]);
    uint64_t mask = 0;
    for (int unit = units.first; unit < units.first + units.count; ++unit) {
      const bool already_read = std::ranges::any_of(group.first(source), [&](RegisterRead earlier) {
        const RegisterRead theirs = InUnits(geometry, earlier);
        return unit >= theirs.first && unit < theirs.first + theirs.count;
      });
      if (!already_read) mask |= uint64_t{1} << BankOf(geometry, unit * geometry.registers_per_read);
    }
    stalls += std::popcount(mask & used);
    used |= mask;
  }
  return stalls;
}

}  // namespace

int StallsOf(const ReadGeometry& geometry, std::span<const RegisterRead> group) {
  if (geometry.rule == StallRule::kBundle) return BundleStallsByHalves(geometry, group);
  return geometry.rule == StallRule::kMaskOverlap ? MaskStalls(geometry, group) : 0;
}

int ConflictCounter::Next(const InstructionReads& reads) {
  if (reads.resets) {
    slots_.fill(kNotRead);
    return 0;
  }
  Forget(reads.dst_first);
  const Slots first_half = Fetch(reads.first);
  const bool compressed = reads.dst_wide || reads.wide[0] || reads.wide[1] || reads.wide[2];
  const bool follows_compressed = std::exchange(was_compressed_, compressed);
  if (!compressed) return Conflicts(first_half, 0);

  if (reads.dst_wide) Forget(reads.dst_first + 1);
  Slots second_half = reads.first;
  for (int slot = 0; slot < Count(slots_); ++slot) {
    if (reads.wide[slot]) ++second_half[slot];
  }
  // A float src1 that was kept from a compressed instruction is kept whole, and then the slots stand still.
  if (follows_compressed && reads.src1_is_float && reads.first[1] != first_half[1]) {
    second_half[1] = kNotRead;
  } else {
    second_half = Fetch(second_half);
  }
  return Conflicts(first_half, 0) + Conflicts(second_half, 1);
}

void ConflictCounter::Forget(int reg) {
  for (int16_t& slot : slots_) {
    if (slot == reg) slot = kNotRead;
  }
}

ConflictCounter::Slots ConflictCounter::Fetch(const Slots& wanted) {
  Slots fetched = wanted;
  for (int slot = 0; slot < Count(slots_); ++slot) {
    if (slots_[slot] == wanted[slot]) fetched[slot] = kNotRead;
  }
  slots_ = wanted;
  return fetched;
}

int ConflictCounter::Conflicts(const Slots& fetched, int half) const {
  if (std::ranges::count(fetched, kNotRead) >= 2) return 0;
  if (geometry_.rule == StallRule::kBundle) {
    return BundleStalls(geometry_, half, Count(fetched), [&](int source) { return int{fetched[source]}; });
  }
  std::array<RegisterRead, 3> group;
  size_t count = 0;
  for (const int reg : fetched) {
    if (reg != kNotRead) group[count++].first = reg;
  }
  return StallsOf(geometry_, {group.data(), count});
}

}  // namespace spillway::visa
