#include "regalloc/driver/spill_rounds.h"
#include "spill/plan/range_max.h"
#include "spill/ranges/occupancy.h"
#include "tests/support/kernels.h"
#include "visa/sim/compare.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

struct Spilled {
  visa::Kernel kernel;
  Bytes end;
};

Spilled SpillVariables(const visa::Kernel& kernel, std::span<const visa::VarId> variables) {
  const Options options;
  regalloc::SpillRounds rounds = Must(regalloc::SpillRounds::Start(kernel, options));
  EXPECT_OK(rounds.Spill(variables));
  return {rounds.job().kernel(), rounds.job().spill_end()};
}

// The inserted code of a kernel in which `name` is spilled, after the simulator has accepted it.
std::string SpillCodeOf(const visa::Kernel& kernel, std::string_view name) {
  const visa::Kernel spilled = SpillVariables(kernel, std::array{*kernel.FindVariable(name)}).kernel;
  EXPECT_OK(visa::CompareRuns(kernel, spilled, {}));
  std::string code;
  for (const visa::Instruction& inst : spilled.instructions) {
    const int rows = inst.src0_rows + inst.dst_rows;
    if (inst.role == visa::Role::kRemat) code += "remat ";
    if (inst.role == visa::Role::kFill) Append(code, "fill", rows, " ");
    if (inst.role == visa::Role::kSpill) Append(code, inst.no_mask ? "store" : "masked", rows, " ");
  }
  return std::string(Trim(code));
}

constexpr std::string_view kOverwrittenInABranch = R"(
    mul (8) V(0,0)<1>:f X(0,0)<1;1,0>:f 2.0:f
    cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (P.0) goto (8) done done
    mul (8) V(0,0)<TYPE X(0,0)<1;1,0>:f 3.0:f
  done:
    join (8)
    out V
    end)";

visa::Kernel OverwrittenInABranch(std::string_view region_and_type) {
  std::string body(kOverwrittenInABranch);
  return SmallKernel("V", body.replace(body.find("TYPE"), 4, region_and_type));
}

TEST(SpillManager, AFirstMaskedWriteNeedsNoFill) {
  EXPECT_EQ(SpillCodeOf(SmallKernel("V", "not (8) V(0,0)<1>:d X(0,0)<1;1,0>:d\nout V\nout V\nend"), "V"),
            "store1 fill1 fill1");
}

TEST(SpillManager, MovesOnlyTheRowsThatAnOperandTouches) {
  const visa::Kernel kernel =
      SmallKernel("W:128", "sends.ugm (8) W(0,0):d OUT(0,0) null 0x0:ud 0x2403500:ud\nout W(2,0)\nend");
  EXPECT_EQ(SpillCodeOf(kernel, "W"), "store1 fill1");
}

TEST(SpillManager, APartialOrPredicatedWriteMergesWithTheOldBytes) {
  for (const std::string_view write :
       {"mov (4) V(0,4)<1>:d 0x1:d", "mov (8) V(0,0)<2>:w 0x1:w", "(P.0) mov (8) V(0,0)<1>:d 0x1:d"}) {
    const std::string body = Concat("cmp (8) (gt)P.0 V(0,0)<1>:d X(0,0)<1;1,0>:d 0x0:w\n", write, "\nout V\nend");
    EXPECT_EQ(SpillCodeOf(SmallKernel("V", body), "V"), "store1 fill1 store1 fill1") << write;
  }
}

TEST(SpillManager, ParkedChannelsNeedAMaskedStoreOrAMerge) {
  EXPECT_EQ(SpillCodeOf(OverwrittenInABranch("1>:f"), "V"), "store1 masked1 fill1");
  EXPECT_EQ(SpillCodeOf(OverwrittenInABranch("2>:hf"), "V"), "store1 fill1 store1 fill1");
}

TEST(SpillManager, RepeatsAScalarImmediate) {
  const visa::Kernel kernel = SmallKernel(
      "S:4 V", "(W) mov (1) S(0,0)<1>:d 0x7:d\nadd (8) V(0,0)<1>:d X(0,0)<1;1,0>:d S(0,0)<0;1,0>:d\nout V\nend");
  EXPECT_EQ(SpillCodeOf(kernel, "S"), "remat");
}

TEST(SpillManager, ValuesThatNeverMeetShareASlot) {
  const visa::Kernel kernel = SmallKernel(
      "U V", "cbit (8) U(0,0)<1>:d X(0,0)<1;1,0>:d\nout U\nlzd (8) V(0,0)<1>:d X(0,0)<1;1,0>:d\nout V\nend");
  EXPECT_EQ(SpillVariables(kernel, std::array{*kernel.FindVariable("U"), *kernel.FindVariable("V")}).end, Bytes{32});
}

TEST(SpillManager, SpillsEveryVariableOfARealKernel) {
  const visa::Kernel kernel = OwnKernel("interp-tgllp-simd16");
  std::vector<visa::VarId> all;
  for (const visa::VarId id : kernel.variables.ids()) {
    const visa::Variable& variable = kernel.variables[id];
    const bool is_free =
        !variable.alias.valid() && !variable.placed() && !variable.no_spill && variable.builtin == visa::Builtin::kNone;
    if (is_free && IsAllocated(variable.file)) all.push_back(id);
  }
  const visa::Kernel spilled = SpillVariables(kernel, all).kernel;
  EXPECT_GT(CountRole(spilled, visa::Role::kFill), 100);
  EXPECT_OK(visa::CompareRuns(kernel, spilled, {}));
}

TEST(Containers, AgreeWithPlainArrays) {
  constexpr int kTicks = 600;
  Random random(1);
  std::vector<int> values(kTicks);
  std::vector<RegisterSet> taken(kTicks);
  spill::RangeMax maxima;
  spill::Occupancy occupancy;
  maxima.Reset(values);
  occupancy.Reset(kTicks, 192);
  for (int round = 0; round < 2000; ++round) {
    const int begin = random.Below(kTicks);
    const int end = random.Between(begin + 1, std::min(kTicks, begin + random.OneOf({4, 40, kTicks})));
    const int reg = random.Between(120, 130);
    const RegisterSet rows = RegisterSet::Range(reg, reg + 3);
    const bool take = random.Percent(50);
    RegisterSet expected;
    for (int tick = begin; tick < end; ++tick) expected |= taken[tick];
    ASSERT_EQ(occupancy.TakenIn({begin, end}), expected);
    ASSERT_EQ(maxima.Max(begin, end), *std::max_element(&values[begin], values.data() + end));
    // Nothing may be taken twice.
    if (!take || (expected & rows).Any()) occupancy.Release({begin, end}, reg, 3);
    if (take) occupancy.Take({begin, end}, reg, 3);
    maxima.Add(begin, end, take ? 2 : -3);
    for (int tick = begin; tick < end; ++tick) {
      taken[tick] = take ? taken[tick] | rows : taken[tick] & ~rows;
      values[tick] += take ? 2 : -3;
    }
  }
}

}  // namespace
}  // namespace spillway::testing
