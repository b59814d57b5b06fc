// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Desk, Market, MarketId} from "../src/Desk.sol";
import {Token} from "../src/Token.sol";

interface Vm {
    function prank(address) external;
    function warp(uint256) external;
}

contract MockToken is Token {
    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
        totalSupply += amount;
    }
}

contract DeskTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    address admin = address(0xAD314);
    Desk desk;
    MockToken private token;
    MarketId id;

    function setUp() public {
        vm.warp(1_800_000_000);
        token = new MockToken();
        desk = new Desk(admin);
        vm.prank(admin);
        id = desk.list(Market(token, 86_400));
    }

    function test_deposit() public {
        token.mint(address(this), 5 ether);
        token.approve(address(desk), 5 ether);
        desk.deposit(Market(token, 86_400), 5 ether, block.timestamp);
        desk.choose{value: 0.25 ether}(id, new Desk.Side[](1));
    }
}
