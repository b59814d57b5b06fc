contract PaysThenClears {
    mapping(address => uint) held;
    function deposit() public payable { held[msg.sender] = msg.value; }
    function withdraw() public {
        (bool ok, ) = msg.sender.call{value: held[msg.sender]}(""); // withdraw: high
        require(ok);
        held[msg.sender] = 0;
    }
}

contract ClearsThenPays {
    mapping(address => uint) held;
    function deposit() public payable { held[msg.sender] = msg.value; }
    function withdraw() public {
        uint amount = held[msg.sender];
        held[msg.sender] = 0;
        (bool ok, ) = msg.sender.call{value: amount}("");
        require(ok);
    }
}

contract PaysWithStipend {
    mapping(address => uint) held;
    function deposit() public payable { held[msg.sender] = msg.value; }
    function withdraw() public {
        payable(msg.sender).transfer(held[msg.sender]);
        held[msg.sender] = 0;
    }
}

contract GuardsOneFunction {
    mapping(address => uint) held;
    bool busy;
    modifier guarded() { require(!busy); busy = true; _; busy = false; }
    function deposit() public payable guarded { held[msg.sender] = msg.value; }
    function give(address to) public { uint all = held[msg.sender]; held[msg.sender] = 0; held[to] += all; }
    function withdraw() public guarded {
        (bool ok, ) = msg.sender.call{value: held[msg.sender]}(""); // withdraw: high
        require(ok);
        held[msg.sender] = 0;
    }
}

contract GuardsEveryFunction {
    mapping(address => uint) held;
    bool busy;
    modifier guarded() { require(!busy); busy = true; _; busy = false; }
    function deposit() public payable guarded { held[msg.sender] = msg.value; }
    function give(address to) public guarded { uint all = held[msg.sender]; held[msg.sender] = 0; held[to] += all; }
    function heldBy(address holder) public view returns (uint) { return held[holder]; }
    function withdraw() public guarded {
        (bool ok, ) = msg.sender.call{value: held[msg.sender]}("");
        require(ok);
        held[msg.sender] = 0;
    }
}

contract CountsAfterCall {
    uint visits;
    function visit() public {
        require(visits < 2**200);
        (bool ok, ) = msg.sender.call("");
        require(ok);
        visits++;
    }
}

interface Receiver {
    function onERC721Received(address, address, uint, bytes calldata) external returns (bytes4);
}

contract MintsThenMarks {
    mapping(address => bool) claimed;
    uint minted;
    function claim() public {
        require(!claimed[msg.sender]);
        bytes4 answer = Receiver(msg.sender).onERC721Received(msg.sender, address(0), minted++, ""); // claim: high
        require(answer == 0x150b7a02);
        claimed[msg.sender] = true;
    }
}

contract MarksThenMints {
    mapping(address => bool) claimed;
    uint minted;
    function claim() public {
        require(!claimed[msg.sender]);
        claimed[msg.sender] = true;
        require(Receiver(msg.sender).onERC721Received(msg.sender, address(0), minted++, "") == 0x150b7a02);
    }
}
