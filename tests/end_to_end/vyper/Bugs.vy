interface Token:
    def transfer(to: address, amount: uint256) -> bool: nonpayable

OWNER: immutable(address)
credit: public(HashMap[address, uint256])
level: public(uint8)
paid: uint256
stage: uint256

@deploy
def __init__():
    OWNER = msg.sender

@external
def rescue(token: Token):
    assert msg.sender == OWNER
    assert extcall token.transfer(OWNER, 1) and extcall token.transfer(OWNER, 2)

@external
def spend(amount: uint256):
    self.credit[msg.sender] = unsafe_sub(self.credit[msg.sender], amount)  # integer-overflow

@external
def climb(steps: uint8):
    self.level = unsafe_add(self.level, steps)  # integer-overflow

@external
def climb_knowingly(steps: uint8):
    self.level = unsafe_add(self.level, steps)  # assay-ignore

@internal
def _check(stage: uint256):
    assert stage != 2, UNREACHABLE  # assertion

@external
def advance(key: uint256):
    assert key == 77777 + self.stage
    self.stage += 1
    self._check(self.stage)

@external
def guess(key: uint256):
    if key == 123456789:
        raise UNREACHABLE  # assertion

@external
def notify():
    ok: bool = raw_call(msg.sender, b"", revert_on_failure=False)  # unchecked-call
    self.paid += 1

@external
def reset():
    assert tx.origin == OWNER  # tx-origin
    self.paid += 2
