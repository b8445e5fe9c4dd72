#include "tools/rewrite/writer.h"

#include <map>
#include <utility>

#include "tools/rewrite/spill_code.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::rewrite {
namespace {

class Writer {
 public:
  Writer(const Program& program, const Division& division, const Described& described, const host::Answer& answer)
      : program_(program),
        division_(division),
        described_(described),
        answer_(answer),
        edit_(answer.edits.begin()),
        registers_(program.grf_bytes()),
        spill_code_(*program.target, SpillBase(program), registers_) {}

  std::string Run() {
    for (const BlockId block : program_.blocks.ids()) WriteBlock(block);
    std::string text;
    for (const std::string& line : program_.declarations) Append(text, line, "\n");
    const int scratch_bytes =
        answer_.spill_bytes == 0 ? program_.private_bytes : SpillBase(program_) + answer_.spill_bytes;
    if (scratch_bytes != 0) Append(text, ".kernel_attr SpillMemOffset=", scratch_bytes, "\n");
    return Concat(text, registers_.Declarations(), code_);
  }

 private:
  void WriteBlock(BlockId block) {
    for (const std::string& line : program_.blocks[block].heading) Append(code_, line, "\n");
    const host::Problem& problem = described_.problem;
    const int end = block.next() < program_.blocks.next_id() ? problem.blocks[block.next().index()].first_instruction
                                                             : Count(problem.instructions);
    for (int index = problem.blocks[block.index()].first_instruction; index < end; ++index) {
      const StatementId id = described_.statements[index];
      if (id.valid() && !program_.statements[id].copies_input) SetUp();
      if (!WriteEdits(block, index) || !id.valid()) continue;
      Append(code_, Placed(index, answer_.places.data() + problem.instructions[index].first_operand), "\n");
    }
    SetUp();
    WriteEdits(block, end);
  }

  // As late as can be, so that its variables can have the registers of the inputs.
  void SetUp() {
    if (answer_.spill_bytes != 0 && !std::exchange(is_set_up_, true)) code_ += spill_code_.Setup();
  }

  // False if they drop the instruction.
  bool WriteEdits(BlockId block, int before) {
    bool stays = true;
    for (; edit_ != answer_.edits.end() && edit_->block == block.index() && edit_->before == before; ++edit_) {
      switch (edit_->kind) {
        case host::EditKind::kSpill:
        case host::EditKind::kFill:
        case host::EditKind::kMove:
          SetUp();
          spill_code_.Write(*edit_, code_);
          break;
        case host::EditKind::kRepeat:
          Append(code_, ForAllChannels(Placed(edit_->instruction, &answer_.repeat_places[edit_->first_place])), "\n");
          break;
        case host::EditKind::kDropCopy:
        case host::EditKind::kDropDefinition:
          stays = false;
      }
    }
    return stays;
  }

  // The first comma of a statement with no predicate is that of `(M1, 16)`.
  static std::string ForAllChannels(std::string text) {
    const size_t comma = text.find(',');
    if (!std::string_view(text).substr(0, comma).ends_with("_NM")) text.insert(comma, "_NM");
    return text;
  }

  std::string Spelled(const Reference& reference, const host::Place& place) {
    const int byte = place.number * program_.grf_bytes() + place.byte;
    const int size = reference.operand.size;
    if (reference.spelling == Spelling::kRegion) return registers_.Region(byte, size, reference.type);
    return registers_.Alias(byte, size, reference.type) + (reference.spelling == Spelling::kBytes ? ".0" : "");
  }

  std::string Placed(int instruction, const host::Place* places) {
    const Statement& statement = program_.statements[described_.statements[instruction]];
    std::map<int, std::pair<int, std::string>, std::greater<>> changes;
    for (const Reference& each : statement.references) {
      if (division_.ours[each.variable] != 0) {
        changes[each.text_begin] = {each.text_end, Spelled(each, *places++)};
      } else if (each.forwarded) {
        changes[each.text_begin] = {each.text_end, registers_.Region(each.operand.offset, each.operand.size, each.type,
                                                                     program_.variables[each.variable].name)};
      }
    }
    std::string text = statement.text;
    for (const auto& [begin, change] : changes) text.replace(begin, change.first - begin, change.second);
    return text;
  }

  const Program& program_;
  const Division& division_;
  const Described& described_;
  const host::Answer& answer_;
  std::vector<host::Edit>::const_iterator edit_;
  RegisterFile registers_;
  SpillCode spill_code_;
  std::string code_;
  bool is_set_up_ = false;
};

}  // namespace

int SpillBase(const Program& program) { return RoundUp(program.private_bytes, program.grf_bytes()); }

std::string WriteProgram(const Program& program, const Division& division, const Described& described,
                         const host::Answer& answer) {
  return Writer(program, division, described, answer).Run();
}

}  // namespace spillway::rewrite
