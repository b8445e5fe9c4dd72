// The run on the CPU passes another allocation of a kernel, and catches faults that are put into it.
#include "tests/support/compile.h"
#include "tests/support/driver.h"
#include "tests/sweep/mutants.h"
#include "tools/emulate/compare.h"
#include "tools/emulate/search.h"

namespace spillway::tools::emulate {
namespace {

struct Spiller {
  const char* name;
  const char* kernel;
  const char* device;
  const char* options;
};

constexpr auto kSpillers =
    std::to_array<Spiller>({{"common/flash_prefill", "flash_prefill", "tgllp", ""},
                            {"today/kinetics", "kinetics", "mtl", "-cl-fast-relaxed-math -DSPECIES=72"},
                            {"common/fft", "fft", "pvc", ""},
                            {"today/gemm", "gemm_gelu", "bmg", ""},
                            {"own/interp", "interp", "bmg", "-DN=112"}});

ElfFile CompileSpiller(const Spiller& spiller, const std::string& finalizer_options = "") {
  return CompileZebin(std::string("tests/kernels/") + spiller.name + ".cl", spiller.device, spiller.options,
                      finalizer_options);
}

TEST(MutationTest, PassesAnotherAllocationAndCatchesItsMutants) {
  REQUIRE_TODAYS_DRIVER();
  int needed = 0;
  int caught = 0;
  for (const Spiller& spiller : kSpillers) {
    SCOPED_TRACE(spiller.name);
    const Kernel before = testing::Must(LoadKernel(CompileSpiller(spiller), spiller.kernel, spiller.device, "iga64"));
    const Kernel after = testing::Must(
        LoadKernel(CompileSpiller(spiller, "-reservedGRFNum 6"), spiller.kernel, spiller.device, "iga64"));
    ASSERT_NE(before.program.instructions.size(), after.program.instructions.size());
    const Comparison comparison = testing::Must(CompareLoaded(before, after, {}));
    EXPECT_GT(comparison.spill_messages, 10);
    EXPECT_EQ(comparison.spill_messages_run, comparison.spill_messages);
    for (const Mutant mutant : MutantsOf(after, 26, 1)) {
      const bool is_caught = absl::IsDataLoss(CompareLoaded(before, Mutated(after, mutant), {}).status());
      caught += is_caught;
      needed += is_caught || !IsIdle(after, mutant);
    }
  }
  EXPECT_GE(needed, 100);
  EXPECT_GE(100 * caught, 95 * needed) << caught << " of " << needed;
}

}  // namespace
}  // namespace spillway::tools::emulate
