// Allocates a kernel that diverges, and runs it before and after with several sets of channels.
#include <iostream>

#include "ir.h"

namespace {

// It keeps more values and flags alive than there are registers, across nested branches and a loop.
Kernel DivergentKernel() {
  Kernel kernel;
  const auto add = [&](Space space) {
    kernel.variables.push_back(space);
    return Ref{space, static_cast<int>(kernel.variables.size()) - 1};
  };
  const Ref x = add(Space::kGrf), sum = add(Space::kGrf), count = add(Space::kGrf), again = add(Space::kFlag);
  Block entry = {{Op::kChannel, x}, {Op::kAdd, sum}, {Op::kAdd, count}};
  Block exit = {{Op::kJoin}};
  std::vector<Ref> below, values;  // below[i] is x < i
  for (int i = 0; i < 12; ++i) {
    const Ref limit = add(Space::kGrf);
    below.push_back(add(Space::kFlag));
    entry.insert(entry.end(), {{Op::kAdd, limit, {}, i}, {Op::kLess, below[i], {x, limit}}});
  }
  for (int i = 0; i < 140; ++i) {
    values.push_back(add(Space::kGrf));
    entry.push_back({Op::kAdd, values[i], {x, x}, i * i});
    exit.push_back({Op::kAdd, sum, {sum, values[i]}, 0, below[i / 12]});
  }
  entry.push_back({Op::kGoto, {}, {}, 4, below[4]});
  exit.insert(exit.end(), {{Op::kOutput, {}, {sum}}, {Op::kEnd}});

  const Block then = {{Op::kAdd, values[139], {values[139], x}}, {Op::kGoto, {}, {}, 3, below[10]}};
  const Block nested = {{Op::kAdd, sum, {values[138], values[1]}}};
  const Block end_of_then = {{Op::kJoin}, {Op::kAdd, sum, {sum, values[137]}}, {Op::kGoto, {}, {}, 5}};
  const Block otherwise = {{Op::kJoin}, {Op::kAdd, values[139], {values[136]}}, {Op::kLess, below[11], {x, sum}}};
  const Block end_of_if = {{Op::kJoin}};
  const Block loop = {{Op::kAdd, count, {count}, 1},
                      {Op::kAdd, sum, {sum, values[135]}},
                      {Op::kLess, again, {count, x}},
                      {Op::kGoto, {}, {}, 6, again}};
  kernel.blocks = {entry, then, nested, end_of_then, otherwise, end_of_if, loop, exit};
  return kernel;
}

int CountFills(const Kernel& kernel, Space from, Space to) {
  int fills = 0;
  for (const Block& block : kernel.blocks) {
    for (const Inst& inst : block)
      fills += inst.op == Op::kTransfer && inst.sources[0].space == from && inst.result->space == to ? 1 : 0;
  }
  return fills;
}

int Fail(std::string_view message) {
  std::cerr << message << "\n";
  return 1;
}

}  // namespace

int main() {
  const Kernel before = DivergentKernel();
  const absl::StatusOr<Kernel> after = AllocateRegisters(before);
  if (!after.ok()) return Fail(after.status().ToString());
  // With the last three, one side of a branch or another has no channel.
  for (const unsigned dispatched : {0xFFFFU, 0x000FU, 0x00F0U, 0xF000U}) {
    if (Interpret(*after, dispatched) != Interpret(before, dispatched))
      return Fail("the allocated code computes something else");
  }
  const int grfs = CountFills(*after, Space::kScratch, Space::kGrf);
  const int flags = CountFills(*after, Space::kGrf, Space::kFlag);
  if (grfs == 0 || flags == 0) return Fail("a spill route was not taken");
  std::cout << "same results, with " << grfs << " fills of GRFs and " << flags << " of flags\n";
  return 0;
}
