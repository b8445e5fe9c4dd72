#include "spill/g4/variables.h"

#include <algorithm>

#include "spill/g4/settings.h"
#include "visa/ir/abi.h"

namespace spillway::g4 {

using visa::Builtin;
using visa::File;
using visa::Port;
using visa::VarId;

VariableTable::VariableTable(const LoweringInput& input, Lowered& lowered)
    : in_(input),
      kernel_(input.kernel),
      mode_(kernel_.target->ModeOf(kernel_.grf_count).value_or(kernel_.target->description().default_mode)),
      variables_(lowered.problem.variables),
      ids_(lowered.variables),
      index_of_(kernel_.variables.size(), host::kNone) {
  for (const File file : {File::kGrf, File::kFlag, File::kAddress})
    covered_files_ |= in_.only_file.value_or(file) == file ? 1U << static_cast<int>(file) : 0;
  lowered.problem.mode = mode_;
  variables_.clear();
  ids_.clear();
  variables_.reserve(kernel_.variables.size());
  ids_.reserve(kernel_.variables.size());
  uses_.reserve(kernel_.variables.size());
  for (const VarId id : kernel_.variables.ids()) {
    const visa::Variable& variable = kernel_.variables[id];
    // Once allocated, the code names registers, and only the outputs are read without being named.
    if (kernel_.allocated ? !variable.output || !variable.placed()
                          : !(variable.input || variable.output || variable.placed()))
      continue;
    if (!Covers(variable.file) || variable.alias.valid() || variable.size_bytes == 0) continue;
    if (variable.output) outputs_.push_back(id);
    // Every dump declares the built-in variables, whether it uses them or not.
    if (variable.placed() ? variable.builtin == Builtin::kNone : variable.input) IndexOf(id);
  }
  for (const VarId id : in_.force_spill) variables_[IndexOf(kernel_.RootOf(id))].spilling = host::Spilling::kAlways;
}

// A kernel receives nothing there.
host::Input VariableTable::InputOfArgumentArea() const {
  if (in_.calls == nullptr) return host::Input::kForAll;
  return kernel_.IsFunction() ? host::Input::kForActive : host::Input::kNo;
}

host::Spilling VariableTable::SpillingOf(VarId id) const {
  const visa::Variable& variable = kernel_.variables[id];
  if (variable.no_spill) return HoldsGuardFlag(kernel_, id) ? host::Spilling::kNever : host::Spilling::kOnlyAtCalls;
  const bool forced =
      in_.force_spill_all && kernel_.target->StorageOf(variable.file).route != visa::Storage::Route::kNever;
  return forced ? host::Spilling::kAlways : host::Spilling::kAllowed;
}

int VariableTable::Add(VarId id) {
  const visa::Variable& declared = kernel_.variables[id];
  const int index = Add(id, declared.file, {.channels = host::Channels::kActive});
  host::Variable& variable = variables_.back();
  variable.size_bytes = std::max(1, declared.size_bytes);
  if (declared.placed()) {
    const bool is_area = declared.builtin == Builtin::kArg || declared.builtin == Builtin::kRetval;
    variable.fixed_byte = declared.location;
    // It keeps its place within the GRF wherever it moves, so only a larger alignment has to be asked for.
    const int alignment = 2 * declared.align_words;
    if (alignment > kernel_.grf_bytes() && declared.location % alignment == 0) variable.alignment_bytes = alignment;
    variable.input = is_area ? InputOfArgumentArea() : host::Input::kForAll;
  } else {
    variable.alignment_bytes = std::max(2 * declared.align_words, SizeOf(declared.type));
    variable.input = declared.input && declared.size_bytes != 0 ? host::Input::kForAll : host::Input::kNo;
    variable.spilling = SpillingOf(id);
  }
  return index;
}

int VariableTable::Add(VarId id, File file, const host::Variable& variable) {
  variables_.push_back(variable);
  ids_.push_back(id);
  uses_.push_back({file});
  return Count(variables_) - 1;
}

int VariableTable::IndexOfRegister(File file, int byte) {
  const int row_bytes = file == File::kFlag ? 4 : RowBytesOf(kernel_, file);
  const int row = byte / row_bytes;
  std::vector<int>& known = index_of_row_[static_cast<int>(file)];
  known.resize(std::max(Count(known), row + 1), host::kNone);
  if (known[row] != host::kNone) return known[row];
  const visa::Abi abi(kernel_);
  const bool is_area = file == File::kGrf && row >= abi.first_argument && row < abi.first_argument + abi.argument_rows;
  return known[row] = Add(VarId(), file,
                          {.size_bytes = 1,
                           .fixed_byte = row * row_bytes,
                           .input = is_area ? InputOfArgumentArea() : host::Input::kForAll,
                           .channels = host::Channels::kActive});
}

void VariableTable::Tighten(const visa::Instruction& inst, Port port, int index) {
  const visa::Operand& operand = inst[port];
  const int grf_bytes = kernel_.grf_bytes();
  int& alignment = variables_[index].alignment_bytes;
  int needed = port == Port::kFlag || operand.indirect ? 1 : SizeOf(operand.type);
  if (operand.file == File::kAddress && IsSend(inst.opcode)) {
    needed = visa::Abi::kDescriptorAlignment;
    uses_[index].is_descriptor = true;
  }
  if (operand.file == File::kGrf && (MovesWholeGrfs(inst.opcode) || IsBlockOperand(inst, port))) needed = grf_bytes;
  if (port == Port::kDst && !operand.indirect && operand.file != File::kFlag && alignment < grf_bytes) {
    const bool loose = kernel_.variables[ids_[index]].align_words == 1;
    if (IsWideProduct(inst.opcode) || (loose && inst.reads_accumulator()))
      needed = operand.file == File::kGrf ? grf_bytes : 16;
  }
  alignment = std::max(alignment, needed);
}

// The smallest that has room. In the address file, only a descriptor is of a uniform class.
int VariableTable::ClassOf(Use use, int size_bytes) const {
  const std::vector<visa::ClassDescription>& classes = kernel_.target->description().classes;
  const std::vector<visa::ClassId>& choices = kernel_.target->StorageOf(use.file).classes;
  int best = choices.front().index();
  for (const visa::ClassId id : choices) {
    const visa::ClassDescription& each = classes[id.index()];
    if (each.uniform && use.file == File::kAddress && !use.is_descriptor) continue;
    if (each.bits[mode_] >= 8 * size_bytes && each.bits[mode_] < classes[best].bits[mode_]) best = id.index();
  }
  return best;
}

void VariableTable::Finish() {
  // Neighbours are mostly alike.
  std::pair<Use, int> last_asked;
  int last_class = 0;
  for (int index = 0; index < Count(variables_); ++index) {
    host::Variable& variable = variables_[index];
    const File file = uses_[index].file;
    if (const std::pair asked(uses_[index], variable.size_bytes); std::exchange(last_asked, asked) != asked)
      last_class = ClassOf(asked.first, asked.second);
    variable.register_class = last_class;
    if (variable.fixed_byte != host::kNone) {
      // The argument area is declared whole, even in a mode that ends inside it.
      variable.size_bytes =
          std::min(variable.size_bytes, kernel_.target->FileBytes(file, kernel_.grf_count) - variable.fixed_byte);
    } else if (file != File::kAddress && variable.size_bytes >= (file == File::kFlag ? 3 : 4)) {
      // vISA starts anything of two words or more on a dword.
      variable.alignment_bytes = std::max(variable.alignment_bytes, 4);
    }
  }
}

}  // namespace spillway::g4
