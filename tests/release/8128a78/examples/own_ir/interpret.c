// Runs a program for one wave, before or after allocation. It knows nothing of Spillway.
#include "ir.h"

enum { kMaxSteps = 1000, kLongestResult = 256 };

typedef struct {
  uint32_t words[3][kMaxWords][kLanes];  // by Space. A scalar is in lane 0
  int sizes[3];
  uint32_t active;
  uint32_t waiting[kMaxBlocks + 1];
} Wave;

static uint32_t* At(Wave* wave, Operand operand, int word, int lane) {
  if (operand.word < 0 || operand.word + word >= wave->sizes[operand.space]) Fail("an operand is outside its file");
  return &wave->words[operand.space][operand.word + word][operand.space == kScalar ? 0 : lane];
}

static uint32_t Hash(uint32_t seed, uint32_t value) {
  const uint32_t product = (seed ^ value) * 2654435761U;
  return product ^ product >> 15;
}

static uint32_t Evaluate(Wave* wave, const Instruction* inst, int word, int lane) {
  switch (inst->opcode) {
    case kConstant:
      return inst->immediate;
    case kLaneId:
      return (uint32_t)lane;
    case kAdd:
      return *At(wave, inst->a, word, lane) + inst->immediate;
    case kMix:
      return 3 * *At(wave, inst->a, word, lane) + *At(wave, inst->b, word, lane);
    case kAnd:
      return *At(wave, inst->a, word, lane) & inst->immediate;
    case kLoad: {
      const uint32_t offset = inst->b.words != 0 ? 4 * *At(wave, inst->b, 0, lane) : 0;
      return Hash(*At(wave, inst->a, 1, lane), *At(wave, inst->a, 0, lane) + offset + (uint32_t)word);
    }
    default:
      return *At(wave, inst->a, word, lane);
  }
}

// Reads all the sources, and then writes.
static void Compute(Wave* wave, const Instruction* inst) {
  static uint32_t results[kLongestResult][kLanes];
  const uint32_t lanes = inst->result.space == kScalar ? 1 : inst->all_lanes ? UINT32_MAX : wave->active;
  for (int word = 0; word < inst->result.words; ++word) {
    for (int lane = 0; lane < kLanes; ++lane) results[word][lane] = Evaluate(wave, inst, word, lane);
  }
  for (int word = 0; word < inst->result.words; ++word) {
    for (int lane = 0; lane < kLanes; ++lane) {
      if (lanes >> lane & 1) *At(wave, inst->result, word, lane) = results[word][lane];
    }
  }
}

static void Export(Wave* wave, Operand value, uint32_t digests[kLanes]) {
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int word = 0; word < value.words && (wave->active >> lane & 1); ++word)
      digests[lane] = Hash(digests[lane], *At(wave, value, word, lane));
  }
}

// The active lanes in which `condition` is 0, or all of them if there is none, go to wait at a block.
static void Park(Wave* wave, Operand condition, uint32_t block) {
  uint32_t leaving = wave->active;
  for (int lane = 0; lane < kLanes && condition.words != 0; ++lane) {
    if (*At(wave, condition, 0, lane) != 0) leaving &= ~(1U << lane);
  }
  wave->waiting[block] |= leaving;
  wave->active &= ~leaving;
}

// Returns the next block.
static int RunBlock(Wave* wave, const Program* program, int block, uint32_t digests[kLanes]) {
  for (int i = program->starts[block]; i < program->starts[block + 1]; ++i) {
    const Instruction* inst = &program->code[i];
    switch (inst->opcode) {
      case kExport:
        Export(wave, inst->a, digests);
        break;
      case kIf:
      case kElse:
        Park(wave, inst->a, inst->immediate);
        return block + 1;
      case kLoop:
        Park(wave, inst->a, (uint32_t)block + 1);
        return wave->active != 0 ? (int)inst->immediate : block + 1;
      case kJoin:
        wave->active |= wave->waiting[block];
        wave->waiting[block] = 0;
        break;
      case kEnd:
        return program->block_count;
      default:
        Compute(wave, inst);
    }
  }
  return block + 1;
}

void Interpret(const Program* program, int scalar_registers, int vector_registers, uint32_t digests[kLanes]) {
  static Wave wave;
  wave = (Wave){.sizes = {scalar_registers, vector_registers, kMaxWords}, .active = UINT32_MAX};
  for (int lane = 0; lane < kLanes; ++lane) digests[lane] = 0;
  for (int block = 0, steps = 0; block < program->block_count; ++steps) {
    if (steps == kMaxSteps) Fail("the program does not end");
    block = RunBlock(&wave, program, block, digests);
  }
}
