contract TossesTime {
    function play() public payable {
        if (block.timestamp % 2 == 0) payable(msg.sender).transfer(msg.value); // play: medium
    }
}

contract HashesBlock {
    function play() public payable {
        uint share = uint(keccak256(abi.encodePacked(blockhash(block.number - 1)))) % 100;
        payable(msg.sender).transfer(msg.value * share / 100); // play: medium
    }
}

contract DrawsThenPays {
    address[] players;
    address winner;
    function join() public payable { players.push(msg.sender); }
    function draw() public { require(players.length > 1); winner = players[block.number % players.length]; }
    function pay() public {
        require(winner != address(0));
        payable(winner).transfer(address(this).balance); // pay: medium
    }
}

contract HasDeadline {
    uint deadline = block.timestamp + 1 days;
    function fund() public payable {}
    function release() public {
        require(block.timestamp > deadline);
        payable(address(0xbeef)).transfer(address(this).balance); // release: info
    }
}

contract PaysProRata {
    uint start = block.timestamp;
    function fund() public payable {}
    function drip() public {
        payable(address(0xbeef)).transfer((block.timestamp - start) * 1000); // drip: info
    }
}

contract OpensByDay {
    function buy() public payable {
        require(block.timestamp % 1 days < 12 hours);
        payable(address(0xbeef)).transfer(msg.value); // buy: info
    }
}

contract StampsPayment {
    uint last;
    function buy() public payable { last = block.timestamp; payable(address(0xbeef)).transfer(msg.value); }
}

contract NamesOrderByTime {
    mapping(bytes32 => uint) orders;
    function buy() public payable {
        bytes32 id = keccak256(abi.encodePacked(msg.sender, block.timestamp));
        require(orders[id] == 0);
        orders[id] = msg.value;
        payable(address(0xbeef)).transfer(msg.value);
    }
}

contract CallsBackBesideDeadline {
    uint deadline = block.timestamp + 1 days;
    function greet() public { (bool ok, ) = msg.sender.call(""); require(ok); }
    function forward() public payable {
        require(block.timestamp < deadline);
        payable(address(0xbeef)).transfer(msg.value); // forward: info
    }
}
