"""Scanning loops put together at random from the parts that C offers, for tests/analysis/loops/fixtures/compare.c."""

CHARACTERS = ["' '", r"'\t'", "','", "':'", "'/'", "'='", "'0'", "'a'", r"'\\'", "'?'", r"'\377'", "0x80", "c", "wide"]
INDEX_TYPES = ["int", "int", "unsigned", "size_t", "size_t", "long", "short"]


def test_of(draw, character):
    def atom():
        return draw.choice([f"{character} == {draw.choice(CHARACTERS)}"] * 5 + [
            f"isdigit((unsigned char){character})", f"isspace((unsigned char){character})", f"({character} >= 'a' && {character} <= 'z')",
            f"{character} < 0", f"({character} & 0x80)", f'({character} && strchr("+-.", {character}))'])
    return "(" + " || ".join(atom() for _ in range(draw.choice([1, 1, 1, 2, 3]))) + ")"


def forward(draw, at, here, step, bounds):
    test, bound = test_of(draw, here), draw.choice([here, here, f"{here} != '\\0'", *bounds])
    goes_on = draw.choice([test, f"!{test}", f"!{test}"])
    extra = draw.choice(["", "", "", "count++;", "count--;", f"last = {here};"])
    action = draw.choice(["break;", "break;", f"return {at};", "return -7;", "goto out;", "{ count = 1; break; }", f"{{ {step}; break; }}",
                          f"count = {at};", "count = 1;", f"{{ s[{at}] = '#'; break; }}", f"{{ s[{at}] = '#'; count++; break; }}", "continue; else break;"])
    return draw.choice([f"while ({bound} && {goes_on}) {{ {extra} {step}; }}",
                        f"for (; {bound}; {step}) {{ {extra} if ({test}) {action} }}",
                        f"for (; {bound}; {step}) if ({test}) {action}",
                        f"if ({bound}) do {step}; while ({bound} && {goes_on});",
                        f"for (;;) {{ if (!({bound})) break; last = {here}; {step}; if ({test_of(draw, 'last')}) break; }}"])


def backward(draw, at, before, step, floor):
    test = test_of(draw, before)
    return draw.choice([f"while ({floor} && !{test}) {step};", f"while ({floor} && {test}) {step};",
                        f"for (; {floor}; {step}) if ({test}) return {at};"])


def body_of(draw):
    element, index = draw.choice(["char", "char", "const char", "unsigned char"]), draw.choice(INDEX_TYPES)
    length, is_backward = draw.choice(["n", "strlen(s)", "strlen(s)"]), draw.random() < 0.2
    start = length if is_backward else draw.choice(["0", "0", "n / 2"])
    if draw.random() < 0.5:
        setup, at = f"{element} *base = ({element} *)s, *end = base + {length}, *p = base + {start};", "p - base"
        loop = (backward(draw, at, "p[-1]", "p--", "p > base") if is_backward else
                forward(draw, at, "*p", draw.choice(["p++", "++p", "p += 1"]), ["p < end", "p != end"]))
    else:
        setup, at = f"{element} *t = ({element} *)s; {index} length = {length}, i = {start};", "i"
        loop = (backward(draw, at, "t[i - 1]", "i--", "i > 0") if is_backward else
                forward(draw, at, "t[i]", "i++", ["i < length", "i <= length"]))
    result = draw.choice([at, at, f"({at}) * 65536L + count * 256", f"({at}) * 65536L + count * 256 + last", "count * 256 + last"])
    return f"{setup}\n  {loop}\n  count ^= 1;\nout:\n  return {result};"


def random_loops(draw, count):
    """The text of a C file, and the names of its functions."""
    names = [f"random_{number}" for number in range(count)]
    head = "  int wide = c + (n % 3 ? 0 : 256), count = n % 2;\n  char last = 0;\n  rand();\n"
    return ("#include <ctype.h>\n#include <stdlib.h>\n#include <string.h>\n" +
            "".join(f"\nlong {name}(char *s, size_t n, char c) {{\n{head}  {body_of(draw)}\n}}\n" for name in names)), names
