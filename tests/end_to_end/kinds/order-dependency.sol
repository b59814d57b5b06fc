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
