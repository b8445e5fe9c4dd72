#include "tools/report/spill_reasons.h"

#include <algorithm>

#include "tools/report/table.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using regalloc::SpillEvent;

struct Why {
  std::string cause;
  std::string reason;
};

double TrafficOf(const SpillEvent& event) { return event.rows * event.weight; }

Why WhyEvicted(const SpillEvent* fill) {
  switch (fill == nullptr ? host::Cause::kNotEvicted : fill->cause) {
    case host::Cause::kPressure:
      if (fill->idle_instructions == 0) return {"pressure", "the cheapest to evict where GRFs ran out"};
      return {"pressure", Concat("idle for ", Counted(fill->idle_instructions, "instruction"), " where GRFs ran out")};
    case host::Cause::kCall:
      return {"call", "live across a call that needs its GRFs"};
    case host::Cause::kFragmentation:
      return {"fragmentation", "evicted to free a run of adjacent GRFs"};
    case host::Cause::kForced:
      return {"placement", "changes GRFs by way of memory"};
    case host::Cause::kNotEvicted:
      break;
  }
  return {"shared_row", "stored with the values that share its GRF"};
}

Why WhyMerged(host::Merge cause) {
  switch (cause) {
    case host::Merge::kPartial:
      return {"partial", "the write covers only part of a GRF"};
    case host::Merge::kConditional:
      return {"conditional", "the write is predicated or indirect"};
    case host::Merge::kWaitingChannels:
      return {"parked_channels", "channels that are switched off still need their old values"};
    default:
      return {"shared_row", "other values live in the same GRF"};
  }
}

}  // namespace

std::vector<SpilledValue> SpilledValues(const visa::Kernel& kernel, const regalloc::Insight& insight,
                                        const Mentions& mentions) {
  IdVector<visa::VarId, double> traffic(kernel.variables.size());
  IdVector<visa::VarId, const SpillEvent*> dearest_fill(kernel.variables.size());
  for (const SpillEvent& event : insight.events) {
    if (event.kind != host::EditKind::kSpill && event.kind != host::EditKind::kFill) continue;
    for (const visa::VarId id : event.variables) {
      traffic[id] += TrafficOf(event) / Count(event.variables);
      const SpillEvent*& dearest = dearest_fill[id];
      if (event.kind == host::EditKind::kFill && (dearest == nullptr || TrafficOf(event) > TrafficOf(*dearest)))
        dearest = &event;
    }
  }
  std::vector<SpilledValue> values;
  for (const visa::VarId id : traffic.ids()) {
    if (traffic[id] == 0) continue;
    const Why why = WhyEvicted(dearest_fill[id]);
    values.push_back({id, std::string(kernel.NameOf(id)), kernel.variables[id].size_bytes, mentions.DefinitionOf(id),
                      traffic[id], why.cause, why.reason});
  }
  std::ranges::stable_sort(values, std::greater(), &SpilledValue::traffic_rows);
  return values;
}

std::vector<ReadModifyWrite> ReadModifyWrites(const visa::Kernel& kernel, const regalloc::Insight& insight,
                                              const Mentions& mentions) {
  std::vector<ReadModifyWrite> writes;
  for (const SpillEvent& event : insight.events) {
    if (event.kind != host::EditKind::kFill || event.merge == host::Merge::kNotNeeded) continue;
    // A fill for a shared GRF lists the values that it preserves; the one to name is the one that is written.
    const visa::Operand& dst = kernel.instructions[event.before].dst();
    const bool direct = dst.is_variable() && dst.is_direct(visa::File::kGrf);
    if (!direct && event.variables.empty()) continue;
    const Why why = WhyMerged(event.merge);
    writes.push_back({std::string(kernel.NameOf(direct ? dst.variable() : event.variables.front())),
                      mentions.PlaceOf(event.before), TrafficOf(event), why.cause, why.reason});
  }
  std::ranges::stable_sort(writes, std::greater(), &ReadModifyWrite::traffic_rows);
  return writes;
}

}  // namespace spillway::tools
