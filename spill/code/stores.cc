#include "spill/code/stores.h"

#include <algorithm>

namespace spillway::spill {
namespace {

constexpr size_t kMostWeightsTried = 4;

class StorePlanner {
 public:
  StorePlanner(const Program& program, const Pieces& pieces)
      : program_(program),
        pieces_(pieces),
        is_fill_(pieces.links.size()),
        in_region_(pieces.pieces.size()),
        reached_(pieces.pieces.size()) {
    index_.Build(pieces);
    plan_.in_memory.resize(pieces.pieces.size());
  }

  StorePlan Plan(std::span<const LinkId> fills) {
    for (const PieceId write : FindNeed(fills)) {
      if (in_region_[write.index()]) continue;
      FindRegion(write);
      StoreRegion();
    }
    return std::move(plan_);
  }

 private:
  PieceId From(LinkId id) const { return pieces_[pieces_.links[id].from].group; }
  PieceId To(LinkId id) const { return pieces_[pieces_.links[id].to].group; }
  double WeightOf(LinkId id) const { return program_.WeightAt(pieces_.links[id].step); }

  // Returns the writes at which the need for memory ends.
  std::vector<PieceId> FindNeed(std::span<const LinkId> fills) {
    std::vector<PieceId> writes;
    const auto need = [&](PieceId group) {
      if (plan_.in_memory[group.index()]) return;
      plan_.in_memory[group.index()] = true;
      (pieces_[group].writes ? writes : pending_).push_back(group);
    };
    for (const LinkId id : fills) {
      is_fill_[id.index()] = true;
      need(From(id));
    }
    while (!pending_.empty()) {
      const PieceId group = pending_.back();
      pending_.pop_back();
      for (const LinkId id : index_.in[group]) need(From(id));
    }
    return writes;
  }

  // Whether memory must become valid at the link or after it.
  bool Carries(LinkId id) const {
    return is_fill_[id.index()] || (plan_.in_memory[To(id).index()] && !pieces_[To(id)].writes);
  }

  // Whether the link is the last chance. No code follows a branch, so a value that one reads is stored before it.
  bool IsLastChance(LinkId id) const {
    const Piece& to = pieces_[To(id)];
    if (!to.resident() || pieces_.links[id].via_memory || to.ends_early) return true;
    return to.is_use && to.tied &&
           index_.out.AnyOf(To(id), [this](LinkId next) { return !pieces_[To(next)].resident(); });
  }

  // The writes whose values meet before they have to be stored, and the weights of the links on the way.
  void FindRegion(PieceId first) {
    writes_.clear();
    weights_.clear();
    const auto add = [this](PieceId group) {
      if (in_region_[group.index()]) return;
      in_region_[group.index()] = true;
      pending_.push_back(group);
    };
    for (add(first); !pending_.empty();) {
      const PieceId group = pending_.back();
      pending_.pop_back();
      for (const LinkId id : index_.out[group]) {
        if (!Carries(id)) continue;
        if (std::ranges::find(weights_, WeightOf(id)) == weights_.end() && weights_.size() < kMostWeightsTried)
          weights_.push_back(WeightOf(id));
        if (!IsLastChance(id)) add(To(id));
      }
      if (pieces_[group].writes) writes_.push_back(group);
      for (const LinkId id : index_.in[group]) {
        if (Carries(id) && !IsLastChance(id) && pieces_[From(id)].resident()) add(From(id));
      }
    }
  }

  // Follows the unstored values, and stores each at the first link that weighs at most `limit`.
  double TryLimit(double limit, std::vector<LinkId>& stores) {
    double cost = 0;
    stores.clear();
    ++trial_;
    for (pending_ = writes_; !pending_.empty();) {
      const PieceId group = pending_.back();
      pending_.pop_back();
      for (const LinkId id : index_.out[group]) {
        if (!Carries(id)) continue;
        if (IsLastChance(id) || (WeightOf(id) <= limit && !pieces_.links[id].tied)) {
          stores.push_back(id);
          cost += WeightOf(id);
        } else if (std::exchange(reached_[To(id)], trial_) != trial_) {
          pending_.push_back(To(id));
        }
      }
    }
    return cost;
  }

  // Of equal costs the earliest stores win, since they have the most time to complete.
  void StoreRegion() {
    std::ranges::sort(weights_, std::greater());
    if (writes_.size() > 1) weights_.push_back(0);
    double best_cost = -1;
    for (const double limit : weights_) {
      const double cost = TryLimit(limit, tried_);
      if (best_cost >= 0 && cost >= best_cost) continue;
      best_cost = cost;
      std::swap(best_, tried_);
    }
    if (best_cost >= 0) plan_.stores.insert(plan_.stores.end(), best_.begin(), best_.end());
  }

  const Program& program_;
  const Pieces& pieces_;
  LinkIndex index_;
  StorePlan plan_;
  std::vector<bool> is_fill_;
  std::vector<bool> in_region_;
  IdVector<PieceId, int> reached_;
  int trial_ = 0;
  std::vector<PieceId> pending_;
  std::vector<PieceId> writes_;
  std::vector<double> weights_;
  std::vector<LinkId> best_;
  std::vector<LinkId> tried_;
};

}  // namespace

StorePlan PlanStores(const Program& program, const Pieces& pieces, std::span<const LinkId> fills) {
  return StorePlanner(program, pieces).Plan(fills);
}

}  // namespace spillway::spill
