#!/bin/bash
# Pointing a remapping back at a library used before must test that library, not the last build. Needs forge.
assay=$(realpath "$(command -v "$1")"); d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cd "$d" || exit 2
export XDG_CACHE_HOME=$d/cache; mkdir -p p/src p/lib/v1 p/lib/v2; cd p || exit 2; echo '[profile.default]' > foundry.toml
echo 'pragma solidity ^0.8.0; abstract contract Base { address owner = msg.sender; modifier only() { _; } }' > lib/v1/B.sol
echo 'pragma solidity ^0.8.0; abstract contract Base { address owner = msg.sender; modifier only() { require(msg.sender == owner); _; } }' > lib/v2/B.sol
echo 'pragma solidity ^0.8.0; import "x/B.sol"; contract V is Base { uint public n; function set(uint v) external { n = v; } function close() external only { selfdestruct(payable(owner)); } }' > src/V.sol
run() { echo "x/=lib/$1/" > remappings.txt; sleep 0.1; timeout 120 "$assay" fuzz . --time 0.5 --seed 1 --jobs 1 >/dev/null 2>&1; echo -n $?; }
got=$(run v1; run v2; run v1)
[ "$got" = 101 ] || { echo "WRONG: exit statuses with the open, the guarded and again the open library are $got, not 101"; exit 1; }
