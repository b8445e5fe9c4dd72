#include "tools/emulate/code/message_reader.h"

#include "tools/emulate/code/descriptors.h"
#include "visa/support/strings.h"

namespace spillway::tools::emulate {
namespace {

// The length of an operand that does not state one.
constexpr Rows kUnstated{-1};

GrfRun ReadRun(Cursor& cursor) {
  cursor.SkipSpaces();
  if (cursor.Take("null")) {
    cursor.Take(":0");
    return {};
  }
  cursor.Expect("r");
  const int first = cursor.UpTo(511);
  return {first, cursor.Take(":") ? Rows{cursor.UpTo(32)} : kUnstated};
}

void ReadRuns(Cursor& cursor, Message& message) {
  message.dst = ReadRun(cursor);
  cursor.SkipSpaces();
  if (cursor.Take("r[s0.")) {
    message.gather_list = kScalarAt + cursor.UpTo(63);
    cursor.Expect("]");
    message.src0.rows = cursor.Take(":") ? Rows{cursor.UpTo(32)} : kUnstated;
    cursor.SkipSpaces();
    if (cursor.Take("null")) cursor.Take(":0");
  } else {
    message.src0 = ReadRun(cursor);
    message.src1 = ReadRun(cursor);
  }
  cursor.SkipSpaces();
}

void ReadSendDescriptors(Cursor& cursor, Descriptors& descriptors, Message& message) {
  if (cursor.AtDigit()) descriptors.extended = static_cast<uint32_t>(cursor.Number());
  if (cursor.Take(":a0.") || cursor.Take("a0.")) message.surface_register = kAddressAt + 4 * cursor.UpTo(15);
  cursor.SkipSpaces();
  descriptors.main = cursor.Number();
  if (message.dst.rows == kUnstated) message.dst.rows = {descriptors.Field(20, 5)};
  if (message.src0.rows == kUnstated) message.src0.rows = {descriptors.Field(25, 4)};
  if (message.src1.rows == kUnstated) {
    cursor.Require(message.surface_register < 0);
    message.src1.rows = {static_cast<int>(descriptors.extended >> 6 & 31)};
  }
}

void ReadSendgDescriptors(Cursor& cursor, std::string_view comment, int grf_bytes, Descriptors& descriptors,
                          Message& message) {
  if (cursor.Take("s0.")) message.surface_register = kScalarAt + cursor.UpTo(56);
  cursor.SkipSpaces();
  if (cursor.Take("s0.")) message.sampler_register = kScalarAt + cursor.UpTo(56);
  cursor.SkipSpaces();
  descriptors.main = cursor.Number();
  cursor.Require(message.src0.rows != kUnstated && message.src1.rows != kUnstated);
  if (message.dst.rows == kUnstated && Trim(comment).starts_with("load_block2d.")) {
    message.open_ended = true;
    message.dst.rows = {1};
  } else if (message.dst.rows == kUnstated) {
    Cursor length(Trim(comment));
    length.Expect("rd:");
    message.dst.rows = {CeilDiv(length.UpTo(32 * grf_bytes), grf_bytes)};
    length.Expect(" B");
    cursor.Require(!length.failed());
  }
  if (const size_t times = comment.find("*src0"); times != std::string_view::npos) {
    Cursor scale(comment.substr(comment.find_last_of("[+", times) + 1));
    message.scale = scale.UpTo(4096);
    cursor.Require(!scale.failed());
  }
}

bool DecodeSampler(const Descriptors& descriptors, Message& message) {
  message.action = Message::Action::kLoad;
  message.shape = Message::Shape::kImageLanes;
  message.function = descriptors.Field(0, 19);
  // Beyond the operation and the channels, the fields of this form are not known.
  if (descriptors.general) return descriptors.main >> 11 == 0 && descriptors.Field(6, 1) == 0;
  message.has_header = descriptors.Field(19, 1) != 0;
  if (descriptors.Field(30, 1) != 0) message.register_bytes = 2;
  return descriptors.Field(29, 1) == 0;  // else the coordinates have 16 bits
}

bool DecodeMessage(const Descriptors& descriptors, int lanes, const visa::Target& target, Message& message) {
  const std::string_view unit = descriptors.unit;
  if (unit == "ugm" || unit == "ugml" || unit == "slm" || unit == "tgm")
    return DecodeLsc(descriptors, lanes, target, message);
  if (unit == "dc0" || unit == "dc1" || unit == "dcro") return DecodeDataPort(descriptors, lanes, target, message);
  if (unit == "smpl") return DecodeSampler(descriptors, message);
  if (unit != "gtwy" && unit != "ts") return false;
  const int function = descriptors.Field(0, 3);
  message.action = function == 0 ? Message::Action::kEnd : Message::Action::kBarrier;
  return function == 0 || function == 4;
}

// Whether the payload and the response are long enough for what the descriptor asks.
bool HasRoom(const Message& message, int lanes, int grf_bytes) {
  const int payload = (message.src0.rows + message.src1.rows).count * grf_bytes;
  const int response = message.dst.rows.count * grf_bytes;
  if (message.action >= Message::Action::kFence) return true;
  if (message.shape >= Message::Shape::kBlock2d) return payload >= 32;
  const bool is_block = message.shape == Message::Shape::kBlock;
  const auto bytes_of = [&](int elements) {
    if (is_block) return elements * message.register_bytes;
    return elements == 0 ? 0 : (elements - 1) * message.pitch + lanes * message.register_bytes;
  };
  int sent = message.action == Message::Action::kStore ? message.elements : 0;
  if (message.action == Message::Action::kAtomic && message.atomic > Atomic::kLoad)
    sent = message.atomic == Atomic::kCompareSwap || message.atomic == Atomic::kFloatCompareSwap ? 2 : 1;
  return payload >= message.address_at + (is_block ? 1 : lanes) * message.address_bytes &&
         (sent == 0 || payload >= message.data_at + bytes_of(sent)) &&
         (response == 0 || response >= bytes_of(message.elements));
}

}  // namespace

Message ReadMessage(Cursor& cursor, std::string_view name, std::string_view comment, int lanes,
                    const visa::Target& target) {
  Message message;
  Descriptors descriptors{.unit = name.substr(name.find('.') + 1), .general = name.starts_with("sendg.")};
  ReadRuns(cursor, message);
  if (descriptors.general) {
    ReadSendgDescriptors(cursor, comment, target.grf_bytes(), descriptors, message);
  } else {
    ReadSendDescriptors(cursor, descriptors, message);
  }
  if (cursor.failed()) return message;
  cursor.Require(DecodeMessage(descriptors, lanes, target, message) && HasRoom(message, lanes, target.grf_bytes()));
  cursor.Require(message.gather_list + message.src0.rows.count <= kScalarAt + 64);
  return message;
}

}  // namespace spillway::tools::emulate
