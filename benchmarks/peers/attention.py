"""What one would write in place of `explain`, for one head of causal attention."""

import sys

import numpy as np
from scipy.special import softmax

Q, K, V = (np.load(path).astype(np.float64) for path in sys.argv[1:4])
scores = np.where(np.tri(len(Q), dtype=bool), Q @ K.T / np.sqrt(K.shape[1]), -np.inf)
weights = softmax(scores, axis=1)
print(weights, weights @ V)
