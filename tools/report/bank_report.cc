#include "tools/report/bank_report.h"

#include <algorithm>
#include <bit>
#include <set>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "visa/support/status.h"
#include "visa/target/spellings.h"

namespace spillway::tools {
namespace {

using Cells = std::vector<std::string>;

// Every row has as many cells as the first.
std::string Tabulate(const std::vector<Cells>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Cells& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) Append(text, row[i], std::string(widths[i] - row[i].size() + 2, ' '));
    Append(text, row.back(), "\n");
  }
  return text;
}

std::string ListOrDash(const Cells& names) { return names.empty() ? "-" : absl::StrJoin(names, ", "); }

// One number if all modes agree.
std::string ByMode(const std::vector<int>& values) {
  if (values.empty()) return "-";
  return std::ranges::count(values, values[0]) == Count(values) ? Concat(values[0]) : absl::StrJoin(values, "/");
}

std::string DescribeReads(const visa::ReadGeometry& reads) {
  if (reads.rule == visa::StallRule::kNone) return "-";
  std::string text = Concat(Spell(reads.rule), ": bank r/", reads.bank_divisor, "%", reads.banks);
  if (reads.rule == visa::StallRule::kBundle) Append(text, ", bundle r/", reads.bundle_divisor, "%", reads.bundles);
  return text;
}

std::string DescribeLookup(const visa::Target& target, visa::BankLookup lookup) {
  if (lookup.bank.valid()) return target.description().banks[lookup.bank.index()].name;
  return lookup.result == visa::BankLookup::Result::kAmbiguous ? "ambiguous" : "uncovered";
}

std::string CoveringBanks(const visa::Target& target, visa::ClassId id) {
  Cells names;
  for (int bank = 0; bank < Count(target.description().banks); ++bank) {
    if (target.banks().Covers(visa::ClassBankId(bank), id)) names.push_back(target.description().banks[bank].name);
  }
  return ListOrDash(names);
}

std::string FileRows(const visa::TargetDescription& description) {
  std::vector<Cells> rows = {{"File", "Registers", "Bits", "Halves", "Read stalls"}};
  for (const visa::FileDescription& file : description.files) {
    rows.push_back({file.name, ByMode(file.registers), Concat(file.register_bits), std::string(Spell(file.halves)),
                    DescribeReads(file.reads)});
  }
  return Tabulate(rows);
}

std::string BankRows(const visa::Target& target) {
  const visa::TargetDescription& description = target.description();
  std::vector<Cells> rows = {{"Id", "Bank", "File", "Max bits", "Classes", "Spills to"}};
  for (int id = 0; id < Count(description.banks); ++id) {
    const visa::BankDescription& bank = description.banks[id];
    std::vector<int> max_bits(description.modes.size());
    for (int mode = 0; mode < Count(max_bits); ++mode)
      max_bits[mode] = target.banks().MaxBits(visa::ClassBankId(id), mode);
    int covered = 0;
    for (const uint32_t word : target.banks().coverage(visa::ClassBankId(id))) covered += std::popcount(word);
    rows.push_back({Concat(id), bank.name, bank.file, ByMode(max_bits), Concat(covered),
                    bank.spills_to.empty() ? "-" : bank.spills_to});
  }
  return Tabulate(rows);
}

std::string ClassRows(const visa::Target& target) {
  std::vector<Cells> rows = {{"Id", "Class", "Bits", "Covered by", "Table entry"}};
  for (int id = 0; id < Count(target.description().classes); ++id) {
    const visa::ClassDescription& each = target.description().classes[id];
    if (each.name.empty()) continue;
    rows.push_back({Concat(id), each.name, ByMode(each.bits), CoveringBanks(target, visa::ClassId(id)),
                    DescribeLookup(target, target.banks().Lookup(visa::ClassId(id)))});
  }
  return Tabulate(rows);
}

std::string TransferRows(const visa::TargetDescription& description) {
  std::vector<Cells> rows = {{"From", "To", "Method", "Cost"}};
  for (const visa::TransferDescription& each : description.transfers) {
    rows.push_back({each.from, each.to, std::string(Spell(each.method)), Concat(each.cost)});
  }
  return Tabulate(rows);
}

std::string PackedWords(const visa::BankTable& table) {
  constexpr int kWordsPerLine = 8;
  std::string text = Concat("Packed table, ", table.entry_bits(), " bits for each class:");
  for (int i = 0; i < Count(table.packed()); ++i) {
    absl::StrAppendFormat(&text, "%s0x%08X", i % kWordsPerLine == 0 ? "\n" : " ", table.packed()[i]);
  }
  return text + "\n";
}

// The bank for a value of unknown size, then for each size that a rule treats differently.
std::string DescribeResolution(const visa::Target& target, visa::ClassId id) {
  const std::string usual = DescribeLookup(target, target.banks().Resolve(id, 0));
  std::set<int> sizes;
  for (const visa::ResolutionRule& rule : target.description().resolution) sizes.insert(rule.value_bits);
  std::string text = usual;
  for (const int bits : sizes) {
    const std::string bank = DescribeLookup(target, target.banks().Resolve(id, bits));
    if (bank != usual) Append(text, "; ", bank, " for a ", bits, "-bit value");
  }
  return text;
}

}  // namespace

std::string ReportBanks(const visa::Target& target) {
  const visa::TargetDescription& description = target.description();
  Cells modes;
  for (const visa::ModeDescription& mode : description.modes) modes.push_back(mode.name);
  return Concat("Target ", description.name, "; modes: ", absl::StrJoin(modes, " / "), "\n\n", FileRows(description),
                "\n", BankRows(target), "\n", ClassRows(target), "\n", TransferRows(description), "\n",
                PackedWords(target.banks()));
}

absl::StatusOr<std::string> ReportClass(const visa::Target& target, std::string_view name_or_id) {
  const std::vector<visa::ClassDescription>& classes = target.description().classes;
  int id = IndexOfName(classes, name_or_id);
  if (id < 0 && !absl::SimpleAtoi(ToAbsl(name_or_id), &id)) {
    return BadInput(target.name(), " has no class '", name_or_id, "'");
  }
  const visa::BankLookup lookup = target.banks().Lookup(visa::ClassId(id));
  if (lookup.result == visa::BankLookup::Result::kOutOfRange) {
    return BadInput("class id ", id, " is out of range; ", target.name(), " has ids 0 to ", Count(classes) - 1);
  }
  const visa::ClassDescription& each = classes[id];
  Cells positions;
  for (const visa::SubRegister& sub : each.sub_registers)
    positions.push_back(Concat(sub.position, " in ", sub.lands_in));
  return Tabulate({{"Class", Concat(each.name.empty() ? "(no name)" : each.name, ", id ", id)},
                   {"Bits", ByMode(each.bits)},
                   {"Files", ListOrDash(each.files)},
                   {"Alignment", Concat(each.alignment)},
                   {"Uniform", each.uniform ? "yes" : "no"},
                   {"Sub-classes", ListOrDash(each.sub_classes)},
                   {"Sub-registers", ListOrDash(positions)},
                   {"Covered by", CoveringBanks(target, visa::ClassId(id))},
                   {"Table entry", DescribeLookup(target, lookup)},
                   {"Resolves to", DescribeResolution(target, visa::ClassId(id))}});
}

}  // namespace spillway::tools
