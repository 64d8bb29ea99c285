"""python -m benchmarks speed|calibration [name ...]"""

import argparse
import pkgutil
import sys
from importlib import import_module

from benchmarks.measure import Unavailable

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("kind", choices=["speed", "calibration"])
parser.add_argument("names", nargs="*", help="a module, or module.check (default: all)")
arguments = parser.parse_args()
package = import_module(f"benchmarks.{arguments.kind}")
all_met = True
for name in arguments.names or [found.name for found in pkgutil.iter_modules(package.__path__)]:
    print(f"\n{name}")
    module, _, only = name.partition(".")
    checks = import_module(f"{package.__name__}.{module}").CHECKS
    for check in [{check.__name__: check for check in checks}[only]] if only else checks:
        try:
            for measure in check():
                print(f"  {measure}", flush=True)
                all_met &= measure.met
        except Unavailable as reason:
            print(f"  NOT RUN  {check.__name__}: {reason}")
            all_met = False
sys.exit(0 if all_met else 1)
