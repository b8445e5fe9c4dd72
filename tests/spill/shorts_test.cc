// Which variables take the short path, and the times that their registers are chosen by.
#include "spill/problem/shorts.h"

#include "spill/problem/machine_access.h"
#include "spill/spill_manager.h"
#include "tests/spill/small_problem.h"

namespace spillway::testing {
namespace {

class ShortPath : public ::testing::Test {
 protected:
  spill::Program Start() {
    EXPECT_OK(manager_.Start(host::MachineAccess::Of(small_.machine), small_.problem, false));
    return manager_.program();
  }

  // The code has to name its variables in the order of the alphabet.
  std::string ShortsNow() {
    const spill::Program program = Start();
    spill::Shorts shorts;
    shorts.Reset(Count(small_.problem.variables));
    shorts.Find(program, manager_.files().back(), nullptr);
    std::string names;
    for (const spill::VarId id : shorts.variables()) names += static_cast<char>('a' + id.index());
    return names;
  }

  SmallProblem small_{16};
  spill::SpillManager manager_;
};

TEST_F(ShortPath, IsNotForAVariableOfTwoBlocks) {
  small_.Add("a= b=a { c=b =c }");
  EXPECT_EQ(ShortsNow(), "ac");
}

TEST_F(ShortPath, IsNotForAVariableThatALoopCarries) {
  small_.Add("{ b=a a=b }");
  EXPECT_EQ(ShortsNow(), "b");
}

TEST_F(ShortPath, IsNotForAVariableWhoseOtherHalfALoopCarries) {
  small_.Declare('a', "VReg_64");
  small_.Add("{ a= b=a =b a= }");
  small_.problem.operands.front().size = 4;
  small_.problem.operands.back().offset = 4;
  EXPECT_EQ(ShortsNow(), "b");
}

TEST_F(ShortPath, RotatesRegisters) {
  small_.Add("a= b= =a c= =b d= =c =d");
  small_.problem.instructions[2].latency = 20;
  const host::Answer answer = small_.Allocate();
  EXPECT_NE(small_.RegisterOf(answer, 3), small_.RegisterOf(answer, 0));
}

TEST_F(ShortPath, MakesWayWhereTheBlockDoesNotFit) {
  SmallProblem tight(2);
  tight.Add("a= b= c= =bc =a");
  EXPECT_EQ(tight.Describe(tight.Allocate()), "spill a@1, fill a@4");
}

TEST_F(ShortPath, TheTimetableMovesALoadUpToHideItsLatency) {
  small_.Add("a= b=a c=b d=c e= =de");
  for (host::Instruction& inst : small_.problem.instructions) inst.latency = inst.issue = 4;
  const auto start_of = [&](int instruction) {
    spill::Timetable timetable;
    timetable.Build(Start());
    return timetable[spill::InstId(instruction)].start;
  };
  EXPECT_GT(start_of(4), start_of(2));
  small_.problem.instructions[4].latency = 2000;
  small_.problem.instructions[4].memory = host::Memory::kLoad;
  EXPECT_LT(start_of(4), start_of(1));
}

}  // namespace
}  // namespace spillway::testing
