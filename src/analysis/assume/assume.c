#include "analysis/assume/assume.h"
#include "automata/assume/reasoning.h"
#include "automata/assume/weakest.h"
#include "automata/lts/write.h"
#include "base/result.h"

typedef struct {
  FspModel *model;
  const AssumeOptions *options;
  Effort effort;
  Network *component;
  Alphabet *interface;
} Request;

/* Keeps the chosen parts and the properties, with what they share with the other parts as the interface. */
static bool split_off_environment(Request *request, GError **error) {
  const Network *whole = request->component;
  g_autofree bool *chosen = network_select(whole, request->options->components, error);
  if (!chosen) return false;
  if (whole->low)
    return error_set(error, "a target with priorities cannot be split into a component and its environment");
  Network *component = network_new();
  g_autoptr(Alphabet) outside = alphabet_new();
  for (size_t i = 0; i < whole->count; i++)
    if (chosen[i] || lts_is_property(whole->parts[i].lts))
      network_add(component, whole->parts[i].name, whole->parts[i].lts);
    else
      alphabet_add_all(outside, whole->parts[i].lts->alphabet);
  g_autoptr(Alphabet) inside = network_alphabet(component);
  request->interface = alphabet_intersection(inside, outside);
  network_free(request->component);
  request->component = component;
  return true;
}

static bool read_interface(Request *request, GError **error) {
  const Labels *labels = fsp_labels(request->model);
  g_autoptr(Alphabet) listed = fsp_set(request->model, request->options->interface, error);
  if (!listed) return false;
  g_autoptr(Alphabet) all = network_alphabet(request->component);
  alphabet_free(request->interface);
  request->interface = alphabet_matching(all, listed, labels);
  FOR_EACH_LABEL (label, listed) {
    if (alphabet_has(all, label)) continue;
    g_autoptr(Alphabet) single = alphabet_new();
    alphabet_add(single, label);
    g_autoptr(Alphabet) matching = alphabet_matching(all, single, labels);
    if (!alphabet_size(matching))
      return error_set(error, "the interface names %s, which is no action of the component or its properties",
                       labels_name(labels, label));
  }
  return true;
}

static bool prepare(Request *request, const char *target, GError **error) {
  const AssumeOptions *options = request->options;
  if (!g_regex_match_simple("^(?!(STOP|END|ERROR)$)[A-Z][A-Za-z0-9_]*$", options->name,
                            G_REGEX_DOLLAR_ENDONLY, 0))
    return error_set(error, "'%s' cannot be the name of a process", options->name);
  if (options->output && !lts_check_format(options->output, error)) return false;
  request->component = fsp_network(request->model, target, &request->effort, error);
  if (!request->component || (*options->components && !split_off_environment(request, error))) return false;
  if (options->interface) return read_interface(request, error);
  if (!request->interface)
    request->interface = network_visible(request->component, fsp_labels(request->model));
  return true;
}

/* The plain search must agree that the component cannot fail under the assumption, or can whatever it is
 * offered. */
static bool is_confirmed(Request *request, const Lts *assumption) {
  g_autoptr(Lts) environment = assumption->initial == STATE_ERROR
                                   ? lts_from_trace(&(Trace){0}, request->interface)
                                   : lts_ref(assumption);
  g_autoptr(Network) closed = network_with(request->component, "", environment);
  g_auto(Trace) trace = {0};
  return network_find_error(closed, &request->effort, &trace) ==
         (assumption->initial == STATE_ERROR ? OUTCOME_VIOLATED : OUTCOME_HOLDS);
}

static Lts *find_assumption(Request *request, json_t *result) {
  /* Priorities are resolved within the component, before it meets an environment. */
  if (request->component->low) {
    g_autoptr(Lts) whole = network_compose(request->component, &request->effort);
    if (!whole) return NULL;
    network_free(request->component);
    network_add(request->component = network_new(), "", whole);
  }
  json_object_set_new(result, "method", json_string(request->options->learn ? "learn" : "direct"));
  if (!request->options->learn)
    return weakest_assumption_direct(request->component, request->interface, &request->effort);
  LearnerCounts counts;
  Lts *assumption =
      weakest_assumption_learned(request->component, request->interface, &request->effort, &counts);
  learner_counts_report(counts, result);
  return assumption;
}

static bool report(Request *request, json_t *result, GError **error) {
  const AssumeOptions *options = request->options;
  const Labels *labels = fsp_labels(request->model);
  g_autoptr(Lts) assumption = find_assumption(request, result);
  const bool is_known = assumption && is_confirmed(request, assumption);
  json_object_set_new(result, "largest_state_space", json_integer((json_int_t)request->effort.largest));
  if (!is_known) {
    json_object_set_new(result, "reason",
                        json_string(request->effort.stop ? effort_reason(&request->effort)
                                                         : "the assumption failed its check"));
    return true;
  }
  const bool is_false = assumption->initial == STATE_ERROR;
  result_set_verdict(result, is_false ? VERDICT_NONE : VERDICT_PROVED);
  json_object_set_new(result, "environments",
                      json_string(is_false                         ? "none"
                                  : assumption_is_true(assumption) ? "all"
                                                                   : "some"));
  if (is_false) {
    json_object_set_new(result, "reason",
                        json_string("the property holds in no environment: the component can fail without "
                                    "any action of the interface"));
    return true;
  }
  g_autofree char *fsp = lts_to_fsp(assumption, labels, options->name);
  json_object_set_new(result, "automaton", lts_to_json(assumption, labels));
  json_object_set_new(result, "fsp", result_text("%s", fsp));
  if (options->output) json_object_set_new(result, "output", result_text("%s", options->output));
  return !options->output || lts_write(assumption, labels, options->name, options->output, error);
}

json_t *assume_model(FspModel *model, const AssumeOptions *options, GError **error) {
  Request request = {model, options, .effort = effort_start(options->budget, options->memory)};
  const char *target = options->target ? options->target : fsp_default_target(model);
  json_auto_t *result = result_new(target, VERDICT_UNKNOWN);
  bool answered = prepare(&request, target, error);
  if (answered) {
    answered = report(&request, result, error);
  } else if (request.effort.stop) {
    json_object_set_new(result, "reason", json_string(effort_reason(&request.effort)));
    g_clear_error(error);
    answered = true;
  }
  fsp_report_warnings(model, result);
  network_free(request.component);
  alphabet_free(request.interface);
  return answered ? json_incref(result) : NULL;
}
