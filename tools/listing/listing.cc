#include "tools/listing/listing.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "tools/listing/listed_instruction.h"
#include "visa/support/limits.h"
#include "visa/support/source_text.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"

namespace spillway::visa {
namespace {

class ListingReader {
 public:
  ListingReader(std::string_view text, std::string_view path, ListingHeader header) : lines_(text, path) {
    listing_.header = std::move(header);
    kernel().name = listing_.header.kernel;
    kernel().path = path;
    kernel().allocated = true;
    kernel().private_bytes = listing_.header.private_bytes;
    kernel().options_text = listing_.header.finalizer_options;
    wide_r0_ = Contains(text, "BuiltInR0 (0)  rf=r size=64");
  }

  absl::StatusOr<Listing> Read() {
    SPILLWAY_RETURN_IF_ERROR(ChooseTarget());
    while (lines_.Next()) SPILLWAY_RETURN_IF_ERROR(ReadLine(Trim(lines_.line())));
    if (!waiting_labels_.empty()) AddInstruction({.line = lines_.number()}, {});
    SPILLWAY_RETURN_IF_ERROR(ResolveLabels());
    AlignSlotsWithMessages();
    return std::move(listing_);
  }

 private:
  struct LabelUse {
    InstId instruction;
    std::string_view label;
  };

  Kernel& kernel() { return listing_.kernel; }

  // IGC's own figures hold on any platform, so one that we cannot describe is read too.
  absl::Status ChooseTarget() {
    absl::StatusOr<std::shared_ptr<const Target>> target = BuiltinTarget(listing_.header.platform);
    listing_.described = target.ok() && (*target)->runs_kernels();
    if (!listing_.described) target = BuiltinTarget(wide_r0_ ? "PVCXT" : "TGLLP");
    SPILLWAY_ASSIGN_OR_RETURN(kernel().target, target);
    if (listing_.header.grf_count == 0) listing_.header.grf_count = kernel().target->default_grf_count();
    listing_.header.grf_count = GrfCountOfCode(listing_.header.kernel, listing_.header.grf_count);
    kernel().grf_count = listing_.header.grf_count;
    listing_.described &= static_cast<bool>(kernel().target->ModeOf(kernel().grf_count));
    return absl::OkStatus();
  }

  absl::Status ReadLine(std::string_view line) {
    // Text that was pasted from a web page has these, and they would hide a key word.
    const bool quotes_source = line.starts_with("// Line ") || line.starts_with("// File: ");
    if (const size_t at = line.substr(0, quotes_source ? line.find(':') : line.size()).find("\u00A0");
        at != std::string_view::npos)
      return lines_.Error(line.substr(at), "this is a no-break space; use a plain one");
    if (Cursor remark(line); remark.Take("//")) {
      in_complaint_ = false;
      return ReadRemark(remark);
    }
    if (IsDecoderComplaint(line)) return absl::OkStatus();
    const size_t slashes = std::min(line.find("//"), line.size());
    const std::string_view code = Trim(line.substr(0, slashes));
    if (code.empty()) return absl::OkStatus();
    if (code.ends_with(':') && code.find_first_of(" \t") == std::string_view::npos) return ReadLabel(code);
    if (kernel().instructions.size() >= kMaxInstructions || kernel().blocks.size() >= kMaxBlocks)
      return lines_.Error(code, Concat("more than ", kMaxInstructions, " instructions or ", kMaxBlocks, " blocks"));
    ListedInstruction read = ReadListedInstruction(code, line.substr(slashes), kernel());
    if (!read.cause.empty()) return lines_.Error(read.blamed, read.cause);
    if (!read.label.empty()) label_uses_.push_back({kernel().instructions.next_id(), read.label});
    if (!read.spilled_name.empty()) read.inst.note = kernel().text.Add(read.spilled_name);
    read.inst.line = lines_.number();
    AddInstruction(read.inst, code);
    listing_.lines.back().uses_scratch = read.uses_scratch;
    listing_.lines.back().added_offset = read.added_offset;
    return absl::OkStatus();
  }

  // Where IGC cannot decode its own binary, it says so before the code, which starts with a comment.
  bool IsDecoderComplaint(std::string_view line) {
    if (line.starts_with("vISA asm emission: ") && kernel().instructions.empty()) in_complaint_ = true;
    return in_complaint_;
  }

  void AddInstruction(const Instruction& inst, std::string_view code) {
    if (block_ended_ || !waiting_labels_.empty()) {
      const BlockId block = kernel().StartBlock(waiting_labels_.empty() ? "" : waiting_labels_.front());
      for (const std::string_view label : waiting_labels_) labels_.try_emplace(label, block);
      waiting_labels_.clear();
    }
    kernel().Append(inst);
    block_ended_ = inst.ends_block();
    if (!inst.no_mask && IsArithmetic(inst.opcode))
      kernel().simd_size = std::max(kernel().simd_size, inst.mask_offset + inst.exec_size);
    listing_.lines.Add({kernel().text.Add(absl::StrJoin(Split(code, " \t"), " ", AppendWord)), source_, function_});
  }

  static void AppendWord(std::string* out, std::string_view word) { out->append(word); }

  absl::Status ReadLabel(std::string_view code) {
    waiting_labels_.push_back(code.substr(0, code.size() - 1));
    if (Cursor label(code); label.Take("L_f")) {
      const std::string_view digits = label.TakeWhile(absl::ascii_isdigit);
      if (label.Take('_')) function_ = ParseNumber(digits, 0, kMaxBlocks).value_or(function_);
    }
    return absl::OkStatus();
  }

  absl::Status ReadRemark(Cursor text) {
    if (text.Take(".declare")) return ReadDeclare(text);
    text.SkipBlanks();
    if (text.Take("File:")) {
      source_.file = kernel().text.Add(Trim(text.rest()));
    } else if (text.Take("Line ")) {
      source_.line = text.TakeInteger(0, INT32_MAX).value_or(0);
      if (text.Take(':') && !Trim(text.rest()).empty())
        listing_.source_text.try_emplace({std::string(kernel().text[source_.file]), source_.line}, Trim(text.rest()));
    }
    return absl::OkStatus();
  }

  // V12 (34)  rf=r size=64 type=d align=32 words (spilled -> Scratch[2x64])
  absl::Status ReadDeclare(Cursor text) {
    const std::string_view line = text.rest();
    const size_t file_at = line.find("rf=");
    const size_t size_at = line.find("size=", file_at);
    const size_t id_at = line.rfind('(', file_at);
    if (size_at == std::string_view::npos || id_at == std::string_view::npos)
      return lines_.Error(line, "expected NAME (ID) rf=FILE size=BYTES");
    const std::string_view rest = line.substr(size_at);
    const std::optional<int> bytes = Cursor(rest.substr(std::size("size"))).TakeInteger(0, kMaxScratchBytes);
    if (!bytes) return lines_.Error(rest, "expected a size in bytes");
    if (Contains(rest, "alias=")) return absl::OkStatus();
    if (kernel().variables.size() >= kMaxVariables)
      return lines_.Error(line, Concat("more than ", kMaxVariables, " variables"));
    const std::string_view name = Trim(line.substr(0, id_at));
    const std::string unnamed = Concat("#", Cursor(line.substr(id_at + 1)).TakeWhile(absl::ascii_isdigit));
    const char letter = line[file_at + std::size("rf")];
    const File file = letter == 'f' ? File::kFlag : letter == 'a' ? File::kAddress : File::kGrf;
    const VarId id = kernel().AddVariable(name.empty() ? unnamed : name, file, Type::kUD, *bytes, 1);
    const size_t spilled_at = rest.find("(spilled");
    return spilled_at == std::string_view::npos ? absl::OkStatus() : ReadSlot(id, rest.substr(spilled_at));
  }

  absl::Status ReadSlot(VarId id, std::string_view place) {
    kernel().variables[id].spilled = true;
    SpilledDeclare& declare = listing_.spilled.emplace_back(SpilledDeclare{id});
    // A scalar with no slot has the offset -1, which IGC divides by the size of a GRF.
    if (Contains(place, "[67108863x64]") || Contains(place, "[134217727x32]")) return absl::OkStatus();
    if (const size_t bracket = place.find('['); bracket != std::string_view::npos) {
      const std::optional<int> offset = ParseSlot(place.substr(bracket));
      if (!offset) return lines_.Error(place, "expected a slot such as Scratch[2x64]");
      declare.scratch_offset = *offset;
    }
    return absl::OkStatus();
  }

  // A call may name a function of another binary.
  absl::Status ResolveLabels() {
    for (const auto& [id, label] : label_uses_) {
      Instruction& inst = kernel().instructions[id];
      if (const auto found = labels_.find(label); found != labels_.end()) {
        inst.src(0) = Operand::Label(found->second);
      } else if (inst.opcode != Opcode::kCall) {
        return BadInput(kernel().path, ":", inst.line, ": there is no label '", label, "': is the listing truncated?");
      }
    }
    return absl::OkStatus();
  }

  // Where spills follow private memory, today's declares count from its end, and the messages from its start.
  void AlignSlotsWithMessages() {
    const int start = listing_.header.private_bytes;
    const auto is_message_below = [&](const Instruction& inst) {
      return SpillRowsOf(inst) != 0 && !inst.frame_relative && inst.scratch_offset < start;
    };
    const auto is_slot_below = [&](const SpilledDeclare& each) {
      return each.scratch_offset >= 0 && each.scratch_offset < start;
    };
    if (std::any_of(kernel().instructions.begin(), kernel().instructions.end(), is_message_below) ||
        std::ranges::none_of(listing_.spilled, is_slot_below))
      return;
    for (SpilledDeclare& each : listing_.spilled) each.scratch_offset += each.scratch_offset < 0 ? 0 : start;
  }

  Listing listing_;
  LineReader lines_;
  bool wide_r0_ = false;
  bool in_complaint_ = false;
  bool block_ended_ = true;
  std::vector<std::string_view> waiting_labels_;
  absl::flat_hash_map<std::string_view, BlockId> labels_;
  std::vector<LabelUse> label_uses_;
  SourceLine source_;
  int function_ = ListedLine::kKernel;
};

// A listing that has lost its end would report too few spills.
absl::Status CheckWhole(const Listing& listing) {
  const Kernel& kernel = listing.kernel;
  if (kernel.instructions.size() < listing.header.instructions) {
    return BadInput(kernel.path, ": the header counts ", listing.header.instructions, " instructions, and there are ",
                    kernel.instructions.size(), ": is the listing truncated?");
  }
  const auto ends = [](const Instruction& inst) { return inst.end_of_thread || inst.opcode == Opcode::kReturn; };
  if (std::any_of(kernel.instructions.begin(), kernel.instructions.end(), ends)) return absl::OkStatus();
  return BadInput(kernel.path, ": no instruction ends the thread: is the listing truncated?");
}

}  // namespace

absl::StatusOr<Listing> ReadDisassembly(std::string_view bytes, std::string_view path, ListingHeader header) {
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes, path, storage));
  return ListingReader(text, path, std::move(header)).Read();
}

absl::StatusOr<Listing> ReadListing(std::string_view bytes, std::string_view path) {
  SPILLWAY_ASSIGN_OR_RETURN(ListingHeader header, ReadListingHeader(bytes, path));
  SPILLWAY_ASSIGN_OR_RETURN(Listing listing, ReadDisassembly(bytes, path, std::move(header)));
  SPILLWAY_RETURN_IF_ERROR(CheckWhole(listing));
  return listing;
}

}  // namespace spillway::visa
