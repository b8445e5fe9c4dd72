// Where each variable of the input lives in the allocated code.
#pragma once

#include <span>
#include <vector>

#include "regalloc/driver/insight.h"

namespace spillway::regalloc {

// Finds the input's instructions in an allocated kernel, at whatever stage that is.
class OutputIndex {
 public:
  OutputIndex() = default;
  explicit OutputIndex(const visa::Kernel& output);

  // An insight's locations, with their instruction ranges as indices into the output. A range starts and ends at
  // instructions of the input, so it never covers the code that moves a value.
  std::vector<Location> Translate(std::span<const Location> in_input) const;

 private:
  struct Kept {
    visa::InstId in_input;
    visa::InstId in_output;
  };
  // While the NoMask guard borrows a flag register, its contents wait in a GRF.
  struct FlagLoan {
    IdRange<visa::InstId> instructions;
    int flag_byte = 0;
    int size_bytes = 0;
    int grf_byte = 0;
  };

  void AddAroundLoans(Location rest, std::vector<Location>& locations) const;

  std::vector<Kept> kept_;
  std::vector<FlagLoan> loans_;
};

}  // namespace spillway::regalloc
