pragma solidity 0.8.28;

abstract contract Resells {
    address payable holder = payable(msg.sender);
    uint price = 1 gwei;

    function take() internal {
        address payable seller = holder;
        (holder, price) = (payable(msg.sender), price * 2);
        seller.transfer(price / 2);
    }
}

// sound
contract Resale is Resells {
    function buy() external payable { require(msg.value == price); take(); }
}

// ether-leak
contract ResaleForNothing is Resells {
    function buy() external payable { take(); }
}

abstract contract Bets {
    address judge = msg.sender;
    mapping(address => mapping(bool => uint)) bets;
    mapping(bool => uint) totals;
    bool isOver;
    bool result;

    function place(bool side) internal { bets[msg.sender][side] += msg.value; totals[side] += msg.value; }
    function decide(bool side) external { require(msg.sender == judge && !isOver); (isOver, result) = (true, side); }

    function collect() external {
        uint stake = bets[msg.sender][result];
        require(isOver && stake > 0);
        bets[msg.sender][result] = 0;
        payable(msg.sender).transfer(stake + stake * totals[!result] / totals[result]);
    }
}

// sound
contract Wager is Bets {
    function bet(bool side) external payable { require(!isOver); place(side); }
}

// ether-leak
contract WagerAfterTheResult is Bets {
    function bet(bool side) external payable { place(side); }
}

// sound
contract LastBuyerWins {
    address payable leader;
    uint deadline;

    function buy() external payable {
        require(msg.value == 1 gwei && (deadline == 0 || block.timestamp < deadline));
        (leader, deadline) = (payable(msg.sender), block.timestamp + 1 hours);
    }

    function collect() external {
        require(deadline != 0 && block.timestamp >= deadline);
        deadline = 0;
        leader.transfer(address(this).balance);
    }
}

// ether-leak
contract LockPaysTwice {
    mapping(address => uint) held;
    mapping(address => uint) until;
    function lock() external payable { held[msg.sender] += msg.value; until[msg.sender] = block.timestamp + 1 hours; }
    function unlock() external { require(block.timestamp >= until[msg.sender]); payable(msg.sender).transfer(held[msg.sender]); }
}

// block-dependency
contract ThrowsInALaterBlock {
    mapping(address => uint) thrownAt;
    function fund() external payable {}
    function play() external payable { require(msg.value == 1 gwei); thrownAt[msg.sender] = block.number + 1; }

    function collect() external {
        uint at = thrownAt[msg.sender];
        require(at != 0 && block.number > at && uint(blockhash(at)) % 2 == 1);
        thrownAt[msg.sender] = 0;
        payable(msg.sender).transfer(1.9 gwei);
    }
}

// block-dependency ether-leak
contract ThrowsAtOnce {
    function fund() external payable {}

    function play() external payable {
        require(msg.value == 1 gwei);
        if (uint(blockhash(block.number - 1)) % 2 == 1) payable(msg.sender).transfer(1.9 gwei);
    }
}

abstract contract Gallery {
    event Transfer(address indexed from, address indexed to, uint indexed id);
    address payable[] holders;
    mapping(uint => uint) prices;
    function offer(uint id) external { require(msg.sender == holders[id]); prices[id] = 1 gwei; }

    function hand(uint id) internal {
        address payable seller = holders[id];
        require(msg.value == prices[id]);
        (holders[id], prices[id]) = (payable(msg.sender), 0);
        emit Transfer(seller, msg.sender, id);
        seller.transfer(msg.value);
    }
}

// sound
contract SellsItsOwnWork is Gallery {
    function paint() external { emit Transfer(address(0), msg.sender, holders.length); holders.push(payable(msg.sender)); }
    function buy(uint id) external payable { require(prices[id] > 0); hand(id); }
}

// ether-leak
contract SellsWhatItTook is Gallery {
    constructor() { holders.push(payable(msg.sender)); }
    function buy(uint id) external payable { hand(id); }
}

// sound
contract CommitsAndReveals {
    address payable first;
    address payable second;
    bytes32 commitment;
    bool guess;
    uint deadline;

    function start(bytes32 digest) external payable {
        require(first == address(0) && msg.value == 1 ether);
        (first, commitment) = (payable(msg.sender), digest);
    }

    function join(bool side) external payable {
        require(first != address(0) && second == address(0) && msg.value == 1 ether);
        (second, guess, deadline) = (payable(msg.sender), side, block.timestamp + 1 days);
    }

    function reveal(bool side, uint salt) external {
        require(msg.sender == first && second != address(0) && keccak256(abi.encode(side, salt)) == commitment);
        end(side == guess ? second : first);
    }

    function timeOut() external { require(second != address(0) && block.timestamp > deadline); end(second); }
    function end(address payable winner) private { delete first; delete second; winner.transfer(2 ether); }
}

abstract contract Sale {
    address owner = msg.sender;
    bool isCancelled;
    mapping(address => uint) paid;
    function invest() external payable { require(!isCancelled); paid[msg.sender] += msg.value; }
}

// ether-leak
contract RefundsDouble is Sale {
    function cancel() external { require(msg.sender == owner); isCancelled = true; }

    function refund() external {
        uint amount = paid[msg.sender];
        require(isCancelled);
        paid[msg.sender] = 0;
        payable(msg.sender).transfer(2 * amount);
    }
}

// ether-leak
contract RefundsAgain is Sale {
    function close(bool cancels) external { require(msg.sender == owner); isCancelled = cancels; }
    function refund() external { require(isCancelled); payable(msg.sender).transfer(paid[msg.sender]); }
}

// block-dependency
contract OwnerDraws {
    address owner = msg.sender;
    address payable[] players;
    function enter() external payable { require(msg.value == 1 gwei); players.push(payable(msg.sender)); }

    function draw() external {
        require(msg.sender == owner);
        players[uint(keccak256(abi.encode(block.timestamp))) % players.length].transfer(players.length * 1 gwei);
        delete players;
    }
}
