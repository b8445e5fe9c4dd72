#include "tools/cli/parallel.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "tools/cli/command.h"
#include "visa/support/strings.h"

namespace spillway::tools {

void RunInParallel(int count, int threads, std::string_view things, absl::FunctionRef<void(int, int)> job) {
  constexpr std::string_view kClearLine = "\r\x1b[K";
  const bool shows_progress = !things.empty() && count > 1 && isatty(STDERR_FILENO) != 0;
  std::atomic<int> next = 0;
  std::mutex mutex;
  int finished = 0;
  const auto work = [&](int thread) {
    for (int index = next++; index < count; index = next++) {
      job(index, thread);
      if (!shows_progress) continue;
      const std::scoped_lock lock(mutex);
      PrintError(Concat(kClearLine, ++finished, " of ", count, " ", things));
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      for (int thread = 1; thread < threads; ++thread) helpers.emplace_back(work, thread);
    } catch (const std::system_error&) {
      PrintError(Concat("note: only ", helpers.size() + 1, " of ", threads, " threads could be started\n"));
    }
    work(0);
  }
  if (shows_progress) PrintError(kClearLine);
}

int ThreadsFor(int requested, int jobs) {
  return std::max(1,
                  std::min(jobs, requested != 0 ? requested : static_cast<int>(std::thread::hardware_concurrency())));
}

}  // namespace spillway::tools
