#include "spill/code/parts.h"

#include <algorithm>
#include <bit>

namespace spillway::spill {

void AddOwnParts(const Program& program, const Values& values, CellId cell, int at, std::vector<host::Part>& parts) {
  const int first = values.cell(cell).row * values.space().row_bytes;
  const int last = first + values.cell(cell).rows * values.space().row_bytes;
  const auto part_of = [&](VarId variable, int location) {
    const int begin = std::max(first, location);
    const int end = std::min(last, location + program.code.FactsOf(variable).size_bytes);
    return host::Part{variable.index(), begin - location, end - begin, at + begin - first};
  };
  if (const VarId variable = values.RootOf(cell).variable; variable.valid())
    return parts.push_back(part_of(variable, 0));
  // In a row of inputs that is shared, the bytes that nothing reads have been given to other variables.
  uint64_t read = 0;
  if (values.IsGuest(cell)) {
    for (const AccessId id : values.table().AccessesOf(cell).subspan(1)) read |= values.access(id).mask;
  }
  for (const VarId id : values.table().fixed_variables) {
    const host::Part part = part_of(id, program.code[id].fixed_byte);
    if (part.size <= 0) continue;
    if (!values.IsGuest(cell)) {
      parts.push_back(part);
      continue;
    }
    for (uint64_t rest = read & BitRange(part.at - at, part.at - at + part.size); rest != 0;) {
      const int begin = std::countr_zero(rest);
      const int end = begin + std::countr_one(rest >> begin);
      AddClipped({&part, 1}, at + begin, at + end, 0, parts);
      rest &= ~BitRange(begin, end);
    }
  }
}

void AddClipped(std::span<const host::Part> from, int begin, int end, int shift, std::vector<host::Part>& parts) {
  for (const host::Part& part : from) {
    const int first = std::max(begin, part.at);
    const int size = std::min(end, part.at + part.size) - first;
    if (size > 0) parts.push_back({part.variable, part.offset + first - part.at, size, first + shift});
  }
}

PartFinder::PartFinder(const Program& program, const Values& values, const HolderParts& holder_parts)
    : program_(program), values_(values), holder_parts_(holder_parts) {
  members_.Build(values.cells().size(), [&](auto add) {
    for (const CellId cell : values.original_cells()) add(values.SharedCellOf(cell), cell);
  });
}

void PartFinder::Add(CellId cell, int step, int at, std::vector<host::Part>& parts) {
  own_.clear();
  for (const CellId member : members_[cell]) {
    if (member == cell || step == kAnyStep || values_.liveness().Occupies(member, ReadTick(step)))
      AddOwnParts(program_, values_, member, at + values_.OffsetInShared(member), own_);
  }
  const int first_added = Count(program_.code.problem().variables);
  for (const host::Part& part : own_) {
    if (part.variable < first_added) {
      parts.push_back(part);
    } else {
      AddClipped(holder_parts_[part.variable - first_added], part.offset, part.offset + part.size,
                 part.at - part.offset, parts);
    }
  }
}

}  // namespace spillway::spill
