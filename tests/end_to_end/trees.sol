// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// Bugs that only a tree of calls, or an input that is worked out as it runs, can reach. Model-written.

interface Borrower {
    function onLoan(uint256 amount) external returns (bytes32);
}

// A vote counts the ether that is out on loan. It takes three calls in one callback, and then the right answer.
contract Ballot {
    uint256 private stage;
    address private borrower;
    mapping(address => uint256) private saved;

    function save() external payable { saved[msg.sender] += msg.value; }

    function borrow() external {
        require(borrower == address(0));
        borrower = msg.sender;
        require(Borrower(msg.sender).onLoan(address(this).balance) == keccak256("Ballot.onLoan"));
        borrower = address(0);
        if (stage == 3) payable(msg.sender).transfer(address(this).balance); // FIX: delete this line
        stage = 0;
    }

    function propose() external { require(msg.sender == borrower && stage == 0); stage = 1; }
    function vote() external { require(msg.sender == borrower && stage == 1); stage = 2; }
    function enact() external { require(msg.sender == borrower && stage == 2); stage = 3; }
}

interface Guest {
    function greet() external;
    function seat() external;
}

// The till is open only to a guest who is being seated, and only one who is being greeted gets a seat.
contract Parlour {
    bool private greeting;
    bool private seating;

    function tip() external payable {}

    function enter() external {
        greeting = true;
        Guest(msg.sender).greet();
        greeting = false;
    }

    function sit() external {
        require(greeting);
        seating = true;
        Guest(msg.sender).seat();
        seating = false;
    }

    function takeTill() external {
        require(seating);
        payable(msg.sender).transfer(address(this).balance); // FIX: delete this line
    }
}

// Only the contract itself may batch or pay out, but it forwards a batch for anyone.
contract Forwarder {
    function fund() external payable {}

    function forward(bytes calldata call) external {
        require(bytes4(call) != this.payOut.selector);
        (bool ok,) = address(this).call(call); // FIX: delete this line
        require(ok); // FIX: delete this line
    }

    function batch(bytes[] calldata calls) external {
        require(msg.sender == address(this));
        for (uint256 i = 0; i < calls.length; i++) {
            require(bytes4(calls[i]) != this.forward.selector);
            (bool ok,) = address(this).call(calls[i]);
            require(ok);
        }
    }

    function payOut(address payable to, uint256 code) external {
        require(msg.sender == address(this) && code * 7 == 864197523);
        to.transfer(address(this).balance);
    }
}

// Whoever signs for themselves is paid, though they saved nothing.
contract Cheques {
    mapping(address => uint256) private nonces;

    function fund() external payable {}

    function cash(bytes calldata signature) external {
        bytes32 digest = keccak256(abi.encode(address(this), block.chainid, msg.sender, nonces[msg.sender]++));
        require(signature.length == 65);
        address signer = ecrecover(digest, uint8(signature[64]), bytes32(signature[:32]), bytes32(signature[32:64]));
        require(signer == msg.sender);
        payable(msg.sender).transfer(address(this).balance); // FIX: delete this line
    }
}

// A refund can be taken twice, but only by whoever rings in between.
contract Refunds {
    mapping(address => uint256) private held;
    mapping(address => uint256) private rings;

    function save() external payable { require(held[msg.sender] == 0); held[msg.sender] = msg.value; }
    function ring() external { rings[msg.sender] = 1; }

    function refund() external {
        require(rings[msg.sender] == 1 && held[msg.sender] > 0);
        rings[msg.sender] = 0;
        uint256 amount = held[msg.sender];
        // FIX: held[msg.sender] = 0;
        (bool ok,) = msg.sender.call{value: amount}("");
        require(ok);
        held[msg.sender] = 0; // FIX: delete this line
    }
}
