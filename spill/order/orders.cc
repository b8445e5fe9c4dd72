#include "spill/order/orders.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "spill/order/list_orders.h"
#include "spill/problem/tuning.h"

namespace spillway::spill {
namespace {

// The file whose values go to memory, if any do.
int FileThatSpills(const host::Answer& answer) {
  const auto spill =
      std::ranges::find(answer.edits, host::PlaceKind::kMemory, [](const host::Edit& edit) { return edit.to.kind; });
  return spill == answer.edits.end() ? host::kNone : spill->from.file;
}

// The peak says how much has to be spilled, and the sum how much of the code has to do without it.
int64_t Excess(const BlockGraph& graph, std::span<const int> order, int room) {
  const std::vector<int> rooms = RoomAlong(graph, order);
  int64_t sum = 0;
  for (const int wanted : rooms) sum += std::max(0, wanted - room);
  return sum + int64_t{std::max(0, std::ranges::max(rooms) - room)} * Count(rooms);
}

// Each way of ordering by itself, and then for each block the one with the least excess.
constexpr int kWays = 3;
constexpr int kProposals = kWays + 2;

std::array<std::vector<int>, kProposals> OrdersOf(const BlockGraph& graph, int room) {
  std::vector<int> given(graph.nodes.size());
  std::iota(given.begin(), given.end(), 0);
  std::array<std::vector<int>, kProposals> orders;
  const int64_t excess = Excess(graph, given, room);
  if (excess == 0) {
    orders.fill(given);
    return orders;
  }
  orders = {OrderBackward(graph, 1), OrderBackward(graph, kTuning.order_choices), OrderForward(graph)};
  const auto excess_of = [&](const std::vector<int>& order) { return Excess(graph, order, room); };
  for (std::vector<int>& order : std::span(orders).first(kWays)) {
    if (excess_of(order) >= excess) order = given;
  }
  orders[kWays] = orders[kWays + 1] = *std::ranges::min_element(std::span(orders).first(kWays), {}, excess_of);
  // The last one raises loads even where that means more spills.
  const int peak = std::max(room, std::ranges::max(RoomAlong(graph, orders.back())));
  for (std::vector<int>& order : orders) {
    if (order != given)
      RaiseLoads(graph, &order == &orders.back() ? peak + kPartsOfRow * kTuning.rows_for_loads : room, order);
  }
  return orders;
}

}  // namespace

std::vector<std::vector<int>> ProposeOrders(const Program& program, const host::Answer& answer) {
  const int file = FileThatSpills(answer);
  if (file == host::kNone) return {};
  const int room =
      kPartsOfRow * (answer.files[file].available - answer.files[file].available / kTuning.rows_per_spare_row);
  BlockGraphBuilder builder(program, answer.trace, file);
  std::vector<std::vector<int>> proposals(kProposals);
  for (const BlockId block : program.graph.ids()) {
    const IdRange<InstId> instructions = program.steps.HostInstructionsOf(block);
    if (instructions.empty()) continue;
    const BlockGraph graph = builder.Build(instructions);
    for (int index = 0; const std::vector<int>& order : OrdersOf(graph, room)) {
      for (const int node : order) {
        for (int each = 0; each < graph.nodes[node].count; ++each)
          proposals[index].push_back(graph.nodes[node].first + each);
      }
      ++index;
    }
  }
  std::ranges::sort(proposals);
  proposals.erase(std::unique(proposals.begin(), proposals.end()), proposals.end());
  std::erase_if(proposals, [](const std::vector<int>& order) { return std::ranges::is_sorted(order); });
  return proposals;
}

}  // namespace spillway::spill
