pragma solidity 0.8.28;

import "../src/Registry.sol";
import "../test/Support.sol";

contract Deploy {
    bool public IS_SCRIPT = true;

    function run() external {
        vm.startBroadcast(address(0xde0000));
        new Registry().initialize(address(0xde0000));
        vm.stopBroadcast();
    }
}
