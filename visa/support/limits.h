// The largest inputs that Spillway accepts. Anything larger is refused before it costs time or memory.
#pragma once

#include <cstddef>

namespace spillway::visa {

inline constexpr size_t kMaxFileBytes = size_t{512} << 20;
inline constexpr size_t kMaxJsonValues = 32'000'000;
inline constexpr size_t kMaxJsonDepth = 16;
inline constexpr int kMaxInstructions = 2'000'000;
inline constexpr int kMaxVariables = 2'000'000;
inline constexpr int kMaxBlocks = 250'000;
inline constexpr int kMaxLoopDepth = 200;
inline constexpr int kMaxScratchBytes = 1 << 26;
inline constexpr int kMaxVariableBytes = 16 * 1024;
// A problem has room for the largest kernel, with what a client adds to it before allocation.
inline constexpr size_t kMaxProblemInstructions = 8'000'000;
inline constexpr size_t kMaxProblemVariables = 8'000'000;
inline constexpr size_t kMaxOperands = 64'000'000;
inline constexpr size_t kMaxProblemBlocks = 500'000;
inline constexpr size_t kMaxEdges = 4'000'000;
inline constexpr int kMaxVariableRows = 1024;
// How often a block counts as running. It keeps sums of weights finite and exact enough.
inline constexpr double kMaxFrequency = 1e15;

}  // namespace spillway::visa
