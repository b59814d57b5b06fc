// Accounts that pass calls on to other code, and code that asks Arbitrum's precompiles.
pragma solidity ^0.8.0;

struct Facet {
    address facetAddress;
    bytes4[] functionSelectors;
}

struct Layout {
    mapping(bytes4 => address) facetOf;
    Facet[] facets;
    uint256 code;
    uint256 count;
}

function layout() pure returns (Layout storage found) {
    bytes32 slot = keccak256("layout");
    assembly {
        found.slot := slot
    }
}

function pass(address code) {
    assembly {
        calldatacopy(0, 0, calldatasize())
        let worked := delegatecall(gas(), code, 0, calldatasize(), 0, 0)
        returndatacopy(0, 0, returndatasize())
        if iszero(worked) { revert(0, returndatasize()) }
        return(0, returndatasize())
    }
}

contract Loupe {
    function facets() external view returns (Facet[] memory) {
        return layout().facets;
    }
}

contract Till {
    function arm(uint256 code) external payable {
        require(layout().code == 0);
        layout().code = code;
    }

    function open(uint256 guess, address payable to) external {
        require(guess == layout().code && guess != 0);
        to.transfer(address(this).balance); // the leak
    }

    // The diamond sends this to Counter.
    function count() external {
        layout().count = 0;
    }
}

contract Counter {
    function count() external {
        layout().count++;
    }

    // The diamond has no route to this.
    function sweep() external {
        payable(msg.sender).transfer(address(this).balance);
    }
}

contract Diamond {
    constructor(address loupe, address till, address counter) {
        if (loupe != address(0)) add(loupe, Loupe.facets.selector);
        add(counter, Counter.count.selector);
        add(till, Till.arm.selector);
        add(till, Till.open.selector);
    }

    function add(address facet, bytes4 selector) private {
        Facet[] storage facets = layout().facets;
        if (facets.length == 0 || facets[facets.length - 1].facetAddress != facet) facets.push().facetAddress = facet;
        facets[facets.length - 1].functionSelectors.push(selector);
        layout().facetOf[selector] = facet;
    }

    fallback() external payable {
        address facet = layout().facetOf[msg.sig];
        require(facet != address(0), "no such function");
        pass(facet);
    }
}

contract Beacon {
    address public implementation;

    constructor(address code) {
        implementation = code;
    }
}

contract SlotBeaconProxy {
    bytes32 constant SLOT = bytes32(uint256(keccak256("eip1967.proxy.beacon")) - 1);

    constructor(Beacon beacon) {
        bytes32 slot = SLOT;
        assembly {
            sstore(slot, beacon)
        }
    }

    fallback() external payable {
        bytes32 slot = SLOT;
        Beacon beacon;
        assembly {
            beacon := sload(slot)
        }
        pass(beacon.implementation());
    }
}

contract ImmutableBeaconProxy {
    Beacon immutable beacon;

    constructor(Beacon beacon_) {
        beacon = beacon_;
    }

    fallback() external payable {
        pass(beacon.implementation());
    }
}

interface ArbSys {
    function arbBlockNumber() external view returns (uint256);
}

interface ArbGasInfo {
    function getL1BaseFeeEstimate() external view returns (uint256);
}

contract OnArbitrum {
    uint256 public last;

    function stamp() external {
        last = ArbSys(address(0x64)).arbBlockNumber();
    }

    function fee() public view returns (uint256) {
        return ArbGasInfo(address(0x6c)).getL1BaseFeeEstimate();
    }

    function charge() external {
        try this.fee() returns (uint256 amount) {
            last = amount;
        } catch {
            assert(gasleft() < 100000);
        }
    }
}
