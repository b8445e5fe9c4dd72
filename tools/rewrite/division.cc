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
  }

  Division Run() {
    LeaveWhatIgcNeeds();
    const int needed = CeilDiv(std::ranges::max(load_), grf_bytes_);
    const int outside = std::max(InputGrfs() + 1 + LastGrfs(), FixedGrfs() + std::max(needed, plan_.room));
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

  // IGC puts the last message into the first GRF that it may have. A subroutine keeps our variable alive past that.
  int LastGrfs() const {
    return std::ranges::any_of(program_.blocks, &Block::starts_subroutine) ? program_.target->intel().eot_grfs : 0;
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
      const bool may_go =
          life.local && !program_.variables[id].is_repeat && (plan_.leaves_payloads || !life.in_message);
      if (division_.ours[id] != 0 && may_go && life.length() <= plan_.longest_left) candidates.push_back(id);
    }
    std::ranges::stable_sort(candidates, {}, [this](VariableId id) { return lives_[id].length(); });
    for (const VariableId id : candidates) {
      if (std::ranges::max(LoadOver(lives_[id])) + BytesOf(id) <= room_bytes) Leave(id);
    }
  }

  const Program& program_;
  const IdVector<VariableId, Life>& lives_;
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
