/* Lets a program that is linked with newlib run as a Linux process under qemu-arm. Only its exit status
 * shows. */
int main(void);
int puts(const char *text) { return !text; }

void _start(void) {
  register int status __asm__("r0") = main();
  __asm__ volatile("movs r7, #1\n\tsvc #0" : : "r"(status));
}
