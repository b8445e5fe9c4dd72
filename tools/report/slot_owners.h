// Tells whose rows each of IGC's spills and fills moves. Values that are never live together may share a slot.
#pragma once

#include <span>

#include "tools/report/igc_facts.h"

namespace spillway::tools {

// Sets the `owners` of each message.
void FindSlotOwners(const Subject& subject, const visa::Listing& listing, std::span<const SpilledValue> values,
                    std::span<IgcMessage> messages);

}  // namespace spillway::tools
