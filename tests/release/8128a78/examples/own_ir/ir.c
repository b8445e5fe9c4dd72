#include "ir.h"

#include <stdio.h>
#include <stdlib.h>

void Fail(const char* message) {
  fprintf(stderr, "own_ir: %s\n", message);
  exit(1);
}

Operand Declare(Program* program, Space space, int words) {
  const int first = program->words[space];
  if (program->variable_count == kMaxVariables || first + words > kMaxWords) Fail("too many variables");
  program->words[space] += words;
  program->variables[program->variable_count] = (Variable){space, words};
  return (Operand){program->variable_count++, 0, words, space, first};
}

Operand Part(Operand whole, int offset, int words) {
  return (Operand){whole.variable, whole.offset + offset, words, whole.space, whole.word + offset};
}

int StartBlock(Program* program) {
  if (program->block_count == kMaxBlocks) Fail("too many blocks");
  program->starts[++program->block_count] = program->length;
  return program->block_count - 1;
}

void Emit(Program* program, Instruction instruction) {
  if (program->length == kMaxInstructions) Fail("too many instructions");
  program->code[program->length++] = instruction;
  program->starts[program->block_count] = program->length;
}
