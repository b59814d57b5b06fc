pragma solidity 0.8.28;

interface Vm {
    function prank(address) external;
    function label(address, string calldata) external;
    function startBroadcast(address) external;
    function stopBroadcast() external;
}
Vm constant vm = Vm(address(uint160(uint(keccak256("hevm cheat code")))));

contract MockToken {
    event Transfer(address indexed from, address indexed to, uint amount);
    mapping(address => uint) public balanceOf;
    mapping(address => mapping(address => uint)) public allowance;

    function mint(address to, uint amount) external { balanceOf[to] += amount; emit Transfer(address(0), to, amount); }
    function burn(address from, uint amount) external { assert(balanceOf[from] >= amount); balanceOf[from] -= amount; }
    function approve(address spender, uint amount) external returns (bool) { allowance[msg.sender][spender] = amount; return true; }
    function transfer(address to, uint amount) external returns (bool) { return move(msg.sender, to, amount); }
    function transferFrom(address from, address to, uint amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }
    function move(address from, address to, uint amount) private returns (bool) {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }
}

contract Handler {
    uint count;
    function actAs(address who) external { count++; vm.prank(who); }
}
