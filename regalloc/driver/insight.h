// What an allocation did and why, for debug information and for reports. All ids are those of the input kernel.
#pragma once

#include <cstdint>
#include <vector>

#include "spill/g4/lowering.h"
#include "spill/g4/scratch.h"
#include "spillway/answer.h"
#include "visa/flow/loops.h"
#include "visa/ir/kernel.h"

namespace spillway::regalloc {

// Bytes of a variable over a range of instructions. What is said of them holds just before each of those runs.
struct Span {
  visa::VarId variable;
  int byte_offset = 0;
  int size_bytes = 0;
  IdRange<visa::InstId> instructions;
};

struct Location {
  // A value that is recomputed is nowhere in the meantime.
  enum class Kind : uint8_t { kRegister, kScratch, kFrame, kRecomputed };

  Span span;
  Kind kind = Kind::kRegister;
  visa::File file = visa::File::kGrf;  // a spilled flag or address is in the GRF file
  int byte = 0;                        // of the file, of scratch, or from FP
};

// One store, fill, move or rematerialisation of GRFs, before neighbours are merged into wider messages.
struct SpillEvent {
  host::EditKind kind = host::EditKind::kSpill;
  visa::InstId before;
  visa::BlockId block;
  // More than one where variables share the rows.
  std::vector<visa::VarId> variables;
  int rows = 0;
  double weight = 0;
  // For a fill or a rematerialisation: why the value had left its register, and for which instructions.
  host::Cause cause = host::Cause::kNotEvicted;
  int idle_instructions = 0;
  host::Merge merge = host::Merge::kNotNeeded;
};

// Bytes of a variable that a message stores or fetches.
struct ScratchMove {
  visa::VarId variable;
  visa::InstId before;
  bool fills = false;
  int byte = 0;  // of scratch, or from FP
  int size_bytes = 0;
};

struct Insight {
  // The GRFs that each instruction would need if nothing were spilled, those of a subroutine that it calls included.
  IdVector<visa::InstId, int> pressure;
  // Where GRF variables hold a value, for active or for parked channels.
  std::vector<Span> lives;
  std::vector<Location> locations;
  std::vector<SpillEvent> events;
  std::vector<ScratchMove> scratch_moves;
};

struct TraceSource {
  const visa::Kernel& input;
  const visa::LoopForest& loops;
  const visa::Kernel& working;  // what was lowered; the answer must not have been applied to it yet
  const g4::Lowered& lowered;
  const host::Answer& answer;
  const g4::ScratchAccess& scratch;
  RegisterSet tracked;  // the GRFs that are not reserved
};

Insight ReadTrace(const TraceSource& source);

}  // namespace spillway::regalloc
