// All that ties the IR of ssa.h to Spillway.
#include <spillway/host.h>

#include "ssa.h"

namespace {

namespace host = spillway::host;
using host::InstructionKind;
using host::Operand;

constexpr char kMachine[] = R"({
  "version": 1, "name": "SSA", "modes": [{"name": "plain", "threads": 1}],
  "files": [{"name": "gpr", "prefix": "r", "register_bits": 32, "registers": [6]}],
  "classes": [{"name": "Word", "bits": [32], "files": ["gpr"]}],
  "banks": [{"name": "GPR", "file": "gpr", "roots": ["Word"], "spills_to": "memory"}],
  "transfers": [{"from": "GPR", "to": "GPR", "method": "move", "cost": 1},
                {"from": "GPR", "to": "memory", "method": "message", "cost": 4},
                {"from": "memory", "to": "GPR", "method": "message", "cost": 4}]})";

void AddInst(const Inst& inst, host::Problem& problem) {
  const bool calls = inst.op == Op::kCall;
  const InstructionKind kind = inst.op >= Op::kJump ? InstructionKind::kBranch : InstructionKind::kOrdinary;
  const int index = problem.AddInstruction(calls ? InstructionKind::kCall : kind);
  const int first = problem.instructions[index].first_operand;
  for (int i = 0; i < static_cast<int>(inst.sources.size()); ++i) {
    const Operand source = Operand::Read(inst.sources[i]);
    problem.AddOperand(calls || (inst.op == Op::kShift && i == 1) ? source.In(i) : source);
  }
  if (inst.result < 0) return;
  const int result = problem.AddOperand(calls ? Operand::Write(inst.result).In(0) : Operand::Write(inst.result));
  if (inst.op == Op::kSubtract) problem.ties.push_back({first, result});
  if (inst.op == Op::kShift) problem.clobbers.push_back({index, 0, host::RegisterMask::Range(2, 1)});
}

// The inputs of the phi for value v meet in variable `values + v`, so no edge has to be split.
void AddPhis(const Function& function, const Block& block, host::Problem& problem) {
  problem.AddInstruction(InstructionKind::kParallelCopy);
  for (const Phi& phi : block.phis) {
    problem.AddOperand(Operand::Read(function.values + phi.result));
    problem.AddOperand(Operand::Write(phi.result));
  }
}

void AddPhiInputs(const Function& function, int from, host::Problem& problem) {
  problem.AddInstruction(InstructionKind::kParallelCopy);
  for (const int to : function.blocks[from].successors) {
    problem.edges.push_back({from, to});
    for (const Phi& phi : function.blocks[to].phis) {
      for (const auto& [block, value] : phi.inputs) {
        if (block != from) continue;
        problem.AddOperand(Operand::Read(value));
        problem.AddOperand(Operand::Write(function.values + phi.result));
      }
    }
  }
}

// Also lists the instructions by the numbers that they get. A parallel copy has none.
host::Problem Describe(const Function& function, std::vector<const Inst*>& numbered) {
  host::Problem problem;
  problem.variables.resize(2 * static_cast<size_t>(function.values));
  problem.files.emplace_back().spill_sizes = {1};
  problem.files[0].kept_by_calls = host::RegisterMask::Range(3, 3);
  for (const Block& block : function.blocks) {
    const int from = problem.AddBlock();
    AddPhis(function, block, problem);
    for (const Inst& inst : block.code) {
      if (&inst == &block.code.back()) AddPhiInputs(function, from, problem);
      numbered.resize(problem.instructions.size());
      numbered.push_back(&inst);
      AddInst(inst, problem);
    }
  }
  return problem;
}

// Nothing here is repeatable or a plain copy, so these are all the edits.
Inst InstFor(const host::Edit& edit) {
  if (edit.kind == host::EditKind::kSpill) return {Op::kStore, -1, {edit.from.number}, edit.to.byte};
  if (edit.kind == host::EditKind::kFill) return {Op::kLoad, edit.to.number, {}, edit.from.byte};
  return {Op::kMove, edit.to.number, {edit.from.number}};
}

}  // namespace

absl::StatusOr<Function> AllocateRegisters(const Function& function) {
  const absl::StatusOr<host::Machine> machine = host::Machine::FromJson(kMachine);
  if (!machine.ok()) return machine.status();
  std::vector<const Inst*> numbered;
  const host::Problem problem = Describe(function, numbered);
  const absl::StatusOr<host::Answer> answer = host::Allocate(*machine, problem);
  if (!answer.ok()) return answer.status();
  if (absl::Status proof = host::Check(*machine, problem, *answer); !proof.ok()) return proof;
  Function allocated{6};
  auto edit = answer->edits.begin();
  int next = 0;
  for (const Block& block : function.blocks) {
    std::vector<Inst> code;
    for (const Inst* given = nullptr; given != &block.code.back(); ++next) {
      for (; edit != answer->edits.end() && edit->before == next; ++edit) code.push_back(InstFor(*edit));
      given = numbered[next];
      if (given == nullptr) continue;
      Inst& inst = code.emplace_back(*given);
      const host::Place* place = answer->places.data() + problem.instructions[next].first_operand;
      for (int& source : inst.sources) source = place++->number;
      if (inst.result >= 0) inst.result = place->number;
    }
    allocated.blocks.push_back({{}, code, block.successors});
  }
  return allocated;
}
