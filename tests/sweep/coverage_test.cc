// What seeded trials of the generator cover, against all that the readers and the API accept. A new opcode, spelling,
// field or key fails here until the generator makes it, or until it is listed as left out.
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "spillway/allocator.h"
#include "tests/support/fixtures.h"
#include "tools/stress/stress.h"
#include "visa/ir/footprint.h"
#include "visa/support/strings.h"
#include "visa/target/builtin.h"
#include "visa/target/target_json.h"
#include "visa/text/printer.h"

namespace spillway::visa {
namespace {

// Each thing to cover has a name, and is noted every time that it could have appeared.
class Coverage {
 public:
  void Note(std::string_view name, bool seen) { seen_[std::string(name)] |= seen; }

  // Wants every value up to `last`.
  template <typename Enum>
  void NoteOneOf(std::string_view kind, Enum value, Enum last) {
    Note(Concat(kind, " ", static_cast<int>(value)), true);
    if (!kinds_.emplace(kind).second) return;
    for (int each = 0; each <= static_cast<int>(last); ++each) Note(Concat(kind, " ", each), false);
  }

  std::vector<std::string> Missing() const {
    std::vector<std::string> missing;
    for (const auto& [name, seen] : seen_) {
      if (!seen) missing.push_back(name);
    }
    return missing;
  }

 private:
  std::map<std::string, bool> seen_;
  std::set<std::string> kinds_;
};

// The structured bindings below stop compiling when a field is added.

void NoteOperand(const Operand& operand, Coverage& coverage) {
  const auto& [kind, file, type, style, negate, absolute, indirect, located, macro_acc, region, displacement, id,
               offset] = operand;
  coverage.NoteOneOf("operand kind", kind, OperandKind::kSymbol);
  coverage.NoteOneOf("type", type, Type::kE2M1);
  if (!operand.is_storage()) return;
  coverage.NoteOneOf("region style", style, RegionStyle::kFull);
  if (kind == OperandKind::kRegister) coverage.NoteOneOf("physical file", file, File::kSpecial);
  if (file == File::kSpecial) coverage.NoteOneOf("special register", static_cast<Special>(id), Special::kS0);
  coverage.Note("negate", negate);
  coverage.Note("absolute", absolute);
  coverage.Note("located address", located);
  coverage.Note(".accN", macro_acc >= 0);
  coverage.Note(".noacc", macro_acc == Operand::kNoAcc);
  coverage.Note("two-dimensional region", region.width > 1 && region.horizontal > 0 && offset > 0);
  if (!indirect) return;
  coverage.Note("negative displacement", displacement < 0);
  coverage.Note("physical address", kind == OperandKind::kRegister);
  coverage.Note("address in a GRF", file == File::kGrf);
  coverage.Note("an address for each channel", region.vertical == Region::kPerAddress && region.width == 1);
  coverage.Note("an address for each group", region.vertical == Region::kPerAddress && region.width > 1);
}

// The shapes behind known faults.
void NoteShapes(const Kernel& kernel, const Instruction& inst, Coverage& coverage) {
  const Operand& dst = inst.dst();
  const Variable written = dst.is_variable() ? kernel.variables[dst.variable()] : Variable();
  coverage.Note("indirect destination", dst.indirect);
  coverage.Note("flag as a destination", dst.is_direct(File::kFlag));
  coverage.Note("write to the r0 copy", written.builtin == Builtin::kR0Copy);
  coverage.Note("address from sel", inst.opcode == Opcode::kSel && dst.is_direct(File::kAddress));
  coverage.Note("address kept in a GRF", inst.src(0).kind == OperandKind::kAddressOf && dst.is_direct(File::kGrf));
  coverage.Note("64-bit call target", inst.opcode == Opcode::kStackCall && SizeOf(inst.src(0).type) == 8);
  coverage.Note("predicated stack call", inst.opcode == Opcode::kStackCall && inst.predicated());
  if (!IsSend(inst.opcode)) return;
  const bool overruns = dst.is_variable() && FootprintOf(inst, Port::kDst, kernel.grf_bytes()).end > written.size_bytes;
  coverage.Note("response past its variable", overruns && !written.placed());
  coverage.Note("response past an input", overruns && written.placed());
  coverage.Note("descriptor in a register", inst.descriptor().is_storage());
}

void NoteInstruction(const Instruction& inst, Coverage& coverage) {
  [[maybe_unused]] const auto& [opcode, role, exec_size, mask_offset, predicate, group, condition, function,
                                repeat_count, precisions, hints, dst_rows, src0_rows, src1_rows, no_mask, inverted,
                                saturate, end_of_thread, writes_accumulator, no_compact, atomic, frame_relative,
                                operands, source_id, line, origin, note, scratch_offset, message_offset] = inst;
  coverage.Note(InfoOf(opcode).name, true);
  if (IsArithmetic(opcode) || IsSend(opcode))
    coverage.Note(Concat(InfoOf(opcode).name, " (", int{exec_size}, ")"), true);
  if (HasPlainRegions(opcode)) coverage.Note(Concat(InfoOf(opcode).name, " :", NameOf(inst.dst().type)), true);
  coverage.NoteOneOf("predicate", predicate, Predicate::kAll);
  if (group != 0) coverage.NoteOneOf("predicate group", std::countr_zero(group) - 1, 4);
  coverage.NoteOneOf("condition", condition, Condition::kUn);
  if (IsSend(opcode)) coverage.NoteOneOf("shared function", inst.shared_function(), SharedFunction::kCre);
  if (opcode == Opcode::kMath) coverage.NoteOneOf("math function", inst.math_function(), MathFunction::kSigm);
  if (IsDpas(opcode)) coverage.NoteOneOf("repeat count", repeat_count - 1, 7);
  if (IsDpas(opcode)) coverage.Note("shallow dpas with precisions", function < 8 && precisions.known());
  if (IsDpas(opcode)) coverage.NoteOneOf("precision", precisions.src1, Precision::kE2m1);
  for (const Hint hint : kHints) coverage.Note(NameOf(hint), inst.Has(hint));
  coverage.Note("predicate on all the channels", predicate == Predicate::kAny && group == 0);
  coverage.Note("two operands in s0", IsGeneralSend(opcode) && inst.src(4).present());
  coverage.Note("inserted code", role != Role::kSource || frame_relative || scratch_offset != 0 || message_offset != 0);
  coverage.Note("unaligned mask offset", mask_offset % exec_size != 0);
  coverage.Note("inverted NoMask predicate", no_mask && inverted);
  coverage.Note("saturate", saturate);
  coverage.Note("EOT with two payloads", end_of_thread && src0_rows > 1 && src1_rows > 0);
  coverage.Note("AccWrEn", writes_accumulator);
  coverage.Note("NoCompact", no_compact);
  coverage.Note("Atomic", atomic);
  for (const Operand& operand : operands) NoteOperand(operand, coverage);
}

void NoteVariable(const Variable& variable, Coverage& coverage) {
  [[maybe_unused]] const auto& [name, number, size_bytes, alias, alias_offset, location, align_words, flag_bits, file,
                                type, builtin, input, output, no_spill, spilled, reserved_space, for_guard_flag] =
      variable;
  coverage.NoteOneOf("builtin", builtin, Builtin::kSp);
  coverage.NoteOneOf("alignment", std::countr_zero(align_words), 6);
  coverage.Note("odd size", size_bytes % 2 == 1);
  coverage.Note("flag of odd width", flag_bits % 8 != 0);
  coverage.Note("pinned", no_spill && variable.placed());
  coverage.Note("declared as spilled", spilled);
  coverage.Note("reserved space", reserved_space);
  coverage.Note("space for the guard's flag", for_guard_flag);
  coverage.Note(Concat(NameOf(file), " alias"), alias.valid() && alias_offset != 0);
  coverage.Note(Concat(NameOf(file), " with a register"), location != Variable::kUnplaced);
  coverage.Note(Concat(NameOf(file), " Input"), input);
  coverage.Note(Concat(NameOf(file), " Output"), output);
  coverage.Note(Concat(NameOf(file), " NoSpill"), no_spill);
}

void NoteKernel(const Kernel& kernel, Coverage& coverage) {
  // A refusal leaves nothing to check, and the mode is the kernel's own field.
  [[maybe_unused]] const auto& [preemption, withholds_r1, reserve_r0, preserve_r0, no_mask_wa, fused_call_wa,
                                partial_int64, no_send_overlap, kernel_arguments, efficient_64b, lsc_spills,
                                reserved_grfs, last_caller_save, spill_offset_bytes, total_grfs, refusal] =
      kernel.options;
  // A kernel that may be CM is allocated as a function of CM is.
  [[maybe_unused]] const auto& [cm, separate_spill_surface, states_target, may_be_cm, states_private_bytes, sizes] =
      kernel.attributes;
  coverage.Note("no private bytes stated", !states_private_bytes);
  coverage.Note("ArgSize and RetValSize", sizes.arguments && sizes.results);
  coverage.Note("-enablePreemptionR0Only", preemption && !withholds_r1);
  coverage.Note("-reserveR0", reserve_r0);
  coverage.Note("-noSendSrcDstOverlap", no_send_overlap);
  coverage.Note("-enableKernelArguments", kernel_arguments);
  coverage.Note("stack-call ABI version 3", efficient_64b && kernel.HasStackCalls());
  coverage.Note("-lscNonStackSpill", lsc_spills);
  coverage.Note("-reservedGRFNum", reserved_grfs != 0);
  coverage.Note("-lastCallerSavedGRF", last_caller_save != 0 && kernel.HasStackCalls());
  coverage.Note("-spilloffset", spill_offset_bytes != 0);
  coverage.Note("CM", cm);
  coverage.Note("SepSpillPvtSS", separate_spill_surface);
  coverage.Note("largest mode", kernel.grf_count == 512);
  coverage.Note("-enablePreemption with -preserver0", preemption && preserve_r0);
  coverage.Note("-noMaskWA", no_mask_wa);
  coverage.Note("-fusedCallWA", fused_call_wa);
  coverage.Note("-partialInt64", partial_int64);
  coverage.Note("private bytes", kernel.private_bytes != 0);
  coverage.Note("small mode", kernel.grf_count <= 64);
  coverage.Note("large mode", kernel.grf_count == 256);
  coverage.NoteOneOf("SIMD size 2 to the", std::countr_zero(static_cast<unsigned>(kernel.simd_size)), 5);
  coverage.Note(kernel.target->name(), true);
  for (const Variable& variable : kernel.variables) NoteVariable(variable, coverage);
  for (const Block& block : kernel.blocks) {
    coverage.Note("frequency", block.frequency != 0);
    for (int tag = 0; tag <= static_cast<int>(BlockTag::kNoMaskWa); ++tag)
      coverage.Note(Concat("block tag ", tag), block.Has(static_cast<BlockTag>(tag)));
  }
  for (const Instruction& inst : kernel.instructions) {
    NoteInstruction(inst, coverage);
    NoteShapes(kernel, inst, coverage);
  }
}

void NoteOptions(const stress::Trial& trial, Coverage& coverage) {
  // `pins` and `forbid_spill` set attributes of variables, `auto_grf_threshold` and `legalize` are fields of the trial,
  // and `verify` is always on.
  [[maybe_unused]] const auto& [tier, stage, budget, reserved_grfs, pins, auto_grf_threshold, forbid_spill, force_spill,
                                force_spill_all, message, spill_offset_bytes, skip_leaf, give_up_above_rows, legalize,
                                verify, record_locations, logger, log_level, spill_sizes, reorder] = trial.options;
  coverage.NoteOneOf("tier", tier, Tier::kLinear);
  coverage.NoteOneOf("stage", stage, Stage::kAssembly);
  if (message) coverage.NoteOneOf("message", *message, SpillMessage::kLsc);
  coverage.Note("budget", budget != 0);
  coverage.Note("reserved GRFs", !reserved_grfs.empty());
  coverage.Note("force all", force_spill_all);
  coverage.Note("force some", !trial.forced_names.empty());
  coverage.Note("spill offset", spill_offset_bytes != 0);
  coverage.Note("skip leaf descriptor", skip_leaf);
  coverage.Note("reorder", reorder);
  coverage.Note("give up", give_up_above_rows.has_value());
  coverage.Note("insight", record_locations);
  coverage.Note("logger", logger != nullptr || log_level != LogLevel::kPhases);
  coverage.Note("spill sizes", !spill_sizes.empty());
  coverage.Note("legalize", trial.legalize);
  coverage.Note("automatic mode", trial.grf_threshold.has_value());
}

// A key is covered once it has a value that the built-in target does not have in that place.
void NoteTarget(const Target& target, Coverage& coverage) {
  const auto flat = [](const TargetDescription& each) { return nlohmann::json::parse(PrintTarget(each)).flatten(); };
  const nlohmann::json base =
      flat(testing::Must(BuiltinDescription(target.name().substr(0, target.name().rfind('_')))));
  const nlohmann::json varied = flat(target.description());
  for (const auto& item : varied.items()) {
    // An empty list.
    if (item.value().is_null()) continue;
    std::string key = "key";
    for (const std::string_view part : Split(item.key(), "/"))
      Append(key, absl::ascii_isdigit(part[0]) ? "" : Concat(" ", part));
    coverage.Note(key, base.value(item.key(), nlohmann::json()) != item.value());
  }
}

void WantEveryOpcode(Coverage& coverage) {
  for (const OpcodeInfo& info : kOpcodes) {
    coverage.Note(info.name, false);
    for (int lanes = 1; lanes <= 32 && (IsArithmetic(info.opcode) || IsSend(info.opcode)); lanes *= 2)
      coverage.Note(Concat(info.name, " (", lanes, ")"), false);
    for (int type = static_cast<int>(Type::kUB); type < static_cast<int>(Type::kV) && HasPlainRegions(info.opcode);
         ++type)
      coverage.Note(Concat(info.name, " :", NameOf(static_cast<Type>(type))), false);
  }
  for (const std::string_view name : BuiltinTargetNames()) coverage.Note(name, false);
}

TEST(GeneratorSweep, CoversAllThatIsAcceptedExceptWhatIsListed) {
  constexpr int kTrials = 6000;
  constexpr int kTargetsToCompare = 100;
  Coverage coverage;
  WantEveryOpcode(coverage);
  regalloc::Allocator allocator;
  int targets = 0;
  for (uint64_t seed = 0; seed < kTrials; ++seed) {
    const stress::Trial trial =
        testing::Must(stress::GeneratedTrial({.seed = seed, .forms = gen::GenOptions::kAny}, allocator));
    NoteKernel(trial.kernel, coverage);
    NoteOptions(trial, coverage);
    if (trial.varied_target && ++targets <= kTargetsToCompare) NoteTarget(*trial.kernel.target, coverage);
  }
  const std::vector<std::string> left_out = {
      // Only an allocated kernel has these, and the allocator refuses one.
      "intrinsic.spill", "intrinsic.fill", "inserted code", "located address", "declared as spilled",
      // A systolic array is at most one GRF of dwords wide.
      "dpas (32)", "dpasw (32)", "bdpas (32)",
      // So is a table.
      "shfl (32)", "intrinsic.shfl_idx4 (32)",
      // A vector of dwords fills a GRF, so that it can be a payload. Narrower instructions do appear.
      "SIMD size 2 to the 0", "SIMD size 2 to the 1", "SIMD size 2 to the 2",
      // It runs no kernels.
      "GFX10",
      // There is only one.
      "key version",
      // It changes no result, and tests/api has it.
      "logger"};
  EXPECT_THAT(coverage.Missing(), ::testing::UnorderedElementsAreArray(left_out));
}

}  // namespace
}  // namespace spillway::visa
