#include "tools/stress/brute_force.h"

#include <algorithm>
#include <bitset>
#include <boost/range/iterator_range.hpp>
#include <map>
#include <set>

#include "spill/problem/duplicates.h"
#include "spill/problem/machine_access.h"
#include "spill/problem/shorthands.h"
#include "tools/stress/row_lives.h"
#include "visa/support/id.h"
#include "visa/support/units.h"

namespace spillway::stress {
namespace {

using Registers = std::bitset<host::RegisterMask::kSize>;

constexpr int64_t kPatience = 200'000'000;

// Each point has three moments: edits are made, sources are read, and results are written.
int EditsAt(int point) { return 3 * point; }
int ReadsAt(int point) { return 3 * point + 1; }
int WritesAt(int point) { return 3 * point + 2; }

// Rows that are placed as one. Row r goes to register `origin + r`.
struct Thing {
  std::map<int, RowSet> rows_at;              // by moment
  std::vector<std::pair<int, int>> operands;  // with their instructions
  std::vector<int> origins;
  int variable = host::kNone;  // kNone for what the allocator itself needs
  bool is_lasting = false;
};

class BruteForce {
 public:
  BruteForce(const host::Machine& machine, const host::Problem& problem, int file)
      : machine_(machine),
        problem_(problem),
        file_(file),
        shape_(SizesOfFiles(machine, problem)[file]),
        lives_(machine, problem, file),
        taken_(EditsAt(lives_.points())),
        at_point_(lives_.points()) {}

  Room Run() {
    for (int variable = 0; variable < Count(problem_.variables); ++variable) AddLasting(variable);
    for (int index = 0; index < Count(problem_.instructions); ++index) AddOperands(index);
    AddFixedInputs();
    AddSpareAndHolders();
    for (Thing& thing : things_) FindOrigins(thing);
    origin_of_.assign(things_.size(), kUnplaced);
    std::vector<int> lasting;
    for (int id = 0; id < Count(things_); ++id) {
      if (things_[id].is_lasting) lasting.push_back(id);
      for (const auto& [moment, rows] : things_[id].rows_at) {
        std::vector<int>& here = at_point_[moment / 3];
        if (here.empty() || here.back() != id) here.push_back(id);
      }
    }
    // One point alone is quick to refute.
    for (only_point_ = 0; only_point_ < lives_.points(); ++only_point_) {
      patience_ = kPatience / 10;
      if (!Fit(at_point_[only_point_], /*with_operands=*/false) && patience_ > 0) return Room::kTooLittle;
    }
    only_point_ = host::kNone;
    // So are the things that meet at one point, without all the others.
    std::set<std::vector<int>> crowds;
    for (std::vector<int> crowd : at_point_) {
      std::erase_if(crowd, [this](int id) { return !things_[id].is_lasting; });
      patience_ = kPatience / 10;
      if (crowds.insert(crowd).second && !Fit(crowd, /*with_operands=*/true) && patience_ > 0) return Room::kTooLittle;
    }
    patience_ = kPatience;
    return Fit(lasting, /*with_operands=*/true) ? Room::kEnough : patience_ > 0 ? Room::kTooLittle : Room::kUnknown;
  }

 private:
  static constexpr int kUnplaced = INT32_MIN;

  bool IsFixed(int variable) const { return problem_.variables[variable].fixed_byte != host::kNone; }
  bool IsKind(int point, host::InstructionKind kind) const {
    return point < Count(problem_.instructions) && problem_.instructions[point].kind == kind;
  }
  static void Occupy(Thing& thing, int moment, const RowSet& rows) {
    if (rows.none()) return;
    RowSet& known = thing.rows_at.try_emplace(moment, rows.size()).first->second;
    known |= rows;
  }
  bool AnyOperand(auto predicate) const { return std::ranges::any_of(problem_.operands, predicate); }

  void HoldForLife(Thing& thing, const RowSet& rows) const {
    for (int point = 0; point < lives_.points(); ++point) {
      for (const int moment : {EditsAt(point), ReadsAt(point)}) Occupy(thing, moment, rows & lives_.HeldBefore(point));
      Occupy(thing, WritesAt(point), rows & lives_.HeldAfter(point));
    }
  }

  // A subroutine that names the result of a call to it has it in one place for all its callers.
  bool IsResultThatSubroutinesName(const RowSet& rows) const {
    for (int index = 0; index < Count(problem_.instructions); ++index) {
      for (const host::Operand& result : spill::OperandsOf(problem_, index)) {
        if (result.effect == host::Effect::kRead || !lives_.RowsOf(result).intersects(rows)) continue;
        for (const int point : lives_.PointsCalledBy(index)) {
          if (point < Count(problem_.instructions) &&
              std::ranges::any_of(spill::OperandsOf(problem_, point),
                                  [&](const host::Operand& each) { return lives_.RowsOf(each).intersects(rows); }))
            return true;
        }
      }
    }
    return false;
  }

  bool KeepsItsPlace(int variable) const {
    const RowSet rows = lives_.RowsOf({variable});
    const host::Spilling spilling = problem_.variables[variable].spilling;
    if (spilling == host::Spilling::kNever || IsResultThatSubroutinesName(rows)) return true;
    if (spilling != host::Spilling::kOnlyAtCalls) return false;
    // Lives are too long here, so only straight code shows that a value surely crosses a call.
    for (int index = 1; problem_.blocks.size() == 1 && index < Count(problem_.instructions); ++index) {
      const auto names = [&](const host::Operand& each) { return each.variable == variable; };
      if (IsKind(index, host::InstructionKind::kCall) && !MayRunPartly(machine_, problem_) &&
          rows.intersects(lives_.HeldAfter(index)) && std::ranges::none_of(spill::OperandsOf(problem_, index), names))
        return false;
    }
    return true;
  }

  void AddLasting(int variable) {
    if (!lives_.IsInFile(variable)) return;
    const RowSet rows = lives_.RowsOf({variable});
    const bool keeps = KeepsItsPlace(variable);
    const bool arrives = problem_.variables[variable].input != host::Input::kNo;
    const bool has_home = AnyOperand(
        [&](const host::Operand& each) { return each.variable == variable && each.reach != host::Reach::kNamed; });
    if (IsFixed(variable) ? !keeps : !(keeps || arrives || has_home)) return;
    const int owner = OwnerOf(variable);
    if (lasting_.try_emplace(owner, Count(things_)).second)
      things_.push_back({.variable = variable, .is_lasting = true});
    Thing& thing = things_[lasting_[owner]];
    if (arrives) Occupy(thing, WritesAt(lives_.entry()), rows);
    if (!keeps) return;
    HoldForLife(thing, rows);
    kept_.resize(rows.size());
    kept_ |= rows;
  }

  int OwnerOf(int variable) const { return IsFixed(variable) ? host::kNone : variable; }

  void AddOperand(Thing& thing, int instruction, int index) {
    const host::Operand& operand = problem_.operands[index];
    const RowSet rows = lives_.RowsOf(operand);
    thing.operands.emplace_back(index, instruction);
    if (operand.effect == host::Effect::kRead) return Occupy(thing, ReadsAt(instruction), rows);
    Occupy(thing, ReadsAt(instruction), rows & lives_.HeldBefore(instruction));
    Occupy(thing, WritesAt(instruction), rows);
    for (const int point : lives_.PointsCalledBy(instruction)) {
      for (const int moment : {EditsAt(point), ReadsAt(point), WritesAt(point)}) Occupy(thing, moment, rows);
      thing.is_lasting = true;
    }
  }

  // Operands that have a row in common are one thing.
  void AddOperands(int instruction) {
    std::vector<int> left;
    for (int i = problem_.instructions[instruction].first_operand; i < EndOfInstruction(problem_, instruction); ++i) {
      if (lives_.IsInFile(problem_.operands[i].variable) && problem_.operands[i].effect != host::Effect::kKill)
        left.push_back(i);
    }
    while (!left.empty()) {
      const int variable = problem_.operands[left.front()].variable;
      RowSet rows = lives_.RowsOf(problem_.operands[left.front()]);
      std::vector<int> together;
      const auto joins = [&](int index) {
        const RowSet own = lives_.RowsOf(problem_.operands[index]);
        if (!own.intersects(rows)) return false;
        rows |= own;
        together.push_back(index);
        return true;
      };
      while (std::erase_if(left, joins) != 0) {
      }
      const auto is_at_home = [&](int i) {
        return !IsFixed(variable) && problem_.operands[i].reach != host::Reach::kNamed;
      };
      const bool lasts = (!kept_.empty() && rows.intersects(kept_)) || std::ranges::any_of(together, is_at_home);
      Thing& thing =
          lasts ? things_[lasting_.at(OwnerOf(variable))] : things_.emplace_back(Thing{.variable = variable});
      for (const int index : together) AddOperand(thing, instruction, index);
    }
  }

  void AddFixedInputs() {
    Thing inputs{.origins = {0}};
    for (int variable = 0; variable < Count(problem_.variables); ++variable) {
      if (IsFixed(variable) && problem_.variables[variable].input != host::Input::kNo)
        Occupy(inputs, WritesAt(lives_.entry()),
               kept_.empty() ? lives_.RowsOf({variable}) : lives_.RowsOf({variable}) - kept_);
    }
    things_.push_back(inputs);
  }

  bool SpillsHere(const visa::Target& target, const visa::BankFacts& bank) const {
    return bank.spills_to.valid() &&
           (target.FactsOf(bank.spills_to).file == file_ || SpillsHere(target, target.FactsOf(bank.spills_to)));
  }

  void AddSpareAndHolders() {
    const visa::Target& target = host::MachineAccess::Of(machine_);
    int holder_bytes = 0;
    bool spills_to_memory = false;
    for (int variable = 0; variable < Count(problem_.variables); ++variable) {
      const visa::BankFacts& bank =
          target.FactsOf(target.FactsOf(visa::ClassId(problem_.variables[variable].register_class)).bank);
      if (SpillsHere(target, bank)) holder_bytes = std::max(holder_bytes, lives_.SizesOf(variable).bytes + 3);
      spills_to_memory |= bank.file == file_ && bank.spills_to_memory;
    }
    const auto first_rows = [&](int count) { return RowSet(lives_.row_count()).set(0, count, true); };
    for (int point = 0; holder_bytes != 0 && point < lives_.points(); ++point)
      Occupy(things_.emplace_back(), EditsAt(point), first_rows(std::max(1, holder_bytes / shape_.register_bytes)));
    if (shape_.settings.spare_register_above_bytes == host::kNone || !(spills_to_memory || holder_bytes != 0)) return;
    things_.push_back({.is_lasting = true});
    for (int moment = 0; moment < Count(taken_); ++moment) Occupy(things_.back(), moment, first_rows(1));
  }

  Registers RegistersOf(const RowSet& rows, int origin) const {
    Registers registers;
    for (size_t row = rows.find_first(); row != RowSet::npos; row = rows.find_next(row)) registers.set(origin + row);
    return registers;
  }

  std::pair<int, int> SpanOf(const host::Operand& operand, int origin) const {
    const RowSet rows = lives_.RowsOf(operand);
    const int first = origin + static_cast<int>(rows.find_first());
    return {first, first + static_cast<int>(rows.count()) - 1};
  }

  bool SuitsOperand(const host::Operand& operand, int origin) const {
    const auto [first, last] = SpanOf(operand, origin);
    if (operand.lowest_register != host::kNone && (first < operand.lowest_register || last > operand.highest_register))
      return false;
    bool stays = operand.stays || operand.reach != host::Reach::kNamed;
    for (int reg = first; reg <= last; ++reg) {
      if (!IsFixed(operand.variable) && operand.reach == host::Reach::kImplied && shape_.settings.must_save.Has(reg))
        return false;
      stays |= shape_.settings.reserved.Has(reg - origin);
    }
    return !IsFixed(operand.variable) || !stays || origin == 0;
  }

  // In rows, which may be parts of the machine's registers.
  int AlignmentOf(int variable) const {
    const VariableSizes& sizes = lives_.SizesOf(variable);
    const int whole = host::MachineAccess::Of(machine_).description().files[file_].register_bits / 8;
    const int bytes = sizes.alignment > 1 || sizes.bytes >= whole ? sizes.alignment * whole : 0;
    return std::max({bytes, problem_.variables[variable].alignment_bytes, shape_.register_bytes}) /
           shape_.register_bytes;
  }

  bool SuitsVariable(const Thing& thing, int origin) const {
    if (IsFixed(thing.variable)) {
      for (int other = 0; other < Count(problem_.variables); ++other) {
        const RowSet rows = lives_.RowsOf({other});
        const auto meets = [&](const auto& at) { return at.second.intersects(rows); };
        if (IsFixed(other) && origin % AlignmentOf(other) != 0 && std::ranges::any_of(thing.rows_at, meets))
          return false;
      }
      const bool is_kept = lasting_.contains(host::kNone) && &things_[lasting_.at(host::kNone)] == &thing;
      return !is_kept || origin == 0;
    }
    const auto [first, last] = SpanOf({thing.variable}, origin);
    if (first % AlignmentOf(thing.variable) != 0) return false;
    if (!lasting_.contains(thing.variable)) return true;
    for (int reg = first;
         thing.is_lasting && problem_.variables[thing.variable].input != host::Input::kNo && reg <= last; ++reg) {
      if (shape_.settings.must_save.Has(reg)) return false;
    }
    return first >= 0 && last < shape_.registers;
  }

  // Whether the row may be in the register at that moment.
  bool SuitsRow(const Thing& thing, int moment, int row, int reg) const {
    const host::FileSettings& settings = shape_.settings;
    const int point = moment / 3;
    bool is_bound = false;
    bool is_result = false;
    for (const auto& [index, instruction] : thing.operands) {
      const host::Operand& operand = problem_.operands[index];
      if (instruction != point || !lives_.RowsOf(operand)[row]) continue;
      is_bound |= operand.lowest_register != host::kNone || operand.stays ||
                  (IsFixed(operand.variable) && operand.reach != host::Reach::kNamed);
      is_result |= operand.effect != host::Effect::kRead;
    }
    const bool is_fixed = thing.variable != host::kNone && IsFixed(thing.variable);
    if (is_fixed && settings.reserved.Has(row)) return true;
    if (reg < 0 || reg >= shape_.registers || settings.reserved.Has(reg) || (settings.avoided.Has(reg) && !is_bound))
      return false;
    if (thing.variable == host::kNone) return !thing.is_lasting || !IsInFixedVariable(reg);
    if (moment != WritesAt(point)) return true;
    if (IsKind(point, host::InstructionKind::kSubroutineCall)) return !settings.overwritten_by_subroutines.Has(reg);
    return !IsKind(point, host::InstructionKind::kCall) || is_result || settings.kept_by_calls.Has(reg);
  }

  bool IsInFixedVariable(int reg) const {
    for (int variable = 0; variable < Count(problem_.variables); ++variable) {
      if (IsFixed(variable) && lives_.RowsOf({variable})[reg]) return true;
    }
    return false;
  }

  void FindOrigins(Thing& thing) const {
    if (thing.rows_at.empty()) thing.origins = {0};
    if (!thing.origins.empty()) return;
    const auto row = static_cast<int>(thing.rows_at.begin()->second.find_first());
    for (int origin = shape_.registers - 1 - row; origin >= -row; --origin) {
      const auto suits_rows = [&](const auto& at) {
        size_t each = at.second.find_first();
        while (each != RowSet::npos &&
               SuitsRow(thing, at.first, static_cast<int>(each), origin + static_cast<int>(each)))
          each = at.second.find_next(each);
        return each == RowSet::npos;
      };
      const auto suits = [&](const auto& each) { return SuitsOperand(problem_.operands[each.first], origin); };
      if (std::ranges::all_of(thing.rows_at, suits_rows) && std::ranges::all_of(thing.operands, suits) &&
          (thing.variable == host::kNone || SuitsVariable(thing, origin)))
        thing.origins.push_back(origin);
    }
  }

  bool MayOverlap(const host::Operand& result, int result_origin, const host::Operand& source,
                  int source_origin) const {
    if (result.effect == host::Effect::kRead || source.effect != host::Effect::kRead || spill::IsClobber(result))
      return true;
    const auto written = SpanOf(result, result_origin);
    const auto read = SpanOf(source, source_origin);
    if (written.first > read.second || read.first > written.second) return true;
    if (result.overlap == host::Overlap::kApart || source.overlap == host::Overlap::kApart) return false;
    if (source.overlap == host::Overlap::kHalves) return written.first != read.second;
    return source.overlap == host::Overlap::kAny ||
           (written == read &&
            (lives_.FirstUnitOf(result) - lives_.FirstUnitOf(source)) % shape_.register_units() == 0);
  }

  // The moments of a thing that the search looks at.
  auto MomentsOf(int id) const {
    const std::map<int, RowSet>& all = things_[id].rows_at;
    if (only_point_ == host::kNone) return boost::make_iterator_range(all);
    return boost::make_iterator_range(all.lower_bound(EditsAt(only_point_)), all.upper_bound(WritesAt(only_point_)));
  }

  bool IsFree(int id, int origin) const {
    for (const auto& [moment, rows] : MomentsOf(id)) {
      if ((taken_[moment] & RegistersOf(rows, origin)).any()) return false;
    }
    for (const auto& [index, instruction] : things_[id].operands) {
      for (const int other : at_point_[instruction]) {
        for (const auto& [theirs, at] : things_[other].operands) {
          if (origin_of_[other] == kUnplaced || at != instruction) continue;
          const host::Operand& a = problem_.operands[index];
          const host::Operand& b = problem_.operands[theirs];
          if (!MayOverlap(a, origin, b, origin_of_[other]) || !MayOverlap(b, origin_of_[other], a, origin))
            return false;
        }
      }
    }
    return true;
  }

  void Toggle(int id, int origin) {
    origin_of_[id] = origin_of_[id] == kUnplaced ? origin : kUnplaced;
    for (const auto& [moment, rows] : MomentsOf(id)) taken_[moment] ^= RegistersOf(rows, origin);
  }

  // Whether what is brief still fits at each point of the thing.
  bool LeavesRoom(int id) {
    int previous = host::kNone;
    for (const auto& [moment, rows] : MomentsOf(id)) {
      if (std::exchange(previous, moment / 3) == moment / 3) continue;
      std::vector<int> brief = at_point_[previous];
      std::erase_if(brief, [this](int each) { return things_[each].is_lasting; });
      if (!Fit(brief, /*with_operands=*/false)) return false;
    }
    return true;
  }

  // Whether the things could all be placed. The one with the fewest places is tried first.
  bool Fit(std::vector<int> left, bool with_operands) {
    if (left.empty()) return true;
    std::vector<int> fewest;
    std::map<int, std::pair<size_t, Registers>> wanted;  // by moment: how many rows, and where they could be
    for (size_t i = 0; i < left.size(); ++i) {
      std::vector<int> origins = things_[left[i]].origins;
      patience_ -= int64_t{Count(origins)} * boost::distance(MomentsOf(left[i]));
      std::erase_if(origins, [&](int origin) { return !IsFree(left[i], origin); });
      for (const auto& [moment, rows] : MomentsOf(left[i])) {
        wanted[moment].first += rows.count();
        for (const int origin : origins) wanted[moment].second |= RegistersOf(rows, origin);
      }
      if (i != 0 && origins.size() >= fewest.size()) continue;
      fewest = std::move(origins);
      std::swap(left.front(), left[i]);
    }
    if (std::ranges::any_of(wanted, [](const auto& at) { return at.second.first > at.second.second.count(); }))
      return false;
    const int id = left.front();
    left.erase(left.begin());
    return std::ranges::any_of(fewest, [&](int origin) {
      Toggle(id, origin);
      const bool fits = patience_ > 0 && (!with_operands || LeavesRoom(id)) && Fit(left, with_operands);
      Toggle(id, origin);
      return fits;
    });
  }

  const host::Machine& machine_;
  const host::Problem& problem_;
  int file_;
  FileSizes shape_;
  RowLives lives_;
  std::vector<Thing> things_;
  std::map<int, int> lasting_;  // the thing of a variable, or of the fixed ones for kNone
  RowSet kept_;                 // the rows that keep their place
  std::vector<int> origin_of_;
  std::vector<Registers> taken_;            // by moment
  std::vector<std::vector<int>> at_point_;  // the things
  int only_point_ = host::kNone;
  int64_t patience_ = kPatience;
};

}  // namespace

Room FindRoom(const host::Machine& machine, const host::Problem& problem, int file) {
  const visa::Target& target = host::MachineAccess::Of(machine);
  const spill::Expansion plain = spill::SpellOutShorthands(target, problem);
  const std::optional<spill::Expansion> duplicated = spill::AddDuplicates(target, plain.problem());
  return BruteForce(machine, duplicated ? duplicated->problem() : plain.problem(), file).Run();
}

}  // namespace spillway::stress
