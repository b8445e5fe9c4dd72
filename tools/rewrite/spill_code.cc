#include "tools/rewrite/spill_code.h"

#include <algorithm>
#include <bit>

#include "visa/ir/message.h"
#include "visa/support/strings.h"

namespace spillway::rewrite {
namespace {

bool UsesHwords(const visa::Target& target) { return target.Has(visa::Message::kHword); }

// The address in the payload of every LSC message, to which each adds a signed offset.
int BiasOf(const visa::Target& target) { return target.intel().has_sendg ? 0 : visa::kLscImmediateBias; }

}  // namespace

int SpillReach(const visa::Target& target) {
  return UsesHwords(target)         ? visa::kHwordReachBytes
         : target.intel().has_sendg ? visa::kGeneralReachBytes
                                    : 2 * visa::kLscImmediateBias;
}

std::string SpillCode::Setup() const {
  if (UsesHwords(target_)) {
    const int dwords = target_.grf_bytes() / 4;
    return Concat(".decl SPILL_HEADER v_type=G type=ud num_elts=", dwords, " align=GRF\n",
                  ".decl SPILL_R0 v_type=G type=ud num_elts=", dwords, " alias=<%r0, 0>\n", "mov (M1_NM, ", dwords,
                  ") SPILL_HEADER(0,0)<1> SPILL_R0(0,0)<1;1,0>\n");
  }
  const std::string address = Concat(".decl SPILL_ADDRESS v_type=G type=ud num_elts=1 align=GRF\n",
                                     "mov (M1_NM, 1) SPILL_ADDRESS(0,0)<1> ", BiasOf(target_), ":ud\n");
  if (target_.intel().has_sendg)
    return address + ".decl SPILL_SURFACE v_type=G type=uq num_elts=1 alias=<%scratchloc, 0>\n";
  return address +
         ".decl SPILL_SURFACE v_type=G type=ud num_elts=1 align=dword\n"
         "and (M1_NM, 1) SPILL_SURFACE(0,0)<1> %r0(0,5)<0;1,0> 0xFFFFFC00:ud\n"
         "shr (M1_NM, 1) SPILL_SURFACE(0,0)<1> SPILL_SURFACE(0,0)<0;1,0> 0x4:ud\n";
}

std::string SpillCode::HwordMessage(bool stores, const std::string& data, int bytes, int offset) const {
  constexpr int kDataCache0 = 0xA;
  const int rows = bytes / target_.grf_bytes();
  const uint64_t descriptor =
      visa::EncodeScratch({.write = stores, .bytes = bytes, .offset_bytes = offset}, target_.grf_bytes());
  return Concat("raw_sends.", kDataCache0, ".1.", stores ? rows : 0, ".", stores ? 0 : rows, " (M1_NM, ",
                stores && rows == 1 ? 8 : 16, ") 0x0:ud 0x", absl::Hex(descriptor), ":ud SPILL_HEADER.0 ",
                stores ? data : "%null", ".0 ", stores ? "%null" : data, ".0\n");
}

// vISA has an HWord message only as a raw send, and IGC's scheduler lets anything pass a raw store. It does keep the
// order of whatever reads the header before and after a write of it.
void SpillCode::KeepOrder(const Access& access, std::string& out) {
  const auto conflicts = [&access](const Access& earlier) {
    return (earlier.stores || access.stores) && earlier.begin < access.end && access.begin < earlier.end;
  };
  if (std::ranges::any_of(unordered_, conflicts)) {
    out += "and (M1_NM, 1) SPILL_HEADER(0,0)<1> SPILL_HEADER(0,0)<0;1,0> SPILL_R0(0,0)<0;1,0>\n";
    unordered_.clear();
  }
  unordered_.push_back(access);
}

std::string SpillCode::LscMessage(bool stores, const std::string& data, int bytes, int offset) const {
  const int element = bytes / 4 > visa::kLongestLscVector ? 8 : 4;
  const std::string payload = Concat(data, ":d", 8 * element, "x", bytes / element, "t");
  const int added = offset - BiasOf(target_);
  const bool is_wide = target_.intel().has_sendg;
  const std::string address =
      Concat(is_wide ? "surf" : "ss", "(SPILL_SURFACE)[SPILL_ADDRESS", added < 0 ? "-0x" : "+0x",
             absl::Hex(std::abs(added)), is_wide ? "]:a32u" : "]:a32");
  return stores ? Concat("lsc_store.ugm (M1_NM, 1) ", address, " ", payload, "\n")
                : Concat("lsc_load.ugm (M1_NM, 1) ", payload, " ", address, "\n");
}

// One GRF at a time, in the order that overwrites none too soon.
void SpillCode::WriteMove(const host::Edit& edit, std::string& out) {
  const int grf_bytes = target_.grf_bytes();
  const int rows = edit.size_bytes / grf_bytes;
  for (int step = 0; step < rows; ++step) {
    const int row = edit.to.number < edit.from.number ? step : rows - 1 - step;
    const auto region = [&](int first) {
      return registers_.Region((first + row) * grf_bytes, grf_bytes, visa::Type::kUD);
    };
    Append(out, "mov (M1_NM, ", grf_bytes / 4, ") ", region(edit.to.number), "<1> ", region(edit.from.number),
           "<1;1,0>\n");
  }
}

void SpillCode::Write(const host::Edit& edit, std::string& out) {
  if (edit.kind == host::EditKind::kMove) return WriteMove(edit, out);
  const bool stores = edit.kind == host::EditKind::kSpill;
  const int first = (stores ? edit.from : edit.to).number * target_.grf_bytes();
  const int slot = base_ + (stores ? edit.to : edit.from).byte;
  const int widest = WidestSpill(target_) * target_.grf_bytes();
  for (int done = 0, bytes = 0; done < edit.size_bytes; done += bytes) {
    bytes = static_cast<int>(std::bit_floor<unsigned>(std::min(edit.size_bytes - done, widest)));
    if (UsesHwords(target_)) KeepOrder({slot + done, slot + done + bytes, stores}, out);
    const std::string data = registers_.Alias(first + done, bytes, visa::Type::kUD);
    out += UsesHwords(target_) ? HwordMessage(stores, data, bytes, slot + done)
                               : LscMessage(stores, data, bytes, slot + done);
  }
}

}  // namespace spillway::rewrite
