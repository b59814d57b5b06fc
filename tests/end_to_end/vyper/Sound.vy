# Vyper's idioms, used soundly ✓
interface Token:
    def transfer(to: address, amount: uint256) -> bool: nonpayable

struct Entry:
    who: address
    amount: int128

event Paid:
    who: indexed(address)

OWNER: public(immutable(address))
FEE: immutable(uint256)
shares: public(HashMap[address, uint256])
drift: public(int256)
small: public(int8)
entries: DynArray[Entry, 8]
note: public(String[64])
hash: bytes32
count: uint8

@deploy
def __init__():
    OWNER = msg.sender
    FEE = 3

@external
@payable
@nonreentrant
def deposit():
    assert msg.value > FEE, "too little"
    self.shares[msg.sender] += msg.value

@external
@nonreentrant
def withdraw():
    amount: uint256 = self.shares[msg.sender]
    assert amount != 0
    raw_call(msg.sender, b"", value=amount)
    self.shares[msg.sender] = 0

@external
@nonreentrant
def withdraw_part(amount: uint256):
    held: uint256 = self.shares[msg.sender]
    assert held >= amount
    self.shares[msg.sender] = unsafe_sub(held, amount)
    ok: bool = raw_call(msg.sender, b"", value=amount, revert_on_failure=False)
    assert ok

@external
def rescue(token: Token, amount: uint256):
    assert msg.sender == OWNER
    assert extcall token.transfer(OWNER, amount)

@external
def move(a: int256, b: int8):
    self.drift = self.drift + a - convert(b, int256) * 3
    self.small = -(self.small - b)
    self.count += 1

@external
def enter(amounts: DynArray[int128, 4]):
    for amount: int128 in amounts:
        if len(self.entries) == 8:
            self.entries.pop()
        elif amount < 0:
            raise "negative"
        self.entries.append(empty(Entry))
        self.entries[len(self.entries) - 1].amount = amount - 1

@external
def write(text: String[32]):
    self.note = concat(text, slice(text, 1, 2))
    self.hash = keccak256(self.note)
