// It is among the sweeps because a sanitizer cannot start under a memory limit.
#include "tests/support/shell.h"

namespace spillway::testing {
namespace {

using MemoryLimit = ShellTest;

TEST_F(MemoryLimit, SpillsimReportsALackOfMemory) {
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "the sanitizer cannot start under a memory limit";
#endif
#endif
  EXPECT_EQ(Shell("ulimit -v 60000; spillsim gen --instructions 1000000 -o big.g4"), 1);
  EXPECT_EQ(File("stderr"), "spillsim: out of memory\n");
  EXPECT_FALSE(Exists("big.g4"));
}

}  // namespace
}  // namespace spillway::testing
