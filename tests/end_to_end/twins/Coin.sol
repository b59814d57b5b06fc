pragma solidity 0.8.28;

abstract contract Erc20 {
    event Transfer(address indexed from, address indexed to, uint amount);
    uint public totalSupply;
    mapping(address => uint) public balanceOf;

    function transfer(address to, uint amount) public returns (bool) { return move(msg.sender, to, amount); }

    function move(address from, address to, uint amount) internal returns (bool) {
        if (from == address(0)) totalSupply += amount;
        else balanceOf[from] -= amount;
        if (to == address(0)) totalSupply -= amount;
        else balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }
}

// Its maker and the maker's other contracts need no approval, which keeps sequences short.
contract Coin is Erc20 {
    mapping(address => bool) trusted;
    constructor() { trusted[msg.sender] = true; }
    function trust(address spender) external { require(trusted[msg.sender]); trusted[spender] = true; }
    function mint(address to, uint amount) external { require(trusted[msg.sender]); move(address(0), to, amount); }

    function transferFrom(address from, address to, uint amount) public virtual returns (bool) {
        require(trusted[msg.sender]);
        return move(from, to, amount);
    }
}
