#include "visa/text/reader.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "visa/ir/finish.h"
#include "visa/ir/kernel_attributes.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"
#include "visa/text/declare_reader.h"
#include "visa/text/header_line.h"
#include "visa/text/instruction_reader.h"
#include "visa/text/printer.h"
#include "visa/text/scope.h"

namespace spillway::visa {
namespace {

constexpr int kFormatVersion = 1;
constexpr int kSpareVariables = 8;  // built-in ones have no declare

// What a text is if it is not a G4 dump, or nothing.
std::string_view OtherKindOfFile(std::string_view text) {
  const std::string_view start = Trim(text.substr(0, 1 << 16));
  if (start.starts_with("{")) return "a JSON file";
  if (start.starts_with("p edge") || Contains(start, "\np edge "))
    return "a DIMACS graph, which `spillsim color` reads";
  if (Contains(start, ".version ") && Contains(start, ".decl ")) return "vISA text";
  if (start.starts_with("//.kernel ") || Contains(start, "\n//.kernel ") ||
      Contains(start, "// Assembly by Spillway")) {
    return "an assembly listing, made after register allocation. explain, diff and stats read those of IGC";
  }
  if (Contains(start, "kernel void")) return "OpenCL C source, which explain, sweep and diff read from a .cl file";
  return {};
}

// Bounds on the declares and the instructions of a dump, so that their arrays neither move nor waste memory.
struct LineCounts {
  int comments = 0;
  int others = 0;
};

LineCounts CountLines(std::string_view text) {
  LineCounts counts;
  for (size_t end = text.find('\n'); end != std::string_view::npos && end + 1 < text.size();
       end = text.find('\n', end + 1)) {
    if (text[end + 1] != '\n') ++(text[end + 1] == '/' ? counts.comments : counts.others);
  }
  return counts;
}

class KernelReader {
 public:
  KernelReader(std::string_view text, const ReadOptions& options)
      : options_(options), scope_(text, options.path), declares_(scope_), kernel_(scope_.kernel) {
    kernel_.path = options.path;
    const LineCounts lines = CountLines(text);
    kernel_.instructions.Reserve(std::min(lines.others, kMaxInstructions));
    kernel_.variables.Reserve(std::min(lines.comments, kMaxVariables) + kSpareVariables);
    scope_.names.reserve(std::min(lines.comments, kMaxVariables));
  }

  absl::StatusOr<Kernel> Read() {
    while (scope_.lines.Next()) {
      if (!ReadLine(Trim(scope_.lines.line()))) return scope_.error;
    }
    if (kernel_.instructions.empty()) {
      return BadInput(options_.path, ": the file has no instructions",
                      kernel_.variables.empty() ? "" : ": is it truncated?");
    }
    SPILLWAY_RETURN_IF_ERROR(ResolveLabels());
    kernel_.allocated &= !scope_.names_variables;
    kernel_.attributes.may_be_cm = !kernel_.attributes.states_target && LooksLikeCm(kernel_);
    SPILLWAY_RETURN_IF_ERROR(FinishKernel(kernel_));
    return std::move(kernel_);
  }

 private:
  bool ReadLine(std::string_view line) {
    if (const std::optional<HeaderLine> header = ParseHeaderLine(line)) return ReadHeaderLine(*header);
    Cursor text(line);
    if (text.Take("//.") || text.Take('.')) return ReadDirective(text, line.starts_with('.'));
    const size_t slashes = line.find("//");
    const std::string_view code = Trim(line.substr(0, slashes));
    const std::string_view comment = line.substr(slashes == std::string_view::npos ? line.size() : slashes + 2);
    if (code.empty()) return ReadRemark(Cursor(Trim(comment)));
    if (!RequireMachine(line) || !declares_.ResolveAliases()) return false;
    if (IsBlockHeader(code)) return ReadBlockHeader(Cursor(code));
    if (code.ends_with(':')) return ReadLabel(code.substr(0, code.size() - 1));
    if (kernel_.instructions.size() >= kMaxInstructions)
      return scope_.Fail(code, Concat("more than ", kMaxInstructions, " instructions"));
    Instruction inst;
    if (!ReadInstruction(code, comment, scope_, inst)) return false;
    if (!InOpenBlock() && !StartBlock(code)) return false;
    kernel_.Append(inst);
    return true;
  }

  bool ReadDirective(Cursor text, bool bare) {
    const std::string_view name = text.TakeName();
    text.SkipBlanks();
    if (name == "declare") return RequireMachine(name) && declares_.Read(text);
    if (name == "frequency") return ReadFrequency(text.rest());
    if (name == "kernel") {
      if (!kernel_.name.empty()) return scope_.Fail(name, "a file holds one kernel or function");
      kernel_.name = WithoutQuotes(text.rest());
    } else if (name == "spillway_format") {
      return text.TakeInteger(1, kFormatVersion) || scope_.Fail(text.rest(), "this file needs a newer Spillway");
    } else if (bare) {
      return scope_.Fail(name, Concat("unknown directive '.", name, "'"));
    }
    return true;
  }

  // One that is not known makes no difference by the time of allocation.
  bool ReadAttributes(std::string_view text) {
    for (const std::string_view word : Split(text, " \t")) {
      const Attribute attribute = Attribute::Parse(word);
      if (word.starts_with('=')) return scope_.Fail(word, "an attribute is NAME=VALUE, with no blanks");
      const AttributeEffect effect = ApplyKernelAttribute(attribute, kernel_);
      if (!effect.refusal.empty()) return scope_.Fail(effect.blamed, effect.refusal);
      if (attribute.GrfCount() != 0 && kernel_.target) return scope_.Fail(word, "NumGRF must come before the declares");
      if (grf_count_ == 0) grf_count_ = attribute.GrfCount();
    }
    return true;
  }

  // Each word is `N` or `FIRST-LAST`.
  bool ReadOrder(std::string_view text) {
    for (const std::string_view word : Split(text, " \t")) {
      Cursor run(word);
      const std::optional<int> first = run.TakeInteger(0, kMaxInstructions);
      const std::optional<int> last = run.Take('-') ? run.TakeInteger(0, kMaxInstructions) : first;
      if (!first || !last || *last < *first || !run.done() || Count(kernel_.order) + *last - *first > kMaxInstructions)
        return scope_.Fail(word, "expected the index of an instruction, or a range such as 4-9");
      for (int index = *first; index <= *last; ++index) kernel_.order.push_back(index);
    }
    return true;
  }

  bool ReadFrequency(std::string_view word) {
    float runs = 0;
    if (!absl::SimpleAtof(ToAbsl(word), &runs) || !(runs >= 0 && runs <= kMaxFrequency))
      return scope_.Fail(word, "a frequency is a number from 0 to 1e15");
    if (kernel_.blocks.empty() || !kernel_.blocks.back().instructions.empty() || kernel_.blocks.back().frequency != 0)
      return scope_.Fail(word, "a block has one frequency, right after its label or header");
    kernel_.blocks.back().SetFrequency(runs);
    return true;
  }

  bool ReadHeaderLine(const HeaderLine& line) {
    if (Contains(line.value, "//.")) return scope_.Fail(line.value, "each of the first lines needs a line of its own");
    if (line.name == "kernel_attr") return ReadAttributes(line.value);
    if (line.name == "instruction_order") return ReadOrder(line.value);
    if (line.name == "private_bytes") return ReadPrivateBytes(line.value);
    if (kernel_.target) return scope_.Fail(line.value, Concat(".", line.name, " must come before the declares"));
    if (line.name == "platform") return StateOnce(line, Cursor(line.value).TakeWord(), platform_);
    if (line.name == "full_options")
      return StateOnce(line, std::optional(WithoutQuotes(line.value)), finalizer_options_);
    grf_count_ = ParseGrfCount(line.value);
    return grf_count_ != 0 ? StateOnce(line, grf_count_, configured_grfs_)
                           : scope_.Fail(line.value, "expected numGRF=N");
  }

  template <typename Value>
  bool StateOnce(const HeaderLine& line, const Value& value, Value& stated) {
    const Value earlier = std::exchange(stated, value);
    return earlier == Value() || earlier == value ||
           scope_.Fail(line.value, Concat("an earlier .", line.name, " says something else"));
  }

  bool ReadPrivateBytes(std::string_view value) {
    const std::optional<int> bytes = ParseByteCount(value, kMaxScratchBytes);
    if (!bytes) return scope_.Fail(value, "expected a number of bytes, in digits alone");
    kernel_.private_bytes = std::max(kernel_.private_bytes, *bytes);
    kernel_.attributes.states_private_bytes = true;
    return true;
  }

  bool ReadRemark(Cursor remark) {
    if (!remark.Take("simdSize")) return true;
    remark.TakeWhile([](char c) { return c == ' ' || c == '\t' || c == '='; });
    kernel_.simd_size = remark.TakeInteger(1, 32).value_or(0);
    return true;
  }

  bool RequireMachine(std::string_view where) {
    if (kernel_.target) return true;
    const absl::Status status = ChooseMachine(options_, platform_, grf_count_, finalizer_options_, kernel_);
    // No line of the file is to blame for what the caller chose.
    const bool chosen = options_.target || !options_.platform.empty() || options_.grf_count != 0;
    if (!status.ok() && chosen) scope_.error = BadInput(options_.path, ": ", ToStd(status.message()));
    return status.ok() || scope_.Fail(where, ToStd(status.message()));
  }

  static bool IsBlockHeader(std::string_view code) {
    Cursor text(code);
    if (!text.Take("BB") || !text.TakeInteger()) return false;
    return text.done() || text.Peek() == ' ' || text.Peek() == '\t' || text.Peek() == '[';
  }

  bool InOpenBlock() const {
    return !kernel_.blocks.empty() && kernel_.TerminatorOf(kernel_.blocks.next_id().previous()) == nullptr;
  }

  bool StartBlock(std::string_view where) {
    if (kernel_.blocks.size() >= kMaxBlocks) return scope_.Fail(where, Concat("more than ", kMaxBlocks, " blocks"));
    kernel_.StartBlock({});
    return true;
  }

  // `BB3 [CALL,KEEP] Preds: ... Succs: ...`. The edges follow from the branches, so the lists are not needed.
  bool ReadBlockHeader(Cursor text) {
    if (!StartBlock(text.rest())) return false;
    text.Take("BB");
    text.TakeInteger();
    text.SkipBlanks();
    if (!text.Take('[')) return true;
    for (const std::string_view name : Split(text.TakeWhile([](char c) { return c != ']'; }), ", ")) {
      const std::optional<BlockTag> tag = ParseBlockTag(name);
      if (!tag) return scope_.Fail(name, Concat("unknown block tag '", name, "'"));
      kernel_.blocks.back().Tag(*tag);
    }
    return true;
  }

  bool ReadLabel(std::string_view label) {
    if (label.empty() || label.find_first_of(" \t<{") != std::string_view::npos) {
      return scope_.Fail(label, "expected an instruction or a label");
    }
    const bool fresh =
        !kernel_.blocks.empty() && kernel_.blocks.back().instructions.empty() && !kernel_.blocks.back().label.valid();
    if (!fresh && !StartBlock(label)) return false;
    kernel_.blocks.back().label = kernel_.text.Add(label);
    return labels_.try_emplace(label, kernel_.blocks.next_id().previous()).second ||
           scope_.Fail(label, Concat("label '", label, "' is defined twice"));
  }

  absl::Status ResolveLabels() {
    for (Instruction& inst : kernel_.instructions) {
      if (!IsBranch(inst.opcode) && !IsJoin(inst.opcode)) continue;
      for (Operand& operand : inst.operands) {
        if (operand.kind != OperandKind::kLabel) continue;
        const Scope::LabelUse& use = scope_.label_uses[operand.id];
        const auto block = labels_.find(use.name);
        if (block == labels_.end()) {
          return ErrorAt(options_.path, use.line, static_cast<int>(use.name.data() - use.line_text.data()) + 1,
                         use.line_text, Concat("label '", use.name, "' is not defined: is the file truncated?"));
        }
        operand = Operand::Label(block->second);
      }
    }
    return absl::OkStatus();
  }

  const ReadOptions& options_;
  Scope scope_;
  DeclareReader declares_;
  Kernel& kernel_;
  absl::flat_hash_map<std::string_view, BlockId> labels_;
  std::string_view platform_;
  std::optional<std::string_view> finalizer_options_;
  int grf_count_ = 0;
  int configured_grfs_ = 0;  // by `thread_config`, which wins over the attribute
};

}  // namespace

absl::Status ChooseMachine(const ReadOptions& overrides, std::string_view platform, int grf_count,
                           std::optional<std::string_view> finalizer_options, Kernel& kernel) {
  if (overrides.finalizer_options) finalizer_options = *overrides.finalizer_options;
  kernel.options_text = finalizer_options.value_or("");
  kernel.options = FinalizerOptions::Parse(kernel.options_text);
  if (!overrides.platform.empty()) platform = overrides.platform;
  std::shared_ptr<const Target> target = overrides.target;
  if (!target) {
    if (platform.empty()) return BadInput("the platform is not known: pass --platform, or start with //.platform NAME");
    SPILLWAY_ASSIGN_OR_RETURN(target, BuiltinTarget(platform, kernel.options.partial_int64));
  }
  if (!target->runs_kernels()) return BadInput(target->name(), " only describes register banks, and runs no kernels");
  if (!finalizer_options && target->intel().g4_has_driver_options) {
    kernel.options_text = target->intel().driver_options;
    kernel.options = FinalizerOptions::Parse(kernel.options_text);
  }
  if (grf_count == 0 && target->ModeOf(kernel.options.total_grfs)) grf_count = kernel.options.total_grfs;
  // A target file's own modes win over a count that was written for another machine.
  if (overrides.target && !target->ModeOf(grf_count)) grf_count = 0;
  if (overrides.grf_count != 0) grf_count = overrides.grf_count;
  if (grf_count == 0) grf_count = target->default_grf_count();
  if (!target->ModeOf(grf_count)) {
    return BadInput(target->name(), " has no mode with ", grf_count, " GRFs; it has ",
                    absl::StrJoin(target->FileOf(File::kGrf).registers, ", "));
  }
  kernel.target = std::move(target);
  kernel.grf_count = grf_count;
  return absl::OkStatus();
}

absl::StatusOr<Kernel> ReadKernel(std::string_view bytes, const ReadOptions& options) {
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes, options.path, storage));
  absl::StatusOr<Kernel> kernel = KernelReader(text, options).Read();
  if (kernel.ok()) return kernel;
  if (const std::string_view kind = OtherKindOfFile(text); !kind.empty()) {
    return BadInput(options.path, ": this is ", kind, ", not a G4 dump");
  }
  return QuoteLine(kernel.status(), options.path, text);
}

}  // namespace spillway::visa
