// What the allocator gives back: a place for every operand, and the edits to make. docs/embedding.md is the guide.
#pragma once

#include <cstdint>
#include <vector>

#include "spillway/problem.h"

namespace spillway::host {

enum class PlaceKind : uint8_t {
  kNowhere,
  kRegister,  // `byte` bytes into register `number` of `file`
  kMemory,    // `byte` bytes into the spill area
  kVariable,  // `byte` bytes into variable `number`; only from Allocator::Spill
};

// In a file that counts bits, an operand's place is the byte that holds its first bit.
struct Place {
  PlaceKind kind = PlaceKind::kNowhere;
  int16_t file = 0;
  int number = 0;
  int byte = 0;
};

// Bytes of a variable, and where they lie among those that an edit moves.
struct Part {
  int variable = 0;
  int offset = 0;
  int size = 0;
  int at = 0;
};

enum class EditKind : uint8_t {
  // These three copy whole registers for all channels. A spill goes to memory, or to registers of the bank that the
  // variable's bank spills to, and a fill comes back. The two sides of a move may overlap.
  kSpill,
  kFill,
  kMove,
  kRepeat,          // runs `instruction` again for all channels, with other places
  kDropCopy,        // removes `instruction`, a copy whose sides are in one place, which need not be a register
  kDropDefinition,  // removes `instruction`, of which only repeats are needed
};

struct Edit {
  EditKind kind = EditKind::kSpill;
  // It is for the active channels alone: a spill after a write that has `may_spill_masked`, or a move that `is_copy`.
  bool masked = false;
  int block = 0;
  // It goes before this instruction. One past the block's last instruction means the end of the block.
  int before = 0;
  // What is repeated or dropped. Otherwise the instruction that the edit serves, which is a hint for debug information.
  int instruction = 0;
  Place from;
  Place to;
  int size_bytes = 0;
  // Whose bytes these are, in Answer::parts. There are several where variables share registers or travel together.
  int first_part = 0;
  int part_count = 0;
  int first_place = kNone;       // of a repeat: the places of its operands start here in Answer::repeat_places
  int address_register = kNone;  // of a masked spill that needs addresses: the first of the free registers
  // A move for a parallel copy or a tie. It takes the bytes of one variable, which may be part of a register.
  bool is_copy = false;
  int copies_before = 0;  // for Check: how many of the copies for instruction `before` are done, or need no move
};

struct Home {
  // Where the variable arrives and where its indirect and implied operands find it, or else its only place, if any.
  Place place;
  bool wanders = false;  // it has no such place, because it is in several, or spilled
};

struct FileAnswer {
  RegisterMask used;           // by variables
  RegisterMask reserved;       // those of the settings, and the spare register
  int spare_register = kNone;  // see FileSettings::spare_register_above_bytes
  int available = 0;           // how many registers variables could take
  int peak_pressure = 0;       // how many they would need if nothing were spilled
};

// Bytes of a variable, just before each instruction from `first_instruction` up to, but without, `end_instruction`.
struct Life {
  int variable = 0;
  int offset = 0;
  int size = 0;
  int first_instruction = 0;
  int end_instruction = 0;
};

struct Location {
  Life life;
  Place place;  // nowhere for a value that will be repeated
};

// Why a value left its register.
enum class Cause : uint8_t { kNotEvicted, kPressure, kCall, kFragmentation, kForced };

// Why a write had to have the old contents filled first.
enum class Merge : uint8_t {
  kNotNeeded,
  kPartial,          // it covers only some bytes of its registers
  kConditional,      // it is a kMayWrite
  kWaitingChannels,  // channels that are not active still need their bytes
  kSharedRegister,   // other variables live in the same register
};

// One spill, fill, move or repeat as it was decided, before it was issued early or joined with its neighbours.
struct Decision {
  Edit edit;                         // without places
  int file = 0;                      // of the value
  Cause cause = Cause::kNotEvicted;  // this and the rest are for a fill or a repeat
  Merge merge = Merge::kNotNeeded;
  int idle_instructions = 0;  // about how long the value had been away
};

// What an allocation did and why, for debug information and reports.
struct Trace {
  std::vector<std::vector<int>> pressure;  // by file and instruction; empty for a file with no variables
  std::vector<Life> lives;                 // where a value is wanted, by active or by waiting channels
  std::vector<Location> locations;         // where it is, for the active channels
  std::vector<Decision> decisions;
};

struct Answer {
  std::vector<Place> places;  // of the first byte of each operand. A kill is nowhere, and a dropped copy may be
  std::vector<Edit> edits;    // in the order in which they run
  std::vector<Part> parts;
  std::vector<Place> repeat_places;
  std::vector<Home> homes;        // by variable
  std::vector<FileAnswer> files;  // by the machine's files
  int spill_bytes = 0;            // the size of the spill area. Each register in it is aligned to its size
  // Only from Allocator::Spill: new variables, which are numbered on from those of the problem.
  std::vector<Variable> temporaries;
  Trace trace;  // only with Options::trace
  // Only with Options::reorder, and empty if nothing has moved: the instruction that runs at each position. Each block
  // keeps its own. Edits and places still go by the problem's numbers, but the trace goes by positions.
  std::vector<int> order;
};

}  // namespace spillway::host
