/* The shell command that runs a sample outside the engine. */
#include "analysis/explore/findings.h"
#include "binary/linux/target.h"
#include <string.h>

#define SETUP_LIBRARY "proviso-setup.so"

/* One word for bash, in printable ASCII. */
static void append_word(GString *command, const char *word) {
  const bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:,@")];
  if (command->len) g_string_append_c(command, ' ');
  g_autofree char *escaped = g_strescape(word, "\"");
  g_autofree char *quoted = g_shell_quote(word);
  if (is_plain || g_str_equal(escaped, word)) {
    g_string_append(command, is_plain ? word : quoted);
    return;
  }
  g_autoptr(GString) inside = g_string_new(escaped);
  g_string_replace(inside, "'", "\\'", 0);
  g_string_append_printf(command, "$'%s'", inside->str);
}

static char *string_of(const Sample *sample, unsigned position) {
  const Span text = sample_part(sample, position);
  return g_strndup((const char *)sample->bytes->data + text.start, text.length);
}

static void append_environment(GString *command, const ProgramUnderTest *subject, const Sample *sample) {
  unsigned position = sample->form->argument_count;
  for (const char *const *variable = subject->environment; *variable; variable++) {
    g_autofree char *value = strchr(*variable, '=') ? NULL : string_of(sample, position++);
    g_autofree char *setting = g_strconcat(*variable, value ? "=" : NULL, value, NULL);
    if (!command->len) append_word(command, "env");
    append_word(command, setting);
  }
}

static GString *program_command(const ProgramUnderTest *subject, const Arch *arch, const Sample *sample,
                                const char *input) {
  GString *command = g_string_new(NULL);
  append_environment(command, subject, sample);
  if (arch->processor != PROCESSOR_X86_64) {
    append_word(command, arch->processor == PROCESSOR_ARM ? "qemu-arm" : "qemu-aarch64");
    append_word(command, "-L");
    append_word(command, target_sysroot(arch, subject->sysroot));
  }
  if (subject->setup) {
    append_word(command, arch->processor == PROCESSOR_X86_64 ? "env" : "-E");
    append_word(command, "LD_PRELOAD=./" SETUP_LIBRARY);
  }
  append_word(command, subject->command[0]);
  unsigned position = 0;
  for (const char *const *word = subject->command + 1; *word; word++) {
    g_autofree char *explored = g_str_equal(*word, ARGUMENT_MARK) ? string_of(sample, position++) : NULL;
    g_autoptr(GString) text = g_string_new(explored ? explored : *word);
    if (!explored && input) g_string_replace(text, FILE_MARK, input, 0);
    append_word(command, text->str);
  }
  g_string_append(command, " <");
  append_word(command, input && !sample->form->has_file && !subject->network ? input : "/dev/null");
  return command;
}

static void append_peer(GString *command, const json_t *network, const char *input) {
  const char *protocol = result_string(network, "protocol"), *address = result_string(network, "address");
  const int port = (int)json_integer_value(json_object_get(network, "port"));
  g_autoptr(GString) file = g_string_new(NULL);
  append_word(file, input);
  if (g_strcmp0(result_string(network, "role"), "client") != 0) {
    g_string_append_printf(command, " & sleep 1; cat %s > /dev/%s/%s/%d", file->str, protocol, address, port);
    return;
  }
  g_autofree char *server = g_strdup_printf("nc -lN%s %s %d < %s & sleep 1; ",
                                            g_strcmp0(protocol, "udp") ? "" : "u", address, port, file->str);
  g_string_append(g_string_prepend(command, server), " & sleep 1");
}

void finding_add_command(json_t *finding, const ProgramUnderTest *subject, const Arch *arch,
                         const Sample *sample) {
  const char *input = result_string(finding, "input"), *actions = result_string(finding, "actions");
  const json_t *network = input ? json_object_get(finding, "network") : NULL;
  g_autoptr(GString) command = program_command(subject, arch, sample, input);
  if (network) append_peer(command, network, input);
  if (actions) append_word(g_string_append(command, network ? "; xdotool" : " & sleep 1; xdotool"), actions);
  if (network || actions) g_string_append(command, "; wait $!");
  if (actions) {
    g_autofree char *inner = g_strdup(command->str);
    g_string_printf(command, "xvfb-run -a -s '-screen 0 %dx%dx24' bash -c", SCREEN_WIDTH, SCREEN_HEIGHT);
    append_word(command, inner);
  }
  if (subject->setup) {
    g_autoptr(GString) build = g_string_new(arch->processor == PROCESSOR_X86_64 ? "cc" : "\"$CC\"");
    append_word(g_string_append(build, " -shared -fPIC -Wl,-init,setup -o " SETUP_LIBRARY " -xc - <"),
                subject->setup);
    g_string_prepend(command, g_string_append(build, "; ")->str);
  }
  json_object_set_new(finding, "command", result_text("%s", command->str));
}
