pragma solidity 0.8.28;

interface Token {
    function transfer(address to, uint amount) external returns (bool);
    function transferFrom(address from, address to, uint amount) external returns (bool);
}

// Nothing works without the terms that the owner has listed, and only their hash is kept.
contract Market {
    struct Terms { Token token; bytes32 salt; }
    address owner;
    mapping(bytes32 => bool) isListed;
    mapping(address => uint) public savingsOf;

    constructor(address first) { owner = first; }
    modifier listed(Terms calldata terms) { require(isListed[keccak256(abi.encode(terms))]); _; }

    function list(bytes32 digest) external { require(msg.sender == owner); isListed[digest] = true; }
    function sweep(Token token, uint amount) external { require(msg.sender == owner && token.transfer(owner, amount)); }

    function deposit(Terms calldata terms, uint amount) external listed(terms) {
        require(terms.token.transferFrom(msg.sender, address(this), amount));
        savingsOf[msg.sender] += amount;
    }

    function withdraw(Terms calldata terms) external listed(terms) {
        uint amount = savingsOf[msg.sender];
        savingsOf[msg.sender] = amount; // the bug
        require(terms.token.transfer(msg.sender, amount));
    }
}
