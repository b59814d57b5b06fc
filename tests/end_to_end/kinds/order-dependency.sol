contract PaysFirstComer {
    uint pot;
    function fund() public payable { pot += msg.value; }
    function claim() public {
        uint half = pot / 2;
        pot -= half;
        payable(msg.sender).transfer(half); // claim: medium
    }
}

contract OwnerSetsFee {
    address owner = msg.sender;
    uint fee = 1;
    function setFee(uint8 to) public { require(msg.sender == owner && to > 0); fee = to; }
    function forward() public payable {
        require(msg.value > 255);
        payable(owner).transfer(fee); // forward: info
    }
}

contract RepaysEach {
    mapping(address => uint) held;
    uint total;
    function deposit() public payable { held[msg.sender] += msg.value; total += msg.value; }
    function withdraw() public {
        uint amount = held[msg.sender];
        held[msg.sender] = 0;
        total -= amount;
        payable(msg.sender).transfer(amount);
    }
}

contract SellsAtRisingPrice {
    event Transfer(address indexed from, address indexed to, uint amount);
    uint sales;
    function buy() public payable {
        emit Transfer(address(this), msg.sender, msg.value / ++sales);
        payable(address(0xbeef)).transfer(msg.value); // buy: info
    }
}

contract ReplacesAllowance {
    event Transfer(address indexed from, address indexed to, uint amount);
    mapping(address => mapping(address => uint)) allowed;
    function approve(address spender, uint amount) public {
        allowed[msg.sender][spender] = amount; // approve: info
    }
    function transferFrom(address from, address to, uint amount) public {
        require(allowed[from][msg.sender] >= amount);
        allowed[from][msg.sender] -= amount;
        emit Transfer(from, to, amount);
    }
}

contract ClearsAllowanceFirst {
    event Transfer(address indexed from, address indexed to, uint amount);
    mapping(address => mapping(address => uint)) allowed;
    function approve(address spender, uint amount) public {
        require(amount == 0 || allowed[msg.sender][spender] == 0);
        allowed[msg.sender][spender] = amount;
    }
    function transferFrom(address from, address to, uint amount) public {
        require(allowed[from][msg.sender] >= amount);
        allowed[from][msg.sender] -= amount;
        emit Transfer(from, to, amount);
    }
}
