// Allocators share nothing: neither with other threads, nor with their own past.
#include <thread>

#include "spillway/spillway.h"
#include "tests/support/fixtures.h"

namespace spillway::testing {
namespace {

constexpr int kThreads = 8;

std::vector<Kernel> KernelsIn(const std::filesystem::path& folder) {
  std::vector<Kernel> kernels;
  for (const auto& path : FilesIn(folder, ".g4")) kernels.push_back(Must(Kernel::Parse(Slurp(path))));
  return kernels;
}

// Every third kernel goes through the linear tier.
std::string OutputOf(Allocator& allocator, const std::vector<Kernel>& kernels, size_t index) {
  const absl::StatusOr<Result> result = allocator.Allocate(
      kernels[index], {.tier = index % 3 == 0 ? Tier::kLinear : Tier::kColor, .record_locations = index % 4 == 0});
  return result.ok() ? result->output().ToText() : "failed: " + ErrorOf(result);
}

void ExpectThreadsAgree(const std::vector<Kernel>& kernels) {
  ASSERT_GT(kernels.size(), kThreads);
  std::vector<std::string> outputs(kernels.size());
  std::vector<std::thread> threads(kThreads);
  for (size_t first = 0; first < threads.size(); ++first) {
    threads[first] = std::thread([&, first] {
      Allocator allocator;
      for (size_t i = first; i < kernels.size(); i += kThreads) outputs[i] = OutputOf(allocator, kernels, i);
    });
  }
  for (std::thread& thread : threads) thread.join();
  Allocator alone;
  for (size_t i = 0; i < kernels.size(); ++i) {
    EXPECT_FALSE(outputs[i].starts_with("failed: ")) << outputs[i];
    EXPECT_TRUE(outputs[i] == OutputOf(alone, kernels, i)) << kernels[i].name();
  }
}

TEST(Threads, EightGiveTheOutputOfOne) { ExpectThreadsAgree(KernelsIn(SourcePath("tests/kernels/own"))); }

TEST(Threads, EightGiveTheOutputOfOneOnTheCorpus) {
  REQUIRE_SHARED();
  ExpectThreadsAgree(KernelsIn(SharedPath("corpus/kernels")));
}

TEST(Threads, OneKernelServesAllAtOnce) {
  const Kernel kernel = Must(Kernel::Parse(Slurp(SourcePath("tests/kernels/own/own-topk-dg2-simd16.g4"))));
  ExpectThreadsAgree(std::vector<Kernel>(2 * kThreads, kernel));
}

TEST(Reuse, AnAllocatorGivesTheOutputOfANewOneEvenAfterFailures) {
  const std::vector<Kernel> kernels = KernelsIn(SourcePath("tests/kernels/own"));
  Allocator reused;
  int failures = 0;
  for (size_t i = 0; i < kernels.size(); ++i) {
    failures +=
        reused.Allocate(kernels[(i + 1) % kernels.size()], {.budget = 32, .give_up_above_rows = 0}).ok() ? 0 : 1;
    Allocator fresh;
    EXPECT_TRUE(OutputOf(reused, kernels, i) == OutputOf(fresh, kernels, i)) << kernels[i].name();
  }
  EXPECT_GT(failures, 0);
}

}  // namespace
}  // namespace spillway::testing
