#include "tools/optimize/scratch_order.h"

#include <algorithm>
#include <vector>

#include "visa/ir/message.h"
#include "visa/lower/statement.h"
#include "visa/support/status.h"

namespace spillway::tools {
namespace {

// (W) send.dc0 (16|M0) r10 r0 null:0 0x0 0x022C1004 {$2} // ...; $644
std::optional<visa::ScratchMessage> HwordMessageIn(std::string_view line) {
  const std::string_view code = visa::CodeOf(line);
  if (!Contains(code, "send.dc0 ")) return std::nullopt;
  const std::string_view last = Split(code.substr(0, code.find('{')), " ").back();
  visa::Instruction send{.opcode = visa::Opcode::kSend, .function = static_cast<uint8_t>(visa::SharedFunction::kDc0)};
  send.src(1) = visa::Operand::Immediate(visa::Cursor(last).TakeInteger().value_or(0), visa::Type::kUD);
  const std::optional<visa::ScratchMessage> message = DecodeScratch(send);
  return message && message->form == visa::Message::kHword ? message : std::nullopt;
}

}  // namespace

absl::Status CheckScratchOrder(std::string_view listing) {
  struct Latest {
    int64_t read = 0;
    int64_t written = 0;
  };
  std::vector<Latest> hwords;
  for (const std::string_view line : Split(listing, "\n")) {
    const std::optional<visa::ScratchMessage> message = HwordMessageIn(line);
    if (!message) continue;
    const std::string_view comment = line.substr(std::min(line.find("//"), line.size()));
    const int64_t statement = visa::Cursor(comment.substr(comment.rfind('$') + 1)).TakeInteger().value_or(0);
    const int end = (message->offset_bytes + message->bytes) / visa::kHwordBytes;
    hwords.resize(std::max(Count(hwords), end));
    for (int hword = message->offset_bytes / visa::kHwordBytes; hword < end; ++hword) {
      Latest& latest = hwords[hword];
      if (statement <= std::max(latest.written, message->write ? latest.read : 0))
        return WrongResult("the driver changes the order of our spills and fills at byte ", hword * visa::kHwordBytes);
      int64_t& last = message->write ? latest.written : latest.read;
      last = std::max(last, statement);
    }
  }
  return absl::OkStatus();
}

}  // namespace spillway::tools
