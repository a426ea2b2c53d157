/* Reduces a thread to what loop inference compares: its launches, waits and ranges. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/meaning.h"
#include "analysis/repeats.h"

typedef ARRAY(Token) TokenArray;

typedef struct {
    uint32_t symbol, stem;
    uint16_t traits;
    bool known, is_token, is_iteration, is_network, is_backward;
} NameFacts;

/* Set `analysis` and the meanings' trace and rules, and zero the rest. */
typedef struct {
    const Analysis *analysis;
    Meanings meanings;
    NameFacts *facts[EVENT_KIND_COUNT]; /* by name */
    size_t names;                       /* the strings that events can have */
    Pool symbols;
} Tokenizer;

const NameFacts *name_facts(Tokenizer *tokenizer, const Event *event);
/* Replaces `tokens` with the thread's. */
void tokenize_thread(Tokenizer *tokenizer, uint32_t track, TokenArray *tokens);
void tokenizer_free(Tokenizer *tokenizer);
