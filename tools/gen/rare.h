// The forms that compilers seldom emit but the readers accept. They follow what the validator allows, not what a
// machine can run, since the allocator has to keep the meaning of either.
#pragma once

#include <optional>

#include "tools/gen/draft.h"

namespace spillway::gen {

// rare_operands.cc
Type AnyElementType(Draft& draft);
// An instruction with no operands yet, of any size, mask offset and options.
Instruction AnyShape(Draft& draft, Opcode opcode, int most_lanes = 32);
// Any control over the flag, unless the flag is too narrow for the instruction.
void PredicateAnyhow(Draft& draft, const Operand& flag, Instruction& inst);
// Any region anywhere in the variable, if one is found that fits.
std::optional<Operand> AnySourceIn(Draft& draft, VarId id, Type type, int lanes);
std::optional<Operand> AnyDestinationIn(Draft& draft, VarId id, Type type, int lanes);
// A vector, a blob or a scalar that is on offer.
VarId AnyVariable(Draft& draft);
// An immediate if nothing fits.
Operand AnyGrfSource(Draft& draft, int lanes, VarId avoid = {});
// Also the accumulator, flags, special registers and symbols. `simple` says that the opcode may read a flag.
Operand AnySource(Draft& draft, int lanes, bool simple, VarId avoid = {});
// A variable of that size, most often with every byte defined. It is not yet on offer.
VarId NewBlob(Draft& draft, int size_bytes);
void FillBytes(Draft& draft, const Operand& start, int size_bytes);
void SendBytes(Draft& draft, VarId id);
// Sends the blob out now, or puts it on offer.
void KeepOrSend(Draft& draft, VarId id);

// rare_arithmetic.cc
void ComputeAnyhow(Draft& draft);
void ComputeByChannel(Draft& draft);
void ComputeConstant(Draft& draft);
void DefineBlob(Draft& draft);
void CopyBytes(Draft& draft);
void MultiplyWide(Draft& draft);
void MultiplyAnyMatrices(Draft& draft);
void LookUp(Draft& draft);
void UseMacroAccumulators(Draft& draft);
void EmitMarker(Draft& draft);

// rare_flags.cc
void UseOddFlag(Draft& draft);
void MoveFlagBits(Draft& draft);

// rare_addresses.cc
void AccessThroughAnyAddress(Draft& draft);

// rare_messages.cc
void SendAnyhow(Draft& draft);
void EndThreadOddly(Draft& draft);

// rare_variables.cc
// Inputs and outputs of every file, with and without a register.
void DeclareBoundaryValues(Draft& draft, bool function);
void UseBuiltin(Draft& draft);
void UsePlacedTemporary(Draft& draft);
void ForbidSpill(Draft& draft);
// Last of all: alignments, aliases, frequencies, tags and private memory.
void Decorate(Draft& draft);

// wrong_banks.cc
void UseWrongBank(Draft& draft);

}  // namespace spillway::gen
