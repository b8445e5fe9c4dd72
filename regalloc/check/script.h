// The input and the output, merged into one list of steps on rows. The analyses see nothing else.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regalloc/check/pairing.h"
#include "regalloc/check/rows.h"

namespace spillway::regalloc::check {

using StepId = Id<struct KernelStepTag>;

enum class Action : uint8_t {
  kRead,       // `place` must hold `value`. With no `inst`, only the input reads it.
  kWrite,      // `value` gets new contents, in `place` if there is one
  kAlias,      // a copy that vanished: `value` gets the contents of `source`, wherever those are
  kForget,     // `value` becomes undefined
  kRecompute,  // a remat leaves `value` in `place`
  kClobber,    // `place` is overwritten; `mask` and `lanes` are in its terms. It spares `value`, if there is one.
  kGuard,      // the instruction's predicate must mean that some channel is on
  kExecute,    // the instruction is inserted code, or else it may carry or compute what inserted code needs
  kCall,       // the ABI's side of a stack call
  kReturn,     // and of a function's return
};

struct Step {
  Action action = Action::kRead;
  bool masked : 1 = false;       // channels that are off keep their old contents
  bool conditional : 1 = false;  // so may channels that are on
  bool executed : 1 = false;     // kWrite: a kExecute has overwritten the place already, or inputs share it
  bool by_callee : 1 = false;    // kWrite: it is the result of a stack call
  bool for_all : 1 = false;      // kRead: a remat reads each channel's units on its behalf, even if it is off
  int16_t shift = 0;             // byte b of `value` goes with byte b + shift of `place` or `source`
  ValueId value;
  PlaceId place;
  ValueId source;
  int lanes = kNoLanes;
  InstId inst;  // of the output
  uint64_t mask = 0;

  bool changes_value() const { return action >= Action::kWrite && action <= Action::kForget; }
};

struct Script {
  IdVector<StepId, Step> steps;
  IdVector<BlockId, IdRange<StepId>> blocks;
  // The writes that have happened when the first block starts.
  std::vector<Step> arrivals;
  std::vector<ValueId> addressed;  // the rows of the variables whose address is taken
  // Where the finalizer puts a copy of r0 before the first block, if the output does not do that itself.
  int implicit_r0_copy = Variable::kUnplaced;
};

// The two kernels, and what is known about them before the proof starts.
struct Subject {
  const Kernel& input;
  const Kernel& output;
  const CheckOptions& options;
  const FlowGraph& graph;
  const RowTable& rows;
  const Pairing& pairing;
  bool guarded = false;  // the output has the guards of the fused-EU workaround
  bool is_function = false;
  bool uses_stack = false;  // it is a function or calls one
};

Finding WriteScript(const Subject& subject, Script& script);

}  // namespace spillway::regalloc::check
