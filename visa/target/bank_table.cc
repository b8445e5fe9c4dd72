#include "visa/target/bank_table.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "visa/support/status.h"
#include "visa/support/units.h"

namespace spillway::visa {
namespace {

constexpr int kWordBits = 32;

class CoverageBuilder {
 public:
  explicit CoverageBuilder(const std::vector<ClassDescription>& classes) : classes_(classes) {
    for (int i = 0; i < Count(classes); ++i) ids_.try_emplace(classes[i].name, i);
  }

  // The roots, their sub-classes at any depth, and the classes that the sub-registers of those land in.
  // The last kind is not followed further.
  absl::StatusOr<std::vector<uint32_t>> Cover(const BankDescription& bank) const {
    std::vector<uint32_t> words(CeilDiv(Count(classes_), kWordBits));
    std::vector<std::string> pending = bank.roots;
    std::vector<std::string> leaves = bank.covers;
    while (!pending.empty()) {
      SPILLWAY_ASSIGN_OR_RETURN(const int id, Find(pending.back(), bank));
      pending.pop_back();
      if (!Insert(words, id)) continue;
      pending.insert(pending.end(), classes_[id].sub_classes.begin(), classes_[id].sub_classes.end());
      for (const SubRegister& sub : classes_[id].sub_registers) leaves.push_back(sub.lands_in);
    }
    for (const std::string& name : leaves) {
      SPILLWAY_ASSIGN_OR_RETURN(const int id, Find(name, bank));
      Insert(words, id);
    }
    return words;
  }

 private:
  absl::StatusOr<int> Find(const std::string& name, const BankDescription& bank) const {
    const auto found = ids_.find(name);
    if (name.empty() || found == ids_.end()) return BadInput("bank ", bank.name, " covers unknown class '", name, "'");
    return found->second;
  }

  static bool Insert(std::vector<uint32_t>& words, int id) {
    const uint32_t before = words[id / kWordBits];
    words[id / kWordBits] |= 1U << (id % kWordBits);
    return words[id / kWordBits] != before;
  }

  const std::vector<ClassDescription>& classes_;
  absl::flat_hash_map<std::string, int> ids_;
};

bool Matches(const ResolutionRule& rule, const ClassDescription& register_class) {
  if (!rule.register_class.empty() && rule.register_class != register_class.name) return false;
  return rule.only_files.empty() || std::ranges::all_of(register_class.files, [&](const std::string& file) {
           return std::ranges::count(rule.only_files, file) != 0;
         });
}

}  // namespace

absl::StatusOr<BankTable> BankTable::Build(const TargetDescription& description) {
  BankTable table;
  table.class_count_ = Count(description.classes);
  table.bank_count_ = Count(description.banks);
  const CoverageBuilder builder(description.classes);
  for (const BankDescription& bank : description.banks) {
    SPILLWAY_ASSIGN_OR_RETURN(std::vector<uint32_t> words, builder.Cover(bank));
    table.coverage_.Add(std::move(words));
  }
  table.Pack();
  table.MeasureBanks(description);
  SPILLWAY_RETURN_IF_ERROR(table.AddRules(description));
  return table;
}

bool BankTable::Covers(ClassBankId bank, ClassId id) const {
  if (!id.valid() || id.index() >= class_count_) return false;
  return ((coverage_[bank][id.index() / kWordBits] >> (id.index() % kWordBits)) & 1) != 0;
}

int BankTable::CountCovering(ClassId id) const {
  int count = 0;
  for (const ClassBankId bank : coverage_.ids()) count += Covers(bank, id) ? 1 : 0;
  return count;
}

void BankTable::Pack() {
  // Wide enough for every bank id and for "none", and a power of two so that no entry straddles words.
  entry_bits_ =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::bit_width(static_cast<unsigned>(bank_count_)))));
  const int per_word = kWordBits / entry_bits_;
  packed_.assign(CeilDiv(class_count_, per_word), 0);
  for (int id = 0; id < class_count_; ++id) {
    auto entry = static_cast<uint32_t>(LowBits(entry_bits_));
    for (const ClassBankId bank : coverage_.ids()) {
      if (Covers(bank, ClassId(id)) && CountCovering(ClassId(id)) == 1) entry = bank.index();
    }
    packed_[id / per_word] |= entry << (id % per_word * entry_bits_);
  }
}

void BankTable::MeasureBanks(const TargetDescription& description) {
  max_bits_.assign(description.modes.size() * bank_count_, 0);
  for (const ClassBankId bank : coverage_.ids()) {
    for (int id = 0; id < class_count_; ++id) {
      if (!Covers(bank, ClassId(id))) continue;
      for (int mode = 0; mode < Count(description.modes); ++mode) {
        int& largest = max_bits_[mode * bank_count_ + bank.index()];
        largest = std::max(largest, description.classes[id].bits[mode]);
      }
    }
  }
}

absl::Status BankTable::AddRules(const TargetDescription& description) {
  for (const ResolutionRule& given : description.resolution) {
    Rule rule{{}, given.value_bits, ClassBankId(IndexOfName(description.banks, given.bank))};
    if (!rule.bank.valid()) return BadInput("a resolution rule picks unknown bank '", given.bank, "'");
    if (!given.register_class.empty() && IndexOfName(description.classes, given.register_class) < 0) {
      return BadInput("a resolution rule names unknown class '", given.register_class, "'");
    }
    for (const ClassDescription& register_class : description.classes) {
      rule.matches.push_back(Matches(given, register_class));
    }
    rules_.push_back(std::move(rule));
  }
  return absl::OkStatus();
}

BankLookup BankTable::Lookup(ClassId id) const {
  using Result = BankLookup::Result;
  if (!id.valid() || id.index() >= class_count_) return {Result::kOutOfRange, {}};
  const int per_word = kWordBits / entry_bits_;
  const auto none = static_cast<uint32_t>(LowBits(entry_bits_));
  const uint32_t entry = (packed_[id.index() / per_word] >> (id.index() % per_word * entry_bits_)) & none;
  if (entry != none) return {Result::kFound, ClassBankId(static_cast<int>(entry))};
  return {CountCovering(id) == 0 ? Result::kUncovered : Result::kAmbiguous, {}};
}

BankLookup BankTable::Resolve(ClassId id, int value_bits) const {
  const BankLookup direct = Lookup(id);
  if (direct.result != BankLookup::Result::kAmbiguous) return direct;
  for (const Rule& rule : rules_) {
    if (rule.matches[id.index()] && (rule.value_bits == 0 || rule.value_bits == value_bits)) {
      return {BankLookup::Result::kFound, rule.bank};
    }
  }
  return direct;
}

}  // namespace spillway::visa
