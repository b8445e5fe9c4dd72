// The proof that every read finds its value. It works backwards, and so needs no liveness.
//
// A read makes a *claim*: these units of a row are at this address, as far as one channel is concerned. The claim is
// carried back over every path that the channel and the thread can have taken. A spill, fill or move changes its
// address, and the write that it was waiting for settles it. If something overwrites the address first, the claim
// becomes that the units are undefined, which only a kill or the entry settles and any write to them refutes. A repeat
// turns it into the claim that the repeated instruction wrote the units last, and that its sources have not changed.
//
// A copy makes two rows equal and two places equal. So a claim that it does not settle goes on with the source's row
// in place of the result's, or with the source's address in place of the one that it wrote.
//
// Claims are independent of each other, so a subroutine is summed up by the claims at its start that each claim at its
// end leads to, as in the tabulation algorithm for IFDS problems.
#pragma once

#include "absl/status/status.h"
#include "regalloc/prove/script.h"

namespace spillway::regalloc::prove {

absl::Status ProveReads(const Layout& layout, const Paths& paths, const Script& script);

}  // namespace spillway::regalloc::prove
