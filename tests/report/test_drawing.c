#include "report/drawing.h"
#include "support/unit.h"
#include <string.h>

/* Two subsystems, each a row of components, between an input and each other. */
static char *draw_architecture(int components) {
  json_auto_t *diagram = json_loads(
      "{\"nodes\": [{\"name\": \"in\"}, {\"name\": \"left\", \"verdict\": \"proved\"},"
      "{\"name\": \"right\", \"label\": \"<b>\\\\N\", \"verdict\": \"violated\"}],"
      "\"edges\": [[\"in\", \"raw\", \"left\"], [\"c0\", \"across\", \"c1\"], [\"c0\", \"within\", \"c2\"]]}",
      0, NULL);
  for (int i = 0; i < components; i++)
    json_array_append_new(json_object_get(diagram, "nodes"),
                          json_pack("{s:o, s:s, s:s}", "name", result_text("c%d", i), "parent",
                                    i % 2 ? "right" : "left", "verdict", "bounded"));
  GString *html = g_string_new(NULL);
  append_diagram(html, diagram);
  return g_string_free(html, false);
}

TEST(a_small_architecture_shows_each_component) {
  g_autofree char *html = draw_architecture(4);
  const char *const parts[] = {"c3: bounded", "&lt;b&gt;\\N: violated", ">raw<", ">within<", "#fbf0c4"};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) assert_non_null(strstr(html, parts[i]));
}

TEST(a_large_one_shows_its_subsystems_and_the_wires_between_them) {
  g_autofree char *html = draw_architecture(1000);
  assert_true(strstr(html, "left: proved") && strstr(html, ">across<"));
  assert_false(strstr(html, "bounded") || strstr(html, ">within<"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_small_architecture_shows_each_component),
      cmocka_unit_test(a_large_one_shows_its_subsystems_and_the_wires_between_them)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
