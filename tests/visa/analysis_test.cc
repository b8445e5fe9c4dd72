#include "tests/support/kernels.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/analysis/points_to.h"
#include "visa/ir/message.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

using ::testing::ElementsAre;
using visa::BlockId;

struct Analyzed {
  explicit Analyzed(visa::Kernel source)
      : kernel(std::move(source)), graph(Must(visa::BuildFlowGraph(kernel))), points_to(kernel) {}

  visa::Kernel kernel;
  visa::FlowGraph graph;
  visa::PointsTo points_to;
};

constexpr std::string_view kBothSides = R"(
    mov (8) ELSE(0,0)<1>:d X(0,0)<1;1,0>:d
    cmp (8) (gt)P.0 null<1>:d X(0,0)<1;1,0>:d 0x0:w
    (P.0) goto (8) other other
    mov (8) BOTH(0,0)<1>:d 0x1:d
    goto (8) other done
  other:
    join (8) done
    not (8) BOTH(0,0)<1>:d ELSE(0,0)<1;1,0>:d
  done:
    join (8)
    out BOTH
    end)";

TEST(Flow, TheThreadRunsBothSidesOfABranch) {
  const Analyzed code(SmallKernel("ELSE BOTH", kBothSides));
  EXPECT_THAT(code.graph.successors(BlockId(1)), ElementsAre(BlockId(3)));
  EXPECT_THAT(code.graph.physical_successors(BlockId(1)), ElementsAre(BlockId(3), BlockId(2)));
  EXPECT_EQ(code.graph[BlockId(2)].skips_to, BlockId(3));
  EXPECT_TRUE(code.graph[BlockId(2)].divergent);
  EXPECT_FALSE(code.graph[BlockId(3)].divergent);
}

TEST(Loops, FindsAnIrreducibleLoop) {
  const Analyzed code(SmallKernel("", "(W&P.0) jmpi (1) b\na:\nnop\nb:\n(W&P.0) jmpi (1) a\nend"));
  const visa::LoopForest forest = Must(visa::FindLoops(code.kernel, code.graph));
  ASSERT_EQ(forest.loops().size(), 1);
  EXPECT_EQ(forest.WeightOf(BlockId(2)), 4);
  EXPECT_EQ(forest.WeightOf(BlockId(3)), 1);
}

TEST(Loops, RefusesNestingBeyondTheLimit) {
  std::string body = "nop\n";
  for (int i = 0; i <= visa::kMaxLoopDepth; ++i) Append(body, "L", i, ":\nnop\n");
  for (int i = visa::kMaxLoopDepth; i >= 0; --i) Append(body, "(W&P.0) jmpi (1) L", i, "\n");
  EXPECT_THAT(ErrorOf(regalloc::Allocator().Allocate(SmallKernel("", body + "end"), {})),
              ::testing::HasSubstr("nest more than 200 deep"));
}

TEST(Flow, RefusesRecursionAndStrandedChannels) {
  EXPECT_THAT(ErrorOf(visa::BuildFlowGraph(SmallKernel("", "call (8) f\nend\nf:\ncall (8) f\nreturn (8)"))),
              ::testing::HasSubstr("recursive"));
  EXPECT_THAT(
      ErrorOf(visa::BuildFlowGraph(SmallKernel("", "(P.0) goto (8) a a\n(W) jmpi (1) b\na:\njoin (8)\nb:\nend"))),
      ::testing::HasSubstr("strand the channels that wait at a"));
}

TEST(PointsTo, FollowsCopiesOfAddresses) {
  const Analyzed code(SmallKernel("U V W", R"(
      .declare A rf=a size=2 type=uw
      .declare B rf=a size=2 type=uw
      (W) add (1) A(0,0)<1>:uw X(0,0)<0;1,0>:uw &U+0
      (W) add (1) B(0,0)<1>:uw A(0,0)<0;1,0>:uw 0x4:uw
      (W) add (1) W(0,0)<1>:uw X(0,0)<0;1,0>:uw &V+0
      mov (8) W(0,0)<1>:d r[B(0,0), 0]<0;1,0>:d
      end)"));
  EXPECT_THAT(code.points_to.TargetsOf(code.kernel.instructions[visa::InstId(3)].src(0)),
              ElementsAre(*code.kernel.FindVariable("U")));
  EXPECT_EQ(code.points_to.address_taken().size(), 2U);
}

TEST(Messages, EncodeAsTheHardwareExpects) {
  using visa::Message;
  EXPECT_EQ(visa::EncodeScratch({Message::kHword, true, false, 64, 128}, 32), 0x020F1004U);
  EXPECT_EQ(visa::EncodeScratch({Message::kHword, false, false, 64, 128}, 32), 0x022C1004U);
  EXPECT_EQ(visa::EncodeScratch({Message::kOword, true, false, 64}, 32), 0x020A03FFU);
  EXPECT_EQ(visa::EncodeScratch({Message::kLsc, false, false, 64}, 32), 0x4220D500U);
  EXPECT_EQ(visa::EncodeScratch({Message::kLsc, true, false, 512}, 64), 0x4200F704U);
  EXPECT_EQ(visa::EncodeScratch({Message::kLsc, true, true, 64}, 32), 0x44000504U);
}

}  // namespace
}  // namespace spillway::testing
