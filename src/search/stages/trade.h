// A trade: borrow one of a pool's tokens, buy the other, make a few calls, and sell again. Its amounts are parts of
// balances, worked out as it runs, so that it still makes sense after any change. Running it gives ordinary calls.
#pragma once

#include "search/executor.h"

enum { MOVE_LIMIT = 6, MOVE_AMOUNTS = 4, LEVERAGE_LIMIT = 128, ROUND_LIMIT = 48 };

typedef enum Side { SIDE_BORROWED, SIDE_BOUGHT } Side;

// A part of what the attacker, or the pool, holds of one of the two tokens.
typedef struct Amount {
    double part; // up to 1; 0 to leave the argument as it is
    Side side;
    bool is_pools;
} Amount;

typedef enum MoveKind {
    MOVE_CALL,
    MOVE_SWAP,   // sells the first amount
    MOVE_BOUNCE, // sends it to the pool and skims it back, which a token takes for a sale and a purchase
} MoveKind;

typedef struct Move {
    MoveKind kind;
    Call call;
    Amount amounts[MOVE_AMOUNTS]; // for the first words of the arguments
} Move;

typedef struct Trade {
    Sequence start;          // what leads to the state that it begins in
    Address pool, tokens[2]; // by Side
    double leverage;         // the loan, in times the pool's reserve
    double stake;            // the part of it that buys at first
    bool invents;            // the loan may be more than holders could lend
    bool waits;              // for the next block before it sells
    Move moves[MOVE_LIMIT];
    size_t move_count;
    size_t looped, rounds; // so many of the first moves are made so many times
} Trade;

typedef struct TradeResult {
    bool has_run;
    double profit;    // in times the pool's reserve
    double damage;    // the part of their value that the pool's shares lost
    uint64_t effects; // a bit for each function whose call changed something
} TradeResult;

// Runs it in the replayer, whose runner then holds its calls. Their data is in the scratch arena. A token that
// cannot be borrowed gets a warning, unless it is among the `unlent`.
TradeResult trade_run(Executor *ex, const Trade *trade, Map *unlent);
