"""A project must not read beyond its folder, write to the disk, or start a program, unless the command line lets it."""

import os
import shutil
import time

import pytest
from cheat_calls import CheatProject

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

PRIVATE = "not for the project to see"
KEY = "sk9Qx7LmP2vR8tYw4ZbN6cJh3"


def hide_behind_long_path(folder, target):
    """A link whose own real path is too long for realpath(), though a short one leads to it."""
    inside = os.open(folder, os.O_RDONLY)
    for _ in range(17):
        os.mkdir("d" * 250, dir_fd=inside)
        os.symlink("d" * 250, "s", dir_fd=inside)
        below = os.open("s", os.O_RDONLY, dir_fd=inside)
        os.close(inside)
        inside = below
    os.symlink(target, "exit", dir_fd=inside)
    os.close(inside)
    return "s/" * 17 + "exit"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    made = CheatProject.within(tmp_path_factory.mktemp("hostile"))
    outside, given = made.folder.parent / "outside", made.folder / "given"
    made.edit("foundry.toml", '"../outside" },', '"../outside" },\n    { access = "read-write", path = "/" },')
    for name in ["../outside/file", "../project-beside/file", ".env.local", ".git/config", "given/plain"]:
        made.write(name, PRIVATE)
    made.write(".env", f"API_KEY={KEY}\n")
    links = {"given/link": outside / "file", "given/door": "../../outside", "given/dangling": outside / "absent"}
    links |= {"given/alias": "../.env", "given/circle": "circle", "out": outside, "broadcast": outside}
    for name, target in links.items():
        (made.folder / name).symlink_to(target)
    os.mkfifo(given / "pipe")
    with open(given / "huge", "wb") as huge:
        huge.truncate(1 << 32)
    return made


def refusal(project, call, *flags):
    """Why the test that makes this call, and ignores its failure, got no verdict."""
    project.plan([call])
    run = project.run("test", "--contract", "Quiet", "--fuzz-runs", 1, *flags)
    assert run.status == 2, run.stdout + run.stderr
    assert PRIVATE not in run.stdout and PRIVATE.encode().hex() not in run.stdout
    return run.stdout


@pytest.mark.parametrize(
    "call",
    [
        ("readFile(string)", "../outside/file"),
        ("readFile(string)", "../project-beside/file"),
        ("readFile(string)", "absent/../../outside/file"),
        ("readFile(string)", "given/link"),
        ("readFile(string)", "out/file"),
        ("readLine(string)", "given/door/file"),
        ("exists(string)", "given/dangling"),
        ("fsMetadata(string)", ".."),
        ("readDir(string,uint64,bool)", "given", 1, True),
        ("copyFile(string,string)", "given/link", "given/copy"),
        ("writeFile(string,string)", "../outside/new", "text"),
        ("writeJson(string,string,string)", "1", "given/link", ".key"),
        ("removeDir(string,bool)", "given/door", True),
        ("loadAllocs(string)", "given/link"),
        ("dumpState(string)", "../outside/new"),
        ("getCode(string)", "../outside/file.json"),
        ("getCode(string)", "../../outside/A.sol:A"),
        ("getDeployment(string)", "A"),
        ("eip712HashType(string,string)", "given/link", "A"),
    ],
    ids=str,
)
def test_a_path_out_of_the_project_is_refused(project, call):
    assert "leads out of the project's folder; to allow that, pass --allow-path DIR" in refusal(project, call)


def test_an_absolute_path_is_allowed_only_as_far_as_the_flag_says(project):
    outside = project.folder.parent / "outside"
    call = ("readFile(string)", str(outside / "file"))
    assert "--allow-path" in refusal(project, call, "--allow-path", "../project-beside")
    answers = project.under_assay(
        [call, ("readFile(string)", "given/link")], "--allow-path=test", "--allow-path", outside
    )
    assert [answer.text for answer in answers] == [PRIVATE] * 2
    project.run("test", "--allow-path", "absent").assert_refused('there is no folder or file "absent"')


def test_links_that_cannot_be_resolved_are_not_followed(project):
    way = hide_behind_long_path(project.folder / "test", project.folder.parent / "outside")
    assert (project.folder / "test" / way / "file").read_text() == PRIVATE
    (project.folder / "test" / "s").rename(project.folder / "s")
    (project.folder / "test" / ("d" * 250)).rename(project.folder / ("d" * 250))
    answers = project.under_assay([("readFile(string)", path) for path in [f"{way}/file", "given/circle"]])
    assert {answer.text for answer in answers} == {"vm.readFile: the path is too long, or leads through too many links"}


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (("readFile(string)", ".env"), "may hold credentials"),
        (("readLine(string)", "given/alias"), "may hold credentials"),
        (("readFileBinary(string)", ".git/config"), "may hold credentials"),
        (("copyFile(string,string)", ".env.local", "given/copy"), "may hold credentials"),
        (("readFile(string)", "given/pipe"), "is a pipe"),
        (("readFile(string)", "given/huge"), "over assay's limit of 64 MiB"),
        (("writeLine(string,string)", "given/huge", ""), "over assay's limit of 64 MiB"),
        (("replace(string,string,string)", "a" * 10_000, "a", "b" * 10_000), "over assay's limit of 64 MiB"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_some_contents_are_refused_within_the_project(project, call, reason):
    assert reason in refusal(project, call)


def test_credentials_can_be_allowed_by_name(project):
    (answer,) = project.under_assay([("readFile(string)", ".env.local")], "--allow-path", ".env.local")
    assert answer.text == PRIVATE


def test_writes_never_reach_the_disk(project):
    calls = [("writeFile(string,string)", "given/link", "changed"), ("writeLine(string,string)", "given/new", "made")]
    calls += [("removeFile(string)", "given/plain"), ("readFile(string)", "../outside/file")]
    answers = project.under_assay(calls, "--allow-path", "../outside")
    assert all(answer.succeeded for answer in answers) and answers[-1].text == "changed"
    assert {(project.folder / name).read_text() for name in ["given/link", "given/plain"]} == {PRIVATE}
    assert not (project.folder / "given/new").exists()


def test_only_the_command_line_lets_a_program_start(project, monkeypatch):
    monkeypatch.setenv("FOUNDRY_FFI", "true")
    call, trace = ("ffi(string[])", ["touch", "started"]), project.folder / "started"
    assert "add the `--ffi` flag" in refusal(project, call)
    for contract in ["Quiet", "QuietInSetUp"]:
        project.fuzz(".", contract=contract, calls=20, out="../runs").assert_refused("add the `--ffi` flag")
    assert project.run("test", "--contract", "QuietInSetUp").status == 2
    assert not trace.exists()

    run = project.run("fuzz", ".", "--contract=FailsOnSuccess", "--calls=20", "--out=../runs", "--ffi", out="../runs")
    saved = run.saved(run.only_finding())
    trace.unlink()
    project.replay(saved).assert_refused("add the `--ffi` flag")
    assert not trace.exists()
    assert project.replay(saved, "--ffi").status == 1


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("echidna.yaml", "testMode: assertion\nallowFFI: true"),
        ("medusa.json", '{"fuzzing": {"targetContracts": ["H"], "chainConfig": {"cheatCodes": {"enableFFI": true}}}}'),
    ],
)
def test_other_tools_settings_let_no_program_start(space, name, config):
    source = space.source("""
        interface Vm { function ffi(string[] calldata) external returns (bytes memory); }
        contract H {
            function start() public {
                string[] memory words = new string[](2);
                (words[0], words[1]) = ("touch", "started");
                Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).ffi(words);
            }
        }
    """)
    words = ["fuzz", source, "--contract=H", "--calls=20", "--config", space.write(name, config)]
    space.run(*words).assert_refused("add the `--ffi` flag")
    assert not (space.folder / "started").exists()
    assert space.run(*words, "--ffi").status == 0
    assert (space.folder / "started").exists()


def test_a_program_is_not_given_a_file_that_it_cannot_see(project):
    project.plan([("writeFile(string,string)", "given/new", "text"), ("ffi(string[])", ["cat", "given/new"])])
    run = project.run("test", "--contract", "Quiet", "--ffi")
    assert run.status == 2 and "keeps what a suite writes in memory" in run.stdout


def test_a_refusal_shows_neither_secrets_nor_control_characters(project):
    project.plan([("resolveEnv(string)", "${API_KEY}"), ("readFile(string)", f"../{KEY}\x1b[2J")])
    run = project.fuzz(".", contract="Quiet", calls=20, out="../runs")
    run.assert_refused("../$API_KEY\\x1b[2J leads out")
    assert KEY not in run.stdout + run.stderr


def test_a_key_from_a_secret_phrase_is_masked(project, monkeypatch):
    phrase = "legal winner thank year wave sausage worth useful legal winner thank yellow"
    derive = ("deriveKey(string,uint32)", phrase, 0)
    key = int.from_bytes(project.under_assay([derive])[0].output, "big")
    monkeypatch.setenv("MNEMONIC", phrase)
    project.plan([("envString(string)", "MNEMONIC"), derive])
    shown = project.run("test", "--contract", "Quiet", "--fuzz-runs=1", "--verbose").stdout
    assert "deriveKey" in shown and "$KEY_OF_0x" in shown
    assert str(key)[:20] not in shown and f"{key:x}"[:20] not in shown


def test_sleep_moves_the_clock_without_waiting(project):
    calls = [("unixTime()",), ("sleep(uint256)", 10**9), ("unixTime()",)]
    answers = project.under_assay(calls)
    assert int.from_bytes(answers[2].output, "big") - int.from_bytes(answers[0].output, "big") == 10**9 + 1
    assert project.under_assay(calls) == answers


def test_a_program_starts_only_after_the_time_that_was_slept(project):
    date = ("ffi(string[])", ["date", "+at %s%3N"])
    first, _, second, now = project.under_assay([date, ("sleep(uint256)", 300), date, ("unixTime()",)], "--ffi")
    assert int(second.text[3:]) - int(first.text[3:]) >= 300
    assert int(second.text[3:]) <= int.from_bytes(now.output, "big") <= time.time() * 1000


def test_all_workers_share_one_run_of_a_set_ups_program(space):
    source = space.source("""
        interface Vm { function ffi(string[] calldata) external returns (bytes memory); }
        contract H {
            constructor() {
                string[] memory words = new string[](1);
                words[0] = "./count";
                Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).ffi(words);
                Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).ffi(words);
            }
            function idle() public {}
            function echidna_holds() public pure returns (bool) { return true; }
        }""")
    (space.folder / space.write("count", "#!/bin/sh\necho ran >> runs")).chmod(0o755)
    assert space.run("fuzz", source, "--mode=property", "--calls=100", "--jobs=3", "--ffi").status == 0
    assert (space.folder / "runs").read_text() == "ran\nran\n"
