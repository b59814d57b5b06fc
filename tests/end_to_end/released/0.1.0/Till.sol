pragma solidity 0.8.28;

contract Till {
    mapping(address => uint256) paid;

    function pay() external payable {
        paid[msg.sender] += msg.value;
    }

    function refund() external {
        (bool sent,) = msg.sender.call{value: paid[msg.sender]}("");
        require(sent);
        paid[msg.sender] = 0;
    }

    function count(uint8[] calldata coins) external pure {
        assert(coins.length != 2);
    }
}
