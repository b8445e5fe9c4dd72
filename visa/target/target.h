// A checked, immutable machine description: the only source of machine facts for every pass.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/target/bank_table.h"
#include "visa/target/description.h"
#include "visa/target/intel_files.h"

namespace spillway::visa {

// What the tables say about the values of one bank.
struct BankFacts {
  int file = 0;  // into TargetDescription::files
  bool spills_to_memory = false;
  ClassBankId spills_to;  // if it is another bank
  int store_cost = 0;
  int load_cost = 0;
  int load_latency = 0;
  int copy_cost = 0;  // within the bank; negative if it has no move

  bool spills() const { return spills_to_memory || spills_to.valid(); }
};

struct ClassFacts {
  ClassBankId bank;  // invalid if the class does not resolve to one
  // In registers. The registers of a sub-class are among those of its class, so it inherits that alignment.
  int alignment = 1;
};

// Where the G4 variables of one file are kept.
struct Storage {
  enum class Route : uint8_t { kNever, kMemory, kFile };

  int file_index = 0;  // into TargetDescription::files
  ClassBankId bank;
  Route route = Route::kNever;
  File spill_file = File::kGrf;  // for Route::kFile
  // The class that the description names for the file, then those of its bank that lie inside it.
  std::vector<ClassId> classes;
};

// A register found by its name, such as `v5`, `v5.h` or `m0`.
struct RegisterInfo {
  int file_index = 0;
  int encoding = 0;
  int bits = 0;
  bool constant = false;
  bool artificial = false;
};

class Target {
 public:
  static absl::StatusOr<std::shared_ptr<const Target>> Create(TargetDescription description);

  const TargetDescription& description() const { return description_; }
  const std::string& name() const { return description_.name; }
  const BankTable& banks() const { return banks_; }
  const ClassFacts& FactsOf(ClassId id) const { return class_facts_[id]; }
  const BankFacts& FactsOf(ClassBankId id) const { return bank_facts_[id]; }
  TransferDescription TransferBetween(std::string_view from, std::string_view to) const;
  // `generation` defaults to the target's own.
  std::optional<RegisterInfo> FindRegister(std::string_view register_name, std::string_view generation = {}) const;

  // The rest is only for targets that run G4 kernels.
  bool runs_kernels() const { return description_.intel.has_value(); }
  const IntelRules& intel() const { return intel_; }
  const Storage& StorageOf(File file) const { return storage_[static_cast<int>(file)]; }
  const FileDescription& FileOf(File file) const { return description_.files[StorageOf(file).file_index]; }
  int grf_bytes() const { return grf_bytes_; }
  int default_grf_count() const { return FileOf(File::kGrf).registers[description_.default_mode]; }
  // The mode with that many GRFs.
  std::optional<int> ModeOf(int grf_count) const;
  // The size of a file in the mode with that many GRFs.
  int FileBytes(File file, int grf_count) const;
  bool Has(Message message) const;
  bool Has(Workaround workaround) const;

 private:
  Target() = default;
  void FindBankFacts();
  void FindClassFacts();
  absl::Status ResolveStorage();

  TargetDescription description_;
  IntelRules intel_;
  BankTable banks_;
  std::array<Storage, kAllocatedFiles> storage_;
  IdVector<ClassId, ClassFacts> class_facts_;
  IdVector<ClassBankId, BankFacts> bank_facts_;
  int grf_bytes_ = 0;
};

inline constexpr std::string_view kMemoryBank = "memory";

std::string_view NameOf(Message message);

inline int ThreadsPerEu(const Target& target, int grf_count) {
  return target.description().modes[target.ModeOf(grf_count).value_or(0)].threads;
}

}  // namespace spillway::visa
