// Makes a problem of a kernel. Instruction k of the one is instruction k of the other, and so are the blocks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "spillway/problem.h"
#include "visa/analysis/call_shapes.h"
#include "visa/analysis/points_to.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/kernel.h"
#include "visa/support/bit_set.h"

namespace spillway::g4 {

struct LoweringInput {
  const visa::Kernel& kernel;
  // The kernel that `points_to` describes. The origins of `kernel` lead into it.
  const visa::Kernel& input;
  const visa::FlowGraph& graph;
  const visa::PointsTo* points_to = nullptr;  // null without indirect operands
  const visa::CallShapes* calls = nullptr;    // null without a stack
  RegisterSet tracked_grfs = {};              // those that are not reserved
  RegisterSet output_grfs = {};               // see visa::OutputGrfs
  bool has_stack_calls = false;
  // Inserted code runs in blocks that no channel enters, where the input's own NoMask instructions do not.
  bool runs_unguarded = false;
  bool writes_r0_copy = false;
  bool scattered_stores = false;  // masked spills are LSC messages, and not HWord ones
  bool force_spill_all = false;
  std::span<const visa::VarId> force_spill = {};
  std::optional<visa::File> only_file = {};
};

struct Lowered {
  host::Problem problem;
  // For each variable of the problem. Invalid for one that stands for physical registers.
  std::vector<visa::VarId> variables;
  // For each operand of the problem, the one of its instruction that takes its place, if any.
  std::vector<std::optional<visa::Port>> ports;
};

// Adds what the core must know in order to reorder the problem of the kernel.
void DescribeOrder(const visa::Kernel& kernel, host::Problem& problem);

// Leaves the problem's file settings alone.
void Lower(const LoweringInput& input, Lowered& lowered);

}  // namespace spillway::g4
