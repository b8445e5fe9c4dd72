// The facts about IGC's own allocation. A place is an instruction of its listing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/igc/subject.h"
#include "tools/listing/listing_flow.h"
#include "tools/report/explain.h"

namespace spillway::tools {

// From best to worst.
enum class IgcVerdict : uint8_t { kFits, kPrivateMemory, kSpills, kSpillsInLoops };

struct IgcMessage {
  CodePoint place;
  bool fills = false;
  bool in_frame = false;  // of a stack-call function
  int offset = 0;
  int rows = 0;
  double weight = 1;
  std::optional<int> loop;
  std::vector<int> owners;  // for each row, an index into `spilled`, or -1
};

// The GRFs that the source has to do without, so that IGC stops spilling. docs/explain.md has the method.
struct Shedding {
  int least = 0;
  int likely = 0;
  int most = 0;
};

struct IgcFacts {
  const IgcBuild* build = nullptr;
  std::optional<visa::ListingFlow> flow;  // nothing if the listing has no code
  IgcVerdict verdict = IgcVerdict::kFits;
  bool has_stack = false;  // then the spill size is room for a stack, whatever is spilled
  SpillCode code;
  SpillCode outside_loops;
  std::vector<LoopFacts> loops;
  std::optional<int> hottest_loop;
  std::vector<IgcMessage> messages;
  std::vector<SpilledValue> spilled;  // dearest first
  std::vector<std::string> spilled_flags;
  std::vector<SpilledLine> lines;
  // The most rows that are alive at once, in GRFs and in scratch. 0 unless it spills, and its slots are known.
  int peak_grfs = 0;
  CodePoint peak;
  Shedding shed;

  const visa::ListingHeader& header() const { return build->listing.header; }
  const visa::Kernel& kernel() const { return build->listing.kernel; }
  bool hides_messages() const {
    return header().spill_bytes != 0 && messages.empty() && (build->is_binary || !has_stack);
  }
  // A binary does not mark its spills, so they are only certain where nothing else uses scratch.
  bool knows_traffic() const {
    const bool is_certain =
        !build->is_binary ||
        (!has_stack && (header().private_bytes == 0 || kernel().target->Has(visa::Message::kHword)));
    return header().spill_bytes == 0 || (is_certain && !hides_messages());
  }
  double loop_traffic_rows() const { return hottest_loop ? code.traffic_rows - outside_loops.traffic_rows : 0; }
};

// `build` is the subject's. `ours` may be null.
absl::StatusOr<IgcFacts> FindIgcFacts(const Subject& subject, const IgcBuild& build, const Explained* ours);

// The room for a stack says nothing about the kernel, so where the listing shows its largest frame, that stands in.
int SpillBytesInUse(const IgcFacts& igc);

// Each once.
std::vector<std::string> OwnerNames(const IgcFacts& facts, const IgcMessage& message);

CodePoint PlaceInListing(const visa::Listing& listing, visa::InstId id);

}  // namespace spillway::tools
