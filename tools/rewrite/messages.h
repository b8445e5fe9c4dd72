// Describes the statements that reach memory, images and barriers.
#pragma once

#include "tools/rewrite/describer.h"

namespace spillway::rewrite {

// False if the statement is of another kind.
bool DescribeLscMessage(Describer& in);
// The data ports and the sampler.
bool DescribeOlderMessage(Describer& in);

// Gives a message that has its references its timing. Its header and the copies of its payloads take `temporary_grfs`.
void FinishMessage(Describer& in, visa::SharedFunction unit, host::Memory memory, int temporary_grfs);

}  // namespace spillway::rewrite
