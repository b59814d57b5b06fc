#include "evm/view_table.h"

void view_table_free(Views *views) {
    for (size_t i = 0; views->items && i < VIEW_COUNT; i++) vector_free(&views->items[i].storage);
    free(views->items);
    vector_free(&views->slots);
    vector_free(&views->accounts);
    *views = (Views){.listing = views->listing};
}

NEVER_INLINE void view_table_note_account(Views *views, Account *account) {
    if (views->accounts.count <= VIEW_READ_LIMIT) *vector_add(&views->accounts) = (AccountRead){account, account->code};
}
