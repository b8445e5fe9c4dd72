#include "spill/ranges/lane_sharing.h"

#include <algorithm>
#include <tuple>

#include "absl/container/btree_map.h"

namespace spillway::spill {
namespace {

// Bounds the work for each cell when thousands are parked at once.
constexpr int kLayersSearched = 128;

// Sorted and disjoint.
class TickSet {
 public:
  int OverlapWith(std::span<const Segment> segments) const {
    int ticks = 0;
    for (const Segment segment : segments) {
      for (auto own = FirstAfter(segment.begin); own != segments_.end() && own->begin < segment.end; ++own) {
        ticks += std::min(own->end, segment.end) - std::max(own->begin, segment.begin);
      }
    }
    return ticks;
  }

  bool Touches(std::span<const Segment> segments) const {
    if (last_hit_.Overlaps(segments.front())) return true;
    return std::ranges::any_of(segments, [this](Segment segment) {
      const auto own = FirstAfter(segment.begin);
      if (own == segments_.end() || own->begin >= segment.end) return false;
      last_hit_ = *own;
      return true;
    });
  }

  void Add(std::span<const Segment> segments) {
    for (Segment segment : segments) {
      const auto first = FirstAfter(segment.begin - 1);
      auto last = first;
      for (; last != segments_.end() && last->begin <= segment.end; ++last)
        segment = {std::min(segment.begin, last->begin), std::max(segment.end, last->end)};
      segments_.insert(segments_.erase(first, last), segment);
    }
  }

  int end() const { return segments_.back().end; }

 private:
  std::vector<Segment>::const_iterator FirstAfter(int tick) const {
    return std::ranges::upper_bound(segments_, tick, {}, &Segment::end);
  }

  std::vector<Segment> segments_;
  mutable Segment last_hit_;  // questions come in time order, so it often answers the next one too
};

// Cells that will share their rows.
struct Layer {
  TickSet live;
  TickSet occupied;
  std::vector<Guest> guests;
};

class LaneSharer {
 public:
  LaneSharer(const Program& program, Values& values) : program_(program), values_(values) {}

  // `cells` have one shape, and come in the order of their first ticks.
  int Share(std::span<const std::pair<int, CellId>> cells) {
    std::vector<Layer> layers;
    std::vector<int> open;
    for (const auto& [first_tick, cell] : cells) {
      const Segment hull = values_.HullOf(cell);
      const auto has_ended = [&](int layer) { return layers[layer].occupied.end() <= hull.begin; };
      open.erase(std::remove_if(open.end() - std::min(Count(open), 2 * kLayersSearched), open.end(), has_ended),
                 open.end());
      FindLive(cell);
      int best = BestLayer(cell, layers, std::span(open).last(std::min(Count(open), kLayersSearched)));
      if (best < 0) {
        if (program_.BlockAtTick(hull.begin) == program_.BlockAtTick(hull.end - 1)) continue;
        open.push_back(best = Count(layers));
        layers.emplace_back();
      }
      layers[best].live.Add(live_);
      layers[best].occupied.Add(values_.liveness().SegmentsOf(cell));
      layers[best].guests.push_back({cell, 0, true});
    }
    int shared = 0;
    for (const Layer& layer : layers) {
      if (layer.guests.size() < 2) continue;
      values_.Share(layer.guests);
      shared += Count(layer.guests);
    }
    return shared;
  }

 private:
  // Some instructions may not have their result in the very registers of a source.
  void FindLive(CellId cell) {
    const std::span<const Segment> segments = values_.liveness().LiveSegmentsOf(cell);
    live_.assign(segments.begin(), segments.end());
    for (Segment& segment : live_) {
      if (IsWriteTick(segment.begin) && values_.table().rules[StepOfTick(segment.begin)].parts_lanes) --segment.begin;
    }
  }

  // The layer that saves the most ticks.
  int BestLayer(CellId cell, const std::vector<Layer>& layers, std::span<const int> open) const {
    int best = -1;
    int best_saving = 0;
    for (const int index : open) {
      const Layer& layer = layers[index];
      if (layer.live.Touches(live_)) continue;
      const int saving = layer.occupied.OverlapWith(values_.liveness().SegmentsOf(cell));
      if (saving <= best_saving) continue;
      best = index;
      best_saving = saving;
      if (saving == values_.HullOf(cell).length()) break;
    }
    return best;
  }

  const Program& program_;
  Values& values_;
  std::vector<Segment> live_;
};

}  // namespace

bool CanShareLanes(const Program& program, const Values& values, CellId id) {
  const Root& root = values.RootOf(id);
  return values.liveness().cells[id].lanes.known() && !root.follows_thread &&
         root.align_bytes <= values.space().row_bytes && CanShareRows(program, values, id);
}

bool CanShareRows(const Program& program, const Values& values, CellId id) {
  const Root& root = values.RootOf(id);
  const int row_bytes = values.space().row_bytes;
  if (!root.variable.valid() || root.pinned || root.homed || root.owns_rows || root.size_bytes < row_bytes ||
      values.cell(id).row * row_bytes % root.align_bytes != 0)
    return false;
  const Segment hull = values.HullOf(id);
  if (program.RoutineAtTick(hull.begin) != program.RoutineAtTick(hull.end - 1)) return false;
  return std::ranges::all_of(values.table().AccessesOf(id), [&](AccessId access) {
    return values.access(access).effect == Effect::kKill || values.table().IsWholeOperand(access, values.cell(id));
  });
}

int ShareLanes(const Program& program, std::span<const int> pressure, int limit,
               absl::FunctionRef<bool(CellId)> keep_apart, Values& values) {
  // The ticks before each one at which sharing can help.
  std::vector<int> wanted(pressure.size() + 1);
  for (int tick = 0; tick < Count(pressure); ++tick) {
    wanted[tick + 1] =
        wanted[tick] + (pressure[tick] > limit && program.graph[program.BlockAtTick(tick)].divergent ? 1 : 0);
  }
  if (wanted.back() == 0) return 0;
  // The cells of each shape, with their first ticks.
  absl::btree_map<std::tuple<Lanes, int, visa::ClassBankId>, std::vector<std::pair<int, CellId>>> shapes;
  for (const CellId id : values.cells()) {
    if (values.IsGuest(id) || values.liveness().SegmentsOf(id).empty() || !values.liveness().cells[id].lanes.known())
      continue;
    const Segment hull = values.HullOf(id);
    if (wanted[hull.end] == wanted[hull.begin]) continue;
    if (!values.IsShared(id) && (!CanShareLanes(program, values, id) || keep_apart(id))) continue;
    shapes[{values.liveness().cells[id].lanes, values.cell(id).rows, values.RootOf(id).bank}].emplace_back(hull.begin,
                                                                                                           id);
  }
  int shared = 0;
  LaneSharer sharer(program, values);
  for (auto& [shape, cells] : shapes) {
    std::ranges::sort(cells);
    shared += sharer.Share(cells);
  }
  return shared;
}

}  // namespace spillway::spill
