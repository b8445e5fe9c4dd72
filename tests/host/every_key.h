// A problem, with no sense, in which every member and every enumerator occurs with a value of its own.
#pragma once

#include "spillway/problem.h"

namespace spillway::testing {

// problem-version1.json is this problem for GFX10, so it must not change.
inline host::Problem ProblemWithEveryKey() {
  using namespace host;
  const auto range = RegisterMask::Range;
  Problem problem;
  problem.mode = 1;
  problem.skips_empty_blocks = true;
  problem.files = {{2,
                    range(0, 3),
                    range(63, 2),
                    range(511, 1),
                    range(7, 1),
                    range(0, 512),
                    {1, 4},
                    4,
                    64,
                    128,
                    true,
                    2,
                    true,
                    "\"odd\" ones"}};
  problem.files[0].must_save.words[1] = 6;
  problem.blocks = {{}, {7, 0.1F, true}};
  problem.edges = {{}, {1, 2, EdgeKind::kChannels}, {3, 4, EdgeKind::kThread}, {-5, 6, EdgeKind::kSkip}};
  problem.variables = {{},
                       {3, 8, 16, 0, Input::kForAll, Spilling::kOnlyAtCalls, Channels::kActive},
                       {.input = Input::kForActive, .spilling = Spilling::kNever, .channels = Channels::kAll},
                       {.spilling = Spilling::kAlways}};
  problem.instructions = {{},
                          {0, InstructionKind::kCopy, true, false, false, 5, 0, 3},
                          {.kind = InstructionKind::kJoin, .conditional = true, .memory = Memory::kUpdate},
                          {.kind = InstructionKind::kBranch, .bypasses_read_ports = true, .memory = Memory::kBarrier},
                          {.kind = InstructionKind::kCall, .memory = Memory::kLoad, .address_space = 9},
                          {.kind = InstructionKind::kSubroutineCall, .memory = Memory::kStore},
                          {1, InstructionKind::kSubroutineReturn}};
  problem.operands = {
      {},
      {1, 2, 3, Effect::kWrite, Reach::kIndirect, Channels::kActive, Overlap::kApart, 0xF00000000000000F, 0, 32767,
       65535, 7, 255, 9, 0, true},
      {.effect = Effect::kMayWrite, .reach = Reach::kImplied, .overlap = Overlap::kExact, .stays = true},
      {.effect = Effect::kKill, .overlap = Overlap::kInPlace, .may_spill_masked = true},
      {.overlap = Overlap::kHalves}};
  return problem;
}

}  // namespace spillway::testing
