/* Chooses the summaries that go into the patch. */
#include "analysis/loops/cases_private.h"
#include "analysis/loops/patch/patch.h"
#include "base/diff.h"
#include <errno.h>
#include <unistd.h>

/* The file with all that can be patched, or NULL. A loop whose patch does not compile is left out. */
static GString *apply_patches(const Survey *survey, const Source *source) {
  g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(Extract));
  Case *const end = survey->cases + survey->count;
  for (Case *item = survey->cases; item < end; item++)
    if (item->is_open && !item->withheld) g_array_append_vals(chosen, (Extract[]){case_extract(item)}, 1);
  GString *text =
      chosen->len ? patch_apply(source, (Extract *)(void *)chosen->data, chosen->len, NULL) : NULL;
  if (text) return text;
  g_array_set_size(chosen, 0);
  for (Case *item = survey->cases; item < end; item++) {
    if (!item->is_open || item->withheld) continue;
    g_autoptr(GError) error = NULL;
    g_array_append_vals(chosen, (Extract[]){case_extract(item)}, 1);
    GString *further = patch_apply(source, (Extract *)(void *)chosen->data, chosen->len, &error);
    if (further && text) g_string_free(text, true);
    if (further) text = further;
    if (further) continue;
    item->withheld = arena_printf(survey->arena, "the patched file would not compile: %s", error->message);
    g_array_set_size(chosen, chosen->len - 1);
  }
  return text;
}

static bool has_namesake(const Survey *survey, const Case *item) {
  for (const Case *other = survey->cases; other < survey->cases + survey->count; other++)
    if (other != item && other->loop->span.start == item->loop->span.start) return true;
  return false;
}

static const char *find_obstacle(const Survey *survey, const Case *item) {
  const char *obstacle = patch_obstacle(item->loop, &item->summary);
  if (obstacle) return obstacle;
  if (has_namesake(survey, item)) return "the file includes itself, and so has it twice";
  for (const Case *other = survey->cases; other < item; other++)
    if (other->is_open && !other->withheld && syntax_within(item->loop->statement, other->loop->statement))
      return "the loop around it is patched; run again for this one";
  return item->loop->needs_c_locale && !survey->options->in_c_locale
             ? "it holds only in the C locale; pass --c-locale if the program keeps to that"
             : NULL;
}

bool cases_patch(const Survey *survey, const Source *source, const Unit *unit, GString *diff,
                 GError **error) {
  for (Case *item = survey->cases; item < survey->cases + survey->count; item++)
    if (item->is_open && !item->withheld) item->withheld = find_obstacle(survey, item);
  g_autoptr(GString) text = apply_patches(survey, source);
  for (Case *item = survey->cases; item < survey->cases + survey->count; item++) {
    if (result_verdict(item->result) != VERDICT_PROVED) continue;
    json_object_set_new(item->result, "patched", json_boolean(!item->withheld));
    if (item->withheld)
      json_object_set_new(item->result, "not_patched_because", result_text("%s", item->withheld));
  }
  if (chdir(survey->home)) return error_at(error, (Place){.file = survey->home}, "%s", g_strerror(errno));
  return !text || diff_append(diff, unit->name, text, error);
}
