// Everything that is settled before any variable is placed: the registers that are set aside, and the operands that
// calls gain.
#pragma once

#include "absl/status/statusor.h"
#include "spill/g4/scratch.h"
#include "spillway/allocator.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/abi.h"

namespace spillway::regalloc {

struct Layout {
  bool is_function = false;
  bool has_stack_calls = false;
  bool has_indirect_operands = false;
  bool writes_r0_copy = false;
  bool writes_surface = false;  // in s0
  int r0_copy = 0;
  // The GRF in which spill code finds the thread's header: r0 or its copy. -1 if the kernel changes them.
  int thread_header = 0;
  RegisterSet tracked;  // the GRFs that are not reserved
  RegisterSet pool;     // those of them that any variable may take
  RegisterSet pre_assigned;
  RegisterSet pinned;
  int reserved_space_grf = -1;  // with a stack; its last dwords are free
  g4::ScratchAccess scratch;

  bool has_stack() const { return is_function || has_stack_calls; }
  // The caller-save GRFs of the pool that hold no result, and if asked no argument either.
  RegisterSet SpareCallerSave(const RegisterSet& taken, const visa::Abi& abi, bool during_calls = false) const;
  // Reserves the GRF for message headers.
  void SetHeader(int grf);
};

inline std::optional<visa::Message> MessageOf(const Options& options) {
  static_assert(static_cast<int>(SpillMessage::kLsc) == static_cast<int>(visa::Message::kLsc));
  return options.message ? std::optional(static_cast<visa::Message>(*options.message)) : std::nullopt;
}

absl::Status CheckMaySpill(const visa::Kernel& kernel, const Layout& layout, visa::VarId id);

// `kernel` is the working copy of the input. Each of its instructions gets its origin.
absl::StatusOr<Layout> Prepare(const visa::FlowGraph& graph, const Options& options, visa::Kernel& kernel);

}  // namespace spillway::regalloc
