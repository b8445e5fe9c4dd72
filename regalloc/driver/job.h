// One kernel on its way through allocation, as a client of <spillway/host.h>.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "regalloc/driver/allocation.h"
#include "regalloc/driver/prepare.h"
#include "regalloc/log/log.h"
#include "spill/g4/lowering.h"
#include "spill/g4/settings.h"
#include "spillway/host.h"

namespace spillway::regalloc {

class Job {
 public:
  // Checks the kernel, sets registers aside and completes the calls. Both arguments must outlive the job.
  static absl::StatusOr<Job> Start(const visa::Kernel& input, const Options& options);

  const host::Machine& machine() const { return machine_; }
  const visa::FlowGraph& graph() const { return graph_; }
  const Log& log() const { return log_; }
  // Those that the options name.
  std::vector<visa::VarId> forced() const;
  const Layout& layout() const { return layout_; }
  const visa::Kernel& input() const { return *input_; }
  // The working copy of the input.
  const visa::Kernel& kernel() const { return result_.kernel; }
  visa::Kernel& kernel() { return result_.kernel; }
  const std::vector<g4::MovedBytes>& moved_bytes() const { return result_.moved_bytes; }
  Bytes spill_end() const { return layout_.scratch.base + spilled_; }

  // The problem of the kernel as it is now.
  void Lower(std::span<const visa::VarId> force_spill, bool force_spill_all, g4::Lowered& lowered) const;
  // An error about that problem, in terms of the kernel.
  absl::Status Explain(const absl::Status& error, const g4::Lowered& lowered) const;
  // Its spills go above those that the kernel has already.
  void Apply(const host::Answer& answer, g4::Lowered& lowered, bool with_notes);
  // For a caller whose answers set no register aside: takes one if the spill messages need a header.
  absl::Status ReserveHeaderIfNeeded();

  // Once every variable has its registers: adds the frame, and lowers to the stage of the options.
  absl::StatusOr<Allocation> Finish(const RegisterSet& used_grfs, int peak_pressure, host::Allocator& allocator) &&;

 private:
  Job(const visa::Kernel& input, const Options& options);

  absl::Status Analyze();
  absl::Status LayOutScratch(const RegisterSet& used_grfs);
  absl::Status LowerToStage(host::Allocator& allocator);
  absl::StatusOr<std::vector<bool>> FindDescriptorLives(host::Allocator& allocator) const;
  absl::Status CountTraffic();
  g4::GrfUse grf_use() const;

  const visa::Kernel* input_;
  const Options* options_;
  host::Machine machine_;
  Log log_;
  visa::FlowGraph graph_;
  Layout layout_;
  std::optional<visa::PointsTo> points_to_;
  std::optional<visa::CallShapes> calls_;
  bool runs_unguarded_;
  Bytes spilled_;
  Allocation result_;
};

}  // namespace spillway::regalloc
