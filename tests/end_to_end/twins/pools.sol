pragma solidity 0.8.28;

import "./Coin.sol";

// Ether for a coin, by reserves that it keeps itself.
contract Pool {
    Coin coin;
    uint128 ethers;
    uint128 coins;
    uint keptPerMille;

    constructor(Coin given, uint128 amount, uint kept) payable {
        (coin, ethers, coins, keptPerMille) = (given, uint128(msg.value), amount, kept);
    }

    function price() external view returns (uint) { return uint(ethers) * 1e18 / coins; }

    function buy() external payable {
        uint out = msg.value * coins / (ethers + msg.value) * keptPerMille / 1000;
        (ethers, coins) = (ethers + uint128(msg.value), coins - uint128(out));
        require(coin.transfer(msg.sender, out));
    }

    function sell(uint amount) external {
        require(coin.transferFrom(msg.sender, address(this), amount));
        uint out = amount * ethers / (coins + amount) * keptPerMille / 1000;
        (ethers, coins) = (ethers - uint128(out), coins + uint128(amount));
        payable(msg.sender).transfer(out);
    }
}

abstract contract Market {
    Coin coin = new Coin();

    function list(uint128 amount, uint kept) internal returns (Pool pool) {
        pool = new Pool{value: 1 ether}(coin, amount, kept);
        coin.trust(address(pool));
        coin.mint(address(pool), amount);
    }
}

// sound
contract OnePool is Market {
    constructor() payable { list(1000e18, 997); }
}

// ether-leak
contract PoolPaysItsFee is Market {
    constructor() payable { list(1000e18, 1003); }
}

// sound
contract TwoPools is Market {
    constructor() payable { list(1000e18, 997); list(3000e18, 990); }
}

// sound
contract PoolAndFaucet is Market {
    mapping(address => bool) served;
    constructor() payable { list(1000e18, 997); }
    function faucet() external { require(!served[msg.sender]); served[msg.sender] = true; coin.mint(msg.sender, 10e18); }
}

// token-leak
contract PoolAndEndlessFaucet is Market {
    constructor() payable { list(1000e18, 997); }
    function faucet() external { coin.mint(msg.sender, 10e18); }
}

// ether-leak
contract BuysAtThePoolsPrice is Market {
    Pool pool;
    constructor() payable { require(msg.value >= 100 ether); pool = list(1000e18, 997); }

    function sell(uint amount) external {
        require(coin.transferFrom(msg.sender, address(this), amount));
        payable(msg.sender).transfer(amount * pool.price() / 1e18 * 9 / 10);
    }
}

// It emits no events.
abstract contract Curve {
    uint supply;
    mapping(address => uint) keys;
    function buy() external payable { require(msg.value == ++supply * 1 gwei); keys[msg.sender]++; }
}

// sound
contract SellsDownItsCurve is Curve {
    function sell() external { keys[msg.sender]--; payable(msg.sender).transfer(supply-- * 1 gwei); }
}

// ether-leak
contract SellsAboveItsCurve is Curve {
    function sell() external { keys[msg.sender]--; payable(msg.sender).transfer((supply-- + 1) * 1 gwei); }
}

// ether-leak
contract InflatableShares {
    uint supply;
    mapping(address => uint) shares;
    function donate() external payable {}

    function join() external payable {
        uint minted = supply == 0 ? msg.value : msg.value * supply / (address(this).balance - msg.value);
        supply += minted;
        shares[msg.sender] += minted;
    }

    function leave() external {
        uint mine = shares[msg.sender];
        uint amount = mine * address(this).balance / supply;
        (supply, shares[msg.sender]) = (supply - mine, 0);
        payable(msg.sender).transfer(amount);
    }
}

// sound
contract MintsAlongACurve is Erc20 {
    function cost(uint supply) private pure returns (uint) { return supply * supply / 1e18; }

    function buy(uint amount) external payable {
        uint price = cost(totalSupply + amount) - cost(totalSupply);
        move(address(0), msg.sender, amount);
        payable(msg.sender).transfer(msg.value - price);
    }

    function sell(uint amount) external {
        move(msg.sender, address(0), amount);
        payable(msg.sender).transfer(cost(totalSupply + amount) - cost(totalSupply));
    }
}

// Its own price is fixed, so a user's trade on the pool leaves room for arbitrage.
// sound
contract SellsBesideAPool is Market {
    constructor() payable { list(1000e18, 997); coin.mint(address(this), 1000e18); }
    function buy() external payable { require(coin.transfer(msg.sender, msg.value * 990)); }
    function collect() external { payable(address(1)).transfer(address(this).balance); }
}

// sound
contract PaysDividends is Erc20 {
    Coin coin = new Coin();
    uint perShare;
    mapping(address => uint) counted;
    mapping(address => bool) served;
    function faucet() external { require(!served[msg.sender]); served[msg.sender] = true; coin.mint(msg.sender, 10e18); }

    function buy() external {
        require(counted[msg.sender] == 0 && totalSupply < 4 && coin.transferFrom(msg.sender, address(1), 1e18));
        counted[msg.sender] = perShare + 1;
        move(address(0), msg.sender, 1);
    }

    function pay(uint amount) external {
        require(coin.transferFrom(msg.sender, address(this), amount));
        perShare += amount / 4;
    }

    function collect() external {
        require(counted[msg.sender] != 0 && coin.transfer(msg.sender, perShare + 1 - counted[msg.sender]));
        counted[msg.sender] = perShare + 1;
    }
}

// sound
contract TakesEtherFromItsPool is Market {
    uint seen;
    Pool pool;
    constructor() payable { pool = list(1000e18, 997); }
    function price() external returns (uint) { return seen = pool.price(); }
    receive() external payable { assert(msg.sender == address(pool)); }
}
