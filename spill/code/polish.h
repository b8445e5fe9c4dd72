// Improvements to transfers that change no register and no slot.
#pragma once

#include "spill/code/transfers.h"
#include "spill/ranges/occupancy.h"

namespace spillway::spill {

// The registers that nothing holds, which these passes may take.
struct Slack {
  Occupancy& occupancy;
  RegisterSet pool;
  bool moves_messages = true;
};

// Replaces "fill, write some channels, store" by a store that obeys the execution mask, where the host can do that.
// `spill_end` is the end of the spill area. Without slack there are none that need registers for their addresses.
void UseMaskedStores(const Program& program, const Values& values, const Pieces& pieces, Bytes spill_end,
                     const Slack* slack, Transfers& transfers);

// Lets stores wait for those of neighbouring registers, so that they may become one message.
void SinkStores(const Program& program, const Values& values, Pieces& pieces, Occupancy& occupancy,
                Transfers& transfers);

// Issues each fill earlier in its block while its registers are free, to hide its latency. Fills of neighbouring
// registers stop at the same step if they can, so that they may become one message.
void HoistFills(const Program& program, const Values& values, const Pieces& pieces, Occupancy& occupancy,
                Transfers& transfers);

}  // namespace spillway::spill
