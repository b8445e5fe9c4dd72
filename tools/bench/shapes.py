"""Kernels and graphs that grow in one direction each. `shapes.py SHAPE SIZE` prints one."""

import random
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

CROWD = 150  # live values: more than the GRFs, so that a shape has to spill


@dataclass
class Kernel:
    """A SIMD8 kernel for DG2 that gathers everything in V, and sends V out."""

    declares: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    subroutines: list[str] = field(default_factory=list)

    def load(self, name: str) -> str:
        self.declares.append(f".declare {name} size=32 type=d align=16")
        return f"sends.ugm (8) {name}(0,0):d OUT(0,0) null 0x0:ud 0x2100500:ud"

    def load_many(self, count: int) -> None:
        self.body += [self.load(f"L{i}") for i in range(count)]

    def gather_many(self, count: int) -> None:
        self.body += [gather(f"L{i}") for i in range(count)]

    def text(self) -> str:
        first = self.load("V")
        lines = [
            "//.platform DG2",
            ".kernel shape",
            ".declare X size=32 type=d align=16 (r2.0)",
            ".declare OUT size=32 type=ud align=16 (r3.0)",
            ".declare END size=32 type=ud align=16",
            ".declare P rf=f16 size=2 type=uw",
            *self.declares,
            first,
            *self.body,
            "sends.ugm (8) null:ud OUT(0,0) V(0,0) 0x40:ud 0x2000504:ud",
            "(W) mov (8) END(0,0)<1>:ud R0_Copy0(0,0)<1;1,0>:ud",
            "(W) send.gtwy (1) null<1>:ud END(0,0) 0x2000010:ud {EOT}",
            *self.subroutines,
        ]
        return "\n".join(lines) + "\n"


def gather(name: str) -> str:
    return f"add (8) V(0,0)<1>:d V(0,0)<1;1,0>:d {name}(0,0)<1;1,0>:d"


def compare(flag: str, limit: int) -> str:
    return f"cmp (8) (lt){flag}.0 null<1>:d V(0,0)<1;1,0>:d {limit}:d"


def skip_to(label: str, limit: int) -> list[str]:
    return [compare("P", limit), f"(P.0) goto (8) {label} {label}"]


def live(kernel: Kernel, size: int) -> None:
    """Values that all live at once."""
    kernel.load_many(size)
    kernel.gather_many(size)


def flags(kernel: Kernel, size: int) -> None:
    """Flags that all live at once."""
    kernel.declares += [f".declare F{i} rf=f16 size=2 type=uw" for i in range(size)]
    kernel.body += [compare(f"F{i}", i) for i in range(size)]
    kernel.body += [f"(F{i}.0) add (8) V(0,0)<1>:d V(0,0)<1;1,0>:d 0x1:w" for i in range(size)]


def liveblocks(kernel: Kernel, size: int) -> None:
    """As many live values as branches, each used under one."""
    kernel.load_many(size)
    for i in range(size):
        kernel.body += [*skip_to(f"J{i}", i), gather(f"L{i}"), f"J{i}:", "join (8)"]


def nest(kernel: Kernel, size: int) -> None:
    """Nested branches, each with a value that waits for its join."""
    for i in range(size):
        kernel.body += [kernel.load(f"L{i}"), *skip_to(f"J{i}", i)]
    for i in reversed(range(size)):
        kernel.body += [f"J{i}:", "join (8)", gather(f"L{i}")]


def loops(kernel: Kernel, size: int) -> None:
    """Nested loops."""
    kernel.load_many(CROWD)
    for i in range(size):
        kernel.body += [f"H{i}:", gather(f"L{i % CROWD}")]
    for i in reversed(range(size)):
        kernel.body += [f"(W) cmp (1) (eq)P.0 null<1>:d V(0,0)<0;1,0>:d {i}:d", f"(W&P.0) jmpi (1) H{i}"]
    kernel.gather_many(CROWD)


def add_subroutines(kernel: Kernel, size: int, chained: bool) -> None:
    kernel.load_many(CROWD)
    kernel.body += [f"call (8) S{i}" for i in range(1 if chained else size)]
    kernel.gather_many(CROWD)
    for i in range(size):
        onward = [f"call (8) S{i + 1}"] if chained and i + 1 < size else []
        kernel.subroutines += [f"S{i}:", kernel.load(f"T{i}"), gather(f"T{i}"), *onward, "return (8)"]


def subs(kernel: Kernel, size: int) -> None:
    """Subroutines that the kernel calls in turn."""
    add_subroutines(kernel, size, chained=False)


def subchain(kernel: Kernel, size: int) -> None:
    """Subroutines that each call the next."""
    add_subroutines(kernel, size, chained=True)


def addr(kernel: Kernel, size: int) -> None:
    """Variables that are each read through an address of their own."""
    kernel.declares.append(".declare I size=4 type=d align=2")
    kernel.body.append("(W) and (1) I(0,0)<1>:uw X(0,0)<0;1,0>:uw 0x0:uw")
    for i in range(size):
        kernel.declares.append(f".declare A{i} rf=a size=2 type=uw")
        kernel.body += [
            kernel.load(f"L{i}"),
            f"(W) add (1) A{i}(0,0)<1>:uw I(0,0)<0;1,0>:uw &L{i}+0",
            f"add (8) V(0,0)<1>:d V(0,0)<1;1,0>:d r[A{i}(0,0),0]<1;1,0>:d",
        ]


def aliasrev(kernel: Kernel, size: int) -> None:
    """A chain of aliases, each declared before the one that it names."""
    kernel.declares += [f".declare L{i + 1} size=32 type=d alias=L{i}+0 align=16" for i in reversed(range(size))]
    kernel.load_many(1)
    kernel.gather_many(size)


def random_graph(nodes: int) -> str:
    """A DIMACS graph with ten edges for each node."""
    draw = random.Random(1)
    pairs = ((draw.randint(1, nodes), draw.randint(1, nodes)) for _ in range(10 * nodes))
    edges = [f"e {a} {b}\n" for a, b in pairs if a != b]
    return f"p edge {nodes} {len(edges)}\n" + "".join(edges)


def by_name(shapes: Iterable[Callable[[Kernel, int], None]]) -> dict[str, Callable[[Kernel, int], None]]:
    return {shape.__name__: shape for shape in shapes}


KERNELS = by_name((live, flags, liveblocks, nest, loops, subs, subchain, addr, aliasrev))


def make(shape: str, size: int) -> str:
    if shape == "g_random":
        return random_graph(size)
    kernel = Kernel()
    KERNELS[shape](kernel, size)
    return kernel.text()


if __name__ == "__main__":
    sys.stdout.write(make(sys.argv[1], int(sys.argv[2])))
