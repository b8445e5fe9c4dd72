#include "spill/problem/files.h"

#include <algorithm>

#include "visa/flow/searches.h"
#include "visa/support/status.h"

namespace spillway::spill {
namespace {

absl::StatusOr<RowSpace> SpaceOf(const Code& code, const visa::BankFacts& bank) {
  const visa::FileDescription& file = code.target().description().files[bank.file];
  RowSpace space{.file = bank.file, .settings = &SettingsOf(code.problem(), bank.file), .bank = bank};
  const int register_bytes = file.register_bits / 8;
  space.row_bytes = RowBytesOf(code.target(), code.problem(), bank.file);
  if (file.register_bits % 8 != 0 || !IsPowerOfTwo(register_bytes) || space.row_units() > 64) {
    return BadInput("file ", file.name, " cannot be allocated: its registers need a power of two of bytes, at most 64,",
                    " or 8 if operands count bits");
  }
  space.rows = RowCountOf(code.target(), code.problem(), bank.file);
  if (space.rows > RegisterSet::kSize)
    return BadInput("file ", file.name, " cannot be allocated: it has more than ", RegisterSet::kSize, " registers");
  space.tracked = RegisterSet::Range(0, space.rows) & ~host::ToSet(space.settings->reserved);
  space.pool = space.tracked & ~host::ToSet(space.settings->avoided);
  space.kept_by_calls = host::ToSet(space.settings->kept_by_calls);
  space.must_save = host::ToSet(space.settings->must_save);
  space.overwritten_by_subroutines = host::ToSet(space.settings->overwritten_by_subroutines);
  if (space.row_bytes == register_bytes) space.reads = file.reads;
  space.packs = space.row_bytes > 2 && !space.settings->counts_bits && file.halves != visa::Halves::kLow;
  return space;
}

// For each file, one of its banks that is in use or is spilled to, if any.
absl::StatusOr<std::vector<visa::ClassBankId>> FindBanksInUse(const Code& code) {
  const visa::Target& target = code.target();
  const std::vector<visa::BankDescription>& banks = target.description().banks;
  std::vector<uint8_t> used(banks.size());
  for (const VarId id : code.variables()) used[code.FactsOf(id).bank.index()] = 1;
  std::vector<visa::ClassBankId> of_file(target.description().files.size());
  for (int first = 0; first < Count(banks); ++first) {
    for (visa::ClassBankId bank(first); used[first] != 0 && bank.valid(); bank = target.FactsOf(bank).spills_to) {
      visa::ClassBankId& known = of_file[target.FactsOf(bank).file];
      if (!known.valid()) {
        known = bank;
        continue;
      }
      if (banks[known.index()].spills_to == banks[bank.index()].spills_to) break;
      return BadInput("the banks ", banks[known.index()].name, " and ", banks[bank.index()].name,
                      " share a file but spill to different places, so one problem cannot use both");
    }
  }
  return of_file;
}

}  // namespace

const host::FileSettings& SettingsOf(const host::Problem& problem, int file) {
  static const host::FileSettings kDefaults;
  const auto found = std::ranges::find(problem.files, file, &host::FileSettings::file);
  return found == problem.files.end() ? kDefaults : *found;
}

int RowBytesOf(const visa::Target& target, const host::Problem& problem, int file) {
  const int given = SettingsOf(problem, file).register_bytes;
  return given != 0 ? given : target.description().files[file].register_bits / 8;
}

int RowCountOf(const visa::Target& target, const host::Problem& problem, int file) {
  const visa::FileDescription& described = target.description().files[file];
  const int given = SettingsOf(problem, file).register_bytes;
  return described.registers[ModeOf(target, problem)] * (given == 0 ? 1 : described.register_bits / 8 / given);
}

OperandRows RowsOf(const visa::Target& target, const host::Problem& problem, const host::Operand& operand) {
  const host::Variable& variable = problem.variables[operand.variable];
  OperandRows rows{FactsOf(target, ModeOf(target, problem), variable)};
  rows.settings = &SettingsOf(problem, rows.facts.file);
  rows.owner = variable.fixed_byte == host::kNone ? operand.variable : host::kNone;
  rows.row_bytes = RowBytesOf(target, problem, rows.facts.file);
  const int units = rows.settings->counts_bits ? 8 : 1;
  const int begin = operand.offset + units * std::max(0, variable.fixed_byte);
  const int size = operand.size != 0 ? operand.size : units * rows.facts.size_bytes - operand.offset;
  rows.first = begin / (units * rows.row_bytes);
  rows.end = CeilDiv(begin + size, units * rows.row_bytes);
  return rows;
}

bool RowSpace::AllowsSpillOf(int count) const {
  constexpr int kMostRows = 128;
  return settings->spill_sizes.empty() ? count <= kMostRows : std::ranges::count(settings->spill_sizes, count) != 0;
}

absl::StatusOr<std::vector<RowSpace>> FindRowSpaces(const Code& code) {
  const visa::Target& target = code.target();
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<visa::ClassBankId> banks, FindBanksInUse(code));
  std::vector<visa::Arc> spilled_from;
  for (int file = 0; file < Count(banks); ++file) {
    const visa::ClassBankId to = banks[file].valid() ? target.FactsOf(banks[file]).spills_to : visa::ClassBankId();
    if (!to.valid()) continue;
    if (!ClassToHold(target, code.mode(), to, 1).valid())
      return BadInput("bank ", target.description().banks[to.index()].name, " is spilled to, but no class is in it");
    spilled_from.emplace_back(target.FactsOf(to).file, file);
  }
  const std::optional<std::vector<int>> order = visa::SuccessorsFirst(Count(banks), spilled_from);
  if (!order) return BadInput("the spill routes of ", target.name(), " lead from a file back to itself");
  std::vector<RowSpace> spaces;
  spaces.reserve(std::ranges::count_if(banks, &visa::ClassBankId::valid));
  for (const int file : *order) {
    if (!banks[file].valid()) continue;
    SPILLWAY_ASSIGN_OR_RETURN(spaces.emplace_back(), SpaceOf(code, target.FactsOf(banks[file])));
  }
  return spaces;
}

}  // namespace spillway::spill
