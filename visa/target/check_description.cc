#include "visa/target/check_description.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "visa/support/bit_set.h"
#include "visa/support/status.h"
#include "visa/target/target_keys.h"

namespace spillway::visa {
namespace {

constexpr int kMaxBanks = 255;
constexpr int kMaxEntries = 4096;
constexpr int kMaxSize = 1 << 20;
constexpr int kLongestLatency = 1 << 16;

bool Within(int value, int low, int high) { return value >= low && value <= high; }

template <typename Items>
absl::Status CheckUnique(const Items& items, std::string_view what, bool may_be_nameless = false) {
  if (items.empty()) return BadInput("a target needs at least one ", what);
  absl::flat_hash_set<std::string> seen;
  for (const auto& item : items) {
    if (item.name.empty() && !may_be_nameless) return BadInput("a ", what, " has no name");
    if (!item.name.empty() && !seen.insert(item.name).second) return BadInput(what, " '", item.name, "' appears twice");
  }
  return absl::OkStatus();
}

template <typename Items>
absl::Status CheckKnown(const std::vector<std::string>& names, const Items& items, std::string_view user,
                        std::string_view what) {
  for (const std::string& name : names) {
    if (IndexOfName(items, name) < 0) return BadInput(user, " uses unknown ", what, " '", name, "'");
  }
  return absl::OkStatus();
}

absl::Status CheckPerMode(const std::vector<int>& values, const TargetDescription& target, std::string_view what) {
  if (values.size() != target.modes.size()) {
    return BadInput(what, " has ", values.size(), " values, but the target has ", target.modes.size(), " modes");
  }
  if (!std::ranges::all_of(values, [](int value) { return Within(value, 1, kMaxSize); })) {
    return BadInput(what, " must be from 1 to ", kMaxSize);
  }
  return absl::OkStatus();
}

absl::Status CheckFile(const FileDescription& file, const TargetDescription& target) {
  SPILLWAY_RETURN_IF_ERROR(CheckPerMode(file.registers, target, Concat("'registers' of file ", file.name)));
  if (!Within(file.register_bits, 1, 1024))
    return BadInput("file ", file.name, " needs 'register_bits' from 1 to 1024");
  if (!Within(file.first_encoding, 0, kMaxSize)) return BadInput("file ", file.name, " has a bad 'first_encoding'");
  if (!file.named.empty()) SPILLWAY_RETURN_IF_ERROR(CheckUnique(file.named, "named register"));
  const ReadGeometry& reads = file.reads;
  for (const int value : {reads.bank_divisor, reads.banks, reads.bundle_divisor, reads.bundles,
                          reads.second_half_bundles, reads.registers_per_read}) {
    if (!Within(value, 1, 64)) return BadInput("the read geometry of file ", file.name, " needs values from 1 to 64");
  }
  if (!Within(reads.stream_registers, 0, 64) || !Within(reads.stream_stall, 0, 64))
    return BadInput("the streams of file ", file.name, " need values from 0 to 64");
  return absl::OkStatus();
}

absl::Status CheckClass(const ClassDescription& register_class, const TargetDescription& target) {
  if (register_class.name.empty()) return absl::OkStatus();
  SPILLWAY_RETURN_IF_ERROR(CheckPerMode(register_class.bits, target, Concat("'bits' of class ", register_class.name)));
  if (!Within(register_class.alignment, 1, 64)) return BadInput("class ", register_class.name, " has a bad alignment");
  std::vector<std::string> related = register_class.sub_classes;
  for (const SubRegister& sub : register_class.sub_registers) related.push_back(sub.lands_in);
  const std::string user = Concat("class ", register_class.name);
  SPILLWAY_RETURN_IF_ERROR(CheckKnown(related, target.classes, user, "class"));
  return CheckKnown(register_class.files, target.files, user, "file");
}

bool IsBankOrMemory(const std::string& name, const TargetDescription& target) {
  return name == kMemoryBank || IndexOfName(target.banks, name) >= 0;
}

bool CanCopy(const std::string& from, const std::string& to, const TargetDescription& target) {
  return std::ranges::any_of(target.transfers, [&](const TransferDescription& transfer) {
    return transfer.from == from && transfer.to == to && transfer.method != TransferMethod::kImpossible;
  });
}

absl::Status CheckBank(const BankDescription& bank, const TargetDescription& target) {
  if (bank.name == kMemoryBank) return BadInput("no bank may be called '", kMemoryBank, "'");
  SPILLWAY_RETURN_IF_ERROR(CheckKnown({bank.file}, target.files, Concat("bank ", bank.name), "file"));
  if (bank.spills_to.empty()) return absl::OkStatus();
  if (!IsBankOrMemory(bank.spills_to, target) || bank.spills_to == bank.name) {
    return BadInput("bank ", bank.name, " spills to '", bank.spills_to, "', which is neither another bank nor memory");
  }
  if (!CanCopy(bank.name, bank.spills_to, target) || !CanCopy(bank.spills_to, bank.name, target)) {
    return BadInput("bank ", bank.name, " spills to ", bank.spills_to, ", but 'transfers' lacks a way there or back");
  }
  return absl::OkStatus();
}

absl::Status CheckTransfer(const TransferDescription& transfer, const TargetDescription& target) {
  if (!IsBankOrMemory(transfer.from, target) || !IsBankOrMemory(transfer.to, target)) {
    return BadInput("the transfer from '", transfer.from, "' to '", transfer.to, "' names an unknown bank");
  }
  if (!Within(transfer.cost, 0, kMaxSize)) return BadInput("the transfer from ", transfer.from, " has a bad cost");
  if (!Within(transfer.latency, 0, kLongestLatency))
    return BadInput("the transfer from ", transfer.from, " must have a latency from 0 to ", kLongestLatency, " cycles");
  const auto same_route = [&](const TransferDescription& other) {
    return other.from == transfer.from && other.to == transfer.to;
  };
  if (std::ranges::count_if(target.transfers, same_route) > 1) {
    return BadInput("the transfer from ", transfer.from, " to ", transfer.to, " appears twice");
  }
  return absl::OkStatus();
}

absl::Status CheckSizes(const Target& target) {
  const auto all_within = [&](File file, int low, int high) {
    return std::ranges::all_of(target.FileOf(file).registers, [&](int count) { return Within(count, low, high); });
  };
  if (target.FileOf(File::kGrf).register_bits != 256 && target.FileOf(File::kGrf).register_bits != 512) {
    return BadInput("a GRF must have 256 or 512 bits");
  }
  if (!all_within(File::kGrf, 32, RegisterSet::kSize))
    return BadInput("a mode needs 32 to ", RegisterSet::kSize, " GRFs");
  if (target.FileOf(File::kFlag).register_bits != 32 || !all_within(File::kFlag, 2, 16)) {
    return BadInput("a mode needs 2 to 16 flag registers of 32 bits");
  }
  if (target.FileOf(File::kAddress).register_bits != 16 || !all_within(File::kAddress, 8, 32)) {
    return BadInput("a mode needs 8 to 32 address words of 16 bits");
  }
  return absl::OkStatus();
}

absl::Status CheckRoutes(const Target& target) {
  const Storage& flags = target.StorageOf(File::kFlag);
  const Storage& addresses = target.StorageOf(File::kAddress);
  if (target.StorageOf(File::kGrf).route == Storage::Route::kFile) return BadInput("GRFs can only spill to memory");
  if (flags.route == Storage::Route::kMemory || addresses.route == Storage::Route::kMemory) {
    return BadInput("only GRFs can spill to memory; flags and addresses go through another bank");
  }
  if (addresses.spill_file != File::kGrf) return BadInput("address registers can only spill to GRFs");
  return absl::OkStatus();
}

absl::Status CheckLatencies(const Latencies& latencies) {
  absl::Status status;
  ForEachKey(latencies, [&](std::string_view key, int cycles) {
    if (!Within(cycles, 0, kLongestLatency))
      status = BadInput("the latency '", key, "' must be from 0 to ", kLongestLatency, " cycles");
  });
  if (!Within(latencies.message_issue, 0, UINT8_MAX)) return BadInput("'message_issue' must be from 0 to 255 cycles");
  return status;
}

absl::Status CheckRules(const IntelRules& rules) {
  SPILLWAY_RETURN_IF_ERROR(CheckLatencies(rules.latencies));
  if (rules.messages.empty()) return BadInput("'messages' needs at least one spill message");
  if (!Within(rules.max_scratch_bytes, 0, 1 << 26)) return BadInput("'max_scratch_bytes' must be from 0 to 64 MB");
  if (!Within(rules.eot_grfs, 0, 32)) return BadInput("'eot_grfs' must be from 0 to 32");
  if (rules.native_simd != 8 && rules.native_simd != 16) return BadInput("'native_simd' must be 8 or 16");
  if (rules.operand_grfs != 2 && rules.operand_grfs != 4) return BadInput("'operand_grfs' must be 2 or 4");
  if (rules.null_grf != 0 && rules.null_grf != RegisterSet::kSize - 1)
    return BadInput("'null_grf' must be 0 or ", RegisterSet::kSize - 1);
  if (rules.driver_options.find_first_of("\r\n") != std::string::npos) return BadInput("'driver_options' is one line");
  if (rules.stack_unit_bytes != 1 && rules.stack_unit_bytes != 16)
    return BadInput("'stack_unit_bytes' must be 1 or 16");
  if (!Within(rules.first_argument_grf, 2, 64) || !Within(rules.argument_grfs, 1, 32) ||
      !Within(rules.result_grfs, 1, rules.argument_grfs)) {
    return BadInput("arguments start in r2 to r64 and take 1 to 32 GRFs, and results take no more");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckDescription(const TargetDescription& target) {
  if (target.name.empty() || target.name.find_first_of(" \t\r\n") != std::string::npos) {
    return BadInput("a target needs a name of one word");
  }
  SPILLWAY_RETURN_IF_ERROR(CheckUnique(target.modes, "mode"));
  SPILLWAY_RETURN_IF_ERROR(CheckUnique(target.files, "file"));
  SPILLWAY_RETURN_IF_ERROR(CheckUnique(target.classes, "class", /*may_be_nameless=*/true));
  SPILLWAY_RETURN_IF_ERROR(CheckUnique(target.banks, "bank"));
  if (!Within(target.default_mode, 0, Count(target.modes) - 1)) return BadInput("'default_mode' names no mode");
  if (Count(target.banks) > kMaxBanks) return BadInput("a target has at most ", kMaxBanks, " banks");
  if (std::max({Count(target.classes), Count(target.resolution), Count(target.transfers)}) > kMaxEntries) {
    return BadInput("'classes', 'resolution' and 'transfers' have at most ", kMaxEntries, " entries each");
  }
  for (const ResolutionRule& rule : target.resolution) {
    SPILLWAY_RETURN_IF_ERROR(CheckKnown(rule.only_files, target.files, "a resolution rule", "file"));
  }
  for (const FileDescription& file : target.files) SPILLWAY_RETURN_IF_ERROR(CheckFile(file, target));
  for (const ClassDescription& each : target.classes) SPILLWAY_RETURN_IF_ERROR(CheckClass(each, target));
  for (const TransferDescription& each : target.transfers) SPILLWAY_RETURN_IF_ERROR(CheckTransfer(each, target));
  for (const BankDescription& bank : target.banks) SPILLWAY_RETURN_IF_ERROR(CheckBank(bank, target));
  return absl::OkStatus();
}

absl::Status CheckRunsKernels(const Target& target) {
  SPILLWAY_RETURN_IF_ERROR(CheckSizes(target));
  SPILLWAY_RETURN_IF_ERROR(CheckRoutes(target));
  const IntelRules& rules = target.intel();
  if (rules.has_sendg && (target.grf_bytes() != 64 || !rules.has_int64 || !target.Has(Message::kLsc)))
    return BadInput("'has_sendg' needs GRFs of 512 bits, 64-bit integers and the lsc message");
  return CheckRules(rules);
}

}  // namespace spillway::visa
