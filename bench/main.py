"""Runs main() of each bench_NAME.py, or of those whose NAME is given."""
import importlib
import sys

from measure import BENCH

for name in sys.argv[1:] or sorted(file.stem.removeprefix("bench_") for file in BENCH.glob("bench_*.py")):
    print(name, flush=True)
    importlib.import_module(f"bench_{name}").main()
