#include "regalloc/check/linkage.h"

#include <algorithm>

namespace spillway::regalloc::check {
namespace {

constexpr int kPointerBytes = 4;
constexpr Symbol kThreadHeader{Symbol::Kind::kThreadHeader};

Symbol EntryOf(int grf) { return {Symbol::Kind::kEntry, static_cast<uint32_t>(grf)}; }

}  // namespace

// What the kernel sets up once, and every function relies on and keeps.
std::vector<Linkage::Promise> Linkage::ForEveryFunction() const {
  std::vector<Promise> promises = {{kThreadHeader, abi_.r0_copy, 0, rows_.grf_bytes()}};
  if (abi_.version3) return promises;
  const Target& target = *subject_.input.target;
  if (target.Has(Message::kLsc))
    promises.push_back({{Symbol::Kind::kSurface}, abi_.header, Abi::kSurfaceByte, kPointerBytes});
  if (target.Has(Message::kOword) || !target.Has(Message::kLsc)) {
    for (const int byte : kHeaderBytes) promises.push_back({kThreadHeader, abi_.header, byte, kPointerBytes, byte});
  }
  return promises;
}

std::vector<Linkage::Promise> Linkage::ForDescriptor() const {
  const int frame = abi_.frame_register;
  return {{EntryOf(frame), frame, abi_.return_address_byte(), abi_.return_address_bytes(), abi_.return_address_byte()},
          {{Symbol::Kind::kStack}, frame, Abi::kSpByte, kPointerBytes},
          {EntryOf(frame), frame, abi_.fp_byte(), kPointerBytes, abi_.fp_byte()}};
}

// What a function hands back as it found it.
std::vector<Linkage::Promise> Linkage::ForThisFunction() const {
  std::vector<Promise> promises = ForDescriptor();
  abi_.CalleeSave().ForEach([&](int grf) { promises.push_back({EntryOf(grf), grf, 0, rows_.grf_bytes()}); });
  return promises;
}

Extent Linkage::PlacesOf(const Promise& promise) const {
  return rows_.OfRegisters(File::kGrf, promise.grf * rows_.grf_bytes() + promise.first_byte, promise.bytes);
}

void Linkage::Enter() {
  if (!subject_.is_function) return symbols_.Put(kThreadHeader, rows_.OfRegisters(File::kGrf, 0, rows_.grf_bytes()));
  for (const std::vector<Promise>& promises : {ForEveryFunction(), ForThisFunction()}) {
    for (const Promise& promise : promises) symbols_.Put(promise.symbol, PlacesOf(promise), promise.skipped);
  }
}

Finding Linkage::Require(const std::vector<Promise>& promises, const Instruction& inst) {
  for (const Promise& promise : promises) {
    if (symbols_.Holds(promise.symbol, PlacesOf(promise), promise.skipped)) continue;
    return NotProved(subject_.output, inst, "may not find what the ABI requires in bytes ", promise.first_byte, " to ",
                     promise.first_byte + promise.bytes - 1, " of r", promise.grf);
  }
  return std::nullopt;
}

void Linkage::Clobber(const Extent& places) {
  places.ForEachRow([&](const Slice& slice) { facts_.Clobber(PlaceId(slice.row), slice.mask, kNoLanes); });
}

bool Linkage::HasDescriptor() {
  return std::ranges::all_of(ForDescriptor(), [this](const Promise& promise) {
    return symbols_.Holds(promise.symbol, rows_.OfScratch(promise.first_byte, promise.bytes), promise.skipped);
  });
}

// The frames are a chain that a debugger can walk: FP points to the descriptor, which has the caller's FP.
Finding Linkage::CheckFrame(const Instruction& call) {
  if (!HasDescriptor()) return NotProved(subject_.output, call, "may be made with no frame descriptor");
  return Require({{{Symbol::Kind::kStack}, abi_.frame_register, abi_.fp_byte(), kPointerBytes}}, call);
}

Finding Linkage::Call(const Instruction& call) {
  if (Finding finding = subject_.is_function ? CheckFrame(call) : std::nullopt) return finding;
  if (Finding finding = Require(ForEveryFunction(), call)) return finding;
  const int row = rows_.grf_bytes();
  const int after_arguments = abi_.first_argument + abi_.argument_rows;
  Clobber(rows_.OfRegisters(File::kGrf, row, (abi_.first_argument - 1) * row));
  Clobber(rows_.OfRegisters(File::kGrf, after_arguments * row,
                            std::max(0, abi_.first_callee_save - after_arguments) * row));
  for (const File file : {File::kFlag, File::kAddress}) {
    Clobber(rows_.OfRegisters(file, 0, subject_.input.target->FileBytes(file, subject_.input.grf_count)));
  }
  for (const int byte : {Abi::kLscAddressByte, Abi::kOwordOffsetByte, Abi::kSavedAddressByte}) {
    Clobber(rows_.OfRegisters(File::kGrf, abi_.header * row + byte, kPointerBytes));
  }
  Clobber(rows_.OfRegisters(File::kGrf, abi_.frame_register * row + abi_.return_address_byte(),
                            abi_.return_address_bytes()));
  return std::nullopt;
}

Finding Linkage::Return(const Instruction& ret) {
  if (Finding finding = Require(ForEveryFunction(), ret)) return finding;
  return Require(ForThisFunction(), ret);
}

}  // namespace spillway::regalloc::check
