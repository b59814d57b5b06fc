interface Token {
    function transfer(address to, uint amount) external returns (bool);
}

contract IgnoresSend {
    function refund() public payable {
        require(msg.value > 0);
        payable(msg.sender).send(msg.value); // refund: medium
    }
}

contract RequiresSend {
    function refund() public payable { require(payable(msg.sender).send(msg.value)); }
}

contract CreditsFailedSend {
    mapping(address => uint) owed;
    function refund() public payable { if (!payable(msg.sender).send(msg.value)) owed[msg.sender] += msg.value; }
}

contract IgnoresCall {
    function notify() public {
        msg.sender.call(abi.encodeWithSignature("notified()")); // notify: low
    }
}

contract PassesFlagOn {
    event Notified(bool ok);
    bool last;
    function logs() public { (bool ok, ) = msg.sender.call(""); emit Notified(ok); }
    function stores() public { (bool ok, ) = msg.sender.call(""); last = ok; }
    function answers() public returns (bool) { (bool ok, ) = msg.sender.call(""); return ok; }
}

contract Refuser {
    function transfer(address, uint) public pure returns (bool) { return false; }
}

contract IgnoresFalse {
    Token token = Token(address(new Refuser()));
    function pay() public {
        token.transfer(msg.sender, 1); // pay: medium
    }
}

contract HeedsFalse {
    Token token = Token(address(new Refuser()));
    uint failures;
    function pay() public { if (!token.transfer(msg.sender, 1)) failures++; }
}

contract Counter {
    function transfer(address, uint) public pure returns (uint) { return 2**32; }
}

contract IgnoresRoundNumber {
    Counter token = new Counter();
    function pay() public { token.transfer(msg.sender, 1); }
}
