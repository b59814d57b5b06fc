// Contracts for the tests of forks: tokens that trade on Uniswap V2, and a few things that are built on those.
pragma solidity 0.8.28;

interface Factory {
    function createPair(address, address) external returns (address);
}

interface Pair {
    function token0() external view returns (address);
    function getReserves() external view returns (uint112, uint112, uint32);
    function mint(address to) external returns (uint256);
}

contract Dollar {
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed owner, address indexed spender, uint256 amount);

    constructor() {
        balanceOf[msg.sender] = totalSupply = 1e27;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        send(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        send(from, to, amount);
        return true;
    }

    function send(address from, address to, uint256 amount) internal virtual {
        move(from, to, amount);
    }

    function move(address from, address to, uint256 amount) internal {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
    }
}

abstract contract Listed is Dollar {
    address public pair;
    address internal owner = msg.sender;

    function list(Factory factory, Dollar dollar) external {
        require(msg.sender == owner && pair == address(0));
        pair = factory.createPair(address(this), address(dollar));
        dollar.transferFrom(msg.sender, pair, 1e23);
        move(msg.sender, pair, 1e24);
        Pair(pair).mint(msg.sender);
    }
}

// It taxes each sale, and keeps the tax until anyone has it paid out. Its owner may also burn anyone's tokens.
contract SoundToken is Listed {
    uint256 public tax;

    function send(address from, address to, uint256 amount) internal override {
        uint256 due = to == pair ? amount / 50 : 0;
        tax += due;
        move(from, address(this), due);
        move(from, to, amount - due);
    }

    function payTax() external {
        move(address(this), owner, tax);
        tax = 0;
    }

    function confiscate(address holder, uint256 amount) external {
        require(msg.sender == owner);
        move(holder, address(0), amount);
    }
}

// Nobody holds more than there is, unless by a loan from nowhere.
contract AuditingToken is Listed {
    function audit() external {
        assert(balanceOf[msg.sender] + balanceOf[pair] + balanceOf[owner] <= totalSupply);
        move(msg.sender, pair, 1);
    }
}

// It burns a part of each sale, and pays the tax out of the pool.
contract TaxingToken is Listed {
    uint256 public tax;

    function send(address from, address to, uint256 amount) internal override {
        uint256 burnt = to == pair ? amount / 25 : 0;
        tax += burnt / 4;
        move(from, address(0), burnt);
        move(from, to, amount - burnt);
    }

    function payTax() external {
        move(pair, owner, tax);
        tax = 0;
    }
}

contract BurningToken is Listed {
    function burn(address holder, uint256 amount) external {
        move(holder, address(0), amount);
    }
}

// A transfer to oneself is credited, but not debited.
contract DoublingToken is Listed {
    function send(address from, address to, uint256 amount) internal override {
        (uint256 debited, uint256 credited) = (balanceOf[from] - amount, balanceOf[to] + amount);
        balanceOf[from] = debited;
        balanceOf[to] = credited;
        emit Transfer(from, to, amount);
    }
}

// It buys a token at whatever price its pool shows at that moment.
contract Desk {
    Listed immutable token;
    Dollar immutable dollar;

    constructor(Listed token_, Dollar dollar_) {
        (token, dollar) = (token_, dollar_);
    }

    function sell(uint256 amount) external {
        Pair pair = Pair(token.pair());
        (uint256 tokens, uint256 dollars,) = pair.getReserves();
        if (pair.token0() != address(token)) (tokens, dollars) = (dollars, tokens);
        token.transferFrom(msg.sender, address(this), amount);
        dollar.transfer(msg.sender, amount * dollars / tokens * 9 / 10);
    }
}

// Anyone who knows its code can empty it.
contract Safe {
    uint256 code;
    mapping(uint256 => uint256) public notes;

    function arm(uint256 code_) external payable {
        require(code == 0);
        code = code_;
    }

    function open(uint256 guess, address payable to) external {
        require(guess == code && code != 0);
        to.transfer(address(this).balance); // the leak
    }
}

contract Proxy {
    bytes32 constant IMPLEMENTATION = bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1);
    bytes32 constant BEACON = bytes32(uint256(keccak256("eip1967.proxy.beacon")) - 1);

    constructor(address target, bool isBeacon) {
        bytes32 slot = isBeacon ? BEACON : IMPLEMENTATION;
        assembly {
            sstore(slot, target)
        }
    }

    function read(bytes32 slot) private view returns (address target) {
        assembly {
            target := sload(slot)
        }
    }

    fallback(bytes calldata data) external payable returns (bytes memory) {
        address code = read(BEACON) == address(0) ? read(IMPLEMENTATION) : Beacon(read(BEACON)).implementation();
        (bool worked, bytes memory output) = code.delegatecall(data);
        require(worked);
        return output;
    }
}

contract Beacon {
    address public implementation;

    constructor(address code) {
        implementation = code;
    }
}

// It holds nothing, but calls a safe, and makes tills.
contract Office {
    mapping(bool => Safe) safes;

    constructor(Safe safe) {
        safes[true] = safe;
    }

    function inspect() external view returns (uint256) {
        return safes[true].notes(1);
    }

    function makeTill() external returns (Till) {
        return new Till();
    }
}

contract Till {
    function ring(uint256 amount) external {
        assert(amount != 4242 || block.number == 0);
        assembly {
            sstore(0, amount)
        }
    }
}

// The least of a constant-product pool, for a market that needs no fork.
contract SmallPool {
    Dollar public immutable token0;
    Dollar public immutable token1;
    uint256 reserve0;
    uint256 reserve1;

    constructor(Dollar first, Dollar second) {
        (token0, token1) = (first, second);
    }

    function getReserves() external view returns (uint256, uint256) {
        return (reserve0, reserve1);
    }

    function sync() public {
        (reserve0, reserve1) = (token0.balanceOf(address(this)), token1.balanceOf(address(this)));
    }

    function swap(uint256 out0, uint256 out1, address to, bytes calldata) external {
        uint256 product = reserve0 * reserve1;
        require(token0.transfer(to, out0) && token1.transfer(to, out1));
        sync();
        require(reserve0 * reserve1 >= product);
    }
}

abstract contract Market {
    constructor(Dollar token) {
        Dollar dollar = new Dollar();
        SmallPool pool = new SmallPool(token, dollar);
        require(token.transfer(address(pool), 1e24) && dollar.transfer(address(pool), 1e23));
        pool.sync();
    }

    function isOpen() external pure returns (bool) {
        return true;
    }
}

contract FaultyMarket is Market(new BurningToken()) {}

contract SoundMarket is Market(new Dollar()) {}
