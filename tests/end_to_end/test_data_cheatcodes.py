"""The cheatcodes on data, keys, files and programs. Each call must give forge's very answer."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cheat_calls import CheatProject, encode

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

ADDRESS = "0x000000000000000000000000000000000000bEEF"
ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141  # of secp256k1
PHRASE = "test " * 11 + "junk"


class OwnWords(tuple):
    """A call that fails in the words of a library, so that only its failure must be forge's."""


def own_words(*call):
    return OwnWords(call)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return CheatProject.within(tmp_path_factory.mktemp("data"))


def contents_of(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def compare(project, calls, *flags):
    theirs = project.under_forge(calls, *flags)
    before = contents_of(project.folder / "given")
    ours = project.under_assay(calls, *flags, expected=theirs)
    assert contents_of(project.folder / "given") == before
    differences = [
        f"{str(call)[:60]}...{str(call)[60:][-120:]}\n  assay {own}\n  forge {other}"
        for call, own, other in zip(calls, ours, theirs, strict=True)
        if (own.succeeded or other.succeeded if isinstance(call, OwnWords) else own != other)
    ]
    if differences:
        pytest.fail("\n".join(differences))
    assert any(answer.succeeded for answer in ours)


def test_strings(project):
    texts = ["", " a b\t\n", "\u2003ΌΣΩΣ Straße İ\u00a0", "a,b,,c,", b"\xff\xe2\x82 \xf0\x9f\x98x\xed\xa0\x80", "a\0b"]
    unary = ["trim", "toLowercase", "toUppercase", "toBase64", "toBase64URL", "ensNamehash"]
    calls = [(f"{name}(string)", text) for name in unary for text in texts]
    for text in texts:
        for part in ["", ",", "b", "Σ"]:
            calls += [(f"{name}(string,string)", text, part) for name in ["split", "indexOf", "contains"]]
            calls += [("replace(string,string,string)", text, part, "<>")]
    calls += [(f"{name}(bytes)", b"\xfb\xff\xfe\x01") for name in ["toBase64", "toBase64URL"]]
    calls += [("ensNamehash(string)", name) for name in ["eth", "Foo.eth", ".eth", "a..b.", "\u21a9\ufe0f.eth"]]
    compare(project, calls)


def test_parsing_values(project):
    numbers = ["12", "0x1F", "0b11", "0o17", "1e3", "1E+3", "1.5 ether", "2gwei", "1.5", "1.0", "1.234e2", "1e-1", ""]
    numbers += ["10e-1 gwei", "-5", "+5", "ff", "0x", "1.", "5 cents", " 5", "5 ", "1_000", "1e78", "0b12", "1e03"]
    numbers += [str(2**255), str(-(2**255)), str(2**256)]
    calls = [(f"parse{name}(string)", text) for name in ["Uint", "Int"] for text in numbers]
    digits = ["0x", "", "0x1", "0xab", "ab", "0xzz", "0Xab", ADDRESS, ADDRESS[2:], "0x" + "1" * 64, "1" * 64, 'a"\x01é']
    calls += [(f"parse{name}(string)", text) for name in ["Bytes", "Bytes32", "Address"] for text in digits]
    calls += [("parseBool(string)", text) for text in ["true", "FALSE", "1", "0", "yes", "2", "true1"]]
    compare(project, calls)


def test_variables(project):
    calls = [("setEnv(string,string)", *pair) for pair in [("", "a"), ("a=b", "a"), ("a\0", "a"), ("a", "\0")]]
    calls += [("envExists(string)", "SET_HERE"), ("envUint(string)", "SET_HERE"), ("resolveEnv(string)", "${SET_HERE}")]
    for value in ["7", "'quoted'", "padded  ", "1, 2,3", "", ",1", "x"]:
        calls += [("setEnv(string,string)", "SET_HERE", value), ("resolveEnv(string)", "<${ SET_HERE }${SET_HERE}>${")]
        calls += [("envString(string)", "SET_HERE"), ("envUint(string)", "SET_HERE")]
        calls += [("envOr(string,uint256)", "SET_HERE", 9), ("envString(string,string)", "SET_HERE", ",")]
        calls += [("envOr(string,string,uint256[])", "SET_HERE", ",", [9])]
    compare(project, calls)


SHOP = json.dumps(
    {
        "name": "shop",
        "a b": {"x.y": 1},
        "items": [
            {"price": 5, "tag": "old", "sold": True, "parts": [1, 2]},
            {"price": 12, "tag": "new", "sold": False, "parts": [3]},
            {"tag": "odd", "inner": {"price": 7}},
        ],
        "list": [10, 11, 12, 13, 14],
        "0": "zero",
    }
)


def test_json_paths(project):
    paths = [
        "",
        ".",
        "$",
        ".name",
        "name",
        "$name",
        ".absent",
        ".name.",
        ".name x",
        ".*",
        "[*]",
        ".0",
        "['a b']['x.y']",
    ]
    paths += ['$.["a b"]', "['name','0']", ".list[0]", ".list[-1]", ".list[-9]", ".list[5]", ".list[ 1 ]", ".list[1,3]"]
    paths += [".list[1:3]", ".list[:2]", ".list[3:]", ".list[::2]", ".list[-2:]", ".list[:]", ".list.0", "[0]"]
    paths += [".list[x]", ".list[1", ".list[]", "..price", "..parts[0]", "..*", "..", ".items[*].tag", ".items.tag"]
    paths += [".items[?(@.price > 5)].tag", ".items[?(@.tag == 'old')].price", ".items[?(@.sold)].tag"]
    paths += [".items[?(@.sold == false)].tag", ".items[?(@.price < 6 || @.tag == 'odd')].tag", "..[?(@.price >= 7)]"]
    paths += [".items[?(@.price != 5 && @.tag != 'x')].tag", ".items[?(@.inner.price == 7)].tag", ".list[?(@ > 12)]"]
    paths += [".items[?(@.price == $.list[2])].tag", "[?(@.name == 'shop')].list"]
    compare(
        project, [(f"{name}(string,string)", SHOP, path) for path in paths for name in ["parseJson", "keyExistsJson"]]
    )


def test_json_values(project):
    values = ["null", "true", "0", "-0", "-7", "1.0", "1.5", "1e18", "1E2", "-1e30", "1.5e1", "1e-1", "1e400"]
    values += ["12345678901234567891e3", str(2**256 - 1), str(2**256), str(-(2**255)), '""', '"text"', '"12"']
    values += [f'"{number}"' for number in [2**63 - 1, 2**63, -(2**63) - 1, 2**256 - 1, 2**256, "0x", "0x123", "0xzz"]]
    values += [
        f'"{ADDRESS}"',
        f'"{ADDRESS[:-1]}"',
        f'"0x{"f" * 64}"',
        r'"\u0001\"1\ud83d\ude00"',
        '"1 ether"',
        '"[1, 2]"',
    ]
    values += [
        "[]",
        "{}",
        '[1, "a", [2], {"b": 1, "a": 2}]',
        '{"apple": "a", "zebra": 1}',
        '{"b": "x", "a": 1, "b": 2}',
    ]
    values += [f'{{"extra": {{"left": true}}, "hops": [1, 2], "to": "{ADDRESS}"}}', '["0x01", "2"]', "[true, null]"]
    names = ["", "Uint", "Int", "Bool", "Address", "Bytes32", "Bytes", "String", "UintArray", "StringArray", "Keys"]
    calls = [(f"parseJson{name}(string,string)", f'{{"v": {value}}}', ".v") for value in values for name in names]
    calls += [
        ("parseJson(string)", r'"a\u0000b"'),
        ("parseJson(string)", ""),
        ("parseJsonUint(string,string)", SHOP, ".absent"),
    ]
    calls += [("parseJsonKeys(string,string)", SHOP, path) for path in ["$", ".*"]]
    bad = ["{", "[1,]", "01", "1 2", "-", "1.", "1e", "[1.5.5]", "--1", '"\\', "{1: 2}", "// c\n1", "[1]\0", "[" * 9999]
    compare(project, calls + [own_words("parseJson(string)", text) for text in bad])


def test_json_types(project):
    pair, route = "Pair(string apple,uint256 zebra)", "Route(Extra extra,uint8[2] hops,address to)Extra(bool on)"
    cases = [("uint8", "255"), ("uint8", "256"), ("int8", "-128"), ("bytes2", '"0x0102"'), ("uint256[2]", "[1]")]
    cases += [("(uint256,string)", '[1, "a"]'), ("(uint256,string)", '"(1, a b )"'), ("(uint256,bool)", "{}")]
    cases += [(pair, '{"apple": "a", "zebra": 1, "more": 2}'), (pair, '{"apple": "a"}'), ("Pair(string apple)", "{}")]
    cases += [(route, f'{{"extra": {{"on": true}}, "hops": [1, 2], "to": "{ADDRESS}"}}'), ("Twin(bool left)", "{}")]
    cases += [("Box(Pair[] z,bool a)" + pair, '{"a": true, "z": [{"apple": "a", "zebra": 1}]}'), ("Box(Box[] b)", "{}")]
    cases += [("Box(Lid lid)", "{}"), ("Left.Twin(bool left)", '{"left": true}')]
    calls = [("parseJsonType(string,string)", text, kind) for kind, text in cases]
    calls += [("parseJsonTypeArray(string,string,string)", f'{{"v": [{text}]}}', ".v", kind) for kind, text in cases]
    calls += [("serializeJsonType(string,bytes)", pair, encode(((2**70, "a"),)))]
    calls += [("serializeJsonType(string,bytes)", "(bytes2,int8[])", encode(((0x0102 << 240, [-1]),)))]
    calls += [("serializeJsonType(string,string,string,bytes)", "o", "k", route, encode((0xBEEF, 1, 2, True)))]
    compare(project, [*calls, own_words("serializeJsonType(string,bytes)", pair, b"\x01")])


def test_serializing(project):
    values = {"Bool,bool": True, "Uint,uint256": 2**64, "Int,int256": -(2**63), "Address,address": 0xBEEF}
    values |= {"Bytes32,bytes32": 1, "Bytes,bytes": b"\x01", "String,string": 'é"\\\x1f\x7f\n/'}
    calls = []
    for kind, value in values.items():
        name, kind = kind.split(",")
        calls += [(f"serialize{name}(string,string,{kind})", "one", name, value)]
        calls += [(f"serialize{name}(string,string,{kind}[])", "many", name, [value, value])]
    texts = [' {"z": 1E5, "a": [1.50, -0, 2e-3]}', "[1]", "12", "{broken"]
    calls += [("serializeString(string,string,string)", "texts", "k", text) for text in texts]
    calls += [("serializeUintToHex(string,string,uint256)", "hex", "k", number) for number in [0, 255]]
    calls += [
        ("serializeJson(string,string)", "one", texts[0]),
        ("serializeUint(string,string,uint256)", "one", "m", 1),
    ]
    compare(project, [*calls, own_words("serializeJson(string,string)", "one", "[1]")])


TOML = """
zebra = 1
apple = "null"
reals = [1.5, 1e3, 1e20, 1e-7, 100000.0, inf, nan]
hex = 0xff
moments = [1979-05-27T07:32:00Z, 1979-05-27, 07:32:00.5, 1979-05-27 07:32:00-07:00]
inline = { y = 'a\\b',
           x = "\\e", }
dotted.z = true
joined = '''\u0416''' # \u0416
[table.second]
b = 2
[table.first]
[table]
own = 3
[[rows]]
n = 1
[[rows]]
n = 2
"""


def test_toml(project):
    paths = ["$", ".apple", ".hex", ".moments", ".inline", ".table", ".rows[1].n", ".reals[2]", ".absent"]
    calls = [(f"{name}(string,string)", TOML, path) for path in paths for name in ["parseToml", "parseTomlKeys"]]
    calls += [("parseTomlStringArray(string,string)", TOML, ".reals"), ("keyExistsToml(string,string)", TOML, ".hex")]
    calls += [("parseTomlTypeArray(string,string,string)", TOML, ".rows", "Row(uint8 n)"), ("parseToml(string)", "")]
    bad = ["a = ", "a = 1\na = 2", f"a = {2**63}", "[[\n", "[", "a = [}", "a = \u0416", "a" + ".a" * 200 + " = 1"]
    compare(project, calls + [own_words("parseToml(string)", text) for text in bad])


def test_writing_documents(project):
    shutil.rmtree(project.folder / "given", ignore_errors=True)
    (project.folder / "given").mkdir()
    strings = ["a", 'a"b', "a'b", "a\"'b", "a\\b", "a\nb", "a\n\\b", "a\tb", "\x01", "'''\"\"\"", "\r\n", ""]
    nested = {
        "t": {"u": {"v": 1}},
        "e": {},
        "n": None,
        "rows": [{"a": [1, 2], "s": {"k": 1}}, {}],
        "one": [1],
        "no": [],
    }
    nested |= {"mixed": [[1, 2], {"a": 1, "b": {}}], "big": 2**70, "real": 0.5, "key with space": 1}
    calls = []
    for notation in ["Json", "Toml"]:
        path = f"given/written.{notation}"
        read = ("readFile(string)", path)
        calls += [(f"write{notation}(string,string,string)", "1", path, ".fresh.deep"), read]
        for document in [{"s": strings, **dict.fromkeys(strings, 1)}, nested]:
            calls += [(f"write{notation}(string,string)", json.dumps(document), path), read]
        for value, key in [("2", ".t.u.v"), ("text", "t.w"), ('{"q": 1}', "$.e"), ("1", "."), ("1", ".one.x.y")]:
            calls += [(f"write{notation}(string,string,string)", value, path, key), read]
        calls += [(f"write{notation}(string,string,string)", "1", path, ".one.x")]
        calls += [(f"write{notation}(string,string)", "{}", "test/denied")]
    calls += [("writeJson(string,string)", "not json", "given/x"), ("readFile(string)", "given/x")]
    compare(project, [*calls, own_words("writeToml(string,string)", "not json", "given/x")])


def test_files(project):
    given = project.folder / "given"
    shutil.rmtree(given, ignore_errors=True)
    for name in ["lines", "closed/file", "blind/file", "tree/b/deep/file", "tree/a", "tree/.hidden"]:
        project.write(f"given/{name}", "one\r\n\n" + "long" * 300 + "\nlast")
    (given / "binary").write_bytes(b"a\xff")
    for name, target in {
        "link": "lines",
        "dangling": "nowhere",
        "tree/up": "../tree",
        "tree/c": "b",
        "tree/o": "o",
    }.items():
        (given / name).symlink_to(target)
    paths = ["given/lines", "given/binary", "given/link", "given/tree", "given/absent", "given/lines/below", "/absent"]
    paths += ["given/closed/file", "given/blind/file", "given/tree/c/../a", str(given / "tree" / "." / "a")]
    queries = ["exists", "isFile", "isDir", "readFile", "readFileBinary", "readLine", "readLink", "readDir"]
    calls = [(f"{name}(string)", path) for path in paths for name in queries]
    calls += [("readLink(string)", "given/dangling"), ("fsMetadata(string)", "given/absent")]
    calls += [("readLine(string)", "given/lines")] * 4 + [("closeFile(string)", "given/lines")]
    calls += [("readLine(string)", "given/lines"), ("projectRoot()",), ("currentFilePath()",)]
    listing = ("readDir(string,uint64,bool)", "given", 9, False)
    calls += [listing, ("readDir(string,uint64,bool)", "given/tree", 9, True), ("readDir(string,uint64)", "given", 2)]
    for path in ["given/new", "given/link", "given/tree", "given/no/parent", "given/lines/x", "test/x", "foundry.toml"]:
        calls += [("writeLine(string,string)", path, "more"), ("writeLine(string,string)", path, "again")]
        calls += [("readFile(string)", path), ("writeFile(string,string)", path, "short"), ("readFile(string)", path)]
        calls += [("copyFile(string,string)", "given/binary", path), ("readFileBinary(string)", path)]
    for path in ["given/made", "given/made", "given/x/y/z", "given/lines", "given/lines/x"]:
        calls += [("createDir(string,bool)", path, False), ("createDir(string,bool)", path, True)]
    calls += [("writeFileBinary(string,bytes)", "given/tree/b/mine", b"\0\xff"), listing]
    calls += [("removeFile(string)", path) for path in ["given/new", "given/new", "given/tree", "given/tree/a"]]
    for path in ["given/made", "given/lines", "given/tree/b", "given/x"]:
        calls += [("removeDir(string,bool)", path, False), ("removeDir(string,bool)", path, True)]
    calls += [("createDir(string,bool)", "given/tree/b", False), ("exists(string)", "given/tree/b/deep"), listing]
    compare(project, calls)


def test_a_comment_can_change_the_permissions(project):
    forge = subprocess.run(
        ["forge", "test", "--mc", "OwnPermissions"], cwd=project.folder, capture_output=True, text=True
    )
    assert "2 passed; 0 failed" in forge.stdout
    assert "2 passed, 0 failed" in project.run("test", "--contract", "OwnPermissions").stdout


def test_programs(project):
    project.write(".env", "FROM_FILE=filed\n")
    scripts = ["echo ' text '", "echo 0x00ff", "echo 12", "echo 123", "true", "echo out; echo bad >&2; exit 3", "pwd"]
    scripts += ["echo $SET_HERE $FROM_FILE", "cat"]
    calls = [("setEnv(string,string)", "SET_HERE", "set"), ("ffi(string[])", ["echo", "$HOME;", "*"])]
    calls += [(f"{name}(string[])", ["sh", "-c", script]) for script in scripts for name in ["ffi", "tryFfi"]]
    calls += [("ffi(string[])", []), own_words("tryFfi(string[])", ["./absent"])]
    calls += [("prompt(string)", "?"), ("promptSecretUint(string)", "?")]
    compare(project, calls, "--ffi")
    (project.folder / ".env").unlink()


def test_lists(project):
    calls = [("sort(uint256[])", numbers) for numbers in [[], [3, 2**255, 1, 3]]]
    calls += [("toRlp(bytes[])", items) for items in [[], [b"", b"\x00", b"\x80", b"a" * 55, b"b" * 300]]]
    encodings = ["c0", "c3018180", "c101ff", "", "80", "c1c0", "c28101", "c2", "c181", "f80100", "f900380000"]
    calls += [("fromRlp(bytes)", bytes.fromhex(digits)) for digits in encodings]
    for kind in ["uint256", "int256"]:
        ranges = [(4, 4, 5), (5, 4, 5), (3, 4, 5), (4, 4, 4), (4, 5, 3), (0, -1, 0)]
        calls += [(f"bound({kind},{kind},{kind})", *numbers) for numbers in ranges]
    compare(project, calls)


def test_wallets(project):
    wallet, first = "(address,uint256,uint256,uint256)", 0x7E5F4552091A69125D5DFCB7B8C2659029395BDF
    signings = [("sign(bytes32)", 7), ("signCompact(bytes32)", 7), ("sign(address,bytes32)", first, 7)]
    signings += [("signCompact(address,bytes32)", 0xBEEF, 7)]
    calls = [*signings, ("getWallets()",), ("rememberKey(uint256)", 1), ("rememberKey(uint256)", 1), *signings]
    calls += [("getWallets()",), ("rememberKey(uint256)", 2), *signings]
    for key in [0, 1, 2**200, ORDER - 1, ORDER]:
        calls += [("createWallet(uint256)", key), ("rememberKey(uint256)", key), ("publicKeyP256(uint256)", key)]
        calls += [(f"{name}({wallet},bytes32)", (0, 0, 0, key), 7) for name in ["sign", "signCompact"]]
        calls += [("signP256(uint256,bytes32)", key, digest) for digest in [0, 7, 2**255]]
        calls += [("signWithNonceUnsafe(uint256,bytes32,uint256)", *pair) for pair in [(key, 7, 9), (9, -1, key)]]
    calls += [("createWallet(string)", "ann"), ("createWallet(uint256,string)", 1, "one"), ("getLabel(address)", first)]
    compare(project, [*calls, ("setNonce(address,uint64)", first, 3), (f"getNonce({wallet})", (first, 0, 0, 1))])


def test_ed25519(project):
    calls = [("createEd25519Key(bytes32)", 5), ("publicKeyEd25519(bytes32)", 5)]
    calls += [
        ("signEd25519(bytes,bytes,bytes32)", b"space", b"text", 5),
        ("signEd25519(bytes,bytes,bytes32)", b"", b"", 0),
    ]
    _, public, signed, _ = project.under_forge(calls)
    key, signature = int.from_bytes(public.output, "big"), signed.output[64:]
    for values in [(signature, b"spacete", b"xt", key), (signature, b"", b"text", key), (b"short", b"", b"", key)]:
        calls += [("verifyEd25519(bytes,bytes,bytes,bytes32)", *values)]
    compare(project, [*calls, ("verifyEd25519(bytes,bytes,bytes,bytes32)", signature, b"", b"", 2)])


def test_mnemonics(project):
    calls = [("deriveKey(string,uint32)", PHRASE, index) for index in [0, 7, 2**31]]
    calls += [("deriveKey(string,string,uint32)", PHRASE, path, 1) for path in ["m", "m/1h/2'/", "3/4", "m/x", "m//1"]]
    calls += [("deriveKey(string,uint32)", text, 0) for text in [PHRASE + "y", "test " * 11 + "test", "test junk", ""]]
    calls += [
        ("deriveKey(string,uint32)", "abandon " * 23 + "art", 0),
        ("deriveKey(string,uint32,string)", PHRASE, 0, "x"),
    ]
    phrases = {"italian": "abaco " * 11 + "abete", "chinese_simplified": "的 " * 11 + "在", "french": PHRASE}
    phrases |= {"spanish": "a\u0301baco " * 11 + "abierto", "czech": "abdikace " * 11 + "agrese"}
    calls += [("deriveKey(string,string,uint32,string)", text, "m/0", 0, name) for name, text in phrases.items()]
    calls += [("deriveKey(string,uint32,string)", "abaisser " * 11 + "abeille", 0, "french")]
    calls += [("rememberKeys(string,string,uint32)", PHRASE, "m/44'/60'/0'/0", 3)]
    calls += [("rememberKeys(string,string,string,uint32)", PHRASE, "m/1/", "english", 1)]
    compare(project, [*calls, ("sign(address,bytes32)", 0xF39FD6E51AAD88F6F4CE6AB8827279CFFFB92266, 7)])


def test_eip712(project):
    mail, person = "Mail(Person[] to,string text,Stamp stamp)", "Person(string name,bytes2[2] tags)Stamp(int8 value)"
    value = encode((([("ann", 1 << 240, 2 << 240)], "hello", -3),))
    types = [mail + person, f"{person} {mail}".replace(",", ", "), mail, person, "A(A a)", "A()", "A(uint a,L.Kind k)"]
    calls = [("eip712HashType(string)", text) for text in types]
    calls += [("eip712HashStruct(string,bytes)", text, value) for text in types[:4]]
    calls += [("eip712HashStruct(string,bytes)", types[0], b"")]
    for path in ["utils/JsonBindings.sol", "given/Other.sol"]:
        project.write(path, f'library B {{\n    string constant schema_Mail = "{mail}{person}";\n}}\n')
    for name in ["Mail", "Absent"]:
        calls += [("eip712HashType(string)", name), ("eip712HashStruct(string,bytes)", name, value)]
        calls += [("eip712HashType(string,string)", "given/Other.sol", name)]
        calls += [("eip712HashStruct(string,string,bytes)", "given/Other.sol", name, value)]
    fields = {"Item[]": [{"id": 1}, {"id": str(2**200)}], "bytes": [1, 2], "bytes4": "0x01", "int8": -3, "bool": "true"}
    data = {
        "types": {
            "Order": [{"type": kind, "name": f"f{i}"} for i, kind in enumerate(fields)],
            "Item": [{"type": "uint256", "name": "id"}],
        },
        "primaryType": "Order",
        "message": {f"f{i}": item for i, item in enumerate(fields.values())},
    }
    domain = {"name": "n", "version": "1", "chainId": "0x1", "verifyingContract": ADDRESS, "salt": "0x" + "1" * 64}
    whole = [data, data | {"domain": domain}, json.dumps(data), data | {"primaryType": "Absent"}]
    whole += [data | {"primaryType": "EIP712Domain", "domain": {"chainId": 5, "name": None}}]
    calls += [("eip712HashTypedData(string)", json.dumps(one)) for one in whole]
    calls += [own_words("eip712HashTypedData(string)", json.dumps(one)) for one in [{}, data | {"message": {}}]]
    compare(project, calls)


def test_what_forge_knows(project):
    chains = (Path(__file__).parents[2] / "src/config/chains.txt").read_text()
    chains = re.sub(r".* tempo .*", "", chains).split()  # for which forge has a node of its own
    calls = [("getChain(string)", word) for word in [*chains, "", "Mainnet", "1 mainnet", "99999999999"]]
    calls += [("getChain(uint256)", 1), ("getChain(uint256)", 10), ("getFoundryVersion()",)]
    for version in ["0.9.0", "1.7.1", "1.7.2", "1.10.0", "1.0.0-rc1", "1.0.0+a"]:
        calls += [("foundryVersionCmp(string)", version), ("foundryVersionAtLeast(string)", version)]
    calls += [own_words("foundryVersionCmp(string)", text) for text in ["1.7", "01.2.3", ""]]
    calls += [("rpcUrl(string)", "later"), ("setEnv(string,string)", "SET_LATER", "now"), ("rpcUrls()",)]
    compare(project, calls)


def test_artifacts(project):
    layouts = [{"bytecode": "0x6001", "deployedBytecode": "0x02"}, {"bytecode": {"object": "6003"}}, {"bin": "6004"}]
    layouts += [{"evm": {"bytecode": {"object": "6005"}}}, {"abi": []}, {"bytecode": "0x", "runtime": "0x06"}]
    layouts += [{"deployedbytecode": "0x07"}, {"deployed_bytecode": "0x07"}, {"bin-runtime": "07"}, {"code": "0x08"}]
    layouts += [{"runtime_bytecode": "0x09"}, {"bytecode_runtime": "0x09"}, {"bin_runtime": "0x09"}]
    names = [project.write(f"given/{i}.json", json.dumps(layout)) for i, layout in enumerate(layouts)]
    names += ["Small", "Calls.t.sol:Small", "test/Calls.t.sol:Small:0.8.28", "Small:0.8.27", "Calls.t.sol", "Absent"]
    names += [
        "alls.t.sol:Small",
        "@here/Calls.t.sol:Small",
        "out/Calls.t.sol/Small.json",
        str(project.folder / "out/Calls.t.sol/Small.json"),
    ]
    names += ["given/absent.json", "given/closed/a.json", str(project.folder / "test/Calls.t.sol:Small")]
    calls = [(f"{name}(string)", path) for path in names for name in ["getCode", "getDeployedCode"]]
    unlinked = project.write("given/unlinked.json", json.dumps({"bytecode": "0x73__$" + "a" * 34 + "$__"}))
    calls += [own_words("getCode(string)", name) for name in [unlinked, "Small:x"]]
    calls += [("deployCode(string,bytes)", "out/Calls.t.sol/Small.json", encode(5))]
    creation, runtime = (
        answer.output[64 : 64 + int.from_bytes(answer.output[32:64], "big")]
        for answer in project.under_forge([("getCode(string)", "Small"), ("getDeployedCode(string)", "Small")])
    )
    calls += [("getArtifactPathByCode(bytes)", code) for code in [creation, creation + encode(5), runtime]]
    calls += [("getArtifactPathByDeployedCode(bytes)", code) for code in [runtime[:-1] + b"x", b""]]
    compare(project, calls)


def test_the_out_folder_shows_assays_own_build(tmp_path):
    calls = [
        ("isFile(string)", "out/Calls.t.sol/Small.json"),
        ("getDeployedCode(string)", "out/Calls.t.sol/Small.json"),
    ]
    is_file, by_path, by_name = CheatProject.within(tmp_path).under_assay(
        [*calls, ("getDeployedCode(string)", "Small")]
    )
    assert is_file.output == encode(True) and by_path == by_name and by_name.succeeded
    assert not (tmp_path / "project/out").exists()


def test_allocs(project):
    account = {
        "balance": "0x10",
        "nonce": 3,
        "code": "0x6001",
        "storage": {"0x02": "0x05", "0x" + "0" * 63 + "1": "0x06"},
    }
    project.write("given/plain.json", json.dumps({ADDRESS: account, "0x" + "1" * 40: {"balance": "12"}}))
    project.write("given/genesis.json", json.dumps({"config": {}, "alloc": {ADDRESS[2:]: {"balance": 7}}}))
    dump = [("dumpState(string)", "given/dump.json"), ("readFile(string)", "given/dump.json")]
    calls = [*dump, ("loadAllocs(string)", "given/absent.json"), ("loadAllocs(string)", "given/plain.json"), *dump]
    calls += [("loadAllocs(string)", "given/genesis.json"), ("store(address,bytes32,bytes32)", 0xBEEF, 0, 9), *dump]
    compare(project, [*calls, own_words("loadAllocs(string)", "foundry.toml")])


def broadcast_log(time, chain, sent):
    """`sent` has a kind, a contract's name and a block for each transaction."""
    transactions, receipts = [], []
    for i, (kind, name, block) in enumerate(sent):
        hashed, address = f"0x{time * 100 + i:064x}", f"0x{time * 100 + i:040x}"
        transactions += [
            {"hash": hashed, "transactionType": kind, "contractName": name, "contractAddress": address}
            | {"function": None, "arguments": None, "transaction": {"from": ADDRESS}, "additionalContracts": []}
            | {"isFixedGasLimit": False}
        ]
        receipt = {
            "status": hex(i % 2),
            "transactionHash": hashed,
            "blockNumber": hex(block),
            "from": ADDRESS,
            "to": None,
        }
        receipt |= {"type": "0x2", "logs": [], "logsBloom": "0x" + "0" * 512, "contractAddress": address}
        receipt |= dict.fromkeys(["cumulativeGasUsed", "gasUsed", "effectiveGasPrice", "transactionIndex"], "0x1")
        receipts += [receipt | {"blockHash": hashed}] if block else []
    rest = {"libraries": [], "pending": [], "returns": {}, "commit": None}
    return {"transactions": transactions, "receipts": receipts, "timestamp": time, "chain": chain} | rest


def test_broadcast_logs(project):
    compare(project, [("getDeployment(string)", "A"), ("projectRoot()",)])
    logs = {
        "A.s.sol/31337/run-1": broadcast_log(1, 31337, [("CREATE", "A", 1), ("CALL", "A", 2), ("CREATE", "B", 2)]),
        "A.s.sol/31337/run-2": broadcast_log(2, 31337, [("CREATE", "A", 5), ("CREATE2", "A", 6), ("CREATE", "C", 0)]),
        "A.s.sol/31337/run-latest": broadcast_log(9, 31337, [("CREATE", "A", 9)]),
        "multi/A.s.sol-3/run": {"deployments": [broadcast_log(3, 10, [("CREATE", "A", 1)])]},
    }
    for name, log in logs.items():
        project.write(f"broadcast/{name}.json", json.dumps(log))
    calls = [("getDeployment(string)", name) for name in "ABCD"]
    for chain in [31337, 10, 1]:
        calls += [
            (f"{name}(string,uint64)", "A", chain) for name in ["getDeployment", "getDeployments", "getBroadcasts"]
        ]
        calls += [(f"getBroadcast{s}(string,uint64,uint8)", "A", chain, kind) for kind in range(3) for s in ["", "s"]]
    compare(project, calls)


def test_recorded_logs_as_json(project):
    emitter = project.write("given/emitter.json", json.dumps({"bytecode": "0x6007600860015fa25f5fa0"}))
    calls = [("recordLogs()",), ("deployCode(string)", emitter), ("getRecordedLogsJson()",), ("getRecordedLogsJson()",)]
    compare(project, calls)


# These two have their answers from forge 1.8's source.
def test_points_of_secp256k1(project):
    wallets = project.under_assay([("createWallet(uint256)", key) for key in [1, 2, 3]])
    one, two, three = (
        (int.from_bytes(w.output[32:64], "big"), int.from_bytes(w.output[64:96], "big")) for w in wallets
    )
    prime = 2**256 - 2**32 - 977
    scaled = (two[0] * 5 % prime, two[1] * 5 % prime, 5)
    add, multiply = "ecAdd{}(" + "uint256," * 3, "ecMul{}(" + "uint256," * 2
    expected = {
        (add.format("Affine") + "uint256)", *one, *two): three,
        (add.format("Affine") + "uint256)", *one, one[0], prime - one[1]): (0, 0),
        (add.format("Projective") + "uint256,uint256,uint256)", *one, 1, *scaled): (*three, 1),
        (add.format("Projective") + "uint256,uint256,uint256)", 0, 1, 0, *scaled): (*two, 1),
        (multiply.format("Affine") + "uint256)", *one, ORDER + 3): three,
        (multiply.format("Projective") + "uint256,uint256)", *scaled, 0): (0, 1, 0),
    }
    *answers, invalid = project.under_assay([*expected, (add.format("Affine") + "uint256)", *one, 1, 1)])
    assert [answer.output for answer in answers] == [encode(point) for point in expected.values()]
    assert invalid.text == "vm.ecAddAffine: invalid secp256k1 second point"


def test_what_forge_1_8_adds(project, tmp_path, monkeypatch):
    launcher = tmp_path / "forge"
    launcher.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec echo 1.8.0\nexec {shutil.which("forge")} "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    route = f'{{"extra": {{"left": true}}, /* "x": 1, */ "hops": [1, 2], "to": "{ADDRESS}"}} // end'
    expected = [
        (("parseJson(string)", route), encode((0xBEEF, 1, 2, True))),
        (("parseJsonArrayLength(string,string)", SHOP, ".list"), 5),
        (("parseJsonUint(string,string,uint256)", SHOP, ".list[0]", 9), 10),
        (("parseTomlStringArray(string,string,string[])", TOML, ".absent", ["a"]), ["a"]),
        (("getSelectors(string)", "Small"), [0x6D4CE63C << 224]),
        (("getSelectors(string)", "out/Calls.t.sol/Small.json"), [0x6D4CE63C << 224]),
        (("getSelectors(string)", "@here/Calls.t.sol:Small"), [0x6D4CE63C << 224]),
        (("ffiUint(string[])", ["echo", "12"]), 12),
        (("ffiString(string[])", ["echo", "12"]), "12"),
        (("ffiBytes(string[])", ["echo", "12"]), b"\x12"),
    ]
    answers = project.under_assay([call for call, _ in expected], "--ffi")
    assert [answer.output for answer in answers] == [encode((value,)) for _, value in expected]
