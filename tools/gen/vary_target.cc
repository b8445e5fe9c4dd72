// Random changes to a target description. Each keeps it valid.
#include <algorithm>

#include "tools/gen/machines.h"
#include "visa/support/bit_set.h"
#include "visa/support/strings.h"
#include "visa/target/target_keys.h"

namespace spillway::gen {
namespace {

class TargetVariation {
 public:
  TargetVariation(const Target& base, Random& random) : base_(base), random_(random), target_(base.description()) {}

  TargetDescription Make(bool keep_grf_size) && {
    target_.name = Concat(target_.name, "_varied");
    if (Sometimes() && !keep_grf_size) FileOf(File::kGrf).register_bits = random_.OneOf({256, 512});
    VaryModes();
    VaryMessages(Rules());
    VaryExecution(Rules());
    VaryRecentRules(Rules());
    for (FileDescription& file : target_.files) VaryFile(file);
    VaryRoutes();
    if (Sometimes()) AddUnusedTables();
    if (Sometimes()) RenameKinds();
    return std::move(target_);
  }

 private:
  bool Sometimes() { return random_.Percent(20); }
  void MaybeFlip(bool& value) { value = value != Sometimes(); }
  IntelRules& Rules() { return target_.intel ? *target_.intel : target_.intel.emplace(); }
  FileDescription& FileOf(File file) { return target_.files[base_.StorageOf(file).file_index]; }
  BankDescription& BankOf(File file) {
    return *std::ranges::find(target_.banks, FileOf(file).name, &BankDescription::file);
  }

  void VaryModes() {
    if (Sometimes()) target_.default_mode = random_.Below(Count(target_.modes));
    for (int mode = 0; mode < Count(target_.modes); ++mode) {
      if (Sometimes()) FileOf(File::kFlag).registers[mode] = random_.OneOf({2, 3, 4, 8, 16});
      if (Sometimes()) FileOf(File::kAddress).registers[mode] = random_.OneOf({8, 12, 16, 24, 32});
      if (!Sometimes()) continue;
      const int grfs = FileOf(File::kGrf).registers[mode] = random_.Between(32, 256);
      target_.modes[mode] = {Concat("mode ", mode, " with ", grfs, " GRFs"), random_.Between(1, 16)};
    }
  }

  void VaryMessages(IntelRules& rules) {
    if (Sometimes()) {
      std::vector<Message> all = {Message::kHword, Message::kOword, Message::kLsc};
      rules.messages.clear();
      for (int count = random_.Between(1, 3); count > 0; --count) {
        const auto chosen = all.begin() + random_.Below(Count(all));
        rules.messages.push_back(*chosen);
        all.erase(chosen);
      }
    }
    MaybeFlip(rules.hword_write_obeys_mask);
    MaybeFlip(rules.lsc_immediate_offsets);
    MaybeFlip(rules.lsc_needs_exbso);
    if (Sometimes()) rules.max_scratch_bytes = random_.OneOf({0, 4096, 128 << 10, 1 << 20, 1 << 26});
    if (Sometimes()) rules.eot_grfs = random_.OneOf({0, 4, 8, 32});
    MaybeFlip(rules.send_may_overlap);
  }

  void VaryExecution(IntelRules& rules) {
    MaybeFlip(rules.fused_eus);
    MaybeFlip(rules.has_int64);
    if (Sometimes()) rules.native_simd = random_.OneOf({8, 16});
    if (Sometimes()) rules.first_argument_grf = random_.Between(2, 40);
    if (Sometimes()) rules.argument_grfs = random_.Between(rules.result_grfs, 32);
    if (Sometimes()) rules.result_grfs = random_.Between(1, rules.argument_grfs);
    if (Sometimes()) rules.stack_unit_bytes = rules.stack_unit_bytes == 1 ? 16 : 1;
    if (Sometimes()) rules.assembler_platform = random_.OneOf({"", "12p1", "12p71", "12p72", "xe2"});
    if (Sometimes()) ForEachKey(rules.latencies, [this](auto, int& cycles) { cycles = random_.OneOf({0, 1, 7, 255}); });
    if (Sometimes()) target_.generation = "another";
  }

  void VaryRecentRules(IntelRules& rules) {
    MaybeFlip(rules.has_kernel_arguments);
    MaybeFlip(rules.has_sendg);
    MaybeFlip(rules.has_dpas);
    MaybeFlip(rules.g4_has_driver_options);
    rules.has_sendg &= FileOf(File::kGrf).register_bits == 512 && rules.has_int64 &&
                       std::ranges::count(rules.messages, Message::kLsc) != 0;
    if (Sometimes()) rules.operand_grfs = 4;
    if (Sometimes()) rules.null_grf = rules.null_grf == 0 ? RegisterSet::kSize - 1 : 0;
    if (Sometimes() || !rules.has_sendg) rules.driver_options = random_.OneOf({"", "-enablePreemptionR0Only"});
    if (!Sometimes()) return;
    rules.workarounds.clear();
    for (int each = 0; each <= static_cast<int>(Workaround::kUnmaskedResponses); ++each) {
      if (random_.Percent(40)) rules.workarounds.push_back(static_cast<Workaround>(each));
    }
  }

  void VaryFile(FileDescription& file) {
    if (!Sometimes()) return;
    const auto any = [this] { return random_.OneOf({1, 2, 3, 4, 8, 16, 64}); };
    const StallRule rule = random_.OneOf({StallRule::kNone, StallRule::kBundle, StallRule::kMaskOverlap});
    file.reads = {rule, any(), any(), any(), any(), any(), any()};
    file.prefix = Concat("x", file.prefix);
    file.first_encoding = random_.Below(512);
    file.halves = random_.OneOf({Halves::kNone, Halves::kLow, Halves::kLowAndHigh});
    file.named.push_back({"extra", random_.Percent(50), random_.Percent(50), {{"*", random_.Below(512)}}});
  }

  void SetTransfer(const std::string& from, const std::string& to, TransferMethod method) {
    std::erase_if(target_.transfers,
                  [&](const TransferDescription& each) { return each.from == from && each.to == to; });
    target_.transfers.push_back({from, to, method, random_.Between(1, 4)});
  }

  void VaryRoutes() {
    const std::string flags = BankOf(File::kFlag).name;
    const std::string addresses = BankOf(File::kAddress).name;
    if (Sometimes()) {
      BankOf(File::kFlag).spills_to = addresses;
      SetTransfer(flags, addresses, TransferMethod::kMove);
      SetTransfer(addresses, flags, TransferMethod::kMove);
    }
    for (const File file : {File::kGrf, File::kFlag, File::kAddress}) {
      BankDescription& bank = BankOf(file);
      if (Sometimes())
        SetTransfer(bank.name, bank.name, random_.OneOf({TransferMethod::kMove, TransferMethod::kImpossible}));
      if (random_.Percent(2)) bank.spills_to.clear();
    }
    for (TransferDescription& transfer : target_.transfers) {
      if (random_.Percent(5)) transfer.cost = random_.OneOf({0, 1, 3, 100, 1 << 20});
      if (random_.Percent(5)) transfer.latency = random_.OneOf({0, 1, 30, 1 << 16});
    }
  }

  // A file with two classes, which two banks cover, and a rule that decides between them.
  void AddUnusedTables() {
    const auto always = [this](int value) { return std::vector<int>(target_.modes.size(), value); };
    target_.files.push_back({"spare", "z", 32, always(random_.Between(1, 64))});
    target_.classes.push_back({"SpareWord", always(32), {"spare"}, 1, true, {}, {}});
    target_.classes.emplace_back();
    target_.classes.push_back({"SparePair", always(64), {"spare"}, 4, false, {"SpareWord"}, {{"first", "SpareWord"}}});
    target_.banks.push_back({"SPARE", "spare", {"SparePair"}, {}, ""});
    target_.banks.push_back({"SPARE_BITS", "spare", {}, {"SpareWord"}, ""});
    target_.resolution.push_back({"SpareWord", {"spare"}, 1, "SPARE_BITS"});
  }

  // Declares find their banks through sub-classes.
  void RenameKinds() {
    IntelRules& rules = Rules();
    for (std::string* kind : {&rules.general_class, &rules.flag_class, &rules.address_class}) {
      ClassDescription& parent = *std::ranges::find(target_.classes, *kind, &ClassDescription::name);
      ClassDescription child = parent;
      *kind = child.name = Concat(parent.name, "Declared");
      parent.sub_classes.push_back(child.name);
      target_.classes.push_back(std::move(child));
    }
  }

  const Target& base_;
  Random& random_;
  TargetDescription target_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Target>> VaryTarget(const Target& base, bool keep_grf_size, Random& random) {
  return Target::Create(TargetVariation(base, random).Make(keep_grf_size));
}

}  // namespace spillway::gen
