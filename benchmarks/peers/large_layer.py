"""What one would write in place of `explain`, for a real model's layer."""

import sys

import numpy as np
from scipy.special import softmax

hidden, weight, bias = (np.load(path).astype(np.float64) for path in sys.argv[1:4])
probabilities = softmax(weight @ hidden + bias)
print(probabilities.tolist() if "--all" in sys.argv else np.sort(probabilities)[-10:])
