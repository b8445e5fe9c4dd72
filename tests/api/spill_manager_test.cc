// The spill manager by itself, and what a backend is told about spill code.
#include <algorithm>

#include "spillway/spillway.h"
#include "tests/support/kernels.h"
#include "tools/gen/generator.h"
#include "visa/target/builtin.h"
#include "visa/target/target_json.h"
#include "visa/text/printer.h"

namespace spillway::testing {
namespace {

using ::testing::HasSubstr;

Kernel OwnPublicKernel(std::string_view name) { return Must(Kernel::Parse(PrintKernel(OwnKernel(name)))); }

Kernel TwoValues(const ParseOptions& options = {}) {
  return Must(Kernel::Parse(SmallKernelText("A B", R"(
      lzd (8) A(0,0)<1>:d X(0,0)<1;1,0>:d
      cbit (8) B(0,0)<1>:d X(0,0)<1;1,0>:d
      out A
      out B
      end)"),
                            options));
}

Variable Named(const Kernel& kernel, std::string_view name) { return kernel.FindVariable(name).value_or(Variable()); }

// Colours the files in turn, up to the first that has variables left over. Returns those.
absl::StatusOr<std::vector<Variable>> ColorFiles(const SpillManager& manager, std::vector<Assignment>& assignments) {
  std::vector<Variable> left;
  for (const File file : {File::kAddress, File::kFlag, File::kGrf}) {
    const RegisterGraph registers = Must(manager.Interference(file));
    const absl::StatusOr<GraphColoring> coloring = Color(registers.graph, registers.color_count);
    if (!coloring.ok()) return coloring.status();
    for (int node = 0; node < Count(registers.variables); ++node)
      assignments.push_back({registers.variables[node], coloring->colors[node] * registers.color_bytes});
    for (const int node : coloring->spilled) left.push_back(registers.variables[node]);
    if (!left.empty()) break;
  }
  return left;
}

absl::StatusOr<Result> RunClassicLoop(const Kernel& kernel, const SpillOptions& options = {}) {
  absl::StatusOr<SpillManager> manager = SpillManager::Create(kernel, options);
  while (manager.ok()) {
    std::vector<Assignment> assignments;
    const absl::StatusOr<std::vector<Variable>> left = ColorFiles(*manager, assignments);
    if (!left.ok()) return left.status();
    if (left->empty()) return manager->Finish(assignments);
    manager = manager->Spill(*left);
  }
  return manager.status();
}

TEST(Result, CanBeVerifiedAfterwards) {
  const Kernel kernel = Must(Kernel::Parse(SmallKernelText("V W",
                                                           "lzd (8) V(0,0)<1>:d X(0,0)<1;1,0>:d\n"
                                                           "fbl (8) W(0,0)<1>:d X(0,0)<1;1,0>:d\nout V\nout W\nend")));
  EXPECT_OK(Must(Allocate(kernel, {.force_spill_all = true})).Verify());
  const SpillManager manager = Must(SpillManager::Create(kernel, {.verify = false}));
  const auto with_w_at = [&](int grf) {
    const std::vector<Assignment> places = {{kernel.FindVariable("V").value(), 10 * 32},
                                            {kernel.FindVariable("W").value(), grf * 32},
                                            {kernel.FindVariable("END").value(), 120 * 32}};
    return Must(manager.Finish(places)).Verify();
  };
  EXPECT_OK(with_w_at(11));
  EXPECT_EQ(with_w_at(10).code(), absl::StatusCode::kDataLoss);
}

TEST(ClassicLoop, SpillsFlagsAddressedVariablesAndFrames) {
  for (const char* name : {"flags-tgllp-simd16", "topk-dg2-simd16", "treewalk-dg2-simd16_f0"}) {
    const Result result = Must(RunClassicLoop(OwnPublicKernel(name)));
    EXPECT_GT(result.statistics().fills + result.statistics().flag_and_address_spills, 0) << name;
  }
}

// Whole variables and one colour for each do not always fit, but what is given back has been verified.
TEST(ClassicLoop, SweepOfGeneratedKernels) {
  constexpr uint64_t kSeeds = 60;
  uint64_t spilled = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const Kernel kernel = Must(Kernel::Parse(PrintKernel(Must(gen::GenerateKernel({.seed = seed})))));
    const absl::StatusOr<Result> result = RunClassicLoop(kernel, {.budget = seed % 2 == 0 ? 0 : 64});
    if (result.ok()) spilled += result->statistics().fills != 0 ? 1 : 0;
    EXPECT_TRUE(result.ok() || absl::IsResourceExhausted(result.status())) << seed << ": " << result.status();
  }
  EXPECT_GT(spilled, kSeeds / 8);
}

TEST(SpillManagerApi, LeavesTheOldKernelAsItWas) {
  const Kernel kernel = TwoValues();
  const SpillManager before = Must(SpillManager::Create(kernel));
  const SpillManager after = Must(before.Spill(std::array{Named(kernel, "A")}));
  EXPECT_EQ(before.scratch_bytes(), 0);
  EXPECT_EQ(after.scratch_bytes(), 32);
  EXPECT_THAT(after.kernel().ToText(), HasSubstr("A+0:32"));
  EXPECT_THAT(ErrorOf(after.Spill(std::array{Named(kernel, "A")})), HasSubstr("spilled already"));
  EXPECT_THAT(ErrorOf(after.Spill(std::array{Variable{100000}})), HasSubstr("does not have"));
  EXPECT_EQ(Must(after.Spill(std::array{Named(kernel, "B")})).scratch_bytes(), 64);
}

TEST(SpillManagerApi, RefusesWrongRegisters) {
  const Kernel kernel = TwoValues();
  const SpillManager manager = Must(SpillManager::Create(kernel));
  std::vector<Assignment> good;
  ASSERT_TRUE(Must(ColorFiles(manager, good)).empty());
  EXPECT_OK(manager.Finish(good));
  const auto with_b_at = [&](std::optional<int> byte) {
    std::vector<Assignment> changed = good;
    std::erase_if(changed, [&](const Assignment& each) { return each.variable == Named(kernel, "B"); });
    if (byte) changed.push_back({Named(kernel, "B"), *byte});
    return manager.Finish(changed).status();
  };
  EXPECT_THAT(ErrorOf(with_b_at(std::nullopt)), HasSubstr("no register"));
  EXPECT_THAT(ErrorOf(with_b_at(0)), HasSubstr("r0, which is reserved"));
  EXPECT_THAT(ErrorOf(with_b_at(20 * 32 + 4)), HasSubstr("multiple of 32"));
  EXPECT_THAT(ErrorOf(with_b_at(128 * 32)), HasSubstr("beyond its file"));
  EXPECT_TRUE(absl::IsDataLoss(with_b_at(std::ranges::find(good, Named(kernel, "A"), &Assignment::variable)->byte)));
}

TEST(Intrinsics, HaveTheAllowedSizesAndNameTheirVariables) {
  const Kernel kernel = OwnPublicKernel("dpas_gemm_4x4-dg2-simd8");
  const Result result = Must(Allocate(kernel, {.stage = Stage::kIntrinsics, .verify = true, .spill_sizes = {1, 4}}));
  int wide = 0;
  for (const Instruction& inst : result.Instructions()) {
    if (!inst.slot) continue;
    EXPECT_THAT(inst.slot->rows, ::testing::AnyOf(1, 4));
    wide += inst.slot->rows / 4;
    ASSERT_FALSE(inst.moved.empty());
    EXPECT_NE(kernel.NameOf(inst.moved.back().variable), "");
    EXPECT_LE(inst.moved.back().operand_byte + inst.moved.back().size_bytes, 32 * inst.slot->rows);
  }
  EXPECT_GT(wide, 0);
  EXPECT_THAT(ErrorOf(Allocate(kernel, {.spill_sizes = {2}})), HasSubstr("1"));
}

TEST(Intrinsics, TheResultListsTheReservedRegisters) {
  const Result result =
      Must(Allocate(TwoValues(), {.reserved_grfs = {9}, .force_spill_all = true, .message = SpillMessage::kLsc}));
  EXPECT_THAT(result.reserved_grfs(), ::testing::IsSupersetOf({0, 9, result.spill_header_grf().value_or(-1)}));
  EXPECT_FALSE(Must(Allocate(TwoValues())).spill_header_grf());
}

TEST(TargetFiles, TheAlignmentOfAClassChangesTheAllocation) {
  const auto registers_with = [](int alignment) {
    visa::TargetDescription machine = Must(visa::BuiltinDescription("DG2"));
    std::ranges::find(machine.classes, "Row", &visa::ClassDescription::name)->alignment = alignment;
    const Kernel kernel = TwoValues({.target = Must(Target::FromJson(PrintTarget(machine)))});
    const Result result = Must(Allocate(kernel, {.verify = true}));
    return std::array{result.LocationsOf(Named(kernel, "A")).at(0).byte / 32 % 8,
                      result.LocationsOf(Named(kernel, "B")).at(0).byte / 32 % 8};
  };
  EXPECT_EQ(registers_with(8), (std::array{0, 0}));
  EXPECT_NE(registers_with(1), (std::array{0, 0}));
}

TEST(Logging, DecisionsComeOnlyWhenAskedFor) {
  const auto log_at = [](LogLevel level) {
    std::string log;
    const auto logger = [&](std::string_view line) { log += line; };
    EXPECT_OK(Allocate(TwoValues(), {.force_spill_all = true, .logger = logger, .log_level = level}));
    return log;
  };
  EXPECT_THAT(log_at(LogLevel::kPhases),
              ::testing::AllOf(HasSubstr("peak pressure"), ::testing::Not(HasSubstr("bytes at register"))));
  EXPECT_THAT(log_at(LogLevel::kDecisions), HasSubstr("spill 32 bytes at register"));
}

TEST(Logging, WhatALoggerThrowsIsIgnoredInSilence) {
  int lines = 0;
  const auto logger = [&](std::string_view) {
    if (++lines % 2 == 0) throw lines;
    throw std::runtime_error("cancelled");
  };
  const Kernel kernel = TwoValues();
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  const absl::StatusOr<Result> result = Allocate(kernel, {.verify = true, .logger = logger});
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "");
  EXPECT_OK(result);
  EXPECT_GT(lines, 2);
}

}  // namespace
}  // namespace spillway::testing
