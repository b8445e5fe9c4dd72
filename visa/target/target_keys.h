// The keys of a target file. The printer and the reader both walk these lists, so they cannot disagree.
//
// `ForEachKey(item, visit)` calls `visit(key, member)` for each member. A key must never change its meaning.
#pragma once

#include "visa/support/json.h"
#include "visa/target/description.h"

namespace spillway::visa {

void ForEachKey(MaybeConst<ModeDescription> auto& mode, auto visit) {
  visit("name", mode.name);
  visit("threads", mode.threads);
}

void ForEachKey(MaybeConst<ReadGeometry> auto& reads, auto visit) {
  visit("rule", reads.rule);
  visit("bank_divisor", reads.bank_divisor);
  visit("banks", reads.banks);
  visit("bundle_divisor", reads.bundle_divisor);
  visit("bundles", reads.bundles);
  visit("second_half_bundles", reads.second_half_bundles);
  visit("registers_per_read", reads.registers_per_read);
  visit("stream_registers", reads.stream_registers);
  visit("stream_stall", reads.stream_stall);
}

void ForEachKey(MaybeConst<NamedRegister> auto& named, auto visit) {
  visit("name", named.name);
  visit("constant", named.constant);
  visit("artificial", named.artificial);
  visit("encodings", named.encodings);
}

void ForEachKey(MaybeConst<FileDescription> auto& file, auto visit) {
  visit("name", file.name);
  visit("prefix", file.prefix);
  visit("register_bits", file.register_bits);
  visit("registers", file.registers);
  visit("first_encoding", file.first_encoding);
  visit("halves", file.halves);
  visit("reads", file.reads);
  visit("named", file.named);
}

void ForEachKey(MaybeConst<SubRegister> auto& sub, auto visit) {
  visit("position", sub.position);
  visit("lands_in", sub.lands_in);
}

void ForEachKey(MaybeConst<ClassDescription> auto& register_class, auto visit) {
  visit("name", register_class.name);
  visit("bits", register_class.bits);
  visit("files", register_class.files);
  visit("alignment", register_class.alignment);
  visit("uniform", register_class.uniform);
  visit("sub_classes", register_class.sub_classes);
  visit("sub_registers", register_class.sub_registers);
}

void ForEachKey(MaybeConst<BankDescription> auto& bank, auto visit) {
  visit("name", bank.name);
  visit("file", bank.file);
  visit("roots", bank.roots);
  visit("covers", bank.covers);
  visit("spills_to", bank.spills_to);
}

void ForEachKey(MaybeConst<ResolutionRule> auto& rule, auto visit) {
  visit("class", rule.register_class);
  visit("only_files", rule.only_files);
  visit("value_bits", rule.value_bits);
  visit("bank", rule.bank);
}

void ForEachKey(MaybeConst<TransferDescription> auto& transfer, auto visit) {
  visit("from", transfer.from);
  visit("to", transfer.to);
  visit("method", transfer.method);
  visit("cost", transfer.cost);
  visit("latency", transfer.latency);
}

void ForEachKey(MaybeConst<Latencies> auto& latencies, auto visit) {
  visit("alu", latencies.alu);
  visit("math", latencies.math);
  visit("dpas", latencies.dpas);
  visit("flag", latencies.flag);
  visit("shared_local", latencies.shared_local);
  visit("lsc", latencies.lsc);
  visit("data_port", latencies.data_port);
  visit("sampler", latencies.sampler);
  visit("gateway", latencies.gateway);
  visit("message_issue", latencies.message_issue);
}

void ForEachKey(MaybeConst<IntelRules> auto& rules, auto visit) {
  visit("general_class", rules.general_class);
  visit("flag_class", rules.flag_class);
  visit("address_class", rules.address_class);
  visit("messages", rules.messages);
  visit("hword_write_obeys_mask", rules.hword_write_obeys_mask);
  visit("lsc_immediate_offsets", rules.lsc_immediate_offsets);
  visit("lsc_needs_exbso", rules.lsc_needs_exbso);
  visit("max_scratch_bytes", rules.max_scratch_bytes);
  visit("eot_grfs", rules.eot_grfs);
  visit("send_may_overlap", rules.send_may_overlap);
  visit("fused_eus", rules.fused_eus);
  visit("has_int64", rules.has_int64);
  visit("has_dpas", rules.has_dpas);
  visit("has_kernel_arguments", rules.has_kernel_arguments);
  visit("has_sendg", rules.has_sendg);
  visit("native_simd", rules.native_simd);
  visit("operand_grfs", rules.operand_grfs);
  visit("null_grf", rules.null_grf);
  visit("workarounds", rules.workarounds);
  visit("driver_options", rules.driver_options);
  visit("g4_has_driver_options", rules.g4_has_driver_options);
  visit("first_argument_grf", rules.first_argument_grf);
  visit("argument_grfs", rules.argument_grfs);
  visit("result_grfs", rules.result_grfs);
  visit("stack_unit_bytes", rules.stack_unit_bytes);
  visit("assembler_platform", rules.assembler_platform);
  visit("latencies", rules.latencies);
}

void ForEachKey(MaybeConst<TargetDescription> auto& target, auto visit) {
  visit("name", target.name);
  visit("generation", target.generation);
  visit("modes", target.modes);
  visit("default_mode", target.default_mode);
  visit("files", target.files);
  visit("classes", target.classes);
  visit("banks", target.banks);
  visit("resolution", target.resolution);
  visit("transfers", target.transfers);
  visit("intel", target.intel);
}

}  // namespace spillway::visa
