// Prints the settings of Hardhat 3's Solidity tests on a last line, under the names that `forge config` gives them.
// Run as a module in the project's folder. Its argument is the profile.
const { default: hre } = await import("hardhat");
const path = await import("node:path");

const name = process.argv[1];
const { solidity } = hre.config.test;
const profile = (solidity.profiles ?? { default: solidity })[name];
if (!profile) {
  console.error(`test.solidity has no profile called ${name}`);
  process.exit(1);
}

// To ask for a variable that is not in the environment could prompt for a keystore's password.
async function resolve(value) {
  return value?.name && !(value.name in process.env) ? `\${${value.name}}` : await value?.get();
}

function inSnakeCase(table = {}) {
  const rename = (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [rename(key), value]));
}

const ACCESS = {
  readFile: "read",
  readDirectory: "read",
  writeFile: "write",
  dangerouslyWriteDirectory: "write",
  readWriteFile: true,
  dangerouslyReadWriteDirectory: true,
};

const endpoints = {};
for (const [alias, url] of Object.entries(profile.forking?.rpcEndpoints ?? {})) endpoints[alias] = await resolve(url);
const { root, sources, tests } = hre.config.paths;

const settings = {
  src: path.relative(root, sources.solidity[0] ?? root),
  test: path.relative(root, tests.solidity),
  sender: profile.from,
  tx_origin: profile.txOrigin,
  initial_balance: profile.initialBalance,
  isolate: profile.isolate ?? false,
  ffi: profile.ffi,
  allow_internal_expect_revert: profile.allowInternalExpectRevert,
  block_base_fee_per_gas: profile.blockBaseFeePerGas,
  block_coinbase: profile.coinbase,
  block_timestamp: profile.blockTimestamp,
  block_difficulty: profile.prevRandao, // as Hardhat passes it on
  block_gas_limit: profile.blockGasLimit || undefined,
  gas_limit: profile.gasLimit ?? 2n ** 63n - 1n,
  memory_limit: profile.memoryLimit ?? 2 ** 25,
  enable_tx_gas_limit: Boolean(profile.transactionGasCap),
  fuzz: inSnakeCase(profile.fuzz),
  invariant: inSnakeCase(profile.invariant),
  eth_rpc_url: await resolve(profile.forking?.url),
  fork_block_number: profile.forking?.blockNumber,
  rpc_endpoints: endpoints,
  fs_permissions: Object.entries(profile.fsPermissions ?? {}).flatMap(([kind, paths]) =>
    (paths ?? []).map((one) => ({ access: ACCESS[kind], path: one })),
  ),
};

const text = JSON.stringify(settings, (_, value) => (typeof value === "bigint" ? String(value) : value));
// A plugin may keep the process alive.
process.stdout.write(`\n${text}`, () => process.exit(0));
