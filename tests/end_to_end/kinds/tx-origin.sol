contract TrustsOrigin {
    address owner = msg.sender;
    uint fee;
    function setFee(uint to) public {
        require(tx.origin == owner); // setFee: high
        fee = to;
    }
}

contract TrustsSender {
    address owner = msg.sender;
    uint fee;
    function setFee(uint to) public { require(msg.sender == owner); fee = to; }
}

contract LooksUpOrigin {
    mapping(address => bool) admins;
    uint fee;
    constructor() { admins[msg.sender] = true; }
    function setFee(uint to) public {
        require(admins[tx.origin]); // setFee: high
        fee = to;
    }
}

contract RefusesContracts {
    uint fee;
    function setFee(uint to) public { require(tx.origin == msg.sender); fee = to; }
}

contract RecordsOrigin {
    address last;
    mapping(address => bool) seen;
    function visit() public { require(!seen[tx.origin]); seen[tx.origin] = true; last = tx.origin; }
}
