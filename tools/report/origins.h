// Where the author's source computes each variable, and what it calls it.
#pragma once

#include <string>

#include "tools/igc/subject.h"
#include "tools/report/mentions.h"
#include "visa/flow/loops.h"

namespace spillway::tools {

// A loop's header only copies the values that go round it, and a constant only starts one off. So a variable counts to
// its most frequent write that computes something, which may lie behind a few copies.
class Origins {
 public:
  Origins(const Subject& subject, const visa::LoopForest& loops);

  const Mentions& mentions() const { return mentions_; }
  CodePoint ComputationOf(visa::VarId variable) const;
  // Empty if the dump has none.
  std::string SourceNameOf(visa::VarId variable) const;
  // Sets all that the source says of a value. Its place stays if the source has none.
  void Describe(visa::VarId variable, SpilledValue& value) const;

 private:
  struct Write {
    visa::InstId instruction;
    double weight = 0;
  };

  void NoteWrites(const visa::LoopForest& loops, bool copies);
  const StatementSource& SourceOf(visa::InstId id) const;
  visa::InstId LastUseOf(visa::VarId variable) const;

  const Subject& subject_;
  Mentions mentions_;
  IdVector<visa::VarId, Write> computations_;
  IdVector<visa::VarId, ValueKind> kinds_;
};

}  // namespace spillway::tools
