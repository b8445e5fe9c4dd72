// The keys and names of a problem file, for both the printer and the reader. None may ever change its meaning.
#pragma once

#include <array>
#include <string_view>

#include "spillway/problem.h"
#include "visa/support/json.h"

namespace spillway::host {

// Files of every earlier version stay readable.
inline constexpr int kProblemFormatVersion = 1;

template <size_t kCount>
using Spellings = std::array<std::string_view, kCount>;

constexpr Spellings<4> SpellingsOf(EdgeKind) { return {"both", "channels", "thread", "skip"}; }
constexpr Spellings<3> SpellingsOf(Channels) { return {"default", "active", "all"}; }
constexpr Spellings<3> SpellingsOf(Input) { return {"no", "for_all", "for_active"}; }
constexpr Spellings<4> SpellingsOf(Spilling) { return {"allowed", "only_at_calls", "never", "always"}; }
constexpr Spellings<4> SpellingsOf(Effect) { return {"read", "write", "may_write", "kill"}; }
constexpr Spellings<3> SpellingsOf(Reach) { return {"named", "indirect", "implied"}; }
constexpr Spellings<5> SpellingsOf(Overlap) { return {"any", "apart", "exact", "in_place", "halves"}; }
constexpr Spellings<5> SpellingsOf(Memory) { return {"unused", "load", "store", "update", "barrier"}; }
constexpr Spellings<8> SpellingsOf(InstructionKind) {
  return {"ordinary", "copy", "join", "branch", "call", "subroutine_call", "subroutine_return", "parallel_copy"};
}

// Each binds all the members by position, so a new member does not compile until it is listed here.

void ForEachKey(MaybeConst<Block> auto& block, auto visit) {
  auto& [first_instruction, frequency, starts_subroutine] = block;
  visit("first_instruction", first_instruction);
  visit("frequency", frequency);
  visit("starts_subroutine", starts_subroutine);
}

void ForEachKey(MaybeConst<Edge> auto& edge, auto visit) {
  auto& [from, to, kind] = edge;
  visit("from", from);
  visit("to", to);
  visit("kind", kind);
}

void ForEachKey(MaybeConst<Variable> auto& variable, auto visit) {
  auto& [register_class, size_bytes, alignment_bytes, fixed_byte, input, spilling, channels] = variable;
  visit("register_class", register_class);
  visit("size_bytes", size_bytes);
  visit("alignment_bytes", alignment_bytes);
  visit("fixed_byte", fixed_byte);
  visit("input", input);
  visit("spilling", spilling);
  visit("channels", channels);
}

void ForEachKey(MaybeConst<Operand> auto& operand, auto visit) {
  auto& [variable, offset, size, effect, reach, channels, overlap, pattern, lowest_register, highest_register, period,
         header, pitch, first_channel, read_port, is_float, stays, may_spill_masked] = operand;
  visit("variable", variable);
  visit("offset", offset);
  visit("size", size);
  visit("effect", effect);
  visit("reach", reach);
  visit("channels", channels);
  visit("overlap", overlap);
  visit("pattern", pattern);
  visit("lowest_register", lowest_register);
  visit("highest_register", highest_register);
  visit("period", period);
  visit("header", header);
  visit("pitch", pitch);
  visit("first_channel", first_channel);
  visit("read_port", read_port);
  visit("is_float", is_float);
  visit("stays", stays);
  visit("may_spill_masked", may_spill_masked);
}

void ForEachKey(MaybeConst<Instruction> auto& inst, auto visit) {
  auto& [first_operand, kind, repeatable, conditional, bypasses_read_ports, callee, latency, issue, memory,
         address_space] = inst;
  visit("first_operand", first_operand);
  visit("kind", kind);
  visit("repeatable", repeatable);
  visit("conditional", conditional);
  visit("bypasses_read_ports", bypasses_read_ports);
  visit("callee", callee);
  visit("latency", latency);
  visit("issue", issue);
  visit("memory", memory);
  visit("address_space", address_space);
}

void ForEachKey(MaybeConst<FileSettings> auto& settings, auto visit) {
  auto& [file, reserved, avoided, kept_by_calls, must_save, overwritten_by_subroutines, spill_sizes, widest_spill,
         spare_register_above_bytes, masked_spill_bytes, masked_spills_need_addresses, register_bytes, counts_bits,
         register_name] = settings;
  visit("file", file);
  visit("reserved", reserved);
  visit("avoided", avoided);
  visit("kept_by_calls", kept_by_calls);
  visit("must_save", must_save);
  visit("overwritten_by_subroutines", overwritten_by_subroutines);
  visit("spill_sizes", spill_sizes);
  visit("widest_spill", widest_spill);
  visit("spare_register_above_bytes", spare_register_above_bytes);
  visit("masked_spill_bytes", masked_spill_bytes);
  visit("masked_spills_need_addresses", masked_spills_need_addresses);
  visit("register_bytes", register_bytes);
  visit("counts_bits", counts_bits);
  visit("register_name", register_name);
}

void ForEachKey(MaybeConst<Tie> auto& tie, auto visit) {
  auto& [source, result] = tie;
  visit("source", source);
  visit("result", result);
}

void ForEachKey(MaybeConst<Clobber> auto& clobber, auto visit) {
  auto& [instruction, file, registers] = clobber;
  visit("instruction", instruction);
  visit("file", file);
  visit("registers", registers);
}

void ForEachKey(MaybeConst<Preference> auto& preference, auto visit) {
  auto& [variable, first_register] = preference;
  visit("variable", variable);
  visit("first_register", first_register);
}

void ForEachKey(MaybeConst<Ordering> auto& ordering, auto visit) {
  auto& [first, second, adjacent] = ordering;
  visit("first", first);
  visit("second", second);
  visit("adjacent", adjacent);
}

void ForEachKey(MaybeConst<Problem> auto& problem, auto visit) {
  auto& [blocks, edges, variables, instructions, operands, files, mode, skips_empty_blocks, ties, clobbers, preferences,
         orderings] = problem;
  visit("mode", mode);
  visit("skips_empty_blocks", skips_empty_blocks);
  visit("files", files);
  visit("blocks", blocks);
  visit("edges", edges);
  visit("variables", variables);
  visit("instructions", instructions);
  visit("operands", operands);
  visit("ties", ties);
  visit("clobbers", clobbers);
  visit("preferences", preferences);
  visit("orderings", orderings);
}

}  // namespace spillway::host
