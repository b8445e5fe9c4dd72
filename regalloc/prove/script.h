// A problem and its answer as one list of steps, each of which changes a row, a place or both.
#pragma once

#include <vector>

#include "regalloc/prove/layout.h"
#include "regalloc/prove/paths.h"

namespace spillway::regalloc::prove {

// Also the point just before that step.
using StepId = Id<struct StepTag>;

enum class Action : uint8_t {
  kWrite,    // the slice gets a new value, at its address if it has one
  kKill,     // the slice becomes undefined for the active channels
  kClobber,  // what is at the slice's address is lost; it names no row
  kCarry,    // an edit brings the slice from `other` to its address
  kRepeat,   // running `instruction` again brings the slice to its address
  kCall,     // `instruction` runs a subroutine
};

struct Step {
  Action action = Action::kWrite;
  bool masked = false;
  bool conditional = false;
  bool spares_named = false;    // a clobber by a subroutine, which leaves the rows that it names alone
  bool other_is_named = false;  // of a write: its masked spill names it, and not only what waiting channels have there
  bool implied = false;
  bool idle = false;      // a write that leaves its place as it is, because it copies from there
  bool unplaced = false;  // the write of a copy that is dropped, and is in no register
  int block = 0;
  int instruction = host::kNone;  // kNone for the arrival of an input
  int edit = host::kNone;
  StepId start;  // the first step of its edit
  Slice slice;
  Address other = kNoAddress;  // where a transfer comes from, or where a masked spill puts a write too
  int copied = host::kNone;    // of the write of a copy: its operand
  Address source_shift = 0;    // and how far from its place the source lies, if they are apart
};

struct Read {
  Slice slice;
  StepId point;
  int block = 0;
  int instruction = 0;
  int variable = 0;
  bool follows_thread = false;
  bool for_all = false;  // a repeat makes it, for the waiting channels too
};

struct Script {
  IdVector<StepId, Step> steps;
  std::vector<StepId> block_starts;  // with one more for the end
  std::vector<Read> reads;
  std::vector<bool> written_for_all;  // by row
};

// The answer must have passed the checks of rules.h.
Script WriteScript(const Layout& layout, const Paths& paths, const host::Answer& answer);

}  // namespace spillway::regalloc::prove
