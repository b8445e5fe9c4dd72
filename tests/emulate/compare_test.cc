// Whole zebins: two allocations of a kernel agree, and one with a fault does not.
#include "tools/emulate/compare.h"

#include <algorithm>
#include <fstream>

#include "absl/strings/str_replace.h"
#include "tests/emulate/compile.h"
#include "tests/emulate/mutants.h"
#include "tests/support/driver.h"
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

ElfFile WithMetadata(ElfFile file, const std::string& from, const std::string& to) {
  std::string& text = std::ranges::find(file.sections, ".ze_info", &ElfSection::name)->bytes;
  EXPECT_GT(absl::StrReplaceAll({{from, to}}, &text), 0) << text;
  return file;
}

TEST(CompareKernelsTest, HoldsTheCodeToItsMetadata) {
  REQUIRE_TODAYS_DRIVER();
  const ElfFile file = CompileSpiller({"today/addresses", "addresses", "bmg", "-DSTRIDE=n"});
  const auto compare = [&](const ElfFile& after) {
    return CompareKernels(file, after, "addresses", "XE2", {}).status();
  };
  EXPECT_OK(compare(file));
  EXPECT_THAT(testing::ErrorOf(compare(WithMetadata(file, "16384", "1024"))), ::testing::HasSubstr("of 1024 bytes"));
  EXPECT_TRUE(absl::IsDataLoss(compare(WithMetadata(file, "arg_byvalue", "buffer_offset"))));
  EXPECT_TRUE(absl::IsInvalidArgument(compare(WithMetadata(file, "grf_count:", "grf_count: ["))));
  EXPECT_TRUE(absl::IsInvalidArgument(CompareKernels(file, file, "absent", "XE2", {}).status()));
}

TEST(CompareKernelsTest, SaysThatTheDisassemblerIsMissingOrCrashed) {
  const ElfFile file{.sections = {{.name = ".ze_info",
                                   .bytes = "kernels: [{name: k, execution_env: {grf_count: 128, simd_size: 16}}]"},
                                  {.name = ".text.k", .bytes = "code"}}};
  const testing::TempDir folder;
  const std::filesystem::path program = folder.path() / "iga64";
  const auto compare = [&] { return CompareKernels(file, file, "k", "XE2", {.iga64 = program}).status(); };
  EXPECT_TRUE(absl::IsUnavailable(compare())) << compare();
  std::ofstream(program) << "#!/bin/sh\nkill -SEGV $$\n";
  std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  EXPECT_TRUE(absl::IsUnavailable(compare()));
  EXPECT_THAT(testing::ErrorOf(compare()), ::testing::HasSubstr("crashed"));
}

}  // namespace
}  // namespace spillway::tools::emulate
