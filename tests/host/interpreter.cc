#include "tests/host/interpreter.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

#include "tests/host/machines.h"
#include "visa/support/id.h"
#include "visa/support/random.h"
#include "visa/support/strings.h"

namespace spillway::testing {
namespace {

// A bit for each channel, and one for the thread, which counts as active at all times.
using Readers = uint16_t;
constexpr int kChannelCount = 8;
constexpr Readers kEveryChannel = (1 << kChannelCount) - 1;
constexpr Readers kThreadBit = 1 << kChannelCount;
constexpr Readers kEveryone = kEveryChannel | kThreadBit;
constexpr int kMostBlocksRun = 120;

// A byte or a bit of a variable.
struct Datum {
  uint64_t value = 0;
  Readers defined_for = 0;
};

// A unit that an operand touches.
struct Touched {
  int position = 0;         // from the operand's offset
  int index = 0;            // in the variable, or in the file if that is fixed
  int owner = 0;            // the channel that has to be active for it to be written
  bool is_private = false;  // only the owner reads it
};

// Values by the position in a copy, and otherwise by channel.
using Outcome = std::vector<Datum>;

class Interpreter {
 public:
  Interpreter(const host::Machine& machine, const host::Problem& problem, const host::Answer& answer, uint64_t seed)
      : problem_(problem),
        answer_(answer),
        random_(seed),
        files_(SizesOfFiles(machine, problem)),
        waiting_(problem.blocks.size()) {
    if (const Readers dispatched = SomeChannels(); dispatched != 0 && MayRunPartly(machine, problem))
      active_ = dispatched;
    for (const FileSizes& file : files_) {
      storage_.emplace_back(8 * file.registers * file.register_bytes);
      data_.emplace_back(file.registers * file.register_units());
    }
    storage_.emplace_back(8 * answer.spill_bytes);
    for (const host::Variable& variable : problem.variables) {
      sizes_.push_back(SizesOf(machine, problem, variable));
      data_.emplace_back(8 * sizes_.back().bytes / files_[sizes_.back().file].unit_bits);
    }
    for (int instruction = 0; instruction < Count(problem.instructions); ++instruction) {
      const host::Instruction& inst = problem.instructions[instruction];
      for (int index = inst.first_operand; index < EndOfInstruction(problem, instruction); ++index) {
        const host::Operand& operand = problem.operands[index];
        if (!Writes(operand) || IsMasked(operand)) continue;
        // A pair of one variable does nothing.
        if (inst.kind != host::InstructionKind::kParallelCopy ||
            problem.operands[index - 1].variable != operand.variable)
          NoteWrittenForAll(operand);
      }
    }
  }

  void Run() {
    for (int variable = 0; variable < Count(sizes_); ++variable) {
      const host::Input input = problem_.variables[variable].input;
      if (input == host::Input::kNo) continue;
      const host::Operand whole = host::Operand::Write(variable);
      if (input == host::Input::kForAll) NoteWrittenForAll(whole);
      for (const Touched& unit : UnitsOf(whole))
        Store(whole, &answer_.homes[variable].place, unit, {random_.Next(), kEveryone});
    }
    RunRoutine(0);
  }

 private:
  static bool Writes(const host::Operand& operand) {
    return operand.effect == host::Effect::kWrite || operand.effect == host::Effect::kMayWrite;
  }
  bool IsFixed(int variable) const { return problem_.variables[variable].fixed_byte != host::kNone; }
  const FileSizes& FileOf(const host::Operand& operand) const { return files_[sizes_[operand.variable].file]; }
  int HolderOf(int variable) const { return IsFixed(variable) ? sizes_[variable].file : Count(files_) + variable; }
  Datum& DatumOf(const host::Operand& operand, const Touched& unit) {
    return data_[HolderOf(operand.variable)][unit.index];
  }
  std::pair<int, int> RowOf(const host::Operand& operand, const Touched& unit) const {
    return {HolderOf(operand.variable), unit.index / FileOf(operand).register_units()};
  }
  bool IsMasked(const host::Operand& operand) const {
    return operand.channels == host::Channels::kDefault ? !sizes_[operand.variable].follows_thread
                                                        : operand.channels == host::Channels::kActive;
  }
  void NoteWrittenForAll(const host::Operand& operand) {
    for (const Touched& unit : UnitsOf(operand)) written_for_all_.insert(RowOf(operand, unit));
  }

  std::vector<Touched> UnitsOf(const host::Operand& operand) const {
    const int bits = FileOf(operand).unit_bits;
    const int size = operand.size != 0 ? operand.size : 8 * sizes_[operand.variable].bytes / bits - operand.offset;
    const int first = operand.offset + 8 * std::max(0, problem_.variables[operand.variable].fixed_byte) / bits;
    std::vector<Touched> units;
    for (int position = 0; position < size; ++position) {
      if (operand.pattern != 0 && (operand.pattern >> position % 64 & 1) == 0) continue;
      Touched unit{position, first + position, (operand.variable + 3 * (first + position)) % kChannelCount};
      if (operand.pitch != 0 && IsMasked(operand) && position >= operand.header) {
        const int distance = position + operand.offset % operand.pitch - operand.header;
        const int lane = (operand.period != 0 ? distance % operand.period : distance) / operand.pitch;
        unit.owner = (operand.first_channel + lane) % kChannelCount;
        unit.is_private = true;
      }
      units.push_back(unit);
    }
    return units;
  }

  // Storage has a byte for each of the machine's bits, so that even a bit can tell values apart.
  uint8_t* At(const host::Place& place, int first_bit, int bits) {
    const bool in_memory = place.kind == host::PlaceKind::kMemory;
    if (!in_memory && place.kind != host::PlaceKind::kRegister) throw std::runtime_error("a place is nowhere");
    std::vector<uint8_t>& bytes = in_memory ? storage_.back() : storage_[place.file];
    const int first = first_bit + 8 * (place.byte + (in_memory ? 0 : place.number * files_[place.file].register_bytes));
    if (first < 0 || first + bits > Count(bytes)) throw std::runtime_error("a place is outside its storage");
    return bytes.data() + first;
  }

  uint8_t* At(const host::Operand& operand, const host::Place& place, const Touched& unit) {
    const FileSizes& file = FileOf(operand);
    uint8_t* const at = At(place, operand.offset * file.unit_bits % 8 + unit.position * file.unit_bits, file.unit_bits);
    if (place.kind != host::PlaceKind::kRegister || place.file != sizes_[operand.variable].file)
      throw std::runtime_error("an operand is not in its file");
    const auto reg = static_cast<int>(at - storage_[place.file].data()) / 8 / file.register_bytes;
    if (operand.lowest_register != host::kNone && (reg < operand.lowest_register || reg > operand.highest_register))
      throw std::runtime_error("an operand is outside its range");
    if (answer_.files[place.file].reserved.Has(reg) &&
        !(IsFixed(operand.variable) && reg == RowOf(operand, unit).second))
      throw std::runtime_error("an operand is in a reserved register");
    return at;
  }

  uint64_t Load(const host::Operand& operand, const host::Place& place, const Touched& unit) {
    uint64_t value = 0;
    std::memcpy(&value, At(operand, place, unit), FileOf(operand).unit_bits);
    return value;
  }

  // With no place, only the variable changes.
  void Store(const host::Operand& operand, const host::Place* place, const Touched& unit, Datum datum) {
    const int bits = FileOf(operand).unit_bits;
    DatumOf(operand, unit) = {0, datum.defined_for};
    std::memcpy(&DatumOf(operand, unit).value, &datum.value, bits);
    if (place == nullptr) return;
    std::memcpy(At(operand, *place, unit), &datum.value, bits);
    stored_.insert(At(operand, *place, unit));
  }

  void Scramble(int file, int reg) {
    const int bits = 8 * files_[file].register_bytes;
    std::memset(At({host::PlaceKind::kRegister, static_cast<int16_t>(file), reg}, 0, bits), random_.Below(256), bits);
  }

  Readers ReadersOf(const host::Operand& operand, const Touched& unit) const {
    if (unit.is_private) return active_ & 1 << unit.owner;
    return active_ | (sizes_[operand.variable].follows_thread && !IsMasked(operand) ? kThreadBit : 0);
  }

  // Reads the sources of an instruction with `read(operand index, unit)`, and gives what it computes from them.
  template <typename Read>
  Outcome Compute(int instruction, Read read) {
    const int first = problem_.instructions[instruction].first_operand;
    const bool copies = problem_.instructions[instruction].kind == host::InstructionKind::kCopy;
    Outcome outcome(copies ? 0 : kChannelCount, {Mix(instruction, 1), kEveryone});
    for (int index = first; index < EndOfInstruction(problem_, instruction); ++index) {
      if (problem_.operands[index].effect != host::Effect::kRead) continue;
      for (const Touched& unit : UnitsOf(problem_.operands[index])) {
        const Datum datum = read(index, unit);
        if (copies && index == first) {
          outcome.resize(unit.position);
          outcome.push_back(datum);
        }
        for (int channel = 0; !copies && channel < kChannelCount; ++channel) {
          if (unit.is_private && unit.owner != channel) continue;
          outcome[channel].value = Mix(outcome[channel].value, datum.value);
          outcome[channel].defined_for &= datum.defined_for;
        }
      }
    }
    return outcome;
  }

  Datum ResultOf(int instruction, const Outcome& outcome, const Touched& unit) const {
    if (problem_.instructions[instruction].kind == host::InstructionKind::kCopy) return outcome[unit.position];
    return {Mix(outcome[unit.owner].value, unit.position), outcome[unit.owner].defined_for};
  }

  void Repeat(const host::Edit& edit) {
    const int first = problem_.instructions[edit.instruction].first_operand;
    const auto place_of = [&](int index) { return answer_.repeat_places[edit.first_place + index - first]; };
    const Outcome outcome = Compute(edit.instruction, [&](int index, const Touched& unit) {
      return Datum{Load(problem_.operands[index], place_of(index), unit)};
    });
    for (int index = first; index < EndOfInstruction(problem_, edit.instruction); ++index) {
      const host::Operand& operand = problem_.operands[index];
      for (const Touched& unit : Writes(operand) ? UnitsOf(operand) : std::vector<Touched>()) {
        const uint64_t value = ResultOf(edit.instruction, outcome, unit).value;
        std::memcpy(At(operand, place_of(index), unit), &value, FileOf(operand).unit_bits);
      }
    }
  }

  void CopyMasked(const host::Edit& move, const uint8_t* from, uint8_t* to) {
    const std::vector<uint8_t> source(from, from + 8 * move.size_bytes);
    const int first = problem_.instructions[move.instruction].first_operand;
    for (int index = first; index < EndOfInstruction(problem_, move.instruction); ++index) {
      const host::Operand& result = problem_.operands[index];
      if (!Writes(result) || result.variable != answer_.parts[move.first_part].variable) continue;
      const int bits = FileOf(result).unit_bits;
      for (const Touched& unit : UnitsOf(result)) {
        if ((active_ >> unit.owner & 1) != 0)
          std::memcpy(to + unit.position * bits, &source[unit.position * bits], bits);
      }
    }
  }

  // Only the variables change, since moves have done the work.
  void CopyAtOnce(const std::vector<host::Tie>& pairs) {
    std::vector<Outcome> outcomes;
    for (const host::Tie& pair : pairs) {
      Outcome& outcome = outcomes.emplace_back();
      for (const Touched& unit : UnitsOf(problem_.operands[pair.source]))
        outcome.push_back(Compare(0, pair.source, unit, false));
    }
    for (int i = 0; i < Count(pairs); ++i) {
      host::Operand result = problem_.operands[pairs[i].result];
      result.effect = host::Effect::kWrite;
      if (result.variable != problem_.operands[pairs[i].source].variable)
        Write(result, nullptr, [&](const Touched& unit) { return outcomes[i][unit.position]; });
    }
  }

  // A tied source is read as the old value of its result.
  void ReadTied(int instruction, const std::vector<host::Tie>& ties) {
    CopyAtOnce(ties);
    for (const host::Tie& tie : ties) {
      const host::Operand& result = problem_.operands[tie.result];
      for (const Touched& unit : UnitsOf(result)) {
        if (At(result, answer_.places[tie.source], unit) != At(result, answer_.places[tie.result], unit))
          throw std::runtime_error("tied operands are apart");
        Compare(instruction, tie.result, unit, true);
      }
    }
  }

  void Transfer(const host::Edit& edit) {
    const int bits = 8 * edit.size_bytes;
    uint8_t* const from = At(edit.from, 0, bits);
    uint8_t* const to = At(edit.to, 0, bits);
    if (!edit.masked) {
      std::memmove(to, from, bits);
      return;
    }
    if (edit.is_copy) return CopyMasked(edit, from, to);
    const FileSizes& file = files_[edit.from.file];
    for (int bit = 0; bit < bits; bit += file.unit_bits) {
      if (stored_.contains(from + bit)) std::memmove(to + bit, from + bit, file.unit_bits);
    }
    for (int i = 0; file.settings.masked_spills_need_addresses && i <= edit.size_bytes / file.register_bytes; ++i)
      Scramble(edit.from.file, edit.address_register + i);
  }

  Datum Compare(int instruction, int index, const Touched& unit, bool runs) {
    const host::Operand& operand = problem_.operands[index];
    const Datum& datum = DatumOf(operand, unit);
    const bool matters = (datum.defined_for & ReadersOf(operand, unit)) != 0;
    const uint64_t found = runs ? Load(operand, answer_.places[index], unit) : datum.value;
    if (matters && found != datum.value)
      throw std::runtime_error(Concat("instruction ", instruction, " reads a wrong unit ",
                                      operand.offset + unit.position, " of variable ", operand.variable));
    return {found, matters ? datum.defined_for : Readers{0}};
  }

  template <typename Value>
  void Write(const host::Operand& operand, const host::Place* place, Value value_of) {
    const bool is_sure = operand.effect == host::Effect::kWrite;
    for (const Touched& unit : UnitsOf(operand)) {
      if (IsMasked(operand) && (active_ >> unit.owner & 1) == 0) {
        // The active channels have no claim to what was there, unless some write is meant for them all.
        if (is_sure && (operand.reach == host::Reach::kImplied || !written_for_all_.contains(RowOf(operand, unit))))
          DatumOf(operand, unit).defined_for &= ~(active_ | kThreadBit);
      } else if (is_sure || random_.Percent(50)) {
        Store(operand, place, unit, value_of(unit));
      }
    }
  }

  // A call or a clobber overwrites all that it may, but the registers of its results.
  void Overwrite(int instruction) {
    const bool calls = problem_.instructions[instruction].kind == host::InstructionKind::kCall;
    const auto is_lost = [&](int file, int reg) {
      return (calls && !files_[file].settings.kept_by_calls.Has(reg)) ||
             std::ranges::any_of(problem_.clobbers, [&](const host::Clobber& each) {
               return each.instruction == instruction && each.file == file && each.registers.Has(reg);
             });
    };
    if (!calls && std::ranges::count(problem_.clobbers, instruction, &host::Clobber::instruction) == 0) return;
    std::set<std::pair<int, int>> results;
    for (int i = problem_.instructions[instruction].first_operand; i < EndOfInstruction(problem_, instruction); ++i) {
      host::Operand operand = problem_.operands[i];
      operand.pattern = 0;
      const host::Place& place = answer_.places[i];
      for (const Touched& unit : Writes(operand) ? UnitsOf(operand) : std::vector<Touched>())
        results.emplace(place.file,
                        (At(operand, place, unit) - storage_[place.file].data()) / 8 / FileOf(operand).register_bytes);
    }
    for (int file = 0; file < Count(files_); ++file) {
      const host::FileSettings& settings = files_[file].settings;
      for (int reg = 0; reg < files_[file].registers; ++reg) {
        if (!settings.reserved.Has(reg) && is_lost(file, reg) && !results.contains({file, reg})) Scramble(file, reg);
      }
    }
  }

  // Whether this subroutine or a later one, which it may call, has an operand in the file or in one that may spill
  // there. Everything spills to file 0.
  bool NamesFile(int callee, int file) const {
    const int first = problem_.instructions[problem_.blocks[callee].first_instruction].first_operand;
    return std::any_of(problem_.operands.begin() + first, problem_.operands.end(), [&](const host::Operand& operand) {
      return file == 0 || sizes_[operand.variable].file == file;
    });
  }

  void CallSubroutine(const host::Instruction& call) {
    const Readers callers = active_;
    if (call.conditional) active_ &= SomeChannels();
    for (int file = 0; file < Count(files_); ++file) {
      if (NamesFile(call.callee, file)) continue;
      const host::FileSettings& settings = files_[file].settings;
      for (int reg = 0; reg < files_[file].registers; ++reg) {
        if (settings.overwritten_by_subroutines.Has(reg) && !settings.reserved.Has(reg)) Scramble(file, reg);
      }
    }
    if (!call.conditional || active_ != 0) RunRoutine(call.callee);
    active_ = callers;
  }

  void Execute(int instruction, bool runs) {
    const host::Instruction& inst = problem_.instructions[instruction];
    const int end = EndOfInstruction(problem_, instruction);
    std::vector<host::Tie> pairs;
    stored_.clear();
    if (inst.kind == host::InstructionKind::kParallelCopy) {
      for (int index = inst.first_operand; index < end; index += 2) pairs.push_back({index, index + 1});
      return CopyAtOnce(pairs);
    }
    std::ranges::copy_if(problem_.ties, std::back_inserter(pairs),
                         [&](const host::Tie& tie) { return tie.result >= inst.first_operand && tie.result < end; });
    const Outcome outcome = Compute(instruction, [&](int index, const Touched& unit) {
      return Compare(instruction, index, unit, runs && std::ranges::count(pairs, index, &host::Tie::source) == 0);
    });
    ReadTied(instruction, pairs);
    Overwrite(instruction);
    const bool computes = inst.repeatable || inst.kind == host::InstructionKind::kCopy;
    const auto value_of = [&](const Touched& unit) {
      return computes ? ResultOf(instruction, outcome, unit) : Datum{random_.Next(), kEveryone};
    };
    for (int index = inst.first_operand; index < end; ++index) {
      const host::Operand& operand = problem_.operands[index];
      if (Writes(operand)) Write(operand, runs ? &answer_.places[index] : nullptr, value_of);
      if (operand.effect != host::Effect::kKill) continue;
      for (Datum& datum : data_[HolderOf(operand.variable)]) datum.defined_for &= ~(active_ | kThreadBit);
    }
    if (inst.kind == host::InstructionKind::kSubroutineCall) CallSubroutine(inst);
  }

  void RunBlock(int block) {
    auto edit = std::ranges::lower_bound(answer_.edits, block, {}, &host::Edit::block);
    const int end = EndOfBlock(problem_, block);
    for (int instruction = problem_.blocks[block].first_instruction; instruction <= end; ++instruction) {
      bool runs = true;
      for (; edit != answer_.edits.end() && edit->block == block && edit->before == instruction; ++edit) {
        if (edit->kind == host::EditKind::kRepeat) Repeat(*edit);
        if (edit->kind <= host::EditKind::kMove) Transfer(*edit);
        runs &= edit->kind <= host::EditKind::kRepeat;
        // A masked spill after a copy that vanished stores what the copy would have written.
        if (edit->kind == host::EditKind::kDropCopy) runs = SidesCoincide(instruction);
      }
      if (instruction < end && blocks_run_ <= kMostBlocksRun) Execute(instruction, runs);
      if (blocks_run_ > kMostBlocksRun) return;
    }
  }

  bool SidesCoincide(int copy) {
    const int first = problem_.instructions[copy].first_operand;
    const int last = EndOfInstruction(problem_, copy) - 1;
    if (answer_.places[first].kind != host::PlaceKind::kRegister) return false;
    return At(problem_.operands[first], answer_.places[first], {.index = UnitsOf(problem_.operands[first])[0].index}) ==
           At(problem_.operands[last], answer_.places[last], {.index = UnitsOf(problem_.operands[last])[0].index});
  }

  Readers SomeChannels() {
    return random_.OneOf<Readers>({0, kEveryChannel, 0x0f, 0x35, static_cast<Readers>(random_.Below(256))});
  }

  std::vector<int> Successors(int block, host::EdgeKind kind) const {
    std::vector<int> blocks;
    for (const host::Edge& edge : problem_.edges) {
      if (edge.from == block && edge.kind == kind) blocks.push_back(edge.to);
    }
    return blocks;
  }

  // Parks the channels that leave, and returns where the thread goes, or kNone.
  int Branch(int block) {
    std::vector<int> ways = Successors(block, host::EdgeKind::kBoth);
    for (const int join : Successors(block, host::EdgeKind::kChannels)) {
      const Readers leaving = ways.empty() ? active_ : active_ & SomeChannels();
      waiting_[join] |= leaving;
      active_ &= ~leaving;
    }
    const std::vector<int> empty_ways = Successors(block, host::EdgeKind::kThread);
    if (active_ == 0 && !empty_ways.empty() && (problem_.skips_empty_blocks || ways.empty() || random_.Percent(70)))
      ways = empty_ways;
    return ways.empty() ? host::kNone : ways[random_.Below(Count(ways))];
  }

  void RunRoutine(int block) {
    while (block != host::kNone && ++blocks_run_ <= kMostBlocksRun) {
      active_ |= std::exchange(waiting_[block], 0);
      const std::vector<int> skips = Successors(block, host::EdgeKind::kSkip);
      if (active_ == 0 && !skips.empty() && (problem_.skips_empty_blocks || random_.Percent(50))) {
        block = skips.front();
        continue;
      }
      RunBlock(block);
      block = Branch(block);
    }
  }

  const host::Problem& problem_;
  const host::Answer& answer_;
  Random random_;
  std::vector<FileSizes> files_;
  std::vector<VariableSizes> sizes_;
  std::vector<std::vector<uint8_t>> storage_;  // by file, and then the spill area
  std::vector<std::vector<Datum>> data_;       // by file for the fixed variables, and then by variable
  std::set<std::pair<int, int>> written_for_all_;
  std::set<const uint8_t*> stored_;  // the units that the last instruction wrote
  std::vector<Readers> waiting_;     // by block
  Readers active_ = kEveryChannel;
  int blocks_run_ = 0;
};

}  // namespace

std::string FindDifference(const host::Machine& machine, const host::Problem& problem, const host::Answer& answer,
                           uint64_t seed) {
  try {
    Interpreter(machine, problem, answer, seed).Run();
  } catch (const std::runtime_error& difference) {
    return difference.what();
  }
  return "";
}

}  // namespace spillway::testing
