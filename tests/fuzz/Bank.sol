// What stored files, peers' corpora and messages are read against.
pragma solidity 0.8.28;

contract Bank {
    struct Pair {
        int8 low;
        bytes2 tag;
    }

    uint256 public total;

    function set(uint8 amount) external payable {
        total += amount;
    }

    function mix(Pair calldata, string calldata, address[] calldata, bool[1] calldata, bytes calldata) external {
        total++;
    }

    function pay(address to) external {
        (bool sent,) = to.call{value: total}("");
        require(sent);
    }

    function echo(Pair calldata pair, bytes calldata data) external pure returns (Pair memory same, bytes memory) {
        return (pair, data);
    }

    function permit(uint8, bytes32, bytes32) external {}

    receive() external payable {}
}
