// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Release channel for device firmware
/// @notice Vendors register products, and devices poll `stableOf` for the image that they should run.
contract Target {
    struct Version { uint16 major; uint16 minor; uint16 patch; }

    struct Product {
        address vendor;
        /// Devices refuse downgrades, so this never goes down (ordered by major, then minor, then patch).
        Version stable;
        Version candidate;
        /// Zero when there is no candidate.
        uint64 stagedAt;
    }

    /// @notice No candidate is promoted until it has been staged for this long.
    uint256 public constant SOAK = 3 days;

    uint256 public productCount;
    mapping(uint256 => Product) private _products;
    /// @notice Once a version has an image, that image never changes. The stable version always has one.
    mapping(uint256 => mapping(uint48 => bytes32)) public imageOf;

    event Staged(uint256 indexed id, uint48 version);
    event Released(uint256 indexed id, uint48 version);

    modifier onlyVendor(uint256 id) {
        require(_products[id].vendor == msg.sender, "not the vendor");
        _;
    }

    /// @notice A product starts at version 1.0.0.
    function register(bytes32 image) external returns (uint256 id) {
        id = ++productCount;
        Product storage p = _products[id];
        p.vendor = msg.sender;
        p.stable = Version(1, 0, 0);
        _record(id, p.stable, image);
    }

    /// @notice Only a product's vendor can hand it over.
    function handOver(uint256 id, address vendor) external onlyVendor(id) {
        require(vendor != address(0), "vendor");
        _products[id].vendor = vendor;
    }

    /// @notice Stages a candidate in place of any other. The stable version is not affected.
    function stage(uint256 id, Version calldata v, bytes32 image) external onlyVendor(id) {
        Product storage p = _products[id];
        require(pack(v) > pack(p.stable), "not newer");
        _record(id, v, image);
        p.candidate = v;
        p.stagedAt = uint64(block.timestamp);
        emit Staged(id, pack(v));
    }

    function abandon(uint256 id) external onlyVendor(id) {
        delete _products[id].candidate;
        delete _products[id].stagedAt;
    }

    /// @notice Makes the candidate stable. Anyone may call it.
    function promote(uint256 id) external {
        Product storage p = _products[id];
        require(p.stagedAt != 0 && block.timestamp >= p.stagedAt + SOAK, "not ready");
        require(pack(p.candidate) >> 16 >= pack(p.stable) >> 16, "superseded");
        p.stable = p.candidate;
        delete p.candidate;
        delete p.stagedAt;
        emit Released(id, pack(p.stable));
    }

    /// @notice Releases an urgent patch at once, under the next free patch number. Major and minor stay as they are.
    function hotfix(uint256 id, bytes32 image) external onlyVendor(id) {
        Version memory v = _products[id].stable;
        do v.patch++;
        while (imageOf[id][pack(v)] != 0);
        _record(id, v, image);
        _products[id].stable = v;
        emit Released(id, pack(v));
    }

    function stableOf(uint256 id) external view returns (Version memory version, bytes32 image) {
        version = _products[id].stable;
        image = imageOf[id][pack(version)];
    }

    function candidateOf(uint256 id) external view returns (Version memory version, uint64 stagedAt) {
        return (_products[id].candidate, _products[id].stagedAt);
    }

    function vendorOf(uint256 id) external view returns (address) {
        return _products[id].vendor;
    }

    function pack(Version memory v) public pure returns (uint48) {
        return uint48(v.major) << 32 | uint48(v.minor) << 16 | v.patch;
    }

    function _record(uint256 id, Version memory v, bytes32 image) private {
        require(image != 0, "image");
        require(imageOf[id][pack(v)] == 0, "version taken");
        imageOf[id][pack(v)] = image;
    }
}
