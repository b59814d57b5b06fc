pragma solidity 0.8.28;

contract Registry {
    address public keeper;
    function initialize(address first) external { keeper = first; }
}
