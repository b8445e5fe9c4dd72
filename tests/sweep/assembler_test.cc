// Whole collections of allocated kernels, through Intel's assembler.
#include <set>

#include "regalloc/driver/allocate.h"
#include "regalloc/driver/grf_modes.h"
#include "tests/support/driver.h"
#include "tests/support/iga.h"
#include "tests/support/shell.h"
#include "visa/asm/assembly.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"
#include "visa/text/reader.h"

namespace spillway::visa {
namespace {

// No iga64 takes a higher GRF.
constexpr int kMostAssembledGrfs = 256;

using AssembledModes = std::set<std::pair<std::string, int>>;

// A kernel may not fit into a mode that is smaller than its own.
void ExpectAssembles(const Kernel& input, int grf_count, const Options& options, AssembledModes& done) {
  const absl::StatusOr<Kernel> resized = regalloc::WithGrfCount(input, grf_count);
  const auto allocation = resized.ok() ? regalloc::Allocator().Allocate(*resized, options) : resized.status();
  if (!allocation.ok() && grf_count < input.grf_count) return;
  ASSERT_OK(allocation);
  const Kernel lowered = testing::Must(LowerForAssembly(allocation->kernel));
  const Assembly assembly = testing::Must(PrintAssembly(lowered, {Contains(input.path, "int8") ? "s8.s8" : "bf.bf"}));
  EXPECT_THAT(testing::Iga(lowered).Assemble(assembly.text), ::testing::IsEmpty()) << input.path << " in " << grf_count;
  done.emplace(input.target->name(), grf_count);
}

TEST(Assembler, OfTodayTakesEveryPlatformInEveryModeUpTo256Grfs) {
  REQUIRE_TODAYS_DRIVER();
  std::vector<Kernel> kernels;
  for (const char* folder : {"tests/kernels/own", "tests/kernels/current"}) {
    for (const auto& path : testing::FilesIn(testing::SourcePath(folder), ".g4")) {
      kernels.push_back(testing::Load(path));
      if (kernels.back().target->name() == "PVCXT")
        kernels.push_back(testing::Must(ReadKernel(testing::Slurp(path), {.path = path.string(), .platform = "PVC"})));
    }
  }
  AssembledModes done;
  for (const Kernel& kernel : kernels) {
    for (const int grfs : regalloc::GrfCountsOf(kernel)) {
      if (grfs <= kMostAssembledGrfs) ExpectAssembles(kernel, grfs, {}, done);
    }
    ExpectAssembles(kernel, std::min(kernel.grf_count, kMostAssembledGrfs), {.force_spill_all = true}, done);
  }
  for (const std::string_view name : BuiltinTargetNames()) {
    const auto target = testing::Must(BuiltinTarget(name));
    if (!target->description().intel) continue;
    for (const int grfs : target->FileOf(File::kGrf).registers)
      EXPECT_TRUE(grfs > kMostAssembledGrfs || done.contains({std::string(name), grfs})) << name << " in " << grfs;
  }
}

TEST(Assembler, OfTodayTakesTheCorpus) {
  REQUIRE_SHARED();
  REQUIRE_TODAYS_DRIVER();
  AssembledModes done;
  for (const char* folder : {"corpus/kernels", "current/kernels"}) {
    for (const auto& path : testing::FilesIn(testing::SharedPath(folder), ".g4")) {
      const Kernel kernel = testing::Load(path);
      ExpectAssembles(kernel, std::min(kernel.grf_count, kMostAssembledGrfs), {}, done);
    }
  }
  EXPECT_GT(done.size(), 9);
}

TEST(Assembler, OfTheSystemTakesThePlatformsUpToPvc) {
  REQUIRE_PROGRAM("iga64");
  AssembledModes done;
  for (const auto& path : testing::FilesIn(testing::SourcePath("tests/kernels/own"), ".g4")) {
    const Kernel kernel = testing::Load(path);
    if (!Contains(path.filename().string(), "-xe")) ExpectAssembles(kernel, kernel.grf_count, {}, done);
  }
  EXPECT_GE(done.size(), 3);
}

}  // namespace
}  // namespace spillway::visa
