// The edges between a program's blocks, for its channels and for its thread.
#pragma once

#include <vector>

#include "tools/rewrite/program.h"
#include "visa/flow/waits.h"

namespace spillway::rewrite {

struct Flow {
  std::vector<visa::FlowEdge> edges;
  IdVector<BlockId, uint8_t> joins;  // whether channels may wait at the block. vISA leaves the join itself to IGC
};

Flow FindFlow(const Program& program);

}  // namespace spillway::rewrite
