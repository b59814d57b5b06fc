// SPDX-License-Identifier: MIT
// fork.py's workload: one handler and one invariant, over contracts that are either on a fork or deployed in setUp().
pragma solidity 0.8.28;

import {Dollar, Factory, SoundToken} from "./exchange.sol";

interface Vm {
    function envAddress(string calldata) external view returns (address);
    function envBytes(string calldata) external view returns (bytes memory);
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

interface Pool {
    function token0() external view returns (Dollar);
    function token1() external view returns (Dollar);
    function getReserves() external view returns (uint256, uint256);
    function mint(address) external;
    function burn(address) external;
    function swap(uint256, uint256, address, bytes calldata) external;
    function sync() external;
}

contract World {
    Dollar public dollar = new Dollar();
    SoundToken public token = new SoundToken();

    constructor(bytes memory factoryCode) {
        Factory factory;
        assembly {
            factory := create(0, add(factoryCode, 32), mload(factoryCode))
        }
        dollar.approve(address(token), type(uint256).max);
        token.list(factory, dollar);
    }

    function fund(address trader) external {
        dollar.transfer(trader, 1e26);
        token.transfer(trader, 1e26);
    }
}

contract Trader {
    Pool immutable pool;
    Dollar[2] tokens;

    constructor(Pool pool_) {
        pool = pool_;
        tokens = [pool.token0(), pool.token1()];
    }

    function swap(bool sellsFirst, uint256 amount) external {
        (uint256 x, uint256 y) = pool.getReserves();
        (uint256 reserveIn, uint256 reserveOut) = sellsFirst ? (x, y) : (y, x);
        Dollar sold = tokens[sellsFirst ? 0 : 1];
        sold.transfer(address(pool), 1e18 + amount % 1e22);
        uint256 paid = (sold.balanceOf(address(pool)) - reserveIn) * 997;
        uint256 out = paid * reserveOut / (reserveIn * 1000 + paid);
        pool.swap(sellsFirst ? 0 : out, sellsFirst ? out : 0, address(this), "");
    }

    function provide(uint256 first, uint256 second) external {
        tokens[0].transfer(address(pool), 1e18 + first % 1e22);
        tokens[1].transfer(address(pool), 1e18 + second % 1e22);
        pool.mint(address(this));
    }

    function withdraw(uint256 part) external {
        uint256 shares = Dollar(address(pool)).balanceOf(address(this)) / (1 + part % 4);
        if (shares < 1e9) return;
        Dollar(address(pool)).transfer(address(pool), shares);
        pool.burn(address(this));
    }
}

abstract contract Trading {
    Pool pool;
    address[] traders;

    function world() internal virtual returns (World);

    function setUp() external {
        World place = world();
        pool = Pool(place.token().pair());
        traders.push(address(new Trader(pool)));
        place.fund(traders[0]);
    }

    function targetContracts() external view returns (address[] memory) {
        return traders;
    }

    function invariant_reservesAreThere() external view {
        (uint256 x, uint256 y) = pool.getReserves();
        require(x <= pool.token0().balanceOf(address(pool)) && y <= pool.token1().balanceOf(address(pool)));
    }
}

contract Local is Trading {
    function world() internal override returns (World) {
        return new World(vm.envBytes("FACTORY_CODE"));
    }
}

contract Forked is Trading {
    function world() internal view override returns (World) {
        return World(vm.envAddress("WORLD"));
    }
}
