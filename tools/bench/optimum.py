"""The optimum of the eviction problem, as a reference for spill traffic.

The input is a problem file. Each variable is cut into parts that every operand treats alike. Between two uses, a part
may be out of the registers in any fraction. That fraction must have been stored since its last write, and must be
filled before its next read. At no instruction may more be in registers than the file holds. A linear program then
gives the least weighted rows.

It ignores alignment, fragmentation, message sizes and execution masks, coalesces every copy, and repeats constants for
nothing. It is still no bound, since an allocator may also repeat an instruction that has sources.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from scipy.optimize import linprog  # type: ignore[import]
from scipy.sparse import coo_matrix  # type: ignore[import]

Problem = dict[str, Any]
Terms = list[tuple[int, float]]
GRF_FILE = 0
LOOP_WEIGHT = 4
DEEPEST_LOOP = 8


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


@dataclass
class Step:
    """Sets of parts, as bits."""

    reads: int = 0
    writes: int = 0
    kills: int = 0
    is_constant: bool = False


@dataclass
class Block:
    steps: list[Step]
    successors: list[int] = field(default_factory=list)
    predecessors: list[int] = field(default_factory=list)
    weight: float = 1
    live_in: int = 0
    defined_in: int = 0


class Code:
    """The parts of a problem's GRF variables, and what each instruction does to them."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        file = problem["machine"]["files"][GRF_FILE]
        self.row_bytes = file["register_bits"] // 8
        reserved = sum(last - first + 1 for first, last in problem["files"][0].get("reserved", []))
        self.capacity = file["registers"][problem["mode"]] - reserved
        self.in_file = {n for n, each in enumerate(problem["machine"]["classes"]) if each.get("files") == [file["name"]]}
        self.rows: list[float] = []
        self.parts: dict[tuple[int, int], int] = {}
        self.roots = list(range(len(problem["variables"])))
        self.join_copies()
        self.cut_parts()
        steps = [self.step_of(*each) for each in zip(problem["instructions"], split(problem, "instructions", "operand"))]
        starts = [each.get("first_instruction", 0) for each in problem["blocks"]] + [len(steps)]
        self.blocks = [Block(steps[first:end]) for first, end in zip(starts, starts[1:])]
        for edge in problem.get("edges", []):
            if edge.get("kind", "both") in ("both", "channels"):
                self.blocks[edge.get("from", 0)].successors.append(edge.get("to", 0))
                self.blocks[edge.get("to", 0)].predecessors.append(edge.get("from", 0))
        for index, variable in enumerate(problem["variables"]):
            if "input" in variable:
                self.blocks[0].defined_in |= self.parts_of({"variable": index})
        self.weigh_blocks()
        self.find_lives()

    def root_of(self, variable: int) -> int:
        while self.roots[variable] != variable:
            variable = self.roots[variable]
        return variable

    def join_copies(self) -> None:
        """The two sides of a copy count as one variable."""
        for instruction, operands in zip(self.problem["instructions"], split(self.problem, "instructions", "operand")):
            if instruction.get("kind") == "copy" and operands[0].get("offset") == operands[1].get("offset"):
                source, result = (self.root_of(operand.get("variable", 0)) for operand in operands)
                self.roots[result] = source

    def bytes_of(self, operand: Problem) -> tuple[int, int, int] | None:
        """Fixed variables share the root -1."""
        index = operand.get("variable", 0)
        variable = self.problem["variables"][index]
        if variable.get("register_class", 0) not in self.in_file:
            return None
        base, offset = variable.get("fixed_byte", 0), operand.get("offset", 0)
        end = offset + operand["size"] if "size" in operand else variable["size_bytes"]
        stride = stride_of(operand)
        offset, end = offset // stride * stride, -(-end // stride) * stride
        return -1 if "fixed_byte" in variable else self.root_of(index), base + offset, base + end

    def cut_parts(self) -> None:
        cuts: dict[int, set[int]] = defaultdict(set)
        whole = [{"variable": index} for index in range(len(self.problem["variables"]))]
        for root, begin, end in filter(None, map(self.bytes_of, self.problem["operands"] + whole)):
            cuts[root] |= {begin, end}
        for root, places in cuts.items():
            ordered = sorted(places)
            for begin, end in zip(ordered, [*ordered[1:], ordered[-1]]):
                self.parts[root, begin] = len(self.rows)
                self.rows.append((end - begin) / self.row_bytes)

    def parts_of(self, operand: Problem) -> int:
        span = self.bytes_of(operand)
        return (1 << self.parts[span[0], span[2]]) - (1 << self.parts[span[0], span[1]]) if span else 0

    def step_of(self, instruction: Problem, operands: list[Problem]) -> Step:
        step = Step(is_constant=instruction.get("repeatable", False) and len(operands) == 1)
        for operand in operands:
            parts, effect = self.parts_of(operand), operand.get("effect", "read")
            # Strided writes come in sets that fill their bytes, and the one that starts them stands for all.
            is_partial = effect == "may_write" or (effect == "write" and operand.get("offset", 0) % stride_of(operand) != 0)
            step.reads |= parts if effect == "read" or is_partial else 0
            step.writes |= parts if effect in ("write", "may_write") else 0
            step.kills |= parts if effect in ("write", "kill") and not is_partial else 0
        return step

    def reach(self, header: int, forward: bool) -> set[int]:
        seen, pending = set(), [header]
        while pending:
            block = self.blocks[pending.pop()]
            found = {n for n in (block.successors if forward else block.predecessors) if n >= header and n not in seen}
            seen |= found
            pending += found
        return seen

    def weigh_blocks(self) -> None:
        for header, block in enumerate(self.blocks):
            if any(each >= header for each in block.predecessors):
                for index in self.reach(header, True) & self.reach(header, False):
                    self.blocks[index].weight = min(LOOP_WEIGHT * self.blocks[index].weight, LOOP_WEIGHT**DEEPEST_LOOP)

    def lives_in(self, block: Block) -> list[int]:
        """What is needed before each step, and at the end."""
        lives = [0]
        for each in block.successors:
            lives[0] |= self.blocks[each].live_in
        for step in reversed(block.steps):
            lives.append(lives[-1] & ~step.kills | step.reads)
        return lives[::-1]

    def find_lives(self) -> None:
        before = None
        while before != (now := [(block.live_in, block.defined_in) for block in self.blocks]):
            before = now
            for block in reversed(self.blocks):
                block.live_in = self.lives_in(block)[0]
            for block in self.blocks:
                for each in block.successors:
                    self.blocks[each].defined_in |= defined_in(block)[-1]

    def held_in(self, block: Block) -> list[int]:
        return [live & defined for live, defined in zip(self.lives_in(block), defined_in(block))]


def split(problem: Problem, owners: str, item: str) -> list[list[Problem]]:
    items = problem[item + "s"]
    starts = [each.get("first_" + item, 0) for each in problem[owners]] + [len(items)]
    return [items[first:end] for first, end in zip(starts, starts[1:])]


def stride_of(operand: Problem) -> int:
    """The bytes from one element of a strided operand to the next, and 1 for any other."""
    pattern = int(operand.get("pattern", "0"), 16)
    starts = list(members(pattern & ~(pattern << 1)))
    return starts[1] if len(starts) > 1 else 1


def defined_in(block: Block) -> list[int]:
    defined = [block.defined_in]
    for step in block.steps:
        defined.append(defined[-1] & ~step.kills | step.writes)
    return defined


class Program:
    """Minimises the cost of variables from 0 up, under sums that are at most a limit."""

    def __init__(self) -> None:
        self.costs: list[float] = []
        self.highest: list[float | None] = []
        self.limits: list[float] = []
        self.entries: list[tuple[int, int, float]] = []

    def variable(self, cost: float = 0, highest: float | None = 1) -> int:
        self.costs.append(cost)
        self.highest.append(highest)
        return len(self.costs) - 1

    def at_most(self, terms: Terms, limit: float = 0) -> None:
        self.entries += [(len(self.limits), variable, factor) for variable, factor in terms]
        self.limits.append(limit)

    def charge(self, cost: float, more: int, less: int | None) -> None:
        """Adds the cost for as much as one variable exceeds another, or else 0."""
        if less is None:
            self.costs[more] += cost
        elif more != less:
            self.at_most([(more, 1), (less, -1), (self.variable(cost), -1)])

    def solve(self, seconds: float) -> float | None:
        rows, columns, factors = zip(*self.entries)
        matrix = coo_matrix((factors, (rows, columns)), shape=(len(self.limits), len(self.costs)))
        bounds = [(0, highest) for highest in self.highest]
        result = linprog(self.costs, matrix, self.limits, bounds=bounds, options={"time_limit": seconds})
        return float(result.fun) if result.status == 0 else None


@dataclass
class Gap:
    """The variables of a part between two uses: how much is out of the registers, and how much is valid in memory."""

    out: int
    stored: int


class Eviction:
    """Writes the program. `freed` bounds the rows that are out of the registers, so that each sum stays short."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.program = Program()
        self.held = [code.held_in(block) for block in code.blocks]
        self.excess = [[self.excess_of(bits) for bits in held] for held in self.held]
        self.wanted = 0
        for held, excess in zip(self.held, self.excess):
            for bits in (bits for bits, rows in zip(held, excess) if rows > 0):
                self.wanted |= bits
        self.constants = self.find_constants()
        self.changes: Terms = []
        self.freed: Terms = []
        borders = [self.add_block(index) for index in range(len(code.blocks))]
        for block, (_, last) in zip(code.blocks, borders):
            for each in block.successors:
                for part, gap in borders[each][0].items():
                    if part in last:
                        self.link(part, last[part], gap, min(block.weight, code.blocks[each].weight))
        for part, gap in borders[0][0].items():
            self.program.charge(self.cost_of(part), gap.stored, None)

    def excess_of(self, bits: int) -> float:
        return float(sum(self.code.rows[part] for part in members(bits)) - self.code.capacity)

    def find_constants(self) -> int:
        once, other = 0, self.code.blocks[0].defined_in
        for step in (step for block in self.code.blocks for step in block.steps):
            other |= step.writes & (once if step.is_constant else -1)
            once |= step.writes
        return once & ~other

    def cost_of(self, part: int) -> float:
        return 0 if self.constants >> part & 1 else self.code.rows[part]

    def link(self, part: int, before: Gap, after: Gap, weight: float) -> None:
        self.program.charge(weight * self.cost_of(part), before.out, after.out)
        self.program.charge(weight * self.cost_of(part), after.stored, before.stored)

    def open_gap(self, part: int) -> Gap:
        gap = Gap(self.program.variable(), self.program.variable())
        self.program.at_most([(gap.out, 1), (gap.stored, -1)])
        self.changes.append((gap.out, -self.code.rows[part]))
        return gap

    def require_room(self, rows: float) -> None:
        freed = self.program.variable(highest=None)
        self.program.at_most([(freed, 1), *self.freed, *self.changes])
        self.program.at_most([(freed, -1)], -rows)
        self.freed, self.changes = [(freed, -1)], []

    def add_block(self, index: int) -> tuple[dict[int, Gap], dict[int, Gap]]:
        """Returns the gaps at its start and at its end."""
        block, held = self.code.blocks[index], self.held[index]
        self.freed, self.changes = [], []
        gaps = {part: self.open_gap(part) for part in members(held[0] & self.wanted)}
        first = dict(gaps)
        for at, step in enumerate(block.steps):
            ended = {part: gaps.pop(part) for part in members(held[at] & self.wanted & (step.reads | step.writes | ~held[at + 1]))}
            for part, gap in ended.items():
                self.changes.append((gap.out, self.code.rows[part]))
                self.program.charge(block.weight * self.cost_of(part) * (step.reads >> part & 1), gap.out, None)
            if (rows := max(self.excess[index][at : at + 2])) > 0:
                self.require_room(rows)
            for part in members(held[at + 1] & self.wanted & (step.reads | step.writes)):
                gaps[part] = self.open_gap(part)
                is_clean = part in ended and not step.writes >> part & 1
                self.program.charge(block.weight * self.cost_of(part), gaps[part].stored, ended[part].stored if is_clean else None)
        return first, gaps


def least_rows(problem: Problem, seconds: float) -> float | None:
    """Nothing for a problem with calls, or one that the solver does not finish."""
    if any("call" in each.get("kind", "") for each in problem["instructions"]):
        return None
    eviction = Eviction(Code(problem))
    return eviction.program.solve(seconds) if eviction.wanted else 0
