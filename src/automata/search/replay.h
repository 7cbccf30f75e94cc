/* Follows a trace in each part of a network, without regard to priorities. The parts have no unnamed silent
 * steps. */
#pragma once
#include "automata/search/network.h"

typedef struct {
  size_t followed; /* how many of the labels the parts can take */
  size_t to_error; /* after how many a part can first be in ERROR, or SIZE_MAX */
  size_t culprit;  /* that part */
  bool must_fail;  /* some part has no way along the trace but to ERROR */
} Replay;

Replay network_replay(const Network *network, const Trace *trace);
