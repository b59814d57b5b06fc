"""Compiles src/evm/native/stencils.in.c, and writes the machine code of its stencils as the tables of stencil.h.

Usage: stencils.py SOURCE OUTPUT COMPILER [OPTION...]
"""

from __future__ import annotations

import re
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

X86_64, AARCH64 = 62, 183

# By machine and type of relocation: the encoding, and the low bits that it leaves out.
ENCODINGS = {
    (X86_64, 2): ("X86_RELATIVE", 0),  # PC32
    (X86_64, 4): ("X86_RELATIVE", 0),  # PLT32
    (X86_64, 10): ("X86_NUMBER", 0),  # 32
    (AARCH64, 264): ("ARM_NUMBER", 0),  # MOVW_UABS_G0_NC
    (AARCH64, 265): ("ARM_NUMBER", 16),  # MOVW_UABS_G1
    (AARCH64, 275): ("ARM_PAGE", 0),  # ADR_PREL_PG_HI21
    (AARCH64, 277): ("ARM_IN_PAGE", 0),  # ADD_ABS_LO12_NC
    (AARCH64, 282): ("ARM_JUMP", 0),  # JUMP26
    (AARCH64, 285): ("ARM_IN_PAGE", 2),  # LDST32_ABS_LO12_NC
    (AARCH64, 286): ("ARM_IN_PAGE", 3),  # LDST64_ABS_LO12_NC
    (AARCH64, 299): ("ARM_IN_PAGE", 4),  # LDST128_ABS_LO12_NC
}

# Any other stencil may be left out, since its op has a routine.
ESSENTIAL = re.compile(r"stencil_(GLUE|IF|UNLESS|KIND_MOVE)_")


class Relocation(NamedTuple):
    offset: int
    kind: int
    symbol: str
    addend: int


class Function(NamedTuple):
    key: int
    name: str
    code: bytes
    relocations: list[Relocation]


def opposite(condition: str) -> str:
    return condition.removeprefix("n") if condition.startswith("n") else f"n{condition}"


def shorten_jumps(function: str) -> str:
    """Compilers branch to a jump where x86-64 could branch to its target. And the next stencil needs no jump."""
    at_end = r"(?=(\t?\.\w.*\n)*\Z)"
    for label, hole in re.findall(r"^(\.L\w+):\n(?=(?:\.L\w+:\n)*\tjmp\t(HOLE_\w+))", function, re.M):
        function = re.sub(rf"^(\tj\w+\t){re.escape(label)}$", rf"\1{hole}", function, flags=re.M)
        function = function.replace(f"{label}:\n", "")
    function = re.sub(r"^(\tjmp\t.*\n)(\tjmp\t.*\n)+", r"\1", function, flags=re.M)
    function = re.sub(
        rf"\tj(n?[abelgsczo]e?)\tHOLE_NEXT\w*\n\tjmp(\tHOLE_\w+\n){at_end}",
        lambda found: f"\tj{opposite(found[1])}{found[2]}",
        function,
    )
    return re.sub(rf"\t(jmp|b)\tHOLE_NEXT\w*\n{at_end}", "", function)


def tidy(assembly: str) -> str:
    assembly = re.sub(r"^\s*#.*\n|[ \t]+(# |// ).*|@PLT|^\t\.p2align.*\n", "", assembly, flags=re.M)
    # A stencil that calls the next would fill the stack in a loop. With this name it is left out.
    assembly = re.sub(r"(\tcallq?\t)HOLE_(NEXT|TARGET)\w*", r"\1not_a_jump", assembly)
    return re.sub(r"(?ms)^stencil_\w+:\n.*?(?=^\t\.size\t)", lambda found: shorten_jumps(found[0]), assembly)


def read_functions(elf: bytes) -> tuple[int, list[Function]]:
    """The machine, and the stencils of an object in which each function has a section."""
    machine, table, count = struct.unpack_from("<18xH20xQ12xH", elf)
    headers = [struct.unpack_from("<4xI16xQQII", elf, table + 64 * index) for index in range(count)]
    sections = [elf[start : start + size] for _, start, size, _, _ in headers]
    symbol_table, names = next((i, sections[link]) for i, (kind, _, _, link, _) in enumerate(headers) if kind == 2)
    symbols = [
        (names[name : names.index(0, name)].decode(), section, value)
        for name, section, value in struct.iter_unpack("<I2xHQ8x", sections[symbol_table])
    ]
    relocations = {
        target: [
            Relocation(offset, kind, symbols[symbol][0], addend)
            for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", section)
        ]
        for (section_kind, _, _, _, target), section in zip(headers, sections, strict=True)
        if section_kind == 4
    }
    values = {name: value for name, _, value in symbols}
    return machine, [
        Function(values[name.replace("stencil", "key", 1)], name, sections[section], relocations.get(section, []))
        for name, section, _ in symbols
        if name.startswith("stencil_")
    ]


def patch_of(machine: int, relocation: Relocation) -> tuple[str, str] | None:
    """The hole and its row. None for what a copy cannot have, such as a call that the compiler kept."""
    hole = re.fullmatch(r"(HOLE_\w+?)(_\d)?", relocation.symbol)
    if not hole or (machine, relocation.kind) not in ENCODINGS:
        return None
    encoding, shift = ENCODINGS[machine, relocation.kind]
    return hole[1], f"{{{relocation.offset}, {hole[1]}, ENCODING_{encoding}, {shift}, {relocation.addend}}},"


def write_tables(machine: int, functions: list[Function]) -> str:
    stencils: list[str] = []
    patches: list[str] = []
    code = bytearray()
    for key, name, body, relocations in sorted(functions):
        found = [patch for relocation in relocations if (patch := patch_of(machine, relocation))]
        if len(found) < len(relocations):
            if ESSENTIAL.match(name):
                sys.exit(f"{name} cannot be copied: this compiler left a reference in it")
            continue
        holes = " | ".join(sorted({f"1 << {hole}" for hole, _ in found})) or "0"
        stencils.append(f"{{{key}, {len(body)}, {len(found)}, {len(code)}, {len(patches)}, {holes}}},")
        patches += [row for _, row in found]
        code += body
    lines = [
        '#include "evm/native/stencil.h"',
        f"const size_t STENCIL_COUNT = {len(stencils)};",
        *("const Stencil STENCILS[] = {", *stencils, "{0}};"),
        *("const Patch STENCIL_PATCHES[] = {", *patches, "{0}};"),
        f"const uint8_t STENCIL_CODE[] = {{{''.join(f'{byte},' for byte in code)}0}};",
    ]
    return "\n".join(lines) + "\n"


def main(source: str, output: str, *compiler: str) -> None:
    assembly, compiled = Path(output).with_suffix(".s"), Path(output).with_suffix(".o")
    subprocess.run([*compiler, "-MD", "-MF", f"{output}.d", "-MT", output, "-S", source, "-o", assembly], check=True)
    assembly.write_text(tidy(assembly.read_text()))
    subprocess.run([compiler[0], "-c", assembly, "-o", compiled], check=True)
    Path(output).write_text(write_tables(*read_functions(compiled.read_bytes())))


if __name__ == "__main__":
    main(*sys.argv[1:])
