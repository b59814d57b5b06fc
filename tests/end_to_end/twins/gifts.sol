pragma solidity 0.8.28;

import {Coin} from "./Coin.sol";

// sound
contract OwnersAirdrop {
    address owner = msg.sender;
    bytes32 root;
    mapping(address => bool) claimed;
    function open(bytes32 given) external payable { require(msg.sender == owner); root = given; }

    function claim(uint amount, bytes32 sibling) external {
        require(!claimed[msg.sender] && keccak256(abi.encode(keccak256(abi.encode(msg.sender, amount)), sibling)) == root);
        claimed[msg.sender] = true;
        payable(msg.sender).transfer(amount);
    }
}

// ether-leak
contract AirdropPaysAgain {
    address owner = msg.sender;
    bytes32 root;
    function open(bytes32 given) external payable { require(msg.sender == owner); root = given; }

    function claim(uint amount, bytes32 sibling) external {
        require(keccak256(abi.encode(keccak256(abi.encode(msg.sender, amount)), sibling)) == root);
        payable(msg.sender).transfer(amount);
    }
}

// sound
contract AllowanceForAHash {
    bytes32 payee;
    uint left;
    function fund(bytes32 digest) external payable { require(left == 0); (payee, left) = (digest, msg.value); }

    function draw(uint amount) external {
        require(keccak256(abi.encodePacked(msg.sender)) == payee);
        left -= amount;
        payable(msg.sender).transfer(amount);
    }
}

abstract contract Locks {
    struct Lock { bytes32 digest; uint amount; }
    Lock[] locks;
    function lock(bytes32 digest) external payable { locks.push(Lock(digest, msg.value)); }

    function pay(uint id) internal {
        uint amount = locks[id].amount;
        locks[id].amount = 0;
        payable(msg.sender).transfer(amount);
    }
}

// sound
contract GiftCard is Locks {
    function redeem(uint id, uint code) external {
        require(sha256(abi.encode(msg.sender, code)) == locks[id].digest);
        pay(id);
    }
}

// ether-leak
contract GiftCardTakesTheDigest is Locks {
    function redeem(uint id, bytes32 digest) external {
        require(digest == locks[id].digest);
        pay(id);
    }
}

// sound
contract Heir {
    address owner = msg.sender;
    bytes32 heir;
    function name(bytes32 digest) external { require(msg.sender == owner); heir = digest; }
    function inherit() external { require(keccak256(abi.encode(msg.sender)) == heir); selfdestruct(payable(msg.sender)); }
}

// selfdestruct
contract AnyoneNamesTheHeir {
    bytes32 heir;
    function name(bytes32 digest) external { heir = digest; }
    function inherit() external { require(keccak256(abi.encode(msg.sender)) == heir); selfdestruct(payable(msg.sender)); }
}

// sound
contract SellsAndSkims {
    Coin coin = new Coin();
    constructor() { coin.mint(address(this), 1e24); }
    uint stock = 1e24;
    address owner = msg.sender;

    function buy(address to) external payable { stock -= msg.value; coin.transfer(to, msg.value); }
    function collect() external { payable(owner).transfer(address(this).balance); }
    function skim() external { coin.transfer(msg.sender, coin.balanceOf(address(this)) - stock); }
}
