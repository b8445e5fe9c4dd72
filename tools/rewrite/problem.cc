#include "tools/rewrite/problem.h"

#include <algorithm>

#include "tools/rewrite/flow.h"
#include "tools/rewrite/spill_code.h"
#include "visa/support/status.h"
#include "visa/target/target_json.h"

namespace spillway::rewrite {
namespace {

using host::InstructionKind;

class ProblemBuilder {
 public:
  ProblemBuilder(const Program& program, const IdVector<VariableId, Life>& lives, const Division& division,
                 Described& out)
      : program_(program), lives_(lives), division_(division), out_(out), problem_(out.problem) {}

  void Run() {
    const int general = out_.machine.FindClass(program_.target->intel().general_class);
    for (const Variable& variable : program_.variables) {
      problem_.AddVariable({.register_class = general,
                            .size_bytes = variable.size_bytes,
                            .alignment_bytes = variable.alignment_bytes,
                            .channels = host::Channels::kActive});
    }
    const Flow flow = FindFlow(program_);
    for (const BlockId id : program_.blocks.ids()) AddBlock(program_.blocks[id], flow.joins[id] != 0);
    for (const visa::FlowEdge& edge : flow.edges)
      problem_.edges.push_back({edge.from.index(), edge.to.index(), static_cast<host::EdgeKind>(edge.passage)});
  }

 private:
  bool IsOurs(const Reference& reference) const { return division_.ours[reference.variable] != 0; }

  void AddBlock(const Block& block, bool joins) {
    problem_.blocks[problem_.AddBlock()].starts_subroutine = block.starts_subroutine;
    if (joins) AddInstruction(StatementId(), {.kind = InstructionKind::kJoin});
    for (const StatementId id : block.statements) AddStatement(id);
    if (problem_.instructions.empty() || block.statements.empty()) return;
    host::Instruction& last = problem_.instructions.back();
    if (last.kind != InstructionKind::kSubroutineCall) return;
    last.callee = block.target.index();
    last.conditional = block.conditional;
  }

  void AddInstruction(StatementId id, host::Instruction instruction) {
    instruction.first_operand = Count(problem_.operands);
    problem_.instructions.push_back(instruction);
    out_.statements.push_back(id);
  }

  void AddOperand(const Reference& reference) {
    problem_.operands.push_back(reference.operand);
    problem_.operands.back().variable = reference.variable.index();
  }

  void AddKill(VariableId variable) {
    AddInstruction(StatementId(), {.latency = 0, .issue = 0});
    problem_.AddOperand({.variable = variable.index(), .effect = host::Effect::kKill});
  }

  void AddStatement(StatementId id) {
    const Statement& statement = program_.statements[id];
    const std::vector<Reference>& references = statement.references;
    if (statement.marks_life && !references.empty() && IsOurs(references[0])) {
      if (!references[0].reads()) AddKill(references[0].variable);
      return;
    }
    if (statement.text.empty()) return;
    if (statement.copies_input && !IsOurs(references[0])) return;
    // A variable that is first written under a predicate would otherwise seem to live round a loop.
    for (const Reference& reference : references) {
      const Life& life = lives_[reference.variable];
      if (IsOurs(reference) && life.local && life.first == id &&
          (life.writes > 1 || reference.operand.effect == host::Effect::kMayWrite))
        AddKill(reference.variable);
    }
    host::Instruction instruction = statement.instruction;
    if (!std::ranges::all_of(references, [this](const Reference& each) { return IsOurs(each); })) {
      instruction.repeatable = false;
      if (instruction.kind == InstructionKind::kCopy) instruction.kind = InstructionKind::kOrdinary;
    }
    AddInstruction(id, instruction);
    for (const Reference& reference : references) {
      if (IsOurs(reference)) AddOperand(reference);
    }
  }

  const Program& program_;
  const IdVector<VariableId, Life>& lives_;
  const Division& division_;
  Described& out_;
  host::Problem& problem_;
};

}  // namespace

absl::StatusOr<Described> Describe(const Program& program, const IdVector<VariableId, Life>& lives,
                                   const Division& division, const Plan& plan) {
  const std::optional<int> mode = program.target->ModeOf(plan.grf_count);
  if (!mode) return BadInput(program.target->name(), " has no mode with ", plan.grf_count, " GRFs");
  if (division.our_grfs <= 0) return DoesNotFit("IGC needs all the registers for variables that only it can place");
  visa::TargetDescription description = program.target->description();
  description.modes[*mode].threads = plan.threads;
  SPILLWAY_ASSIGN_OR_RETURN(const host::Machine machine, host::Machine::FromJson(visa::PrintTarget(description)));
  Described described{machine};
  described.problem.mode = *mode;
  described.problem.skips_empty_blocks = !program.target->intel().fused_eus;
  described.problem.files.push_back(
      {.file = program.target->StorageOf(visa::File::kGrf).file_index,
       .reserved = host::RegisterMask::Range(division.our_grfs, plan.grf_count - division.our_grfs),
       .widest_spill = WidestSpill(*program.target),
       .register_name = "GRFs"});
  ProblemBuilder(program, lives, division, described).Run();
  return described;
}

}  // namespace spillway::rewrite
