// Allocates a function with a loop and a branch, prints it, and runs it before and after.
#include <array>
#include <iostream>
#include <map>

#include "toy.h"

namespace {

// Sums the Fibonacci numbers below 50 and the others apart. That keeps more values alive than there are registers.
Function Fibonacci() {
  enum { kA, kB, kNext, kSmall, kLarge, kCount, kOne, kSplit, kLimit, kTest, kVariables };
  const Block entry = {{{Op::kConstant, kA, {}, 0},
                        {Op::kConstant, kB, {}, 1},
                        {Op::kCopy, kSmall, {kA}},
                        {Op::kCopy, kLarge, {kA}},
                        {Op::kCopy, kCount, {kA}},
                        {Op::kConstant, kOne, {}, 1},
                        {Op::kConstant, kSplit, {}, 50},
                        {Op::kConstant, kLimit, {}, 20},
                        {Op::kJump}},
                       {1}};
  const Block head = {{{Op::kAdd, kNext, {kA, kB}},
                       {Op::kCopy, kA, {kB}},
                       {Op::kCopy, kB, {kNext}},
                       {Op::kLess, kTest, {kA, kSplit}},
                       {Op::kJumpIf, -1, {kTest}}},
                      {2, 3}};
  const Block small = {{{Op::kAdd, kSmall, {kSmall, kA}}, {Op::kJump}}, {4}};
  const Block large = {{{Op::kAdd, kLarge, {kLarge, kA}}, {Op::kJump}}, {4}};
  const Block latch = {
      {{Op::kAdd, kCount, {kCount, kOne}}, {Op::kLess, kTest, {kCount, kLimit}}, {Op::kJumpIf, -1, {kTest}}}, {1, 5}};
  const Block exit = {{{Op::kPrint, -1, {kSmall}}, {Op::kPrint, -1, {kLarge}}, {Op::kReturn}}, {}};
  return {kVariables, {entry, head, small, large, latch, exit}};
}

// What the function prints.
std::vector<int> Run(const Function& function, int registers) {
  std::vector<int> printed;
  std::vector<int> values(registers);
  std::map<int, int> stack;
  for (const Block* block = &function.blocks.front();;) {
    for (const Inst& inst : block->code) {
      const auto source = [&](int index) { return values.at(inst.sources[index]); };
      if (inst.op == Op::kConstant) values.at(inst.result) = inst.number;
      if (inst.op == Op::kCopy) values.at(inst.result) = source(0);
      if (inst.op == Op::kAdd) values.at(inst.result) = source(0) + source(1);
      if (inst.op == Op::kLess) values.at(inst.result) = source(0) < source(1) ? 1 : 0;
      if (inst.op == Op::kPrint) printed.push_back(source(0));
      if (inst.op == Op::kLoad) values.at(inst.result) = stack.at(inst.number);
      if (inst.op == Op::kStore) stack[inst.number] = source(0);
    }
    const Inst& last = block->code.back();
    if (last.op == Op::kReturn) return printed;
    block = &function.blocks[block->successors[last.op == Op::kJumpIf && values.at(last.sources[0]) == 0 ? 1 : 0]];
  }
}

void Print(const Function& function) {
  constexpr std::array kNames = {"constant", "copy",  "add",  "less",    "print",
                                 "load",     "store", "jump", "jump_if", "return"};
  for (const Block& block : function.blocks) {
    std::cout << "b" << &block - function.blocks.data() << ":";
    for (const Inst& inst : block.code) {
      std::cout << "\n  ";
      if (inst.result >= 0) std::cout << "r" << inst.result << " = ";
      std::cout << kNames[static_cast<int>(inst.op)];
      for (const int source : inst.sources) std::cout << " r" << source;
      if (inst.op == Op::kConstant || inst.op == Op::kLoad || inst.op == Op::kStore) std::cout << " " << inst.number;
    }
    for (const int successor : block.successors) std::cout << " b" << successor;
    std::cout << "\n";
  }
}

}  // namespace

int main() {
  const Function before = Fibonacci();
  const absl::StatusOr<Function> after = AllocateRegisters(before);
  if (!after.ok()) {
    std::cerr << after.status().message() << "\n";
    return 1;
  }
  Print(*after);
  const std::vector<int> printed = Run(*after, 4);
  if (printed != Run(before, before.variables)) {
    std::cerr << "the allocated code computes something else\n";
    return 1;
  }
  std::cout << "same results: " << printed.at(0) << " " << printed.at(1) << "\n";
  return 0;
}
