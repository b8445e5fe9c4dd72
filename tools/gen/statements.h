// The straight-line statements of a generated kernel. Each emits a few instructions.
//
// No instruction names one variable as its destination and as a source, unless the two operands are the same.
#pragma once

#include "tools/gen/draft.h"

namespace spillway::gen {

// arithmetic.cc: each channel keeps to its own elements.
void DefineVector(Draft& draft);
void UpdateVector(Draft& draft);
void UpdateHalves(Draft& draft);
void CopyVector(Draft& draft);
void RestartVector(Draft& draft);
void DefineConstant(Draft& draft);
void DefineScalar(Draft& draft);
void UpdateScalar(Draft& draft);
void UseAccumulator(Draft& draft);
void DefineFlag(Draft& draft);
void UpdateFlag(Draft& draft);
// A new flag. A uniform one has the same bit for all channels.
Operand Compare(Draft& draft, bool uniform);
// Makes a pinned vector depend on a value.
void Absorb(Draft& draft, const Operand& value);
void AbsorbFlag(Draft& draft, const Operand& flag);

// cross_channel.cc
void WriteWithNoMask(Draft& draft);
void WriteOddRegion(Draft& draft);
void ReadAcrossChannels(Draft& draft);
void MultiplyMatrices(Draft& draft);
// That one operand can have.
int MostAddressWords(Draft& draft);
void TakeAddress(Draft& draft);
void AccessIndirectly(Draft& draft);

// messages.cc
// A new vector of dwords that fills about that many GRFs, from a message. It is not yet on offer.
Vector LoadVector(Draft& draft, int rows);
void ReloadVector(Draft& draft);
// Sends all of the vector out.
void StoreVector(Draft& draft, const Vector& vector);
void StoreBlock(Draft& draft, const Operand& data, int rows);
void GatherNarrow(Draft& draft);
// Moves a descriptor into the part of a0 from which a send reads it.
Operand InAddressRegister(Draft& draft, const Operand& descriptor, int byte);
// Makes a sendg of a message that has its payloads, and may put operands for it in s0.
void MakeGeneral(Draft& draft, uint64_t descriptor, Instruction& send);
void EndThread(Draft& draft);

}  // namespace spillway::gen
