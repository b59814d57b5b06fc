// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Two-party payment channels
/// @notice Two parties fund a channel and exchange signed states off chain. Either may start an exit, and until
/// the dispute period is over the newest state that both have signed can still be recorded.
contract Target {
    struct Channel {
        address a;
        address b;
        uint64 version;
        uint64 exitAt;
        bool settled;
        uint256 depositsA;
        uint256 depositsB;
        uint256 balanceA;
        uint256 balanceB;
    }

    /// @dev A state names the deposits that it takes into account, so a later deposit does not void it.
    struct State {
        uint256 channel;
        uint64 version;
        uint256 depositsA;
        uint256 depositsB;
        uint256 balanceA;
        uint256 balanceB;
    }

    bytes32 public constant STATE_TYPEHASH = keccak256(
        "State(uint256 channel,uint64 version,uint256 depositsA,uint256 depositsB,uint256 balanceA,uint256 balanceB)"
    );
    bytes32 public immutable DOMAIN_SEPARATOR;
    uint256 public immutable disputePeriod;

    uint256 public channelCount;
    mapping(uint256 => Channel) public channels;
    mapping(address => uint256) public owed;

    constructor(uint256 disputeHours) {
        require(disputeHours >= 1 && disputeHours <= 720, "period");
        disputePeriod = disputeHours * 1 hours;
        DOMAIN_SEPARATOR = keccak256(abi.encode(
            keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
            keccak256("DuplexChannel"), keccak256("1"), block.chainid, address(this)
        ));
    }

    function open(address partner) external returns (uint256 id) {
        require(partner != address(0) && partner != msg.sender, "partner");
        id = ++channelCount;
        channels[id].a = msg.sender;
        channels[id].b = partner;
    }

    function fund(uint256 id) external payable {
        Channel storage c = _party(id);
        require(c.exitAt == 0, "exiting");
        if (msg.sender == c.a) {
            c.depositsA += msg.value;
            c.balanceA += msg.value;
        } else {
            c.depositsB += msg.value;
            c.balanceB += msg.value;
        }
    }

    /// @notice Records a newer state, signed by both parties under EIP-712. Anyone may submit it.
    function record(State calldata s, bytes calldata sigA, bytes calldata sigB) external {
        Channel storage c = channels[s.channel];
        require(c.exitAt == 0 || block.timestamp < c.exitAt, "too late");
        require(s.version > c.version, "stale");
        require(s.depositsA <= c.depositsA && s.depositsB <= c.depositsB, "deposits");
        require(s.balanceA + s.balanceB == s.depositsA + s.depositsB, "unbalanced");
        bytes32 digest = keccak256(abi.encodePacked("\x19\x01", DOMAIN_SEPARATOR, keccak256(abi.encode(STATE_TYPEHASH, s))));
        require(_signer(digest, sigA) == c.a && _signer(digest, sigB) == c.b, "signatures");
        c.version = s.version;
        c.balanceA = s.balanceA + (c.depositsA - s.depositsA);
        c.balanceB = s.balanceB + (c.depositsB - s.depositsB);
    }

    function startExit(uint256 id) external {
        Channel storage c = _party(id);
        require(c.exitAt == 0, "exiting");
        c.exitAt = uint64(block.timestamp + disputePeriod);
    }

    /// @notice Ends the channel. The caller is paid at once, and the other party can `withdraw`.
    function settle(uint256 id) external {
        Channel storage c = _party(id);
        require(c.exitAt != 0 && block.timestamp >= c.exitAt && !c.settled, "not due");
        assert(c.balanceA + c.balanceB == c.depositsA + c.depositsB);
        c.settled = true;
        owed[c.a] += c.balanceA;
        owed[c.b] += c.balanceB;
        withdraw();
    }

    function withdraw() public {
        uint256 amount = owed[msg.sender];
        owed[msg.sender] = 0;
        (bool ok, ) = msg.sender.call{value: amount}("");
        require(ok, "send");
    }

    function _party(uint256 id) private view returns (Channel storage c) {
        c = channels[id];
        require(msg.sender == c.a || msg.sender == c.b, "not a party");
    }

    function _signer(bytes32 digest, bytes calldata sig) private pure returns (address who) {
        require(sig.length == 65, "length");
        who = ecrecover(digest, uint8(sig[64]), bytes32(sig[:32]), bytes32(sig[32:64]));
        require(who != address(0), "signature");
    }
}
