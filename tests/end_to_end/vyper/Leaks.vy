@external
@payable
def __default__():
    pass

@external
def drain(to: address):
    assert to != empty(address)
    send(to, self.balance)  # ether-leak

@external
def end():
    selfdestruct(msg.sender)  # selfdestruct

@external
def run(code: address, data: Bytes[64]):
    raw_call(code, data, is_delegate_call=True)  # delegatecall
