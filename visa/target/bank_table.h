// Which bank holds each register class: coverage sets, and the same facts packed for constant-time look-up.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/support/id.h"
#include "visa/target/description.h"

namespace spillway::visa {

using ClassId = Id<struct ClassTag>;
using ClassBankId = Id<struct ClassBankTag>;

struct BankLookup {
  enum class Result : uint8_t { kFound, kAmbiguous, kUncovered, kOutOfRange };

  Result result = Result::kUncovered;
  ClassBankId bank;  // valid for kFound
};

class BankTable {
 public:
  // Fails if a bank, a class or a rule names something that the description lacks.
  static absl::StatusOr<BankTable> Build(const TargetDescription& description);

  bool Covers(ClassBankId bank, ClassId id) const;
  // The one bank that covers the class.
  BankLookup Lookup(ClassId id) const;
  // As Lookup, but the description's rules decide for a class in several banks. `value_bits` is 0 if unknown.
  BankLookup Resolve(ClassId id, int value_bits) const;
  // The size of the largest class that the bank covers.
  int MaxBits(ClassBankId bank, int mode) const { return max_bits_[mode * bank_count_ + bank.index()]; }

  // One bit for each class, lowest id in the lowest bit.
  std::span<const uint32_t> coverage(ClassBankId bank) const { return coverage_[bank]; }
  // One entry of entry_bits() for each class. All ones means that no single bank covers it.
  std::span<const uint32_t> packed() const { return packed_; }
  int entry_bits() const { return entry_bits_; }

 private:
  struct Rule {
    std::vector<bool> matches;  // by class
    int value_bits = 0;
    ClassBankId bank;
  };

  int CountCovering(ClassId id) const;
  void Pack();
  void MeasureBanks(const TargetDescription& description);
  absl::Status AddRules(const TargetDescription& description);

  int class_count_ = 0;
  int bank_count_ = 0;
  int entry_bits_ = 1;
  IdVector<ClassBankId, std::vector<uint32_t>> coverage_;
  std::vector<uint32_t> packed_;
  std::vector<int> max_bits_;
  std::vector<Rule> rules_;
};

// The index of the item called `name`, or -1.
template <typename Items>
int IndexOfName(const Items& items, std::string_view name) {
  for (int i = 0; i < Count(items); ++i) {
    if (!name.empty() && items[i].name == name) return i;
  }
  return -1;
}

}  // namespace spillway::visa
