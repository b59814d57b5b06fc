pragma solidity 0.8.28;

interface Registry {
    function note(address member) external;
}

abstract contract Enrols {
    Registry registry;
    mapping(address => bool) enrolled;
    uint members;

    function enrol() external {
        require(!enrolled[msg.sender]);
        members++;
        registry.note(msg.sender);
        enrolled[msg.sender] = true;
    }
}

// sound
contract GivenARegistry is Enrols {
    constructor(address given) { registry = Registry(given); }
}

// sound
contract OwnerSetsTheRegistry is Enrols {
    address owner = msg.sender;
    function setRegistry(address given) external { require(msg.sender == owner); registry = Registry(given); }
}

// reentrancy
contract AnyoneSetsTheRegistry is Enrols {
    function setRegistry(address given) external { registry = Registry(given); }
}

// reentrancy
contract OwnerAdmitsAPayee {
    address owner = msg.sender;
    mapping(address => uint) owed;
    function allot(address payee) external payable { require(msg.sender == owner); owed[payee] += msg.value; }

    function collect() external {
        (bool ok,) = msg.sender.call{value: owed[msg.sender]}("");
        require(ok);
        owed[msg.sender] = 0;
    }
}

contract Rate {
    function percent() external pure returns (uint) { return 90; }
}

// sound
contract AsksItsRealRate {
    Rate rate;
    mapping(address => uint) held;
    constructor(Rate given) { rate = given; }
    function deposit() external payable { held[msg.sender] += msg.value; }

    function withdraw() external {
        uint amount = held[msg.sender];
        held[msg.sender] = 0;
        payable(msg.sender).transfer(amount * rate.percent() / 100);
    }
}

// All of it starts with the deployer.
contract Share {
    event Transfer(address indexed from, address indexed to, uint amount);
    event Approval(address indexed owner, address indexed spender, uint amount);
    uint public totalSupply = 1e27;
    mapping(address => uint) public balanceOf;
    mapping(address => mapping(address => uint)) public allowance;
    constructor() { balanceOf[msg.sender] = totalSupply; }
    function transfer(address to, uint amount) external returns (bool) { return move(msg.sender, to, amount); }

    function approve(address spender, uint amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transferFrom(address from, address to, uint amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }

    function move(address from, address to, uint amount) private returns (bool) {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }
}

abstract contract Stakes {
    Share share;
    mapping(address => uint) staked;
    constructor(Share given) { share = given; }

    function stake(uint amount) external {
        require(share.transferFrom(msg.sender, address(this), amount));
        staked[msg.sender] += amount;
    }
}

// sound
contract ReturnsRealShares is Stakes {
    constructor(Share given) Stakes(given) {}
    function leave(uint amount) external { staked[msg.sender] -= amount; require(share.transfer(msg.sender, amount)); }
}

// token-leak
contract ForgetsRealShares is Stakes {
    constructor(Share given) Stakes(given) {}
    function leave() external { require(share.transfer(msg.sender, staked[msg.sender])); }
}
