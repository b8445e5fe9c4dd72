// Runs the old and the new kernel on one input.
#pragma once

#include <memory>
#include <string>

#include "tools/emulate/inputs.h"
#include "tools/emulate/kernel.h"
#include "tools/emulate/machine/run.h"
#include "tools/emulate/machine/shuffles.h"

namespace spillway::tools::emulate {

struct Verdict {
  enum class Kind : uint8_t {
    kSame,
    kDifferent,  // in what they store, or in what they compute on the way
    kUndefined,  // the old kernel fails, or its results depend on registers that it has not set
  };

  Kind kind = Kind::kUndefined;
  std::string reason;  // unless they are the same
};

// One of the two kernels, with what earlier trials have found out about it.
struct Contender {
  const Kernel& kernel;
  KnownShuffles shuffles;
};

class Trial {
 public:
  // Runs the new kernel. It leaves its loops once it has done `patience` work.
  Trial(Contender& before, Contender& after, const Input& input, int64_t patience);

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
    bool shuffles_astray = false;
  };
  enum class Way : uint8_t { kPlain, kScrambled, kAllOnes };

  Outcome RunKernel(Contender& contender, uint64_t poison, Way way);
  void RunNew();
  bool Agrees(const Outcome& old) const;
  bool IsUndefined(const Outcome& old);
  Verdict CompareValues(Outcome& old);

  Contender& before_;
  Contender& after_;
  const Input& input_;
  int64_t patience_;
  RunLimits limits_;
  bool wraps_shuffles_ = false;
  int64_t work_ = 0;
  Outcome new_;
};

}  // namespace spillway::tools::emulate
