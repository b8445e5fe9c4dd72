#include "regalloc/color/streams.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "visa/target/stalls.h"

namespace spillway::regalloc {

bool HasStreams(const Constraints& constraints) {
  return std::ranges::any_of(constraints.kinds,
                             [](ConstraintKinds kinds) { return (kinds & BitOf(Constraint::Kind::kStreamed)) != 0; });
}

RegisterSet StartsForStreams(const Board& board, const Node& node, const RegisterSet& starts) {
  constexpr int kFreePort = 1;
  const visa::ReadGeometry& reads = board.input().values.space().reads;
  const int period =
      std::min(RegisterSet::kSize, std::lcm(reads.bank_divisor * reads.banks, reads.bundle_divisor * reads.bundles));
  std::vector<double> costs(period);
  for (const PieceId id : node.pieces) {
    for (const Constraint& rule : board.ConstraintsOf(id)) {
      if (rule.kind != Constraint::Kind::kStreamed) continue;
      const spill::Piece& partner = board.pieces()[rule.other];
      for (int start = 0; start < period; ++start) {
        const int reg = start + board.OffsetIn(node, id);
        const bool collides = partner.reg >= 0 && BankOf(reads, reg) == BankOf(reads, partner.reg) &&
                              BundleOf(reads, reg) == BundleOf(reads, partner.reg);
        const bool is_astray = rule.low != kFreePort && (BankOf(reads, reg) == 0) != (rule.low == 0);
        costs[start] += (collides ? 2 : 0) + (is_astray ? 1 : 0);
      }
    }
  }
  RegisterSet best;
  double least = 0;
  for (int start = starts.First(); start >= 0; start = starts.First(start + 1)) {
    const double cost = costs[start % period];
    if (best.None() || cost < least) std::tie(best, least) = std::pair(RegisterSet(), cost);
    if (cost == least) best.Set(start);
  }
  return best;
}

}  // namespace spillway::regalloc
