contract RunsAnyCode {
    function run(address code) public {
        (bool ok, ) = code.delegatecall(""); // run: high
        require(ok);
    }
}

contract RunsOwnersCode {
    address owner = msg.sender;
    function run(address code) public {
        require(msg.sender == owner);
        (bool ok, ) = code.delegatecall("");
        require(ok);
    }
}

contract UpgradesForAnyone {
    address logic;
    function upgrade(address to) public { logic = to; }
    function run() public {
        (bool ok, ) = logic.delegatecall(""); // run: high
        require(ok);
    }
}

contract UpgradesForOwner {
    address owner = msg.sender;
    address logic;
    function upgrade(address to) public { require(msg.sender == owner); logic = to; }
    function run() public { (bool ok, ) = logic.delegatecall(""); require(ok); }
}

contract Multicalls {
    uint count;
    function tick() public { count++; }
    function run(bytes memory data) public { (bool ok, ) = address(this).delegatecall(data); require(ok); }
}
