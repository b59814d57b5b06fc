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
    function createPair(address tokenA, address tokenB) external returns (address);
    function getPair(address tokenA, address tokenB) external view returns (address);
}

interface IPair is IERC20 {
    function burn(address to) external returns (uint256, uint256);
    function mint(address to) external returns (uint256);
    function skim(address to) external;
    function swap(uint256 amount0Out, uint256 amount1Out, address to, bytes calldata data) external;
    function sync() external;
}

interface IRouter {
    function addLiquidity(
        address tokenA, address tokenB, uint256 amountA, uint256 amountB, uint256 minA, uint256 minB,
        address to, uint256 deadline
    ) external returns (uint256, uint256, uint256 liquidity);
    function addLiquidityETH(
        address token, uint256 amount, uint256 minToken, uint256 minETH, address to, uint256 deadline
    ) external payable returns (uint256, uint256, uint256 liquidity);
    function removeLiquidity(
        address tokenA, address tokenB, uint256 liquidity, uint256 minA, uint256 minB, address to, uint256 deadline
    ) external returns (uint256, uint256);
    function removeLiquidityETH(
        address token, uint256 liquidity, uint256 minToken, uint256 minETH, address to, uint256 deadline
    ) external returns (uint256, uint256);
    function swapExactTokensForTokens(
        uint256 amountIn, uint256 minOut, address[] calldata path, address to, uint256 deadline
    ) external returns (uint256[] memory);
    function swapTokensForExactTokens(
        uint256 amountOut, uint256 maxIn, address[] calldata path, address to, uint256 deadline
    ) external returns (uint256[] memory);
    function swapExactETHForTokens(uint256 minOut, address[] calldata path, address to, uint256 deadline)
        external payable returns (uint256[] memory);
    function swapExactTokensForETH(
        uint256 amountIn, uint256 minOut, address[] calldata path, address to, uint256 deadline
    ) external returns (uint256[] memory);
}

/// Uniswap V2 from its npm artifacts, with two funded pairs: A/B and A/WETH.
contract UniswapV2Test {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    uint256 constant FUNDS = 10_000 ether;
    uint256 constant DEPTH = 1_000 ether;
    uint256 constant NEVER = type(uint256).max;

    address provider;
    address trader;
    IERC20 tokenA;
    IERC20 tokenB;
    IWETH weth;
    IFactory factory;
    IRouter router;
    IPair pair;
    IPair etherPair;

    modifier by(address user) {
        vm.startPrank(user);
        _;
        vm.stopPrank();
    }

    function setUp() public {
        tokenA = IERC20(deploy("TokenA", "v2-periphery/build/ERC20.json", abi.encode(2 * FUNDS)));
        tokenB = IERC20(deploy("TokenB", "v2-periphery/build/ERC20.json", abi.encode(2 * FUNDS)));
        weth = IWETH(deploy("WETH", "v2-periphery/build/WETH9.json", ""));
        factory = IFactory(deploy("Factory", "v2-core/build/UniswapV2Factory.json", abi.encode(address(this))));
        router = IRouter(deploy("Router", "v2-periphery/build/UniswapV2Router02.json", abi.encode(factory, weth)));
        pair = IPair(factory.createPair(address(tokenA), address(tokenB)));
        etherPair = IPair(factory.createPair(address(tokenA), address(weth)));
        vm.label(address(pair), "Pair");
        vm.label(address(etherPair), "EtherPair");

        provider = newUser("provider");
        trader = newUser("trader");
        vm.startPrank(provider);
        router.addLiquidity(address(tokenA), address(tokenB), DEPTH, DEPTH, DEPTH, DEPTH, provider, NEVER);
        router.addLiquidityETH{value: DEPTH}(address(tokenA), DEPTH, DEPTH, DEPTH, provider, NEVER);
        vm.stopPrank();
    }

    function testAddAndRemoveLiquidity() public by(trader) {
        (,, uint256 liquidity) =
            router.addLiquidity(address(tokenA), address(tokenB), 1 ether, 1 ether, 1 ether, 1 ether, trader, NEVER);
        pair.approve(address(router), liquidity);
        router.removeLiquidity(address(tokenA), address(tokenB), liquidity, 1 ether, 1 ether, trader, NEVER);
        require(tokenA.balanceOf(trader) == FUNDS && tokenB.balanceOf(trader) == FUNDS, "not paid back");
    }

    function testAddAndRemoveEtherLiquidity() public by(trader) {
        (,, uint256 liquidity) =
            router.addLiquidityETH{value: 1 ether}(address(tokenA), 1 ether, 1 ether, 1 ether, trader, NEVER);
        etherPair.approve(address(router), liquidity);
        router.removeLiquidityETH(address(tokenA), liquidity, 1 ether, 1 ether, trader, NEVER);
        require(tokenA.balanceOf(trader) == FUNDS && trader.balance == FUNDS, "not paid back");
    }

    function testSwapExactInput() public by(trader) {
        router.swapExactTokensForTokens(1 ether, 0.99 ether, path(tokenA, tokenB), trader, NEVER);
        require(tokenB.balanceOf(trader) >= FUNDS + 0.99 ether, "too little received");
    }

    function testSwapExactOutput() public by(trader) {
        router.swapTokensForExactTokens(1 ether, 1.01 ether, path(tokenB, tokenA), trader, NEVER);
        require(tokenA.balanceOf(trader) == FUNDS + 1 ether, "wrong amount received");
    }

    function testSwapEtherAndBack() public by(trader) {
        uint256 bought = router.swapExactETHForTokens{value: 1 ether}(0.99 ether, path(weth, tokenA), trader, NEVER)[1];
        router.swapExactTokensForETH(bought, 0.99 ether, path(tokenA, weth), trader, NEVER);
        require(trader.balance < FUNDS, "no fee paid");
    }

    function path(IERC20 from, IERC20 to) private pure returns (address[] memory tokens) {
        tokens = new address[](2);
        (tokens[0], tokens[1]) = (address(from), address(to));
    }

    function newUser(string memory name) private returns (address user) {
        user = newAccount(name);
        vm.deal(user, FUNDS);
        tokenA.transfer(user, FUNDS);
        tokenB.transfer(user, FUNDS);
        vm.startPrank(user);
        tokenA.approve(address(router), type(uint256).max);
        tokenB.approve(address(router), type(uint256).max);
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
