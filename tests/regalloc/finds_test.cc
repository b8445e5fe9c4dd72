// Faults that generated and edited kernels found, each in its smallest form.
#include "tests/support/kernels.h"

namespace spillway::testing {
namespace {

TEST(Finds, ADpasThatWidensItsSumsGetsAnotherRegister) {
  const visa::Kernel kernel = SmallKernel("S D B:256", R"(
    not (8) S(0,0)<1>:d X(0,0)<1;1,0>:d
    (W) dpas.8x1 (8) D(0,0)<1>:f S(0,0)<1;1,0>:hf B(0,0)<1;1,0>:d X(0,0)<1;1,0>:d
    out D
    end)");
  const visa::Kernel output = AllocateVerified(kernel).kernel;
  const auto dpas = std::ranges::find(output.instructions, visa::Opcode::kDpas, &visa::Instruction::opcode);
  EXPECT_NE(dpas->dst().offset, dpas->src(0).offset);
}

}  // namespace
}  // namespace spillway::testing
