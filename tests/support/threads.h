// Allocates kernels on several threads and on one. It needs only the public headers.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "spillway/spillway.h"

namespace spillway::testing {

inline constexpr int kThreads = 8;

inline Kernel KernelAt(const std::filesystem::path& path) {
  return Kernel::Parse((std::ostringstream() << std::ifstream(path).rdbuf()).str()).value();
}

inline std::vector<Kernel> KernelsIn(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(paths);
  std::vector<Kernel> kernels;
  for (const auto& path : paths) {
    if (path.extension() == ".g4") kernels.push_back(KernelAt(path));
  }
  return kernels;
}

// Every third kernel goes through the linear tier.
inline std::string OutputOf(Allocator& allocator, const std::vector<Kernel>& kernels, size_t index) {
  const absl::StatusOr<Result> result = allocator.Allocate(
      kernels[index], {.tier = index % 3 == 0 ? Tier::kLinear : Tier::kColor, .record_locations = index % 4 == 0});
  return result.ok() ? result->output().ToText() : "failed: " + result.status().ToString();
}

inline void ExpectThreadsAgree(const std::vector<Kernel>& kernels) {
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

}  // namespace spillway::testing
