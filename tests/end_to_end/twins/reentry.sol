pragma solidity 0.8.28;

import "./Coin.sol";

interface Hooked {
    function beforeSpending(uint amount) external;
    function onERC721Received(address, address, uint, bytes calldata) external returns (bytes4);
}

contract HookedCoin is Coin {
    function wrap() external payable { move(address(0), msg.sender, msg.value); }
    function wrapFor(address to) external payable { require(to.code.length > 0); move(address(0), to, msg.value); }
    function unwrap(uint amount) external { move(msg.sender, address(0), amount); payable(msg.sender).transfer(amount); }

    function transferFrom(address from, address to, uint amount) public override returns (bool) {
        if (from.code.length > 0) Hooked(from).beforeSpending(amount);
        return super.transferFrom(from, to, amount);
    }
}

abstract contract Measures {
    HookedCoin coin = new HookedCoin();
    mapping(address => uint) held;
    bool busy;
    modifier guarded() { require(!busy); busy = true; _; busy = false; }

    function credit(uint amount) internal {
        uint before = coin.balanceOf(address(this));
        require(coin.transferFrom(msg.sender, address(this), amount));
        held[msg.sender] += coin.balanceOf(address(this)) - before;
    }

    function withdraw(uint amount) external guarded {
        held[msg.sender] -= amount;
        require(coin.transfer(msg.sender, amount));
    }
}

// sound
contract CreditsWhatArrives is Measures {
    function deposit(uint amount) external guarded { credit(amount); }
}

// reentrancy
contract CreditsItTwice is Measures {
    function deposit(uint amount) external { credit(amount); }
}

// reentrancy
contract CountsARepaymentToo is Measures {
    mapping(address => uint) repaid;
    function deposit(uint amount) external guarded { credit(amount); }

    function repay() external payable {
        coin.wrapFor{value: msg.value}(address(this));
        repaid[msg.sender] += msg.value;
    }
}

abstract contract Mints {
    mapping(uint => address) public ownerOf;
    uint next;

    function mintOne(address to) internal {
        ownerOf[next++] = to;
        if (msg.sender.code.length > 0) Hooked(msg.sender).onERC721Received(msg.sender, address(0), next, "");
    }
}

// sound
contract InterleavesIds is Mints {
    function mintPair(address to) external {
        mintOne(to);
        mintOne(to);
    }
}

// reentrancy
contract MintsPastItsCap is Mints {
    function mintPair(address to) external {
        require(next + 2 <= 3);
        mintOne(to);
        mintOne(to);
    }
}

interface Borrower {
    function use() external payable;
}

abstract contract Savings {
    mapping(address => uint) held;
    bool locked;

    modifier guarded() { require(!locked); locked = true; _; locked = false; }
    function deposit() external payable guarded { held[msg.sender] += msg.value; }
    function withdraw(uint amount) external guarded { held[msg.sender] -= amount; payable(msg.sender).transfer(amount); }
}

// sound
contract CountsRepayments is Savings {
    uint repaid;

    function repay() external payable { require(locked); repaid += msg.value; }
    function lend(uint amount) external guarded {
        require(repaid == 0);
        Borrower(msg.sender).use{value: amount}();
        require(repaid >= amount);
        repaid = 0;
    }
}

// sound
contract TellsRepaymentsByItsLock is Savings {
    function pay() external payable { if (!locked) held[msg.sender] += msg.value; }
    function lend(uint amount) external guarded {
        uint before = address(this).balance;
        Borrower(msg.sender).use{value: amount}();
        require(address(this).balance >= before);
    }
}

// ether-leak
contract TakesDepositsAsRepayments is Savings {
    function pay() external payable { held[msg.sender] += msg.value; }
    function lend(uint amount) external guarded {
        uint before = address(this).balance;
        Borrower(msg.sender).use{value: amount}();
        require(address(this).balance >= before);
    }
}

contract PaysBlindly {
    uint count;

    function pay() external { require(msg.sender != tx.origin); count++; payable(msg.sender).send(0); }
}

// unchecked-call
contract DelegatesABlindPayment {
    uint count;
    address immutable code = address(new PaysBlindly());

    function pay() external { (bool ok,) = code.delegatecall(msg.data); require(ok); }
}

interface Plugin { function tag() external returns (uint); }

// sound
contract OwnerVetsAPlugin {
    address owner = msg.sender;
    address plugin;
    uint installs;
    uint seen;

    function install(address next) external {
        installs++;
        require(msg.sender == owner && next != plugin && Plugin(next).tag() == 1967);
        plugin = next;
    }
    function look() external { if (plugin == address(0)) seen = installs; }
}

interface Payee { function paid(uint amount) external; }

// sound
contract SettlesEachOfABatch {
    struct Quota { uint128 left; uint128 spare; }
    mapping(address => Quota) quota;
    function grant() external { quota[msg.sender].left = 1; }
    function spendTwice() external {
        for (uint i; i < 2; i++) {
            quota[msg.sender].left -= 1;
            Payee(msg.sender).paid(1);
        }
    }
}

// reentrancy
contract SettlesEachOfABatchLate {
    mapping(address => uint) public quota;
    function grant(uint amount) external { quota[msg.sender] = amount; }
    function spendTwice() external {
        for (uint i; i < 2; i++) {
            uint left = quota[msg.sender];
            require(left > 0);
            Payee(msg.sender).paid(1);
            quota[msg.sender] = left - 1;
        }
    }
}
