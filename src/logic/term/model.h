/* Values for variables and arrays. A model is total: whatever it does not mention has a default. */
#pragma once
#include "logic/term/term.h"

typedef struct Model Model;

Model *model_new(Terms *terms);
Model *model_copy(const Model *model);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* In place of a variable it also takes a read, table or binder, whose meaning it then overrides. */
void model_set(Model *model, Term variable, uint64_t value);
void model_set_constant(Model *model, Term variable, Term constant); /* of any width */
void model_set_number(Model *model, Term variable, const mpz_t value);
bool model_sets(const Model *model, Term variable);
void model_set_byte(Model *model, Array array, uint64_t address, uint8_t value);
uint8_t model_byte(const Model *model, Array array, uint64_t address);

void model_copy_variable(Model *model, const Model *source, Term variable);

/* Takes every byte that `source` sets in the array. */
void model_copy_array(Model *model, const Model *source, Array array);

/* The constant that the term has, or NO_TERM if a binder ranges too far to be evaluated. */
Term model_evaluate(const Model *model, Term term);

/* The same for a term of at most 64 bits, building no term; 0 where model_evaluate gives none. */
uint64_t model_word(const Model *model, Term term);

/* Whether a term of width 1 can be evaluated, and is true. */
bool model_satisfies(const Model *model, Term formula);

/* The same for a model that is only worth a try: false if its binders take more steps than these. */
bool model_satisfies_within(const Model *model, Term formula, uint64_t steps);
