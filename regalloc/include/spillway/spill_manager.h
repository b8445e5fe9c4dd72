// Spill code for a backend that keeps its own colourer. docs/spill-manager.md is the guide.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "spillway/allocator.h"
#include "spillway/graph.h"

namespace spillway {

// Each means what it does in Options.
struct SpillOptions {
  Stage stage = Stage::kG4;
  int budget = 0;
  std::vector<int> reserved_grfs = {};
  std::optional<SpillMessage> message = {};
  int spill_offset_bytes = 0;
  std::vector<int> spill_sizes = {};
  bool skip_leaf_descriptor = false;
  // Without it, nothing checks that the caller's registers keep the values apart.
  bool verify = true;
};

// The variables of one register file, for Color or a colourer like it.
struct RegisterGraph {
  // Node i stands for variables[i]. The nodes after those are precoloured, and stand for the registers themselves.
  InterferenceGraph graph;
  std::vector<Variable> variables;
  int color_count = 0;
  int color_bytes = 0;  // colour c starts at byte c * color_bytes of the file
};

struct Assignment {
  Variable variable;
  int byte = 0;  // of its file
};

// A kernel with the spill code so far. Immutable, cheap to copy, and safe to share between threads.
class SpillManager {
 public:
  static absl::StatusOr<SpillManager> Create(const Kernel& kernel, const SpillOptions& options = {});

  SpillManager(const SpillManager&) = default;
  SpillManager& operator=(const SpillManager&) = default;

  // It takes the handles of the original. Spills and fills are intrinsics, on new variables of short life.
  const Kernel& kernel() const;
  // The end of the spill area so far, or 0 if there is none.
  int scratch_bytes() const;

  // The same kernel with these variables spilled too.
  absl::StatusOr<SpillManager> Spill(std::span<const Variable> variables) const;
  // For File::kGrf, kFlag or kAddress. What cannot be spilled has the cost kNeverSpill.
  absl::StatusOr<RegisterGraph> Interference(File file) const;
  // Takes a place for each variable of the three graphs. It lays out the frame, and expands the spills to messages.
  // The result has no locations.
  absl::StatusOr<Result> Finish(std::span<const Assignment> assignments) const;

 private:
  friend api::Access;
  struct Impl;
  explicit SpillManager(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const Impl> impl_;
};

}  // namespace spillway
