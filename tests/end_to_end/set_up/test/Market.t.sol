pragma solidity 0.8.28;

import "../src/Market.sol";
import "./Support.sol";

contract MarketTest {
    address admin = address(0xad0000);
    address saver = address(0x5a0000);
    address player = address(0x910000);
    MockToken token;
    Market market;

    function terms() private view returns (Market.Terms memory) {
        return Market.Terms(Token(address(token)), keccak256(abi.encode(token)));
    }

    function setUp() public {
        token = new MockToken();
        market = new Market(admin);
        new Handler();
        vm.label(player, "outsider");
        vm.prank(admin);
        market.list(keccak256(abi.encode(terms())));
        token.mint(address(market), 1000e18);
        token.mint(saver, 50e18);
        token.mint(player, 7e18);
    }

    function test_deposit() public {
        vm.prank(saver);
        token.approve(address(market), 1e18);
        vm.prank(saver);
        market.deposit(terms(), 1e18);
    }
}
