// The functions of spillway_c.h.
#include <new>
#include <optional>

#include "regalloc/capi/structs.h"
#include "visa/support/id.h"

namespace host = spillway::host;

struct spillway_machine {
  host::Machine machine;
};

struct spillway_context {
  host::Allocator allocator;
  std::optional<host::Machine> machine;  // once there is a problem
  host::Problem problem;
  absl::Status flaw;  // the first failure to add to the problem, after which its numbering is not the caller's
  std::optional<host::Answer> answer;
  std::string text;

  // The last error. A fixed message needs no memory.
  std::string message;
  const char* fixed_message = nullptr;
  host::Culprit culprit;
  bool lost_an_item = false;  // an exception kept something out of the problem
};

namespace spillway::capi {
namespace {

spillway_status CodeOf(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
      return SPILLWAY_INVALID_ARGUMENT;
    case absl::StatusCode::kResourceExhausted:
      return SPILLWAY_DOES_NOT_FIT;
    case absl::StatusCode::kAborted:
      return SPILLWAY_GAVE_UP;
    case absl::StatusCode::kDataLoss:
      return SPILLWAY_WRONG_ANSWER;
    case absl::StatusCode::kFailedPrecondition:
      return SPILLWAY_OUT_OF_ORDER;
    default:
      return SPILLWAY_INTERNAL_ERROR;
  }
}

spillway_status Escape(spillway_context& context, spillway_status code, const char* message) {
  context.fixed_message = message;
  context.culprit = {};
  return code;
}

// Runs `work`, which returns a status, and keeps its error in the context.
template <typename Work>
spillway_status Guard(spillway_context* context, Work work) noexcept {
  if (context == nullptr) return SPILLWAY_INVALID_ARGUMENT;
  try {
    const absl::Status status = work();
    if (status.ok()) return SPILLWAY_OK;
    context->message = std::string(status.message());
    context->fixed_message = nullptr;
    context->culprit = host::CulpritOf(status);
    return CodeOf(status);
  } catch (const std::bad_alloc&) {
    return Escape(*context, SPILLWAY_OUT_OF_MEMORY, "out of memory");
  } catch (...) {
    return Escape(*context, SPILLWAY_INTERNAL_ERROR, "an unexpected exception, which is a bug in Spillway");
  }
}

absl::Status NeedProblem(const spillway_context& context) {
  if (context.lost_an_item) throw std::bad_alloc();  // for Guard to report again
  SPILLWAY_RETURN_IF_ERROR(context.flaw);
  return context.machine ? absl::OkStatus() : absl::FailedPreconditionError("there is no problem; call spillway_begin");
}

absl::Status NeedAnswer(const spillway_context& context) {
  return context.answer ? absl::OkStatus()
                        : absl::FailedPreconditionError("there is no answer; call spillway_allocate");
}

template <typename T>
auto Convert(const T* given, size_t size) -> decltype(FromC(*given)) {
  SPILLWAY_ASSIGN_OR_RETURN(const T copy, CopyIn(given, size));
  return FromC(copy);
}

template <typename T>
auto ConvertOrDefault(const T* given, size_t size) {
  return given == nullptr ? FromC(T{}) : Convert(given, size);
}

// Runs a change of the problem. If it fails in any way, so does all that needs the problem.
template <typename Work>
spillway_status Change(spillway_context* context, Work work) {
  return Guard(context, [&] {
    context->answer.reset();
    context->lost_an_item = true;
    context->flaw = work();
    context->lost_an_item = false;
    return context->flaw;
  });
}

// Ties a new item to those before it.
template <typename Item>
absl::Status Attach(const host::Problem& problem, Item& item) {
  if constexpr (std::is_same_v<Item, host::Block>) {
    item.first_instruction = Count(problem.instructions);
  } else if constexpr (std::is_same_v<Item, host::Instruction>) {
    if (problem.blocks.empty()) return BadInput("it needs a block before it");
    item.first_operand = Count(problem.operands);
  } else if constexpr (std::is_same_v<Item, host::Operand>) {
    if (problem.instructions.empty()) return BadInput("it needs an instruction before it");
  }
  return absl::OkStatus();
}

template <typename T, typename Item>
spillway_status Add(spillway_context* context, const T* given, size_t size, const char* noun,
                    std::vector<Item> host::Problem::*member) {
  if (const spillway_status code = Guard(context, [&] { return NeedProblem(*context); })) return code;
  return Change(context, [&] {
    std::vector<Item>& items = context->problem.*member;
    absl::StatusOr<Item> item = Convert(given, size);
    const absl::Status status = item.ok() ? Attach(context->problem, *item) : item.status();
    if (!status.ok()) return BadInput(noun, " ", items.size(), ": ", status.message());
    items.push_back(*std::move(item));
    return absl::OkStatus();
  });
}

template <typename T, typename Item>
spillway_status Get(spillway_context* context, int32_t index, T* wanted, size_t size, const char* noun,
                    std::vector<Item> host::Answer::*member) {
  return Guard(context, [&] {
    SPILLWAY_RETURN_IF_ERROR(NeedAnswer(*context));
    const std::vector<Item>& items = *context->answer.*member;
    if (index < 0 || index >= Count(items)) return BadInput("the answer has no ", noun, " ", index);
    return CopyOut(ToC(items[index]), wanted, size);
  });
}

template <typename Make>
spillway_status NewMachine(spillway_context* context, const char* text, spillway_machine** machine, Make make) {
  if (machine != nullptr) *machine = nullptr;
  return Guard(context, [&] {
    if (text == nullptr || machine == nullptr) return BadInput("the text and the place for the machine cannot be null");
    SPILLWAY_ASSIGN_OR_RETURN(const host::Machine made, make());
    *machine = new spillway_machine{made};
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace spillway::capi

namespace capi = spillway::capi;

spillway_status spillway_create(spillway_context** context) {
  if (context == nullptr) return SPILLWAY_INVALID_ARGUMENT;
  *context = nullptr;
  try {
    *context = new spillway_context;
    return SPILLWAY_OK;
  } catch (const std::bad_alloc&) {
    return SPILLWAY_OUT_OF_MEMORY;
  }
}

void spillway_destroy(spillway_context* context) { delete context; }

const char* spillway_error_message(const spillway_context* context) {
  if (context == nullptr) return "the context is null";
  return context->fixed_message != nullptr ? context->fixed_message : context->message.c_str();
}

int32_t spillway_error_instruction(const spillway_context* context) {
  return context == nullptr ? host::kNone : context->culprit.instruction;
}

int32_t spillway_error_variable(const spillway_context* context) {
  return context == nullptr ? host::kNone : context->culprit.variable;
}

spillway_status spillway_machine_builtin(spillway_context* context, const char* name, spillway_machine** machine) {
  return capi::NewMachine(context, name, machine, [&] { return host::Machine::Builtin(name); });
}

spillway_status spillway_machine_from_json(spillway_context* context, const char* text, size_t length,
                                           spillway_machine** machine) {
  return capi::NewMachine(context, text, machine, [&] { return host::Machine::FromJson({text, length}); });
}

void spillway_machine_destroy(spillway_machine* machine) { delete machine; }

int32_t spillway_find_mode(const spillway_machine* machine, const char* name) {
  return machine == nullptr || name == nullptr ? host::kNone : machine->machine.FindMode(name);
}

int32_t spillway_find_file(const spillway_machine* machine, const char* name) {
  return machine == nullptr || name == nullptr ? host::kNone : machine->machine.FindFile(name);
}

int32_t spillway_find_class(const spillway_machine* machine, const char* name) {
  return machine == nullptr || name == nullptr ? host::kNone : machine->machine.FindClass(name);
}

spillway_status spillway_machine_shape(spillway_context* context, const spillway_machine* machine, int32_t mode,
                                       const spillway_variable* variable, size_t variable_size, spillway_shape* shape,
                                       size_t shape_size) {
  return capi::Guard(context, [&] {
    if (machine == nullptr) return spillway::BadInput("the machine is null");
    SPILLWAY_ASSIGN_OR_RETURN(const host::Variable asked, capi::Convert(variable, variable_size));
    SPILLWAY_ASSIGN_OR_RETURN(const host::Machine::Shape found, machine->machine.ShapeOf(asked, mode));
    return capi::CopyOut(spillway_shape{found.file, found.size_bytes, found.alignment_bytes}, shape, shape_size);
  });
}

spillway_status spillway_machine_spill_sizes(spillway_context* context, const spillway_machine* machine, int32_t file,
                                             int32_t* sizes, int32_t* count) {
  return capi::Guard(context, [&] {
    if (machine == nullptr || sizes == nullptr || count == nullptr)
      return spillway::BadInput("the machine, the sizes and their count cannot be null");
    const std::vector<int> found = machine->machine.SpillSizes(file);
    const int room = std::exchange(*count, spillway::Count(found));
    if (room < *count) return spillway::BadInput("there are ", *count, " sizes, and room for ", room);
    std::ranges::copy(found, sizes);
    return absl::OkStatus();
  });
}

spillway_status spillway_begin(spillway_context* context, const spillway_machine* machine,
                               const spillway_problem* problem, size_t size) {
  return capi::Change(context, [&] {
    if (machine == nullptr) return spillway::BadInput("the machine is null");
    SPILLWAY_ASSIGN_OR_RETURN(context->problem, capi::ConvertOrDefault(problem, size));
    context->machine = machine->machine;
    return absl::OkStatus();
  });
}

spillway_status spillway_add_file_settings(spillway_context* context, const spillway_file_settings* settings,
                                           size_t size) {
  return capi::Add(context, settings, size, "file settings", &host::Problem::files);
}

spillway_status spillway_add_block(spillway_context* context, const spillway_block* block, size_t size) {
  return capi::Add(context, block, size, "block", &host::Problem::blocks);
}

spillway_status spillway_add_edge(spillway_context* context, const spillway_edge* edge, size_t size) {
  return capi::Add(context, edge, size, "edge", &host::Problem::edges);
}

spillway_status spillway_add_variable(spillway_context* context, const spillway_variable* variable, size_t size) {
  return capi::Add(context, variable, size, "variable", &host::Problem::variables);
}

spillway_status spillway_add_instruction(spillway_context* context, const spillway_instruction* instruction,
                                         size_t size) {
  return capi::Add(context, instruction, size, "instruction", &host::Problem::instructions);
}

spillway_status spillway_add_operand(spillway_context* context, const spillway_operand* operand, size_t size) {
  return capi::Add(context, operand, size, "operand", &host::Problem::operands);
}

spillway_status spillway_add_tie(spillway_context* context, const spillway_tie* tie, size_t size) {
  return capi::Add(context, tie, size, "tie", &host::Problem::ties);
}

spillway_status spillway_add_clobber(spillway_context* context, const spillway_clobber* clobber, size_t size) {
  return capi::Add(context, clobber, size, "clobber", &host::Problem::clobbers);
}

spillway_status spillway_add_preference(spillway_context* context, const spillway_preference* preference, size_t size) {
  return capi::Add(context, preference, size, "preference", &host::Problem::preferences);
}

spillway_status spillway_add_ordering(spillway_context* context, const spillway_ordering* ordering, size_t size) {
  return capi::Add(context, ordering, size, "ordering", &host::Problem::orderings);
}

spillway_status spillway_to_text(spillway_context* context, const char** text) {
  return capi::Guard(context, [&] {
    if (text == nullptr) return spillway::BadInput("the place for the text is null");
    SPILLWAY_RETURN_IF_ERROR(capi::NeedProblem(*context));
    context->text = ToText(*context->machine, context->problem);
    *text = context->text.c_str();
    return absl::OkStatus();
  });
}

spillway_status spillway_from_text(spillway_context* context, const char* text, size_t length) {
  return capi::Guard(context, [&] {
    if (text == nullptr) return spillway::BadInput("the text is null");
    SPILLWAY_ASSIGN_OR_RETURN(auto read, host::FromText({text, length}));
    context->machine = read.first;
    context->problem = std::move(read.second);
    context->flaw = absl::OkStatus();
    context->lost_an_item = false;
    context->answer.reset();
    return absl::OkStatus();
  });
}

spillway_status spillway_allocate(spillway_context* context, const spillway_options* options, size_t size) {
  return capi::Guard(context, [&] {
    context->answer.reset();
    SPILLWAY_RETURN_IF_ERROR(capi::NeedProblem(*context));
    SPILLWAY_ASSIGN_OR_RETURN(const host::Options asked, capi::ConvertOrDefault(options, size));
    SPILLWAY_ASSIGN_OR_RETURN(context->answer, context->allocator.Allocate(*context->machine, context->problem, asked));
    return absl::OkStatus();
  });
}

spillway_status spillway_check(spillway_context* context) {
  return capi::Guard(context, [&] {
    SPILLWAY_RETURN_IF_ERROR(capi::NeedAnswer(*context));
    return Check(*context->machine, context->problem, *context->answer);
  });
}

spillway_status spillway_get_answer(spillway_context* context, spillway_answer* answer, size_t size) {
  return capi::Guard(context, [&] {
    SPILLWAY_RETURN_IF_ERROR(capi::NeedAnswer(*context));
    return capi::CopyOut(capi::ToC(*context->answer), answer, size);
  });
}

spillway_status spillway_get_place(spillway_context* context, int32_t operand, spillway_place* place) {
  return capi::Get(context, operand, place, sizeof *place, "operand", &host::Answer::places);
}

spillway_status spillway_get_order(spillway_context* context, int32_t position, int32_t* instruction) {
  return capi::Get(context, position, instruction, sizeof *instruction, "position", &host::Answer::order);
}

spillway_status spillway_get_edit(spillway_context* context, int32_t index, spillway_edit* edit, size_t size) {
  return capi::Get(context, index, edit, size, "edit", &host::Answer::edits);
}

spillway_status spillway_get_part(spillway_context* context, int32_t index, spillway_part* part, size_t size) {
  return capi::Get(context, index, part, size, "part", &host::Answer::parts);
}

spillway_status spillway_get_repeat_place(spillway_context* context, int32_t index, spillway_place* place) {
  return capi::Get(context, index, place, sizeof *place, "repeat place", &host::Answer::repeat_places);
}

spillway_status spillway_get_home(spillway_context* context, int32_t variable, spillway_home* home, size_t size) {
  return capi::Get(context, variable, home, size, "variable", &host::Answer::homes);
}

spillway_status spillway_get_file(spillway_context* context, int32_t file, spillway_file_answer* answer, size_t size) {
  return capi::Get(context, file, answer, size, "file", &host::Answer::files);
}
