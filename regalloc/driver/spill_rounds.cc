#include "regalloc/driver/spill_rounds.h"

#include <utility>

#include "visa/ir/footprint.h"
#include "visa/support/status.h"

namespace spillway::regalloc {
namespace {

host::Place PlaceOfByte(const visa::Kernel& kernel, visa::File file, int byte) {
  const int row_bytes = g4::RowBytesOf(kernel, file);
  return {host::PlaceKind::kRegister, static_cast<int16_t>(g4::NumberOf(kernel, file)), byte / row_bytes,
          byte % row_bytes};
}

}  // namespace

absl::StatusOr<SpillRounds> SpillRounds::Start(const visa::Kernel& input, const Options& options) {
  SPILLWAY_ASSIGN_OR_RETURN(Job job, Job::Start(input, options));
  SpillRounds rounds(std::move(job));
  // This saves the pre-assigned values that cannot stay where they are, which no choice of registers would mend.
  SPILLWAY_RETURN_IF_ERROR(rounds.Spill({}));
  return rounds;
}

bool SpillRounds::CanSpill(visa::VarId id) const {
  return !is_spilled_[job_.kernel().RootOf(id).index()] && CheckMaySpill(job_.kernel(), job_.layout(), id).ok();
}

absl::Status SpillRounds::Spill(std::span<const visa::VarId> variables) {
  const visa::Kernel& kernel = job_.kernel();
  for (const visa::VarId id : variables) {
    SPILLWAY_RETURN_IF_ERROR(CheckMaySpill(kernel, job_.layout(), id));
    if (!CanSpill(id))
      return BadInput(kernel.path, ": '", kernel.NameOf(id), "' is spilled already, or is a spill or fill range");
  }
  g4::Lowered lowered;
  job_.Lower(variables, false, lowered);
  const absl::StatusOr<host::Answer> answer = host::Allocator().Spill(job_.machine(), lowered.problem);
  if (!answer.ok()) return job_.Explain(answer.status(), lowered);
  is_spilled_.resize(kernel.variables.size());
  job_.Apply(*answer, lowered, /*with_notes=*/true);
  is_spilled_.resize(kernel.variables.size(), true);
  for (const visa::VarId id : variables) is_spilled_[kernel.RootOf(id).index()] = true;
  // What holds a spilled flag or address lives long, so it may have to go to memory in its turn.
  for (const host::Edit& edit : answer->edits) {
    if (edit.kind == host::EditKind::kSpill && edit.to.kind == host::PlaceKind::kVariable)
      is_spilled_[lowered.variables[edit.to.number].index()] = false;
  }
  return job_.ReserveHeaderIfNeeded();
}

absl::StatusOr<host::Analysis> SpillRounds::Analyze(host::Detail detail) const {
  g4::Lowered lowered;
  job_.Lower({}, false, lowered);
  absl::StatusOr<host::Analysis> analysis = host::Allocator().Analyze(job_.machine(), lowered.problem, detail);
  if (!analysis.ok()) return job_.Explain(analysis.status(), lowered);
  for (host::Node& node : analysis->nodes) node.variable = lowered.variables[node.variable].index();
  return analysis;
}

absl::Status SpillRounds::CheckPlace(visa::VarId id, const host::Machine::Shape& shape, int byte) const {
  const visa::Kernel& kernel = job_.kernel();
  const visa::File file = kernel.variables[id].file;
  const auto refuse = [&](const auto&... cause) {
    return BadInput(kernel.path, ": '", kernel.NameOf(id), "' ", cause...);
  };
  if (byte == host::kNone) return refuse("has been given no register");
  if (byte > kernel.target->FileBytes(file, kernel.grf_count) - shape.size_bytes)
    return refuse("would end beyond its file");
  if (byte % shape.alignment_bytes != 0) return refuse("must start at a multiple of ", shape.alignment_bytes, " bytes");
  if (file != visa::File::kGrf) return absl::OkStatus();
  const RegisterSet reserved =
      ~job_.layout().tracked &
      RegisterSet::Range(byte / kernel.grf_bytes(), CeilDiv(byte + shape.size_bytes, kernel.grf_bytes()));
  return reserved.None() ? absl::OkStatus() : refuse("would be in r", reserved.First(), ", which is reserved");
}

absl::StatusOr<host::Answer> SpillRounds::AnswerWith(const g4::Lowered& lowered,
                                                     const IdVector<visa::VarId, int>& first_bytes) const {
  const visa::Kernel& kernel = job_.kernel();
  const host::Problem& problem = lowered.problem;
  host::Answer answer;
  answer.files.resize(kernel.target->description().files.size());
  answer.homes.resize(problem.variables.size());
  RegisterSet used;
  for (const host::Operand& operand : problem.operands) {
    const host::Variable& variable = problem.variables[operand.variable];
    const visa::VarId id = lowered.variables[operand.variable];
    SPILLWAY_ASSIGN_OR_RETURN(const host::Machine::Shape shape, job_.machine().ShapeOf(variable, problem.mode));
    const visa::File file = g4::FileNumbered(kernel, shape.file);
    if (operand.effect == host::Effect::kKill) {
      answer.places.emplace_back();
      continue;
    }
    const bool is_fixed = variable.fixed_byte != host::kNone;
    const int byte = is_fixed ? variable.fixed_byte : first_bytes[id];
    if (!is_fixed) SPILLWAY_RETURN_IF_ERROR(CheckPlace(id, shape, byte));
    answer.homes[operand.variable].place = PlaceOfByte(kernel, file, byte);
    answer.places.push_back(PlaceOfByte(kernel, file, byte + operand.offset / UnitsPerByte(file)));
    if (file == visa::File::kGrf) {
      const int first = byte + operand.offset;
      used |= RegisterSet::Range(first / kernel.grf_bytes(), CeilDiv(first + operand.size, kernel.grf_bytes()));
    }
  }
  answer.files[g4::NumberOf(kernel, visa::File::kGrf)].used = g4::MaskOf(used & job_.layout().tracked);
  return answer;
}

absl::StatusOr<Allocation> SpillRounds::Finish(const IdVector<visa::VarId, int>& first_bytes) && {
  const int grfs = g4::NumberOf(job_.kernel(), visa::File::kGrf);
  SPILLWAY_ASSIGN_OR_RETURN(const host::Analysis analysis, Analyze(host::Detail::kPressure));
  g4::Lowered lowered;
  job_.Lower({}, false, lowered);
  SPILLWAY_ASSIGN_OR_RETURN(const host::Answer answer, AnswerWith(lowered, first_bytes));
  job_.Apply(answer, lowered, /*with_notes=*/false);
  // Spill code has rounded some up to whole registers, which only the colourer had to know.
  for (const visa::VarId id : job_.input().variables.ids()) {
    job_.kernel().variables[id].size_bytes = job_.input().variables[id].size_bytes;
    job_.kernel().variables[id].flag_bits = job_.input().variables[id].flag_bits;
  }
  host::Allocator allocator;
  return std::move(job_).Finish(g4::SetOf(answer.files[grfs].used), analysis.peak_pressure[grfs], allocator);
}

}  // namespace spillway::regalloc
