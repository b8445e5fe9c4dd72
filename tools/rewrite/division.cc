#include "tools/rewrite/division.h"

#include <algorithm>
#include <span>

#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::rewrite {
namespace {

class Divider {
 public:
  Divider(const Program& program, const IdVector<VariableId, Life>& lives, const Plan& plan)
      : program_(program), lives_(lives), plan_(plan), grf_bytes_(program.grf_bytes()) {
    division_.ours.Assign(program.variables.size(), 1);
    division_.folded_reads.Resize(program.statements.size());
  }

  Division Run() {
    if (plan_.folds) {
      for (const StatementId id : program_.statements.ids()) TryToFold(id);
    }
    LeaveWhatIgcNeeds();
    const int needed = CeilDiv(std::ranges::max(load_), grf_bytes_);
    const int outside = std::max(InputGrfs() + 1, FixedGrfs() + std::max(needed, plan_.room));
    LeaveShortLives((outside - FixedGrfs()) * grf_bytes_);
    division_.our_grfs = plan_.grf_count - outside - plan_.margin;
    if (plan_.most_grfs != 0) division_.our_grfs = std::min(division_.our_grfs, plan_.most_grfs);
    return std::move(division_);
  }

 private:
  // r0 and its copy, r1 if preemption takes it, and the scalars of our spill code.
  int FixedGrfs() const {
    const std::vector<std::string_view> options = Split(program_.target->intel().driver_options, " ");
    return 3 + static_cast<int>(std::ranges::count(options, "-enablePreemption"));
  }

  // Our variable starts to live while the inputs do, so it lies above them.
  int InputGrfs() const {
    int end = 0;
    for (const VariableId id : program_.variables.ids()) {
      const Variable& variable = program_.variables[id];
      if (variable.input_byte != host::kNone && lives_[id].reads != 0)
        end = std::max(end, variable.input_byte + variable.size_bytes);
    }
    return CeilDiv(end, grf_bytes_);
  }

  // Whether the statements that read the result of a move can all read its source instead.
  bool CanFold(StatementId move, const Reference& result) const {
    const Life& life = lives_[result.variable];
    if (!life.local || life.writes != 1 || life.in_message || program_.variables[result.variable].opaque) return false;
    const std::vector<Reference>& references = program_.statements[move].references;
    for (const StatementId id : IdRange<StatementId>{move.next(), life.last.next()}) {
      for (const Reference& later : program_.statements[id].references) {
        const bool is_whole = later.operand.offset == result.operand.offset && later.type == result.type &&
                              later.operand.size == result.operand.size &&
                              later.operand.channels == result.operand.channels;
        if (later.variable == result.variable
                ? !is_whole
                : later.variable == references[0].variable && !later.reads() && id != life.last)
          return false;
      }
    }
    return true;
  }

  void TryToFold(StatementId id) {
    const Statement& move = program_.statements[id];
    if (!move.forwards || move.instruction.kind == host::InstructionKind::kCopy || move.references.size() != 2) return;
    const Reference& result = move.references.back();
    if (!CanFold(id, result)) return;
    const std::vector<Reference> sources =
        division_.folded_reads[id].empty() ? std::vector{move.references[0]} : division_.folded_reads[id];
    division_.ours[result.variable] = 0;
    for (const StatementId reader : IdRange<StatementId>{id.next(), lives_[result.variable].last.next()}) {
      if (std::ranges::count(program_.statements[reader].references, result.variable, &Reference::variable) == 0)
        continue;
      for (const Reference& source : sources) {
        division_.folded_reads[reader].push_back(source);
        lives_[source.variable].last = std::max(lives_[source.variable].last, reader);
      }
    }
  }

  std::span<int> LoadOver(const Life& life) { return std::span(load_).subspan(life.first.index(), life.length() + 1); }

  int BytesOf(VariableId id) const {
    const Variable& variable = program_.variables[id];
    return RoundUp(variable.size_bytes, variable.alignment_bytes);
  }

  void Leave(VariableId id) {
    division_.ours[id] = 0;
    for (int& bytes : LoadOver(lives_[id])) bytes += BytesOf(id);
  }

  void LeaveWhatIgcNeeds() {
    for (const Statement& statement : program_.statements) load_.push_back(statement.temporary_bytes);
    for (const VariableId id : program_.variables.ids()) {
      const bool is_idle = program_.variables[id].input_byte != host::kNone && lives_[id].reads == 0;
      if (!lives_[id].first.valid() || is_idle) {
        division_.ours[id] = 0;
      } else if (program_.variables[id].opaque) {
        Leave(id);
      }
    }
  }

  void LeaveShortLives(int room_bytes) {
    std::vector<VariableId> candidates;
    for (const VariableId id : program_.variables.ids()) {
      const Life& life = lives_[id];
      if (division_.ours[id] != 0 && life.local && !life.in_message && life.length() <= plan_.longest_left)
        candidates.push_back(id);
    }
    std::ranges::stable_sort(candidates, {}, [this](VariableId id) { return lives_[id].length(); });
    for (const VariableId id : candidates) {
      if (std::ranges::max(LoadOver(lives_[id])) + BytesOf(id) <= room_bytes) Leave(id);
    }
  }

  const Program& program_;
  IdVector<VariableId, Life> lives_;
  const Plan& plan_;
  int grf_bytes_;
  Division division_;
  std::vector<int> load_;  // the bytes that IGC needs at each statement
};

}  // namespace

Division Divide(const Program& program, const IdVector<VariableId, Life>& lives, const Plan& plan) {
  return Divider(program, lives, plan).Run();
}

}  // namespace spillway::rewrite
