// Where the instructions of a kernel name each variable, and where they come from in its source.
#pragma once

#include <span>
#include <vector>

#include "tools/report/explanation.h"
#include "visa/flow/flow_graph.h"
#include "visa/ir/kernel.h"

namespace spillway::tools {

class Mentions {
 public:
  explicit Mentions(const visa::Kernel& kernel);

  // In layout order.
  std::span<const visa::InstId> Of(visa::VarId variable) const { return mentions_[variable]; }
  // Code that has no source line of its own counts to the last that had one.
  CodePoint PlaceOf(visa::InstId id) const;
  // Its first write. A value that nothing writes is there at entry, which is input line 0.
  CodePoint DefinitionOf(visa::VarId variable) const;

 private:
  const visa::Kernel& kernel_;
  IdVector<visa::VarId, std::vector<visa::InstId>> mentions_;
  IdVector<visa::VarId, visa::InstId> definitions_;
  IdVector<visa::InstId, visa::SourceLine> sources_;
};

IdRange<visa::InstId> InstructionsOf(const visa::Kernel& kernel, const visa::Routine& routine);

// Each once, in the order of the operands. Markers such as pseudo_kill name none.
std::vector<visa::VarId> VariablesOf(const visa::Instruction& inst);

}  // namespace spillway::tools
