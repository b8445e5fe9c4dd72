// IGC's listing as our IR, to be measured. It has the registers, widths and message lengths of each instruction, but
// not all that the simulator would need. docs/igc-input.md describes the format.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "tools/listing/header.h"
#include "visa/ir/kernel.h"

namespace spillway::visa {

struct SpilledDeclare {
  static constexpr int kNoSlot = -1;

  VarId variable;
  int scratch_offset = kNoSlot;  // a flag or an address goes to a GRF, and has no slot
};

// What the IR has no place for.
struct ListedLine {
  static constexpr int kKernel = -1;

  TextId code;  // with single blanks, and no comment
  SourceLine source;
  int function = kKernel;     // the N of the stack-call function `_fN`, whose vISA its `$N` counts in
  bool uses_scratch = false;  // a message through the scratch surface, for a spill or for private memory
  int added_offset = 0;       // the bytes that such a message adds to its address, if a disassembler's comment says
};

struct Listing {
  ListingHeader header;
  // Its variables are the declares that are not aliases; one without a name is called `#ID`. The note of a spill or a
  // fill is the name in its comment. If `described` is false, the target only has the right size of GRF.
  Kernel kernel;
  bool described = true;
  std::vector<SpilledDeclare> spilled;
  IdVector<InstId, ListedLine> lines;
  absl::flat_hash_map<std::pair<std::string, int>, std::string> source_text;  // by file and line
};

absl::StatusOr<Listing> ReadListing(std::string_view bytes, std::string_view path);

// For the output of a disassembler, which has no header and no declares. Empty text gives a listing with no code.
absl::StatusOr<Listing> ReadDisassembly(std::string_view bytes, std::string_view path, ListingHeader header);

}  // namespace spillway::visa
