#include "visa/sim/trace.h"

#include "visa/ir/validate.h"
#include "visa/support/strings.h"
#include "visa/text/printer.h"

namespace spillway::visa::sim {
namespace {

std::string SpellByte(int value) { return Concat("0x", absl::Hex(value, absl::kZeroPad2)); }

}  // namespace

std::string Trace::Open(EventKind kind, const Kernel& kernel, const Instruction& inst) {
  if (!replaying_) {
    events_.push_back({kind, &kernel, &inst, 0});
  } else if (opened_ == Count(events_)) {
    return "the input has ended by now";
  } else if (const Event& expected = events_[opened_]; expected.kind != kind) {
    return Concat("the input is at `", PrintInstruction(*expected.kernel, *expected.inst), "` (",
                  Where(*expected.kernel, *expected.inst), ") by now");
  }
  ++opened_;
  return {};
}

std::string Trace::Show(const Subject& subject, std::span<const Cell> cells) {
  if (!replaying_) {
    parts_.push_back({subject, bytes_.size(), cells.size()});
    for (const Cell& cell : cells) bytes_.push_back(ByteOf(cell));
    return {};
  }
  if (shown_ == Count(parts_)) return "the input has ended by now";
  const Part& part = parts_[shown_++];
  if (part.size != cells.size()) return Concat(subject.what, " has ", cells.size(), " bytes, not ", part.size);
  for (int i = 0; i < Count(cells); ++i) {
    if (!ByteOf(cells[i]).Matches(bytes_[part.first_byte + i])) return Difference(part, i, ByteOf(cells[i]));
  }
  return {};
}

std::string Trace::Difference(const Part& part, int index, SimByte seen) const {
  const Event& event = events_[opened_ - 1];
  const SimByte expected = bytes_[part.first_byte + index];
  std::string text = Concat("byte ", index, " of ", part.subject.what);
  if (part.subject.variable.valid()) {
    Append(text, " (byte ", part.subject.offset + index, " of ", event.kernel->NameOf(part.subject.variable), ")");
  }
  const bool undefined = (expected.defined & ~seen.defined) != 0;
  return Concat(text, " is ", undefined ? "undefined" : SpellByte(seen.value & expected.defined), ", but ",
                SpellByte(expected.value), " at ", Where(*event.kernel, *event.inst));
}

uint32_t Trace::Decide(uint32_t choice) {
  Event& event = events_[opened_ - 1];
  if (!replaying_) event.choice = choice;
  return event.choice;
}

void Trace::StartReplay(bool complete) {
  replaying_ = true;
  complete_ = complete;
  opened_ = shown_ = 0;
}

}  // namespace spillway::visa::sim
