// Runs the old and the new kernel on one input.
#pragma once

#include <memory>
#include <string>

#include "tools/emulate/inputs.h"
#include "tools/emulate/kernel.h"
#include "tools/emulate/machine/run.h"

namespace spillway::tools::emulate {

struct Verdict {
  enum class Kind : uint8_t {
    kSameStores,
    kSameValues,   // neither stores anything, and they compute the same
    kOtherValues,  // neither stores anything, and they do not
    kDifferent,
    kUndefined,  // the old kernel fails, or its results depend on registers that it has not set
  };

  Kind kind = Kind::kUndefined;
  std::string reason;  // unless they are the same
};

class Trial {
 public:
  // Runs the new kernel. It leaves its loops once it has done `patience` work.
  Trial(const Kernel& before, const Kernel& after, const Input& input, int64_t patience);

  const RunResult& result() const { return new_.result; }
  bool failed() const { return !new_.thread->fault.empty(); }
  int64_t stores() const { return new_.thread->memory.stores(); }
  // Of all runs so far.
  int64_t work() const { return work_; }

  // Runs the old kernel, more than once if the two differ.
  Verdict Judge();

 private:
  struct Outcome {
    std::unique_ptr<Thread> thread;
    RunResult result;
  };
  enum class Way : uint8_t { kPlain, kTraced, kScrambled };

  Outcome RunKernel(const Kernel& kernel, uint64_t poison, Way way);
  bool IsUndefined(const Outcome& old);
  Verdict CompareValues();

  const Kernel& before_;
  const Kernel& after_;
  const Input& input_;
  RunLimits limits_;
  int64_t work_ = 0;
  Outcome new_;
};

}  // namespace spillway::tools::emulate
