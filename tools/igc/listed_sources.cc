#include "tools/igc/listed_sources.h"

#include <algorithm>
#include <map>
#include <set>

#include "visa/ir/footprint.h"

namespace spillway::tools {
namespace {

using visa::InstId;
using visa::Port;

// The function, and the `$N` of its vISA.
std::pair<int, int> StatementOf(const visa::Listing& listing, InstId id) {
  return {listing.lines[id].function, listing.kernel.instructions[id].source_id};
}

// Spill code, with the waits and the descriptors that go with it.
bool IsOverhead(const visa::Instruction& inst) {
  return SpillRowsOf(inst) != 0 || inst.opcode == visa::Opcode::kSyncNop || inst.dst().is_direct(visa::File::kAddress);
}

bool Overlap(const visa::Kernel& kernel, const visa::Instruction& one, Port its, const visa::Instruction& other,
             Port port) {
  if (!one[its].is_direct(visa::File::kGrf) || !other[port].is_direct(visa::File::kGrf)) return false;
  const visa::Footprint a = FootprintOf(one, its, kernel.grf_bytes());
  const visa::Footprint b = FootprintOf(other, port, kernel.grf_bytes());
  return a.begin < b.end && b.begin < a.end;
}

// Invalid if none is near.
InstId ServedBy(const visa::Kernel& kernel, InstId id) {
  constexpr int kFurthest = 512;
  const visa::Instruction& message = kernel.instructions[id];
  const bool fills = message.dst_rows != 0;
  for (int distance = 1; distance <= kFurthest; ++distance) {
    const InstId at(id.index() + (fills ? distance : -distance));
    if (!kernel.instructions.ids().contains(at)) break;
    const visa::Instruction& inst = kernel.instructions[at];
    const auto is_read = [&](Port port) { return Overlap(kernel, message, Port::kDst, inst, port); };
    const bool serves = fills ? is_read(Port::kSrc0) || is_read(Port::kSrc1) || is_read(Port::kSrc2)
                              : Overlap(kernel, message, Port::kSrc1, inst, Port::kDst);
    if (serves && !IsOverhead(inst)) return at;
  }
  return {};
}

// A function saves its caller's registers at its entry and restores them at its returns, so the line to change is a
// call of it.
void PlaceSavesAtCalls(visa::Listing& listing) {
  const visa::Kernel& kernel = listing.kernel;
  std::map<int, visa::SourceLine> last_call_of;
  std::set<std::pair<int, int>> ends;
  for (const InstId id : listing.lines.ids()) {
    const visa::Instruction& inst = kernel.instructions[id];
    if (inst.opcode == visa::Opcode::kReturn) ends.insert(StatementOf(listing, id));
    if (inst.opcode != visa::Opcode::kCall || inst.src(0).kind != visa::OperandKind::kLabel) continue;
    const InstId entry = kernel.blocks[inst.src(0).label()].instructions.first;
    ends.insert(StatementOf(listing, entry));
    if (listing.lines[id].source.line != 0) last_call_of[listing.lines[entry].function] = listing.lines[id].source;
  }
  for (const InstId id : listing.lines.ids()) {
    const auto call = last_call_of.find(listing.lines[id].function);
    if (kernel.instructions[id].frame_relative && call != last_call_of.end() && ends.contains(StatementOf(listing, id)))
      listing.lines[id].source = call->second;
  }
}

}  // namespace

void PlaceSpillCode(visa::Listing& listing) {
  const visa::Kernel& kernel = listing.kernel;
  std::map<std::pair<int, int>, InstId> by_source_id;
  for (const InstId id : listing.lines.ids()) {
    if (!IsOverhead(kernel.instructions[id]) && kernel.instructions[id].source_id >= 0)
      by_source_id[StatementOf(listing, id)] = id;
  }
  for (const InstId id : listing.lines.ids()) {
    if (SpillRowsOf(kernel.instructions[id]) == 0 || listing.lines[id].source.line == 0) continue;
    const auto same = by_source_id.find(StatementOf(listing, id));
    const InstId served = same != by_source_id.end() ? same->second : ServedBy(kernel, id);
    if (served.valid() || id.previous().valid())
      listing.lines[id].source = listing.lines[served.valid() ? served : id.previous()].source;
  }
}

void ShareSourceLines(std::span<Subject> family) {
  std::optional<IgcBuild>& igc = family[0].igc;
  if (!igc) return;
  visa::Listing& listing = igc->listing;
  std::map<int, const visa::Kernel*> inputs;
  for (const Subject& subject : family) inputs[subject.function.value_or(visa::ListedLine::kKernel)] = &subject.kernel;
  visa::SourceLine last;
  for (const InstId id : listing.lines.ids()) {
    const visa::Kernel* const input = inputs[listing.lines[id].function];
    if (input == nullptr || input->source_lines.empty()) continue;
    const int source_id = listing.kernel.instructions[id].source_id;
    if (source_id >= 0 && source_id < Count(input->source_lines) && input->source_lines[source_id].line != 0) {
      const std::string_view file = input->text[input->source_lines[source_id].file];
      last = {file == listing.kernel.text[last.file] ? last.file : listing.kernel.text.Add(file),
              input->source_lines[source_id].line};
    }
    listing.lines[id].source = last;
  }
  PlaceSavesAtCalls(listing);
}

}  // namespace spillway::tools
