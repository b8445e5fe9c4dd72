// Options::reorder, on problems that are small enough to work out by hand.
#include "tests/spill/small_problem.h"

namespace spillway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Four values are made and then added up, in three registers. Made as they are needed, they fit.
class Reordering : public ::testing::Test {
 protected:
  Reordering() { small_.Add("a= b= c= d= e=ab f=ec g=fd =g"); }

  host::Answer Proved() const {
    host::Answer answer = small_.Allocate({.reorder = true});
    EXPECT_OK(host::Check(small_.machine, small_.problem, answer));
    return answer;
  }
  int PositionOf(int instruction) const {
    const std::vector<int> order = Proved().order;
    return order.empty() ? instruction : static_cast<int>(std::ranges::find(order, instruction) - order.begin());
  }
  std::string Objection(std::vector<int> order) const {
    host::Answer answer = small_.Allocate();
    answer.order = std::move(order);
    return ErrorOf(host::Check(small_.machine, small_.problem, answer));
  }
  host::Instruction& operator[](int index) { return small_.problem.instructions[index]; }

  SmallProblem small_{3};
};

TEST_F(Reordering, IsOffUnlessAskedFor) {
  EXPECT_THAT(small_.Allocate().order, IsEmpty());
  EXPECT_GT(small_.Allocate().spill_bytes, 0);
}

TEST_F(Reordering, MakesValuesWhenTheyAreNeeded) {
  EXPECT_THAT(Proved().order, ElementsAre(0, 1, 4, 2, 5, 3, 6, 7));
  EXPECT_THAT(Proved().edits, IsEmpty());
}

TEST_F(Reordering, LeavesCodeThatFits) {
  SmallProblem roomy(4);
  roomy.Add("a= b= c= d= e=ab f=ec g=fd =g");
  EXPECT_THAT(roomy.Allocate({.reorder = true}).order, IsEmpty());
}

TEST_F(Reordering, NoLoadPassesAStoreToItsAddressSpace) {
  (*this)[3].memory = host::Memory::kLoad;
  (*this)[4].memory = host::Memory::kStore;
  EXPECT_LT(PositionOf(3), PositionOf(4));
  EXPECT_THAT(Objection({0, 1, 2, 4, 3, 5, 6, 7}), HasSubstr("must not pass"));
  (*this)[4].address_space = 1;
  EXPECT_GT(PositionOf(3), PositionOf(4));
}

TEST_F(Reordering, NothingPassesABarrier) {
  (*this)[3].memory = host::Memory::kBarrier;
  EXPECT_EQ(PositionOf(3), 3);
  EXPECT_THAT(Objection({0, 1, 3, 2, 4, 5, 6, 7}), HasSubstr("must not pass"));
}

TEST_F(Reordering, KeepsTheHostsOrderings) {
  small_.problem.orderings = {{3, 4}};
  EXPECT_LT(PositionOf(3), PositionOf(4));
  EXPECT_THAT(Objection({0, 1, 2, 4, 3, 5, 6, 7}), HasSubstr("does not follow instruction 3"));
  small_.problem.orderings = {{2, 3, true}};
  EXPECT_EQ(PositionOf(2) + 1, PositionOf(3));
  EXPECT_THAT(Objection({0, 1, 2, 4, 3, 5, 6, 7}), HasSubstr("does not follow instruction 2"));
}

TEST_F(Reordering, MalformedOrderingsAreRefused) {
  for (const host::Ordering ordering : {host::Ordering{4, 3}, {3, 8}, {-1, 3}, {2, 4, true}}) {
    small_.problem.orderings = {ordering};
    EXPECT_THAT(ErrorOf(host::Allocate(small_.machine, small_.problem)), HasSubstr("ordering 0"));
  }
}

TEST_F(Reordering, TheCheckWantsEachInstructionOnceAndAfterItsSources) {
  EXPECT_THAT(Objection({0, 1}), HasSubstr("each instruction once"));
  EXPECT_THAT(Objection({0, 0, 2, 3, 4, 5, 6, 7}), HasSubstr("each instruction once"));
  EXPECT_THAT(Objection({0, 4, 1, 2, 3, 5, 6, 7}), HasSubstr("instruction 4"));
}

}  // namespace
}  // namespace spillway::testing
