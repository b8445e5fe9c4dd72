// Whole collections of kernels, in every mode, with every result verified.
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "regalloc/driver/prepare.h"
#include "regalloc/driver/verify.h"
#include "tests/support/kernels.h"
#include "tools/cli/inputs.h"
#include "tools/stress/stress.h"
#include "visa/analysis/cycles.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::testing {
namespace {

struct SweepMode {
  std::string name;
  Options options;
};

std::ostream& operator<<(std::ostream& out, const SweepMode& mode) { return out << mode.name; }

std::vector<SweepMode> SweepModes() {
  return {{"Default", {}},
          {"Linear", {.tier = Tier::kLinear}},
          {"Assembly", {.stage = Stage::kAssembly}},
          {"Budget64", {.budget = 64}},
          {"ForcedSpills", {.force_spill_all = true}},
          {"LargeOffset", {.spill_offset_bytes = 131'072}},
          {"Oword", {.message = SpillMessage::kOword}},
          {"Lsc", {.message = SpillMessage::kLsc}}};
}

bool HasIndirectOperand(const visa::Kernel& kernel) {
  return std::ranges::any_of(kernel.instructions, [](const visa::Instruction& inst) {
    return std::ranges::any_of(inst.operands, [](const visa::Operand& operand) { return operand.indirect; });
  });
}

void VerifyFolder(const std::filesystem::path& folder, Options options) {
  options.verify = true;
  regalloc::Allocator allocator;
  int verified = 0;
  int refused = 0;
  for (const auto& path : FilesIn(folder, ".g4")) {
    const visa::Kernel kernel = Load(path);
    if (options.message && !kernel.target->Has(*regalloc::MessageOf(options))) continue;
    if (options.spill_offset_bytes >= kernel.target->intel().max_scratch_bytes) continue;
    const absl::StatusOr<regalloc::Allocation> result = allocator.Allocate(kernel, options);
    // A small budget may be too small for the indirect targets of one instruction.
    if (options.budget != 0 && !result.ok() && HasIndirectOperand(kernel)) {
      EXPECT_EQ(stress::JustifyRefusal(kernel, options, result.status()), stress::Refusal::kGrfs) << result.status();
      ++refused;
      continue;
    }
    EXPECT_OK(result.ok() ? Verify(kernel, *result, options) : result.status());
    ++verified;
  }
  EXPECT_GT(verified, 10);
  EXPECT_LE(20 * refused, verified);
}

class Sweep : public ::testing::TestWithParam<SweepMode> {};

TEST_P(Sweep, OwnKernels) { VerifyFolder(SourcePath("tests/kernels/own"), GetParam().options); }

TEST(CommonSweep, KernelsVerifyWithAllRegistersAndWithFew) {
  const std::vector<std::filesystem::path> files = FilesIn(SourcePath("tests/kernels/common"), ".visaasm");
  ASSERT_EQ(files.size(), 12);
  for (const auto& path : files) {
    const visa::Kernel kernel = Must(tools::LoadKernel(path.string(), {}));
    EXPECT_LE(AllocateVerified(kernel).stats.weighted_rows,
              AllocateVerified(kernel, {.budget = 72}).stats.weighted_rows)
        << path;
  }
}

TEST_P(Sweep, Corpus) {
  REQUIRE_SHARED();
  VerifyFolder(SharedPath("corpus/kernels"), GetParam().options);
}

INSTANTIATE_TEST_SUITE_P(Modes, Sweep, ::testing::ValuesIn(SweepModes()),
                         [](const auto& each) { return each.param.name; });

class CurrentSweep : public Sweep {};

TEST_P(CurrentSweep, OwnKernels) {
  for (const auto& path : FilesIn(SourcePath("tests/kernels/current"), ".g4")) {
    const visa::Kernel kernel = Load(path);
    if (GetParam().options.spill_offset_bytes >= kernel.target->intel().max_scratch_bytes) continue;
    EXPECT_NO_THROW(AllocateVerified(kernel, GetParam().options)) << path;
  }
}

TEST_P(CurrentSweep, Corpus) {
  REQUIRE_SHARED();
  VerifyFolder(SharedPath("current/kernels"), GetParam().options);
}

INSTANTIATE_TEST_SUITE_P(Modes, CurrentSweep,
                         ::testing::Values(SweepMode{"Default", {}}, SweepMode{"Linear", {.tier = Tier::kLinear}},
                                           SweepMode{"Assembly", {.stage = Stage::kAssembly}},
                                           SweepMode{"ForcedSpills", {.force_spill_all = true}},
                                           SweepMode{"LargeOffset", {.spill_offset_bytes = 262'144}}),
                         [](const auto& each) { return each.param.name; });

// `run(seed, allocator)` is one round. Few may end in a refusal, and most have to spill.
template <typename Run>
void ExpectSeedsVerify(int first, int count, Run run) {
  regalloc::Allocator allocator;
  int verified = 0;
  int spilled = 0;
  for (int seed = first; seed < first + count; ++seed) {
    const stress::StressResult result = run(static_cast<uint64_t>(seed), allocator);
    EXPECT_OK(result.status) << "seed " << seed << (result.failed ? " with " + FlagsOf(*result.failed) : "");
    verified += result.verified ? 1 : 0;
    spilled += result.spilled ? 1 : 0;
  }
  EXPECT_GE(100 * verified, 85 * count);
  EXPECT_GT(2 * spilled, count);
}

stress::StressResult CommonForms(uint64_t seed, regalloc::Allocator& allocator) {
  return stress::StressOnce({.seed = seed}, allocator);
}
stress::StressResult AnyForms(uint64_t seed, regalloc::Allocator& allocator) {
  return stress::StressOnce({.seed = seed, .forms = gen::GenOptions::kAny}, allocator);
}

TEST(Generated, AFewKernelsVerify) { ExpectSeedsVerify(1, 20, AnyForms); }
TEST(GeneratedSweep, KernelsOfCommonFormsVerify) { ExpectSeedsVerify(1, 300, CommonForms); }
TEST(GeneratedSweep, KernelsOfAnyFormVerify) { ExpectSeedsVerify(21, 1000, AnyForms); }

TEST(GeneratedSweep, KernelsOfLegalFormsAllocateAsTheyStand) {
  regalloc::Allocator allocator;
  for (uint64_t seed = 0; seed < 300; ++seed)
    EXPECT_OK(allocator.Allocate(Must(gen::GenerateKernel({.seed = seed, .forms = gen::GenOptions::kLegal})), {}))
        << seed;
}

TEST(EditedSweep, OwnKernelsVerify) {
  constexpr int kPressure = 60;
  const std::array originals = {OwnKernel("treewalk-pvc-simd32_f0"), OwnKernel("funcptr-dg2-simd8"),
                                OwnKernel("subcalls-dg2-simd16"), OwnKernel("flags-tgllp-simd16")};
  ExpectSeedsVerify(0, 100, [&](uint64_t seed, regalloc::Allocator& allocator) {
    return stress::StressEdit(originals[seed % originals.size()], kPressure, seed, allocator);
  });
}

TEST(Refusals, NeedTheCauseThatTheErrorClaims) {
  using stress::JustifyRefusal;
  const visa::Kernel kernel =
      SmallKernel("V:256", "(W) sends.ugm (1) V(0,0):d OUT(0,0) null 0x0:ud 0x280f500:ud\nout V\nend");
  const Options tight{.budget = 8};
  const Options far{.force_spill_all = true, .spill_offset_bytes = 1 << 18};
  const absl::Status no_grfs = regalloc::Allocator().Allocate(kernel, tight).status();
  const absl::Status no_scratch = regalloc::Allocator().Allocate(kernel, far).status();
  EXPECT_EQ(JustifyRefusal(kernel, tight, no_grfs), stress::Refusal::kGrfs);
  EXPECT_EQ(JustifyRefusal(kernel, far, no_scratch), stress::Refusal::kScratch);
  EXPECT_EQ(JustifyRefusal(kernel, far, no_grfs), std::nullopt);
  EXPECT_EQ(JustifyRefusal(kernel, tight, no_scratch), std::nullopt);
  EXPECT_EQ(JustifyRefusal(kernel, {.budget = 14}, no_grfs), std::nullopt);
  for (const absl::StatusCode code : {absl::StatusCode::kResourceExhausted, absl::StatusCode::kInvalidArgument,
                                      absl::StatusCode::kInternal, absl::StatusCode::kAborted})
    EXPECT_EQ(JustifyRefusal(kernel, tight, absl::Status(code, "no")), std::nullopt);
}

TEST(Refusals, LeadToLooserOptionsUntilTheKernelVerifies) {
  regalloc::Allocator allocator;
  const stress::StressResult result =
      stress::RunTrial({.kernel = OwnKernel("topk-dg2-simd16"), .options = {.budget = 2}}, allocator);
  EXPECT_OK(result.status);
  EXPECT_TRUE(result.verified);
  EXPECT_THAT(result.refusals, ::testing::Contains(stress::Refusal::kGrfs));
}

TEST(Determinism, AnAllocatorRepeatsItself) {
  regalloc::Allocator allocator;
  const visa::Kernel kernel = OwnKernel("interp-pvc-simd32");
  const std::string first = PrintKernel(Must(allocator.Allocate(kernel, {})).kernel);
  ASSERT_OK(allocator.Allocate(OwnKernel("topk-dg2-simd16"), {.budget = 80}));
  EXPECT_EQ(PrintKernel(Must(allocator.Allocate(kernel, {})).kernel), first);
}

struct Cost {
  double cycles = 0;
  double rows = 0;
};

Cost CostOf(const std::filesystem::path& path) {
  const regalloc::Allocation result = Must(regalloc::Allocator().Allocate(Load(path), {}));
  const visa::LoopForest loops = Must(FindLoops(result.kernel, Must(BuildFlowGraph(result.kernel))));
  return {EstimateCycles(result.kernel, loops), result.stats.weighted_rows};
}

// A heuristic may move one kernel a little, but not all of them. SPILLWAY_REPIN=1 writes the table anew.
TEST(PinnedSweep, OwnKernelsStayUnderTheirCeilings) {
  const std::vector<std::filesystem::path> files = FilesIn(SourcePath("tests/kernels/own"), ".g4");
  const std::filesystem::path pinned = SourcePath("tests/kernels/own/costs.tsv");
  if (std::getenv("SPILLWAY_REPIN") != nullptr) {
    std::ofstream table(pinned);
    table << "name\tcycles\trows\n";
    for (const auto& path : files)
      table << Concat(path.stem().string(), "\t", CostOf(path).cycles, "\t", CostOf(path).rows, "\n");
  }
  std::istringstream table(Slurp(pinned));
  std::string name;
  std::getline(table, name);
  double log_of_ratios = 0;
  for (const auto& path : files) {
    Cost before;
    table >> name >> before.cycles >> before.rows;
    ASSERT_EQ(name, path.stem().string());
    const Cost now = CostOf(path);
    EXPECT_LE(now.cycles, 1.05 * before.cycles) << name;
    EXPECT_LE(now.rows, 1.1 * before.rows) << name;
    log_of_ratios += std::log(now.cycles / before.cycles);
  }
  EXPECT_LE(std::exp(log_of_ratios / static_cast<double>(files.size())), 1.01);
}

}  // namespace
}  // namespace spillway::testing
