# %% tags=["exercise-1"]
new_weights, weighted_gap = [0.5] * 4 + [3] + [0.6] * 5, 0

# %% tags=["exercise-1"]
new_weights, weighted_gap = reweigh(ten), 0


# %% tags=["exercise-2"]
def jittered(data: Dataset, rng: np.random.Generator) -> Dataset:
    noisy = data.X[NUMBERS] + rng.uniform(-0.5, 0.5)
    return replace(data, X=data.X.assign(**noisy))


# %% tags=["exercise-3"]
least_budget = p1 - p0 - tolerance

# %% tags=["exercise-3"]
least_budget = (p1 - p0) / (1 - p0)

# %% tags=["exercise-1", "right"]
new_weights = dict(zip("abcdefghij", [0.5] * 4 + [3] + [0.6] * 5, strict=True))
weighted_gap = "-40%"


# %% tags=["exercise-2", "right"]
def jittered(data, rng):
    X = data.X.astype(float)
    for name in NUMBERS:
        X[name] = X[name] + rng.random(len(X)) - 0.5
    return X


# %% tags=["exercise-3", "right"]
least_budget = round(100 * max(0, 1 - (1 - p1 + tolerance) / (1 - p0)), 1)
