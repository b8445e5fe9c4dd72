// What can run between two statements of a program.
#pragma once

#include <optional>
#include <vector>

#include "tools/rewrite/program.h"

namespace spillway::rewrite {

using Stretch = IdRange<StatementId>;

class Stretches {
 public:
  explicit Stretches(const Program& program);

  BlockId BlockOf(StatementId id) const { return blocks_[id]; }
  // With all of each loop that it enters or leaves.
  Stretch Widened(Stretch wide) const;
  // All that the thread can run from the last time that a channel ran `from`, until it runs `to`. Nothing if a channel
  // can get there without `from`, or if a subroutine is called on the way.
  std::optional<Stretch> Between(StatementId from, StatementId to) const;
  // Whether `to` is in a loop that `from` is not in.
  bool EntersLoop(StatementId from, StatementId to) const;

 private:
  struct Jump {
    StatementId from;  // the statement after it
    StatementId to;
  };

  IdVector<StatementId, BlockId> blocks_;
  std::vector<Stretch> loops_;
  std::vector<Jump> forward_;
  std::vector<StatementId> cuts_;  // after each call, and at the start of each subroutine
};

}  // namespace spillway::rewrite
