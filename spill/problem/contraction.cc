#include "spill/problem/contraction.h"

#include <algorithm>

#include "spill/problem/classes.h"
#include "spill/problem/files.h"

namespace spillway::spill {
namespace {

class Contractor {
 public:
  Contractor(const Expansion& expansion, Copies copies, host::Answer& answer)
      : expansion_(expansion),
        problem_(expansion.problem()),
        host_(expansion.host()),
        of_shorthands_(copies == Copies::kOfShorthands),
        has_channels_(HasChannels(expansion.target(), host_)),
        answer_(answer) {}

  void Run() {
    ContractEdits();
    NoteWanderers();
    std::vector<host::Place> places(host_.operands.size());
    for (int index = 0; index < Count(host_.instructions); ++index) {
      if (host_.instructions[index].kind == host::InstructionKind::kParallelCopy) continue;
      std::copy_n(answer_.places.begin() + problem_.instructions[expansion_.ItselfOf(index)].first_operand,
                  OperandsOf(host_, index).size(), places.begin() + host_.instructions[index].first_operand);
    }
    answer_.places = std::move(places);
    answer_.homes.resize(host_.variables.size());
    for (host::Part& part : answer_.parts) part.variable = expansion_.HostVariableOf(part.variable);
    ContractTrace(answer_.trace);
  }

 private:
  bool IsAdded(int instruction) const { return instruction != expansion_.ItselfOf(expansion_.OriginOf(instruction)); }

  host::Edit ForHost(host::Edit edit) const {
    const int before = expansion_.OriginOf(edit.before);
    if (of_shorthands_) edit.copies_before = edit.before - expansion_.FirstOf(before);
    edit.before = before;
    edit.instruction = expansion_.OriginOf(edit.instruction);
    return edit;
  }

  host::Edit MoveFor(int block, int copy) {
    const int first = problem_.instructions[copy].first_operand;
    const host::Operand& result = problem_.operands[first + 1];
    const OperandRows rows = RowsOf(expansion_.target(), problem_, result);
    const int units = rows.settings->counts_bits ? 8 : 1;
    const int bytes = result.size == 0 ? rows.facts.size_bytes : result.size / units;
    const bool obeys_mask = result.channels == host::Channels::kDefault ? !rows.facts.follows_thread
                                                                        : result.channels == host::Channels::kActive;
    answer_.parts.push_back({result.variable, result.offset / units, bytes, 0});
    return {.kind = host::EditKind::kMove,
            .masked = has_channels_ && obeys_mask,
            .block = block,
            .before = copy,
            .instruction = copy,
            .from = answer_.places[first],
            .to = answer_.places[first + 1],
            .size_bytes = of_shorthands_ ? bytes : RoundUp(bytes, rows.row_bytes),
            .first_part = Count(answer_.parts) - 1,
            .part_count = 1,
            .is_copy = of_shorthands_};
  }

  void ContractEdits() {
    const std::vector<host::Edit> given = std::exchange(answer_.edits, {});
    auto edit = given.begin();
    for (int block = 0; block < Count(problem_.blocks); ++block) {
      const bool is_last = block + 1 == Count(problem_.blocks);
      const int end = is_last ? Count(problem_.instructions) : problem_.blocks[block + 1].first_instruction;
      for (int index = problem_.blocks[block].first_instruction; index <= end; ++index) {
        bool copies = index < end && IsAdded(index);
        for (; edit != given.end() && edit->block == block && edit->before == index; ++edit) {
          const bool vanishes = copies && edit->kind == host::EditKind::kDropCopy;
          if (!vanishes) answer_.edits.push_back(ForHost(*edit));
          copies &= !vanishes;
        }
        if (copies) answer_.edits.push_back(ForHost(MoveFor(block, index)));
      }
    }
  }

  // A variable has more than one place if an operand finds it in another variable, and an edit may have moved that.
  void NoteWanderers() {
    std::vector<bool> has_home(host_.variables.size());
    for (const host::Operand& operand : host_.operands) {
      if (operand.reach != host::Reach::kNamed) has_home[operand.variable] = true;
    }
    int previous = host::kNone;
    for (const host::Edit& edit : answer_.edits) {
      if (std::exchange(previous, edit.before) == edit.before || edit.before == Count(host_.instructions)) continue;
      const std::span<const host::Operand> spelled = OperandsOf(problem_, expansion_.ItselfOf(edit.before));
      const std::span<const host::Operand> given = OperandsOf(host_, edit.before);
      for (size_t i = 0; i < std::min(spelled.size(), given.size()); ++i) {
        const host::Variable& variable = host_.variables[given[i].variable];
        const bool may_wander =
            variable.spilling == host::Spilling::kAllowed || variable.spilling == host::Spilling::kAlways;
        if (spelled[i].variable != given[i].variable && may_wander && !has_home[given[i].variable] &&
            variable.input == host::Input::kNo && variable.fixed_byte == host::kNone)
          answer_.homes[given[i].variable] = {.wanders = true};
      }
    }
  }

  // False if nothing is left of it.
  bool ContractLife(host::Life& life) const {
    life.first_instruction = expansion_.OriginOf(life.first_instruction - 1) + 1;
    life.end_instruction = expansion_.OriginOf(life.end_instruction - 1) + 1;
    return life.variable < Count(host_.variables) && life.first_instruction < life.end_instruction;
  }

  void ContractTrace(host::Trace& trace) const {
    for (std::vector<int>& pressure : trace.pressure) {
      std::vector<int> most(pressure.empty() ? 0 : host_.instructions.size());
      for (int index = 0; index < Count(pressure); ++index)
        most[expansion_.OriginOf(index)] = std::max(most[expansion_.OriginOf(index)], pressure[index]);
      pressure = std::move(most);
    }
    for (host::Life& life : std::exchange(trace.lives, {})) {
      if (ContractLife(life)) trace.lives.push_back(life);
    }
    for (host::Location& location : std::exchange(trace.locations, {})) {
      if (ContractLife(location.life)) trace.locations.push_back(location);
    }
    for (host::Decision& decision : trace.decisions) decision.edit = ForHost(decision.edit);
  }

  const Expansion& expansion_;
  const host::Problem& problem_;
  const host::Problem& host_;
  bool of_shorthands_;
  bool has_channels_;
  host::Answer& answer_;
};

}  // namespace

host::Answer Contract(const Expansion& expansion, Copies copies, host::Answer answer) {
  Contractor(expansion, copies, answer).Run();
  return answer;
}

}  // namespace spillway::spill
