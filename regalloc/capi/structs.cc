#include "regalloc/capi/structs.h"

#include <limits>
#include <type_traits>

#include "visa/support/id.h"

namespace spillway::capi {
namespace {

// Enumerations cross as numbers, so C++ may only add to their ends.
static_assert(SPILLWAY_EDGE_SKIP == static_cast<int>(host::EdgeKind::kSkip));
static_assert(SPILLWAY_CHANNELS_ALL == static_cast<int>(host::Channels::kAll));
static_assert(SPILLWAY_INPUT_FOR_ACTIVE == static_cast<int>(host::Input::kForActive));
static_assert(SPILLWAY_SPILLING_ALWAYS == static_cast<int>(host::Spilling::kAlways));
static_assert(SPILLWAY_EFFECT_KILL == static_cast<int>(host::Effect::kKill));
static_assert(SPILLWAY_REACH_IMPLIED == static_cast<int>(host::Reach::kImplied));
static_assert(SPILLWAY_OVERLAP_HALVES == static_cast<int>(host::Overlap::kHalves));
static_assert(SPILLWAY_INSTRUCTION_PARALLEL_COPY == static_cast<int>(host::InstructionKind::kParallelCopy));
static_assert(SPILLWAY_MEMORY_BARRIER == static_cast<int>(host::Memory::kBarrier));
static_assert(SPILLWAY_PLACE_MEMORY == static_cast<int>(host::PlaceKind::kMemory));
static_assert(SPILLWAY_EDIT_DROP_DEFINITION == static_cast<int>(host::EditKind::kDropDefinition));
static_assert(sizeof(spillway_mask) == sizeof(host::RegisterMask));

// Copies fields into narrower members, and keeps the first fault.
class Fields {
 public:
  template <typename T>
  void Set(const char* name, int32_t value, T& member) {
    using Number = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>>::type;
    if (value < std::numeric_limits<Number>::min() || value > std::numeric_limits<Number>::max())
      status_.Update(BadInput(name, " cannot be ", value));
    member = static_cast<T>(value);
  }

  template <typename T>
  void SetIf(int32_t is_given, const char* name, int32_t value, T& member) {
    if (IsGiven(is_given, name, value != 0)) Set(name, value, member);
  }

  bool IsGiven(int32_t flag, const char* name, bool is_set) {
    if (flag != 0 && flag != 1) status_.Update(BadInput("the has_ flag of ", name, " cannot be ", flag));
    if (flag == 0 && is_set) status_.Update(BadInput(name, " is set without its has_ flag"));
    return flag != 0;
  }

  template <typename T>
  absl::StatusOr<T> Finish(T result) const {
    SPILLWAY_RETURN_IF_ERROR(status_);
    return result;
  }

 private:
  absl::Status status_;
};

host::RegisterMask MaskFromC(const spillway_mask& mask) { return {std::to_array(mask.words)}; }

spillway_mask MaskToC(const host::RegisterMask& mask) {
  spillway_mask out;
  std::ranges::copy(mask.words, out.words);
  return out;
}

}  // namespace

absl::StatusOr<host::Problem> FromC(const spillway_problem& given) {
  host::Problem out;
  Fields fields;
  fields.SetIf(given.has_mode, "mode", given.mode, out.mode);
  fields.Set("skips_empty_blocks", given.skips_empty_blocks, out.skips_empty_blocks);
  return fields.Finish(std::move(out));
}

absl::StatusOr<host::FileSettings> FromC(const spillway_file_settings& given) {
  host::FileSettings out;
  Fields fields;
  if (given.spill_size_count < 0 || (given.spill_size_count > 0 && given.spill_sizes == nullptr))
    return BadInput("spill_sizes must have spill_size_count entries");
  out.spill_sizes.assign(given.spill_sizes, given.spill_sizes + given.spill_size_count);
  if (given.register_name != nullptr) out.register_name = given.register_name;
  out.reserved = MaskFromC(given.reserved);
  out.avoided = MaskFromC(given.avoided);
  out.kept_by_calls = MaskFromC(given.kept_by_calls);
  out.must_save = MaskFromC(given.must_save);
  out.overwritten_by_subroutines = MaskFromC(given.overwritten_by_subroutines);
  fields.Set("file", given.file, out.file);
  fields.SetIf(given.has_spare_register_above_bytes, "spare_register_above_bytes", given.spare_register_above_bytes,
               out.spare_register_above_bytes);
  fields.Set("masked_spill_bytes", given.masked_spill_bytes, out.masked_spill_bytes);
  fields.Set("masked_spills_need_addresses", given.masked_spills_need_addresses, out.masked_spills_need_addresses);
  fields.Set("register_bytes", given.register_bytes, out.register_bytes);
  fields.Set("counts_bits", given.counts_bits, out.counts_bits);
  fields.SetIf(given.has_widest_spill, "widest_spill", given.widest_spill, out.widest_spill);
  return fields.Finish(std::move(out));
}

absl::StatusOr<host::Block> FromC(const spillway_block& given) {
  host::Block out;
  Fields fields;
  out.frequency = given.frequency;
  fields.Set("starts_subroutine", given.starts_subroutine, out.starts_subroutine);
  return fields.Finish(out);
}

absl::StatusOr<host::Edge> FromC(const spillway_edge& given) {
  host::Edge out;
  Fields fields;
  fields.Set("from", given.from, out.from);
  fields.Set("to", given.to, out.to);
  fields.Set("kind", given.kind, out.kind);
  return fields.Finish(out);
}

absl::StatusOr<host::Variable> FromC(const spillway_variable& given) {
  host::Variable out;
  Fields fields;
  fields.Set("register_class", given.register_class, out.register_class);
  fields.Set("size_bytes", given.size_bytes, out.size_bytes);
  fields.Set("alignment_bytes", given.alignment_bytes, out.alignment_bytes);
  fields.SetIf(given.has_fixed_byte, "fixed_byte", given.fixed_byte, out.fixed_byte);
  fields.Set("input", given.input, out.input);
  fields.Set("spilling", given.spilling, out.spilling);
  fields.Set("channels", given.channels, out.channels);
  return fields.Finish(out);
}

absl::StatusOr<host::Instruction> FromC(const spillway_instruction& given) {
  host::Instruction out;
  Fields fields;
  fields.Set("kind", given.kind, out.kind);
  fields.Set("repeatable", given.repeatable, out.repeatable);
  fields.Set("conditional", given.conditional, out.conditional);
  fields.Set("bypasses_read_ports", given.bypasses_read_ports, out.bypasses_read_ports);
  if (given.callee != 0) out.callee = given.callee;
  fields.SetIf(given.has_latency, "latency", given.latency, out.latency);
  fields.SetIf(given.has_issue, "issue", given.issue, out.issue);
  fields.Set("memory", given.memory, out.memory);
  fields.Set("address_space", given.address_space, out.address_space);
  return fields.Finish(out);
}

absl::StatusOr<host::Operand> FromC(const spillway_operand& given) {
  host::Operand out;
  Fields fields;
  if (given.unused != 0) return BadInput("unused must be 0");
  out.pattern = given.pattern;
  fields.Set("variable", given.variable, out.variable);
  fields.Set("offset", given.offset, out.offset);
  fields.Set("size", given.size, out.size);
  fields.Set("effect", given.effect, out.effect);
  fields.Set("reach", given.reach, out.reach);
  fields.Set("channels", given.channels, out.channels);
  fields.Set("overlap", given.overlap, out.overlap);
  fields.SetIf(given.has_registers, "lowest_register", given.lowest_register, out.lowest_register);
  fields.SetIf(given.has_registers, "highest_register", given.highest_register, out.highest_register);
  fields.Set("period", given.period, out.period);
  fields.Set("header", given.header, out.header);
  fields.Set("pitch", given.pitch, out.pitch);
  fields.Set("first_channel", given.first_channel, out.first_channel);
  fields.SetIf(given.has_read_port, "read_port", given.read_port, out.read_port);
  fields.Set("is_float", given.is_float, out.is_float);
  fields.Set("stays", given.stays, out.stays);
  fields.Set("may_spill_masked", given.may_spill_masked, out.may_spill_masked);
  return fields.Finish(out);
}

absl::StatusOr<host::Tie> FromC(const spillway_tie& given) { return host::Tie{given.source, given.result}; }

absl::StatusOr<host::Clobber> FromC(const spillway_clobber& given) {
  return host::Clobber{given.instruction, given.file, MaskFromC(given.registers)};
}

absl::StatusOr<host::Preference> FromC(const spillway_preference& given) {
  return host::Preference{given.variable, given.first_register};
}

absl::StatusOr<host::Ordering> FromC(const spillway_ordering& given) {
  host::Ordering out{given.first, given.second};
  Fields fields;
  fields.Set("adjacent", given.adjacent, out.adjacent);
  return fields.Finish(out);
}

absl::StatusOr<host::Options> FromC(const spillway_options& given) {
  host::Options out;
  Fields fields;
  if (given.unused != 0) return BadInput("unused must be 0");
  fields.Set("linear", given.linear, out.linear);
  fields.Set("reorder", given.reorder, out.reorder);
  if (fields.IsGiven(given.has_give_up_above, "give_up_above", given.give_up_above != 0))
    out.give_up_above = given.give_up_above;
  return fields.Finish(std::move(out));
}

spillway_answer ToC(const host::Answer& answer) {
  return {Count(answer.places), Count(answer.edits), Count(answer.homes),
          Count(answer.files),  answer.spill_bytes,  Count(answer.order)};
}

spillway_place ToC(const host::Place& place) {
  return {static_cast<int32_t>(place.kind), place.file, place.number, place.byte};
}

spillway_edit ToC(const host::Edit& edit) {
  return {.kind = static_cast<int32_t>(edit.kind),
          .masked = edit.masked,
          .block = edit.block,
          .before = edit.before,
          .instruction = edit.instruction,
          .from = ToC(edit.from),
          .to = ToC(edit.to),
          .size_bytes = edit.size_bytes,
          .first_part = edit.first_part,
          .part_count = edit.part_count,
          .first_place = edit.first_place,
          .address_register = edit.address_register};
}

spillway_part ToC(const host::Part& part) { return {part.variable, part.offset, part.size, part.at}; }
spillway_home ToC(const host::Home& home) { return {ToC(home.place), home.wanders}; }

spillway_file_answer ToC(const host::FileAnswer& file) {
  return {MaskToC(file.used), MaskToC(file.reserved), file.spare_register, file.available, file.peak_pressure, 0};
}

}  // namespace spillway::capi
