// The phases up to liveness, for tests that look inside them.
#pragma once

#include <string_view>

#include "regalloc/driver/job.h"
#include "spill/problem/machine_access.h"
#include "spill/spill_manager.h"
#include "tests/support/kernels.h"

namespace spillway::testing {

// The GRF values of a kernel.
class AnalyzedKernel {
 public:
  explicit AnalyzedKernel(visa::Kernel source) : kernel_(std::move(source)) {
    const Options options;
    Must(regalloc::Job::Start(kernel_, options)).Lower({}, false, lowered_);
    EXPECT_OK(manager_.Start(*kernel_.target, lowered_.problem, false));
    values_.Analyze(program(), manager_.files().back());
  }

  spill::Program program() const { return manager_.program(); }
  const spill::Values& values() const { return values_; }
  spill::CellId CellOf(std::string_view name, int row = 0) const {
    const auto found = std::ranges::find(lowered_.variables, kernel_.FindVariable(name).value_or(visa::VarId()));
    const spill::VarId variable(static_cast<int>(found - lowered_.variables.begin()));
    return values_.table().CellAt(values_.table().root_of[variable], row);
  }

 private:
  visa::Kernel kernel_;
  g4::Lowered lowered_;
  spill::SpillManager manager_;
  spill::Values values_;
};

}  // namespace spillway::testing
