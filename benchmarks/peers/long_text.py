"""What one would write in place of `explain`, for weights that were saved as text."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.special import softmax

hidden, path = np.load(sys.argv[1]), Path(sys.argv[2])
if path.suffix == ".json":
    weights = np.array(json.loads(path.read_text()))
else:
    weights = np.loadtxt(path, delimiter="," if path.suffix == ".csv" else None)
print(np.sort(softmax(hidden @ weights))[-10:])
