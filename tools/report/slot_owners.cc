#include "tools/report/slot_owners.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "tools/report/mentions.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

// By source id, the names of the variables that the vISA mentions there.
std::multimap<int, std::string_view> NamesBySourceId(const visa::Kernel& input) {
  std::multimap<int, std::string_view> names;
  for (const visa::Instruction& inst : input.instructions) {
    for (const visa::VarId id : VariablesOf(inst)) names.emplace(inst.source_id, input.NameOf(id));
  }
  return names;
}

}  // namespace

void FindSlotOwners(const Subject& subject, const visa::Listing& listing, std::span<const SpilledValue> values,
                    std::span<IgcMessage> messages) {
  if (messages.empty()) return;
  const int row_bytes = listing.kernel.grf_bytes();
  const std::multimap<int, std::string_view> mentioned = NamesBySourceId(subject.kernel);
  absl::flat_hash_map<int, std::vector<int>> tenants;
  for (int value = 0; value < Count(values); ++value) {
    const int offset = values[value].scratch_offset;
    const int bytes = std::min(values[value].bytes, visa::kMaxVariableBytes);
    for (int row = offset / row_bytes; offset >= 0 && row * row_bytes < offset + bytes; ++row)
      tenants[row].push_back(value);
  }
  absl::flat_hash_map<int, int> stored_last;
  for (IgcMessage& message : messages) {
    const visa::InstId id(message.place.instruction);
    const visa::Instruction& inst = listing.kernel.instructions[id];
    const std::string comment = Concat("_", listing.kernel.text[inst.note], "_");
    const auto [first, last] = mentioned.equal_range(inst.source_id);
    // The declares are the kernel's, and a function has a frame of its own.
    const bool in_function = listing.lines[id].function != visa::ListedLine::kKernel;
    for (int row = message.offset / row_bytes; Count(message.owners) < message.rows; ++row) {
      const auto likelihood = [&, first = first, last = last](int value) {
        const std::string& name = values[value].name;
        const bool was_stored = stored_last.contains(row) && stored_last[row] == value;
        return std::tuple(Contains(comment, Concat("_", name, "_")),
                          std::any_of(first, last, [&](const auto& each) { return each.second == name; }),
                          message.fills == was_stored);
      };
      const std::vector<int>& candidates = tenants[row];
      message.owners.push_back(
          in_function || candidates.empty() ? -1 : *std::ranges::max_element(candidates, {}, likelihood));
      if (!message.fills) stored_last[row] = message.owners.back();
    }
  }
}

}  // namespace spillway::tools
