// What it costs to read registers together: the one stall model behind colouring, reassignment and statistics.
//
// Registers are numbers in one file.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "visa/target/description.h"

namespace spillway::visa {

// One source operand: `count` consecutive registers. A special scalar goes by its encoding.
struct RegisterRead {
  int first = 0;
  int count = 1;
};

inline int BankOf(const ReadGeometry& geometry, int reg) { return reg / geometry.bank_divisor % geometry.banks; }
inline int BundleOf(const ReadGeometry& geometry, int reg) { return reg / geometry.bundle_divisor % geometry.bundles; }

// The stalls of one instruction by itself, given its sources in this file, in order.
// Under the bundle rule the first registers of all sources are read together, then the second ones, and so on.
int StallsOf(const ReadGeometry& geometry, std::span<const RegisterRead> group);

// The GRFs of one Intel instruction. -1 stands for an operand that is missing or is no direct GRF.
// An operand is wide if it spans more bytes than a GRF has.
struct InstructionReads {
  std::array<int, 3> first{-1, -1, -1};
  int dst_first = -1;
  std::array<bool, 3> wide{};
  bool dst_wide = false;
  bool src1_is_float = false;
  bool resets = false;  // a send, math, sync, call or return: it counts nothing, and the ports forget
};

// A register, with its bank and bundle.
struct PlacedRead {
  int16_t reg = -1;
  uint8_t bank = 0;
  uint8_t bundle = 0;
};

// Counts conflicts along a run of instructions, as IGC's listings do. Each source's port remembers the register that
// it read last, and does not read it again.
class ConflictCounter {
 public:
  ConflictCounter(const ReadGeometry& geometry, int registers);

  // As if no instruction had come before.
  void Restart();
  int Next(const InstructionReads& reads);

 private:
  using PerPort = std::array<int, 3>;

  void Forget(int reg);
  // The registers that have to be read; the ports then hold `wanted`.
  PerPort Fetch(const PerPort& wanted);
  int Conflicts(const PerPort& fetched, int half) const;

  ReadGeometry geometry_;
  std::vector<PlacedRead> placed_;  // for both halves of each register from -1 on, which saves four divisions a source
  PerPort remembered_{-1, -1, -1};
  bool was_compressed_ = false;
};

}  // namespace spillway::visa
