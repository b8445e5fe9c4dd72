// Made-up inputs for one thread of a kernel.
#pragma once

#include <array>
#include <vector>

#include "tools/emulate/kernel.h"
#include "tools/emulate/machine/memory.h"
#include "visa/support/random.h"

namespace spillway::tools::emulate {

struct Input {
  // The bytes of an argument that is passed by value, or those of its buffer.
  std::vector<Filling> arguments;
  // As other threads have left it.
  Filling local_memory;
  std::array<int, 3> group_size = {1, 1, 1};
  std::array<int, 3> group = {};
  int thread = 0;    // within its group
  int channels = 0;  // that are dispatched, from the first on
  bool hardware_ids = false;
  int trips = 0;                 // the most of any loop
  std::vector<ForkId> inverted;  // the branches that go the other way than their flags say
};

// Kernels run deep on small integers and moderate floats. The types of the arguments say which is which, where known.
class InputMaker {
 public:
  InputMaker(const Kernel& kernel, uint64_t seed);

  Input Fresh();
  // With a few changes, and other random contents.
  Input Vary(Input input);

 private:
  uint16_t SomeInteger();
  Filling SomeFilling(const Argument& argument);
  void ChooseGroup(Input& input);

  const Interface::Contract& contract_;
  Random random_;
  std::vector<uint16_t> compared_;  // the constants that the code compares with
};

}  // namespace spillway::tools::emulate
