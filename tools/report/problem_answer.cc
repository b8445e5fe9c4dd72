#include "tools/report/problem_answer.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "spill/problem/expansion.h"
#include "visa/support/id.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

using AnswerTree = nlohmann::ordered_json;

constexpr std::array kEditNames = {"spill", "fill", "move", "repeat", "drop_copy", "drop_definition"};

bool IsTransfer(const host::Edit& edit) {
  return edit.kind == host::EditKind::kSpill || edit.kind == host::EditKind::kFill ||
         edit.kind == host::EditKind::kMove;
}

std::string SpellPlace(const Solved& solved, const host::Place& place) {
  if (place.kind == host::PlaceKind::kMemory) return Concat("memory+", place.byte);
  if (place.kind != host::PlaceKind::kRegister) return "nowhere";
  const std::string reg = Concat(solved.machine.files[place.file].prefix, place.number);
  return place.byte == 0 ? reg : Concat(reg, "+", place.byte);
}

std::string ListOperands(const Solved& solved, int instruction, const host::Place* places) {
  constexpr std::array kVerbs = {"reads", "writes", "may write", "kills"};
  const int first = solved.problem.instructions[instruction].first_operand;
  std::string text;
  for (int i = 0; i < Count(spill::OperandsOf(solved.problem, instruction)); ++i) {
    const host::Operand& operand = solved.problem.operands[first + i];
    Append(text, i == 0 ? " " : ", ", kVerbs[static_cast<int>(operand.effect)], " %", operand.variable);
    if (operand.offset != 0) Append(text, "+", operand.offset);
    if (places[i].kind != host::PlaceKind::kNowhere) Append(text, " in ", SpellPlace(solved, places[i]));
  }
  return text;
}

std::string ListEdit(const Solved& solved, const host::Edit& edit) {
  std::string text = Concat("    ", edit.masked ? "masked " : "", kEditNames[static_cast<int>(edit.kind)], " ");
  if (edit.kind == host::EditKind::kRepeat) {
    return Concat(text, edit.instruction, ":",
                  ListOperands(solved, edit.instruction, &solved.answer.repeat_places[edit.first_place]), "\n");
  }
  if (!IsTransfer(edit)) return Concat(text, edit.instruction, "\n");
  Append(text, edit.size_bytes, " bytes from ", SpellPlace(solved, edit.from), " to ", SpellPlace(solved, edit.to));
  for (int i = 0; i < edit.part_count; ++i)
    Append(text, i == 0 ? ": %" : ", %", solved.answer.parts[edit.first_part + i].variable);
  return text + "\n";
}

AnswerTree PlacesJson(const Solved& solved, const host::Place* places, int count) {
  AnswerTree list = AnswerTree::array();
  for (int i = 0; i < count; ++i) list.push_back(SpellPlace(solved, places[i]));
  return list;
}

AnswerTree EditJson(const Solved& solved, const host::Edit& edit) {
  AnswerTree json = {{"kind", kEditNames[static_cast<int>(edit.kind)]},
                     {"block", edit.block},
                     {"before", edit.before},
                     {"instruction", edit.instruction}};
  if (edit.kind == host::EditKind::kRepeat) {
    json["places"] = PlacesJson(solved, &solved.answer.repeat_places[edit.first_place],
                                Count(spill::OperandsOf(solved.problem, edit.instruction)));
  }
  if (!IsTransfer(edit)) return json;
  json["from"] = SpellPlace(solved, edit.from);
  json["to"] = SpellPlace(solved, edit.to);
  json["size_bytes"] = edit.size_bytes;
  json["masked"] = edit.masked;
  AnswerTree& parts = json["parts"] = AnswerTree::array();
  for (int i = 0; i < edit.part_count; ++i) {
    const host::Part& part = solved.answer.parts[edit.first_part + i];
    parts.push_back({{"variable", part.variable}, {"offset", part.offset}, {"size", part.size}, {"at", part.at}});
  }
  return json;
}

int UsedRegisters(const host::FileAnswer& file) {
  int count = 0;
  for (int reg = 0; reg < host::RegisterMask::kSize; ++reg) count += file.used.Has(reg) ? 1 : 0;
  return count;
}

}  // namespace

std::string SummarizeAnswer(const Solved& solved) {
  const host::Answer& answer = solved.answer;
  std::string text = Concat(solved.name, ": ", solved.problem.instructions.size(), " instructions for ",
                            solved.machine.name, ", ", solved.proved ? "proved" : "wrong", "\n  edits:");
  for (int kind = 0; kind < Count(kEditNames); ++kind) {
    const auto count = std::ranges::count(answer.edits, static_cast<host::EditKind>(kind), &host::Edit::kind);
    Append(text, kind == 0 ? " " : ", ", count, " ", kEditNames[kind]);
  }
  Append(text, "\n  memory: ", answer.spill_bytes, " bytes\n");
  for (int index = 0; index < Count(answer.files); ++index) {
    const host::FileAnswer& file = answer.files[index];
    if (UsedRegisters(file) == 0) continue;
    Append(text, "  ", solved.machine.files[index].name, ": ", UsedRegisters(file), " used, ", file.available,
           " available, peak pressure ", file.peak_pressure, "\n");
  }
  return text;
}

std::string ListAnswer(const Solved& solved) {
  const host::Problem& problem = solved.problem;
  std::string text;
  auto edit = solved.answer.edits.begin();
  for (int block = 0; block < Count(problem.blocks); ++block) {
    Append(text, "block ", block, "\n");
    const bool is_last = block + 1 == Count(problem.blocks);
    const int end = is_last ? Count(problem.instructions) : problem.blocks[block + 1].first_instruction;
    for (int inst = problem.blocks[block].first_instruction; inst <= end; ++inst) {
      for (; edit != solved.answer.edits.end() && edit->block == block && edit->before == inst; ++edit)
        text += ListEdit(solved, *edit);
      if (inst == end) break;
      const host::Place* places = solved.answer.places.data() + problem.instructions[inst].first_operand;
      Append(text, "  ", inst, ":", ListOperands(solved, inst, places), "\n");
    }
  }
  return text;
}

std::string AnswerJson(const Solved& solved) {
  const host::Answer& answer = solved.answer;
  AnswerTree files = AnswerTree::array();
  for (int index = 0; index < Count(answer.files); ++index) {
    const host::FileAnswer& file = answer.files[index];
    files.push_back({{"name", solved.machine.files[index].name},
                     {"used", UsedRegisters(file)},
                     {"available", file.available},
                     {"peak_pressure", file.peak_pressure}});
  }
  AnswerTree edits = AnswerTree::array();
  for (const host::Edit& edit : answer.edits) edits.push_back(EditJson(solved, edit));
  const AnswerTree json = {
      {"name", solved.name},       {"machine", solved.machine.name},
      {"proved", solved.proved},   {"spill_bytes", answer.spill_bytes},
      {"files", std::move(files)}, {"places", PlacesJson(solved, answer.places.data(), Count(answer.places))},
      {"edits", std::move(edits)}};
  return json.dump(-1, ' ', false, AnswerTree::error_handler_t::replace) + "\n";
}

}  // namespace spillway::tools
