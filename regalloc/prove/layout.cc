#include "regalloc/prove/layout.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "spill/problem/classes.h"

namespace spillway::regalloc::prove {
namespace {

std::vector<Stop> FindRoute(const visa::Target& target, visa::ClassBankId bank) {
  const visa::TargetDescription& description = target.description();
  std::vector<Stop> route;
  for (; bank.valid() && route.size() <= description.banks.size(); bank = target.FactsOf(bank).spills_to) {
    const visa::BankFacts& facts = target.FactsOf(bank);
    route.push_back({facts.file, facts.copy_cost >= 0});
    if (facts.spills_to_memory) route.push_back({Count(description.files), false});
  }
  return route;
}

int64_t AlignmentOf(const host::Variable& given, int size, const visa::ClassFacts& of_class,
                    const visa::FileDescription& described, const FileShape& in) {
  int64_t bytes = given.alignment_bytes;
  if (bytes == 0) bytes = std::min<int64_t>(in.register_bytes, std::bit_ceil(static_cast<unsigned>(size)));
  if (size >= in.register_bytes || in.settings.counts_bits || described.halves == visa::Halves::kLow)
    bytes = std::lcm(bytes, in.register_bytes);
  return of_class.alignment > 1 ? std::lcm(bytes, int64_t{of_class.alignment} * described.register_bits / 8) : bytes;
}

}  // namespace

Layout::Layout(const visa::Target& target, const host::Problem& problem)
    : problem_(problem), has_channels_(spill::HasChannels(target, problem)) {
  const int mode = problem.mode == host::kNone ? target.description().default_mode : problem.mode;
  AddFiles(target.description(), mode);
  AddVariables(target, mode);
  AddDemandsOfCode();
}

void Layout::AddFiles(const visa::TargetDescription& description, int mode) {
  files_.resize(description.files.size());
  for (const host::FileSettings& settings : problem_.files) files_[settings.file].settings = settings;
  for (int index = 0; index < Count(files_); ++index) {
    FileShape& shape = files_[index];
    const int whole = CeilDiv(description.files[index].register_bits, 8);
    shape.register_bytes = shape.settings.register_bytes != 0 ? shape.settings.register_bytes : whole;
    shape.registers = description.files[index].registers[mode] * whole / shape.register_bytes;
    shape.unit_bits = shape.settings.counts_bits ? 1 : 8;
    shape.first_row = RowId(std::exchange(row_count_, row_count_ + shape.registers));
  }
}

void Layout::AddVariables(const visa::Target& target, int mode) {
  const visa::TargetDescription& description = target.description();
  routes_.resize(description.classes.size());
  for (const host::Variable& given : problem_.variables) {
    std::vector<Stop>& route = routes_[given.register_class];
    const visa::ClassFacts& facts = target.FactsOf(visa::ClassId(given.register_class));
    if (route.empty()) route = FindRoute(target, facts.bank);
    const visa::ClassDescription& of_class = description.classes[given.register_class];
    VariableShape& shape = variables_.emplace_back();
    shape.file = route.front().file;
    const FileShape& in = files_[shape.file];
    shape.size_bytes = given.size_bytes != 0 ? given.size_bytes : CeilDiv(of_class.bits[mode], 8);
    shape.alignment_bytes = AlignmentOf(given, shape.size_bytes, facts, description.files[shape.file], in);
    shape.follows_thread =
        given.channels == host::Channels::kDefault ? of_class.uniform : given.channels == host::Channels::kAll;
    if (given.fixed_byte != host::kNone) {
      shape.first_row = in.first_row;
      shape.first_unit = 8 * given.fixed_byte / in.unit_bits;
    } else {
      shape.first_row = RowId(std::exchange(row_count_, row_count_ + CeilDiv(shape.size_bytes, in.register_bytes)));
    }
  }
}

void Layout::AddDemandsOfCode() {
  const bool has_calls = std::ranges::any_of(problem_.instructions, [](const host::Instruction& each) {
    return each.kind == host::InstructionKind::kCall || each.kind == host::InstructionKind::kSubroutineCall;
  });
  for (int index = 0; index < Count(variables_); ++index) {
    const host::Variable& given = problem_.variables[index];
    VariableShape& shape = variables_[index];
    shape.pinned =
        given.spilling == host::Spilling::kNever || (given.spilling == host::Spilling::kOnlyAtCalls && !has_calls);
    shape.homed = IsFixed(index) || given.input != host::Input::kNo;
    shape.may_use_avoided = IsFixed(index);
  }
  for (const host::Operand& operand : problem_.operands) {
    VariableShape& shape = variables_[operand.variable];
    shape.homed |= operand.reach != host::Reach::kNamed;
    shape.may_use_avoided |= operand.lowest_register != host::kNone || operand.highest_register != host::kNone;
  }
}

Indices Layout::InstructionsOf(int block) const {
  const bool last = block + 1 == Count(problem_.blocks);
  return {problem_.blocks[block].first_instruction,
          last ? Count(problem_.instructions) : problem_.blocks[block + 1].first_instruction};
}

Indices Layout::OperandsOf(int instruction) const {
  const bool last = instruction + 1 == Count(problem_.instructions);
  return {problem_.instructions[instruction].first_operand,
          last ? Count(problem_.operands) : problem_.instructions[instruction + 1].first_operand};
}

int Layout::UnitsOf(const host::Operand& operand) const {
  if (operand.size != 0) return operand.size;
  return 8 * variables_[operand.variable].size_bytes / FileOf(operand.variable).unit_bits - operand.offset;
}

bool Layout::IgnoresMask(const host::Operand& operand) const {
  if (!has_channels_) return true;
  return operand.channels == host::Channels::kDefault ? variables_[operand.variable].follows_thread
                                                      : operand.channels == host::Channels::kAll;
}

Address Layout::AddressOf(const host::Place& place) const {
  if (place.kind == host::PlaceKind::kMemory) return StartOf(memory()) + Address{8} * place.byte;
  if (place.kind != host::PlaceKind::kRegister) return kNoAddress;
  return StartOf(place.file) + Address{place.number} * files_[place.file].register_bits() + Address{8} * place.byte;
}

Address Layout::BaseOf(const host::Operand& operand, const host::Place& place) const {
  return AddressOf(place) - operand.offset * FileOf(operand.variable).unit_bits / 8 * 8;
}

Address Layout::FixedAddressOf(int variable) const {
  return StartOf(variables_[variable].file) + Address{8} * problem_.variables[variable].fixed_byte;
}

int Layout::DistanceTo(RowId row, const host::Operand& operand) const {
  const VariableShape& shape = variables_[operand.variable];
  return (row.index() - shape.first_row.index()) * files_[shape.file].row_units() - shape.first_unit - operand.offset;
}

// Of the row that begins `start` units into the operand's variable.
Owners Layout::OwnersAt(const host::Operand& operand, int start) const {
  if (operand.pitch == 0 || IgnoresMask(operand)) return {};
  if (operand.header != 0 && start < operand.offset + operand.header) return {};
  int distance = start - operand.offset / operand.pitch * operand.pitch - operand.header;
  if (operand.period != 0) {
    if (distance < 0) return {};
    distance %= operand.period;
    if (distance + FileOf(operand.variable).row_units() > operand.period) return {};
  }
  return {operand.pitch, distance + operand.first_channel * operand.pitch};
}

std::vector<Slice> Layout::SlicesOf(const host::Operand& operand, Address base) const {
  const VariableShape& shape = variables_[operand.variable];
  const FileShape& in = files_[shape.file];
  const int width = in.row_units();
  const int begin = shape.first_unit + operand.offset;
  const int end = begin + UnitsOf(operand);
  std::vector<Slice> slices;
  for (int row = begin / width; row * width < end; ++row) {
    if (IsFixed(operand.variable) && in.settings.reserved.Has(row)) continue;
    uint64_t mask = BitRange(begin - row * width, std::min(end - row * width, width));
    if (operand.pattern != 0) mask &= std::rotl(operand.pattern, begin - row * width);
    if (mask == 0) continue;
    const int start = row * width - shape.first_unit;
    slices.push_back({RowId(shape.first_row.index() + row), in.unit_bits, mask,
                      base == kNoAddress ? kNoAddress : base + start * in.unit_bits, OwnersAt(operand, start)});
  }
  return slices;
}

}  // namespace spillway::regalloc::prove
