// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @notice The scheme's token. Each account can draw one welcome grant.
contract Scrip {
    string public constant name = "Scrip";
    string public constant symbol = "SCRIP";
    uint8 public constant decimals = 6;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => bool) public welcomed;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);

    function welcome() external {
        require(!welcomed[msg.sender], "welcomed");
        welcomed[msg.sender] = true;
        totalSupply += 1000e6;
        balanceOf[msg.sender] += 1000e6;
        emit Transfer(address(0), msg.sender, 1000e6);
    }

    function approve(address spender, uint256 value) external returns (bool) {
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transfer(address to, uint256 value) external returns (bool) {
        return _move(msg.sender, to, value);
    }

    function transferFrom(address from, address to, uint256 value) external returns (bool) {
        allowance[from][msg.sender] -= value;
        return _move(from, to, value);
    }

    function _move(address from, address to, uint256 value) private returns (bool) {
        balanceOf[from] -= value;
        balanceOf[to] += value;
        emit Transfer(from, to, value);
        return true;
    }
}

/// @title Accounts that are driven by shop tills
/// @notice Tills upload their day's entries as binary frames, in the format of their serial line.
/// @dev A frame is: 0xA5, the last four bytes of the sender's address, a sequence number (2 bytes), the entries,
/// and a CRC-16/CCITT-FALSE of all that. An entry is an opcode and, except for VOID, an amount (5 bytes).
/// Numbers are big-endian.
contract Target {
    uint8 private constant CASH_OUT = 0x31;
    uint8 private constant SAVE = 0x32;
    /// @dev Cancels the entry before it.
    uint8 private constant VOID = 0x7F;

    Scrip public immutable token = new Scrip();
    mapping(address => uint256) public current;
    mapping(address => uint256) public savings;
    mapping(address => uint16) public sequence;

    event Uploaded(address indexed account, uint16 sequence, uint256 cashed, uint256 saved);

    function deposit(uint256 amount) external {
        require(token.transferFrom(msg.sender, address(this), amount), "transfer");
        current[msg.sender] += amount;
    }

    function withdraw(uint256 amount) external {
        current[msg.sender] -= amount;
        require(token.transfer(msg.sender, amount), "transfer");
    }

    function breakSavings() external {
        current[msg.sender] += savings[msg.sender];
        savings[msg.sender] = 0;
    }

    function upload(bytes calldata frame) external {
        require(frame.length >= 9 && frame.length <= 128 && _crc(frame) == 0, "damaged");
        require(frame[0] == 0xA5 && uint32(bytes4(frame[1:5])) == uint32(uint160(msg.sender)), "header");
        uint16 number = uint16(bytes2(frame[5:7]));
        require(number == sequence[msg.sender]++, "sequence");

        (uint256 debit, uint256 cashed, uint256 saved) = _total(frame[7:frame.length - 2]);
        current[msg.sender] -= debit;
        savings[msg.sender] += saved;
        emit Uploaded(msg.sender, number, cashed, saved);
        require(token.transfer(msg.sender, cashed), "transfer");
    }

    function _total(bytes calldata body) private pure returns (uint256 debit, uint256 cashed, uint256 saved) {
        uint8 previous;
        uint256 amount;
        for (uint256 i; i < body.length; ) {
            uint8 op = uint8(body[i++]);
            if (op == VOID) {
                require(previous != 0, "nothing to void");
                debit -= amount;
                if (previous == CASH_OUT) cashed -= amount;
                if (previous == SAVE) saved -= amount;
            } else {
                require(op == CASH_OUT || op == SAVE, "opcode");
                amount = uint40(bytes5(body[i:i + 5]));
                i += 5;
                debit += amount;
                if (op == CASH_OUT) cashed += amount;
                else saved += amount;
            }
            previous = op;
        }
    }

    /// @dev Over a whole frame, its own checksum included, this comes to zero.
    function _crc(bytes calldata data) private pure returns (uint16 crc) {
        crc = 0xFFFF;
        for (uint256 i; i < data.length; i++) {
            uint16 x = (crc >> 8) ^ uint8(data[i]);
            x ^= x >> 4;
            crc = (crc << 8) ^ (x << 12) ^ (x << 5) ^ x;
        }
    }
}
