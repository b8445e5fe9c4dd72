// A small IR for a GPU with scalar and vector registers of 32 bits, such as GFX10.
#ifndef OWN_IR_IR_H_
#define OWN_IR_IR_H_

#include <stdbool.h>
#include <stdint.h>

enum { kLanes = 32, kMaxVariables = 1024, kMaxInstructions = 8192, kMaxBlocks = 16, kMaxWords = 1024 };

// A scalar word has one value. A word of the other two has one for each lane.
typedef enum { kScalar, kVector, kMemory } Space;

typedef struct {
  Space space;
  int words;  // 1, 2, 4, 8 or 16
} Variable;

// Some words of a variable.
typedef struct {
  int variable;
  int offset;
  int words;  // 0 for no operand
  Space space;
  int word;  // where they are. Before allocation, each variable has registers of its own
} Operand;

// A vector result is written for the active lanes. A scalar one is written even if no lane is active.
typedef enum {
  kConstant,  // result = immediate
  kLaneId,    // result = the lane's number
  kAdd,       // result = a + immediate
  kMix,       // result = 3 * a + b
  kAnd,       // result = a & immediate
  kCopy,      // result = a
  kLoad,      // result = the words at the 64-bit address a, plus b if there is one
  kExport,    // sends out a
  kIf,        // lanes with a == 0 wait at block `immediate`
  kElse,      // all active lanes wait at block `immediate`
  kLoop,      // lanes with a != 0 go back to block `immediate`, and the others wait at the next block
  kJoin,      // wakes the lanes that wait at this block
  kEnd
} Opcode;

typedef struct {
  Opcode opcode;
  Operand result, a, b;
  uint32_t immediate;
  bool all_lanes;  // it ignores the execution mask
} Instruction;

typedef struct {
  Variable variables[kMaxVariables];
  int variable_count;
  int words[2];  // of the scalar and the vector variables
  Instruction code[kMaxInstructions];
  int length;
  int starts[kMaxBlocks + 1];  // of each block, and then the length
  int block_count;
} Program;

// Prints the message and exits with 1.
void Fail(const char* message);

// The whole of a new variable.
Operand Declare(Program* program, Space space, int words);
Operand Part(Operand whole, int offset, int words);
int StartBlock(Program* program);
void Emit(Program* program, Instruction instruction);

// kernel.c: a kernel that keeps that many scalar and vector tuples alive through a loop.
void BuildKernel(Program* program, int scalar_tuples, int vector_tuples);

// allocate.c: fills in `out`, which is empty. Writes the problem to the file `report`, unless that is null.
typedef struct {
  int scalar_spills, vector_spills, fills, repeats, dropped_copies, spill_bytes;
} Counts;
Counts Allocate(const Program* program, Program* out, const char* report);

// interpret.c: a digest of what each lane exports, on a machine with that many registers.
void Interpret(const Program* program, int scalar_registers, int vector_registers, uint32_t digests[kLanes]);

#endif  // OWN_IR_IR_H_
