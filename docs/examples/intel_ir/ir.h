// A small SIMD16 IR for Xe2. A value is a dword for each channel, which fills a GRF, or a bit for each, in half a flag.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"

constexpr int kChannels = 16;
constexpr int kGrfBytes = 4 * kChannels;
constexpr int kFlagBytes = kChannels / 8;

enum class Space { kGrf, kFlag, kScratch };

struct Ref {
  Space space = Space::kGrf;
  int number = 0;  // a variable before allocation, and a GRF or half a flag after it
  int byte = 0;
};

enum class Op {
  kChannel,  // each channel's own number
  kAdd,      // the sources and `number`
  kLess,     // compares two sources, and writes a flag
  kOutput,
  kGoto,  // to block `number`. Forwards, the channels that take it wait there; backwards, the others wait after it
  kJoin,  // wakes the channels that wait for it. With none active, it and kGoto jump to the next join
  kEnd,
  kTransfer,  // copies `number` bytes whatever the mask: a scratch message, or a NoMask mov
};

struct Inst {
  Op op;
  std::optional<Ref> result = {};
  std::vector<Ref> sources = {};
  int number = 0;
  std::optional<Ref> predicate = {};
};

using Block = std::vector<Inst>;  // never empty

struct Kernel {
  std::vector<Space> variables;
  std::vector<Block> blocks;
};

// The block with the first join after this one, which Intel calls the JIP. There must be one.
inline int NextJoin(const Kernel& kernel, int block) {
  while (kernel.blocks.at(++block).front().op != Op::kJoin) continue;
  return block;
}

absl::StatusOr<Kernel> AllocateRegisters(const Kernel& kernel);

// What each channel outputs, if the thread starts with those of the mask.
std::array<uint32_t, kChannels> Interpret(const Kernel& kernel, unsigned dispatched);
