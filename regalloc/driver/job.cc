#include "regalloc/driver/job.h"

#include <algorithm>
#include <utility>

#include "regalloc/driver/frame.h"
#include "regalloc/driver/leftovers.h"
#include "regalloc/driver/shortage.h"
#include "regalloc/driver/survey.h"
#include "regalloc/driver/traffic.h"
#include "spill/g4/expand.h"
#include "spill/problem/machine_access.h"
#include "visa/analysis/kernel_flow.h"
#include "visa/analysis/own_scratch.h"
#include "visa/asm/assembly.h"
#include "visa/asm/guard_no_mask.h"
#include "visa/ir/abi.h"
#include "visa/ir/validate.h"
#include "visa/support/status.h"
#include "visa/text/printer.h"

namespace spillway::regalloc {
namespace {

// Room for spill code, so that inserting it moves nothing to new memory.
visa::Kernel WorkingCopy(const visa::Kernel& input) {
  visa::Kernel kernel = input.WithoutInstructions();
  kernel.instructions.Reserve(input.instructions.size() + input.instructions.size() / 2 + 16);
  kernel.instructions = input.instructions;
  return kernel;
}

void CountCode(const visa::Kernel& input, const visa::Kernel& output, Statistics& stats) {
  using visa::Role;
  stats.removed_instructions = input.instructions.size();
  for (const visa::Instruction& inst : output.instructions) {
    stats.removed_instructions -= inst.inserted() ? 0 : 1;
    stats.moves += inst.role == Role::kMove ? 1 : 0;
    stats.rematerializations += inst.role == Role::kRemat ? 1 : 0;
    stats.flag_and_address_spills +=
        inst.opcode == visa::Opcode::kMov && (inst.role == Role::kSpill || inst.role == Role::kFill) ? 1 : 0;
  }
}

std::string WhyEndDoesNotFit(const visa::Kernel& kernel, const visa::Instruction& inst, const RegisterSet& tracked) {
  const RegisterSet last = RegisterSet::Range(kernel.grf_count - kernel.target->intel().eot_grfs, kernel.grf_count);
  return Concat("the payload of an EOT send must lie in r", last.First(), " to r", last.Last(), ". It needs ",
                inst.src0_rows + inst.src1_rows, " of those GRFs, and ", (last & tracked).Count(), " are not reserved",
                ". A payload that is NoSpill, Output or addressed takes all of its variable there");
}

absl::Status NoRoomForHeader(const visa::Kernel& kernel) {
  return DoesNotFit(kernel.path, ": no GRF is left for the header of spill messages");
}

absl::Status CheckOwnScratch(const visa::Kernel& input, const Options& options) {
  const visa::InstId access = options.spill_offset_bytes == 0 ? FindUnsizedScratchAccess(input) : visa::InstId();
  if (!access.valid()) return absl::OkStatus();
  return BadInput(
      Where(input, input.instructions[access]),
      ": the kernel uses scratch itself and does not say how much, so spills and frames would overwrite it. "
      "The size is SpillMemOffset in its .visaasm file, `private memory size` in its .asm file, and "
      "private_size in its .zeinfo file. Add the line `//.private_bytes N`, or pass --spill-offset N");
}

}  // namespace

Job::Job(const visa::Kernel& input, const Options& options)
    : input_(&input),
      options_(&options),
      machine_(host::MachineAccess::Make(input.target)),
      log_(options.logger ? Log::Sink([&options](LogLevel, std::string_view line) { options.logger(line); }) : nullptr,
           options.log_level),
      runs_unguarded_(visa::CallsWhileEmpty(input)) {}

std::vector<visa::VarId> Job::forced() const {
  std::vector<visa::VarId> ids;
  ids.reserve(options_->force_spill.size());
  for (const spillway::Variable variable : options_->force_spill) ids.emplace_back(variable.id);
  return ids;
}

absl::StatusOr<Job> Job::Start(const visa::Kernel& input, const Options& options) {
  Job job(input, options);
  SPILLWAY_RETURN_IF_ERROR(job.Analyze());
  return job;
}

absl::Status Job::Analyze() {
  const visa::Kernel& input = *input_;
  if (input.allocated)
    return BadInput(input.path, ": this dump is allocated already; give the one from before register allocation");
  SPILLWAY_ASSIGN_OR_RETURN(graph_, visa::BuildFlowGraph(input));
  log_.Phase(input.name, ": ", input.instructions.size(), " instructions, ", graph_.size(), " blocks");
  kernel() = WorkingCopy(input);
  SPILLWAY_ASSIGN_OR_RETURN(layout_, Prepare(graph_, *options_, kernel()));
  if (layout_.has_indirect_operands) SPILLWAY_RETURN_IF_ERROR(CheckIndirectOperands(input, points_to_.emplace(input)));
  if (layout_.has_stack()) calls_.emplace(input, graph_, visa::UnstatedSizes::kWholeArea);
  return absl::OkStatus();
}

g4::GrfUse Job::grf_use() const {
  return {layout_.tracked, layout_.pool, layout_.is_function, layout_.has_stack_calls, graph_.routines().size() > 1};
}

void Job::Lower(std::span<const visa::VarId> force_spill, bool force_spill_all, g4::Lowered& lowered) const {
  g4::Lower({.kernel = kernel(),
             .input = *input_,
             .graph = graph_,
             .points_to = points_to_ ? &*points_to_ : nullptr,
             .calls = calls_ ? &*calls_ : nullptr,
             .tracked_grfs = layout_.tracked,
             .output_grfs = visa::OutputGrfs(kernel()),
             .has_stack_calls = layout_.has_stack_calls,
             .runs_unguarded = runs_unguarded_,
             .writes_r0_copy = layout_.writes_r0_copy,
             .scattered_stores = layout_.scratch.scatters(),
             .force_spill_all = force_spill_all,
             .force_spill = force_spill},
            lowered);
  g4::ScratchAccess above = layout_.scratch;
  above.base = spill_end();
  lowered.problem.files = SettingsOf(kernel(), grf_use(), above);
}

absl::Status Job::Explain(const absl::Status& error, const g4::Lowered& lowered) const {
  const host::Culprit culprit = host::CulpritOf(error);
  const bool lacks_room = absl::IsResourceExhausted(error);
  const visa::InstId origin = culprit.instruction == host::kNone
                                  ? visa::InstId()
                                  : kernel().instructions[visa::InstId(culprit.instruction)].origin;
  const auto say = [&](const auto&... parts) {
    absl::Status said(error.code(), Concat(parts...));
    if (!lacks_room || culprit.file == host::kNone) return said;
    return WithShortage(std::move(said), {g4::FileNumbered(kernel(), culprit.file), origin});
  };
  if (origin.valid()) {
    const visa::Instruction& inst = input_->instructions[origin];
    const bool is_end = lacks_room && culprit.file == g4::NumberOf(kernel(), visa::File::kGrf) && inst.end_of_thread &&
                        input_->target->intel().eot_grfs != 0;
    return say(Where(*input_, inst), lacks_room ? ": cannot fit `" : ": `", PrintInstruction(*input_, inst),
               "`: ", is_end ? WhyEndDoesNotFit(*input_, inst, layout_.tracked) : culprit.cause);
  }
  if (culprit.variable != host::kNone) {
    return say(input_->path, lacks_room ? ": cannot fit '" : ": '",
               kernel().NameOf(lowered.variables[culprit.variable]), "': ", culprit.cause);
  }
  if (lacks_room) return NoRoomForHeader(*input_);
  // Loops are only found once there is a problem, whose blocks have no names.
  SPILLWAY_RETURN_IF_ERROR(FindLoops(*input_, graph_).status());
  return say(input_->path, ": ", culprit.cause);
}

void Job::Apply(const host::Answer& answer, g4::Lowered& lowered, bool with_notes) {
  const Bytes base = std::exchange(layout_.scratch.base, spill_end());
  g4::Apply(answer, lowered, layout_.scratch, kernel(), with_notes ? &result_.moved_bytes : nullptr);
  layout_.scratch.base = base;
  spilled_.count += answer.spill_bytes;
  const int spare = answer.files[g4::NumberOf(kernel(), visa::File::kGrf)].spare_register;
  if (spare != host::kNone) layout_.SetHeader(spare);
}

absl::Status Job::ReserveHeaderIfNeeded() {
  if (spilled_.count != 0) SPILLWAY_RETURN_IF_ERROR(CheckOwnScratch(*input_, *options_));
  if (layout_.scratch.header || spilled_.count == 0 || !layout_.scratch.NeedsHeader(spill_end()))
    return absl::OkStatus();
  const int spare = (layout_.pool & ~layout_.pre_assigned).Last();
  if (spare < 0) return NoRoomForHeader(*input_);
  layout_.SetHeader(spare);
  return absl::OkStatus();
}

absl::StatusOr<Allocation> Job::Finish(const RegisterSet& used_grfs, int peak_pressure, host::Allocator& allocator) && {
  ResolveLeftovers(kernel());
  NarrowCallsAndReturns(kernel());
  SPILLWAY_RETURN_IF_ERROR(LayOutScratch(used_grfs));
  if (runs_unguarded_) visa::MarkToRunAlways(kernel());
  SPILLWAY_RETURN_IF_ERROR(LowerToStage(allocator));
  if (const absl::Status valid = kChecksInvariants || options_->verify ? Validate(kernel()) : absl::OkStatus();
      !valid.ok())
    return absl::InternalError(Concat("internal error: the result is malformed: ", valid.message()));
  Statistics& stats = result_.stats;
  stats.peak_pressure_grfs = peak_pressure;
  stats.available_grfs = layout_.pool.Count();
  stats.used_grfs = used_grfs.Last() + 1;
  result_.reserved_grfs = RegisterSet::Range(0, input_->grf_count) & ~layout_.tracked;
  result_.header_grf = layout_.scratch.header;
  CountCode(*input_, kernel(), stats);
  SPILLWAY_RETURN_IF_ERROR(CountTraffic());
  return std::move(result_);
}

absl::Status Job::LayOutScratch(const RegisterSet& used_grfs) {
  if (layout_.has_stack()) {
    const FrameNeeds needs{used_grfs | layout_.pinned, spill_end(), options_->skip_leaf_descriptor};
    SPILLWAY_ASSIGN_OR_RETURN(const Bytes frame, AddFrame(layout_, needs, kernel()));
    result_.frame_bytes = frame.count;
    result_.scratch_bytes = result_.frame_bytes == 0 ? 0 : kernel().private_bytes + result_.frame_bytes;
  } else if (spilled_.count != 0) {
    result_.scratch_bytes = spill_end().count;
  }
  if (result_.scratch_bytes != 0 || layout_.has_stack_calls)
    SPILLWAY_RETURN_IF_ERROR(CheckOwnScratch(*input_, *options_));
  const int needed = std::max(result_.scratch_bytes, kernel().private_bytes);
  const int allowed = input_->target->intel().max_scratch_bytes;
  if (needed <= allowed) return absl::OkStatus();
  return DoesNotFit(input_->path, ": the kernel needs ", needed, " bytes of scratch for each thread, and ",
                    input_->target->name(), " allows ", allowed);
}

absl::Status Job::LowerToStage(host::Allocator& allocator) {
  if (options_->stage == Stage::kIntrinsics) return absl::OkStatus();
  if (result_.scratch_bytes != 0) {
    if (input_->options.efficient_64b && layout_.writes_surface)
      return DoesNotFit(input_->path, ": the kernel has to spill, but it writes s0.7:uq, the scratch surface");
    if (layout_.thread_header < 0 && !input_->options.efficient_64b) {
      return DoesNotFit(
          input_->path,
          ": the kernel has to spill, but it may write the copy of r0, which spill messages need unchanged");
    }
    SPILLWAY_RETURN_IF_ERROR(g4::ExpandIntrinsics(
        layout_.scratch, layout_.thread_header, [&] { return FindDescriptorLives(allocator); }, kernel()));
  }
  if (options_->stage == Stage::kG4) return absl::OkStatus();
  SPILLWAY_ASSIGN_OR_RETURN(kernel(), visa::LowerForAssembly(kernel()));
  return absl::OkStatus();
}

// Colouring keeps no value in a0.2 across a call.
absl::StatusOr<std::vector<bool>> Job::FindDescriptorLives(host::Allocator& allocator) const {
  g4::Lowered lowered;
  g4::Lower({.kernel = kernel(), .input = kernel(), .graph = graph_, .only_file = visa::File::kAddress}, lowered);
  SPILLWAY_ASSIGN_OR_RETURN(const host::Analysis analysis,
                            allocator.Analyze(machine_, lowered.problem, host::Detail::kLives));
  std::vector<bool> is_live(kernel().instructions.size());
  for (const host::Life& life : analysis.lives) {
    const int first = lowered.problem.variables[life.variable].fixed_byte + life.offset;
    if (first < visa::Abi::kExtendedDescriptorByte + 4 && first + life.size > visa::Abi::kExtendedDescriptorByte)
      std::fill(is_live.begin() + life.first_instruction, is_live.begin() + life.end_instruction, true);
  }
  return is_live;
}

absl::Status Job::CountTraffic() {
  Statistics& stats = result_.stats;
  if (result_.scratch_bytes != 0) {
    SPILLWAY_ASSIGN_OR_RETURN(const visa::LoopForest loops, FindLoops(*input_, graph_));
    const Traffic traffic = regalloc::CountTraffic(kernel(), loops);
    stats.spills = traffic.spills;
    stats.fills = traffic.fills;
    stats.weighted_rows = traffic.weighted_rows;
    stats.weighted_messages = traffic.weighted_messages;
  }
  log_.Phase(input_->name, ": ", stats.spills, " spills, ", stats.fills, " fills, ", result_.scratch_bytes,
             " bytes of scratch");
  if (stats.weighted_rows <= options_->give_up_above_rows.value_or(stats.weighted_rows)) return absl::OkStatus();
  return absl::AbortedError(Concat(input_->path, ": gave up, with spill traffic of ", stats.weighted_rows, " rows"));
}

}  // namespace spillway::regalloc
