// The front end. It writes this, where s and v are arrays of tuples of four words:
//
//   s[i] = load(base_i); v[i] = load(base_i + lane); trips = (lane & 3) + 1
//   do {
//     if (sum & 4) { v[i] = mix(v[i], s[i]), for even i } else { v[i] = mix(v[i], sum), for odd i }
//     sum = mix(sum, every s[i] and v[i]); s[i] += 1
//   } while (--trips)
//   export sum, every s[i] and v[i]
#include "ir.h"

enum { kMaxTuples = 128 };
enum { kEntry, kHeader, kThen, kOtherwise, kLatch, kExit };

typedef struct {
  Program* program;
  Operand scalars[kMaxTuples], vectors[kMaxTuples];
  int scalar_count, vector_count;
  Operand sum, trips, salt;
} Kernel;

static void Mix(Kernel* k, Operand result, Operand a, Operand b) {
  Emit(k->program, (Instruction){kMix, .result = result, .a = a, .b = b});
}

static void Add(Kernel* k, Operand value, uint32_t addend) {
  Emit(k->program, (Instruction){kAdd, .result = value, .a = value, .immediate = addend});
}

// Computes a new variable.
static Operand Define(Kernel* k, Space space, int words, Instruction instruction) {
  instruction.result = Declare(k->program, space, words);
  Emit(k->program, instruction);
  return instruction.result;
}

static void LoadTuples(Kernel* k) {
  const Operand lane = Define(k, kVector, 1, (Instruction){.opcode = kLaneId});
  const Operand base = Define(k, kScalar, 2, (Instruction){kConstant, .immediate = 0x1000});
  k->salt = Define(k, kScalar, 1, (Instruction){kConstant, .immediate = 77});
  for (int i = 0; i < k->scalar_count; ++i) {
    k->scalars[i] = Define(k, kScalar, 4, (Instruction){kLoad, .a = base});
    Add(k, Part(base, 0, 1), 4);
  }
  for (int i = 0; i < k->vector_count; ++i) {
    k->vectors[i] = Define(k, kVector, 4, (Instruction){kLoad, .a = base, .b = lane});
    Add(k, Part(base, 0, 1), 4 * kLanes);
  }
  k->trips = Define(k, kVector, 1, (Instruction){kAnd, .a = lane, .immediate = 3});
  Add(k, k->trips, 1);
  k->sum = Define(k, kVector, 1, (Instruction){kCopy, .a = lane});
}

static void Branch(Kernel* k) {
  const Operand condition = Define(k, kVector, 1, (Instruction){kAnd, .a = k->sum, .immediate = 4});
  Emit(k->program, (Instruction){kIf, .a = condition, .immediate = kOtherwise});
  for (int odd = 0; odd < 2; ++odd) {
    StartBlock(k->program);
    if (odd) Emit(k->program, (Instruction){.opcode = kJoin});
    for (int i = odd; i < k->vector_count; i += 2) {
      const Operand other = odd ? k->sum : Part(k->scalars[i % k->scalar_count], i % 4, 1);
      Mix(k, Part(k->vectors[i], i % 3, 1), Part(k->vectors[i], 3, 1), other);
    }
    if (!odd) Emit(k->program, (Instruction){kElse, .immediate = kLatch});
  }
}

static void Accumulate(Kernel* k) {
  for (int i = 0; i < k->scalar_count; ++i) {
    Mix(k, k->sum, k->sum, Part(k->scalars[i], i % 4, 1));
    Add(k, Part(k->scalars[i], (i + 1) % 4, 1), 1);
  }
  for (int i = 0; i < k->vector_count; ++i) Mix(k, k->sum, k->sum, Part(k->vectors[i], i % 3, 1));
}

void BuildKernel(Program* program, int scalar_tuples, int vector_tuples) {
  if (scalar_tuples < 1 || scalar_tuples > kMaxTuples || vector_tuples < 1 || vector_tuples > kMaxTuples)
    Fail("a kernel has from 1 to 128 tuples of each kind");
  Kernel k = {program, .scalar_count = scalar_tuples, .vector_count = vector_tuples};
  StartBlock(program);
  LoadTuples(&k);

  StartBlock(program);
  Branch(&k);

  StartBlock(program);
  Emit(program, (Instruction){.opcode = kJoin});
  Accumulate(&k);
  Add(&k, k.trips, UINT32_MAX);
  Emit(program, (Instruction){kLoop, .a = k.trips, .immediate = kHeader});

  StartBlock(program);
  Emit(program, (Instruction){.opcode = kJoin});
  Mix(&k, k.sum, k.sum, k.salt);
  Emit(program, (Instruction){kExport, .a = k.sum});
  for (int i = 0; i < scalar_tuples; ++i) Emit(program, (Instruction){kExport, .a = k.scalars[i]});
  for (int i = 0; i < vector_tuples; ++i) Emit(program, (Instruction){kExport, .a = k.vectors[i]});
  Emit(program, (Instruction){.opcode = kEnd});
}
