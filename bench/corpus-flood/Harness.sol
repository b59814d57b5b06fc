// Each call can add a Feed or an entry, but reaches no new code. The corpus should stay small:
// compare its size with and without --disable states.
pragma solidity ^0.8.0;

contract Harness {
    struct Terms { uint16 factor; uint32 bonus; uint16 fee; }

    mapping(uint256 => uint256) latest;
    mapping(uint256 => mapping(uint256 => Terms)) terms;
    mapping(uint256 => address) feeds;

    function addTerms(uint256 market, Terms memory next) public {
        market %= 6;
        terms[market][++latest[market]] = next;
    }

    function setPrice(uint256 market, uint256 price) public {
        feeds[market % 6] = address(new Feed(price));
    }

    function check() public view {
        assert(latest[0] < 1000);
    }
}

contract Feed {
    uint256 public price;

    constructor(uint256 first) { price = first; }
}
