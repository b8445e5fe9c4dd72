// Problems that the allocator once got wrong or refused.
#include "tests/host/interpreter.h"
#include "tests/host/machines.h"
#include "tests/support/fixtures.h"

namespace spillway::testing {
namespace {

class HostFinds : public ::testing::Test {
 protected:
  using Mask = host::RegisterMask;
  using Use = host::Operand;
  static constexpr host::InstructionKind kCall = host::InstructionKind::kCall;

  HostFinds() {
    problem_.files.emplace_back();
    problem_.AddBlock();
  }

  int Add(const char* register_class, int size_bytes = 0, int fixed_byte = host::kNone) {
    return problem_.AddVariable({machine_.FindClass(register_class), size_bytes, 0, fixed_byte});
  }
  host::FileSettings& words() { return problem_.files.front(); }

  void ExpectProved() {
    const host::Answer answer = Must(host::Allocate(machine_, problem_));
    EXPECT_OK(host::Check(machine_, problem_, answer));
    EXPECT_EQ(FindDifference(machine_, problem_, answer, 0), "");
  }

  const host::Machine& machine_ = MachineOf(MachineKind::kScalar);
  host::Problem problem_;
};

TEST_F(HostFinds, AFixedVariableThatMovesStaysAligned) {
  const int pair = Add("Pair", 0, 16);
  problem_.AddInstruction({}, {Use::Write(pair).In(7, 3)});
  ExpectProved();
}

TEST_F(HostFinds, AFixedArgumentThatCouldMoveIsRefused) {
  const int argument = Add("Word", 0, 8);
  problem_.AddInstruction({}, {Use::Write(argument)});
  problem_.AddInstruction(kCall, {Use::Read(argument)});
  const absl::Status status = host::Allocate(machine_, problem_).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_EQ(host::CulpritOf(status).instruction, 1);
  problem_.operands.back().stays = true;
  ExpectProved();
}

TEST_F(HostFinds, ARefusalNamesTheOperandsThatHaveRanges) {
  const int argument = Add("Word");
  problem_.AddInstruction({}, {Use::Write(argument)});
  problem_.AddInstruction(kCall, {Use::Read(argument).In(0), Use::Read(Add("Word")).In(0)});
  EXPECT_THAT(host::CulpritOf(host::Allocate(machine_, problem_).status()).cause,
              ::testing::HasSubstr("operand 0 is to be in 0 to 0, operand 1 is to be in 0 to 0"));
}

TEST_F(HostFinds, AHomeLeavesRoomForTheRowsThatNothingNames) {
  Use second = Use::Write(Add("Word", 16), 4, 4);
  second.reach = host::Reach::kIndirect;
  problem_.AddInstruction({}, {second});
  ExpectProved();
}

TEST_F(HostFinds, ASourceOfACallThatLivesOnKeepsItsOverlapRule) {
  const int argument = Add("Word");
  Use source = Use::Read(argument);
  source.overlap = host::Overlap::kApart;
  problem_.AddInstruction({}, {Use::Write(argument)});
  problem_.AddInstruction(kCall, {source, Use::Write(Add("Pair"))});
  problem_.AddInstruction({}, {Use::Read(argument)});
  ExpectProved();
}

TEST_F(HostFinds, AnIndirectSourceOfACallIsSpilledRoundIt) {
  Use source = Use::Read(Add("Word"));
  source.reach = host::Reach::kIndirect;
  problem_.AddInstruction({}, {Use::Write(source.variable)});
  problem_.AddInstruction(kCall, {source});
  problem_.AddInstruction({}, {source});
  ExpectProved();
}

TEST_F(HostFinds, TheResultOfACallBeforeALoopIsSpilled) {
  const int result = Add("Word");
  problem_.AddInstruction(kCall, {Use::Write(result)});
  problem_.AddBlock();
  problem_.AddInstruction({}, {Use::Read(result)});
  problem_.AddInstruction(kCall);
  problem_.AddBlock();
  problem_.edges = {{0, 1}, {1, 1}, {1, 2}};
  ExpectProved();
}

TEST_F(HostFinds, TheSpareRegisterIsNotOneThatAnOperandNeeds) {
  words().spare_register_above_bytes = 0;
  const int last = Add("Word");
  problem_.AddInstruction({}, {Use::Write(last).In(23)});
  problem_.AddInstruction(kCall);
  problem_.AddInstruction({}, {Use::Read(last)});
  ExpectProved();
}

TEST_F(HostFinds, AResultDoesNotCoincideWithThePartOfASourceThatIsNotReserved) {
  words().reserved = Mask::Range(0, 1);
  Use source = Use::Read(Add("Pair", 0, 0));
  source.overlap = host::Overlap::kInPlace;
  problem_.AddInstruction({}, {source, Use::Write(Add("Word"))});
  ExpectProved();
}

}  // namespace
}  // namespace spillway::testing
