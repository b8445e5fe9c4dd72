#include "tools/rewrite/problem.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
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
                 bool is_whole, Described& out)
      : program_(program), lives_(lives), division_(division), is_whole_(is_whole), out_(out), problem_(out.problem) {}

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

  void AddKill(VariableId variable, StatementId lifetime = {}) {
    AddInstruction(lifetime, {.latency = 0, .issue = 0});
    problem_.AddOperand({.variable = variable.index(), .effect = host::Effect::kKill});
  }

  void AddStatement(StatementId id) {
    const Statement& statement = program_.statements[id];
    const std::vector<Reference>& references = statement.references;
    if (statement.marks_life && !references.empty() && IsOurs(references[0])) {
      if (!references[0].reads()) AddKill(references[0].variable, is_whole_ ? id : StatementId());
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
    if (is_whole_) AddOrder(statement);
  }

  void AddOrder(const Statement& statement) {
    host::Instruction& instruction = problem_.instructions.back();
    if (statement.keeps_place) instruction.memory = host::Memory::kBarrier;
    for (const PredicateUse& use : statement.predicates) {
      const auto [known, is_new] = predicates_.try_emplace(use.name, Count(problem_.variables));
      if (is_new) problem_.AddVariable({out_.machine.FindClass(program_.target->intel().flag_class)});
      problem_.AddOperand(use.is_written ? host::Operand::Write(known->second) : host::Operand::Read(known->second));
    }
    // Those that share a factor run as one chain.
    const int last = Count(problem_.instructions) - 1;
    if (!statement.is_dpas || last == problem_.blocks.back().first_instruction || !out_.statements[last - 1].valid())
      return;
    const Statement& previous = program_.statements[out_.statements[last - 1]];
    const auto factor = [](const Statement& dpas) { return dpas.references.end()[-3].variable; };
    if (previous.is_dpas && std::min(previous.references.size(), statement.references.size()) >= 3 &&
        factor(previous) == factor(statement))
      problem_.orderings.push_back({last - 1, last, true});
  }

  const Program& program_;
  const IdVector<VariableId, Life>& lives_;
  const Division& division_;
  bool is_whole_;
  Described& out_;
  host::Problem& problem_;
  absl::flat_hash_map<std::string, int> predicates_;
};

absl::StatusOr<Described> DescribeShare(const Program& program, const IdVector<VariableId, Life>& lives,
                                        const Division& division, const Plan& plan, bool is_whole) {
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
  ProblemBuilder(program, lives, division, is_whole, described).Run();
  return described;
}

}  // namespace

absl::StatusOr<Described> Describe(const Program& program, const IdVector<VariableId, Life>& lives,
                                   const Division& division, const Plan& plan) {
  return DescribeShare(program, lives, division, plan, false);
}

absl::StatusOr<Described> DescribeWhole(const Program& program, const IdVector<VariableId, Life>& lives,
                                        const Plan& plan) {
  Division division = Divide(program, lives, plan);
  for (const VariableId id : program.variables.ids()) division.ours[id] = lives[id].first.valid() ? 1 : 0;
  return DescribeShare(program, lives, division, plan, true);
}

}  // namespace spillway::rewrite
