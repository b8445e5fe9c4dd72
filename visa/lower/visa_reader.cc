#include "visa/lower/visa_reader.h"

#include <algorithm>
#include <utility>

#include "visa/ir/finish.h"
#include "visa/lower/attributes.h"
#include "visa/lower/control_flow.h"
#include "visa/lower/directives.h"
#include "visa/lower/instructions.h"
#include "visa/lower/joins.h"
#include "visa/lower/platform_hints.h"
#include "visa/lower/states.h"
#include "visa/lower/unsupported.h"
#include "visa/support/status.h"

namespace spillway::visa {
namespace {

bool NamesPlatform(const ReadOptions& options, const PlatformHints& hints) {
  return options.target || !options.platform.empty() || !hints.stated.empty();
}

// What the driver passes to the finalizer. For a description that does not say, it follows from the other rules.
std::string UsualFinalizerOptions(const Target& target) {
  if (!target.intel().driver_options.empty()) return target.intel().driver_options;
  if (!target.intel().fused_eus) return "-preserver0";
  return target.Has(Message::kLsc) ? "-enablePreemption" : "-enablePreemption -noMaskWA";
}

absl::Status ChooseVisaMachine(std::string_view text, const ReadOptions& options, Kernel& kernel) {
  const PlatformHints hints = FindPlatformHints(text);
  if (!NamesPlatform(options, hints) && hints.inferred.empty()) {
    return BadInput(options.path, ": this vISA text does not show its platform: pass --platform");
  }
  const std::string_view platform = hints.stated.empty() ? hints.inferred : hints.stated;
  SPILLWAY_RETURN_IF_ERROR(ChooseMachine(options, platform, hints.grf_count, "", kernel));
  const int written_for = hints.inferred.empty() ? kernel.grf_bytes() : hints.inferred == "PVCXT" ? 64 : 32;
  if (written_for != kernel.grf_bytes()) {
    return BadInput(options.path, ": this vISA text is for GRFs of ", written_for, " bytes, and those of ",
                    kernel.target->name(), " have ", kernel.grf_bytes());
  }
  const std::string finalizer =
      hints.finalizer_options ? std::string(*hints.finalizer_options) : UsualFinalizerOptions(*kernel.target);
  return ChooseMachine(options, platform, hints.grf_count, finalizer, kernel);
}

class VisaReader {
 public:
  VisaReader(std::string_view text, const ReadOptions& options) : in_(text, options.path), flow_(in_) {
    in_.kernel.path = options.path;
    in_.kernel.from_visa = true;
  }

  Kernel& kernel() { return in_.kernel; }

  absl::StatusOr<Kernel> Read() {
    // With inline assembly, IGC writes the inputs and some attributes after the code.
    const LineReader start = in_.lines;
    SPILLWAY_RETURN_IF_ERROR(ReadLines(/*declarations=*/true));
    in_.lines = start;
    SPILLWAY_RETURN_IF_ERROR(ReadLines(/*declarations=*/false));
    if (kernel().instructions.empty()) return BadInput(kernel().path, ": the file has no instructions");
    SPILLWAY_RETURN_IF_ERROR(flow_.Finish());
    if (!has_source_lines_) kernel().source_lines.clear();
    DropFoldedStateMoves(in_);
    WidenToUsedChannels();
    Kernel lowered = InsertJoins(std::move(kernel()));
    SPILLWAY_RETURN_IF_ERROR(FinishKernel(lowered));
    return lowered;
  }

 private:
  // Reads either the declarations that are in no scope, or all the rest.
  absl::Status ReadLines(bool declarations) {
    while (!in_.failed() && in_.lines.Next()) {
      std::string_view code = CodeOf(in_.lines.line());
      for (; code.starts_with('{') || code.starts_with('}'); code = Trim(code.substr(1))) ReadBrace(code);
      const bool is_declaration =
          in_.scopes.empty() && (code.starts_with(".decl") || code.starts_with(".input") ||
                                 code.starts_with(".implicit") || code.starts_with(".kernel_attr"));
      if (!code.empty() && is_declaration == declarations) ReadLine(code);
    }
    if (in_.scopes.empty() || in_.failed()) return in_.error;
    return BadInput(kernel().path, ": a { has no }: is the file truncated?");
  }

  void ReadBrace(std::string_view code) {
    if (code.starts_with('{')) {
      in_.scopes.emplace_back();
    } else if (in_.scopes.empty()) {
      in_.Fail(code, "this } has no {");
    } else {
      for (const auto& [name, hidden] : in_.scopes.back()) {
        in_.names.erase(name);
        if (hidden.present()) in_.names.emplace(name, hidden);
      }
      in_.scopes.pop_back();
    }
  }

  void ReadLine(std::string_view code) {
    if (code.starts_with('.')) return ReadDirective(WordsOf(code));
    if (code.size() > 1 && code.ends_with(':') && code.find_first_of(" \t") == std::string_view::npos) {
      flow_.DefineLabel(code.substr(0, code.size() - 1));
    } else if (std::optional<Statement> statement = ParseStatement(code)) {
      in_.statement = *std::move(statement);
      LowerStatement();
    } else {
      in_.Fail(code, "expected an instruction, such as mov (M1, 16) ...");
    }
    // IGC numbers labels and debug lines too, so these ids are the `$N` of its dumps.
    kernel().source_lines.push_back(source_line_);
    ++in_.source_id;
  }

  void ReadDirective(const std::vector<std::string_view>& words) {
    const std::string_view name = words[0];
    const std::span<const std::string_view> rest = std::span(words).subspan(1);
    if (name == ".decl") return ReadDeclaration(rest, in_);
    if (name == ".input" || name.starts_with(".implicit")) return ReadInput(rest, in_);
    if (name == ".kernel_attr") return ReadKernelAttributes(rest, in_);
    if (name == ".function") return flow_.StartRoutine();
    if (name == ".kernel" || name == ".global_function") {
      if (!kernel().name.empty()) in_.Fail(name, "a file holds one kernel or function");
      kernel().name = rest.empty() ? "kernel" : WithoutQuotes(rest[0]);
      if (name == ".global_function") flow_.set_is_function();
    } else if (name != ".version" && name != ".funcdecl") {
      in_.Fail(name, Concat("unknown directive '", name, "'"));
    }
  }

  void LowerStatement() {
    const std::string_view name = in_.statement.name;
    if (name == "FILE" || name == "file") {
      source_line_.file = kernel().text.Add(WithoutQuotes(in_.Word(0)));
    } else if (name == "LOC" || name == "loc") {
      source_line_.line = ParseNumber(in_.Word(0), 0, INT32_MAX).value_or(0);
      has_source_lines_ = true;
    } else if (!LowerArithmetic(in_) && !flow_.LowerBranch() && !LowerLscMessage(in_) && !LowerDataPortMessage(in_) &&
               !LowerImageMessage(in_) && !LowerThreadMessage(in_)) {
      const std::string why = WhyUnsupported(name);
      in_.Fail(name, why.empty() ? Concat("unknown vISA instruction '", name, "'") : why);
    }
  }

  // Joins need the SIMD width, which a file may leave out.
  void WidenToUsedChannels() {
    int& width = kernel().simd_size;
    width = std::max(width, 8);
    for (const Instruction& inst : kernel().instructions) {
      while (!inst.no_mask && width < inst.mask_offset + inst.exec_size) width *= 2;
    }
  }

  Lowering in_;
  ControlFlow flow_;
  SourceLine source_line_;
  bool has_source_lines_ = false;
};

}  // namespace

bool LooksLikeVisa(std::string_view bytes) {
  std::string storage;
  const absl::StatusOr<std::string_view> text = DecodeText(bytes, {}, storage);
  if (!text.ok()) return false;
  for (LineReader lines(*text, {}); lines.Next();) {
    const std::string_view code = CodeOf(lines.line());
    if (!code.empty()) return code.starts_with(".version ");
  }
  return false;
}

absl::StatusOr<Kernel> ReadVisa(std::string_view bytes, const ReadOptions& options) {
  std::string storage;
  SPILLWAY_ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes, options.path, storage));
  VisaReader reader(text, options);
  SPILLWAY_RETURN_IF_ERROR(ChooseVisaMachine(text, options, reader.kernel()));
  absl::StatusOr<Kernel> kernel = reader.Read();
  if (kernel.ok()) return kernel;
  return QuoteLine(kernel.status(), options.path, text);
}

std::string AssumedPlatform(std::string_view bytes, const ReadOptions& options) {
  std::string storage;
  const absl::StatusOr<std::string_view> text = DecodeText(bytes, options.path, storage);
  if (!text.ok()) return {};
  const PlatformHints hints = FindPlatformHints(*text);
  return std::string(NamesPlatform(options, hints) ? "" : hints.inferred);
}

}  // namespace spillway::visa
