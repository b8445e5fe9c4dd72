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

PlacedRead PlaceRead(ReadGeometry geometry, int reg, int half) {
  if (half > 0) geometry.bundles = geometry.second_half_bundles;
  if (reg == kNotRead) return {};
  return {static_cast<int16_t>(reg), static_cast<uint8_t>(BankOf(geometry, reg)),
          static_cast<uint8_t>(BundleOf(geometry, reg))};
}

// Each repeat of a bank and bundle costs one. Failing that, so do three registers in one bank.
template <typename Reads>
int BundleStalls(Reads reads) {
  int repeats = 0;
  bool crowded = false;
  for (int source = 1; source < Count(reads); ++source) {
    PlacedRead& read = reads[source];
    int in_bank = 1;
    bool repeat = false;
    bool is_new = read.reg != kNotRead;
    for (int earlier = 0; earlier < source; ++earlier) {
      const bool same_bank = reads[earlier].reg != kNotRead && reads[earlier].bank == read.bank;
      is_new &= reads[earlier].reg != read.reg;
      in_bank += same_bank ? 1 : 0;
      repeat |= same_bank && reads[earlier].bundle == read.bundle;
    }
    read.reg = is_new ? read.reg : static_cast<int16_t>(kNotRead);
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
    absl::InlinedVector<PlacedRead, 4> reads;
    for (const RegisterRead& read : group)
      reads.push_back(PlaceRead(geometry, half < read.count ? read.first + half : kNotRead, half));
    stalls += BundleStalls(std::span(reads));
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
  placed_.reserve(2 * static_cast<size_t>(registers + 2));
  for (int reg = kNotRead; reg <= registers; ++reg) {
    for (const int half : {0, 1}) placed_.push_back(PlaceRead(geometry, reg, half));
  }
}

void ConflictCounter::Restart() {
  remembered_.fill(kNotRead);
  was_compressed_ = false;
}

int ConflictCounter::Next(const InstructionReads& reads) {
  if (reads.resets) {
    remembered_.fill(kNotRead);
    return 0;
  }
  Forget(reads.dst_first);
  const PerPort first_half = Fetch(reads.first);
  const bool compressed = reads.dst_wide || reads.wide[0] || reads.wide[1] || reads.wide[2];
  const bool follows_compressed = std::exchange(was_compressed_, compressed);
  if (!compressed) return Conflicts(first_half, 0);

  if (reads.dst_wide) Forget(reads.dst_first + 1);
  PerPort second_half = reads.first;
  for (int port = 0; port < Count(remembered_); ++port) second_half[port] += reads.wide[port] ? 1 : 0;
  // A float src1 that was kept from a compressed instruction is kept whole, and then the ports stand still.
  if (follows_compressed && reads.src1_is_float && reads.first[1] != first_half[1]) {
    second_half[1] = kNotRead;
  } else {
    second_half = Fetch(second_half);
  }
  return Conflicts(first_half, 0) + Conflicts(second_half, 1);
}

void ConflictCounter::Forget(int reg) {
  for (int& port : remembered_) port = port == reg ? kNotRead : port;
}

ConflictCounter::PerPort ConflictCounter::Fetch(const PerPort& wanted) {
  PerPort fetched{};
  for (int port = 0; port < Count(remembered_); ++port)
    fetched[port] = std::exchange(remembered_[port], wanted[port]) == wanted[port] ? kNotRead : wanted[port];
  return fetched;
}

int ConflictCounter::Conflicts(const PerPort& fetched, int half) const {
  const auto read = [&](int source) { return placed_[2 * (fetched[source] + 1) + half]; };
  if (geometry_.rule == StallRule::kBundle) return BundleStalls(std::array{read(0), read(1), read(2)});
  std::array<RegisterRead, 3> group;
  size_t count = 0;
  for (const int reg : fetched) {
    if (reg != kNotRead) group[count++].first = reg;
  }
  return StallsOf(geometry_, {group.data(), count});
}

}  // namespace spillway::visa
