// Kernels in a new order, and the banks of dpas.
#include "visa/ir/order.h"

#include <numeric>

#include "regalloc/driver/reorder.h"
#include "regalloc/driver/verify.h"
#include "tests/support/kernels.h"
#include "visa/support/strings.h"
#include "visa/target/stalls.h"
#include "visa/text/printer.h"

namespace spillway::testing {
namespace {

constexpr std::string_view kPlainLoad = "0x2100500";
constexpr std::string_view kAtomicIncrement = "0x2100508";

// Twelve messages, and then the sum of their responses.
visa::Kernel SumOfResponses(std::string_view descriptor) {
  std::string names = "S";
  std::string messages;
  std::string sums = "mov (8) S(0,0)<1>:d 0x0:d\n";
  for (int index = 0; index < 12; ++index) {
    Append(names, " V", index);
    Append(messages, "send.ugm (8) V", index, "(0,0):d OUT(0,0) ", descriptor, ":ud\n");
    Append(sums, "add (8) S(0,0)<1>:d S(0,0)<1;1,0>:d V", index, "(0,0)<1;1,0>:d\n");
  }
  return SmallKernel(names, Concat(messages, sums, "out S\nend"));
}

TEST(KernelOrder, LoadsSinkToTheirUsesAndTheOutputSaysSo) {
  const visa::Kernel input = SumOfResponses(kPlainLoad);
  const Options options{.budget = 10};
  ASSERT_GT(AllocateVerified(input, options).stats.fills, 0);
  regalloc::Allocator allocator;
  const regalloc::Allocation allocation = AllocateVerified(Must(Reordered(allocator, input, options)), options);
  EXPECT_EQ(allocation.stats.fills, 0);
  visa::Kernel output = Parse(PrintKernel(allocation.kernel));
  EXPECT_EQ(output.order, allocation.kernel.order);
  EXPECT_EQ(regalloc::Judge(input, output, {}).reason, "");
  output.order.clear();
  EXPECT_NE(regalloc::Judge(input, output, {}).verdict, regalloc::Verdict::kProved);
}

TEST(KernelOrder, AtomicsKeepTheirOrderAndLoadsNeedNot) {
  std::vector<int> order(SumOfResponses(kPlainLoad).instructions.size());
  std::iota(order.begin(), order.end(), 0);
  const visa::Kernel loads = SumOfResponses(kPlainLoad);
  const auto first =
      std::ranges::find_if(loads.instructions, visa::IsSend, &visa::Instruction::opcode) - loads.instructions.begin();
  std::swap(order[first], order[first + 1]);
  EXPECT_OK(regalloc::InProvedOrder(loads, order));
  EXPECT_THAT(ErrorOf(regalloc::InProvedOrder(SumOfResponses(kAtomicIncrement), order)),
              ::testing::HasSubstr("must not pass"));
  std::swap(order[first], order[first + 13]);
  EXPECT_THAT(ErrorOf(regalloc::InProvedOrder(loads, order)), ::testing::HasSubstr("must not pass"));
}

TEST(DpasBanks, FewSourcesCollide) {
  const visa::Kernel output = AllocateVerified(OwnKernel("dpas_int8-xe2-simd16")).kernel;
  int all = 0;
  int colliding = 0;
  for (const visa::Instruction& inst : output.instructions) {
    if (!IsDpas(inst.opcode)) continue;
    const auto read = [&](int source) { return visa::RegisterRead{inst.src(source).offset / output.grf_bytes()}; };
    ++all;
    colliding += StallsOf(output.target->FileOf(visa::File::kGrf).reads, std::array{read(0), read(1), read(2)}) != 0;
  }
  EXPECT_LT(100 * colliding, 15 * all);
}

}  // namespace
}  // namespace spillway::testing
