"""Members of a cluster against a real Redis, which each test starts for itself on loopback."""

import copy
import hashlib
import json
import re
import signal
import socket
import subprocess
import time
from urllib.parse import quote

import pytest
from support import ASSAY, HANG_SECONDS, ROOT, Workspace

PASSWORD = "s3cret/with@odd:marks"
STREAM = "assay:night:messages"
DIGESTS = "assay:{assay:night:messages}:digests"

# No search can find a key, so a door is opened only by whoever is given its sequence.
KEYS = {door: hashlib.sha256(door.encode()).digest() for door in ("red", "green", "blue")}
DOOR = "function {}(bytes32 key) public {{ n++; assert(sha256(abi.encode(key)) != 0x{}); }}\n"
SOURCE = (
    "contract Doors { uint n;\n"
    + "".join(DOOR.format(door, hashlib.sha256(key).hexdigest()) for door, key in KEYS.items())
    + "function inner() public { require(msg.sender == address(this)); assert(n++ == 99); }\n}\n"
)


def wait_for(condition):
    deadline = time.monotonic() + HANG_SECONDS / 5
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Authority:
    """One that no system trusts."""

    def __init__(self, folder):
        self.folder = folder
        self.file, self.key = self._make("authority")

    def issue(self, name):
        """A certificate and its key, for "DNS:host" or "IP:address"."""
        extensions = ["-addext", f"subjectAltName={name}", "-addext", "basicConstraints=CA:FALSE"]
        return self._make(name.replace(":", "-"), "-CA", self.file, "-CAkey", self.key, *extensions)

    def _make(self, name, *more):
        file, key = self.folder / f"{name}.crt", self.folder / f"{name}.key"
        words = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/O={name}"]
        subprocess.run(["openssl", "req", *words, "-out", file, "-keyout", key, *more], check=True, capture_output=True)
        return file, key


class Redis:
    """With an authority it speaks only TLS, as localhost."""

    def __init__(self, folder, authority=None):
        self.folder, self.authority, self.port = folder, authority, free_port()
        self.bare_url = f"{'rediss://localhost' if authority else 'redis://127.0.0.1'}:{self.port}/night"
        self.url = self.bare_url.replace("//", f"//:{quote(PASSWORD, safe='')}@")

    def start(self, *more):
        """Always empty."""
        words = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD, *more]
        if self.authority:
            file, key = self.authority.issue("DNS:localhost")
            words += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no", "--tls-cluster", "yes"]
            words += ["--tls-cert-file", file, "--tls-key-file", key, "--tls-ca-cert-file", self.authority.file]
        self.process = subprocess.Popen(["redis-server", *words], cwd=self.folder, stdout=subprocess.PIPE, text=True)
        assert any("Ready to accept" in line for line in self.process.stdout)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def ask(self, *words, last=None):
        tls = ["--tls", "--cacert", self.authority.file] if self.authority else []
        command = ["redis-cli", *tls, "-p", self.port, "-a", PASSWORD, *(["-x"] if last else []), *words]
        done = subprocess.run(list(map(str, command)), input=last, capture_output=True, text=True, check=True)
        return done.stdout.splitlines()

    def order(self, *words):
        assert self.ask(*words) == ["OK"]

    def certify(self, name):
        file, key = self.authority.issue(name)
        self.order("CONFIG", "SET", "tls-cert-file", file, "tls-key-file", key)

    def add_documented_user(self):
        manual = (ROOT / "docs/guides/cluster.md").read_text()
        (rules,) = re.findall(r"^user assay on >PASSWORD (.*)", manual, re.MULTILINE)
        self.order("ACL", "SETUSER", "ci", "on", ">s3cret", *rules.split())

    def has_refused(self, code):
        return any(line.startswith(f"errorstat_{code}:") for line in self.ask("INFO", "errorstats"))

    def lines(self):
        return [line for line in self.ask("XRANGE", STREAM, "-", "+") if line.startswith("{")]

    def messages(self, kind):
        return [message for message in map(json.loads, self.lines()) if message["type"] == kind]

    def opened(self):
        return {finding["calls"][-1]["function"].split("(")[0] for finding in self.messages("finding")}

    def publish(self, message):
        self.ask("XADD", STREAM, "*", "message", last=message if isinstance(message, str) else json.dumps(message))


class Member:
    """One that fuzzes until it is stopped."""

    def __init__(self, space, redis, out):
        self.out, self.log = space.folder / out, space.folder / f"{out}.log"
        words = ["--cluster", redis.url, "--out", out, "--jobs=1", "--seed=1", f"--time={HANG_SECONDS}"]
        with self.log.open("w") as log:
            command = ["nice", ASSAY, "fuzz", "Test.sol", *words]
            self.process = subprocess.Popen(command, cwd=space.folder, stdout=log, stderr=log)

    def said(self, text):
        return self.log.read_text().count(text)

    def opened(self):
        return {path.name.split("-")[2] for path in self.out.glob("findings/*.json")}

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(HANG_SECONDS) == 1, self.log.read_text()
        return json.loads((self.out / "report.json").read_text())


@pytest.fixture
def redis(tmp_path_factory):
    server = Redis(tmp_path_factory.mktemp("redis"))
    server.start()
    yield server
    server.kill()


@pytest.fixture
def authority(tmp_path_factory, monkeypatch):
    made = Authority(tmp_path_factory.mktemp("authority"))
    monkeypatch.setenv("SSL_CERT_FILE", str(made.file))
    return made


@pytest.fixture
def secure(tmp_path_factory, authority):
    server = Redis(tmp_path_factory.mktemp("redis"), authority)
    server.start()
    yield server
    server.kill()


@pytest.fixture(params=["plain", "tls"])
def masters(request, tmp_path_factory, authority, monkeypatch):
    """A Redis Cluster, whose last node has the stream's slot. Its URLs name the user of the manual."""
    monkeypatch.setenv("ASSAY_CLUSTER_PASSWORD", "s3cret")
    nodes = []
    for _ in range(3):
        node = Redis(tmp_path_factory.mktemp("node"), authority if request.param == "tls" else None)
        node.bus = free_port()
        node.start(
            "--cluster-enabled", "yes", "--cluster-port", str(node.bus), "--cluster-allow-replica-migration", "no"
        )
        request.addfinalizer(node.kill)
        node.add_documented_user()
        node.url = node.bare_url.replace("//", "//ci@")
        (node.id,) = node.ask("CLUSTER", "MYID")
        node.order("CLUSTER", "SET-CONFIG-EPOCH", len(nodes) + 1)
        for other in nodes:
            node.order("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus)
        nodes.append(node)
    slot = slot_of(nodes[0])
    for node, slots in zip(nodes, [(0, slot - 1), (slot + 1, 16383), (slot, slot)], strict=True):
        node.order("CLUSTER", "ADDSLOTSRANGE", *slots)
    wait_for(lambda: all("cluster_state:ok" in node.ask("CLUSTER", "INFO") for node in nodes))
    return nodes


def slot_of(node):
    return int(node.ask("CLUSTER", "KEYSLOT", STREAM)[0])


@pytest.fixture
def join(space, request):
    members = []

    def start(out, server=None):
        members.append(Member(space, server or request.getfixturevalue("redis"), out))
        return members[-1]

    yield start
    for member in members:
        member.process.kill()
        member.process.wait()


@pytest.fixture(scope="module")
def sequences(tmp_path_factory):
    """For each function, a deployment and a call of it, with its key if it has one."""
    space = Workspace(tmp_path_factory.mktemp("doors"))
    alone = space.fuzz(space.source(SOURCE), calls=2000)
    alone.assert_clean()
    found = {}
    for line in (alone.out / "corpus/Doors.jsonl").read_text().splitlines()[1:]:
        deployment, *calls = json.loads(line)
        for call in calls:
            name = call["function"].split("(")[0]
            plain = {field: call[field] for field in ("contract", "function", "target")}
            data = call["data"][:10] + KEYS.get(name, b"").hex()
            found[name] = [deployment, plain | {"sender": deployment["sender"], "data": data}]
    return found


@pytest.fixture
def give_key(space, sequences):
    space.source(SOURCE)
    return lambda out, door: space.write(f"{out}/corpus/Doors.jsonl", json.dumps(sequences[door]) + "\n")


def merge(space, redis, *words):
    return space.run("report", "Test.sol", "--cluster", redis.url, "--out=merged", *words, out="merged")


def doors_of(run):
    return {finding["function"] for finding in run.findings}


def test_three_members_outlive_a_death_and_an_empty_restart(space, redis, join, give_key):
    for door in KEYS:
        give_key(door, door)
    red, green = join("red"), join("green")
    wait_for(lambda: red.opened() == green.opened() == {"red", "green"})
    wait_for(lambda: len({tally["member"] for tally in redis.messages("tally")}) == 2)
    blue = join("blue")
    wait_for(lambda: green.opened() == blue.opened() == set(KEYS))
    red.process.kill()
    redis.kill()
    wait_for(lambda: green.said("cut off") and blue.said("cut off"))
    redis.start()
    wait_for(lambda: green.said("Rejoined") and blue.said("Rejoined"))
    reports = [green.stop(), blue.stop()]

    assert reports[0]["seed"] != reports[1]["seed"]
    assert [member.said("warning") for member in (green, blue)] == [1, 1]
    assert len(set(redis.lines())) == len(redis.lines())
    merged = merge(space, redis)
    assert merged.status == 1
    assert doors_of(merged) == set(KEYS)
    assert "from 3 members" in merged.stderr
    assert merged.report["calls"] > sum(report["calls"] for report in reports)
    assert merged.report["coverage"] == reports[0]["coverage"]
    assert space.replay(merged.saved(merged.findings[0])).status == 1
    for path in space.folder.rglob("*"):
        assert path.is_dir() or b"s3cret" not in path.read_bytes(), path


def test_a_late_joiner_catches_up_from_another_folder_and_repeats_nothing(space, redis, give_key):
    give_key("first", "red")
    first = space.fuzz("Test.sol", calls=2000, out="first", cluster=redis.url)
    before = redis.messages("finding")
    (space.folder / "elsewhere").mkdir()
    elsewhere = Workspace(space.folder / "elsewhere")
    late = elsewhere.fuzz(elsewhere.source(SOURCE), calls=10, cluster=redis.url)
    assert doors_of(late) == {"red"}
    assert redis.messages("finding") == before
    assert len(set(redis.lines())) == len(redis.lines())
    assert merge(space, redis).report["calls"] == first.report["calls"] + late.report["calls"]


def test_what_a_member_holds_when_it_ends_on_a_hung_server_is_published_by_its_next_run(space, redis, join, give_key):
    give_key("gone", "red")
    gone = space.fuzz("Test.sol", calls=2000, out="gone", cluster=redis.url)
    member = join("out")
    wait_for(lambda: member.opened() == {"red"})
    redis.process.send_signal(signal.SIGSTOP)
    report = member.stop()
    assert member.said("the next run with this --out")
    redis.kill()
    redis.start()
    again = space.fuzz("Test.sol", calls=100, cluster=redis.url)
    assert not list(again.out.glob("cluster/*"))
    merged = merge(space, redis)
    assert doors_of(merged) == {"red"}
    assert merged.report["calls"] == gone.report["calls"] + report["calls"] + again.report["calls"]


def test_a_server_that_is_emptied_under_a_live_connection_is_filled_again(redis, join, give_key):
    give_key("out", "red")
    join("out")
    wait_for(redis.opened)
    redis.ask("DEL", STREAM)
    wait_for(redis.opened)


def test_forged_and_damaged_messages_never_show(space, redis, give_key, sequences):
    give_key("out", "red")
    space.fuzz("Test.sol", calls=2000, cluster=redis.url)
    (true,) = redis.messages("finding")
    redis.ask("XTRIM", STREAM, "MAXLEN", "0")
    space.fuzz("Test.sol", calls=2000, out="clean", cluster=redis.url).assert_clean()

    wrong_key = copy.deepcopy(true)
    wrong_key["calls"][-1]["data"] = true["calls"][-1]["data"][:10] + "00" * 32
    deployment, inner = sequences["inner"]
    impostor = {"format": 1, "type": "sequence", "subject": 0}
    impostor["calls"] = [deployment, inner | {"sender": inner["target"]}]
    damaged = ["\x1b[2J", "{}", true | {"subject": 1}, true | {"function": 999}, true | {"calls": [{}]}]
    for message in (wrong_key, impostor, *damaged, true | {"pad": "x" * 2**20}, true | {"format": 99}):
        redis.publish(message)
    for run in (merge(space, redis), space.fuzz("Test.sol", calls=2000, out="late", cluster=redis.url)):
        run.assert_clean()
        assert "2 of the cluster's findings and sequences did not hold" in run.stderr
        assert "format 99, from a newer assay" in run.stderr
        assert run.stderr.count("ignoring a message") == 2
        assert "\x1b" not in run.stderr

    redis.publish(true)
    assert doors_of(merge(space, redis)) == {"red"}


def test_a_suites_rules_hold_for_what_arrives(space, redis):
    space.source("""
        contract Suite {
            bool broken;
            function poke() public { broken = broken || uint160(msg.sender) == uint160(uint(sha256("x"))); }
            function echidna_whole() public view returns (bool) { return !broken; }
        }""")
    space.write("echidna.yaml", "")
    space.fuzz("Test.sol", calls=1000, cluster=redis.url).assert_clean()
    forged = next(m for m in redis.messages("sequence") if m["calls"][-1]["function"] == "poke()")
    forged["calls"][-1]["sender"] = "0x" + hashlib.sha256(b"x").hexdigest()[-40:]
    redis.publish(forged)
    merged = merge(space, redis)
    merged.assert_clean()
    assert "1 of the cluster's findings and sequences did not hold" in merged.stderr


def test_several_subjects_and_several_sites_in_one_call_are_all_merged(space, redis):
    space.source(
        """
        contract Sums { uint8 a = 200; uint8 b = 200; function add(uint8 x) public { a += x; b += x; } }
        contract Checks { uint n; function set(uint x) public { n = x; assert(x != 7); } }""",
        "0.4.25",
    )
    member = space.fuzz("Test.sol", cluster=redis.url)
    merged = merge(space, redis)
    assert sorted(finding["contract"] for finding in member.findings) == ["Checks", "Sums", "Sums"]
    assert [finding["replay"] for finding in merged.findings] == [finding["replay"] for finding in member.findings]
    assert merged.report["coverage"] == member.report["coverage"]
    assert merged.report["reverts"] == member.report["reverts"]


def test_a_late_joiner_catches_up_in_a_project_with_a_part_that_cannot_be_deployed(space, redis):
    steps = "".join(f"function f{i}(uint x) public {{ if (x == {i}777 && n == {i}) n++; }}" for i in range(1, 5))
    never = "contract Never { constructor() { revert(); } function f() public {} }"
    space.source(f"{never} contract Steps {{ uint n = 1; {steps} }}", name="project/Test.sol")
    first = space.fuzz("project", calls=50_000, out="first", cluster=redis.url)
    late = space.fuzz("project", calls=400, cluster=redis.url)
    assert late.report["coverage"] == first.report["coverage"]


def test_other_code_and_other_rules_are_refused(space, redis):
    space.source(SOURCE)
    merge(space, redis).assert_refused("no cluster of that name")
    space.fuzz("Test.sol", calls=100, cluster=redis.url).assert_clean()
    before = redis.lines()
    merge(space, redis, "--kinds=assertion").assert_refused("other code, or under other rules")
    space.edit("Test.sol", "99", "98")
    space.fuzz("Test.sol", cluster=redis.url).assert_refused("other code", "another name")
    assert redis.lines() == before
    redis.ask("DEL", STREAM)
    redis.publish({"format": 99})
    space.fuzz("Test.sol", cluster=redis.url).assert_refused("format 99, from a newer assay")


def test_a_server_that_cannot_be_used_is_an_error_without_the_password(space, redis, monkeypatch):
    def refuse(url, cause):
        run = space.fuzz("Test.sol", cluster=url)
        run.assert_refused(f"redis://127.0.0.1:{redis.port}/night", cause)
        assert "s3cret" not in run.stderr

    space.source(SOURCE)
    bare = f"redis://127.0.0.1:{redis.port}/night"
    refuse(bare, "wants a password")
    refuse(bare.replace("//", "//:s3cret@"), "refused the user name or password")
    redis.add_documented_user()
    monkeypatch.setenv("ASSAY_CLUSTER_PASSWORD", "s3cret")
    space.fuzz("Test.sol", calls=100, cluster=bare.replace("//", "//ci@")).assert_clean()
    redis.kill()
    refuse(redis.url, "Connection refused")
    redis.start("--rename-command", "AUTH", "")  # its complaint then quotes the arguments
    refuse(redis.url, "unknown command")


def test_tls_carries_a_campaign_with_a_large_message(space, secure, give_key):
    give_key("out", "red")
    space.fuzz("Test.sol", calls=2000, cluster=secure.url).only_finding()
    (finding,) = secure.messages("finding")
    secure.publish(finding | {"pad": "x" * 900_000})
    secure.certify("IP:127.0.0.1")
    secure.url = secure.url.replace("localhost", "127.0.0.1")
    merged = merge(space, secure)
    assert doors_of(merged) == {"red"} and "warning" not in merged.stderr


def test_a_wrong_certificate_is_refused_before_the_password_is_sent(space, secure, redis, monkeypatch):
    def refuse(url, cause):
        run = space.fuzz("Test.sol", cluster=url.replace("//", "//:s3cret@"))
        run.assert_refused(url, cause)
        assert "s3cret" not in run.stderr

    space.source(SOURCE)
    refuse(secure.bare_url.replace("localhost", "127.0.0.1"), "certificate is not for 127.0.0.1")
    secure.certify("DNS:other.invalid")
    refuse(secure.bare_url, "certificate is not for localhost")
    secure.certify("DNS:localhost")
    with monkeypatch.context() as patch:
        patch.delenv("SSL_CERT_FILE")
        refuse(secure.bare_url, "certificate is not trusted")
    assert not secure.has_refused("WRONGPASS")
    refuse(secure.bare_url, "refused the user name or password")
    assert secure.has_refused("WRONGPASS")
    refuse(secure.bare_url.replace("rediss:", "redis:"), "the connection was lost")
    refuse(redis.bare_url.replace("redis:", "rediss:"), "in the TLS handshake")


def test_a_member_follows_its_keys_through_a_redis_cluster(space, masters, join, give_key):
    entrance, target, source = masters
    slot = slot_of(source)
    give_key("red", "red")
    member = join("red", entrance)
    wait_for(source.opened)
    assert entrance.has_refused("MOVED")

    target.order("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
    source.order("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
    migrate = ["MIGRATE", "127.0.0.1", target.port, "", 0, 10_000, "AUTH", PASSWORD, "KEYS"]
    source.order(*migrate, STREAM)
    wait_for(lambda: source.has_refused("TRYAGAIN"))
    source.order(*migrate, DIGESTS)
    wait_for(lambda: source.has_refused("ASK"))
    give_key("green", "green")
    assert doors_of(space.fuzz("Test.sol", calls=2000, out="green", cluster=entrance.url)) == {"red", "green"}
    wait_for(lambda: member.opened() == {"red", "green"})
    for node in (target, source, entrance):
        node.order("CLUSTER", "SETSLOT", slot, "NODE", target.id)

    # And back again, under a live connection.
    source.order("CLUSTER", "SETSLOT", slot, "IMPORTING", target.id)
    target.order("CLUSTER", "SETSLOT", slot, "MIGRATING", source.id)
    migrate[2] = source.port
    target.order(*migrate, STREAM, DIGESTS)
    for node in (source, target, entrance):
        node.order("CLUSTER", "SETSLOT", slot, "NODE", source.id)
    give_key("blue", "blue")
    space.fuzz("Test.sol", calls=2000, out="blue", cluster=target.url)
    wait_for(lambda: member.opened() == set(KEYS))
    member.stop()
    assert not member.said("warning") and not member.said("s3cret")
    assert len(set(source.lines())) == len(source.lines())
    entrance.order("CONFIG", "SET", "cluster-preferred-endpoint-type", "unknown-endpoint")
    merged = merge(space, entrance)
    assert doors_of(merged) == set(KEYS) and "from 3 members" in merged.stderr

    if source.authority:
        source.certify("DNS:other.invalid")
        merge(space, entrance).assert_refused(f"at its node localhost:{source.port}", "certificate is not for")


def test_a_stream_of_the_first_release_is_named_and_left_alone(space, redis):
    space.source(SOURCE)
    redis.publish({"format": 1, "type": "head", "code": "0x1", "nonce": "0x2"})
    before = redis.lines()
    for run in (merge(space, redis), space.fuzz("Test.sol", cluster=redis.url)):
        run.assert_refused("assay 0.1.0 started it", "0.1.0's `assay report --out DIR`")
    assert redis.lines() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--cluster redis://:s3cret@127.0.0.1:1", "must end in /NAME"),
        ("--cluster redis://:s3cret@127.0.0.1:1/../", "must end in /NAME"),
        ("--cluster redis://me:1/s3cret@127.0.0.1:1/a", "must end in /NAME"),
        ("--cluster redis://:s3cret@127.0.0.1:port/a", "expected redis://"),
        ("--cluster redis://:s3cret%00@127.0.0.1:1/a", "expected redis://"),
        ("--cluster http://:s3cret@127.0.0.1:1/a", "expected redis://"),
        ("--cluster redisss://:s3cret@127.0.0.1:1/a", "rediss:// for TLS"),
        ("--clutser=redis://:s3cret@127.0.0.1:1/a", "unknown flag --clutser"),
        ("redis://:s3cret@127.0.0.1:1/a", "must follow the flag"),
        ("", "needs --cluster"),
    ],
)
def test_a_bad_url_is_not_repeated(space, words, cause):
    run = space.run("report", "Test.sol", *words.split())
    run.assert_refused(cause)
    assert "s3cret" not in run.stderr


def test_a_message_names_a_secrets_variable(space, redis, monkeypatch):
    made_up = KEYS["red"].hex()
    monkeypatch.setenv("PRIVATE_KEY", f"0x{made_up}")
    source = space.source("""
        interface Vm { function envUint(string calldata) external view returns (uint); }
        contract Lock { uint key = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).envUint("PRIVATE_KEY");
            function open(uint k) public view { assert(k != key); } }""")
    space.fuzz(source, mode="assertion", cluster=redis.url).only_finding()
    (finding,) = redis.messages("finding")
    assert finding["calls"][-1]["data"][1] == {"variable": "PRIVATE_KEY", "as": "number"}
    assert made_up[:16] not in "".join(redis.lines())
    other = space.fuzz(source, mode="assertion", cluster=redis.url, calls=1, out="other")
    assert "open($PRIVATE_KEY)" in other.only_finding()["steps"][-1]
