contract Keeps {
    uint paid;
    function pay() public payable { paid = msg.value; } // pay: medium
}

contract KeepsAndCalls {
    function pay() public payable {} // pay: medium
    function poke(address other) public { (bool ok, ) = other.call(""); require(ok); }
}

contract Releases {
    address owner = msg.sender;
    function pay() public payable {}
    function release() public { payable(owner).transfer(address(this).balance); }
}

contract RefusesEther {
    uint paid;
    function pay() public payable { require(msg.value == 0); paid++; }
}

contract Counter {
    uint count;
    function tick() public { count++; }
}

contract Payer {
    function release() public { payable(address(0xbeef)).transfer(address(this).balance); }
}

contract ProxyWithoutOutlet {
    uint count;
    address logic = address(new Counter());
    function pay() public payable {} // pay: medium
    function run(bytes memory data) public { (bool ok, ) = logic.delegatecall(data); require(ok); }
}

contract ProxyWithOutlet {
    uint count;
    address logic = address(new Payer());
    function pay() public payable {}
    function run(bytes memory data) public { (bool ok, ) = logic.delegatecall(data); require(ok); }
}
