// A small JIT. It tries tile sizes for a matrix product, keeps the one that is predicted to move the least memory,
// and prints its assembly:
//
//   gemm_jit [128|256] > gemm.asm
//   iga64 -a -Xauto-deps -p 12p72 gemm.asm -o gemm.krn
//
// A larger tile loads less for each product, until its spills cost more than that saves.
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "gemm.h"

namespace {

constexpr int kMatrixSize = 1920;  // every tile that is tried divides it
constexpr int kLongestSide = 6;
constexpr int kSteps = kMatrixSize / kBlockDepth;
constexpr int kDefaultGrfs = 128;

struct Choice {
  Tile tile;
  double grfs_per_dpas;  // loaded, spilled or filled
  spillway::Result code;
};

double ProductsOf(Tile tile) { return double{kSteps} * tile.rows * tile.columns; }
double LoadsOf(Tile tile) { return double{kSteps} * (tile.rows * kABlockGrfs + tile.columns * kBBlockGrfs); }

// Fails with kAborted as soon as it is clear that the tile loses to `best`.
absl::StatusOr<Choice> Try(spillway::Allocator& allocator, const spillway::Target& pvc, int grf_count, Tile tile,
                           const std::optional<Choice>& best) {
  spillway::Options options{.stage = spillway::Stage::kAssembly, .record_locations = false};
  if (best) options.give_up_above_rows = best->grfs_per_dpas * ProductsOf(tile) - LoadsOf(tile);
  if (options.give_up_above_rows && *options.give_up_above_rows <= 0) return absl::AbortedError("it loads too much");

  const absl::StatusOr<spillway::Kernel> kernel =
      BuildGemm(pvc, grf_count, tile, kSteps, kMatrixSize / (tile.columns * kBlockColumns));
  if (!kernel.ok()) return kernel.status();
  const absl::StatusOr<spillway::Result> code = allocator.Allocate(*kernel, options);
  if (!code.ok()) return code.status();
  return Choice{tile, (LoadsOf(tile) + code->statistics().weighted_rows) / ProductsOf(tile), *code};
}

absl::StatusOr<spillway::Assembly> Compile(int grf_count) {
  const absl::StatusOr<spillway::Target> pvc = spillway::Target::Builtin("PVC");
  if (!pvc.ok()) return pvc.status();
  spillway::Allocator allocator;
  std::optional<Choice> best;
  for (int rows = 1; rows <= kLongestSide; ++rows) {
    for (int columns = 1; columns <= kLongestSide; ++columns) {
      const absl::StatusOr<Choice> choice = Try(allocator, *pvc, grf_count, {rows, columns}, best);
      if (absl::IsAborted(choice.status())) continue;
      if (!choice.ok()) return choice.status();
      best = *choice;
      const spillway::Statistics& statistics = choice->code.statistics();
      std::fprintf(stderr, "tile %2d x %2d: pressure %3d GRFs, spill traffic %4.0f rows, %5.2f GRFs moved per dpas\n",
                   rows * kBlockRows, columns * kBlockColumns, statistics.peak_pressure_grfs, statistics.weighted_rows,
                   choice->grfs_per_dpas);
    }
  }
  if (!best) return absl::NotFoundError("no tile fits");
  if (absl::Status proof = CheckAllocation(best->code.input(), best->code.output()); !proof.ok()) return proof;
  return best->code.ToAssembly();
}

}  // namespace

int main(int argc, char** argv) {
  const int grfs = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : kDefaultGrfs;
  const absl::StatusOr<spillway::Assembly> assembly = Compile(grfs);
  if (!assembly.ok()) {
    std::fprintf(stderr, "gemm_jit: %s\n", std::string(assembly.status().message()).c_str());
    return EXIT_FAILURE;
  }
  std::fputs(assembly->text.c_str(), stdout);
  return EXIT_SUCCESS;
}
