// The glue: describes a program to Spillway, and rewrites it with the answer.
#include <spillway/spillway_c.h>
#include <stdio.h>

#include "ir.h"

enum { kWordBytes = 4 };

typedef struct {
  spillway_context* context;
  spillway_machine* machine;
  int sgprs;  // the number of that file
} Glue;

static void Must(const Glue* glue, spillway_status status) {
  if (status != SPILLWAY_OK) Fail(spillway_error_message(glue->context));
}

// The class brings the file, the size, the alignment, and the route along which the variable is spilled.
static void DescribeVariable(const Glue* glue, Variable variable) {
  static const char* const kClasses[2][17] = {
      {[1] = "SReg_32", [2] = "SReg_64", [4] = "SReg_128", [8] = "SReg_256", [16] = "SReg_512"},
      {[1] = "VReg_32", [2] = "VReg_64", [4] = "VReg_128", [8] = "VReg_256", [16] = "VReg_512"}};
  const char* name = kClasses[variable.space][variable.words];
  const spillway_variable described = {.register_class = spillway_find_class(glue->machine, name)};
  spillway_add_variable(glue->context, &described, sizeof described);
}

static void DescribeOperand(const Glue* glue, Operand operand, int32_t effect) {
  const spillway_operand described = {.variable = operand.variable,
                                      .offset = operand.offset * kWordBytes,
                                      .size = operand.words * kWordBytes,
                                      .effect = effect};
  if (operand.words != 0) spillway_add_operand(glue->context, &described, sizeof described);
}

static int32_t KindOf(Opcode opcode) {
  if (opcode == kCopy) return SPILLWAY_INSTRUCTION_COPY;
  if (opcode == kJoin) return SPILLWAY_INSTRUCTION_JOIN;
  const bool branches = opcode == kIf || opcode == kElse || opcode == kLoop || opcode == kEnd;
  return branches ? SPILLWAY_INSTRUCTION_BRANCH : SPILLWAY_INSTRUCTION_ORDINARY;
}

static void DescribeInstruction(const Glue* glue, const Instruction* inst) {
  const spillway_instruction described = {.kind = KindOf(inst->opcode),
                                          .repeatable = inst->opcode == kConstant || inst->opcode == kLaneId};
  spillway_add_instruction(glue->context, &described, sizeof described);
  DescribeOperand(glue, inst->a, SPILLWAY_EFFECT_READ);
  DescribeOperand(glue, inst->b, SPILLWAY_EFFECT_READ);
  DescribeOperand(glue, inst->result, SPILLWAY_EFFECT_WRITE);
}

static void AddEdge(const Glue* glue, int from, int to, int32_t kind) {
  const spillway_edge edge = {from, to, kind};
  spillway_add_edge(glue->context, &edge, sizeof edge);
}

static void DescribeEdges(const Glue* glue, int block, const Instruction* last) {
  const int target = (int)last->immediate;
  switch (last->opcode) {
    case kIf:
      AddEdge(glue, block, block + 1, SPILLWAY_EDGE_BOTH);
      AddEdge(glue, block, target, SPILLWAY_EDGE_CHANNELS);
      break;
    case kElse:
      AddEdge(glue, block, block + 1, SPILLWAY_EDGE_THREAD);
      AddEdge(glue, block, target, SPILLWAY_EDGE_CHANNELS);
      break;
    case kLoop:
      AddEdge(glue, block, target, SPILLWAY_EDGE_BOTH);
      AddEdge(glue, block, block + 1, SPILLWAY_EDGE_CHANNELS);
      AddEdge(glue, block, block + 1, SPILLWAY_EDGE_THREAD);
      break;
    case kEnd:
      break;
    default:
      AddEdge(glue, block, block + 1, SPILLWAY_EDGE_BOTH);
  }
}

// A failure of any of these calls comes back from spillway_allocate.
static void Describe(const Glue* glue, const Program* program) {
  spillway_begin(glue->context, glue->machine, NULL, 0);
  for (int i = 0; i < program->variable_count; ++i) DescribeVariable(glue, program->variables[i]);
  for (int block = 0; block < program->block_count; ++block) {
    const spillway_block described = {0};
    spillway_add_block(glue->context, &described, sizeof described);
    const int end = program->starts[block + 1];
    for (int i = program->starts[block]; i < end; ++i) DescribeInstruction(glue, &program->code[i]);
    DescribeEdges(glue, block, &program->code[end - 1]);
  }
}

static Operand Physical(const Glue* glue, spillway_place place, int words) {
  if (place.kind == SPILLWAY_PLACE_MEMORY) return (Operand){.words = words, kMemory, place.byte / kWordBytes};
  return (Operand){.words = words, place.file == glue->sgprs ? kScalar : kVector, place.number};
}

typedef spillway_status (*GetPlace)(spillway_context*, int32_t, spillway_place*);

// Gives the operands their places, which start at `*next`, in the order in which they were described.
static Instruction Placed(const Glue* glue, Instruction inst, GetPlace get, int* next) {
  Operand* const operands[] = {&inst.a, &inst.b, &inst.result};
  for (int i = 0; i < 3; ++i) {
    if (operands[i]->words == 0) continue;
    spillway_place place;
    Must(glue, get(glue->context, (*next)++, &place));
    *operands[i] = Physical(glue, place, operands[i]->words);
  }
  return inst;
}

// Returns whether the instruction after the edit is dropped.
static bool ApplyEdit(const Glue* glue, spillway_edit edit, const Program* program, Program* out, Counts* counts) {
  if (edit.kind == SPILLWAY_EDIT_DROP_COPY || edit.kind == SPILLWAY_EDIT_DROP_DEFINITION) {
    counts->dropped_copies += edit.kind == SPILLWAY_EDIT_DROP_COPY;
    return true;
  }
  Instruction inst = {.opcode = kCopy};
  if (edit.kind == SPILLWAY_EDIT_REPEAT) {
    inst = Placed(glue, program->code[edit.instruction], spillway_get_repeat_place, &edit.first_place);
  } else {
    inst.a = Physical(glue, edit.from, edit.size_bytes / kWordBytes);
    inst.result = Physical(glue, edit.to, edit.size_bytes / kWordBytes);
  }
  inst.all_lanes = true;
  Emit(out, inst);
  counts->scalar_spills += edit.kind == SPILLWAY_EDIT_SPILL && inst.a.space == kScalar && inst.result.space == kVector;
  counts->vector_spills += edit.kind == SPILLWAY_EDIT_SPILL && inst.a.space == kVector && inst.result.space == kMemory;
  counts->fills += edit.kind == SPILLWAY_EDIT_FILL;
  counts->repeats += edit.kind == SPILLWAY_EDIT_REPEAT;
  return false;
}

static Counts Rewrite(const Glue* glue, const Program* program, Program* out) {
  spillway_answer answer;
  Must(glue, spillway_get_answer(glue->context, &answer, sizeof answer));
  Counts counts = {.spill_bytes = answer.spill_bytes};
  int next_edit = 0;
  int next_operand = 0;
  for (int block = 0; block < program->block_count; ++block) {
    StartBlock(out);
    const int end = program->starts[block + 1];
    for (int i = program->starts[block]; i <= end; ++i) {
      bool dropped = false;
      for (; next_edit < answer.edit_count; ++next_edit) {
        spillway_edit edit;
        Must(glue, spillway_get_edit(glue->context, next_edit, &edit, sizeof edit));
        if (edit.block != block || edit.before != i) break;
        dropped |= ApplyEdit(glue, edit, program, out, &counts);
      }
      if (i == end) break;
      const Instruction placed = Placed(glue, program->code[i], spillway_get_place, &next_operand);
      if (!dropped) Emit(out, placed);
    }
  }
  return counts;
}

static void WriteProblem(const Glue* glue, const char* path) {
  const char* text = NULL;
  Must(glue, spillway_to_text(glue->context, &text));
  FILE* file = fopen(path, "w");
  if (file == NULL || fputs(text, file) < 0 || fclose(file) != 0) Fail("cannot write the problem");
}

Counts Allocate(const Program* program, Program* out, const char* report) {
  Glue glue = {0};
  if (spillway_create(&glue.context) != SPILLWAY_OK) Fail("out of memory");
  Must(&glue, spillway_machine_builtin(glue.context, "GFX10", &glue.machine));
  glue.sgprs = spillway_find_file(glue.machine, "sgpr");

  Describe(&glue, program);
  if (report != NULL) WriteProblem(&glue, report);
  Must(&glue, spillway_allocate(glue.context, NULL, 0));
  Must(&glue, spillway_check(glue.context));
  const Counts counts = Rewrite(&glue, program, out);

  spillway_machine_destroy(glue.machine);
  spillway_destroy(glue.context);
  return counts;
}
