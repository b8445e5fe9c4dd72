// Allocators share nothing with other threads. `packaging.sh` also builds this file alone, under ThreadSanitizer.
#include "tests/support/threads.h"

namespace spillway::testing {
namespace {

const std::filesystem::path kThreadsKernels = SPILLWAY_SOURCE_DIR "/tests/kernels";

TEST(Threads, EightGiveTheOutputOfOneOnKnownHazards) { ExpectThreadsAgree(KernelsIn(kThreadsKernels / "hazards")); }

TEST(Threads, OneKernelServesAllAtOnce) {
  ExpectThreadsAgree(std::vector<Kernel>(2 * kThreads, KernelAt(kThreadsKernels / "own/own-topk-dg2-simd16.g4")));
}

}  // namespace
}  // namespace spillway::testing
