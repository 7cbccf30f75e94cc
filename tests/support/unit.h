/* cmocka, with the headers that must precede it. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Defines a test case that has no fixture. */
#define TEST(name) static void name(void **unused __attribute__((unused)))
