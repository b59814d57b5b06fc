pragma solidity 0.8.28;

/// Something for cheatcodes to act on.
contract Probe {
    event Noted(uint256 indexed key, uint256 value);
    error Refused(uint256 code);

    uint256 public number;
    address public immutable maker = msg.sender;

    constructor(uint256 first) payable {
        require(first != 13, "unlucky");
        number = first;
    }

    function set(uint256 value) external { number = value; }
    function echo(uint256 value) external payable returns (uint256) { return value; }
    function sender() external payable returns (address) { return msg.sender; }
    function origin() external view returns (address) { return tx.origin; }
    function senderAt(Probe other) external returns (address) { return other.sender(); }
    function originAt(Probe other) external view returns (address) { return other.origin(); }
    function note(uint256 key, uint256 value) external { emit Noted(key, value); }
    function noteThree() external { for (uint256 i = 1; i <= 3; i++) emit Noted(i, 0); }
    function refuse(uint256 code) external pure returns (uint256) { revert Refused(code); }
    function refuseAt(Probe other) external pure { other.refuse(1); }
    function complain(string calldata reason) external pure { revert(reason); }
    function stop() external pure { revert(); }
}
