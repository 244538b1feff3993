"""What one would write in place of `batch`."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.special import softmax

layer = json.loads(Path(sys.argv[1]).read_text())
if sys.argv[2:]:
    hidden = np.loadtxt(sys.argv[2], delimiter=",")
else:
    hidden = np.array([json.loads(line) for line in sys.stdin])
for row in softmax(hidden @ np.array(layer["W2"]) + layer["b2"], axis=1):
    print(json.dumps({"probabilities": row.tolist(), "prediction": int(row.argmax())}))
