#include "analysis/conform/conform.h"
#include "analysis/interface/prover.h"
#include "analysis/system/models_private.h"
#include "analysis/verify/verify.h"

json_t *model_verify(const char *path, const char *target, unsigned jobs, Budget *budget, GError **error) {
  g_autoptr(Labels) labels = labels_new();
  g_autoptr(FspModel) model = fsp_read(path, labels, NULL, error);
  return model
             ? verify_model(model, &(VerifyOptions){.target = target, .jobs = jobs, .budget = budget}, error)
             : NULL;
}

json_t *model_conform(Subject *subject, const Design *design, Budget *budget, GError **error) {
  const ProtocolOptions options = {design->model, design->assumption, design->property, design->actions};
  g_autoptr(Protocol) protocol = protocol_read(&options, subject->contracts, error);
  const ConformRequest request = {.other = design->other,
                                  .object = design->object,
                                  .errors = (const char *const[]){NULL},
                                  .depth = DEFAULT_DEPTH};
  json_auto_t *results = json_array();
  return protocol && conform_check(subject, protocol, &request, budget, results, error) ? json_incref(results)
                                                                                        : NULL;
}
