// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import "./Base.sol";

// This runs under several profiles. Each code measures the gas between two GAS instructions.
contract Older {
    function under(string memory version) private returns (bool) {
        return keccak256(bytes(vm.getEvmVersion())) == keccak256(bytes(version));
    }

    function testPrices() external {
        bool warms = !under("istanbul");
        vm.assertEq(resultOf(hex"5a600154505a9003"), warms ? 2107 : 807);
        vm.assertEq(resultOf(hex"5a61dead31505a9003"), warms ? 2607 : 707);
        vm.assertEq(resultOf(hex"5a600160025560026002555a9003"), warms ? 22214 : 20814);
        vm.assertEq(resultOf(hex"5a4131505a9003"), !warms ? 706 : under("london") ? 2606 : 106);
    }

    function testOpcodes() external {
        vm.assertEq(resultOf(hex"44"), under("osaka") ? 6 : 5);
        require((resultOf(hex"48") == 0) == !under("istanbul") && (resultOf(hex"5f") == 0) == under("osaka"));
    }
}
