// All that the toy compiler needs to use Spillway. docs/embedding.md goes through it.
#include <spillway/host.h>

#include "toy.h"

namespace host = spillway::host;

constexpr char kMachine[] = R"({
  "version": 1, "name": "TOY", "modes": [{"name": "plain", "threads": 1}],
  "files": [{"name": "gpr", "prefix": "r", "register_bits": 32, "registers": [4]}],
  "classes": [{"name": "Word", "bits": [32], "files": ["gpr"]}],
  "banks": [{"name": "GPR", "file": "gpr", "roots": ["Word"], "spills_to": "memory"}],
  "transfers": [{"from": "GPR", "to": "GPR", "method": "move", "cost": 1},
                {"from": "GPR", "to": "memory", "method": "message", "cost": 4},
                {"from": "memory", "to": "GPR", "method": "message", "cost": 4}]})";

host::InstructionKind KindOf(Op op) {
  if (op == Op::kJump || op == Op::kJumpIf || op == Op::kReturn) return host::InstructionKind::kBranch;
  return op == Op::kCopy ? host::InstructionKind::kCopy : host::InstructionKind::kOrdinary;
}

// Also lists the instructions by the numbers that they get.
host::Problem Describe(const Function& function, const host::Machine& machine, std::vector<Inst>& numbered) {
  host::Problem problem;
  problem.variables.assign(function.variables, {machine.FindClass("Word")});
  problem.files.emplace_back().spill_sizes = {1};  // a load or a store moves one register
  for (const Block& block : function.blocks) {
    const int from = problem.AddBlock();
    for (const int to : block.successors) problem.edges.push_back({from, to});
    for (const Inst& inst : block.code) {
      problem.AddInstruction(KindOf(inst.op));
      problem.instructions.back().repeatable = inst.op == Op::kConstant;
      for (const int source : inst.sources) problem.AddOperand(host::Operand::Read(source));
      if (inst.result >= 0) problem.AddOperand(host::Operand::Write(inst.result));
      numbered.push_back(inst);
    }
  }
  return problem;
}

// The places are in the order in which the operands were added.
Inst Placed(Inst inst, const host::Place* places) {
  for (int& source : inst.sources) source = places++->number;
  if (inst.result >= 0) inst.result = places->number;
  return inst;
}

Function Rewrite(Function function, const std::vector<Inst>& numbered, const host::Problem& problem,
                 const host::Answer& answer) {
  auto edit = answer.edits.begin();
  int next = 0;
  for (Block& block : function.blocks) {
    std::vector<Inst> code;
    for (const Inst& inst : block.code) {
      bool dropped = false;
      for (; edit != answer.edits.end() && edit->before == next; ++edit) {
        const host::Place from = edit->from, to = edit->to;
        switch (edit->kind) {
          case host::EditKind::kSpill:
            code.push_back({Op::kStore, -1, {from.number}, to.byte});
            break;
          case host::EditKind::kFill:
            code.push_back({Op::kLoad, to.number, {}, from.byte});
            break;
          case host::EditKind::kMove:
            code.push_back({Op::kCopy, to.number, {from.number}});
            break;
          case host::EditKind::kRepeat:
            code.push_back(Placed(numbered[edit->instruction], &answer.repeat_places[edit->first_place]));
            break;
          case host::EditKind::kDropCopy:
          case host::EditKind::kDropDefinition:
            dropped = true;
        }
      }
      if (!dropped) code.push_back(Placed(inst, answer.places.data() + problem.instructions[next].first_operand));
      ++next;
    }
    block.code = std::move(code);
  }
  return function;
}

absl::StatusOr<Function> AllocateRegisters(const Function& function) {
  const absl::StatusOr<host::Machine> machine = host::Machine::FromJson(kMachine);
  if (!machine.ok()) return machine.status();
  std::vector<Inst> numbered;
  const host::Problem problem = Describe(function, *machine, numbered);
  const absl::StatusOr<host::Answer> answer = host::Allocate(*machine, problem);
  if (!answer.ok()) return answer.status();
  if (absl::Status proof = host::Check(*machine, problem, *answer); !proof.ok()) return proof;
  return Rewrite(function, numbered, problem, *answer);
}
