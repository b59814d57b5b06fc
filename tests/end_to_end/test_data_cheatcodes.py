"""The cheatcodes on data, keys, files and programs. Each call must give forge's very answer."""

import json
import shutil

import pytest
from cheat_calls import CheatProject, encode

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

ADDRESS = "0x000000000000000000000000000000000000bEEF"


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
    bad = ["a = ", "a = 1\na = 2", f"a = {2**63}", "[[\n", "[", "a = [}", "a" + ".a" * 200 + " = 1"]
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
