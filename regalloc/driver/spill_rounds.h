// A kernel whose caller chooses what to spill, and in the end the registers.
#pragma once

#include <span>
#include <vector>

#include "regalloc/driver/job.h"

namespace spillway::regalloc {

// A value, so that a caller can try a step on a copy.
class SpillRounds {
 public:
  // Both arguments must outlive this and its copies.
  static absl::StatusOr<SpillRounds> Start(const visa::Kernel& input, const Options& options);

  const Job& job() const { return job_; }
  // Not what is NoSpill or spilled already, nor a range that only holds a value between its fill and its spill.
  bool CanSpill(visa::VarId id) const;
  absl::Status Spill(std::span<const visa::VarId> variables);
  // The nodes name variables of the kernel, and not of a problem.
  absl::StatusOr<host::Analysis> Analyze(host::Detail detail) const;
  // `first_bytes` has each variable's place in its file, or host::kNone.
  absl::StatusOr<Allocation> Finish(const IdVector<visa::VarId, int>& first_bytes) &&;

 private:
  explicit SpillRounds(Job job) : job_(std::move(job)) {}

  absl::Status CheckPlace(visa::VarId id, const host::Machine::Shape& shape, int byte) const;
  absl::StatusOr<host::Answer> AnswerWith(const g4::Lowered& lowered,
                                          const IdVector<visa::VarId, int>& first_bytes) const;

  Job job_;
  std::vector<bool> is_spilled_;  // by variable
};

}  // namespace spillway::regalloc
