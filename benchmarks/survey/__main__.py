"""Lists paths by their distance from a comparable one: `python -m benchmarks.survey [survey ...]`.

Set BELLMIX_SIMD to survey another instruction set. A ratio above 1 is slower than what it is compared with.
"""

import sys
import warnings

from benchmarks.survey.calls import calls
from benchmarks.survey.interfaces import cpp, estimators
from benchmarks.survey.iterations import iterations
from benchmarks.survey.questions import questions

warnings.simplefilter("ignore")
for survey in iterations, calls, questions, estimators, cpp:
    if survey.__name__ in sys.argv[1:] or not sys.argv[1:]:
        print(f"{survey.__doc__}\n{'ratio':>7}{'ms':>11}")
        for name, ours, theirs in sorted(survey(), key=lambda each: each[2] / max(each[1], 1e-12)):
            print(f"{ours / theirs:7.2f}{1e3 * ours:11.4f}  {name}")
