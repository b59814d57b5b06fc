// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface Vm {
    function deal(address account, uint256 balance) external;
    function label(address account, string calldata name) external;
    function parseJsonBytes(string calldata json, string calldata key) external pure returns (bytes memory);
    function readFile(string calldata path) external view returns (string memory);
    function startPrank(address sender) external;
    function stopPrank() external;
}

interface IERC20 {
    function approve(address spender, uint256 amount) external returns (bool);
    function balanceOf(address account) external view returns (uint256);
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

interface IWETH is IERC20 {
    function deposit() external payable;
    function withdraw(uint256 amount) external;
}

interface IFactory {
    function createPool(address tokenA, address tokenB, uint24 fee) external returns (address);
}

interface IPool {
    function flash(address to, uint256 amount0, uint256 amount1, bytes calldata data) external;
    function initialize(uint160 sqrtPriceX96) external;
    function mint(address to, int24 tickLower, int24 tickUpper, uint128 liquidity, bytes calldata data)
        external returns (uint256, uint256);
    function swap(address to, bool zeroForOne, int256 amount, uint160 sqrtPriceLimitX96, bytes calldata data)
        external returns (int256, int256);
}

interface ISwapRouter {
    struct Single {
        address tokenIn;
        address tokenOut;
        uint24 fee;
        address recipient;
        uint256 deadline;
        uint256 amount;
        uint256 otherAmountLimit;
        uint160 sqrtPriceLimitX96;
    }

    struct Route {
        bytes path;
        address recipient;
        uint256 deadline;
        uint256 amountIn;
        uint256 minOut;
    }

    function exactInput(Route calldata) external payable returns (uint256);
    function exactInputSingle(Single calldata) external payable returns (uint256);
    function exactOutputSingle(Single calldata) external payable returns (uint256);
}

interface IPositionManager {
    struct Mint {
        address token0;
        address token1;
        uint24 fee;
        int24 tickLower;
        int24 tickUpper;
        uint256 amount0;
        uint256 amount1;
        uint256 min0;
        uint256 min1;
        address recipient;
        uint256 deadline;
    }

    struct Increase {
        uint256 id;
        uint256 amount0;
        uint256 amount1;
        uint256 min0;
        uint256 min1;
        uint256 deadline;
    }

    struct Decrease {
        uint256 id;
        uint128 liquidity;
        uint256 min0;
        uint256 min1;
        uint256 deadline;
    }

    struct Collect {
        uint256 id;
        address recipient;
        uint128 max0;
        uint128 max1;
    }

    function burn(uint256 id) external payable;
    function collect(Collect calldata) external payable returns (uint256, uint256);
    function decreaseLiquidity(Decrease calldata) external payable returns (uint256, uint256);
    function increaseLiquidity(Increase calldata) external payable returns (uint128 liquidity, uint256, uint256);
    function mint(Mint calldata) external payable returns (uint256 id, uint128 liquidity, uint256, uint256);
}

/// Uniswap V3 from its npm artifacts, with two funded pools: A/B and A/WETH.
/// The tokens and WETH come from V2's package, because V3's have none. Positions have no descriptor, so no `tokenURI`.
contract UniswapV3Test {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    string constant FACTORY = "v3-core/artifacts/contracts/UniswapV3Factory.sol/UniswapV3Factory.json";
    string constant ROUTER = "v3-periphery/artifacts/contracts/SwapRouter.sol/SwapRouter.json";
    string constant MANAGER =
        "v3-periphery/artifacts/contracts/NonfungiblePositionManager.sol/NonfungiblePositionManager.json";
    uint256 constant FUNDS = 10_000 ether;
    uint256 constant DEPTH = 1_000 ether;
    uint256 constant NEVER = type(uint256).max;
    uint128 constant ALL = type(uint128).max;
    uint160 constant ONE_TO_ONE = 2 ** 96;
    uint24 constant FEE = 3000;
    int24 constant RANGE = 6000;

    address provider;
    address trader;
    IERC20 tokenA;
    IERC20 tokenB;
    IWETH weth;
    IFactory factory;
    ISwapRouter router;
    IPositionManager manager;
    uint256 position;

    modifier by(address user) {
        vm.startPrank(user);
        _;
        vm.stopPrank();
    }

    function setUp() public {
        tokenA = IERC20(deploy("TokenA", "v2-periphery/build/ERC20.json", abi.encode(2 * FUNDS)));
        tokenB = IERC20(deploy("TokenB", "v2-periphery/build/ERC20.json", abi.encode(2 * FUNDS)));
        weth = IWETH(deploy("WETH", "v2-periphery/build/WETH9.json", ""));
        factory = IFactory(deploy("Factory", FACTORY, ""));
        router = ISwapRouter(deploy("SwapRouter", ROUTER, abi.encode(factory, weth)));
        manager = IPositionManager(deploy("PositionManager", MANAGER, abi.encode(factory, weth, address(0))));
        newPool("Pool", tokenA, tokenB);
        newPool("EtherPool", tokenA, weth);

        provider = newUser("provider");
        trader = newUser("trader");
        vm.startPrank(provider);
        weth.deposit{value: DEPTH}();
        weth.approve(address(manager), DEPTH);
        (position,) = mint(provider, tokenA, tokenB, DEPTH);
        mint(provider, tokenA, weth, DEPTH);
        vm.stopPrank();
    }

    function testAddAndRemoveLiquidity() public by(trader) {
        (uint256 id, uint128 liquidity) = mint(trader, tokenA, tokenB, 1 ether);
        (uint128 added,,) = manager.increaseLiquidity(IPositionManager.Increase(id, 1 ether, 1 ether, 0, 0, NEVER));
        manager.decreaseLiquidity(IPositionManager.Decrease(id, liquidity + added, 0, 0, NEVER));
        manager.collect(IPositionManager.Collect(id, trader, ALL, ALL));
        manager.burn(id);
        // Each of the three steps rounds by up to one wei in the pool's favour.
        require(tokenA.balanceOf(trader) >= FUNDS - 3 && tokenB.balanceOf(trader) >= FUNDS - 3, "not paid back");
    }

    function testSwapExactInput() public by(trader) {
        router.exactInputSingle(single(tokenA, tokenB, 1 ether, 0.99 ether));
        require(tokenB.balanceOf(trader) >= FUNDS + 0.99 ether, "too little received");
    }

    function testSwapExactOutput() public by(trader) {
        router.exactOutputSingle(single(tokenB, tokenA, 1 ether, 1.01 ether));
        require(tokenA.balanceOf(trader) == FUNDS + 1 ether, "wrong amount received");
    }

    function testSwapEtherThroughBothPools() public by(trader) {
        bytes memory path = abi.encodePacked(weth, FEE, tokenA, FEE, tokenB);
        router.exactInput{value: 1 ether}(ISwapRouter.Route(path, trader, NEVER, 1 ether, 0.99 ether));
        require(tokenB.balanceOf(trader) >= FUNDS + 0.99 ether, "too little received");
    }

    function testCollectFees() public {
        testSwapExactInput();
        vm.startPrank(provider);
        (uint256 fee0, uint256 fee1) = manager.collect(IPositionManager.Collect(position, provider, ALL, ALL));
        vm.stopPrank();
        require(fee0 + fee1 > 0, "no fee earned");
    }

    function single(IERC20 from, IERC20 to, uint256 amount, uint256 limit)
        private view returns (ISwapRouter.Single memory)
    {
        return ISwapRouter.Single(address(from), address(to), FEE, trader, NEVER, amount, limit, 0);
    }

    function mint(address owner, IERC20 a, IERC20 b, uint256 amount) private returns (uint256 id, uint128 liquidity) {
        if (address(a) > address(b)) (a, b) = (b, a);
        (id, liquidity,,) = manager.mint(
            IPositionManager.Mint(address(a), address(b), FEE, -RANGE, RANGE, amount, amount, 0, 0, owner, NEVER)
        );
    }

    function newPool(string memory name, IERC20 a, IERC20 b) private {
        IPool pool = IPool(factory.createPool(address(a), address(b), FEE));
        pool.initialize(ONE_TO_ONE);
        vm.label(address(pool), name);
    }

    function newUser(string memory name) private returns (address user) {
        user = newAccount(name);
        vm.deal(user, FUNDS);
        tokenA.transfer(user, FUNDS);
        tokenB.transfer(user, FUNDS);
        vm.startPrank(user);
        tokenA.approve(address(router), type(uint256).max);
        tokenB.approve(address(router), type(uint256).max);
        tokenA.approve(address(manager), type(uint256).max);
        tokenB.approve(address(manager), type(uint256).max);
        vm.stopPrank();
    }

    function newAccount(string memory name) private returns (address account) {
        account = address(uint160(uint256(keccak256(bytes(name)))));
        vm.label(account, name);
    }

    function deploy(string memory name, string memory artifact, bytes memory arguments) private returns (address at) {
        string memory json = vm.readFile(string.concat("node_modules/@uniswap/", artifact));
        bytes memory code = bytes.concat(vm.parseJsonBytes(json, ".bytecode"), arguments);
        assembly {
            at := create(0, add(code, 32), mload(code))
        }
        require(at != address(0), string.concat("cannot deploy ", name));
        vm.label(at, name);
    }
}
