#include "tools/rewrite/reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tools/rewrite/arithmetic.h"
#include "tools/rewrite/forward.h"
#include "tools/rewrite/messages.h"
#include "visa/lower/directives.h"
#include "visa/support/limits.h"
#include "visa/support/status.h"
#include "visa/target/builtin.h"

namespace spillway::rewrite {
namespace {

using host::InstructionKind;
using Words = std::span<const std::string_view>;

constexpr auto kDebugStatements = std::to_array<std::string_view>({"LOC", "FILE", "loc", "file"});

class Reader {
 public:
  explicit Reader(Program& program) : program_(program) { StartBlock(); }

  absl::Status ReadLine(std::string_view code) {
    if (code.empty() || IsInWrapper(code)) return absl::OkStatus();
    if (code.starts_with('.')) return ReadDirective(code);
    if (!code.ends_with(':')) return ReadStatement(code);
    // Only calls lead to a subroutine's first block, so a loop at its start gets another.
    const Block& last = program_.blocks.back();
    const bool is_entry = program_.blocks.size() == 1 || (last.starts_subroutine && last.heading.size() > 1);
    if (ended_ || !last.statements.empty() || is_entry) StartBlock();
    program_.blocks.back().heading.emplace_back(code);
    code.remove_suffix(1);
    labels_.try_emplace(ToAbsl(code), program_.blocks.next_id().previous());
    return absl::OkStatus();
  }

  absl::Status Finish() {
    DropTrailingLabels();
    if (!returned_) return BadInput("its vISA is cut short");
    for (const auto& [block, label] : jumps_) {
      const auto found = labels_.find(label);
      if (found == labels_.end() || found->second >= program_.blocks.next_id())
        return BadInput("its vISA lacks the label ", label);
      const Statement& jump = program_.statements[program_.blocks[block].statements.last.previous()];
      if ((jump.instruction.kind == InstructionKind::kSubroutineCall) !=
          program_.blocks[found->second].starts_subroutine)
        return BadInput("its vISA has a jump to a subroutine, or a call of another label: ", label);
      program_.blocks[block].target = found->second;
    }
    return absl::OkStatus();
  }

 private:
  void StartBlock() {
    const StatementId next = program_.statements.next_id();
    program_.blocks.Add({.statements = {next, next}});
    ended_ = false;
  }

  // The compiler leaves the labels of deleted blocks after a routine's last statement.
  void DropTrailingLabels() {
    if (!returned_ || !program_.blocks.back().statements.empty()) return;
    absl::erase_if(labels_, [&](const auto& label) { return label.second.next() == program_.blocks.next_id(); });
    program_.blocks.Resize(program_.blocks.size() - 1);
  }

  absl::Status ReadDirective(std::string_view code) {
    const std::vector<std::string_view> all = visa::WordsOf(code);
    const Words words = Words(all).subspan(1);
    if (all[0] == ".function") {
      DropTrailingLabels();
      if (!std::exchange(returned_, false)) return BadInput("a routine of its vISA does not end in ret");
      StartBlock();
      program_.blocks.back().heading.emplace_back(code);
      program_.blocks.back().starts_subroutine = true;
      return absl::OkStatus();
    }
    if (all[0] == ".kernel_attr") return ReadAttribute(code, words);
    program_.declarations.emplace_back(code);
    if (all[0] == ".decl") return names_.Declare(words, program_);
    if (all[0] == ".input" || all[0].starts_with(".implicit")) return ReadInput(words);
    return BadInput("its vISA has the directive ", all[0]);
  }

  absl::Status ReadAttribute(std::string_view code, Words words) {
    const std::vector<std::string_view> parts = Split(words.empty() ? "" : words[0], "=");
    const std::string_view name = parts.empty() ? "" : parts[0];
    const int number = parts.size() == 2 ? visa::ParseNumber(parts[1], 0, INT32_MAX / 2).value_or(-1) : -1;
    if (name == "SpillMemOffset" && number >= 0) {
      program_.private_bytes = number;
    } else if (name == "PerThreadInputSize" || name == "CrossThreadInputSize" || name == "NBarrierCnt" ||
               name == "SLMSize" || name == "NumGRF") {
      program_.declarations.emplace_back(code);
    } else {
      return BadInput("its vISA has the attribute ", words.empty() ? "" : words[0]);
    }
    return absl::OkStatus();
  }

  absl::Status ReadInput(Words words) {
    const std::optional<int> offset = visa::ParseNumber(visa::FieldOf(words, "offset"), 0, visa::kMaxVariableBytes);
    if (words.empty() || !offset) return BadInput("cannot read an input of its vISA");
    const Named named = names_.Find(words[0]);
    if (named.kind != Named::Kind::kGeneral) return absl::OkStatus();
    if (program_.blocks.size() > 1) return BadInput("its vISA declares an input among its statements");
    program_.variables[named.variable].input_byte = *offset - named.offset;
    CopyInput(named.variable);
    return absl::OkStatus();
  }

  // Both sides of these moves name the input. Only the result is a reference, so the source stays where it arrives.
  void CopyInput(VariableId id) {
    const Variable& input = program_.variables[id];
    const visa::Type type = input.size_bytes % 4 == 0 ? visa::Type::kUD : visa::Type::kUB;
    const std::string name = Concat("INPUT", id.index());
    program_.declarations.push_back(Concat(".decl ", name, " v_type=G type=", NameOf(type), " num_elts=",
                                           input.size_bytes / SizeOf(type), " alias=<", input.name, ", 0>"));
    const int grf_bytes = program_.grf_bytes();
    for (int offset = 0, size = 0; offset < input.size_bytes; offset += size) {
      size = static_cast<int>(std::bit_floor<unsigned>(std::min(input.size_bytes - offset, 16 * SizeOf(type))));
      const std::string start = Concat("mov (M1_NM, ", size / SizeOf(type), ") ");
      const std::string place = Concat(name, "(", offset / grf_bytes, ",", offset % grf_bytes / SizeOf(type), ")");
      const host::Operand result{
          .offset = offset, .size = size, .effect = host::Effect::kWrite, .channels = host::Channels::kAll};
      program_.statements.Add(
          {.text = Concat(start, place, "<1> ", place, size == SizeOf(type) ? "<0;1,0>" : "<1;1,0>"),
           .references = {{id, result, type, Spelling::kRegion, Count(start), Count(start) + Count(place)}},
           .copies_input = true,
           .keeps_place = true});
    }
    program_.blocks.back().statements.last = program_.statements.next_id();
  }

  absl::Status ReadStatement(std::string_view code) {
    if (std::ranges::count(kDebugStatements, visa::Cursor(code).TakeWord()) != 0) return absl::OkStatus();
    if (!std::exchange(has_statement_, true) && SetsFloatMode(code)) {
      program_.float_mode = code;
      return absl::OkStatus();
    }
    if (returned_) return BadInput("its vISA returns from the middle of a routine");
    if (ended_) StartBlock();
    Statement statement{std::string(code)};
    const std::optional<visa::Statement> parsed = visa::ParseStatement(statement.text);
    if (!parsed) return BadInput("cannot read the statement ", code);
    Describer describer(program_, names_, *parsed, statement);
    SPILLWAY_RETURN_IF_ERROR(Describe(describer));
    describer.Finish();
    FollowAddresses(*parsed, statement);
    NoteOrder(*parsed, statement);
    program_.statements.Add(std::move(statement));
    program_.blocks.back().statements.last = program_.statements.next_id();
    return absl::OkStatus();
  }

  absl::Status Describe(Describer& in) {
    const std::string_view name = in.parsed().name;
    if (name == "fcall" || name == "ifcall" || name == "fret") return BadInput("it has stack calls");
    if (name == "switchjmp" || name == "{" || name == "}") return BadInput("its vISA has ", name);
    if (name == "goto" || name == "jmp" || name == "call" || name == "ret") return DescribeBranch(in);
    if (name == "lifetime") {
      DescribeLifetime(in);
    } else if (!DescribeArithmetic(in) && !DescribeLscMessage(in) && !DescribeOlderMessage(in)) {
      // Fences and barriers, and whatever else names only variables that it leaves to IGC.
      FinishMessage(in, visa::SharedFunction::kGtwy, host::Memory::kBarrier, 1);
    }
    return absl::OkStatus();
  }

  // Only the start of a whole variable's life says anything. The others are emptied, since they would name a variable.
  void DescribeLifetime(Describer& in) const {
    const Named named = in.NamedBy(in.Word(0));
    Reference* const reference = in.AddScalar(in.Word(0));
    in.statement().instruction.latency = in.statement().instruction.issue = 0;
    if (reference == nullptr) return;
    reference->spelling = Spelling::kImplicit;
    const bool kills = in.parsed().HasSuffix("start") && program_.variables[named.variable].name == in.Word(0);
    if (kills) reference->operand = {.effect = host::Effect::kKill};
    in.statement().marks_life = true;
  }

  absl::Status DescribeBranch(Describer& in) {
    const visa::Statement& parsed = in.parsed();
    Block& block = program_.blocks.back();
    host::Instruction& instruction = in.statement().instruction;
    in.SetTiming({.opcode = visa::Opcode::kGoto});
    instruction.kind = parsed.name == "call" ? InstructionKind::kSubroutineCall : InstructionKind::kBranch;
    block.conditional = !parsed.predicate.empty();
    block.per_channel = parsed.exec_size > 1 && !parsed.no_mask;
    ended_ = true;
    if (parsed.name != "ret") {
      jumps_.emplace_back(program_.blocks.next_id().previous(), in.Word(0));
      return absl::OkStatus();
    }
    if (std::ranges::any_of(program_.blocks, &Block::starts_subroutine))
      instruction.kind = InstructionKind::kSubroutineReturn;
    returned_ = true;
    return block.conditional ? BadInput("its vISA returns under a predicate") : absl::OkStatus();
  }

  // For a new order. A statement keeps its place if it names anything but general variables and predicates.
  void NoteOrder(const visa::Statement& parsed, Statement& statement) const {
    for (const std::string_view name : NamesIn(parsed.predicate)) {
      if (names_.Find(name).kind == Named::Kind::kPredicate) statement.predicates.push_back({std::string(name)});
    }
    for (int index = 0; index < Count(parsed.operands); ++index) {
      for (const std::string_view name : NamesIn(parsed.operands[index])) {
        const Named::Kind kind = names_.Find(name).kind;
        // A statement with two results may have it as its second.
        if (kind == Named::Kind::kPredicate)
          statement.predicates.push_back({std::string(name), index == 0 || parsed.name.ends_with('m') ||
                                                                 parsed.name == "addc" || parsed.name == "subb"});
        const bool is_predefined =
            kind == Named::Kind::kOther && name != "%slm" && (name.starts_with('%') || names_.IsDeclared(name));
        statement.keeps_place |= kind == Named::Kind::kAddress || is_predefined || parsed.name == "movs";
      }
    }
    const auto is_implicit = [](const Reference& each) { return each.spelling == Spelling::kImplicit; };
    statement.keeps_place |= !statement.marks_life && std::ranges::any_of(statement.references, is_implicit);
  }

  // A statement that names an address variable keeps alive whatever that was set to point at.
  void FollowAddresses(const visa::Statement& parsed, Statement& statement) {
    for (const std::string_view word : parsed.operands) {
      for (const std::string_view name : NamesIn(word)) {
        if (names_.Find(name).kind != Named::Kind::kAddress) continue;
        std::vector<Reference>& targets = targets_[ToAbsl(name)];
        const std::vector<Reference> known = targets;
        for (const Reference& reference : statement.references) {
          const bool is_new = std::ranges::count(known, reference.variable, &Reference::variable) == 0;
          if (reference.spelling == Spelling::kImplicit && is_new) targets.push_back(reference);
        }
        statement.references.insert(statement.references.begin(), known.begin(), known.end());
      }
    }
  }

  Program& program_;
  Names names_;
  absl::flat_hash_map<std::string, BlockId> labels_;
  absl::flat_hash_map<std::string, std::vector<Reference>> targets_;
  std::vector<std::pair<BlockId, std::string>> jumps_;
  bool has_statement_ = false;
  bool ended_ = false;     // the last block has its branch
  bool returned_ = false;  // the last routine has its ret
};

}  // namespace

std::string_view OptionsOf(std::string_view text) {
  constexpr std::string_view kStart = "//Build option: \"";
  const size_t start = text.rfind(kStart);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + kStart.size());
  return text.substr(0, text.find('"'));
}

absl::StatusOr<Program> ReadProgram(std::string_view text, std::string_view target) {
  Program program;
  SPILLWAY_ASSIGN_OR_RETURN(program.target, visa::BuiltinTarget(target));
  if (!program.target->runs_kernels()) return BadInput(target, " runs no vISA");
  program.sends_may_overlap =
      program.target->intel().send_may_overlap && !Contains(OptionsOf(text), "-noSendSrcDstOverlap");
  Reader reader(program);
  for (const std::string_view line : Split(text, "\n"))
    SPILLWAY_RETURN_IF_ERROR(reader.ReadLine(WithOwnNames(visa::CodeOf(line), 'W')));
  SPILLWAY_RETURN_IF_ERROR(reader.Finish());
  ForwardCopies(program);
  return program;
}

}  // namespace spillway::rewrite
