#include "tools/rewrite/stretches.h"

#include <algorithm>
#include <utility>

namespace spillway::rewrite {

Stretches::Stretches(const Program& program) {
  for (const BlockId id : program.blocks.ids()) {
    const Block& block = program.blocks[id];
    while (blocks_.next_id() < block.statements.last) blocks_.Add(id);
    if (block.starts_subroutine) cuts_.push_back(block.statements.first);
    if (!block.target.valid()) continue;
    const Block& target = program.blocks[block.target];
    if (target.starts_subroutine) {
      cuts_.push_back(block.statements.last);
    } else if (block.target > id) {
      forward_.push_back({block.statements.last, target.statements.first});
    } else {
      loops_.push_back({target.statements.first, block.statements.last});
    }
  }
}

Stretch Stretches::Widened(Stretch wide) const {
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Stretch loop : loops_) {
      const bool holds_it = loop.first <= wide.first && wide.last <= loop.last;
      const bool meets = loop.first < wide.last && wide.first < loop.last;
      if (holds_it || !meets || (wide.first <= loop.first && loop.last <= wide.last)) continue;
      wide = {std::min(wide.first, loop.first), std::max(wide.last, loop.last)};
      grew = true;
    }
  }
  return wide;
}

std::optional<Stretch> Stretches::Between(StatementId from, StatementId to) const {
  if (to <= from) return std::nullopt;
  if (BlockOf(from) == BlockOf(to)) return Stretch{from, to};
  const Stretch wide = Widened({from, to.next()});
  const auto passes = [&](const Jump& jump) { return jump.from <= from && from < jump.to && jump.to < wide.last; };
  const auto cuts = [&](StatementId at) { return wide.first < at && at < wide.last; };
  if (std::ranges::any_of(forward_, passes) || std::ranges::any_of(cuts_, cuts)) return std::nullopt;
  return wide;
}

bool Stretches::EntersLoop(StatementId from, StatementId to) const {
  return std::ranges::any_of(loops_, [&](Stretch loop) { return loop.contains(to) && !loop.contains(from); });
}

}  // namespace spillway::rewrite
