// The ways in which spill code is known to go wrong. Each kernel in tests/kernels/hazards opens with its hazard.
//
// A test allocates its kernel, which the checker and the simulator must both accept. It then asserts that the
// hazardous situation did arise, mostly on an outline of the output such as `fill @2 spill`. There `@2` is the
// instruction marked `$2`, `.` is any other of the input, and `|` starts a block.
#include "regalloc/check/checker.h"
#include "regalloc/driver/allocate.h"
#include "tests/support/fixtures.h"
#include "visa/ir/footprint.h"
#include "visa/ir/message.h"
#include "visa/sim/compare.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"
#include "visa/text/printer.h"

namespace spillway::regalloc {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using visa::Footprint;
using visa::Instruction;
using visa::Port;
using visa::Role;

// Past the reach of HWord messages, so that no store can obey the mask.
const Options kFarSlots{.spill_offset_bytes = visa::kHwordReachBytes};

class Hazard {
 public:
  // `spilled` names the variables that are forced into memory.
  Hazard(std::string_view name, std::string_view spilled, Options options = {})
      : input_(testing::Load(testing::SourcePath(Concat("tests/kernels/hazards/", name, ".g4")))) {
    for (const std::string_view variable : Split(spilled, " "))
      options.force_spill.push_back(testing::HandleOf(input_, variable));
    allocation_ = testing::Must(Allocator().Allocate(input_, options));
    const int scratch_bytes = allocation_.scratch_bytes;
    EXPECT_EQ(Check(input_, output(), {options.budget, options.spill_offset_bytes, scratch_bytes}).reason, "");
    EXPECT_OK(visa::CompareRuns(
        input_, output(),
        {.runs = 20, .spill_offset_bytes = options.spill_offset_bytes, .scratch_bytes = scratch_bytes}));
  }

  const visa::Kernel& input() const { return input_; }
  const visa::Kernel& output() const { return allocation_.kernel; }
  int scratch_bytes() const { return allocation_.scratch_bytes; }
  const Statistics& stats() const { return allocation_.stats; }

  std::string Outline() const {
    std::string outline;
    for (const visa::Block& block : output().blocks) {
      outline += "| ";
      for (const visa::InstId id : block.instructions) outline += WordFor(output().instructions[id]);
    }
    return outline;
  }

  // The instruction marked `$mark`, or the nearest one of the role before or after it.
  const Instruction& At(int mark) const { return Near(mark, Role::kSource, 1); }
  const Instruction& FillBefore(int mark) const { return Near(mark, Role::kFill, -1); }
  const Instruction& SpillAfter(int mark) const { return Near(mark, Role::kSpill, 1); }

  Footprint BytesOf(int mark, Port port) const { return FootprintOf(At(mark), port, output().grf_bytes()); }
  int HomeOf(std::string_view variable) const {
    return output().variables[output().FindVariable(variable).value()].location;
  }

 private:
  static std::string WordFor(const Instruction& inst) {
    if (inst.role == Role::kSetup || inst.role == Role::kFrame || inst.role == Role::kGuard) return "";
    if (inst.inserted()) return Concat(inst.no_mask ? "" : "masked-", NameOf(inst.role), " ");
    return inst.source_id < 0 ? ". " : Concat("@", inst.source_id, " ");
  }

  const Instruction& Near(int mark, Role role, int direction) const {
    const std::vector<Instruction> code(output().instructions.begin(), output().instructions.end());
    int index = 0;
    while (code.at(index).inserted() || code.at(index).source_id != mark) ++index;
    while (code.at(index).role != role) index += direction;
    return output().instructions[visa::InstId(index)];
  }

  visa::Kernel input_;
  Allocation allocation_;
};

bool Apart(const Footprint& a, const Footprint& b) { return a.end <= b.begin || b.end <= a.begin; }

TEST(Hazard, HalfRowWrite) {
  EXPECT_THAT(Hazard("01_half_row_write", "V").Outline(), HasSubstr("@1 spill fill @2 spill fill @3"));
}

TEST(Hazard, StoreIgnoresMask) {
  const std::string near = Hazard("02_store_ignores_mask", "V H").Outline();
  EXPECT_THAT(near, HasSubstr("@1 masked-spill"));
  EXPECT_THAT(near, ContainsRegex("fill .*@2 spill"));
  EXPECT_THAT(Hazard("02_store_ignores_mask", "V", kFarSlots).Outline(), HasSubstr("fill @1 spill"));
}

TEST(Hazard, OnlyDefinitionInLoop) {
  EXPECT_THAT(Hazard("03_only_definition_in_loop", "V").Outline(), HasSubstr("@1 masked-spill"));
  EXPECT_THAT(Hazard("03_only_definition_in_loop", "V", kFarSlots).Outline(), ContainsRegex("fill [. ]*@1 spill"));
}

TEST(Hazard, WriteStraddlesRows) {
  const Hazard hazard("04_write_straddles_rows", "V");
  EXPECT_THAT(hazard.Outline(), ContainsRegex("@1 (spill )+fill (fill )?@2 spill"));
  EXPECT_EQ(hazard.BytesOf(1, Port::kDst).begin % 32, 16);
}

TEST(Hazard, HiddenIndirectWrite) {
  EXPECT_THAT(Hazard("05_hidden_indirect_write", "V").Outline(), HasSubstr("@1 spill fill @2 spill fill @3"));
}

TEST(Hazard, MaskedStoreThenNoMaskRead) {
  EXPECT_THAT(Hazard("06_masked_store_then_no_mask_read", "V").Outline(),
              HasSubstr("@1 spill @2 masked-spill fill @3"));
}

TEST(Hazard, MaskedWriteIsNoKill) {
  const Hazard hazard("07_masked_write_is_no_kill", "", {.budget = 8});
  EXPECT_THAT(hazard.Outline(), ContainsRegex("@1 [. ]*spill .*fill .*@2 .*@3"));
}

TEST(Hazard, RematUnderNarrowerMask) {
  const Hazard hazard("08_remat_under_narrower_mask", "", {.budget = 8});
  EXPECT_THAT(hazard.Outline(), HasSubstr("| remat @2"));
}

TEST(Hazard, LaneLayoutsDiffer) {
  const Hazard hazard("09_lane_layouts_differ", "");
  EXPECT_NE(hazard.BytesOf(2, Port::kDst).pitch, hazard.BytesOf(3, Port::kSrc0).pitch);
  EXPECT_TRUE(Apart(hazard.BytesOf(2, Port::kDst), hazard.BytesOf(3, Port::kSrc0)));
}

TEST(Hazard, FusedEuNoMask) {
  const Hazard hazard("10_fused_eu_no_mask", "V", {.stage = Stage::kAssembly});
  EXPECT_THAT(hazard.Outline(), HasSubstr("@1 spill |"));
  EXPECT_EQ(hazard.SpillAfter(1).predicate, visa::Predicate::kAny);
  EXPECT_OK(visa::CompareRuns(hazard.input(), hazard.output(), {.runs = 40, .fused_eus = true}));
}

TEST(Hazard, TemporaryTooSmall) {
  const Hazard hazard("11_temporary_too_small", "A D", {.stage = Stage::kIntrinsics});
  const Footprint source = hazard.BytesOf(1, Port::kSrc2);
  EXPECT_EQ(source.end - source.begin, 96);
  EXPECT_EQ(hazard.FillBefore(1).dst_rows, 2);
  EXPECT_EQ(hazard.SpillAfter(2).src0_rows, 4);
}

TEST(Hazard, OffsetLostOrAppliedTwice) {
  for (const std::string_view name : {"12_offset_in_variable", "12_offset_in_frame"}) {
    const Hazard hazard(name, "V");
    EXPECT_THAT(hazard.Outline(), ContainsRegex("fill .*@1 spill .*fill .*@2"));
    EXPECT_EQ(hazard.At(1).dst().offset % 32, 12);
    EXPECT_EQ(hazard.SpillAfter(1).frame_relative, hazard.input().IsFunction());
  }
}

TEST(Hazard, ForbiddenOverlap) {
  const Hazard hazard("13_forbidden_overlap", "V W TABLE R OLD");
  EXPECT_THAT(hazard.Outline(), ContainsRegex("fill @1 spill .*fill .*@2 spill .*fill @3 spill"));
  EXPECT_NE(hazard.At(1).dst().offset, hazard.At(1).src(0).offset);
  EXPECT_TRUE(Apart(hazard.BytesOf(2, Port::kDst), {hazard.HomeOf("TABLE"), hazard.HomeOf("TABLE") + 256}));
  EXPECT_TRUE(Apart(hazard.BytesOf(3, Port::kDst), hazard.BytesOf(3, Port::kSrc0)));
  EXPECT_TRUE(Apart(hazard.BytesOf(3, Port::kDst), hazard.BytesOf(3, Port::kSrc1)));
}

TEST(Hazard, OddSizedTargets) {
  EXPECT_THAT(Hazard("14_odd_sized_targets", "ONE THREE").Outline(),
              ContainsRegex("@1 spill .*@2 spill .*fill .*@3 .*@4"));
}

TEST(Hazard, AddressedPayload) {
  const Hazard hazard("15_addressed_payload", "V NEXT");
  EXPECT_THAT(hazard.Outline(), ContainsRegex("fill [. ]*@1 spill (fill )?@2 spill"));
  EXPECT_EQ(hazard.SpillAfter(1).src(1).offset, hazard.HomeOf("V"));
}

TEST(Hazard, AddressVector) {
  const Hazard hazard("16_address_vector", "A");
  EXPECT_THAT(hazard.Outline(), ContainsRegex("@1 (spill )+(fill )+@2 (fill )+@3"));
  EXPECT_EQ(hazard.At(2).src(0).offset % 8, 0);
  EXPECT_EQ(hazard.At(3).src(0).offset % 8, 4);
}

TEST(Hazard, FlagUpdates) {
  EXPECT_GT(Hazard("17_flag_updates", "").stats().flag_and_address_spills, 0);
  EXPECT_THAT(Hazard("17_flag_updates", "P0 P1").Outline(), ContainsRegex("fill [. ]*@1 spill (fill )*@2 spill"));
}

TEST(Hazard, IndirectAtTightestBudget) {
  constexpr int kBudget = 8;
  const Hazard hazard("18_indirect_at_tightest_budget", "", {.budget = kBudget});
  EXPECT_THAT(hazard.Outline(), ContainsRegex("fill .*@1 .*fill .*@2 .*fill .*@3"));
  EXPECT_EQ(hazard.HomeOf("LAST") + 128, kBudget * 32);
}

TEST(Hazard, StaleStore) {
  EXPECT_THAT(Hazard("19_stale_store", "V").Outline(), ContainsRegex("@1 spill .*@2 spill (fill )?@3 (fill )?@4"));
}

TEST(Hazard, ParallelMoves) {
  const Hazard hazard("20_parallel_moves", "V", {.budget = 7});
  EXPECT_THAT(hazard.Outline(), ContainsRegex("@1 spill (move )?fill @2"));
  EXPECT_FALSE(Apart(hazard.BytesOf(2, Port::kSrc1), hazard.BytesOf(1, Port::kDst)));
}

TEST(Hazard, FillAcrossMaskedStore) {
  EXPECT_THAT(Hazard("21_fill_across_masked_store", "V").Outline(), HasSubstr("fill @1 @2 masked-spill fill @3"));
}

TEST(Hazard, WriteBackAfterLoop) {
  const Hazard split("22_write_back_after_loop", "", {.budget = 8});
  EXPECT_THAT(split.Outline(), ContainsRegex(R"(@1 [. ]*spill .*fill .*\| @2 [. ]*\| \. (spill )?@3 .*fill .*@4)"));
  EXPECT_THAT(Hazard("22_write_back_after_loop", "V").Outline(), ContainsRegex(R"(fill @2 spill [. ]*\| \. fill @3)"));
}

TEST(Hazard, ConstantAtFullPressure) {
  const std::string outline = Hazard("23_constant_at_full_pressure", "", {.budget = 8}).Outline();
  EXPECT_THAT(outline, ContainsRegex("remat @2 .*remat @3"));
  EXPECT_THAT(outline, Not(HasSubstr("@1")));
}

TEST(Hazard, RematIgnoresWrites) {
  const std::string outline = Hazard("24_remat_ignores_writes", "", {.budget = 8}).Outline();
  EXPECT_THAT(outline, ContainsRegex("@1 .*spill .*@2 [. ]*spill .*fill .*@3 .*@4"));
  EXPECT_THAT(outline, Not(HasSubstr("remat")));
}

TEST(Hazard, SlotsOverlapOrOverrun) {
  const Hazard hazard("25_slots_overlap_or_overrun", "A B C");
  EXPECT_THAT(hazard.Outline(), HasSubstr("@1 spill spill "));
  EXPECT_EQ(hazard.scratch_bytes(), (1 + 2 + 3) * 32);
  const CheckOptions one_row_less{.scratch_bytes = hazard.scratch_bytes() - 32};
  EXPECT_EQ(Check(hazard.input(), hazard.output(), one_row_less).verdict, Verdict::kWrong);
}

}  // namespace
}  // namespace spillway::regalloc
