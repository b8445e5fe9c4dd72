#include <algorithm>
#include <span>
#include <vector>

#include "regalloc/prove/rules.h"
#include "spill/problem/culprit.h"
#include "spill/problem/shorthands.h"
#include "visa/support/status.h"

namespace spillway::regalloc::prove {
namespace {

// An operand in its place.
struct Placed {
  const host::Operand* operand = nullptr;
  Address base = 0;
  Address begin = 0;
  Address end = 0;
  int first_register = 0;
  int last_register = 0;
  bool stands_apart = false;  // its range keeps it from another operand of its variable

  int variable() const { return operand->variable; }
  bool Meets(const Placed& other) const { return begin < other.end && other.begin < end; }
};

bool MayOverlap(const Placed& result, const Placed& source) {
  if (spill::IsClobber(*result.operand)) return true;
  if (result.operand->overlap == host::Overlap::kApart || source.operand->overlap == host::Overlap::kApart)
    return false;
  if (source.operand->overlap == host::Overlap::kAny) return true;
  if (source.operand->overlap == host::Overlap::kHalves) return result.first_register != source.last_register;
  return result.begin / 8 == source.begin / 8 && result.last_register == source.last_register;
}

class PlaceRules {
 public:
  PlaceRules(const Layout& layout, const host::Answer& answer)
      : layout_(layout), problem_(layout.problem()), answer_(answer) {
    for (int variable = 0; variable < Count(problem_.variables); ++variable) {
      if (layout.IsFixed(variable) && problem_.variables[variable].input != host::Input::kNo)
        fixed_inputs_.push_back(variable);
    }
  }

  absl::Status Run() const {
    SPILLWAY_RETURN_IF_ERROR(CheckHomes());
    std::vector<bool> dropped(problem_.instructions.size());
    for (int index = 0; index < Count(answer_.edits); ++index) {
      const host::Edit& edit = answer_.edits[index];
      if (edit.kind == host::EditKind::kDropDefinition || DropsUnplacedCopy(edit, problem_, answer_))
        dropped[edit.instruction] = true;
      if (edit.kind != host::EditKind::kRepeat) continue;
      const absl::Status status =
          CheckInstruction(edit.instruction, std::span(answer_.repeat_places).subspan(edit.first_place));
      if (!status.ok()) return BlameEdit(layout_, answer_, index, WrongResult("is a repeat where ", status.message()));
    }
    for (int instruction = 0; instruction < Count(problem_.instructions); ++instruction) {
      if (dropped[instruction]) continue;
      const absl::Status status =
          CheckInstruction(instruction, std::span(answer_.places).subspan(layout_.OperandsOf(instruction).first));
      if (!status.ok()) return spill::Blamed({.instruction = instruction}, status);
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Placed> Locate(const host::Operand& operand, const host::Place& place) const {
    const int file = layout_.variable(operand.variable).file;
    if (place.kind != host::PlaceKind::kRegister || place.file != file)
      return WrongResult("variable ", operand.variable, " is not in a register of its file");
    const FileShape& shape = layout_.file(file);
    Placed placed{&operand, layout_.BaseOf(operand, place)};
    placed.begin = placed.base + operand.offset * shape.unit_bits;
    placed.end = placed.begin + layout_.UnitsOf(operand) * shape.unit_bits;
    placed.first_register = place.number;
    placed.last_register = static_cast<int>((placed.end - 1 - Layout::StartOf(file)) / shape.register_bits());
    if (placed.last_register >= shape.registers)
      return WrongResult("variable ", operand.variable, " runs off the end of its file");
    return placed;
  }

  // A fixed variable that has moved keeps as much of its alignment as its fixed place has.
  bool IsAligned(const Placed& placed) const {
    const VariableShape& shape = layout_.variable(placed.variable());
    const int register_bytes = layout_.file(shape.file).register_bytes;
    const int64_t byte = (placed.base - Layout::StartOf(shape.file)) / 8;
    if (const int fixed = problem_.variables[placed.variable()].fixed_byte; fixed != host::kNone)
      return (byte - fixed) % register_bytes == 0 &&
             (fixed % shape.alignment_bytes != 0 || byte % shape.alignment_bytes == 0);
    const bool straddles =
        shape.size_bytes < register_bytes && byte % register_bytes + shape.size_bytes > register_bytes;
    return byte % shape.alignment_bytes == 0 && !straddles;
  }

  // Returns what is wrong with the register, or nothing.
  std::string_view FaultOf(const Placed& placed, int reg) const {
    const host::Operand& operand = *placed.operand;
    const host::FileSettings& settings = layout_.FileOf(operand.variable).settings;
    const host::FileAnswer& file = answer_.files[layout_.variable(operand.variable).file];
    if (operand.lowest_register != host::kNone && reg < operand.lowest_register) return "is below its range";
    if (operand.highest_register != host::kNone && reg > operand.highest_register) return "is above its range";
    if (layout_.IsFixed(operand.variable)) {
      const Address moved = placed.base - layout_.FixedAddressOf(operand.variable);
      if (settings.reserved.Has(reg - static_cast<int>(moved / layout_.FileOf(operand.variable).register_bits())))
        return moved == 0 ? "" : "is not the reserved one that it names";
    } else if (operand.reach == host::Reach::kImplied && settings.must_save.Has(reg)) {
      return "must be saved";
    }
    if (settings.reserved.Has(reg) || reg == file.spare_register) return "is reserved";
    if (settings.avoided.Has(reg) && !layout_.variable(operand.variable).may_use_avoided) return "is to be avoided";
    return "";
  }

  absl::Status CheckRegisters(const Placed& placed) const {
    if (!IsAligned(placed)) return WrongResult("variable ", placed.variable(), " is not aligned");
    for (int reg = placed.first_register; reg <= placed.last_register; ++reg) {
      if (const std::string_view fault = FaultOf(placed, reg); !fault.empty())
        return WrongResult("variable ", placed.variable(), " is in register ", reg, ", which ", fault);
    }
    const int file = layout_.variable(placed.variable()).file;
    for (const Slice& slice : layout_.SlicesOf(*placed.operand, placed.base)) {
      const auto reg = static_cast<int>((slice.address - Layout::StartOf(file)) / layout_.file(file).register_bits());
      if (!answer_.files[file].used.Has(reg))
        return WrongResult("variable ", placed.variable(), " is in register ", reg, ", which is not listed as used");
    }
    return absl::OkStatus();
  }

  absl::Status CheckHome(const Placed& placed) const {
    const int variable = placed.variable();
    const host::Operand& operand = *placed.operand;
    const Address home = layout_.AddressOf(answer_.homes[variable].place);
    const VariableShape& shape = layout_.variable(variable);
    const bool has_one_place = shape.pinned || (home != kNoAddress && !shape.homed);
    const bool at_home = has_one_place || operand.reach != host::Reach::kNamed || operand.stays;
    if (at_home && placed.base != (layout_.IsFixed(variable) ? layout_.FixedAddressOf(variable) : home))
      return WrongResult("variable ", variable, " is not at its home");
    return absl::OkStatus();
  }

  // Whether they name the same rows: those of one variable, or those of the file.
  bool HaveOneOwner(const Placed& a, const Placed& b) const {
    return layout_.variable(a.variable()).first_row == layout_.variable(b.variable()).first_row;
  }

  // The register that the first of those rows would be in.
  int64_t OriginOf(const Placed& placed) const {
    const VariableShape& shape = layout_.variable(placed.variable());
    const FileShape& file = layout_.file(shape.file);
    return placed.first_register - (shape.first_unit + placed.operand->offset) / file.row_units();
  }

  bool AreOneStorage(const Placed& a, const Placed& b) const {
    const auto start = [this](const Placed& placed) {
      return placed.base -
             Address{layout_.variable(placed.variable()).first_unit} * layout_.FileOf(placed.variable()).unit_bits;
    };
    return HaveOneOwner(a, b) && start(a) == start(b);
  }

  // Whether no one place for their variable puts both operands in their ranges. A source then has a place of its own.
  bool RangesPart(const Placed& a, const Placed& b) const {
    if (a.operand->lowest_register == host::kNone || b.operand->lowest_register == host::kNone) return false;
    const auto lowest = [this](const Placed& each) {
      return OriginOf(each) + each.operand->lowest_register - each.first_register;
    };
    const auto highest = [this](const Placed& each) {
      return OriginOf(each) + each.operand->highest_register - each.last_register;
    };
    return HaveOneOwner(a, b) && (lowest(a) > highest(b) || lowest(b) > highest(a));
  }

  absl::Status CheckPair(const Placed& a, const Placed& b) const {
    const int64_t shift = OriginOf(a) - OriginOf(b);
    const bool share_row = a.first_register - shift <= b.last_register && b.first_register <= a.last_register - shift;
    if (HaveOneOwner(a, b) && share_row && !AreOneStorage(a, b) && !a.stands_apart && !b.stands_apart)
      return WrongResult("variable ", a.variable(), " is in two places");
    if (!a.Meets(b) || AreOneStorage(a, b)) return absl::OkStatus();
    if (IsWrite(*a.operand) != IsWrite(*b.operand) && (IsWrite(*b.operand) || MayOverlap(a, b)))
      return absl::OkStatus();
    return WrongResult("variable ", a.variable(), " overlaps variable ", b.variable());
  }

  absl::Status CheckInstruction(int instruction, std::span<const host::Place> places) const {
    const auto [first, end] = layout_.OperandsOf(instruction);
    std::vector<Placed> all;
    for (int index = first; index < end; ++index) {
      if (problem_.operands[index].effect == host::Effect::kKill) continue;
      SPILLWAY_ASSIGN_OR_RETURN(const Placed placed, Locate(problem_.operands[index], places[index - first]));
      SPILLWAY_RETURN_IF_ERROR(CheckRegisters(placed));
      SPILLWAY_RETURN_IF_ERROR(CheckHome(placed));
      all.push_back(placed);
    }
    for (Placed& placed : all) {
      placed.stands_apart = !IsWrite(*placed.operand) &&
                            std::ranges::any_of(all, [&](const Placed& other) { return RangesPart(placed, other); });
    }
    for (const Placed& placed : all) {
      for (const Placed& other : all) SPILLWAY_RETURN_IF_ERROR(CheckPair(other, placed));
    }
    return absl::OkStatus();
  }

  absl::Status CheckArrival(int variable, std::vector<Placed>& arrivals, const host::Operand& whole) const {
    const host::Place& home = answer_.homes[variable].place;
    if (layout_.IsFixed(variable)) {
      const bool agrees =
          home.kind == host::PlaceKind::kNowhere || layout_.AddressOf(home) == layout_.FixedAddressOf(variable);
      return agrees ? absl::OkStatus() : WrongResult("its home is not its fixed place");
    }
    if (problem_.variables[variable].input == host::Input::kNo) return absl::OkStatus();
    SPILLWAY_ASSIGN_OR_RETURN(const Placed placed, Locate(whole, home));
    for (const int other : fixed_inputs_) {
      const Address begin = layout_.FixedAddressOf(other);
      if (placed.Meets({.begin = begin, .end = begin + Address{8} * layout_.variable(other).size_bytes}))
        return WrongResult("it arrives on variable ", other);
    }
    arrivals.push_back(placed);
    return CheckRegisters(placed);
  }

  absl::Status CheckHomes() const {
    std::vector<host::Operand> wholes(problem_.variables.size());
    std::vector<Placed> arrivals;
    for (int variable = 0; variable < Count(wholes); ++variable) {
      wholes[variable] = host::Operand::Write(variable);
      const absl::Status status = CheckArrival(variable, arrivals, wholes[variable]);
      if (!status.ok()) return spill::Blamed({.variable = variable}, status);
    }
    std::ranges::stable_sort(arrivals, {}, &Placed::begin);
    const auto low = std::ranges::adjacent_find(arrivals, &Placed::Meets);
    if (low != arrivals.end())
      return spill::Blamed({.variable = low->variable()}, WrongResult("it arrives on variable ", low[1].variable()));
    return absl::OkStatus();
  }

  const Layout& layout_;
  const host::Problem& problem_;
  const host::Answer& answer_;
  std::vector<int> fixed_inputs_;
};

}  // namespace

absl::Status CheckPlaces(const Layout& layout, const host::Answer& answer) { return PlaceRules(layout, answer).Run(); }

}  // namespace spillway::regalloc::prove
