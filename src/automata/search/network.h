/* Named automata that run side by side, and synchronise on the labels that their alphabets share. */
#pragma once
#include "automata/search/system.h"
#include "base/error.h"

typedef struct {
  char *name;
  Lts *lts;
} Part;

typedef struct {
  Part *parts;
  size_t count;
  Alphabet *low;    /* the labels of low priority, or NULL */
  Alphabet *hidden; /* the labels that the parts share, but that an observer does not see; or NULL */
} Network;

Network *network_new(void);
void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

/* These add references of their own. */
void network_add(Network *network, const char *name, const Lts *lts);
void network_add_all(Network *network, const Network *other);

/* A copy of the parts, with one more. */
Network *network_with(const Network *network, const char *name, const Lts *lts);

/* Marks the parts that the NULL-terminated names stand for: "u.1:USER" has that name, and also "u.1", "u[1]",
 * "u" and "USER". It is an error if a name fits no part. */
bool *network_select(const Network *network, const char *const *names, GError **error);

Alphabet *network_alphabet(const Network *network);

/* The alphabet without hidden and internal labels. */
Alphabet *network_visible(const Network *network, const Labels *labels);

/* Gives each part's silent steps an internal label of their own, so that a trace tells who took them. */
void network_name_silent_steps(Network *network, Labels *labels);

/* Replaces each of the labels by a new internal one, which no other network has. */
void network_internalise(Network *network, const Alphabet *private, Labels *labels);

/* A network is at END when all parts that can end have, provided that there are some, and that the others
 * have no visible action outside their alphabets. This writes that rule into the parts: afterward, either all
 * can end or none can, which is what product_new() goes by. */
void network_settle_ends(Network *network, const Labels *labels);

/* The product under the network's priorities. The network must outlive it. */
System *network_system(Arena *arena, const Network *network);

/* That product, explicitly, with the labels as the parts have them. */
Lts *network_compose(const Network *network, Effort *effort);

/* The same as one process, in which what is hidden has become tau. */
Lts *network_flatten(const Network *network, const Labels *labels, Effort *effort);
