"""The papers' own figures."""

THRESHOLDS = (0.85, 0.9)
ALPHAS = (0.95, 0.9, 0.85)

# Banik's tables 5.3 and 5.4. For each threshold: TEC by MC, then by WC at each α.
TEC = {
    "wnut17": {
        "cnn": ((0.222, 0.338, 0.336, 0.329), (0.200, 0.308, 0.304, 0.293)),
        "cnn-char": ((0.266, 0.384, 0.384, 0.381), (0.233, 0.353, 0.349, 0.340)),
        "bilstm": ((0.333, 0.387, 0.387, 0.387), (0.313, 0.363, 0.362, 0.361)),
        "bilstm-char": ((0.302, 0.410, 0.409, 0.408), (0.278, 0.384, 0.382, 0.381)),
        "bert": ((0.377, 0.409, 0.409, 0.408), (0.374, 0.405, 0.404, 0.404)),
    },
    "gmb": {
        "cnn": ((0.767, 0.787, 0.786, 0.785), (0.736, 0.738, 0.737, 0.740)),
        "cnn-char": ((0.747, 0.767, 0.766, 0.766), (0.718, 0.719, 0.718, 0.721)),
        "bilstm": ((0.764, 0.781, 0.780, 0.780), (0.742, 0.739, 0.738, 0.742)),
        "bilstm-char": ((0.762, 0.783, 0.782, 0.781), (0.734, 0.738, 0.738, 0.741)),
        "bert": ((0.818, 0.821, 0.821, 0.820), (0.806, 0.792, 0.796, 0.797)),
    },
}
# The thesis states no error, but its confusion matrices give it: figure 5.4 (by MC, since the
# text that we have lacks the one by WC) and figure 5.7.
ERROR = {"wnut17": 60 / 438, "gmb": 3150 / 29524}

NOICE_ACCURACY = {"Application": 0.836, "Parameter Page": 0.708, "Plot": 0.625}
