#include "visa/target/stalls.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "visa/support/id.h"

namespace spillway::visa {
namespace {

constexpr int kNotRead = -1;
constexpr int kCrowdedBank = 3;

ReadPort PortOf(ReadGeometry geometry, int reg, int half) {
  if (half > 0) geometry.bundles = geometry.second_half_bundles;
  if (reg == kNotRead) return {};
  return {static_cast<int16_t>(reg), static_cast<uint8_t>(BankOf(geometry, reg)),
          static_cast<uint8_t>(BundleOf(geometry, reg))};
}

// Each repeat of a bank and bundle costs one. Failing that, so do three registers in one bank.
template <typename Ports>
int BundleStalls(Ports ports) {
  int repeats = 0;
  bool crowded = false;
  for (int source = 1; source < Count(ports); ++source) {
    ReadPort& port = ports[source];
    int in_bank = 1;
    bool repeat = false;
    bool is_new = port.reg != kNotRead;
    for (int earlier = 0; earlier < source; ++earlier) {
      const bool same_bank = ports[earlier].reg != kNotRead && ports[earlier].bank == port.bank;
      is_new &= ports[earlier].reg != port.reg;
      in_bank += same_bank ? 1 : 0;
      repeat |= same_bank && ports[earlier].bundle == port.bundle;
    }
    port.reg = is_new ? port.reg : static_cast<int16_t>(kNotRead);
    repeats += is_new && repeat ? 1 : 0;
    crowded |= is_new && in_bank >= kCrowdedBank;
  }
  return std::max(repeats, crowded ? 1 : 0);
}

int BundleStallsByHalves(const ReadGeometry& geometry, std::span<const RegisterRead> group) {
  int halves = 0;
  for (const RegisterRead& read : group) halves = std::max(halves, read.count);
  int stalls = 0;
  for (int half = 0; half < halves; ++half) {
    absl::InlinedVector<ReadPort, 4> ports;
    for (const RegisterRead& read : group)
      ports.push_back(PortOf(geometry, half < read.count ? read.first + half : kNotRead, half));
    stalls += BundleStalls(std::span(ports));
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

ConflictCounter::ConflictCounter(const ReadGeometry& geometry, int registers) : geometry_(geometry) {
  ports_.reserve(2 * static_cast<size_t>(registers + 2));
  for (int reg = kNotRead; reg <= registers; ++reg) {
    for (const int half : {0, 1}) ports_.push_back(PortOf(geometry, reg, half));
  }
}

void ConflictCounter::Restart() {
  slots_.fill(kNotRead);
  was_compressed_ = false;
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
  for (int slot = 0; slot < Count(slots_); ++slot) second_half[slot] += reads.wide[slot] ? 1 : 0;
  // A float src1 that was kept from a compressed instruction is kept whole, and then the slots stand still.
  if (follows_compressed && reads.src1_is_float && reads.first[1] != first_half[1]) {
    second_half[1] = kNotRead;
  } else {
    second_half = Fetch(second_half);
  }
  return Conflicts(first_half, 0) + Conflicts(second_half, 1);
}

void ConflictCounter::Forget(int reg) {
  for (int& slot : slots_) slot = slot == reg ? kNotRead : slot;
}

ConflictCounter::Slots ConflictCounter::Fetch(const Slots& wanted) {
  Slots fetched{};
  for (int slot = 0; slot < Count(slots_); ++slot)
    fetched[slot] = std::exchange(slots_[slot], wanted[slot]) == wanted[slot] ? kNotRead : wanted[slot];
  return fetched;
}

int ConflictCounter::Conflicts(const Slots& fetched, int half) const {
  const auto port = [&](int source) { return ports_[2 * (fetched[source] + 1) + half]; };
  if (geometry_.rule == StallRule::kBundle) return BundleStalls(std::array{port(0), port(1), port(2)});
  std::array<RegisterRead, 3> group;
  size_t count = 0;
  for (const int reg : fetched) {
    if (reg != kNotRead) group[count++].first = reg;
  }
  return StallsOf(geometry_, {group.data(), count});
}

}  // namespace spillway::visa
