// Generates C = A * B for PVC, with bf16 inputs and a float result. Each thread keeps one tile of C in registers.
//
// The matrices are packed in the blocks that dpas takes: 8 x 16 for A and C, and 16 x 16 for B. For each step along K,
// a panel of A has one block for each block row of the tile, and a panel of B has one for each block column.
#pragma once

#include <spillway/spillway.h>

// In blocks of C.
struct Tile {
  int rows = 1;
  int columns = 1;
};

inline constexpr int kBlockRows = 8;
inline constexpr int kBlockColumns = 16;
inline constexpr int kBlockDepth = 16;
inline constexpr int kABlockGrfs = 4;
inline constexpr int kBBlockGrfs = 8;

// The kernel finds the addresses of A, B and C in r1. Work group (x, y) makes the tile in column x and row y, and the
// tiles of C lie row after row, `tiles_across` to a row.
absl::StatusOr<spillway::Kernel> BuildGemm(const spillway::Target& pvc, int grf_count, Tile tile, int k_steps,
                                           int tiles_across);
