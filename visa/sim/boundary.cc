#include "visa/sim/boundary.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "visa/sim/alu.h"
#include "visa/sim/region_access.h"

namespace spillway::visa::sim {
namespace {

constexpr int kCallerFrameBytes = 1024;
// The frame of a function that has not been given one yet.
constexpr int kStandInFrameBytes = 256 * 1024;

Extent ArgumentArea(const Machine& machine) {
  return machine.Grfs(machine.unit().abi().first_argument, machine.unit().abi().argument_rows);
}

Extent FrontEndPointers(const Machine& machine) {
  return machine.Grfs(machine.unit().abi().frame_register, 1)
      .Part(machine.unit().abi().front_end_byte(), Abi::kFrontEndBytes);
}

Extent SpillHeader(const Machine& machine) { return machine.Grfs(machine.unit().abi().header, 1); }

bool UsesSurface(const Machine& machine) { return machine.kernel().target->Has(Message::kLsc); }
uint32_t SurfaceOf(const Machine& machine) { return machine.HeaderDword(Abi::kScratchPointerByte) & Abi::kSurfaceMask; }

Extent BoundaryExtent(Machine& machine, const BoundaryVariable& boundary) {
  if (boundary.here.valid()) return machine.VariableExtent(boundary.here);
  const Variable& variable = machine.unit().input().kernel().variables[boundary.in_input];
  return machine.FileExtent(variable.file).Part(variable.location, variable.size_bytes);
}

void ForgetHeaderScratchpad(Machine& machine) {
  for (const int byte : {Abi::kLscAddressByte, Abi::kOwordOffsetByte, Abi::kSavedAddressByte}) {
    machine.memory().Forget(SpillHeader(machine).Part(byte, kDwordBytes));
  }
}

void ForgetCallerSave(Machine& machine) {
  Memory& memory = machine.memory();
  const Abi& abi = machine.unit().abi();
  const std::vector<Cell> area = memory.Copy(ArgumentArea(machine));
  memory.Forget(machine.Grfs(1, abi.first_callee_save - 1));
  memory.Write(ArgumentArea(machine), 0, area);
  memory.Forget(machine.FileExtent(File::kFlag));
  memory.Forget(machine.FileExtent(File::kAddress));
  ForgetHeaderScratchpad(machine);
  machine.ForgetScratchFrom(machine.StackRegister(Abi::kSpByte).value_or(0));
}

void DefineKernelInputs(Machine& machine) {
  Memory& memory = machine.memory();
  const Kernel& input = machine.unit().input().kernel();
  const Extent grfs = machine.FileExtent(File::kGrf);
  for (const Variable& variable : input.variables) {
    if (!ArrivesInRegister(variable)) continue;
    for (int at = variable.location; at < variable.location + variable.size_bytes; ++at) {
      memory.Set(grfs, at, InventedCell(machine.seed(), at));
    }
  }
  for (const BoundaryVariable& boundary : machine.unit().boundary()) {
    const Variable& variable = input.variables[boundary.in_input];
    // This combination only reserves a register, for code that is added after allocation to use.
    const bool reservation = variable.output && variable.no_spill;
    if (!variable.input || reservation || ArrivesInRegister(variable)) continue;
    memory.Invent(BoundaryExtent(machine, boundary), Mix(machine.seed(), HashOfText(input.NameOf(boundary.in_input))));
  }
}

// Sets the registers as a caller whose frame ends where the function's scratch begins.
void ActAsCaller(Machine& machine, uint64_t return_address) {
  Memory& memory = machine.memory();
  const Abi& abi = machine.unit().abi();
  abi.CalleeSave().ForEach([&](int grf) { memory.Invent(machine.Grfs(grf, 1), Mix(machine.seed(), grf)); });
  memory.Invent(machine.Grfs(abi.r0_copy, 1), machine.seed());
  if (!abi.version3) {
    memory.Invent(SpillHeader(machine), machine.seed());
    ForgetHeaderScratchpad(machine);
    if (UsesSurface(machine))
      memory.Store(SpillHeader(machine), Abi::kSurfaceByte, kDwordBytes, Value::Known(SurfaceOf(machine)));
  }
  const Extent frame = machine.Grfs(abi.frame_register, 1);
  const int sp = machine.activation().scratch_begin;
  machine.StoreReturnAddress(frame, abi.return_address_byte(), return_address);
  memory.Store(frame, Abi::kSpByte, kDwordBytes, Value::Known(sp / abi.stack_unit_bytes));
  memory.Store(frame, abi.fp_byte(), kDwordBytes, Value::Known((sp - kCallerFrameBytes) / abi.stack_unit_bytes));
}

// A kernel is given its copy of r0. A function that follows the ABI finds its caller's.
void DefineR0Copy(Machine& machine) {
  const Unit& unit = machine.unit();
  if (!unit.r0_copy() || (unit.is_function() && unit.follows_abi())) return;
  machine.memory().Invent(machine.VariableExtent(*unit.r0_copy()), machine.seed());
}

// Shows the bytes of the argument area that the input says are meant, and leaves the others undefined.
void PassArea(Machine& machine, std::string_view what, const AreaMask* meant) {
  const Extent area = ArgumentArea(machine);
  std::vector<Cell> cells = machine.Read(area, 0, area.size);
  for (int i = 0; meant != nullptr && i < area.size; ++i) {
    const int row = i / machine.grf_bytes();
    if (row >= Count(*meant) || !HasBit((*meant)[row], i % machine.grf_bytes())) cells[i] = {};
  }
  machine.Show({what, {}, 0}, cells);
  machine.memory().Write(area, 0, cells);
  machine.Show({"%fp and %sp", {}, 0}, machine.Read(FrontEndPointers(machine), 0, Abi::kFrontEndBytes));
}

// What both sides of a call rely on to reach scratch.
void CheckReservedRegisters(Machine& machine) {
  const Abi& abi = machine.unit().abi();
  for (int byte = 0; byte < machine.grf_bytes(); byte += kDwordBytes) {
    if (machine.Load(machine.Grfs(abi.r0_copy, 1), byte, kDwordBytes).Is(machine.HeaderDword(byte))) continue;
    return machine.Fail("r", abi.r0_copy, " is not a copy of r0");
  }
  if (abi.version3) return;
  const int byte = UsesSurface(machine) ? Abi::kSurfaceByte : Abi::kScratchPointerByte;
  const uint32_t expected = UsesSurface(machine) ? SurfaceOf(machine) : machine.HeaderDword(byte);
  if (!machine.Load(SpillHeader(machine), byte, kDwordBytes).Is(expected)) {
    machine.Fail("r", abi.header, ".", byte / kDwordBytes, " does not locate the thread's scratch");
  }
}

void CheckPreserved(Machine& machine, Extent extent, std::string_view what) {
  const std::vector<Cell>& before = machine.activation().registers_at_entry;
  for (int i = 0; i < extent.size; ++i) {
    if (ByteOf(machine.memory().At(extent, i)).Matches(ByteOf(before[extent.base + i]))) continue;
    const int at = extent.base + i;
    return machine.Fail("byte ", at % machine.grf_bytes(), " of ", what, " r", at / machine.grf_bytes(),
                        " is not as the caller left it");
  }
}

}  // namespace

void EnterProgram(Machine& machine, const Unit& unit, uint64_t return_address) {
  const SimOptions& options = machine.options();
  Activation& activation = machine.Push(unit);
  const int offset = std::max(options.spill_offset_bytes, unit.input().kernel().private_bytes);
  activation.scratch_begin = unit.is_function() ? RoundUp(offset, Abi::kFrameAlignment) + kCallerFrameBytes : offset;
  activation.scratch_end =
      unit.kernel().target->intel().max_scratch_bytes + (unit.is_function() ? activation.scratch_begin : 0);
  if (options.scratch_bytes >= 0) {
    activation.scratch_end =
        activation.scratch_begin + std::min(options.scratch_bytes, activation.scratch_end - activation.scratch_begin);
  }
  machine.memory().Invent(FrontEndPointers(machine), Mix(machine.seed(), Abi::kFrontEndBytes));
  if (unit.is_function()) {
    machine.memory().Invent(ArgumentArea(machine), Mix(machine.seed(), unit.abi().first_argument));
    if (unit.follows_abi()) ActAsCaller(machine, return_address);
    activation.registers_at_entry = machine.memory().Copy(machine.AllocatedFiles());
  } else {
    DefineKernelInputs(machine);
  }
  DefineR0Copy(machine);
}

void ShowCall(Machine& machine, const Instruction& call, BlockId block) {
  const Unit& unit = machine.unit();
  const Operand& target = call.src(0);
  machine.Open(EventKind::kCall);
  machine.Show("the target",
               target.kind == OperandKind::kSymbol ? Value::Known(HashOfText(unit.kernel().text[target.symbol()]))
                                                   : RegionAccess(machine, target).Read(0),
               unit.abi().target_bytes());
  PassArea(machine, "the arguments", unit.is_input() ? &unit.shapes().ArgumentsOf(block) : nullptr);
  machine.memory().Forget(machine.FileExtent(File::kAccumulator));
  if (!unit.follows_abi()) return;
  CheckReservedRegisters(machine);
  const std::optional<int> sp = machine.StackRegister(Abi::kSpByte);
  if (!sp || *sp < machine.activation().scratch_begin) return machine.Fail("SP is undefined, or below the frame");
  if (*sp > machine.activation().scratch_begin + unit.kernel().target->intel().max_scratch_bytes) {
    return machine.Fail("SP is beyond the thread's scratch");
  }
  ForgetCallerSave(machine);
}

void RunOpaqueCallee(Machine& machine) {
  const Extent area = ArgumentArea(machine);
  const int result_bytes = machine.unit().input().shapes().result_rows() * machine.grf_bytes();
  machine.memory().Forget(area);
  machine.memory().Invent(area.Part(0, result_bytes), Mix(machine.seed(), machine.trace().events_so_far()));
}

void EnterCallee(Machine& machine, const Unit& callee) {
  const int stand_in = machine.activation().scratch_begin + kStandInFrameBytes;
  const int begin = machine.unit().follows_abi() ? machine.StackRegister(Abi::kSpByte).value_or(0) : stand_in;
  Activation& activation = machine.Push(callee);
  activation.scratch_begin = begin;
  activation.scratch_end = begin + callee.kernel().target->intel().max_scratch_bytes;
  activation.registers_at_entry = machine.memory().Copy(machine.AllocatedFiles());
  DefineR0Copy(machine);
}

void ShowExit(Machine& machine) {
  const Unit& unit = machine.unit();
  const Kernel& input = unit.input().kernel();
  machine.Open(EventKind::kExit);
  for (const BoundaryVariable& boundary : unit.boundary()) {
    const Variable& variable = input.variables[boundary.in_input];
    if (!variable.output) continue;
    machine.Show({"an output", boundary.in_input, 0},
                 machine.Read(BoundaryExtent(machine, boundary), 0, variable.size_bytes));
  }
}

void ShowReturn(Machine& machine) {
  const Unit& unit = machine.unit();
  ShowExit(machine);
  PassArea(machine, "the results", unit.is_input() ? &unit.shapes().returned() : nullptr);
  if (!unit.follows_abi()) return;
  const Abi& abi = unit.abi();
  abi.CalleeSave().ForEach([&](int grf) { CheckPreserved(machine, machine.Grfs(grf, 1), "callee-save"); });
  CheckPreserved(machine, machine.Grfs(abi.frame_register, 1).Part(0, abi.linkage_bytes()), "frame register");
  CheckReservedRegisters(machine);
}

void LeaveCallee(Machine& machine) {
  const std::vector<Cell> before = machine.activation().registers_at_entry;
  machine.ForgetScratchFrom(machine.activation().scratch_begin);
  machine.Pop();
  Memory& memory = machine.memory();
  memory.Forget(machine.FileExtent(File::kAccumulator));
  if (machine.unit().follows_abi()) return ForgetCallerSave(machine);
  const std::vector<Cell> results = memory.Copy(ArgumentArea(machine));
  const std::vector<Cell> pointers = memory.Copy(FrontEndPointers(machine));
  memory.Write(machine.AllocatedFiles(), 0, before);
  memory.Write(ArgumentArea(machine), 0, results);
  memory.Write(FrontEndPointers(machine), 0, pointers);
}

}  // namespace spillway::visa::sim
