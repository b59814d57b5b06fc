pragma solidity 0.8.28;

abstract contract Erc20 {
    event Transfer(address indexed from, address indexed to, uint amount);
    event Approval(address indexed owner, address indexed spender, uint amount);
    uint public totalSupply;
    mapping(address => uint) public balanceOf;
    mapping(address => mapping(address => uint)) public allowance;

    function approve(address spender, uint amount) public virtual returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }
    function transfer(address to, uint amount) public virtual returns (bool) {
        require(to != address(0));
        return move(msg.sender, to, amount);
    }
    function transferFrom(address from, address to, uint amount) public returns (bool) {
        require(from != address(0) && to != address(0));
        allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }
    function move(address from, address to, uint amount) internal returns (bool) {
        if (from == address(0)) totalSupply += amount;
        else balanceOf[from] -= amount;
        if (to == address(0)) totalSupply -= amount;
        else balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }
}

// sound
contract Faucet is Erc20 {
    mapping(address => bool) served;
    function drip() external {
        require(!served[msg.sender]);
        served[msg.sender] = true;
        move(address(0), msg.sender, 1e21);
    }
}

// token-leak/mint
contract MintsForAnyone is Erc20 {
    function mint(address to, uint64 amount) external { move(address(0), to, amount); }
}

// sound
contract WrapsAMissingToken is Erc20 {
    function wrap(uint64 amount) external {
        (bool ok,) = address(0xdead0001).call(abi.encodeCall(this.transferFrom, (msg.sender, address(this), amount)));
        require(ok);
        move(address(0), msg.sender, amount);
    }
}

// standard-violation/event
contract ApprovesInSilence is Faucet {
    function approve(address spender, uint amount) public override returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }
}

// standard-violation/zero-transfer
contract RefusesZero is Faucet {
    function transfer(address to, uint amount) public override returns (bool) {
        require(amount > 0);
        return super.transfer(to, amount);
    }
}

// standard-violation/approval
contract AddsAllowances is Faucet {
    function approve(address spender, uint amount) public override returns (bool) {
        return super.approve(spender, allowance[msg.sender][spender] + amount);
    }
}

abstract contract Vault is Erc20 {
    Faucet public asset = new Faucet();
    uint held;
    constructor() { asset.drip(); held = 1e21; move(address(0), address(1), 7e20); }

    function previewDeposit(uint assets) public view virtual returns (uint) { return assets * totalSupply / held; }
    function previewRedeem(uint shares) public view returns (uint) { return shares * held / totalSupply; }
    function previewMint(uint shares) public view returns (uint) { return (shares * held + totalSupply - 1) / totalSupply; }
    function previewWithdraw(uint assets) public view virtual returns (uint) { return (assets * totalSupply + held - 1) / held; }
    function deposit(uint assets, address to) external returns (uint shares) { enter(assets, shares = assets * totalSupply / held, to); }
    function mint(uint shares, address to) external returns (uint assets) { enter(assets = previewMint(shares), shares, to); }
    function withdraw(uint assets, address to, address from) external returns (uint shares) { leave(assets, shares = previewWithdraw(assets), to, from); }
    function redeem(uint shares, address to, address from) external returns (uint assets) { leave(assets = previewRedeem(shares), shares, to, from); }

    function enter(uint assets, uint shares, address to) private {
        require(to != address(0) && asset.transferFrom(msg.sender, address(this), assets));
        held += assets;
        move(address(0), to, shares);
    }
    function leave(uint assets, uint shares, address to, address from) private {
        require(from == msg.sender && asset.transfer(to, assets));
        held -= assets;
        move(from, address(0), shares);
    }
}

// sound
contract RoundsForItself is Vault {
}

// standard-violation/rounding
contract RoundsAgainstItself is Vault {
    function previewWithdraw(uint assets) public view override returns (uint) { return assets * totalSupply / held; }
}

// standard-violation/preview
contract PromisesTooMuch is Vault {
    function previewDeposit(uint assets) public view override returns (uint) { return assets; }
}

// user-loss/outsider
contract SharesCanBeInflated {
    Faucet public asset = new Faucet();
    uint total;
    mapping(address => uint) public sharesOf;
    function deposit(uint assets) external {
        uint shares = total == 0 ? assets : assets * total / asset.balanceOf(address(this));
        require(asset.transferFrom(msg.sender, address(this), assets));
        total += shares;
        sharesOf[msg.sender] += shares;
    }
    function redeem(uint shares) external {
        uint assets = shares * asset.balanceOf(address(this)) / total;
        total -= shares;
        sharesOf[msg.sender] -= shares;
        require(asset.transfer(msg.sender, assets));
    }
}

abstract contract Bank {
    mapping(address => uint) public savingsOf;
    function deposit() external payable virtual { savingsOf[msg.sender] += msg.value; }
    function withdraw() external virtual {
        uint amount = savingsOf[msg.sender];
        savingsOf[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
    }
}

// sound
contract TakesAFee is Bank {
    function deposit() external payable override { savingsOf[msg.sender] += msg.value / 3; }
}

// sound
contract SavesForOthers is Bank {
    function depositFor(address saver) external payable { savingsOf[saver] += msg.value; }
}

// user-loss/round-trip
contract CutsLargeDeposits is Bank {
    function deposit() external payable override { savingsOf[msg.sender] += uint56(msg.value); }
}

// sound
contract TicketsRunOut {
    mapping(address => uint) paid;
    mapping(address => uint) endsAt;
    function buy() external payable {
        require(block.timestamp >= endsAt[msg.sender]);
        (paid[msg.sender], endsAt[msg.sender]) = (msg.value, block.timestamp + 1 days);
    }
    function cancel() external {
        uint unused = paid[msg.sender] * (endsAt[msg.sender] - block.timestamp) / 1 days;
        (paid[msg.sender], endsAt[msg.sender]) = (0, 0);
        payable(msg.sender).transfer(unused * 99 / 100);
    }
}

// user-loss/forced
contract ChargesWhoeverIsNamed {
    Faucet public asset = new Faucet();
    function notify(address member) external { require(asset.transferFrom(member, address(1), 1e18)); }
}

// sound
contract ChargesOnceAMonth {
    Faucet public asset = new Faucet();
    mapping(address => uint) due;
    function charge(address member) external {
        require(block.timestamp >= due[member] && asset.transferFrom(member, address(1), 1e18));
        due[member] = block.timestamp + 30 days;
    }
}

abstract contract Pausable is Bank {
    bool paused;
    function withdraw() external override {
        require(!paused);
        uint amount = savingsOf[msg.sender];
        savingsOf[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
    }
}

// locked-funds/blocked
contract AnyonePauses is Pausable {
    function pause() external { paused = true; }
}

// sound
contract OwnerPauses is Pausable {
    address owner = msg.sender;
    function pause() external { require(msg.sender == owner); paused = true; }
}

// sound
contract WantsAMinimum {
    mapping(address => uint) public shares;
    bool isDear;
    function join() external payable { shares[msg.sender] += msg.value; }
    function reprice() external { isDear = true; }
    function leave(uint amount, uint min_out) external {
        uint paid = isDear && amount > 1000 ? amount - 1 : amount;
        require(min_out > 0 && paid >= min_out && amount == shares[msg.sender]);
        shares[msg.sender] = 0;
        payable(msg.sender).transfer(paid);
    }
}

// locked-funds/dead-end
contract PullsFromItself {
    Faucet public asset = new Faucet();
    mapping(address => uint) public savingsOf;
    function deposit(uint amount) external {
        require(asset.transferFrom(msg.sender, address(this), amount));
        savingsOf[msg.sender] += amount;
    }
    function withdraw(uint amount) external {
        savingsOf[msg.sender] -= amount;
        require(asset.transferFrom(address(this), msg.sender, amount));
    }
}

// sound
contract LendsItsDonations {
    Faucet public asset = new Faucet();
    function donate(uint amount) external { require(asset.transferFrom(msg.sender, address(this), amount)); }
    function lend(uint amount) external {
        uint before = asset.balanceOf(address(this));
        require(asset.transfer(msg.sender, amount));
        (bool ok,) = msg.sender.call("");
        require(ok && asset.balanceOf(address(this)) >= before);
    }
}

// locked-funds/jammed
contract WantsAnExactBalance {
    Faucet public asset = new Faucet();
    uint rounds;
    function advance() external { require(asset.balanceOf(address(this)) == 0); rounds++; }
}

// sound
contract SweepsToAnyone {
    Faucet public asset = new Faucet();
    function sweep(address to, bool) external payable {
        uint amount = asset.balanceOf(address(this));
        require(amount == 0 || (to != address(0) && asset.transfer(to, amount)));
    }
}

abstract contract Owned {
    address owner = msg.sender;
    uint fee;
    function setFee(uint to) external { require(msg.sender == owner); fee = to; }
}

// sound
contract OwnerMaySweep {
    address owner = msg.sender;
    mapping(address => uint) public saved;
    function save() external payable { saved[msg.sender] += msg.value; }
    function take() external { uint amount = saved[msg.sender]; saved[msg.sender] = 0; payable(msg.sender).transfer(amount); }
    function sweep() external { require(msg.sender == owner); payable(owner).transfer(address(this).balance); }
}

// sound
contract PaysWhoeverIsNamed {
    struct Request { address to; uint amount; }
    Request[] queue;
    uint next;
    function enqueue(address to) external payable { queue.push(Request(to, msg.value)); }
    function process() external {
        Request memory request = queue[next++];
        if (!payable(request.to).send(request.amount)) queue.push(request);
    }
}

// sound
contract LendsToAnyReceiver {
    Faucet public collateral = new Faucet();
    mapping(address => uint) public saved;
    function save() external payable { saved[msg.sender] += msg.value; }
    function take(uint amount) external { saved[msg.sender] -= amount; payable(msg.sender).transfer(amount); }
    function borrow(address payable to) external {
        require(to == address(0xb0b) && collateral.transferFrom(msg.sender, address(this), 1e18));
        to.transfer(address(this).balance);
    }
}

// takeover/owner
contract AnyoneBecomesOwner is Owned {
    function setOwner(address to) external { owner = to; }
}

// sound
contract OwnerHandsOver is Owned {
    address lastCaller = msg.sender;
    function setOwner(address to) external { require(msg.sender == owner); owner = to; }
    function visit() external { lastCaller = msg.sender; }
}

// takeover/role
contract AnyoneBecomesAdmin {
    mapping(address => bool) isAdmin;
    uint fee;
    constructor() { isAdmin[msg.sender] = true; }
    function grant(address to) external { isAdmin[to] = true; }
    function setFee(uint to) external { require(isAdmin[msg.sender]); fee = to; }
}

// sound
contract AnyoneJoins {
    mapping(address => bool) isMember;
    mapping(address => uint) choiceOf;
    function join() external { isMember[msg.sender] = true; }
    function choose(uint option) external { require(isMember[msg.sender]); choiceOf[msg.sender] = option; }
}

// takeover/proxy
contract AnyoneUpgrades {
    function upgradeTo(address code) external {
        assembly { sstore(0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc, code) }
    }
}

abstract contract Shop {
    event Transfer(address indexed from, address indexed to, uint indexed id);
    mapping(uint => address) public ownerOf;
    constructor() { ownerOf[1] = msg.sender; }
    function handOver(uint id) internal {
        require(ownerOf[id] != address(0));
        emit Transfer(ownerOf[id], msg.sender, id);
        ownerOf[id] = msg.sender;
    }
}

// nft-leak/theft
contract PaysTheBuyer is Shop {
    function buy(uint id) external payable {
        require(msg.value == 1 ether);
        handOver(id);
        payable(ownerOf[id]).transfer(msg.value);
    }
}

// sound
contract PaysTheSeller is Shop {
    function buy(uint id) external payable {
        require(msg.value == 1 ether);
        payable(ownerOf[id]).transfer(msg.value);
        handOver(id);
    }
}

// sound
contract PaysOutForAnyone is Bank {
    function payOut(address payable saver) external {
        uint amount = savingsOf[saver];
        savingsOf[saver] = 0;
        saver.transfer(amount);
    }
}

// sound
contract LendsAgainstEther {
    Faucet public asset = new Faucet();
    mapping(address => uint) public savingsOf;
    function deposit(uint amount) external {
        require(asset.transferFrom(msg.sender, address(this), amount));
        savingsOf[msg.sender] += amount;
    }
    function withdraw(uint amount) external {
        savingsOf[msg.sender] -= amount;
        require(asset.transfer(msg.sender, amount));
    }
    function borrow() external payable { require(asset.transfer(msg.sender, msg.value / 2)); }
}

// sound
contract LendsWhatCanBeGivenAway {
    mapping(address => uint) public savingsOf;
    Faucet public pledge = new Faucet();
    function deposit() external payable { savingsOf[msg.sender] += msg.value; }
    function withdraw(uint amount) external {
        savingsOf[msg.sender] -= amount;
        payable(msg.sender).transfer(amount);
    }
    function borrow() external {
        uint amount = address(this).balance;
        require(pledge.transferFrom(msg.sender, address(this), amount));
        payable(msg.sender).transfer(amount);
    }
    function burn() external payable { payable(address(0)).transfer(msg.value); }
}

// sound
contract OverflowsAfterCenturies is Bank {
    uint start = block.timestamp;
    uint32 age;
    function accrue() external { age = uint32((block.timestamp - start) / 365 days); }
    function withdraw() external override {
        require(age < 200);
        uint amount = savingsOf[msg.sender];
        savingsOf[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
    }
}
