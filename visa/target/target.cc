#include "visa/target/target.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "visa/support/status.h"
#include "visa/target/check_description.h"
#include "visa/target/spellings.h"

namespace spillway::visa {
namespace {

std::optional<RegisterInfo> FindNumbered(const FileDescription& file, std::string_view name) {
  const bool high = name.ends_with(".h");
  const bool half = high || name.ends_with(".l");
  if (half) name.remove_suffix(2);
  int number = 0;
  if (!name.starts_with(file.prefix) || !absl::SimpleAtoi(ToAbsl(name.substr(file.prefix.size())), &number)) return {};
  if (number < 0 || number >= std::ranges::max(file.registers) || (half && file.halves == Halves::kNone)) return {};
  return RegisterInfo{.encoding = file.first_encoding + number,
                      .bits = half ? file.register_bits / 2 : file.register_bits,
                      .artificial = high && file.halves == Halves::kLow};
}

std::optional<RegisterInfo> FindNamed(const FileDescription& file, std::string_view name, std::string_view generation) {
  const int index = IndexOfName(file.named, name);
  if (index < 0) return {};
  const NamedRegister& named = file.named[index];
  auto encoding = named.encodings.find(std::string(generation));
  if (encoding == named.encodings.end()) encoding = named.encodings.find("*");
  if (encoding == named.encodings.end()) return {};
  return RegisterInfo{0, encoding->second, file.register_bits, named.constant, named.artificial};
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Target>> Target::Create(TargetDescription description) {
  SPILLWAY_RETURN_IF_ERROR(CheckDescription(description));
  Target target;
  SPILLWAY_ASSIGN_OR_RETURN(target.banks_, BankTable::Build(description));
  target.intel_ = description.intel.value_or(IntelRules());
  target.description_ = std::move(description);
  if (target.runs_kernels()) {
    SPILLWAY_RETURN_IF_ERROR(target.ResolveStorage());
    SPILLWAY_RETURN_IF_ERROR(CheckRunsKernels(target));
  }
  return std::make_shared<const Target>(std::move(target));
}

absl::Status Target::ResolveStorage() {
  const std::array classes = {intel_.general_class, intel_.flag_class, intel_.address_class};
  std::array<std::string_view, kAllocatedFiles> bank_names;
  for (int kind = 0; kind < kAllocatedFiles; ++kind) {
    const BankLookup found = banks_.Resolve(ClassId(IndexOfName(description_.classes, classes[kind])), 0);
    if (!found.bank.valid()) return BadInput("class '", classes[kind], "' does not resolve to one bank");
    const std::string_view bank_name = description_.banks[found.bank.index()].name;
    if (std::ranges::count(bank_names, bank_name) != 0) {
      return BadInput("'general_class', 'flag_class' and 'address_class' need a bank each, but two share ", bank_name);
    }
    bank_names[kind] = bank_name;
  }
  for (int kind = 0; kind < kAllocatedFiles; ++kind) {
    const BankDescription& bank = description_.banks[IndexOfName(description_.banks, bank_names[kind])];
    Storage& storage = storage_[kind];
    storage.file_index = IndexOfName(description_.files, bank.file);
    const TransferDescription copy = TransferBetween(bank.name, bank.name);
    storage.copy_cost = copy.method == TransferMethod::kMove ? copy.cost : -1;
    if (bank.spills_to.empty()) continue;
    storage.store_cost = TransferBetween(bank.name, bank.spills_to).cost;
    storage.load_cost = TransferBetween(bank.spills_to, bank.name).cost;
    storage.route = bank.spills_to == kMemoryBank ? Storage::Route::kMemory : Storage::Route::kFile;
    if (storage.route == Storage::Route::kMemory) continue;
    const auto* const home = std::ranges::find(bank_names, bank.spills_to);
    if (home == bank_names.end()) return BadInput("bank ", bank.name, " spills to a bank that is not allocated");
    storage.spill_file = static_cast<File>(home - bank_names.begin());
  }
  if (StorageOf(File::kFlag).spill_file == File::kAddress) std::swap(order_[0], order_[1]);
  grf_bytes_ = FileOf(File::kGrf).register_bits / 8;
  return absl::OkStatus();
}

TransferDescription Target::TransferBetween(std::string_view from, std::string_view to) const {
  for (const TransferDescription& transfer : description_.transfers) {
    if (transfer.from == from && transfer.to == to) return transfer;
  }
  return {std::string(from), std::string(to), TransferMethod::kImpossible, 0};
}

std::optional<RegisterInfo> Target::FindRegister(std::string_view register_name, std::string_view generation) const {
  for (int index = 0; index < Count(description_.files); ++index) {
    const FileDescription& file = description_.files[index];
    std::optional<RegisterInfo> info =
        FindNamed(file, register_name, generation.empty() ? description_.generation : generation);
    if (!info) info = FindNumbered(file, register_name);
    if (!info) continue;
    info->file_index = index;
    return info;
  }
  return std::nullopt;
}

std::optional<int> Target::ModeOf(int grf_count) const {
  const std::vector<int>& counts = FileOf(File::kGrf).registers;
  const auto found = std::ranges::find(counts, grf_count);
  if (found == counts.end()) return std::nullopt;
  return static_cast<int>(found - counts.begin());
}

int Target::FileBytes(File file, int grf_count) const {
  const FileDescription& registers = FileOf(file);
  return registers.registers[ModeOf(grf_count).value_or(description_.default_mode)] * registers.register_bits / 8;
}

bool Target::Has(Message message) const { return std::ranges::count(intel_.messages, message) != 0; }

std::string_view NameOf(Message message) { return Spell(message); }

}  // namespace spillway::visa
