"""Clients that share a lossy server: abstraction against the whole product."""
import json

from measure import PROVISO, WORK, measure, show

MEGABYTES: int = 500
Step = tuple[int, str, object]


def write(name: str, states: int, steps: list[Step]) -> str:
    lines = "".join(f'({source},"{label}",{target})\n' for source, label, target in steps)
    (WORK / name).write_text(f"des (0,{len(steps)},{states})\n{lines}")
    return name


def client(i: int) -> str:
    """It thinks for a random time, and uses the resource only between a grant and its release."""
    return write(f"client{i}.aut", 7, [(0, f"think{i}", "0 1/2 1 1/4 2"), (1, f"think{i}", 2), (2, f"request{i}", 3),
                                       (3, f"lost{i}", 0), (3, f"grant{i}", 4), (4, f"enter{i}", 5),
                                       (5, f"leave{i}", 6), (6, f"release{i}", 0)])


def server(clients: int) -> str:
    """It loses one request in twenty."""
    steps: list[Step] = []
    for i in range(clients):
        accepted, dropped, held = 3 * i + 1, 3 * i + 2, 3 * i + 3
        steps += [(0, f"request{i}", f"{accepted} 19/20 {dropped}"), (accepted, f"grant{i}", held),
                  (dropped, f"lost{i}", 0), (held, f"release{i}", 0)]
    return write("server.aut", 3 * clients + 1, steps)


def specification(clients: int) -> str:
    """One client at a time is inside, and at most one request in ten may be lost."""
    steps: list[Step] = []
    for i in range(clients):
        sure, unsure, inside = 3 * i + 1, 3 * i + 2, 3 * i + 3
        steps += [(0, f"request{i}", f"{sure} 9/10 {unsure}"), (sure, f"enter{i}", inside),
                  (unsure, f"enter{i}", inside), (unsure, f"lost{i}", 0), (inside, f"leave{i}", 0)]
    return write("specification.aut", 3 * clients + 1, steps)


def main() -> None:
    largest: dict[str, int] = {}
    for method, sizes in ("monolithic", [2, 4, 8, 12]), ("learn", [2, 4, 5]), ("agar", [2, 4, 8, 12]):
        for clients in sizes:
            files = [specification(clients), server(clients), *map(client, range(clients))]
            run = measure(PROVISO, "refines", "--json", "--method", method, "--memory", MEGABYTES - 20, "--timeout", 120, *files)
            result = json.loads(run.output)["results"][0]
            print(f"  {method:<11}{clients:>3} clients  {result['verdict']:<8}{result['largest_state_space']:>9} states"
                  f"{run.megabytes:>8.0f} MB{run.seconds:>8.2f} s", flush=True)
            if result["verdict"] == "proved" and run.megabytes <= MEGABYTES:
                largest[method] = clients
    show(f"clients within {MEGABYTES} MB, agar over monolithic", largest["agar"] / largest["monolithic"], "times", at_least=1.5)
