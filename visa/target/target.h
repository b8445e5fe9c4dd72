// A checked, immutable machine description: the only source of machine facts for every pass.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "visa/ir/types.h"
#include "visa/target/bank_table.h"
#include "visa/target/description.h"

namespace spillway::visa {

// What the bank tables say about the variables of one kind.
struct Storage {
  enum class Route : uint8_t { kNever, kMemory, kFile };

  int file_index = 0;  // into TargetDescription::files
  Route route = Route::kNever;
  File spill_file = File::kGrf;  // for Route::kFile
  int store_cost = 0;
  int load_cost = 0;
  int copy_cost = 0;  // within the bank; negative if it has no move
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
  // Files that spill into another come before it.
  const std::array<File, kAllocatedFiles>& allocation_order() const { return order_; }

 private:
  Target() = default;
  absl::Status ResolveStorage();

  TargetDescription description_;
  IntelRules intel_;
  BankTable banks_;
  std::array<Storage, kAllocatedFiles> storage_;
  std::array<File, kAllocatedFiles> order_ = {File::kAddress, File::kFlag, File::kGrf};
  int grf_bytes_ = 0;
};

inline constexpr std::string_view kMemoryBank = "memory";

std::string_view NameOf(Message message);

}  // namespace spillway::visa
