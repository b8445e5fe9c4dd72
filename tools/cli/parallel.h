// Running independent jobs on several threads.
#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"

namespace spillway::tools {

// Calls `job(index, thread)` for each index below `count`, with `thread` below `threads`. While standard error is a
// terminal, a line there counts the finished `things`, unless that is empty.
void RunInParallel(int count, int threads, std::string_view things, absl::FunctionRef<void(int, int)> job);

// `requested`, or the number of cores for 0, and no more than there are jobs.
int ThreadsFor(int requested, int jobs);

}  // namespace spillway::tools
