// Small problems, each of a kind that a host has met, with the answer that it should get.
#include "tests/host/interpreter.h"
#include "tests/host/machines.h"
#include "tests/support/fixtures.h"
#include "tools/stress/brute_force.h"

namespace spillway::testing {
namespace {

using host::EditKind;
using host::InstructionKind;
using host::Operand;
using ::testing::HasSubstr;

class HostCase : public ::testing::Test {
 protected:
  void Load(const std::string& name) {
    std::tie(machine_, problem_) = Must(host::FromText(Slurp(SourcePath("tests/host/cases/" + name + ".json"))));
  }
  // One block on the scalar machine, with so many registers and variables.
  void Start(int registers, int variables) {
    problem_ = {.files = {{.reserved = host::RegisterMask::Range(registers, 24 - registers)}}};
    problem_.variables.assign(variables, {machine_.FindClass("Word")});
    problem_.AddBlock();
  }
  void Solve() {
    answer_ = Must(host::Allocate(machine_, problem_));
    EXPECT_OK(host::Check(machine_, problem_, answer_));
    for (int seed = 0; seed < 4; ++seed) EXPECT_EQ(FindDifference(machine_, problem_, answer_, seed), "");
  }
  void Solve(const std::string& name) {
    Load(name);
    Solve();
  }
  int Edits(EditKind kind) const {
    return static_cast<int>(std::ranges::count(answer_.edits, kind, &host::Edit::kind));
  }
  std::string Fault() const { return ErrorOf(host::Check(machine_, problem_, answer_)); }

  host::Machine machine_ = MachineOf(MachineKind::kScalar);
  host::Problem problem_;
  host::Answer answer_;
};

TEST_F(HostCase, IsAllocatedWhereThereIsRoom) {
  for (const char* name : {"repeat-unproved", "subroutine-result", "refused-in-place", "input-tuple-in",
                           "only-at-calls", "only-at-calls-many"}) {
    SCOPED_TRACE(name);
    Solve(name);
    EXPECT_EQ(stress::FindRoom(machine_, problem_, 0), stress::Room::kEnough);
  }
}

TEST_F(HostCase, IsRefusedWhereThereIsNone) {
  Load("refused-in-place");
  problem_.operands[2].overlap = host::Overlap::kApart;
  EXPECT_THAT(ErrorOf(host::Allocate(machine_, problem_)), HasSubstr("instruction 2: its operands need"));
  EXPECT_EQ(stress::FindRoom(machine_, problem_, 0), stress::Room::kTooLittle);
}

// It gives its register to the result, and is filled for the next instruction just after that result is stored.
TEST_F(HostCase, ASourceThatEndsEarlyKeepsItsSlotUntilItsFill) {
  Start(2, 3);
  problem_.AddInstruction({}, {Operand::Write(0), Operand::Write(1)});
  problem_.AddInstruction({}, {Operand::Read(0), Operand::Read(1), Operand::Write(2)});
  problem_.AddInstruction({}, {Operand::Read(0), Operand::Read(1)});
  problem_.AddInstruction({}, {Operand::Read(2)});
  Solve();
  EXPECT_GE(answer_.spill_bytes, 8);
  EXPECT_GE(Edits(EditKind::kSpill), 2);
}

TEST_F(HostCase, InputsArriveInSeparateRegisters) {
  Solve("input-overlap");
  EXPECT_NE(answer_.homes[1].place.number, 0);
  answer_.homes[1].place.number = answer_.places[0].number = 0;
  EXPECT_THAT(Fault(), HasSubstr("arrives on variable 0"));
}

TEST_F(HostCase, ACopyInMemoryTakesOneSlotAndNoCode) {
  Solve("spilled-copy-round-trip");
  EXPECT_EQ(answer_.spill_bytes, 4);
  EXPECT_EQ(Edits(EditKind::kSpill), 1);
  EXPECT_EQ(Edits(EditKind::kFill), 1);
  EXPECT_EQ(Edits(EditKind::kDropCopy), 1);
  answer_.spill_bytes = 8;
  answer_.edits.back().from.byte = 4;
  EXPECT_THAT(Fault(), HasSubstr("never comes"));
}

TEST_F(HostCase, ACopyThatIsOnlyReadTakesNoRegister) {
  Solve("copy-of-live-value");
  EXPECT_EQ(answer_.files[0].peak_pressure, 1);
  EXPECT_EQ(Edits(EditKind::kDropCopy), 1);
}

TEST_F(HostCase, ABoundSourceLivesOnInAKeptRegister) {
  Solve("bound-operand-spills");
  EXPECT_EQ(answer_.spill_bytes, 0);
  EXPECT_EQ(Edits(EditKind::kMove), 2);
}

TEST_F(HostCase, ArgumentsChangePlacesByThreeMoves) {
  Solve("swap-through-memory");
  EXPECT_EQ(answer_.spill_bytes, 0);
  EXPECT_EQ(Edits(EditKind::kMove) + 2 - Edits(EditKind::kDropCopy), 3);
}

TEST_F(HostCase, AWriteEndsALifeWhereThereAreNoChannels) {
  Solve("fixed-input-dead-spill");
  EXPECT_THAT(answer_.edits, ::testing::IsEmpty());
}

// The join has been reached with channels, so its skip cannot pass those that have left the loop.
TEST_F(HostCase, AJoinMayHeadALoop) {
  using enum host::EdgeKind;
  Start(4, 1);
  problem_.AddInstruction({}, {Operand::Write(0)});
  for (int block = 1; block < 5; ++block) {
    problem_.AddBlock();
    problem_.AddInstruction(InstructionKind::kJoin);
    problem_.AddInstruction({}, {Operand::Read(0)});
  }
  problem_.edges = {{0, 1}, {0, 4, kChannels}, {1, 4, kSkip},   {1, 2},
                    {2, 1}, {2, 3, kChannels}, {2, 3, kThread}, {3, 4}};
  Solve();
  problem_.edges[3].to = 4;
  EXPECT_THAT(ErrorOf(host::Allocate(machine_, problem_)), HasSubstr("strand"));
}

// The start of a reduction: the identity for all channels, a value for the active ones, and a read of them all.
TEST_F(HostCase, SomeChannelsMayNeverHaveBeenDispatched) {
  for (const auto& [kind, name] : {std::pair(MachineKind::kIntel, "Row"), {MachineKind::kGfx10, "VReg_32"}}) {
    machine_ = MachineOf(kind);
    problem_ = {.blocks = {{}}, .variables = {{machine_.FindClass(name)}}};
    problem_.AddInstruction({}, {{.effect = host::Effect::kWrite, .channels = host::Channels::kAll}});
    problem_.AddInstruction(InstructionKind::kCall);
    problem_.AddInstruction({}, {Operand::Write(0)});
    problem_.AddInstruction({}, {{.channels = host::Channels::kAll}});
    Solve();
    answer_.edits.clear();
    EXPECT_THAT(Fault(), HasSubstr("from instruction 0"));
  }
}

TEST_F(HostCase, NoSpillIsMaskedAfterASubroutineHasRun) {
  Load("subroutine-result");
  problem_.operands[0].may_spill_masked = true;
  problem_.files = {{.masked_spill_bytes = 64}};
  Solve();
  host::Edit spill{EditKind::kSpill,     true, 0, 1, 0, answer_.places[0], {host::PlaceKind::kMemory}, 4,
                   Count(answer_.parts), 1};
  answer_.parts.push_back({0, 0, 4, 0});
  answer_.edits.insert(answer_.edits.begin(), spill);
  EXPECT_THAT(Fault(), HasSubstr("a subroutine runs between"));
}

// Two swaps in a loop.
TEST_F(HostCase, AParallelCopyGoesThroughMemoryOnlyIfNoRegisterIsFree) {
  for (const int registers : {5, 4}) {
    Start(registers, 4);
    for (int i = 0; i < 4; ++i) problem_.AddInstruction({}, {Operand::Write(i)});
    problem_.AddBlock();
    problem_.AddInstruction({}, {Operand::Read(0), Operand::Read(1), Operand::Read(2), Operand::Read(3)});
    problem_.AddInstruction(InstructionKind::kParallelCopy);
    for (int i = 0; i < 4; ++i) {
      problem_.AddOperand(Operand::Read(i));
      problem_.AddOperand(Operand::Write(i ^ 1));
    }
    problem_.edges = {{0, 1}, {1, 1}};
    Solve();
    EXPECT_EQ(answer_.spill_bytes > 0, registers == 4);
    if (registers == 4) continue;
    EXPECT_EQ(Edits(EditKind::kMove), 6);
    answer_.edits.pop_back();
    EXPECT_NE(Fault(), "");
  }
}

TEST_F(HostCase, ATieCostsAMoveOnlyIfItsSourceLivesOn) {
  for (const int kept : {2, 0}) {
    Start(4, 3);
    problem_.AddInstruction({}, {Operand::Write(0), Operand::Write(1)});
    problem_.AddInstruction({}, {Operand::Read(0), Operand::Read(1), Operand::Write(2)});
    problem_.AddInstruction({}, {Operand::Read(2), Operand::Read(kept)});
    problem_.ties = {{2, 4}};
    Solve();
    EXPECT_EQ(answer_.places[2].number, answer_.places[4].number);
    EXPECT_EQ(Count(answer_.edits), kept == 0 ? 1 : 0);
    answer_.places[2] = answer_.places[3];
    EXPECT_NE(Fault(), "");
  }
}

TEST_F(HostCase, OneValueCanBeTwoArguments) {
  Start(4, 1);
  problem_.AddInstruction({}, {Operand::Write(0)});
  problem_.AddInstruction(InstructionKind::kCall,
                          {Operand::Read(0).In(0), Operand::Read(0).In(1), Operand::Write(0).In(2)});
  problem_.AddInstruction({}, {Operand::Read(0)});
  Solve();
  EXPECT_EQ(answer_.spill_bytes, 0);
  problem_.operands[3].variable = problem_.operands[4].variable = problem_.AddVariable(problem_.variables[0]);
  Solve();
  EXPECT_EQ(Count(answer_.edits), 1);
}

TEST_F(HostCase, AValueAvoidsWhatAnInstructionOverwrites) {
  Start(4, 1);
  problem_.AddInstruction({}, {Operand::Write(0)});
  problem_.AddInstruction();
  problem_.AddInstruction({}, {Operand::Read(0)});
  problem_.clobbers = {{1, 0, host::RegisterMask::Range(0, 3)}};
  Solve();
  EXPECT_EQ(answer_.homes[0].place.number, 3);
  problem_.clobbers[0].registers = host::RegisterMask::Range(3, 1);
  EXPECT_THAT(Fault(), HasSubstr("is lost"));
}

TEST_F(HostCase, AClobberComesAfterTheSourcesAndSparesAResultWithNoChoice) {
  Operand apart = Operand::Read(0).In(0);
  apart.overlap = host::Overlap::kApart;
  for (const auto& [source, result] : {std::pair(apart, Operand::Write(1)),
                                       {Operand::Read(0), Operand::Write(1).In(0, 2)},
                                       {Operand::Read(0).In(1), Operand::Write(0)}}) {
    for (const int clobbered : {2, 4}) {
      Start(4, 2);
      problem_.AddInstruction({}, {Operand::Write(0)});
      problem_.AddInstruction({}, {source, result});
      problem_.AddInstruction({}, {Operand::Read(0), Operand::Read(1)});
      problem_.clobbers = {{1, 0, host::RegisterMask::Range(0, clobbered)}};
      Solve();
    }
  }
}

TEST_F(HostCase, AResultInAReservedRegisterStaysThereThoughAllOthersAreOverwritten) {
  Start(4, 1);
  problem_.variables[0].fixed_byte = 4 * 8;
  problem_.AddInstruction({}, {Operand::Write(0)});
  problem_.clobbers = {{0, 0, host::RegisterMask::Range(0, 4)}};
  Solve();
  EXPECT_EQ(answer_.places[0].number, 8);
}

TEST_F(HostCase, AnArgumentCanBeTiedAndBoundToo) {
  Start(4, 2);
  problem_.variables[0] = {.fixed_byte = 0, .input = host::Input::kForAll};
  problem_.AddInstruction({}, {Operand::Read(0), Operand::Read(0).In(1), Operand::Write(1).In(1)});
  problem_.ties = {{0, 2}};
  Solve();
  EXPECT_EQ(Count(answer_.edits), 1);
}

TEST_F(HostCase, AnArgumentOfACallInALoopStaysInAKeptRegister) {
  Start(4, 2);
  problem_.files[0].kept_by_calls = host::RegisterMask::Range(2, 2);
  problem_.AddInstruction({}, {Operand::Write(0)});
  problem_.AddInstruction(InstructionKind::kCopy, {Operand::Read(0), Operand::Write(1)});
  problem_.AddBlock();
  problem_.AddInstruction(InstructionKind::kCall, {Operand::Read(1).In(0)});
  problem_.edges = {{0, 1}, {1, 1}};
  Solve();
  EXPECT_EQ(answer_.spill_bytes, 0);
  problem_.AddOperand(Operand::Read(1));
  Solve();
  EXPECT_EQ(answer_.spill_bytes, 0);
}

TEST_F(HostCase, APreferredRegisterIsTakenIfItIsFree) {
  Start(8, 2);
  problem_.AddInstruction({}, {Operand::Write(0), Operand::Write(1)});
  problem_.AddInstruction({}, {Operand::Read(0), Operand::Read(1)});
  problem_.preferences = {{0, 5}, {1, 5}};
  Solve();
  EXPECT_NE(answer_.places[0].number == 5, answer_.places[1].number == 5);
  EXPECT_THAT(answer_.edits, ::testing::IsEmpty());
}

TEST_F(HostCase, MalformedSideListsAreErrors) {
  Start(4, 2);
  problem_.AddInstruction({}, {Operand::Read(0), Operand::Write(1)});
  const auto error_with = [&](auto member, auto item) {
    host::Problem changed = problem_;
    (changed.*member).push_back(item);
    return ErrorOf(host::Allocate(machine_, changed));
  };
  EXPECT_THAT(error_with(&host::Problem::ties, host::Tie{0, 2}), HasSubstr("tie 0: it must name two operands"));
  EXPECT_THAT(error_with(&host::Problem::ties, host::Tie{1, 0}), HasSubstr("tie 0"));
  EXPECT_THAT(error_with(&host::Problem::clobbers, host::Clobber{1}), HasSubstr("does not exist"));
  EXPECT_THAT(error_with(&host::Problem::clobbers, host::Clobber{0, 0, host::RegisterMask::Range(24, 1)}),
              HasSubstr("outside"));
  EXPECT_THAT(error_with(&host::Problem::preferences, host::Preference{0, 24}), HasSubstr("outside"));
  problem_.instructions[0].kind = InstructionKind::kParallelCopy;
  EXPECT_THAT(ErrorOf(host::Allocator().Spill(machine_, problem_)), HasSubstr("only Allocate"));
  problem_.AddOperand(Operand::Read(0));
  EXPECT_THAT(ErrorOf(host::Allocate(machine_, problem_)), HasSubstr("for each pair"));
}

}  // namespace
}  // namespace spillway::testing
