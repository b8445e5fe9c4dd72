#include "visa/lower/split.h"

#include <algorithm>

namespace spillway::visa {
namespace {

bool InGrfs(const Operand& operand) { return operand.indirect || operand.is_direct(File::kGrf); }

Operand PieceOf(Operand operand, int first, int channels) {
  if (!operand.is_storage() || operand.is_direct(File::kAccumulator) || operand.file == File::kFlag) return operand;
  Region& region = operand.region;
  const int size = SizeOf(operand.type);
  if (region.vertical == Region::kPerAddress) {
    operand.offset += 2 * (first / region.width);
    operand.displacement = static_cast<int16_t>(operand.displacement + first % region.width * region.horizontal * size);
    region.width = static_cast<uint8_t>(std::min<int>(region.width, channels));
    return operand;
  }
  const int bytes = region.ElementOf(first) * size;
  if (operand.indirect) operand.displacement = static_cast<int16_t>(operand.displacement + bytes);
  if (!operand.indirect) operand.offset += bytes;
  if (region.width > 1 && region.width >= channels) region = Region::Strided(region.horizontal);
  return operand;
}

Instruction PieceOf(Instruction inst, int first, int channels) {
  if (channels == inst.exec_size) return inst;
  for (Operand& operand : inst.operands) operand = PieceOf(operand, first, channels);
  inst.exec_size = static_cast<uint8_t>(channels);
  if (!inst.no_mask || inst.flag().present()) inst.mask_offset = static_cast<uint8_t>(inst.mask_offset + first);
  return inst;
}

int SpanBytes(const Operand& operand, int channels) {
  const bool gathered = operand.region.vertical == Region::kPerAddress;
  return (gathered ? channels : operand.region.ElementOf(channels - 1) + 1) * SizeOf(operand.type);
}

int RowsTouched(const Operand& operand, int channels, const Lowering& in) {
  const int skipped = operand.indirect ? 0 : in.StartOf(operand) % in.grf_bytes();
  return in.RowsFor(skipped + SpanBytes(operand, channels));
}

bool FitsInPieces(const Instruction& inst, int channels, const Lowering& in) {
  for (const Operand& operand : inst.operands) {
    for (int first = 0; InGrfs(operand) && first < inst.exec_size; first += channels) {
      if (RowsTouched(PieceOf(operand, first, channels), channels, in) > in.kernel.target->intel().operand_grfs)
        return false;
    }
  }
  return true;
}

int WidestPiece(const Instruction& inst, int channels, const Lowering& in) {
  while (channels > 1 && !FitsInPieces(inst, channels, in)) channels /= 2;
  return channels;
}

// Whether each channel reads only bytes that no other channel writes.
bool SameLanes(const Operand& dst, const Operand& source, const Lowering& in) {
  const int pitch = dst.region.vertical * SizeOf(dst.type);
  if (pitch == 0 || source.region.width != 1 || source.region.vertical * SizeOf(source.type) != pitch) return false;
  return in.StartOf(dst) / pitch == in.StartOf(source) / pitch;
}

bool Overwrites(const Operand& dst, const Operand& source, int exec_size, int channels, const Lowering& in) {
  if (!InGrfs(dst) || !InGrfs(source)) return false;
  const bool split = channels < exec_size;
  if (dst.indirect || source.indirect) return split;
  const auto placed = [&](const Operand& operand) { return in.kernel.variables[operand.variable()].placed(); };
  if (dst.id != source.id && !(placed(dst) && placed(source))) return false;
  if (in.StartOf(dst) >= in.StartOf(source) + SpanBytes(source, exec_size) ||
      in.StartOf(source) >= in.StartOf(dst) + SpanBytes(dst, exec_size) || SameLanes(dst, source, in)) {
    return false;
  }
  return split || RowsTouched(dst, exec_size, in) > 1 || RowsTouched(source, exec_size, in) > 1;
}

void EmitPieces(const Instruction& inst, int channels, Lowering& in) {
  for (int first = 0; first < inst.exec_size; first += channels) in.Emit(PieceOf(inst, first, channels));
}

// A packed vector immediate always starts at its first element, so it cannot be cut.
Operand UnpackVector(const Operand& vector, int exec_size, Lowering& in) {
  const Type type = vector.type == Type::kVF ? Type::kF : vector.type == Type::kV ? Type::kW : Type::kUW;
  const Operand unpacked = in.Temporary(File::kGrf, type, exec_size * SizeOf(type));
  in.Emit(MakeNoMask(Opcode::kMov, exec_size, unpacked, vector));
  return unpacked.AsSource(Region::Strided(1));
}

Operand CopyOfSource(const Instruction& reader, const Operand& source, Lowering& in) {
  const bool scalar = !source.is_storage() || source.region == Region::Scalar();
  const int channels = scalar ? 1 : reader.exec_size;
  Operand copy = in.Temporary(File::kGrf, source.type, channels * SizeOf(source.type));
  Instruction move = MakeNoMask(Opcode::kMov, channels, copy, Operand());
  move.src(0) = source;
  move.src(0).negate = move.src(0).absolute = false;
  move.no_mask = scalar || reader.no_mask;
  move.mask_offset = scalar ? 0 : reader.mask_offset;
  EmitPieces(move, WidestPiece(move, channels, in), in);
  copy.negate = source.negate;
  copy.absolute = source.absolute;
  return copy.AsSource(Region::Strided(scalar ? 0 : 1));
}

void ProtectSources(Instruction& inst, const Operand& written, int channels, Lowering& in) {
  for (int i = 0; i < Count(inst.sources()); ++i) {
    Operand& source = inst.src(i);
    if (source.is_immediate() && IsVector(source.type) && channels < inst.exec_size) {
      source = UnpackVector(source, inst.exec_size, in);
    } else if (Overwrites(written, source, inst.exec_size, channels, in)) {
      source = CopyOfSource(inst, source, in);
    }
  }
}

}  // namespace

Operand CopyOfSource(const Operand& source, Lowering& in) {
  return CopyOfSource(in.StartUnpredicated(Opcode::kMov), source, in);
}

void EmitSplit(Instruction inst, Lowering& in) {
  if (in.failed()) return;
  const int channels = WidestPiece(inst, inst.exec_size, in);
  // Masks start at multiples of four channels.
  if (channels < std::min<int>(inst.exec_size, 4)) in.MarkInexact();
  ProtectSources(inst, inst.dst(), channels, in);
  EmitPieces(inst, WidestPiece(inst, channels, in), in);
}

void EmitSplitPair(Instruction first, const Instruction& second, Lowering& in) {
  if (in.failed()) return;
  const int native = std::min<int>(first.exec_size, in.kernel.target->intel().native_simd);
  const int channels = WidestPiece(first, WidestPiece(second, native, in), in);
  ProtectSources(first, first.dst(), channels, in);
  ProtectSources(first, second.dst(), channels, in);
  for (int channel = 0; channel < first.exec_size; channel += channels) {
    in.Emit(PieceOf(first, channel, channels));
    in.Emit(PieceOf(second, channel, channels));
  }
}

}  // namespace spillway::visa
