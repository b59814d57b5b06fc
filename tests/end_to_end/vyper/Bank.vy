# ✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓✓ Characters are not bytes.
shares: public(HashMap[address, uint256])

@external
@payable
def deposit():
    self.shares[msg.sender] += msg.value

@external
def withdraw():
    amount: uint256 = self.shares[msg.sender]
    assert amount != 0
    raw_call(msg.sender, b"", value=amount)  # reentrancy
    self.shares[msg.sender] = 0
