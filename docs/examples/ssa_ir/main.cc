// Allocates a loop whose phis trade places, and runs it before and after.
#include <iostream>
#include <map>

#include "ssa.h"

namespace {

// Its back edge is critical, and a phi is still wanted after the loop.
Function Loop() {
  enum { kOne, kNine, kFour, kA, kB, kCount, kSum, kNext, kMixed, kShifted, kLess, kValues };
  const Block entry = {
      {},
      {{Op::kConstant, kOne, {}, 1}, {Op::kConstant, kNine, {}, 9}, {Op::kConstant, kFour, {}, 4}, {Op::kJump}},
      {1}};
  const Block loop = {{{kA, {{0, kNine}, {1, kB}}},
                       {kB, {{0, kFour}, {1, kA}}},
                       {kCount, {{0, kNine}, {1, kNext}}},
                       {kSum, {{0, kOne}, {1, kLess}}}},
                      {{Op::kCall, kMixed, {kA, kA}},
                       {Op::kShift, kShifted, {kMixed, kCount}},
                       {Op::kSubtract, kLess, {kSum, kShifted}},
                       {Op::kPrint, -1, {kB}},
                       {Op::kSubtract, kNext, {kCount, kOne}},
                       {Op::kJumpIf, -1, {kNext}}},
                      {1, 2}};
  const Block exit = {{}, {{Op::kPrint, -1, {kSum}}, {Op::kPrint, -1, {kLess}}, {Op::kReturn}}, {}};
  return {kValues, {entry, loop, exit}};
}

class Interpreter {
 public:
  // The machine's rules only hold once there are registers.
  Interpreter(const Function& function, bool has_registers)
      : function_(function), has_registers_(has_registers), values_(function.values) {}

  // What the function prints.
  std::vector<int> Run() && {
    for (int from = -1, at = 0;;) {
      const Block& block = function_.blocks[at];
      Enter(block, from);
      for (const Inst& inst : block.code) Execute(inst);
      const Inst& last = block.code.back();
      if (last.op == Op::kReturn) return printed_;
      from = at;
      at = block.successors[last.op == Op::kJumpIf && values_.at(last.sources[0]) <= 0 ? 1 : 0];
    }
  }

 private:
  void Enter(const Block& block, int from) {
    const std::vector<int> old = values_;
    for (const Phi& phi : block.phis) {
      for (const auto& [source, value] : phi.inputs) {
        if (source == from) values_.at(phi.result) = old.at(value);
      }
    }
  }

  Inst AsEncoded(Inst inst) const {
    if (has_registers_ && inst.op == Op::kSubtract) inst.result = inst.sources[0];
    if (has_registers_ && inst.op == Op::kShift) inst.sources[1] = 1;
    return has_registers_ && inst.op == Op::kCall ? Inst{Op::kCall, 0, {0, 1}} : inst;
  }

  void Execute(const Inst& given) {
    const Inst inst = AsEncoded(given);
    const int a = inst.sources.empty() ? 0 : values_.at(inst.sources.front());
    const int b = inst.sources.empty() ? 0 : values_.at(inst.sources.back());
    if (has_registers_ && inst.op == Op::kCall) values_[1] = values_[2] = -1;
    if (has_registers_ && inst.op == Op::kShift) values_[2] = -1;
    if (inst.op == Op::kConstant) values_.at(inst.result) = inst.number;
    if (inst.op == Op::kSubtract) values_.at(inst.result) = a - b;
    if (inst.op == Op::kShift) values_.at(inst.result) = a << b;
    if (inst.op == Op::kCall) values_.at(inst.result) = a * b + 1;
    if (inst.op == Op::kPrint) printed_.push_back(a);
    if (inst.op == Op::kMove) values_.at(inst.result) = a;
    if (inst.op == Op::kLoad) values_.at(inst.result) = stack_.at(inst.number);
    if (inst.op == Op::kStore) stack_[inst.number] = a;
  }

  const Function& function_;
  bool has_registers_;
  std::vector<int> values_;
  std::map<int, int> stack_;
  std::vector<int> printed_;
};

}  // namespace

int main() {
  const Function before = Loop();
  const absl::StatusOr<Function> after = AllocateRegisters(before);
  if (!after.ok()) {
    std::cerr << after.status().message() << "\n";
    return 1;
  }
  const std::vector<int> printed = Interpreter(*after, true).Run();
  if (printed != Interpreter(before, false).Run()) {
    std::cerr << "the allocated code computes something else\n";
    return 1;
  }
  std::cout << "same results: " << printed.back() << "\n";
  return 0;
}
