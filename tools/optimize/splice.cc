#include "tools/optimize/splice.h"

#include <elf.h>

#include <algorithm>
#include <map>
#include <set>

#include "tools/igc/zebin.h"
#include "tools/optimize/ze_info.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"

namespace spillway::tools {
namespace {

// The GPU fetches past a kernel's last instruction.
constexpr size_t kPrefetchedBytes = 128;
constexpr size_t kTextAlignment = 64;

bool IsDwarfSection(std::string_view name) { return name.starts_with(".debug_"); }

const ElfSymbol* SymbolIn(const ElfFile& file, const std::string& section, const std::string& name) {
  const auto found = std::ranges::find_if(
      file.symbols, [&](const ElfSymbol& symbol) { return symbol.section == section && symbol.name == name; });
  return found == file.symbols.end() ? nullptr : &*found;
}

// The candidate was built without the program's variables, so a relocation of one has no symbol. The listing names
// each, in the order of the code, in a comment such as `R_SYM_ADDR_32_HI: table; `.
absl::StatusOr<std::vector<ElfRelocation>> NamedRelocations(std::vector<ElfRelocation> relocations,
                                                            std::string_view listing) {
  if (std::ranges::count(relocations, "", &ElfRelocation::symbol) == 0) return relocations;
  const std::map<std::string_view, uint32_t> types = {
      {"R_SYM_ADDR", 1}, {"R_SYM_ADDR_32", 2}, {"R_SYM_ADDR_32_HI", 3}, {"R_SYM_ADDR_16", 7}};
  std::vector<ElfRelocation> listed;
  for (const std::string_view line : Split(listing, "\n")) {
    const size_t at = line.find(" R_SYM_ADDR", line.find("//"));
    if (line.starts_with("//") || at == std::string_view::npos) continue;
    const std::vector<std::string_view> words = Split(line.substr(at), " :;");
    if (words.size() >= 2 && types.contains(words[0])) listed.push_back({0, types.at(words[0]), std::string(words[1])});
  }
  std::ranges::sort(relocations, {}, &ElfRelocation::offset);
  const auto agrees = [](const ElfRelocation& stated, const ElfRelocation& named) {
    return stated.type == named.type && (stated.symbol.empty() || stated.symbol == named.symbol);
  };
  if (!std::ranges::equal(relocations, listed, agrees))
    return BadInput("the listing of the new code does not name its relocations");
  for (size_t i = 0; i < listed.size(); ++i) relocations[i].symbol = listed[i].symbol;
  return relocations;
}

// The loader patches the new code with just what it patched the old with.
absl::StatusOr<std::vector<ElfRelocation>> CarriedRelocations(const ElfSection& before,
                                                              const std::vector<ElfRelocation>& after) {
  const auto alike = [](const ElfRelocation& one) {
    return [&one](const ElfRelocation& other) {
      return one.symbol == other.symbol && one.type == other.type && one.addend == other.addend;
    };
  };
  for (const ElfRelocation& old : before.relocations) {
    if (std::ranges::none_of(after, alike(old))) return BadInput("the new code lacks the relocation of ", old.symbol);
  }
  std::vector<ElfRelocation> carried;
  for (const ElfRelocation& wanted : after) {
    const auto old = std::ranges::find_if(before.relocations, alike(wanted));
    if (old == before.relocations.end()) return BadInput("only the new code has a relocation of ", wanted.symbol);
    carried.push_back(*old);
    carried.back().offset = wanted.offset;
  }
  return carried;
}

absl::Status CheckNothingPointsInto(const ElfFile& file, const std::string& text) {
  for (const ElfSection& section : file.sections) {
    if (IsDwarfSection(section.name)) continue;
    for (const ElfRelocation& relocation : section.relocations) {
      const ElfSymbol* symbol = file.SymbolOf(relocation);
      if (symbol != nullptr && symbol->section == text) return BadInput("the address of ", symbol->name, " is taken");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<ElfSymbol>> MovedSymbols(const ElfFile& file, const ElfFile& from, const std::string& text) {
  std::vector<ElfSymbol> symbols = file.symbols;
  for (ElfSymbol& symbol : symbols) {
    if (symbol.section != text || ELF64_ST_TYPE(symbol.info) == STT_SECTION) continue;
    const ElfSymbol* moved = SymbolIn(from, text, symbol.name);
    if (moved == nullptr) return BadInput("the new code lacks the symbol ", symbol.name);
    symbol.value = moved->value;
    symbol.size = moved->size;
  }
  return symbols;
}

// The runtime may start a thread at one of these, past a part of the prologue that the hardware does for it.
bool IsPrologueOffset(std::string_view key) { return key.starts_with("offset_to_") || key.ends_with("_start_offset"); }

// The finalizer states each offset for the code that it made. One that it does not state still holds if the code before
// it is the same.
absl::StatusOr<std::map<std::string, int>> PrologueOffsets(const ElfFile& file, const ElfFile& from,
                                                           const std::string& name) {
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<ZeInfoKernel> old_kernels, ReadZeInfo(SectionText(file, ".ze_info")));
  const std::vector<ZeInfoKernel> new_kernels =
      ReadZeInfo(SectionText(from, ".ze_info")).value_or(std::vector<ZeInfoKernel>());
  const ZeInfoKernel* before = FindKernelInfo(old_kernels, name);
  if (before == nullptr) return BadInput("the metadata lacks the kernel");
  const ZeInfoKernel* found = new_kernels.size() == 1 ? new_kernels.data() : FindKernelInfo(new_kernels, name);
  const ZeInfoKernel after = found == nullptr ? ZeInfoKernel() : *found;
  for (const auto& [key, field] : after.environment) {
    if (IsPrologueOffset(key) && after.Number(key) != 0 && before->Number(key) == 0)
      return BadInput("only the new code's prologue has an ", key);
  }
  std::map<std::string, int> offsets;
  for (const auto& [key, field] : before->environment) {
    const int offset = before->Number(key);
    if (!IsPrologueOffset(key) || offset == 0) continue;
    if (after.Number(key) != 0) {
      offsets[key] = after.Number(key);
    } else if (file.BytesOf(".text." + name).substr(0, offset) != from.BytesOf(".text." + name).substr(0, offset)) {
      return BadInput("the new code has another prologue, for which ", key, " is not known");
    }
  }
  return offsets;
}

absl::StatusOr<std::string> MetadataFor(const ShippedKernel& kernel, const Candidate& candidate, const ElfFile& file) {
  constexpr int kLeastSurfaceBytes = 64;
  constexpr int kLeastBytesBeforeSurfaces = 1024;
  SPILLWAY_ASSIGN_OR_RETURN(const std::shared_ptr<const visa::Target> target, visa::BuiltinTarget(kernel.target));
  ZeInfoChange change{
      .spill_bytes = candidate.spill_bytes,
      .scratch_bytes = candidate.scratch_bytes,
      .least_buffer_bytes = target->Has(visa::Message::kLsc) ? kLeastSurfaceBytes : kLeastBytesBeforeSurfaces,
      .most_buffer_bytes = target->intel().max_scratch_bytes};
  SPILLWAY_ASSIGN_OR_RETURN(change.offsets, PrologueOffsets(file, candidate.binary, kernel.metadata.name));
  const std::string text = SectionText(file, ".ze_info");
  SPILLWAY_ASSIGN_OR_RETURN(const std::string edited, EditZeInfo(text, kernel.metadata.name, change));
  return Concat(edited, file.BytesOf(".ze_info").substr(text.size()));
}

bool IsStaleSection(const ElfSection& section, const std::vector<std::string>& replaced) {
  if (IsDwarfSection(section.name)) return true;
  if (section.name == ".note.intelgt.metrics") return section.bytes.find_first_not_of('\0') != std::string::npos;
  return std::ranges::any_of(replaced, [&](const std::string& kernel) {
    return section.name == ".visaasm." + kernel || section.name == ".gtpin_info." + kernel;
  });
}

}  // namespace

absl::Status SpliceKernel(const ShippedKernel& kernel, const Candidate& candidate, ElfFile& file) {
  const std::string& name = kernel.metadata.name;
  const std::string text = ".text." + name;
  ElfSection* const section = file.Find(text);
  const ElfSection* const code = candidate.binary.Find(text);
  const ElfSymbol* const whole = SymbolIn(candidate.binary, text, name);
  if (section == nullptr || code == nullptr || whole == nullptr || whole->value != 0 ||
      whole->size > code->bytes.size())
    return BadInput("the driver gave no code for the kernel");
  SPILLWAY_RETURN_IF_ERROR(CheckNothingPointsInto(file, text));
  SPILLWAY_ASSIGN_OR_RETURN(const std::vector<ElfRelocation> named,
                            NamedRelocations(code->relocations, candidate.listing));
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<ElfRelocation> relocations, CarriedRelocations(*section, named));
  SPILLWAY_ASSIGN_OR_RETURN(std::vector<ElfSymbol> symbols, MovedSymbols(file, candidate.binary, text));
  SPILLWAY_ASSIGN_OR_RETURN(file.Find(".ze_info")->bytes, MetadataFor(kernel, candidate, file));
  const size_t least = std::max<size_t>(code->bytes.size(), whole->size + kPrefetchedBytes);
  section->bytes = code->bytes;
  section->bytes.resize((least + kTextAlignment - 1) / kTextAlignment * kTextAlignment);
  section->relocations = std::move(relocations);
  file.symbols = std::move(symbols);
  return absl::OkStatus();
}

std::vector<std::string> DropStaleSections(const std::vector<std::string>& replaced, ElfFile& file) {
  std::vector<std::string> dropped;
  for (const ElfSection& section : file.sections) {
    if (IsStaleSection(section, replaced)) dropped.push_back(section.name);
  }
  const std::set<std::string> names(dropped.begin(), dropped.end());
  // DWARF also leaves undefined symbols, which the loader would look for.
  std::set<std::string> unused;
  for (const ElfSection& section : file.sections) {
    if (!names.contains(section.name)) continue;
    for (const ElfRelocation& relocation : section.relocations) unused.insert(relocation.symbol);
  }
  std::erase_if(file.sections, [&](const ElfSection& section) { return names.contains(section.name); });
  for (const ElfSection& section : file.sections) {
    for (const ElfRelocation& relocation : section.relocations) unused.erase(relocation.symbol);
  }
  std::erase_if(file.symbols, [&](const ElfSymbol& symbol) {
    return symbol.section.empty() ? unused.contains(symbol.name) : names.contains(symbol.section);
  });
  return dropped;
}

}  // namespace spillway::tools
