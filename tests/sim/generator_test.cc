#include "tools/gen/generator.h"

#include <algorithm>
#include <set>
#include <string>

#include "tests/support/fixtures.h"
#include "tools/gen/editor.h"
#include "tools/gen/reducer.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/validate.h"
#include "visa/legalize/legalize.h"
#include "visa/sim/compare.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

using testing::Must;

Kernel Generated(uint64_t seed, int instructions = 0, gen::GenOptions::Shape shape = gen::GenOptions::kMixed) {
  return Must(gen::GenerateKernel({seed, "", instructions, shape}));
}

int CountOf(const Kernel& kernel, Opcode opcode) {
  return static_cast<int>(std::count_if(kernel.instructions.begin(), kernel.instructions.end(),
                                        [opcode](const Instruction& inst) { return inst.opcode == opcode; }));
}

TEST(Generator, KernelsSurviveTheirTextForm) {
  for (int seed = 0; seed < 100; ++seed) {
    const auto shape = static_cast<gen::GenOptions::Shape>(seed % 2 == 0 ? 0 : seed / 2 % 5);
    const Kernel kernel = Must(gen::GenerateKernel(
        {static_cast<uint64_t>(seed), "", 0, shape, static_cast<gen::GenOptions::Forms>(seed % 3)}));
    const std::string text = PrintKernel(kernel);
    const Kernel read = testing::Parse(text);
    ASSERT_EQ(PrintKernel(read), text) << seed;
    if (CheckBanks(kernel).ok()) {
      ASSERT_OK(CompareRuns(kernel, read, {.runs = 2})) << seed;
    }
  }
}

TEST(Generator, DependsOnlyOnItsOptions) {
  EXPECT_EQ(PrintKernel(Generated(7)), PrintKernel(Generated(7)));
  EXPECT_NE(Generated(7).instructions.size(), Generated(8).instructions.size());
  EXPECT_EQ(Must(gen::GenerateKernel({.seed = 7, .platform = "dg2"})).target->name(), "DG2");
}

TEST(Generator, RefusesWhatItCannotMake) {
  EXPECT_THAT(testing::ErrorOf(gen::GenerateKernel({.platform = "GFX10"})), ::testing::HasSubstr("runs no kernels"));
  EXPECT_THAT(testing::ErrorOf(gen::GenerateKernel({.platform = "", .instructions = -1})),
              ::testing::HasSubstr("up to"));
}

TEST(Generator, FollowsTheSizeAndTheShape) {
  constexpr int kSize = 20'000;
  for (const gen::GenOptions::Shape shape :
       {gen::GenOptions::kMixed, gen::GenOptions::kOneBlock, gen::GenOptions::kManyBlocks, gen::GenOptions::kDeepLoops,
        gen::GenOptions::kHighPressure}) {
    const Kernel kernel = Generated(1, kSize, shape);
    EXPECT_NEAR(kernel.instructions.size(), kSize, kSize / 20.0);
    EXPECT_OK(BuildFlowGraph(kernel));
  }
  EXPECT_EQ(Generated(1, kSize, gen::GenOptions::kOneBlock).blocks.size(), 1);
  EXPECT_GT(Generated(1, kSize, gen::GenOptions::kManyBlocks).blocks.size(), kSize / 8);
}

// An allocator's fault can only be found if the value that it damages is sent out.
TEST(Generator, MostInstructionsAffectWhatIsSentOut) {
  constexpr int kTrials = 200;
  int noticed = 0;
  for (int seed = 0; seed < kTrials; ++seed) {
    const Kernel kernel = Generated(seed);
    Kernel damaged = kernel;
    Random random(seed);
    InstId victim;
    do {
      victim = InstId(random.Below(kernel.instructions.size()));
    } while (!IsArithmetic(kernel.instructions[victim].opcode));
    damaged.instructions[victim] = Instruction();
    noticed += CompareRuns(kernel, damaged, {}).ok() ? 0 : 1;
  }
  RecordProperty("noticed", noticed);
  EXPECT_GT(noticed, kTrials * 3 / 4);
}

TEST(Editor, ChangesAKernelALittleAndMostlyKeepsItValid) {
  constexpr int kTrials = 50;
  const Kernel original = Generated(1, 60);
  int changed = 0;
  int valid = 0;
  for (uint64_t seed = 0; seed < kTrials; ++seed) {
    const Kernel edited = Must(gen::EditKernel(original, {seed}));
    EXPECT_EQ(PrintKernel(edited), PrintKernel(Must(gen::EditKernel(original, {seed}))));
    EXPECT_NEAR(edited.instructions.size(), original.instructions.size(), 8);
    changed += PrintKernel(edited) != PrintKernel(original) ? 1 : 0;
    valid += Validate(edited).ok() ? 1 : 0;
  }
  EXPECT_GE(changed, kTrials * 4 / 5);
  EXPECT_GE(valid, kTrials * 9 / 10);
}

TEST(Reducer, KeepsOnlyWhatTheFailureNeeds) {
  const auto has_loop_and_dpas = [](const Kernel& kernel) {
    EXPECT_OK(Validate(kernel));
    EXPECT_OK(BuildFlowGraph(kernel));
    return CountOf(kernel, Opcode::kWhile) > 0 && CountOf(kernel, Opcode::kDpas) > 0;
  };
  int reduced = 0;
  for (int seed = 0; seed < 100; ++seed) {
    const Kernel kernel = Generated(seed);
    if (!has_loop_and_dpas(kernel)) continue;
    ++reduced;
    const Kernel small = gen::Reduce(kernel, has_loop_and_dpas);
    EXPECT_TRUE(has_loop_and_dpas(testing::Parse(PrintKernel(small))));
    // The two, the end of the kernel, and a call and a return for each subroutine on the way to them.
    EXPECT_EQ(small.instructions.size(), 3 + CountOf(small, Opcode::kCall) + CountOf(small, Opcode::kReturn))
        << PrintKernel(small);
    EXPECT_LE(small.variables.size(), 6);
  }
  EXPECT_GT(reduced, 0);
}

TEST(Reducer, ReturnsAKernelThatCannotShrink) {
  const Kernel kernel = Generated(3, 30);
  EXPECT_EQ(PrintKernel(gen::Reduce(kernel, [](const Kernel&) { return false; })), PrintKernel(kernel));
}

}  // namespace
}  // namespace spillway::visa
