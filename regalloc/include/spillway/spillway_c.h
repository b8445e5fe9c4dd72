// Register allocation for a compiler that has an IR of its own, in C99. docs/embedding.md is the guide, and problem.h
// and answer.h say what the fields of the same names mean.
//
// Zero is the default of every field. A struct is passed with its size, so that later releases can add fields at its
// end: a program that does not know them gets the defaults, and a library that does not know them refuses any but zero.
// Flags are 0 or 1. Nothing throws, prints or aborts, and a null pointer is an error unless a comment allows it.
#ifndef SPILLWAY_SPILLWAY_C_H_
#define SPILLWAY_SPILLWAY_C_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spillway_status {
  SPILLWAY_OK = 0,
  SPILLWAY_INVALID_ARGUMENT = 1,  // such as a malformed problem
  SPILLWAY_DOES_NOT_FIT = 2,      // the machine is too small
  SPILLWAY_GAVE_UP = 3,           // see give_up_above
  SPILLWAY_WRONG_ANSWER = 4,      // from spillway_check
  SPILLWAY_OUT_OF_ORDER = 5,      // there is no problem yet, or no answer to it
  SPILLWAY_OUT_OF_MEMORY = 6,
  SPILLWAY_INTERNAL_ERROR = 7
} spillway_status;

enum { SPILLWAY_NONE = -1 };

// A context holds one problem, its answer and the last error, and keeps its memory from one problem to the next. It
// serves one thread at a time; separate ones share nothing.
typedef struct spillway_context spillway_context;

spillway_status spillway_create(spillway_context** context);
void spillway_destroy(spillway_context* context);  // which may be null

// Of the last call that failed. The text lasts until the next one does.
const char* spillway_error_message(const spillway_context* context);
// What that error is about, or SPILLWAY_NONE.
int32_t spillway_error_instruction(const spillway_context* context);
int32_t spillway_error_variable(const spillway_context* context);

// A machine is immutable, so threads can share it. The context only takes the error.
typedef struct spillway_machine spillway_machine;

spillway_status spillway_machine_builtin(spillway_context* context, const char* name, spillway_machine** machine);
spillway_status spillway_machine_from_json(spillway_context* context, const char* text, size_t length,
                                           spillway_machine** machine);
void spillway_machine_destroy(spillway_machine* machine);  // which may be null, or in use by a problem

// Each gives SPILLWAY_NONE for a name that the machine does not have, or a null pointer.
int32_t spillway_find_mode(const spillway_machine* machine, const char* name);
int32_t spillway_find_file(const spillway_machine* machine, const char* name);
int32_t spillway_find_class(const spillway_machine* machine, const char* name);

typedef struct spillway_shape {
  int32_t file, size_bytes, alignment_bytes;
} spillway_shape;

// What its class, size and alignment make of a variable. `mode` may be SPILLWAY_NONE, for the machine's default.
struct spillway_variable;
spillway_status spillway_machine_shape(spillway_context* context, const spillway_machine* machine, int32_t mode,
                                       const struct spillway_variable* variable, size_t variable_size,
                                       spillway_shape* shape, size_t shape_size);
// For the file's settings; see Machine::SpillSizes. `count` comes in as the room in `sizes`, and goes out as the number
// of sizes. Too little room is an error, and 10 is always enough.
spillway_status spillway_machine_spill_sizes(spillway_context* context, const spillway_machine* machine, int32_t file,
                                             int32_t* sizes, int32_t* count);

// The problem.

enum { SPILLWAY_EDGE_BOTH, SPILLWAY_EDGE_CHANNELS, SPILLWAY_EDGE_THREAD, SPILLWAY_EDGE_SKIP };
enum { SPILLWAY_CHANNELS_DEFAULT, SPILLWAY_CHANNELS_ACTIVE, SPILLWAY_CHANNELS_ALL };
enum { SPILLWAY_INPUT_NO, SPILLWAY_INPUT_FOR_ALL, SPILLWAY_INPUT_FOR_ACTIVE };
enum { SPILLWAY_SPILLING_ALLOWED, SPILLWAY_SPILLING_ONLY_AT_CALLS, SPILLWAY_SPILLING_NEVER, SPILLWAY_SPILLING_ALWAYS };
enum { SPILLWAY_EFFECT_READ, SPILLWAY_EFFECT_WRITE, SPILLWAY_EFFECT_MAY_WRITE, SPILLWAY_EFFECT_KILL };
enum { SPILLWAY_REACH_NAMED, SPILLWAY_REACH_INDIRECT, SPILLWAY_REACH_IMPLIED };
enum {
  SPILLWAY_OVERLAP_ANY,
  SPILLWAY_OVERLAP_APART,
  SPILLWAY_OVERLAP_EXACT,
  SPILLWAY_OVERLAP_IN_PLACE,
  SPILLWAY_OVERLAP_HALVES
};
enum {
  SPILLWAY_INSTRUCTION_ORDINARY,
  SPILLWAY_INSTRUCTION_COPY,
  SPILLWAY_INSTRUCTION_JOIN,
  SPILLWAY_INSTRUCTION_BRANCH,
  SPILLWAY_INSTRUCTION_CALL,
  SPILLWAY_INSTRUCTION_SUBROUTINE_CALL,
  SPILLWAY_INSTRUCTION_SUBROUTINE_RETURN,
  SPILLWAY_INSTRUCTION_PARALLEL_COPY
};
enum {
  SPILLWAY_MEMORY_UNUSED,
  SPILLWAY_MEMORY_LOAD,
  SPILLWAY_MEMORY_STORE,
  SPILLWAY_MEMORY_UPDATE,
  SPILLWAY_MEMORY_BARRIER
};

// Register r is bit r % 64 of word r / 64. This struct never grows.
typedef struct spillway_mask {
  uint64_t words[8];
} spillway_mask;

// A field `has_x` says that `x` is given. Without it, `x` must be 0, and has the default of problem.h.
typedef struct spillway_problem {
  int32_t has_mode, mode;
  int32_t skips_empty_blocks;
} spillway_problem;

typedef struct spillway_file_settings {
  spillway_mask reserved, avoided, kept_by_calls, must_save, overwritten_by_subroutines;
  const int32_t* spill_sizes;  // may be null if the count is 0
  const char* register_name;   // may be null
  int32_t spill_size_count;
  int32_t file;
  int32_t has_spare_register_above_bytes, spare_register_above_bytes;
  int32_t masked_spill_bytes, masked_spills_need_addresses;
  int32_t register_bytes, counts_bits;
  int32_t has_widest_spill, widest_spill;
} spillway_file_settings;

typedef struct spillway_block {
  float frequency;
  int32_t starts_subroutine;
} spillway_block;

typedef struct spillway_edge {
  int32_t from, to;
  int32_t kind;  // SPILLWAY_EDGE_*
} spillway_edge;

typedef struct spillway_variable {
  int32_t register_class;
  int32_t size_bytes, alignment_bytes;
  int32_t has_fixed_byte, fixed_byte;
  int32_t input, spilling, channels;  // SPILLWAY_INPUT_*, SPILLWAY_SPILLING_*, SPILLWAY_CHANNELS_*
} spillway_variable;

typedef struct spillway_instruction {
  int32_t kind;  // SPILLWAY_INSTRUCTION_*
  int32_t repeatable, conditional, bypasses_read_ports;
  int32_t callee;  // 0 for none
  int32_t has_latency, latency;
  int32_t has_issue, issue;
  int32_t memory, address_space;  // SPILLWAY_MEMORY_*, and a number of the host's choice
} spillway_instruction;

typedef struct spillway_operand {
  int32_t variable;
  int32_t offset, size;
  int32_t effect, reach;      // SPILLWAY_EFFECT_*, SPILLWAY_REACH_*
  int32_t channels, overlap;  // SPILLWAY_CHANNELS_*, SPILLWAY_OVERLAP_*
  int32_t has_registers, lowest_register, highest_register;
  int32_t period, header, pitch, first_channel;
  int32_t has_read_port, read_port;
  int32_t is_float, stays, may_spill_masked;
  int32_t unused;  // must be 0
  uint64_t pattern;
} spillway_operand;

typedef struct spillway_tie {
  int32_t source, result;
} spillway_tie;

typedef struct spillway_clobber {
  spillway_mask registers;
  int32_t instruction, file;
} spillway_clobber;

typedef struct spillway_preference {
  int32_t variable, first_register;
} spillway_preference;

typedef struct spillway_ordering {
  int32_t first, second;
  int32_t adjacent;
} spillway_ordering;

// Starts an empty problem in place of the last. `problem` may be null, for the defaults.
spillway_status spillway_begin(spillway_context* context, const spillway_machine* machine,
                               const spillway_problem* problem, size_t size);

// Each kind of item is numbered from 0, in the order of these calls. An instruction goes at the end of the last block,
// and an operand at the end of the last instruction. Everything is copied. After a failure, every call on this problem
// repeats it, so it is enough to test spillway_allocate.
spillway_status spillway_add_file_settings(spillway_context* context, const spillway_file_settings* settings,
                                           size_t size);
spillway_status spillway_add_block(spillway_context* context, const spillway_block* block, size_t size);
spillway_status spillway_add_edge(spillway_context* context, const spillway_edge* edge, size_t size);
spillway_status spillway_add_variable(spillway_context* context, const spillway_variable* variable, size_t size);
spillway_status spillway_add_instruction(spillway_context* context, const spillway_instruction* instruction,
                                         size_t size);
spillway_status spillway_add_operand(spillway_context* context, const spillway_operand* operand, size_t size);
spillway_status spillway_add_tie(spillway_context* context, const spillway_tie* tie, size_t size);
spillway_status spillway_add_clobber(spillway_context* context, const spillway_clobber* clobber, size_t size);
spillway_status spillway_add_preference(spillway_context* context, const spillway_preference* preference, size_t size);
spillway_status spillway_add_ordering(spillway_context* context, const spillway_ordering* ordering, size_t size);

// The problem with its machine, as `spillsim replay` reads it. The text ends in a 0, and lasts until the next such
// call.
spillway_status spillway_to_text(spillway_context* context, const char** text);
// Takes the place of the last problem, if it succeeds.
spillway_status spillway_from_text(spillway_context* context, const char* text, size_t length);

// The answer. It lasts until the problem changes or is allocated again.

enum { SPILLWAY_PLACE_NOWHERE, SPILLWAY_PLACE_REGISTER, SPILLWAY_PLACE_MEMORY };
enum {
  SPILLWAY_EDIT_SPILL,
  SPILLWAY_EDIT_FILL,
  SPILLWAY_EDIT_MOVE,
  SPILLWAY_EDIT_REPEAT,
  SPILLWAY_EDIT_DROP_COPY,
  SPILLWAY_EDIT_DROP_DEFINITION
};

typedef struct spillway_options {
  int32_t linear;
  int32_t has_give_up_above;
  double give_up_above;
  int32_t reorder;
  int32_t unused;  // must be 0
} spillway_options;

typedef struct spillway_answer {
  int32_t operand_count, edit_count, variable_count, file_count;
  int32_t spill_bytes;
  int32_t order_count;  // 0 if no instruction has moved
} spillway_answer;

// This struct never grows.
typedef struct spillway_place {
  int32_t kind;  // SPILLWAY_PLACE_*
  int32_t file, number, byte;
} spillway_place;

typedef struct spillway_edit {
  int32_t kind;  // SPILLWAY_EDIT_*
  int32_t masked;
  int32_t block, before, instruction;
  spillway_place from, to;
  int32_t size_bytes;
  int32_t first_part, part_count;
  int32_t first_place;
  int32_t address_register;
} spillway_edit;

typedef struct spillway_part {
  int32_t variable, offset, size, at;
} spillway_part;

typedef struct spillway_home {
  spillway_place place;
  int32_t wanders;
} spillway_home;

typedef struct spillway_file_answer {
  spillway_mask used, reserved;
  int32_t spare_register, available, peak_pressure;
  int32_t unused;
} spillway_file_answer;

// `options` may be null, for the defaults.
spillway_status spillway_allocate(spillway_context* context, const spillway_options* options, size_t size);
// Proves the answer right, with no analysis of the allocator's.
spillway_status spillway_check(spillway_context* context);

spillway_status spillway_get_answer(spillway_context* context, spillway_answer* answer, size_t size);
spillway_status spillway_get_place(spillway_context* context, int32_t operand, spillway_place* place);
spillway_status spillway_get_order(spillway_context* context, int32_t position, int32_t* instruction);
spillway_status spillway_get_edit(spillway_context* context, int32_t index, spillway_edit* edit, size_t size);
spillway_status spillway_get_part(spillway_context* context, int32_t index, spillway_part* part, size_t size);
spillway_status spillway_get_repeat_place(spillway_context* context, int32_t index, spillway_place* place);
spillway_status spillway_get_home(spillway_context* context, int32_t variable, spillway_home* home, size_t size);
spillway_status spillway_get_file(spillway_context* context, int32_t file, spillway_file_answer* answer, size_t size);

#ifdef __cplusplus
}
#endif

#endif  // SPILLWAY_SPILLWAY_C_H_
