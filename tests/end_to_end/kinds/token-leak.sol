contract Coin {
    event Transfer(address indexed from, address indexed to, uint amount);
    mapping(address => uint) public balanceOf;
    mapping(address => mapping(address => uint)) public allowance;
    constructor() { balanceOf[msg.sender] = 1e24; }
    function approve(address spender, uint amount) public returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }
    function transfer(address to, uint amount) public returns (bool) { return move(msg.sender, to, amount); }
    function transferFrom(address from, address to, uint amount) public returns (bool) {
        require(allowance[from][msg.sender] >= amount);
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }
    function move(address from, address to, uint amount) internal returns (bool) {
        require(balanceOf[from] >= amount);
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }
}

contract SweepsForAnyone {
    Coin coin = new Coin();
    function sweep(address to) public {
        require(coin.transfer(to, 1e18)); // sweep: high
    }
}

contract SweepsForOwner {
    Coin coin = new Coin();
    address owner = msg.sender;
    function sweep(address to) public {
        require(msg.sender == owner);
        require(coin.transfer(to, 1e18));
    }
}

contract SellsCoins {
    Coin coin = new Coin();
    function buy() public payable { require(coin.transfer(msg.sender, msg.value)); }
}

contract SkipsAllowance {
    event Transfer(address indexed from, address indexed to, uint amount);
    mapping(address => uint) public balanceOf;
    constructor() { balanceOf[msg.sender] = 1e24; }
    function transferFrom(address from, address to, uint amount) public returns (bool) {
        require(balanceOf[from] >= amount);
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount); // transferFrom: high
        return true;
    }
}

contract OnlyAnnounces {
    event Transfer(address indexed from, address indexed to, uint amount);
    mapping(address => uint) public balanceOf;
    uint announced;
    function announce(address to) public { announced++; emit Transfer(address(this), to, 1e18); }
}

contract ForgetsStake {
    Coin coin;
    mapping(address => uint) staked;
    constructor(address given) { coin = Coin(given); }
    function stake(uint64 amount) public {
        require(coin.transferFrom(msg.sender, address(this), amount));
        staked[msg.sender] += amount;
    }
    function leave() public {
        require(coin.transfer(msg.sender, staked[msg.sender])); // leave: low
    }
}

contract ReturnsStake {
    Coin coin;
    mapping(address => uint) staked;
    constructor(address given) { coin = Coin(given); }
    function stake(uint64 amount) public {
        require(coin.transferFrom(msg.sender, address(this), amount));
        staked[msg.sender] += amount;
    }
    function leave() public {
        uint amount = staked[msg.sender];
        staked[msg.sender] = 0;
        require(coin.transfer(msg.sender, amount));
    }
}

contract Airdrops {
    Coin coin = new Coin();
    mapping(address => bool) served;
    function claim() public {
        require(!served[msg.sender]);
        served[msg.sender] = true;
        require(coin.transfer(msg.sender, 1e18)); // claim: info
    }
}

contract AirdropsAgain {
    Coin coin = new Coin();
    mapping(address => bool) served;
    function claim() public {
        served[msg.sender] = true;
        require(coin.transfer(msg.sender, 1e18)); // claim: high
    }
}
