#include "regalloc/driver/debug_info.h"

#include <algorithm>

namespace spillway::regalloc {

OutputIndex::OutputIndex(const visa::Kernel& output) {
  for (const visa::InstId id : output.instructions.ids()) {
    const visa::Instruction& inst = output.instructions[id];
    if (!inst.inserted()) kept_.push_back({inst.origin, id});
    if (inst.role != visa::Role::kGuard || inst.opcode != visa::Opcode::kMov) continue;
    if (inst.src(0).is_direct(visa::File::kFlag)) {
      loans_.push_back({{id.next(), id.next()}, inst.src(0).offset, SizeOf(inst.src(0).type), inst.dst().offset});
    } else if (inst.src(0).is_direct(visa::File::kGrf) && !loans_.empty()) {
      loans_.back().instructions.last = id.next();
    }
  }
}

void OutputIndex::AddAroundLoans(Location rest, std::vector<Location>& locations) const {
  IdRange<visa::InstId>& range = rest.span.instructions;
  const auto add_until = [&](Location part, visa::InstId last) {
    part.span.instructions.last = std::min(last, range.last);
    if (part.span.instructions.last <= range.first) return;
    range.first = part.span.instructions.last;
    locations.push_back(part);
  };
  auto loan =
      std::ranges::upper_bound(loans_, range.first, {}, [](const FlagLoan& each) { return each.instructions.last; });
  for (; loan != loans_.end() && loan->instructions.first < range.last; ++loan) {
    const int offset = rest.byte - loan->flag_byte;
    if (offset < 0 || offset >= loan->size_bytes) continue;
    add_until(rest, loan->instructions.first);
    add_until({rest.span, rest.kind, visa::File::kGrf, loan->grf_byte + offset}, loan->instructions.last);
  }
  add_until(rest, range.last);
}

std::vector<Location> OutputIndex::Translate(std::span<const Location> in_input) const {
  std::vector<Location> locations;
  for (Location location : in_input) {
    const auto first = std::ranges::lower_bound(kept_, location.span.instructions.first, {}, &Kept::in_input);
    const auto last = std::ranges::lower_bound(kept_, location.span.instructions.last, {}, &Kept::in_input);
    if (first == last) continue;
    location.span.instructions = {first->in_output, last[-1].in_output.next()};
    if (location.kind == Location::Kind::kRegister && location.file == visa::File::kFlag) {
      AddAroundLoans(location, locations);
    } else {
      locations.push_back(location);
    }
  }
  return locations;
}

}  // namespace spillway::regalloc
