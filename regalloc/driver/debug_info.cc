#include "regalloc/driver/debug_info.h"

#include <algorithm>
#include <span>

namespace spillway::regalloc {
namespace {

// While the NoMask guard borrows a flag register, its contents wait in a GRF.
struct FlagLoan {
  IdRange<visa::InstId> instructions;
  int flag_byte = 0;
  int size_bytes = 0;
  int grf_byte = 0;
};

std::vector<FlagLoan> FindFlagLoans(const visa::Kernel& output) {
  std::vector<FlagLoan> loans;
  for (const visa::InstId id : output.instructions.ids()) {
    const visa::Instruction& inst = output.instructions[id];
    if (inst.role != visa::Role::kGuard || inst.opcode != visa::Opcode::kMov) continue;
    if (inst.src(0).is_direct(visa::File::kFlag)) {
      loans.push_back({{id.next(), id.next()}, inst.src(0).offset, SizeOf(inst.src(0).type), inst.dst().offset});
    } else if (inst.src(0).is_direct(visa::File::kGrf) && !loans.empty()) {
      loans.back().instructions.last = id.next();
    }
  }
  return loans;
}

void AddAroundLoans(Location rest, std::span<const FlagLoan> loans, std::vector<Location>& locations) {
  IdRange<visa::InstId>& range = rest.span.instructions;
  const auto add_until = [&](Location part, visa::InstId last) {
    part.span.instructions.last = std::min(last, range.last);
    if (part.span.instructions.last <= range.first) return;
    range.first = part.span.instructions.last;
    locations.push_back(part);
  };
  auto loan =
      std::ranges::upper_bound(loans, range.first, {}, [](const FlagLoan& each) { return each.instructions.last; });
  for (; loan != loans.end() && loan->instructions.first < range.last; ++loan) {
    const int offset = rest.byte - loan->flag_byte;
    if (offset < 0 || offset >= loan->size_bytes) continue;
    add_until(rest, loan->instructions.first);
    add_until({rest.span, rest.kind, visa::File::kGrf, loan->grf_byte + offset}, loan->instructions.last);
  }
  add_until(rest, range.last);
}

}  // namespace

std::vector<Location> LocationsInOutput(const Insight& insight, const visa::Kernel& output) {
  std::vector<visa::InstId> kept;
  for (const visa::InstId id : output.instructions.ids()) {
    if (!output.instructions[id].inserted()) kept.push_back(id);
  }
  const auto first_from = [&](visa::InstId origin) {
    return std::ranges::lower_bound(kept, origin, {}, [&](visa::InstId id) { return output.instructions[id].origin; });
  };
  const std::vector<FlagLoan> loans = FindFlagLoans(output);
  std::vector<Location> locations;
  for (Location location : insight.locations) {
    const auto first = first_from(location.span.instructions.first);
    const auto last = first_from(location.span.instructions.last);
    if (first == last) continue;
    location.span.instructions = {*first, last[-1].next()};
    const bool in_flag = location.kind == Location::Kind::kRegister && location.file == visa::File::kFlag;
    AddAroundLoans(location, in_flag ? loans : std::span<const FlagLoan>(), locations);
  }
  return locations;
}

}  // namespace spillway::regalloc
