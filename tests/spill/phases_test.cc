// The planner, repair, slots and transfers, each on problems that are small enough to work out by hand.
#include "tests/spill/small_problem.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"
#include "visa/target/stalls.h"
#include "visa/target/target_json.h"

namespace spillway::testing {
namespace {

using host::PlaceKind;

std::string EditsOf(int vgprs, std::string_view code) {
  SmallProblem small(vgprs);
  small.Add(code);
  return small.Describe(small.Allocate());
}

host::Machine Edited(std::string_view name, const std::function<void(visa::TargetDescription&)>& edit) {
  visa::TargetDescription description = Must(visa::BuiltinDescription(name));
  edit(description);
  return Must(host::Machine::FromJson(visa::PrintTarget(description)));
}

TEST(Planner, EvictsNothingThatFits) { EXPECT_EQ(EditsOf(3, "a= b= c= =abc"), ""); }

TEST(Planner, EvictsTheValueWhoseNextUseIsFurthest) {
  EXPECT_EQ(EditsOf(2, "a= b= c= =c =b d= =db =a"), "spill a@1, fill a@7");
  EXPECT_EQ(EditsOf(2, "a= b= c= =c =a d= =da =b"), "spill b@2, fill b@7");
}

TEST(Planner, KeepsSpillCodeOutOfALoop) {
  SmallProblem small(2);
  small.Add("a= b= { c=b =bc } =b =a");
  const host::Answer answer = small.Allocate();
  ASSERT_EQ(answer.edits.size(), 2U);
  EXPECT_EQ(answer.edits[0].block, 0);
  EXPECT_EQ(answer.edits[1].block, 2);
}

TEST(Planner, RepeatsAValueRatherThanStoreAnother) {
  EXPECT_EQ(EditsOf(2, "a~ b= c= =bc =ab"), "no definition@0, repeat a@4");
}

TEST(Transfers, AValueIsStoredOnceForAllItsFills) {
  EXPECT_EQ(EditsOf(2, "a= b= c= =bc =a b= c= =bc =a"), "spill a@1, fill a@4, fill a@8");
}

TEST(Transfers, AValueThatIsWrittenAgainIsStoredAgain) {
  EXPECT_EQ(EditsOf(2, "a= b= c= =bc a=a b= c= =bc =a"), "spill a@1, fill a@4, spill a@5, fill a@8");
}

TEST(Transfers, ACopyVanishes) { EXPECT_EQ(EditsOf(2, "a= b= c:=a =bc"), "no copy@2"); }

TEST(Transfers, ComeOnlyInTheSizesThatAreAllowed) {
  SmallProblem small(8);
  small.problem.files[0].spill_sizes = {1, 2};
  small.Declare('a', "VReg_256").size_bytes = 20;
  small.Declare('b', "VReg_256");
  small.Add("a= b= =b =a");
  std::vector<int> sizes;
  for (const host::Edit& edit : small.Allocate().edits) sizes.push_back(edit.size_bytes);
  EXPECT_THAT(sizes, ::testing::ElementsAre(8, 8, 4, 8, 8, 4));
}

TEST(Slots, AreSharedOnlyByValuesThatNeverMeet) {
  SmallProblem apart(1);
  apart.Add("a= b= =b =a c= d= =d =c");
  EXPECT_EQ(apart.Allocate().spill_bytes, 4);
  SmallProblem together(1);
  together.Add("a= c= d= =d =c =a");
  EXPECT_EQ(together.Allocate().spill_bytes, 8);
}

TEST(Slots, NeighboursTravelTogether) {
  SmallProblem small(2);
  small.Declare('w', "VReg_64");
  small.Add("ab= w= =w =ab");
  const host::Answer answer = small.Allocate();
  ASSERT_EQ(answer.edits.size(), 2U) << small.Describe(answer);
  EXPECT_EQ(answer.edits[1].size_bytes, 8);
  EXPECT_EQ(answer.edits[1].part_count, 2);
}

// The value starts in the middle one of three registers, and then a pair needs two that adjoin.
SmallProblem Fragmented() {
  SmallProblem small(3);
  small.Declare('w', "VReg_64");
  small.Add("a= w= =w =a");
  small.problem.operands[0] = small.problem.operands[0].In(1);
  return small;
}

TEST(Repair, MovesAValueOutOfTheWay) {
  const SmallProblem small = Fragmented();
  EXPECT_THAT(small.Describe(small.Allocate()), ::testing::MatchesRegex("move a@1(, move a@3)?"));
}

TEST(Repair, GoesThroughMemoryInABankWithNoMove) {
  SmallProblem small = Fragmented();
  small.machine = Edited("GFX10", [](visa::TargetDescription& machine) {
    std::erase_if(machine.transfers, [](const auto& each) { return each.from == "VGPR" && each.to == "VGPR"; });
  });
  EXPECT_THAT(small.Describe(small.Allocate()), ::testing::StartsWith("spill a@1, fill a@"));
}

TEST(Repair, NamesAnInstructionWhoseOperandsDoNotFit) {
  SmallProblem small(2);
  small.Add("a= b= c= =abc");
  const absl::Status error = host::Allocate(small.machine, small.problem).status();
  EXPECT_TRUE(absl::IsResourceExhausted(error));
  EXPECT_EQ(host::CulpritOf(error).instruction, 3);
}

TEST(Banks, AClassGivesItsAlignment) {
  for (const int alignment : {1, 2, 4}) {
    SmallProblem small(alignment + 2);
    small.machine = Edited("GFX10", [&](visa::TargetDescription& machine) {
      std::ranges::find(machine.classes, "VReg_64", &visa::ClassDescription::name)->alignment = alignment;
    });
    small.problem.files[0].reserved.words[0] |= 1;
    small.Declare('w', "VReg_64");
    small.Add("w= =w");
    EXPECT_EQ(small.RegisterOf(small.Allocate(), 0), alignment);
  }
}

TEST(Banks, ScalarsSpillToVectorsAndThoseToMemory) {
  SmallProblem small(1);
  small.Limit("sgpr", 1);
  small.Declare('s', "SReg_32");
  small.Declare('t', "SReg_32");
  small.Add("s= t= v= =v =t =s");
  const host::Answer answer = small.Allocate();
  EXPECT_THAT(small.Describe(answer), ::testing::MatchesRegex("spill s@1, spill s@1, fill s@., fill s@5"));
  EXPECT_EQ(answer.edits[0].from.file, small.machine.FindFile("sgpr"));
  EXPECT_EQ(answer.edits[0].to.file, small.machine.FindFile("vgpr"));
  EXPECT_EQ(answer.edits[1].to.kind, PlaceKind::kMemory);
}

TEST(Banks, ABankThatDoesNotSpillRefuses) {
  SmallProblem small(1);
  small.machine = Edited("GFX10", [](visa::TargetDescription& machine) { machine.banks.back().spills_to = ""; });
  small.Add("a= b= =b =a");
  EXPECT_TRUE(absl::IsResourceExhausted(host::Allocate(small.machine, small.problem).status()));
}

TEST(Banks, TheReadRuleOfGfx10LowersItsStalls) {
  SmallProblem small(64);
  Random random(1);
  const auto pick = [&](int first) { return static_cast<char>('a' + first + random.Below(8)); };
  for (char name = 'a'; name < 'a' + 24; ++name) small.Add(std::string{name, '='});
  for (int count = 0; count < 30; ++count) small.Add(std::string{'=', pick(0), pick(8), pick(16)});
  const visa::ReadGeometry reads = Must(visa::BuiltinDescription("GFX10")).files[0].reads;
  const auto count_stalls = [&] {
    const host::Answer answer = small.Allocate();
    int stalls = 0;
    for (int id = 24; id < Count(small.problem.instructions); ++id) {
      const auto read = [&](int operand) { return visa::RegisterRead{small.RegisterOf(answer, id, operand)}; };
      stalls += StallsOf(reads, std::array{read(0), read(1), read(2)});
    }
    return stalls;
  };
  const int with_rule = count_stalls();
  small.machine = Edited("GFX10", [](visa::TargetDescription& machine) { machine.files[0].reads = {}; });
  EXPECT_LT(2 * with_rule, count_stalls());
}

}  // namespace
}  // namespace spillway::testing
