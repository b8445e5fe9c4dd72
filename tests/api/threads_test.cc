// Allocators share nothing with other threads. `packaging.sh` also builds this file alone, under ThreadSanitizer.
#include "tests/support/threads.h"

namespace spillway::testing {
namespace {

TEST(Threads, EightGiveTheOutputOfOneOnKnownHazards) {
  ExpectThreadsAgree(KernelsIn(SPILLWAY_SOURCE_DIR "/tests/kernels/hazards"));
}

TEST(Threads, OneKernelServesAllAtOnce) {
  ExpectThreadsAgree(
      std::vector<Kernel>(2 * kThreads, KernelAt(SPILLWAY_SOURCE_DIR "/tests/kernels/own/own-topk-dg2-simd16.g4")));
}

}  // namespace
}  // namespace spillway::testing
