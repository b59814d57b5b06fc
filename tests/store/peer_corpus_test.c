#include "store/peer_corpus.h"

#include "project/workspace.h"
#include "sandbox/print/names.h"
#include "sandbox/run.h"
#include "sandbox/setup/genesis.h"

static const char SOURCE[] = PRAGMA "contract Bank {\n"
                                    "  struct Pair { int8 low; bytes2 tag; }\n"
                                    "  function set(uint8 a) external payable {}\n"
                                    "  function set(uint256 a) external {}\n"
                                    "  function mix(Pair calldata p, string calldata s, address[] calldata a,\n"
                                    "               bool[1] calldata b, bytes calldata c) external {}\n"
                                    "  receive() external payable {}\n"
                                    "}\n";

// Single quotes stand for double ones.
static void put(Workspace *space, const char *path, const char *json) {
    char *text = arena_string(&space->arena, json);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    put_file(path, text);
}

// Compares the calls after each deployment, a line each, with "--" after each sequence.
static void assert_imports(Workspace *space, const char *path, const char *expected) {
    put_file("Bank.sol", SOURCE);
    const Project *project = LOAD(space, "Bank.sol");
    Subject *subject = subject_of_audit(project, (Contracts){(const Contract *[]){contract_called(space, "Bank")}, 1},
                                        SCOPE_CONTRACT, &space->error);
    Sandbox *sandbox = sandbox_new(subject, &space->error);
    Exchange exchange;
    exchange_init(&exchange);
    peer_corpus_import(path, subject, &exchange);
    Text text = {0};
    size_t cursor = 0;
    for (Shared shared; exchange_next(&exchange, &space->arena, &cursor, &shared);) {
        sandbox_reset(sandbox);
        FOR_EACH (call, &shared.sequence) {
            assert_int_equal(sandbox_run(sandbox, call).status, STATUS_SUCCESS);
            if (function_is_constructor(call->function)) continue;
            names_print_step(&text, sandbox, call);
            text_printf(&text, " %s\n", call->function->abi->signature);
        }
        text_add(&text, "--\n");
    }
    exchange_free(&exchange);
    sandbox_free(sandbox);
    subject_free(subject);
    assert_string_equal(text_finish(&text, &space->arena), expected);
}

#define MIX " mix((int8,bytes2),string,address[],bool[1],bytes)\n"

WORKSPACE_TEST(reads_echidna) {
    put(space, "corpus/coverage/1.txt",
        "[{'call':{'tag':'NoCall'},'src':'0x10000','dst':'0xea72','value':'0x0','delay':['0x3c','0x1']},"
        "{'call':{'tag':'SolCall','contents':['set',[{'tag':'AbiUInt','contents':[256,'7']}]]},"
        "'src':'0x20000','dst':'0xea72','value':'0x0','delay':['0x3c','0x1']},"
        "{'call':{'tag':'SolCall','contents':['gone',[]]},'src':'0x20000','dst':'0xea72'},"
        "{'call':{'tag':'SolCall','contents':['mix',["
        "{'tag':'AbiTuple','contents':[{'tag':'AbiInt','contents':[8,'-3']},"
        "{'tag':'AbiBytes','contents':[2,'\\'\\\\200\\\\&1\\'']}]},"
        "{'tag':'AbiString','contents':'\\'a\\\\\\'b\\''},"
        "{'tag':'AbiArrayDynamic','contents':[{'tag':'AbiAddressType'},[{'tag':'AbiAddress','contents':'0xea72'}]]},"
        "{'tag':'AbiArray','contents':[1,{'tag':'AbiBoolType'},[{'tag':'AbiBool','contents':true}]]},"
        "{'tag':'AbiBytesDynamic','contents':'\\'\\\\NUL\\\\SOH\\\\SO\\\\&H\\\\DEL\\\\n\\''}]]},"
        "'src':'0x10000','dst':'0xea72'}]");
    put(space, "corpus/reproducers/2.txt",
        "\xef\xbb\xbf[{'_call':{'tag':'SolCall','contents':['',[]]},'_src':'0x10000','_dst':'0xea72',\r\n"
        "'_value':'0x5','_delay':['0x0','0x0']}]");
    put(space, "corpus/covered.1.txt", "*r | contract Bank {");
    put(space, "corpus/coverage/0.txt", "[{'call':");
    assert_imports(space, "corpus",
                   "(after 2 minutes and 2 blocks)\nbob: Bank.set(7) set(uint256)\n"
                   "alice: Bank.mix((-3, 0xc831), \"a\\\"b\", [Bank], [true], 0x00010e487f0a)" MIX "--\n"
                   "alice: Bank.receive{value: 5 wei}() receive\n--\n");
}

WORKSPACE_TEST(reads_medusa) {
    put(space, "corpus/call_sequences/mutable/1.json",
        "[{'call':{'from':'0x10000','to':'0xA647','value':'0x0','dataAbiValues':{'methodName':'mix','inputValues':"
        "[{'tag':'beef','low':'-128'},'a\\u0000',['0xA647'],[false],'00ff']}},"
        "'blockNumberDelay':1,'blockTimestampDelay':2},"
        "{'call':{'from':'0x20000','to':'0xA647','value':'0x9',"
        "'dataAbiValues':{'methodSignature':'set(uint8)','inputValues':['4']}}},"
        "{'call':{'from':'0x20000','to':null,'data':'0x00'}}]");
    assert_imports(space, "corpus",
                   "(after 2 seconds and 1 block)\n"
                   "alice: Bank.mix((-128, 0xbeef), \"a\\x00\", [Bank], [false], 0x00ff)" MIX
                   "bob: Bank.set{value: 9 wei}(4) set(uint8)\n--\n");
}

#define SET_1 "'0x60fe47b10000000000000000000000000000000000000000000000000000000000000001'"

WORKSPACE_TEST(reads_foundry) {
    put(space, "saved/failure",
        "{'call_sequence':[{'warp':'0x36','roll':null,'sender':'0xc208','addr':'0x5615','calldata':" SET_1 "},"
        "{'sender':'0xad5d','addr':'0x5615','calldata':" SET_1 "}],'settings':{}}");
    put(space, "saved/run.json", "[{'sender':'0x20000','target':'0x5615','calldata':" SET_1 "}]");
    assert_imports(space, "saved",
                   "(after 54 seconds)\ndeployer: Bank.set(1) set(uint256)\nalice: Bank.set(1) set(uint256)\n--\n"
                   "bob: Bank.set(1) set(uint256)\n--\n");
}

WORKSPACE_TEST(takes_nothing_from_a_missing_path) {
    assert_imports(space, "absent", "");
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_WORKSPACE(reads_echidna), IN_WORKSPACE(reads_medusa),
                                       IN_WORKSPACE(reads_foundry), IN_WORKSPACE(takes_nothing_from_a_missing_path)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
