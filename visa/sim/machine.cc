#include "visa/sim/machine.h"

#include <algorithm>

#include "visa/ir/validate.h"
#include "visa/support/random.h"
#include "visa/support/status.h"
#include "visa/text/printer.h"

namespace spillway::visa::sim {
namespace {

constexpr int kAccumulatorBytes = 2 * Machine::kMacroAccumulatorByte + 256;
constexpr int kSpecialRegisterBytes = 64;
constexpr int kSpecialRegisters = static_cast<int>(Special::kS0) + 1;
// Keeps the sum of a stack register and an offset inside an int.
constexpr uint64_t kMaxStackBytes = 1 << 28;

// Every lane of a group gets the `any` or the `all` of the group's bits. Groups start at channel `start`.
Value CombineGroups(Value flag, int start, int group, bool any) {
  Value combined;
  for (int first = start; first < kChannelCount; first += group) {
    const uint64_t members = BitRange(first, first + group);
    const bool decided = ((any ? flag.bits : ~flag.bits) & flag.defined & members) != 0;
    if (!decided && (flag.defined & members) != members) continue;
    combined.defined |= members;
    if (decided == any) combined.bits |= members;
  }
  return combined;
}

}  // namespace

Machine::Machine(const Kernel& root, const SimOptions& options, uint64_t seed, Trace& trace)
    : options_(options),
      seed_(seed),
      trace_(trace),
      grf_bytes_(root.grf_bytes()),
      current_(&root, &root.instructions[InstId(0)]) {
  for (const File file : {File::kGrf, File::kFlag, File::kAddress}) {
    files_[static_cast<int>(file)] = memory_.Grow(root.target->FileBytes(file, root.grf_count));
  }
  files_[static_cast<int>(File::kAccumulator)] = memory_.Grow(kAccumulatorBytes);
  files_[static_cast<int>(File::kSpecial)] = memory_.Grow(kSpecialRegisters * kSpecialRegisterBytes);
  memory_.Invent(FileExtent(File::kSpecial), Mix(seed, static_cast<int>(File::kSpecial)));
  memory_.Invent(Grfs(0, 1), seed);
  const Operand surface = ScratchSurfaceInS0();
  scratch_surface_ = Load(ExtentOf(surface), surface.offset, SizeOf(surface.type)).bits;
}

void Machine::set_active(Channels channels) {
  active_ = channels;
  memory_.Store(FileExtent(File::kSpecial), static_cast<int>(Special::kCe0) * kSpecialRegisterBytes, kDwordBytes,
                Value::Known(channels));
}

Activation& Machine::Push(const Unit& unit) {
  Activation& activation = activations_.emplace_back();
  activation.unit = &unit;
  activation.variables.Assign(unit.kernel().variables.size());
  activation.first_cell = memory_.size();
  return activation;
}

void Machine::Pop() {
  memory_.ShrinkTo(activation().first_cell);
  activations_.pop_back();
}

Extent Machine::FindVariable(VarId id) const {
  const Variable& variable = kernel().variables[id];
  if (variable.placed()) return FileExtent(variable.file).Part(variable.location, variable.size_bytes);
  if (!variable.alias.valid()) return activation().variables[id];
  const Variable& root = kernel().variables[variable.alias];
  const Extent whole = root.placed() ? FileExtent(root.file).Part(root.location, root.size_bytes)
                                     : activation().variables[variable.alias];
  return whole.Part(variable.alias_offset, variable.size_bytes);
}

Extent Machine::VariableExtent(VarId id) {
  const VarId root = kernel().RootOf(id);
  const Variable& variable = kernel().variables[root];
  Extent& own = activations_.back().variables[root];
  if (!variable.placed() && own.size == 0) own = memory_.Grow(variable.size_bytes);
  return FindVariable(id);
}

Extent Machine::ExtentOf(const Operand& operand) {
  if (operand.kind == OperandKind::kRegister) {
    const Extent file = FileExtent(operand.file);
    return operand.file == File::kSpecial ? file.Part(operand.id * kSpecialRegisterBytes, kSpecialRegisterBytes) : file;
  }
  if (!operand.is_variable()) return {};
  const Variable& variable = kernel().variables[operand.variable()];
  if (!variable.placed() || unit().is_input()) return VariableExtent(operand.variable());
  // A message that is longer than its variable runs on into the next registers.
  const Extent file = FileExtent(variable.file);
  return file.Part(variable.location, file.size);
}

PointerId Machine::PointerTo(Extent target) {
  const auto [entry, added] = pointers_.try_emplace(std::pair(target.base, target.size), targets_.next_id());
  if (added) targets_.Add(target);
  return entry->second;
}

Extent Machine::TargetOf(PointerId pointer) const {
  const Extent target = pointer.valid() ? targets_[pointer] : Extent();
  // A pointer can outlive the function whose variable it names.
  return target.base + target.size <= memory_.size() ? target : Extent();
}

Value Machine::PredicateOf(const Instruction& inst, int lanes) {
  if (!inst.predicated()) return Value::Known(LowBits(lanes));
  Value flag = Load(ExtentOf(inst.flag()), inst.flag().offset, kDwordBytes);
  if (inst.predicate != Predicate::kPerChannel) {
    const bool whole = inst.predicate_group == 0;
    flag = CombineGroups(flag, whole ? inst.mask_offset : 0, whole ? inst.exec_size : inst.predicate_group,
                         inst.predicate == Predicate::kAny);
  }
  const uint64_t bits = (inst.predicate_inverted ? ~flag.bits : flag.bits) >> inst.mask_offset;
  return Value::Partly(bits & LowBits(lanes), flag.defined >> inst.mask_offset | ~LowBits(lanes));
}

Channels Machine::UnmaskedLanes(const Instruction& inst) const {
  const auto all = static_cast<Channels>(LowBits(inst.exec_size));
  return inst.no_mask ? all : all & active_ >> inst.mask_offset;
}

Enables Machine::EnablesOf(const Instruction& inst) {
  const Channels unmasked = UnmaskedLanes(inst);
  Enables enables{unmasked, 0, static_cast<Channels>(LowBits(inst.exec_size) & ~unmasked)};
  if (inst.writes_conditionally()) {
    const Value predicate = PredicateOf(inst, inst.exec_size);
    enables = {static_cast<Channels>(unmasked & predicate.bits), static_cast<Channels>(unmasked & ~predicate.defined),
               0};
  }
  if (options_.ignore_parked_reads && !inst.no_mask) enables.passed_over |= enables.on;
  return enables;
}

uint32_t Machine::HeaderDword(int byte) const {
  uint32_t dword = 0;
  for (int i = kDwordBytes - 1; i >= 0; --i) dword = dword << 8 | InventedCell(seed_, byte + i).value;
  return dword;
}

void Machine::StoreReturnAddress(Extent extent, int offset, uint64_t number) {
  for (int byte = 0; byte < unit().abi().return_address_bytes(); byte += kDwordBytes)
    memory_.Store(extent, offset + byte, kDwordBytes, Value::Known(Mix(number, byte)));
}

bool Machine::HoldsReturnAddress(Extent extent, int offset, uint64_t number) const {
  for (int byte = 0; byte < unit().abi().return_address_bytes(); byte += kDwordBytes) {
    if (!Load(extent, offset + byte, kDwordBytes).Is(static_cast<uint32_t>(Mix(number, byte)))) return false;
  }
  return true;
}

std::optional<int> Machine::StackRegister(int byte) const {
  const Abi& abi = unit().abi();
  const Value units = Load(Grfs(abi.frame_register, 1), byte, kDwordBytes);
  if (!units.known() || units.bits * abi.stack_unit_bytes > kMaxStackBytes) return std::nullopt;
  return static_cast<int>(units.bits) * abi.stack_unit_bytes;
}

std::optional<int> Machine::FramePointer() const {
  return unit().follows_abi() ? StackRegister(unit().abi().fp_byte()) : activation().scratch_begin;
}

Cell Machine::ScratchAt(int address) const {
  return scratch_.At({0, scratch_.size()}, address - activations_.front().scratch_begin);
}

void Machine::SetScratch(int address, Cell cell) {
  const int index = address - activations_.front().scratch_begin;
  if (index >= scratch_.size()) scratch_.Grow(RoundUp(index + 1, grf_bytes_) - scratch_.size());
  scratch_.Set({0, scratch_.size()}, index, cell);
}

void Machine::ForgetScratchFrom(int address) {
  scratch_.ShrinkTo(std::max(0, address - activations_.front().scratch_begin));
}

void Machine::Open(EventKind kind) {
  if (running_) Check(trace_.Open(kind, *current_.first, *current_.second));
}

void Machine::Show(const Subject& subject, std::span<const Cell> cells) {
  if (running_) Check(trace_.Show(subject, cells));
}

void Machine::Show(std::string_view what, Value value, int bytes) {
  std::array<Cell, sizeof(value.bits)> cells;
  for (int i = 0; i < bytes; ++i) cells[i] = CellOf(value, i);
  Show({what, {}, 0}, std::span(cells).first(bytes));
}

void Machine::GiveUp(std::string_view cause) {
  if (trace_.replaying()) Check(cause);
  Stop();
}

void Machine::Check(std::string_view fault) {
  if (fault.empty() || !running_) return;
  const auto& [kernel, inst] = current_;
  status_ = WrongResult(Where(*kernel, *inst), ": `", PrintInstruction(*kernel, *inst), "`: ", fault);
  Stop();
}

}  // namespace spillway::visa::sim
