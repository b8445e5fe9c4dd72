#include "regalloc/driver/allocate.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "regalloc/driver/file_pass.h"
#include "regalloc/driver/frame.h"
#include "regalloc/driver/log.h"
#include "regalloc/driver/staging.h"
#include "regalloc/driver/survey.h"
#include "spill/code/expand.h"
#include "visa/asm/assembly.h"
#include "visa/asm/guard_no_mask.h"
#include "visa/ir/edits.h"
#include "visa/ir/port_set.h"
#include "visa/ir/validate.h"
#include "visa/legalize/legalize.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

using visa::File;
using visa::Instruction;
using visa::Kernel;
using visa::Operand;
using visa::Role;

// Room for spill code, so that inserting it moves nothing to new memory.
Kernel WorkingCopy(const Kernel& input) {
  Kernel kernel = input.WithoutInstructions();
  kernel.instructions.Reserve(input.instructions.size() + input.instructions.size() / 2 + 16);
  kernel.instructions = input.instructions;
  return kernel;
}

// Replaces the variables that are left: pre-assigned ones in withheld registers, and those that markers name.
void ResolveLeftovers(Kernel& kernel) {
  visa::Edits edits;
  for (const visa::InstId id : kernel.instructions.ids()) {
    const auto names_variable = [](const Operand& each) {
      return each.is_variable() || each.kind == visa::OperandKind::kAddressOf;
    };
    for (const visa::Port port : PortsWhere(kernel.instructions[id], names_variable)) {
      Operand& operand = kernel.instructions[id][port];
      const visa::Variable& variable = kernel.variables[operand.variable()];
      if (!operand.is_variable()) {
        // A variable has no home if nothing is ever read or written through its address.
        if (!variable.placed()) kernel.variables[operand.variable()].location = 0;
        operand.offset = variable.location;
        operand.located = true;
      } else if (variable.placed()) {
        operand.kind = visa::OperandKind::kRegister;
        operand.offset += variable.location;
        operand.id = 0;
      } else {
        edits.Delete(id);
      }
    }
  }
  edits.Apply(kernel);
  kernel.allocated = true;
}

// They move the two dwords of a return address. Until now their predicates had to count every channel.
void NarrowCallsAndReturns(Kernel& kernel) {
  for (const visa::BlockId block : kernel.blocks.ids()) {
    const Instruction* last = kernel.TerminatorOf(block);
    if (last != nullptr && (last->opcode == visa::Opcode::kCall || last->opcode == visa::Opcode::kReturn))
      kernel.instructions[kernel.blocks[block].instructions.last.previous()].exec_size = 2;
  }
}

void CountCode(const Kernel& input, const Kernel& output, AllocStats& stats) {
  stats.removed_instructions = input.instructions.size();
  for (const Instruction& inst : output.instructions) {
    stats.removed_instructions -= inst.inserted() ? 0 : 1;
    stats.moves += inst.role == Role::kMove ? 1 : 0;
    stats.rematerializations += inst.role == Role::kRemat ? 1 : 0;
    stats.flag_and_address_spills +=
        inst.opcode == visa::Opcode::kMov && (inst.role == Role::kSpill || inst.role == Role::kFill) ? 1 : 0;
  }
}

// One allocation, as a list of phases.
class Run {
 public:
  Run(const Kernel& input, const AllocOptions& options, Workspace& workspace)
      : input_(input), options_(options), work_(workspace), kernel_(result_.kernel) {}

  absl::StatusOr<Allocation> Allocate() {
    SPILLWAY_RETURN_IF_ERROR(Analyze());
    for (const File file : input_.target->allocation_order()) {
      if (!layout_.uses_file[static_cast<int>(file)]) continue;
      absl::StatusOr<FileResult> result = RunFilePass(file);
      if (absl::IsResourceExhausted(result.status()) && StageSourcesInGrfs(file, kernel_)) result = RunFilePass(file);
      SPILLWAY_ASSIGN_OR_RETURN(grfs_, std::move(result));
    }
    ResolveLeftovers(kernel_);
    NarrowCallsAndReturns(kernel_);
    SPILLWAY_RETURN_IF_ERROR(LayOutScratch());
    if (runs_unguarded_) visa::MarkToRunAlways(kernel_);
    SPILLWAY_RETURN_IF_ERROR(Lower());
    if (const absl::Status valid = kChecksInvariants ? Validate(kernel_) : absl::OkStatus(); !valid.ok())
      return absl::InternalError(Concat("internal error: the result is malformed: ", valid.message()));
    SPILLWAY_RETURN_IF_ERROR(Summarize());
    return std::move(result_);
  }

  absl::StatusOr<int> EstimatePressure() {
    SPILLWAY_RETURN_IF_ERROR(Analyze());
    work_.steps.Number(kernel_);
    return MeasureGrfPressure({options_, context(), program(), nullptr}, layout_, work_);
  }

 private:
  visa::AccessContext context() const {
    return {
        kernel_,        input_, graph_, work_.steps, points_to_ ? &*points_to_ : nullptr, calls_ ? &*calls_ : nullptr,
        runs_unguarded_};
  }
  spill::Program program() const { return {kernel_, graph_, loops_, work_.steps}; }

  // A pass that fails leaves the kernel as it was.
  absl::StatusOr<FileResult> RunFilePass(File file) {
    work_.steps.Number(kernel_);
    return AllocateFile({options_, context(), program(), recorder_ ? &*recorder_ : nullptr}, file, layout_, work_,
                        kernel_);
  }

  absl::Status Analyze() {
    if (input_.allocated)
      return BadInput(input_.path, ": this dump is allocated already; give the one from before register allocation");
    SPILLWAY_RETURN_IF_ERROR(visa::CheckBanks(input_));
    SPILLWAY_ASSIGN_OR_RETURN(graph_, visa::FlowGraph::Build(input_));
    SPILLWAY_ASSIGN_OR_RETURN(loops_, visa::LoopForest::Build(input_, graph_));
    Log(options_, input_.name, ": ", input_.instructions.size(), " instructions, ", graph_.size(), " blocks, ",
        loops_.loops().size(), " loops");
    kernel_ = WorkingCopy(input_);
    SPILLWAY_ASSIGN_OR_RETURN(layout_, Prepare(graph_, options_, kernel_));
    if (layout_.has_indirect_operands)
      SPILLWAY_RETURN_IF_ERROR(CheckIndirectOperands(input_, points_to_.emplace(input_)));
    if (layout_.has_stack()) calls_.emplace(input_, graph_);
    if (options_.want_insight) recorder_.emplace(input_);
    return absl::OkStatus();
  }

  absl::Status LayOutScratch() {
    AllocStats& stats = result_.stats;
    const Bytes spill_end = std::max(grfs_.spill_end, layout_.scratch.base);
    if (layout_.has_stack()) {
      const FrameNeeds needs{grfs_.used | layout_.pinned, spill_end, options_.skip_leaf_frame_descriptor};
      SPILLWAY_ASSIGN_OR_RETURN(const Bytes frame, AddFrame(layout_, needs, kernel_));
      stats.frame_bytes = frame.count;
      stats.scratch_bytes = stats.frame_bytes == 0 ? 0 : kernel_.private_bytes + stats.frame_bytes;
    } else if (spill_end > layout_.scratch.base) {
      stats.scratch_bytes = spill_end.count;
    }
    const int needed = std::max(stats.scratch_bytes, kernel_.private_bytes);
    const int allowed = input_.target->intel().max_scratch_bytes;
    if (needed <= allowed) return absl::OkStatus();
    return DoesNotFit(input_.path, ": the kernel needs ", needed, " bytes of scratch for each thread, and ",
                      input_.target->name(), " allows ", allowed);
  }

  absl::Status Lower() {
    if (options_.stage == Stage::kIntrinsics) return absl::OkStatus();
    if (result_.stats.scratch_bytes != 0) {
      if (layout_.thread_header < 0) {
        return DoesNotFit(
            input_.path,
            ": the kernel has to spill, but it may write the copy of r0, which spill messages need unchanged");
      }
      SPILLWAY_RETURN_IF_ERROR(spill::ExpandIntrinsics(graph_, layout_.scratch, layout_.thread_header, kernel_));
    }
    if (options_.stage == Stage::kG4) return absl::OkStatus();
    SPILLWAY_ASSIGN_OR_RETURN(kernel_, visa::LowerForAssembly(kernel_));
    return absl::OkStatus();
  }

  absl::Status Summarize() {
    AllocStats& stats = result_.stats;
    stats.peak_pressure_grfs = grfs_.peak_pressure;
    stats.available_grfs = layout_.grfs.pool.Count();
    stats.used_grfs = grfs_.used.Last() + 1;
    if (stats.scratch_bytes != 0) stats.traffic = CountTraffic(kernel_, loops_);
    CountCode(input_, kernel_, stats);
    Log(options_, input_.name, ": ", stats.traffic.spills, " spills, ", stats.traffic.fills, " fills, ",
        stats.scratch_bytes, " bytes of scratch");
    if (options_.give_up_above_rows && stats.traffic.weighted_rows > *options_.give_up_above_rows) {
      return absl::AbortedError(
          Concat(input_.path, ": gave up, with spill traffic of ", stats.traffic.weighted_rows, " rows"));
    }
    if (recorder_) result_.insight = recorder_->Finish(kernel_, layout_.tracked);
    return absl::OkStatus();
  }

  const Kernel& input_;
  const AllocOptions& options_;
  Workspace& work_;
  Allocation result_;
  Kernel& kernel_;
  visa::FlowGraph graph_;
  visa::LoopForest loops_;
  Layout layout_;
  std::optional<visa::PointsTo> points_to_;
  std::optional<visa::CallShapes> calls_;
  std::optional<Recorder> recorder_;
  bool runs_unguarded_ = visa::CallsWhileEmpty(input_);
  FileResult grfs_;  // of the last file, which is the GRFs
};

template <typename Job>
std::invoke_result_t<Job, Workspace&> Exclusively(Workspace& workspace, Job job) {
  if (workspace.in_use.exchange(true))
    return absl::FailedPreconditionError(
        "this Allocator is running already; use another for a nested or parallel call");
  const absl::Cleanup release = [&workspace] { workspace.in_use = false; };
  return job(workspace);
}

}  // namespace

Allocator::Allocator() : workspace_(std::make_unique<Workspace>()) {}
Allocator::~Allocator() = default;
Allocator::Allocator(Allocator&&) noexcept = default;
Allocator& Allocator::operator=(Allocator&&) noexcept = default;

absl::StatusOr<Allocation> Allocator::Allocate(const Kernel& input, const AllocOptions& options) {
  return Exclusively(*workspace_, [&](Workspace& work) { return Run(input, options, work).Allocate(); });
}

absl::StatusOr<int> Allocator::EstimatePressure(const Kernel& input) {
  return Exclusively(*workspace_, [&](Workspace& work) { return Run(input, AllocOptions(), work).EstimatePressure(); });
}

}  // namespace spillway::regalloc
