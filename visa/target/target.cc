#include "visa/target/target.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "visa/support/status.h"
#include "visa/target/check_description.h"
#include "visa/target/spellings.h"

namespace spillway::visa {
namespace {

int LatencyOf(const TransferDescription& transfer) {
  if (transfer.latency != 0) return transfer.latency;
  return transfer.method == TransferMethod::kMessage ? Latencies().lsc : transfer.cost;
}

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

class ClassTree {
 public:
  explicit ClassTree(const std::vector<ClassDescription>& classes) : classes_(classes) {
    for (int index = 0; index < Count(classes); ++index) ids_[classes[index].name] = ClassId(index);
  }

  // The class and its sub-classes at any depth, and if asked those that their sub-registers land in.
  std::vector<ClassId> Inside(ClassId outer, bool with_sub_registers) const {
    std::vector<ClassId> found = {outer};
    std::vector<bool> seen(classes_.size());
    seen[outer.index()] = true;
    const auto add = [&](const std::string& name) {
      const ClassId id = ids_.at(name);
      if (!seen[id.index()]) found.push_back(id);
      seen[id.index()] = true;
    };
    for (size_t i = 0; i < found.size(); ++i) {
      const ClassDescription& described = classes_[found[i].index()];
      for (const std::string& name : described.sub_classes) add(name);
      if (!with_sub_registers) continue;
      for (const SubRegister& sub : described.sub_registers) add(sub.lands_in);
    }
    return found;
  }

 private:
  const std::vector<ClassDescription>& classes_;
  absl::flat_hash_map<absl::string_view, ClassId> ids_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Target>> Target::Create(TargetDescription description) {
  SPILLWAY_RETURN_IF_ERROR(CheckDescription(description));
  Target target;
  SPILLWAY_ASSIGN_OR_RETURN(target.banks_, BankTable::Build(description));
  target.intel_ = description.intel.value_or(IntelRules());
  target.description_ = std::move(description);
  target.FindBankFacts();
  target.FindClassFacts();
  if (target.runs_kernels()) {
    SPILLWAY_RETURN_IF_ERROR(target.ResolveStorage());
    SPILLWAY_RETURN_IF_ERROR(CheckRunsKernels(target));
  }
  return std::make_shared<const Target>(std::move(target));
}

void Target::FindBankFacts() {
  for (const BankDescription& bank : description_.banks) {
    const TransferDescription copy = TransferBetween(bank.name, bank.name);
    bank_facts_.Add({.file = IndexOfName(description_.files, bank.file),
                     .spills_to_memory = bank.spills_to == kMemoryBank,
                     .spills_to = ClassBankId(IndexOfName(description_.banks, bank.spills_to)),
                     .store_cost = TransferBetween(bank.name, bank.spills_to).cost,
                     .load_cost = TransferBetween(bank.spills_to, bank.name).cost,
                     .load_latency = LatencyOf(TransferBetween(bank.spills_to, bank.name)),
                     .copy_cost = copy.method == TransferMethod::kMove ? copy.cost : -1});
  }
}

void Target::FindClassFacts() {
  // No file has this many registers, so beyond it only register 0 is aligned.
  constexpr int kWidestAlignment = 1 << 16;
  const ClassTree tree(description_.classes);
  class_facts_.Assign(Count(description_.classes));
  for (const ClassId id : class_facts_.ids()) {
    const ClassDescription& described = description_.classes[id.index()];
    if (described.name.empty()) continue;
    class_facts_[id].bank = banks_.Resolve(id, 0).bank;
    if (described.alignment == 1) continue;
    for (const ClassId inner : tree.Inside(id, /*with_sub_registers=*/false)) {
      int& alignment = class_facts_[inner].alignment;
      alignment = std::min(kWidestAlignment, std::lcm(alignment, described.alignment));
    }
  }
}

absl::Status Target::ResolveStorage() {
  const ClassTree tree(description_.classes);
  const std::array classes = {intel_.general_class, intel_.flag_class, intel_.address_class};
  for (int kind = 0; kind < kAllocatedFiles; ++kind) {
    const ClassId id(IndexOfName(description_.classes, classes[kind]));
    const ClassBankId bank = id.valid() ? class_facts_[id].bank : ClassBankId();
    if (!bank.valid()) return BadInput("class '", classes[kind], "' does not resolve to one bank");
    if (std::ranges::count(storage_, bank, &Storage::bank) != 0) {
      return BadInput("'general_class', 'flag_class' and 'address_class' need a bank each, but two share ",
                      description_.banks[bank.index()].name);
    }
    Storage& storage = storage_[kind];
    storage = {
        .file_index = bank_facts_[bank].file, .bank = bank, .classes = tree.Inside(id, /*with_sub_registers=*/true)};
    std::erase_if(storage.classes, [&](ClassId each) { return class_facts_[each].bank != bank; });
  }
  for (Storage& storage : storage_) {
    const BankFacts& facts = bank_facts_[storage.bank];
    if (facts.spills()) storage.route = facts.spills_to_memory ? Storage::Route::kMemory : Storage::Route::kFile;
    if (storage.route != Storage::Route::kFile) continue;
    const auto* const home = std::ranges::find(storage_, facts.spills_to, &Storage::bank);
    if (home == storage_.end())
      return BadInput("bank ", description_.banks[storage.bank.index()].name,
                      " spills to a bank that is not allocated");
    storage.spill_file = static_cast<File>(home - storage_.begin());
  }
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

bool Target::Has(Workaround workaround) const { return std::ranges::count(intel_.workarounds, workaround) != 0; }

std::string_view NameOf(Message message) { return Spell(message); }

}  // namespace spillway::visa
