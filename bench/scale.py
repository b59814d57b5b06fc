#!/usr/bin/env python3
"""Calls per second, and the size of the corpus, in a generated project of 20 contracts and in one of 200.

Each contract is one of a few ordinary shapes with constants of its own, and a call touches at most two. The project is
audited as assay deploys it, and with --set-up, as a script does. Speed is by the processor's time.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (20, 200)
LEAST_RATIO, MOST_BYTES = 0.5, 10_000_000
HEAD = "// SPDX-License-Identifier: MIT\npragma solidity 0.8.28;\n"

TOKEN = """
contract Token{n} {{
    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed owner, address indexed spender, uint256 amount);
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    uint256 public totalSupply;
    address owner = msg.sender;
    function mint(address to, uint96 amount) external {{
        require(msg.sender == owner && amount > {n});
        totalSupply += amount;
        balanceOf[to] += amount;
        emit Transfer(address(0), to, amount);
    }}
    function approve(address spender, uint256 amount) external returns (bool) {{
        emit Approval(msg.sender, spender, allowance[msg.sender][spender] = amount);
        return true;
    }}
    function transfer(address to, uint256 amount) external returns (bool) {{ return move(msg.sender, to, amount); }}
    function transferFrom(address from, address to, uint256 amount) external returns (bool) {{
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }}
    function move(address from, address to, uint256 amount) internal returns (bool) {{
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }}
}}"""
POOL = """
import "./Token{first}.sol";
contract Pool{n} {{
    Token{first} public token;
    mapping(address => uint256) public staked;
    constructor(Token{first} token_) {{ token = token_; }}
    function stake(uint256 amount) external {{
        require(amount > {n} && token.transferFrom(msg.sender, address(this), amount));
        staked[msg.sender] += amount;
    }}
    function unstake(uint256 amount) external {{
        staked[msg.sender] -= amount;
        require(token.transfer(msg.sender, amount));
    }}
}}"""
BANK = """
contract Bank{n} {{
    mapping(address => uint256) public held;
    uint256 public least;
    address owner = msg.sender;
    constructor(uint32 least_) {{ least = least_; }}
    function setLeast(uint256 amount) external {{ require(msg.sender == owner && amount < {n} ether); least = amount; }}
    function deposit() external payable {{ require(msg.value >= least); held[msg.sender] += msg.value; }}
    function withdraw(uint256 amount) external {{ held[msg.sender] -= amount; payable(msg.sender).transfer(amount); }}
}}"""
REGISTRY = """
contract Registry{n} {{
    mapping(uint256 => address) public holder;
    mapping(uint256 => uint256) public level;
    function claim(uint256 id) external {{
        require(id < 1000 + {n} && holder[id] == address(0));
        holder[id] = msg.sender;
    }}
    function raise(uint256 id, uint8 by) external {{
        require(holder[id] == msg.sender);
        level[id] = by > 100 ? level[id] + {n} : by == 7 ? 0 : level[id] + by;
    }}
    function release(uint256 id) external {{ require(holder[id] == msg.sender && level[id] > 9); delete holder[id]; }}
}}"""
SHAPES = (("Token", TOKEN, ""), ("Pool", POOL, "c{first}"), ("Bank", BANK, "{n}"), ("Registry", REGISTRY, ""))


def write_project(folder: Path, size: int, has_set_up: bool) -> None:
    (folder / "src").mkdir(parents=True, exist_ok=True)
    imports, fields, steps = [], [], []
    for n in range(size):
        kind, shape, arguments = SHAPES[n % len(SHAPES)]
        numbers = {"n": n, "first": n - n % len(SHAPES)}
        (folder / "src" / f"{kind}{n}.sol").write_text(HEAD + shape.format(**numbers))
        imports.append(f'import "../src/{kind}{n}.sol";\n')
        fields.append(f"{kind}{n} c{n};\n")
        steps.append(f"c{n} = new {kind}{n}({arguments.format(**numbers)});\n")
    if has_set_up:
        (folder / "script").mkdir(exist_ok=True)
        script = f"contract Deploy {{\n{''.join(fields)}function run() external {{\n{''.join(steps)}}}\n}}\n"
        (folder / "script" / "Deploy.s.sol").write_text(HEAD + "".join(imports) + script)


def measure(assay: Path, folder: Path, flags: list[str]) -> tuple[float, int, float]:
    """Calls in a second, the corpus's bytes, and the share of branches that were covered."""
    with tempfile.TemporaryDirectory() as out:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run([assay, "fuzz", folder, "--jobs=1", f"--out={out}", *flags], capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if not (Path(out) / "report.json").exists():
            sys.exit(done.stderr.decode())
        report = json.loads((Path(out) / "report.json").read_text())
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        lines = (Path(out) / "lcov.info").read_text().splitlines()
        hit, found = (sum(int(line[4:]) for line in lines if line.startswith(key)) for key in ("BRH:", "BRF:"))
        return report["calls"] / seconds, sum(path.stat().st_size for path in Path(out).glob("corpus/*")), hit / found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--assay", type=Path, default="build/assay")
    parser.add_argument("--time", type=int, default=60)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--set-up", action="store_true")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    args = parser.parse_args()
    rates, largest = {}, 0
    for size in SIZES:
        folder = args.data / "scale" / f"{size}{'-set-up' * args.set_up}"
        write_project(folder, size, args.set_up)
        flags = [f"--setup={'Deploy' if args.set_up else 'none'}"]
        measure(args.assay, folder, [*flags, "--calls=1000"])  # compiles it
        runs = [
            measure(args.assay, folder, [*flags, f"--time={args.time}", f"--seed={1 + n}"]) for n in range(args.seeds)
        ]
        rates[size], size_in_bytes, covered = map(statistics.median, zip(*runs, strict=True))
        largest = max(largest, *(run[1] for run in runs))
        print(f"{size} contracts: {rates[size]:,.0f} calls/s, {size_in_bytes / 1e6:.1f} MB, {covered:.0%} of branches")
    ratio = rates[SIZES[1]] / rates[SIZES[0]]
    print(f"ratio {ratio:.2f} (target: {LEAST_RATIO})")
    return 0 if ratio >= LEAST_RATIO and largest < MOST_BYTES else 1


if __name__ == "__main__":
    sys.exit(main())
