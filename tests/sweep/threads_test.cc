// Allocators share nothing with other threads.
#include "tests/support/threads.h"

#include "tests/support/fixtures.h"

namespace spillway::testing {
namespace {

TEST(Threads, EightGiveTheOutputOfOne) { ExpectThreadsAgree(KernelsIn(SourcePath("tests/kernels/own"))); }

TEST(Threads, EightGiveTheOutputOfOneOnTheCorpus) {
  REQUIRE_SHARED();
  ExpectThreadsAgree(KernelsIn(SharedPath("corpus/kernels")));
}

}  // namespace
}  // namespace spillway::testing
