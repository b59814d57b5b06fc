pragma solidity 0.8.28;

abstract contract Owned {
    address owner = msg.sender;
    modifier onlyOwner() { require(msg.sender == owner); _; }
}

abstract contract Saves is Owned {
    mapping(address => uint) saved;
    function save() external payable { saved[msg.sender] += msg.value; }
}

// sound
contract OwnerSweeps is Saves {
    function sweep(address payable to) external onlyOwner { to.transfer(address(this).balance); }
}

// sound
contract OwnerRaisesTheFee is Saves {
    uint percent;
    function setFee(uint8 to) external onlyOwner { percent = to % 50; }

    function take() external {
        uint amount = saved[msg.sender];
        saved[msg.sender] = 0;
        payable(msg.sender).transfer(amount - amount * percent / 100);
    }
}

abstract contract Grants is Owned {
    struct Request { address payable payee; uint amount; }
    Request[] requests;
    function fund() external payable {}
    function ask(uint amount) external { requests.push(Request(payable(msg.sender), amount)); }

    function pay(uint id) internal {
        Request memory request = requests[id];
        delete requests[id];
        request.payee.transfer(request.amount);
    }
}

// sound
contract OwnerGrants is Grants {
    function grant(uint id) external onlyOwner { pay(id); }
}

// ether-leak
contract AnyoneGrants is Grants {
    function grant(uint id) external { pay(id); }
}

// sound
contract OwnerPaysMembers is Owned {
    address payable[] members;
    mapping(address => bool) joined;
    function join() external { require(!joined[msg.sender]); joined[msg.sender] = true; members.push(payable(msg.sender)); }
    function fund() external payable onlyOwner {}
    function reward() external onlyOwner { for (uint i; i < members.length; i++) members[i].transfer(1 gwei); }
}

// ether-leak
contract AnyoneRedirectsThePayout is Owned {
    address payable payee = payable(msg.sender);
    function fund() external payable {}
    function setPayee() external { payee = payable(msg.sender); }
    function payOut() external onlyOwner { payee.transfer(address(this).balance); }
}

// sound
contract Crowdfunds {
    struct Campaign { address payable maker; uint raised; }
    Campaign[] campaigns;
    function start() external { campaigns.push(Campaign(payable(msg.sender), 0)); }
    function back(uint id) external payable { campaigns[id].raised += msg.value; }

    function collect(uint id) external {
        uint raised = campaigns[id].raised;
        campaigns[id].raised = 0;
        campaigns[id].maker.transfer(raised);
    }
}

// ether-leak
contract AnyoneSetsItUp {
    address payable maker;
    function setUpOnce() external { require(maker == address(0)); maker = payable(msg.sender); }
    function back() external payable { require(maker != address(0)); }
    function collect() external { maker.transfer(address(this).balance); }
}

// ether-leak
contract AnyoneSetsThePrices {
    uint cost;
    uint bounty;
    function setPrices(uint64 toEnter, uint64 toLeave) external { (cost, bounty) = (toEnter, toLeave); }
    function enter() external payable { require(cost > 0 && msg.value >= cost); }
    function leave() external { payable(msg.sender).transfer(bounty); }
}

contract Jar {
    address payable keeper;
    constructor(address given) { keeper = payable(given); }
    function tip() external payable {}
    function empty() external { keeper.transfer(address(this).balance); }
}

// sound
contract MakesJars {
    function make() external { new Jar(msg.sender); }
}
