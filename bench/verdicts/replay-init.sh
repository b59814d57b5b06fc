#!/bin/bash
# A finding whose entry function is called init, initialize or initialise must replay on unchanged code.
assay=$(realpath "$(command -v "$1")"); d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cd "$d" || exit 2
cat > Wallet.sol <<'S'
pragma solidity ^0.8.0;
contract Wallet {
    function initialize(address code) external { (bool ok,) = code.delegatecall(""); require(ok); }
}
S
timeout 120 "$assay" fuzz Wallet.sol --time 1 --seed 1 --jobs 1 --kinds delegatecall --out o >/dev/null 2>&1
f=$(find o/findings -name "delegatecall-*.json" 2>/dev/null | head -1); [ -n "$f" ] || { echo "set-up: no finding"; exit 2; }
timeout 60 "$assay" replay "$f" > log 2>&1; rc=$?
[ $rc = 1 ] || { echo "WRONG: on unchanged code, replay exits $rc: $(tail -1 log)"; exit 1; }
